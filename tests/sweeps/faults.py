"""Checks every planted fault through the game loop, and compares the results with random play."""

import re
import sys
from collections import Counter

from tests.planted.faults import CATALOGUE as GAME_LOOP_FAULTS
from tests.planted.faults import SERVER_CATALOGUE
from tests.planted.shapes import build_fault_shape, check_planted_engine
from tests.planted.verdict import find_discrepancy
from tests.sweeps.random_play import is_detected_by_random_play
from tests.sweeps.sweep import create_parser, print_table, run_tasks

ALL_FAULTS = GAME_LOOP_FAULTS | SERVER_CATALOGUE
COVERAGE_GUIDED, OWN_DEALS, RANDOM = "steered", "engine's own deals", "random games"


def check_fault(name, mode, seed, effort, game_count):
    """Check the fault `name` in `mode`, and return how the outcome is unexpected, or None."""
    fault = ALL_FAULTS[name]
    if mode == RANDOM:
        return None if is_detected_by_random_play(fault, game_count) else "missed"
    shape = build_fault_shape(fault)
    if mode == OWN_DEALS:
        shape = shape.remove_capabilities("kit_deals").add_capabilities("own_deals")
    outcome = check_planted_engine(fault, shape, effort=effort, seed=seed, stop_at_first=True)
    if mode == OWN_DEALS:
        return None if outcome.findings else "missed"
    return find_discrepancy(fault, outcome)


def main():
    parser = create_parser(__doc__, default_seed_count=5)
    parser.add_argument("--only", default="", help="a pattern for the faults' names")
    parser.add_argument("--games", type=int, default=100, help="random game count; 0 for none")
    args = parser.parse_args()
    names = [name for name in ALL_FAULTS if re.search(args.only, name)]
    if not names:
        parser.error(f"no fault's name matches {args.only!r}")
    rare_names = [name for name in names if ALL_FAULTS[name].is_rare]
    runs = [*((COVERAGE_GUIDED, seed) for seed in range(args.seeds)), (OWN_DEALS, 0)]
    runs += [(RANDOM, 0)] * bool(args.games)
    tasks = [
        (name, *run, args.effort, args.games)
        for run in runs
        for name in names
        if run[0] == COVERAGE_GUIDED or name in GAME_LOOP_FAULTS
    ]

    detected_counts, rare_detected_counts, discrepancy_counts = Counter(), Counter(), Counter()
    for (name, mode, seed, *_), discrepancy in run_tasks(check_fault, tasks, args.jobs):
        detected_counts[mode, seed] += discrepancy != "missed"
        rare_detected_counts[mode, seed] += discrepancy != "missed" and name in rare_names
        if discrepancy and mode == COVERAGE_GUIDED:
            discrepancy_counts[mode, seed] += 1
            print(f"{name}, seed {seed}: {discrepancy}", flush=True)

    def format_row(run):
        mode, seed = run
        label = {COVERAGE_GUIDED: f"{mode}, seed {seed}", RANDOM: f"{args.games} {mode}"}.get(
            mode, mode
        )
        tested_names = {task[0] for task in tasks if task[1:3] == run}
        return (
            label,
            f"{detected_counts[run]} of {len(tested_names)}",
            f"{rare_detected_counts[run]} of {len(tested_names.intersection(rare_names))}",
            len(names) - discrepancy_counts[run] if mode == COVERAGE_GUIDED else "",
        )

    header = ("", "found", "rare", "rightly filed and cut down")
    print_table(header, *map(format_row, runs))
    return bool(discrepancy_counts)


if __name__ == "__main__":
    sys.exit(main())
