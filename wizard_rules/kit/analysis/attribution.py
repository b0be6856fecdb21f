"""Chooses the clause of each finding, so that one fault produces one finding.

A violation has several candidate clauses. `attribute_violations` chooses among them:

1. `cluster_by_hints`: keep the clauses that a larger run has already chosen.
2. `cluster_protocol_violations`: a protocol violation has only one explanation.
3. `cover_groups`: in each topic, repeat `select_likeliest_clause` and `narrow_clause`.
4. `reattribute_rank_order`: reject `deck.rank-order` if the same pairs are also ranked correctly.
5. `generalize_clusters`: replace several clusters of one topic with one general cluster.
6. `merge_across_topics`: join the legal-card and trick clusters that one clause explains.
7. `assign_ambiguous_groups`: add ambiguous violations to clusters that fit them.
8. `reattribute_refusals`: move faults that occur only after a refusal to `protocol.refusal`.
9. `limit_crash_clusters`: bound the number of crash findings.

The finding builder then revises each choice. If it can execute the engine:

10. `reattribute_after_shrinking`: use what the minimal case reveals.
11. `reattribute_to_missing_known_failure`: prefer the clause of a matching known failure.

If it has only records:

12. `reattribute_to_matching_known_failure`: prefer a known failure that covers the case.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence, Set

from attrs import evolve

from wizard_rules.kit.analysis.clustering import (
    Cluster,
    count_violations,
    find_common_candidates,
    flatten_groups,
    is_broken_by,
    is_common_candidate,
    merge_clusters,
    select_groups,
)
from wizard_rules.kit.analysis.known_clusters import split_by_known_failure
from wizard_rules.kit.analysis.known_failures import find_known_failures
from wizard_rules.kit.analysis.violation_store import ViolationGroup, ViolationStore
from wizard_rules.kit.config.settings import KnownFailure
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.features import extract_violation_features
from wizard_rules.kit.oracle.shared_features import REQUEST_LEVEL_FEATURE_NAMES
from wizard_rules.variants.clause_hierarchy import GENERAL_CLAUSES, NARROWER_CLAUSES

_MIN_SAMPLE_SIZE = 5
"""With fewer violations or requests, failure rates and shared features are mostly chance."""
_MIN_NARROW_VIOLATION_COUNT = 8
"""Violations that a clause needs to be reported separately from a wider clause that also fails."""
_MIN_FAILURE_RATE_RATIO = 4
"""How many times more often that clause must fail than the wider clause does in other cases."""
_MIN_CORRECT_PAIR_COUNT = 3
_MIN_CORRECT_PAIR_FRACTION = 0.25
"""Misranked pairs, as a count and a fraction, that must also be ranked correctly to clear ranks."""
_MIN_MINORITY_VIOLATION_COUNT = 3
"""Violations outside the largest cluster that generalizing needs. Fewer may be a second fault."""
_MIN_WIDESPREAD_CLUSTER_COUNT = 3
_MIN_WIDESPREAD_FAILURE_RATE = 0.5
"""A general clause is itself at fault if it fails above this rate, in that many clusters."""
_MIN_REFUSAL_REQUEST_COUNT = 12
"""Requests that must fail only after a refusal. Refusals are common, so fewer may be chance."""
_MAX_CRASH_CLUSTER_COUNT = 3
"""Crash findings in one report. One fault can produce many different messages."""
_MIN_KNOWN_CLAUSE_FRACTION = 0.25
"""The fraction of a cluster's violations that must allow a known failure's clause to move there."""


def attribute_violations(
    violation_store: ViolationStore, hints: Iterable[str] = ()
) -> list[Cluster]:
    """Partition the groups of `violation_store` into one cluster for each fault.

    `hints` are the clauses to which a larger run attributed the same cases.
    """
    counts = violation_store.clause_counts
    hinted_clusters, groups = cluster_by_hints(violation_store.groups.values(), hints)
    ambiguous_groups = [group for group in groups if group.violation.is_ambiguous]
    protocol_clusters, groups_by_topic = cluster_protocol_violations(
        group for group in groups if not group.violation.is_ambiguous
    )
    rule_clusters = []
    for topic, topic_groups in groups_by_topic.items():
        test_counts = counts.sum_by_clause(topic)
        topic_clusters = merge_clusters(
            reattribute_rank_order(cluster, counts.observed_behavior.correctly_ranked_pairs)
            for cluster in cover_groups(topic_groups, test_counts)
        )
        rule_clusters += generalize_clusters(
            topic_clusters, test_counts, violation_store.player_counts
        )
    rule_clusters = merge_across_topics(rule_clusters, counts.sum_by_clause())
    clusters = assign_ambiguous_groups(
        [*hinted_clusters, *protocol_clusters, *rule_clusters], ambiguous_groups
    )
    return limit_crash_clusters(reattribute_refusals(clusters, len(hinted_clusters)))


def cluster_by_hints(
    groups: Iterable[ViolationGroup], hints: Iterable[str]
) -> tuple[list[Cluster], list[ViolationGroup]]:
    """Return a cluster for each of `hints` that some `groups` allow, and the remaining groups."""
    clusters, remaining_groups = [], list(groups)
    for hint in sorted(hints):
        if matches := [
            group for group in remaining_groups if hint in group.violation.attributable_clauses
        ]:
            clusters.append(Cluster(hint, matches))
            remaining_groups = [group for group in remaining_groups if group not in matches]
    return clusters, remaining_groups


def cluster_protocol_violations(
    groups: Iterable[ViolationGroup],
) -> tuple[list[Cluster], dict[str, list[ViolationGroup]]]:
    """Return a cluster for each protocol violation in `groups`, and the other groups by topic."""
    clusters = []
    groups_by_topic: dict[str, list[ViolationGroup]] = {}
    for group in groups:
        if (clause := group.violation.candidate_clauses[0]).startswith("protocol."):
            clusters.append(Cluster(clause, [group]))
        else:
            groups_by_topic.setdefault(group.violation.topic, []).append(group)
    return clusters, groups_by_topic


def cover_groups(
    groups: Sequence[ViolationGroup], test_counts: Counter[str] | None = None
) -> list[Cluster]:
    """Partition `groups` greedily: the likeliest clause takes its groups until none remain."""
    clusters = []
    while groups:
        clause = select_likeliest_clause(groups, test_counts)
        clause = narrow_clause(clause, select_groups(clause, groups))
        clusters.append(Cluster(clause, select_groups(clause, groups)))
        groups = [group for group in groups if clause not in group.violation.candidate_clauses]
    return clusters


def select_likeliest_clause(
    groups: Sequence[ViolationGroup], test_counts: Counter[str] | None = None
) -> str:
    """Return the candidate clause of `groups` with the highest Ochiai score.

    That clause explains the most violations while passing the fewest of its `test_counts` tests.
    Without `test_counts`, or with too few violations, return the clause that explains the most.
    A tie goes to the clause that the violations list earlier.
    """
    failure_counts, rank_sums = Counter[str](), Counter[str]()
    for group in groups:
        for rank, clause in enumerate(group.violation.candidate_clauses):
            failure_counts[clause] += group.violation_count
            rank_sums[clause] += rank * group.violation_count
    if test_counts is None or count_violations(groups) < _MIN_SAMPLE_SIZE:
        return max(failure_counts, key=lambda clause: (failure_counts[clause], -rank_sums[clause]))
    scores = {
        clause: (failure_count**2 / max(test_counts[clause], failure_count), -rank_sums[clause])
        for clause, failure_count in failure_counts.items()
    }
    return _widen_clause(max(scores, key=scores.__getitem__), groups, failure_counts, test_counts)


def _widen_clause(
    clause: str,
    groups: Sequence[ViolationGroup],
    failure_counts: Counter[str],
    test_counts: Counter[str],
) -> str:
    """Return a clause whose violations include those of `clause`, unless `clause` fails far more.

    Return `clause` if `groups` have no such wider clause.
    """
    clause_groups, failure_count = select_groups(clause, groups), failure_counts[clause]
    failure_rate = failure_count / max(test_counts[clause], failure_count)
    for wider_clause, wider_failure_count in failure_counts.most_common():
        if wider_failure_count > failure_count and is_common_candidate(wider_clause, clause_groups):
            other_test_count = max(test_counts[wider_clause] - test_counts[clause], 1)
            other_failure_rate = (wider_failure_count - failure_count) / other_test_count
            if (
                failure_count < _MIN_NARROW_VIOLATION_COUNT
                or other_failure_rate * _MIN_FAILURE_RATE_RATIO > failure_rate
            ):
                return wider_clause
    return clause


def narrow_clause(clause: str, groups: Sequence[ViolationGroup]) -> str:
    """Return the narrowest special case of `clause` that explains all `groups`, or `clause`."""
    for narrower_clause in NARROWER_CLAUSES.get(clause, ()):
        if is_common_candidate(narrower_clause, groups):
            return narrow_clause(narrower_clause, groups)
    return clause


def reattribute_rank_order(
    cluster: Cluster, correctly_ranked_pairs: Set[frozenset[object]]
) -> Cluster:
    """Move `cluster` off `deck.rank-order` if its pairs recur in `correctly_ranked_pairs`.

    A card that is in every misranked pair still indicates a rank fault.
    """
    if cluster.clause != "deck.rank-order":
        return cluster
    pairs = {pair for group in cluster.groups for pair in group.mismatched_value_sets}
    required_count = max(_MIN_CORRECT_PAIR_COUNT, len(pairs) * _MIN_CORRECT_PAIR_FRACTION)
    if len(pairs & correctly_ranked_pairs) < required_count or frozenset.intersection(*pairs):
        return cluster
    return Cluster(next(iter(_find_other_candidates(cluster)), cluster.clause), cluster.groups)


def generalize_clusters(
    clusters: Sequence[Cluster], test_counts: Counter[str], player_counts: Collection[int]
) -> list[Cluster]:
    """Replace `clusters` of one topic with one if they share a feature or most tests fail.

    Otherwise keep the first cluster, and try the rest. `player_counts` are those of the whole run.
    """
    if len(clusters) < 2 or not (general_clause := clusters[0].groups[0].violation.general_clause):
        return list(clusters)
    groups = flatten_groups(clusters)
    widest_clause = select_likeliest_clause(groups)
    is_general = not is_common_candidate(widest_clause, groups) and any(
        is_broken_by(general_clause, group.violation) for group in groups
    )
    clause = general_clause if is_general else widest_clause
    combined = Cluster(clause, groups)
    is_widespread = (
        len(clusters) >= _MIN_WIDESPREAD_CLUSTER_COUNT
        and combined.violation_count > test_counts[general_clause] * _MIN_WIDESPREAD_FAILURE_RATE
    )
    minority_count = combined.violation_count - max(cluster.violation_count for cluster in clusters)
    if minority_count >= _MIN_MINORITY_VIOLATION_COUNT and (
        is_widespread or _has_shared_feature(combined, player_counts)
    ):
        return [combined]
    return [clusters[0], *generalize_clusters(clusters[1:], test_counts, player_counts)]


def _has_shared_feature(cluster: Cluster, player_counts: Collection[int]) -> bool:
    """Return whether all violations of `cluster` share a feature that is unlikely to be chance."""
    if any(group.violation.is_ambiguous for group in cluster.groups):
        return False
    ignored_names = (
        set(REQUEST_LEVEL_FEATURE_NAMES) if cluster.request_count < _MIN_SAMPLE_SIZE else set()
    )
    if len(player_counts) < 2:
        ignored_names.add("players")
    shared_features = frozenset.intersection(*(group.shared_features for group in cluster.groups))
    return any(name not in ignored_names for name, _ in shared_features)


def merge_across_topics(clusters: list[Cluster], test_counts: Counter[str]) -> list[Cluster]:
    """Merge the legal-card and trick `clusters` if one narrow clause explains all of them."""
    play_clusters = [
        cluster for cluster in clusters if cluster.groups[0].violation.topic in ("cards", "trick")
    ]
    groups = flatten_groups(play_clusters)
    if len({group.violation.topic for group in groups}) < 2:
        return clusters
    candidates = [
        clause for clause in find_common_candidates(groups) if clause not in GENERAL_CLAUSES
    ]
    if not candidates:
        return clusters
    combined = Cluster(narrow_clause(min(candidates, key=test_counts.__getitem__), groups), groups)
    return [combined, *(cluster for cluster in clusters if cluster not in play_clusters)]


def assign_ambiguous_groups(
    clusters: Sequence[Cluster], ambiguous_groups: Iterable[ViolationGroup]
) -> list[Cluster]:
    """Return `clusters` with each of `ambiguous_groups` added to the likeliest one that fits.

    The groups that fit no cluster form new clusters at the end of the list.
    """
    extended_clusters = [Cluster(cluster.clause, list(cluster.groups)) for cluster in clusters]
    unassigned_groups = []
    for group in ambiguous_groups:
        matches = (
            cluster
            for clause in group.violation.attributable_clauses
            for cluster in extended_clusters
            if cluster.clause == clause
        )
        if match := next(matches, None):
            match.groups.append(group)
        else:
            unassigned_groups.append(group)
    return extended_clusters + cover_groups(unassigned_groups)


def reattribute_refusals(clusters: Sequence[Cluster], hinted_count: int = 0) -> list[Cluster]:
    """Merge `clusters` by key, and move those that need a refusal to `protocol.refusal`.

    The first `hinted_count` clusters keep their clause. The moved clusters stay separate from a
    certain `protocol.refusal` cluster, since shrinking may show that they need no refusal.
    """
    moved_clusters = [
        cluster
        for cluster in clusters[hinted_count:]
        if cluster.is_always_after_refusal and cluster.clause != "protocol.refusal"
    ]
    if sum(cluster.request_count for cluster in moved_clusters) < _MIN_REFUSAL_REQUEST_COUNT:
        moved_clusters = []
    return [
        *merge_clusters(cluster for cluster in clusters if cluster not in moved_clusters),
        *merge_clusters(Cluster("protocol.refusal", cluster.groups) for cluster in moved_clusters),
    ]


def limit_crash_clusters(clusters: Sequence[Cluster]) -> list[Cluster]:
    """Return `clusters` with the crash clusters over the limit merged into the last allowed one."""
    crash_clusters = [cluster for cluster in clusters if cluster.clause == "protocol.crash"]
    overflow = crash_clusters[_MAX_CRASH_CLUSTER_COUNT - 1 :]
    return [
        Cluster(cluster.clause, flatten_groups(overflow)) if cluster in overflow else cluster
        for cluster in clusters
        if cluster not in overflow[1:]
    ]


def reattribute_after_shrinking(
    cluster: Cluster, violation: Violation, scenario: Scenario | None
) -> Cluster:
    """Return `cluster` under the clause that its minimal `violation` indicates.

    `scenario` reproduces `violation`, and is None if the engine did not repeat it.
    """
    was_shrunk = scenario and "protocol.timeout" not in violation.candidate_clauses
    if cluster.is_always_after_refusal and violation.is_after_refusal and was_shrunk:
        return evolve(cluster, clause="protocol.refusal")
    allows_totals = violation.topic == "score" and "score.totals" in violation.attributable_clauses
    if allows_totals and scenario and len(scenario.plans) > 1:
        # The fault needs earlier rounds, on which one round's points do not depend.
        return evolve(cluster, clause="score.totals")
    was_ambiguous = all(group.violation.is_ambiguous for group in cluster.groups)
    is_unambiguous = not violation.is_ambiguous or (
        violation.table_state and violation.table_state.hand_size == 1
    )
    if (was_ambiguous and is_unambiguous) or not is_broken_by(cluster.clause, violation):
        return evolve(cluster, clause=violation.candidate_clauses[0])
    return cluster


def reattribute_to_missing_known_failure(
    cluster: Cluster,
    known_failures: Mapping[str, KnownFailure],
    card_count: int,
    other_clauses: Collection[str],
) -> Cluster:
    """Move `cluster` to a known failure that covers it and is not among `other_clauses`.

    If two clauses explain a fault about equally well, another seed may choose the other clause.
    `card_count` is the number of cards played in the run.
    """
    if cluster.clause in known_failures:
        return cluster
    for clause, known_failure in known_failures.items():
        if known_failure.conditions and clause not in other_clauses:
            moved = evolve(cluster, clause=clause)
            parts = split_by_known_failure(moved, known_failure, card_count)
            support_count = count_violations(
                group for group in cluster.groups if clause in group.violation.attributable_clauses
            )
            if (
                all(reason for _, reason in parts)
                and support_count >= _MIN_KNOWN_CLAUSE_FRACTION * cluster.violation_count
            ):
                return moved
    return cluster


def reattribute_to_matching_known_failure(
    cluster: Cluster, known_failures: Mapping[str, KnownFailure]
) -> Cluster:
    """Move `cluster`, which is too small to attribute reliably, to a known failure covering it."""
    case = cluster.groups[0].smallest_case
    features = extract_violation_features(case.violation, case.record)
    clauses = find_known_failures(known_failures, case.violation, features, [cluster.clause])
    if clauses and cluster.clause not in clauses:
        return evolve(cluster, clause=clauses[0])
    return cluster


def find_alternative_clauses(cluster: Cluster) -> list[str]:
    """Return the other clauses that explain `cluster`, if it is too small to rule them out."""
    return _find_other_candidates(cluster) if cluster.violation_count < _MIN_SAMPLE_SIZE else []


def _find_other_candidates(cluster: Cluster) -> list[str]:
    return [clause for clause in find_common_candidates(cluster.groups) if clause != cluster.clause]
