"""Counts the planted faults that the properties detect without coverage-guided play.

Each engine plays games and single rounds, and answers no single questions.
"""

import re
import sys

from tests.planted.claims import PROPERTIES, list_applicable_properties, run_property
from tests.planted.faults import CATALOGUE
from tests.planted.shapes import build_fault_shape
from tests.sweeps.sweep import create_parser, print_table, run_tasks
from wizard_rules.clauses.chapters import load_clauses

MIN_DETECTED_COUNT = 130
"""The sweep fails if the properties detect fewer faults than this under any seed."""


def compute_distance(name, fault):
    """Return the distance between the property `name` and the clause of `fault`.

    The distance is 0 if the property tests that clause, 1 if it tests the same chapter, or else 2.
    """
    property_clauses = PROPERTIES[name][1].args
    chapters = {load_clauses()[clause].chapter for clause in property_clauses}
    return (fault.clause not in property_clauses) + (
        load_clauses()[fault.clause].chapter not in chapters
    )


def find_failing_distance(name, seed, effort, max_distance):
    """Return the distance of the nearest property that fails on the fault `name`, or None."""
    fault = CATALOGUE[name]
    shape = build_fault_shape(fault).add_capabilities("play_round")
    for distance, property_name in sorted(
        (compute_distance(property_name, fault), property_name)
        for property_name in list_applicable_properties(fault.rules)
    ):
        if (
            distance <= max_distance
            and run_property(property_name, fault, shape, effort=effort, seed=seed) == "failed"
        ):
            return distance
    return None


def main():
    parser = create_parser(__doc__, default_seed_count=1)
    parser.add_argument("--only", default="", help="a pattern for the faults' names")
    parser.add_argument(
        "--reach",
        type=int,
        default=2,
        help="try the properties of the fault's clause (0), of its chapter (1) or all (2)",
    )
    args = parser.parse_args()
    names = [name for name in CATALOGUE if re.search(args.only, name)]
    if not names:
        parser.error(f"no fault's name matches {args.only!r}")
    seeds = range(args.seeds)
    tasks = [(name, seed, args.effort, args.reach) for seed in seeds for name in names]

    distances_by_seed = {seed: [] for seed in seeds}
    for (name, seed, *_), distance in run_tasks(find_failing_distance, tasks, args.jobs):
        if distance is None:
            print(f"{name}, seed {seed}: missed", flush=True)
        else:
            distances_by_seed[seed].append(distance)
    print_table(
        ("", f"found, of {len(names)}", "by a property of the fault's own clause"),
        *(
            (f"seed {seed}", len(distances), distances.count(0))
            for seed, distances in distances_by_seed.items()
        ),
    )
    return not args.only and min(map(len, distances_by_seed.values())) < MIN_DETECTED_COUNT


if __name__ == "__main__":
    sys.exit(main())
