"""Checks the planted leaks and stale states, each in a process of its own, under several seeds."""

import re
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve

from tests.planted.faults import SERVER_CATALOGUE, leaks
from tests.planted.faults.stale_state import STALE_STATE_FAULTS
from tests.planted.hosting import check_directory, write_planted_adapter
from tests.planted.leak_checks import build_leak_efforts
from tests.sweeps.sweep import create_parser, print_table, run_tasks

FAULTS_BY_KIND = {
    "leaks in paired runs": [
        fault for fault in SERVER_CATALOGUE.values() if fault.__module__ == leaks.__name__
    ],
    "leaks in own deals": list(leaks.OWN_DEAL_LEAKS.values()),
    "stale state": list(STALE_STATE_FAULTS.values()),
}


def check_fault(kind, fault, seed, effort):
    """Return whether `fault` is found, and whether it is filed under its clause.

    `effort` applies to stale state. A leak gets the searches of quick effort and, if it needs them,
    the 300 sampled deals that default effort searches.
    """
    settings = {"effort": effort}
    if kind != "stale state":
        hand_count = 1800 * getattr(fault, "needs_sample", False)
        leak_effort = evolve(build_leak_efforts("quick")["default"], sampled_hand_count=hand_count)
        settings = {"efforts": {"default": leak_effort}}
    with TemporaryDirectory() as directory:
        write_planted_adapter(Path(directory), fault)
        report = check_directory(Path(directory), seed=seed, stop_at_first=True, **settings)
    return bool(report.findings), any(
        finding.clause in (fault.clause, fault.alternative_clause) for finding in report.findings
    )


def main():
    parser = create_parser(__doc__, default_seed_count=5)
    parser.add_argument("--only", default="", help="a pattern for the faults' names")
    args = parser.parse_args()
    tasks = [
        (kind, fault, seed, args.effort)
        for seed in range(args.seeds)
        for kind, faults in FAULTS_BY_KIND.items()
        for fault in faults
        if re.search(args.only, fault.__name__)
    ]
    counts = {kind: Counter() for kind in FAULTS_BY_KIND}
    for (kind, fault, seed, _), (is_found, is_filed) in run_tasks(check_fault, tasks, args.jobs):
        counts[kind].update(runs=1, found=is_found, filed=is_filed)
        if not is_filed:
            print(
                f"{fault.__name__}, seed {seed}: {'misfiled' if is_found else 'missed'}", flush=True
            )
    rows = [(kind, count["runs"], count["found"], count["filed"]) for kind, count in counts.items()]
    print_table(("", "runs", "found", "filed"), *rows)
    return any(count["filed"] < count["runs"] for count in counts.values())


if __name__ == "__main__":
    sys.exit(main())
