"""Checks the held-out faults, which were written and labelled without access to the kit."""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.held_out import faults, second_set
from tests.planted.hosting import check_directory, write_adapter
from tests.sweeps.sweep import create_parser, print_table, run_tasks

FAULT_SETS = {"first": faults.FAULTS, "second": second_set.FAULTS}


def find_violated_clauses(fault, seed, effort):
    with TemporaryDirectory() as directory:
        write_adapter(Path(directory), fault, "adapter = Engine()")
        report = check_directory(Path(directory), effort=effort, seed=seed)
    return [finding.clause for finding in report.findings]


def main():
    parser = create_parser(__doc__, default_seed_count=1)
    parser.add_argument("set", choices=FAULT_SETS)
    args = parser.parse_args()
    tasks = [
        (fault, seed, args.effort) for seed in range(args.seeds) for fault in FAULT_SETS[args.set]
    ]
    counts = Counter()
    for (fault, seed, _), reported_clauses in run_tasks(find_violated_clauses, tasks, args.jobs):
        counts.update(
            found=bool(reported_clauses),
            filed=fault.clause in reported_clauses,
            alone=reported_clauses == [fault.clause],
        )
        if reported_clauses != [fault.clause]:
            print(
                f"{fault.__name__}, seed {seed}: {reported_clauses}, not {fault.clause}", flush=True
            )
    header = ("checks", "found", "filed under its clause", "and under no other")
    print_table(header, (len(tasks), counts["found"], counts["filed"], counts["alone"]))
    return counts["found"] < len(tasks)


if __name__ == "__main__":
    sys.exit(main())
