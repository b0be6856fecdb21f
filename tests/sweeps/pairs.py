"""Measures whether a fault's known failure masks other faults, and whether it covers new seeds.

Two faults are a pair if they are reported under the same clause of the same rule set. The narrower
fault is the one with fewer violations. A condition is learned from two runs, as `accept` does. The
condition is evaluated against the other fault's run at default effort, and against the same fault's
runs at default and quick effort, each with a new seed.
"""

import pickle
import re
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

from attrs import evolve

from tests.planted.faults import CATALOGUE
from tests.planted.shapes import check_planted_engine
from tests.sweeps.sweep import create_parser, print_table, run_tasks
from wizard_rules.kit.analysis.profile import Profile
from wizard_rules.kit.config.settings import KnownFailure
from wizard_rules.kit.model.conditions import FREQUENCY_FEATURE, format_condition
from wizard_rules.kit.runner.events import EventHandler


def collect_profiles(name, seed, effort, cache_directory):
    """Check the fault `name`, and return its violation count and profile by clause.

    If `cache_directory` is not None, cache the result in that directory.
    """
    cache_path = cache_directory and cache_directory / f"{name}-{effort}-{seed}.pickle"
    if cache_path and cache_path.exists():
        return pickle.loads(cache_path.read_bytes())
    fault, profiles_by_clause = CATALOGUE[name], {}

    def on_profile(finding, profile):
        violation_count, previous_profile = profiles_by_clause.get(finding.clause, (0, Profile()))
        profiles_by_clause[finding.clause] = (
            violation_count + finding.seen,
            previous_profile + profile,
        )

    check_planted_engine(
        fault, event_handler=EventHandler(on_profile=on_profile), effort=effort, seed=seed
    )
    if cache_path:
        cache_path.write_bytes(pickle.dumps(profiles_by_clause))
    return profiles_by_clause


def learn_known_failures(name, effort, cache_directory):
    """Learn known failures for the fault `name`, and evaluate them on runs with new seeds.

    Return the violation count and known failure by clause, the profiles of a later run by clause,
    and the clauses that fail despite the known failures.
    """
    efforts = (effort, "default", "default", "quick")
    runs = [
        collect_profiles(name, seed, run_effort, cache_directory)
        for seed, run_effort in enumerate(efforts)
    ]
    learned_by_clause, new_failure_clauses = {}, []
    for clause in runs[0] or runs[1]:
        violation_counts, profiles = zip(
            *(run_profiles[clause] for run_profiles in runs[:2] if clause in run_profiles),
            strict=True,
        )
        condition = format_condition(sum(profiles, Profile()).infer_condition())
        learned_by_clause[clause] = sum(violation_counts), KnownFailure(name, condition or ())
    known_failures = {clause: entry for clause, (_, entry) in learned_by_clause.items()}
    for seed in (2, 3):
        # Repeat the run with the known failures only if they might not cover its violations.
        if any(
            clause not in known_failures or find_uncovered_features(profile, known_failures[clause])
            for clause, (_, profile) in runs[seed].items()
        ):
            rerun_outcome = check_planted_engine(
                CATALOGUE[name], effort=efforts[seed], seed=seed, known_failures=known_failures
            )
            new_failure_clauses += [
                finding.clause for finding in rerun_outcome.findings if not finding.accepted
            ]
    return (
        learned_by_clause,
        {clause: evolve(profile, occasions=[]) for clause, (_, profile) in runs[2].items()},
        new_failure_clauses,
    )


def find_uncovered_features(profile, known_failure):
    """Return the features of the violations in `profile` that `known_failure` does not cover."""
    features = [
        (feature, value) for feature, values in profile.failure_counts.items() for value in values
    ]
    round_count = profile.round_counts.total()
    frequency_excess = [(FREQUENCY_FEATURE, round_count)] * (
        round_count > known_failure.calculate_max_round_count(profile.card_counts.total())
    )
    return [
        feature for feature in features if not known_failure.matches_features([feature])
    ] + frequency_excess


def main():
    parser = create_parser(__doc__, default_seed_count=None)
    parser.add_argument("--only", default="", help="a pattern for the faults' names")
    parser.add_argument("--keep", type=Path, help="a directory in which to cache the runs")
    parser.add_argument("--verbose", action="store_true", help="print each condition")
    args = parser.parse_args()
    tasks = [(name, args.effort, args.keep) for name in CATALOGUE if re.search(args.only, name)]
    faults_by_clause, failing_names = defaultdict(list), set()
    for (name, *_), (learned_by_clause, later_profiles, new_failure_clauses) in run_tasks(
        learn_known_failures, tasks, args.jobs
    ):
        for clause, (violation_count, known_failure) in learned_by_clause.items():
            if args.verbose:
                print(f"{name} {clause} {violation_count} [{known_failure.only}]")
            if clause in later_profiles:
                faults_by_clause[CATALOGUE[name].rules, clause].append(
                    (violation_count, name, known_failure, later_profiles[clause])
                )
        if new_failure_clauses:
            failing_names.add(name)
            print(f"{name} fails again under {', '.join(new_failure_clauses)}", flush=True)

    pairs = [
        pair for faults in faults_by_clause.values() for pair in combinations(sorted(faults), 2)
    ]
    masked_pairs = [
        (narrow_fault, broad_fault)
        for narrow_fault, broad_fault in pairs
        if not find_uncovered_features(broad_fault[3], narrow_fault[2])
    ]
    for narrow_fault, broad_fault in masked_pairs if args.verbose else ():
        print(f"{narrow_fault[1]} excuses {broad_fault[1]}")
    distinguished_count = len(pairs) - len(masked_pairs)
    print_table(
        (
            "pairs told apart",
            f"{distinguished_count} of {len(pairs)}",
            f"{distinguished_count / max(len(pairs), 1):.1%}",
        ),
        ("accepted, and failing under another seed", f"{len(failing_names)} of {len(tasks)}", ""),
    )
    return bool(failing_names)


if __name__ == "__main__":
    sys.exit(main())
