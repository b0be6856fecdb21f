"""Checks conforming servers with realistic messages for false leaks."""

import sys
from collections import Counter
from random import Random

from tests.planted.conforming_servers import (
    VIEW_FEATURES,
    WithNoDealer,
    WithShrewdBots,
    combine_features,
)
from tests.planted.leak_checks import build_leak_efforts
from tests.planted.shapes import OPTIONAL_FIELDS, SERVER_CAPABILITIES, Shape, check_planted_engine
from tests.sweeps.sweep import create_parser, print_table, run_tasks

DEAL_MODES = ("own_deals", "own_deals", "own_deals kit_deals", "kit_deals")
RULE_SETS = (
    "classic",
    "jarvis",
    "classic",
    "classic,first-round=clairvoyant",
    "jarvis,bids=delayed",
    "classic",
    "classic,bids=hidden",
)


def check_server(seed, effort):
    """Return the findings for the server that `seed` draws, and whether its hands were tested."""
    rng = Random(seed)
    features = [feature for feature in VIEW_FEATURES if rng.random() < 0.5]
    features += [feature for feature in (WithShrewdBots, WithNoDealer) if rng.random() < 0.1]
    play_request = rng.choice(("play_game", "play_round"))
    shape = Shape(
        f"{OPTIONAL_FIELDS} {SERVER_CAPABILITIES} refuse {play_request} {DEAL_MODES[seed % 4]}",
        tuple(rng.sample((3, 4, 5, 6), 4)[: rng.choice((1, 4))]),
    ).remove_capabilities("sees")
    rules = RULE_SETS[seed % len(RULE_SETS)]
    outcome = check_planted_engine(
        combine_features(*features), shape, rules, efforts=build_leak_efforts(effort), seed=seed
    )
    names = [feature.__name__ for feature in features]
    findings = [f"{rules}, {names}: {item.summary} {item.facts}" for item in outcome.findings]
    return findings, "view.private-hands" in outcome.passed


def main():
    parser = create_parser(__doc__, default_seed_count=200)
    parser.set_defaults(effort="quick")
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    tasks = [(args.first_seed + index, args.effort) for index in range(args.seeds)]
    counts = Counter()
    for (seed, _), (findings, was_tested) in run_tasks(check_server, tasks, args.jobs):
        counts.update(alarms=bool(findings), tested=was_tested)
        for finding in findings:
            print(f"Seed {seed}: {finding}", flush=True)
    header = ("runs", "private hands passed", "false alarms")
    print_table(header, (len(tasks), counts["tested"], counts["alarms"]))
    return bool(counts["alarms"])


if __name__ == "__main__":
    sys.exit(main())
