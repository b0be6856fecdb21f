"""Checks conforming engines of many shapes, rule sets and player counts for false positives."""

import sys
from collections import Counter
from random import Random

from tests.planted.engine import Planted
from tests.planted.shapes import OPTIONAL_FIELDS, QUESTIONS, Shape, create_local_engine
from tests.sweeps.sweep import create_parser, print_table, run_tasks
from wizard_rules import parse_rules, standard_rule_sets
from wizard_rules.kit import Settings, check
from wizard_rules.kit.reporting.text import format_report
from wizard_rules.rules.ruleset import iter_neighbor_rule_sets
from wizard_rules.rules.seats import PLAYER_COUNTS


def draw_configuration(seed):
    """Return the shape and rule set for `seed`.

    Consecutive seeds cycle through the standard rule sets, and a third get one more option.
    """
    rng, standard_rules = Random(seed), standard_rule_sets()
    rules = standard_rules[seed % len(standard_rules)]
    if rng.random() < 1 / 3:
        neighbors = iter_neighbor_rule_sets(rules)
        rules = rng.choice([other for option, other in neighbors if not option.is_for_sheets_only])
    capabilities = [
        capability
        for capability in f"{OPTIONAL_FIELDS} {QUESTIONS} refuse".split()
        if rng.random() < 0.5
    ]
    for first_ability, second_ability in (("play_game", "play_round"), ("own_deals", "kit_deals")):
        capabilities += rng.choice(
            ([first_ability], [second_ability], [first_ability, second_ability])
        )
    player_counts = tuple(sorted(rng.sample(PLAYER_COUNTS, rng.choice((1, 2, 4, 4)))))
    dealer_mode = rng.choice(("fixed", "seeded", "random"))
    return Shape(capabilities, player_counts, dealer_mode, is_shuffled=rng.random() < 0.5), str(
        rules
    )


def find_false_positive(seed, effort):
    """Return the report text for `seed` if it has a finding or is incomplete, otherwise None.

    A gap caused by the shape is not a false positive.
    """
    shape, rules = draw_configuration(seed)
    report = check(create_local_engine(Planted, shape, rules), Settings(effort=effort, seed=seed))
    return (
        None
        if report.verdict in ("pass", "partial")
        else f"{shape}, {rules}\n{format_report(report)}"
    )


def main():
    args = create_parser(__doc__, default_seed_count=50).parse_args()
    tasks = [(seed, args.effort) for seed in range(args.seeds)]
    run_counts, false_positive_counts = Counter(), Counter()
    for (seed, _), failure_text in run_tasks(find_false_positive, tasks, args.jobs):
        shape, rules = draw_configuration(seed)
        deal_modes = " and ".join(sorted(shape.capabilities & {"own_deals", "kit_deals"}))
        for group in (f"{parse_rules(rules).base}, {deal_modes}", "all"):
            run_counts[group] += 1
            false_positive_counts[group] += bool(failure_text)
        if failure_text:
            print(f"Seed {seed}: {failure_text}\n", flush=True)
    rows = [
        (group, run_counts[group], false_positive_counts[group]) for group in sorted(run_counts)
    ]
    print_table(("", "runs", "false alarms"), *rows)
    return bool(false_positive_counts["all"])


if __name__ == "__main__":
    sys.exit(main())
