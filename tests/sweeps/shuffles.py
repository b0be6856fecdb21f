"""Counts the seeds under which the shuffle phase reports each planted shuffle."""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.planted.shuffles import BIASED_SHUFFLES, FAIR_SHUFFLES, check_shuffle, write_engine
from tests.sweeps.sweep import create_parser, print_table, run_tasks

SHUFFLES = BIASED_SHUFFLES | FAIR_SHUFFLES


def list_failed_clauses(name, effort, seed):
    with TemporaryDirectory() as directory:
        write_engine(Path(directory), SHUFFLES[name])
        return [finding.clause for finding in check_shuffle(Path(directory), effort, seed).findings]


def main():
    args = create_parser(__doc__, default_seed_count=5).parse_args()
    tasks = [(name, args.effort, seed) for name in SHUFFLES for seed in range(args.seeds)]
    failure_counts, misfiled_counts = Counter(), Counter()
    for (name, *_), clauses in run_tasks(list_failed_clauses, tasks, args.jobs):
        failure_counts[name] += bool(clauses)
        misfiled_counts[name] += clauses not in ([], ["deal.shuffle"])
    rows = [(name, args.seeds, failure_counts[name], misfiled_counts[name]) for name in SHUFFLES]
    print_table(("", "runs", "failed", "misfiled"), *rows)
    return any(misfiled_counts.values()) or any(failure_counts[name] for name in FAIR_SHUFFLES)


if __name__ == "__main__":
    sys.exit(main())
