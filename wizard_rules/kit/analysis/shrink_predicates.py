"""Builds the predicates that tell the shrinker whether a violation has the original fault."""

from collections.abc import Callable, Set
from functools import partial

from wizard_rules.kit.analysis.clustering import Cluster, is_broken_by
from wizard_rules.kit.analysis.shrinker import ShrinkCandidate, ShrinkPredicate
from wizard_rules.kit.analysis.violation_store import ViolationStore
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.features import extract_violation_features
from wizard_rules.kit.oracle.probes import PROBE_CLAUSES
from wizard_rules.kit.protocol.messages import PlayGame


def build_cluster_predicate(
    cluster: Cluster, other_clauses: Set[str] = frozenset()
) -> ShrinkPredicate:
    """Return a predicate for the fault of `cluster` that rejects the faults of `other_clauses`."""
    return partial(_has_same_fault, partial(_matches_cluster, cluster, other_clauses))


def build_clause_predicate(clause: str, candidate_limit: int | None) -> ShrinkPredicate:
    """Return a predicate that requires `clause` among the first `candidate_limit` candidates."""
    return partial(
        _has_same_fault,
        lambda candidate: clause in candidate.violation.candidate_clauses[:candidate_limit],
    )


def restrict_to_clause(
    predicate: ShrinkPredicate, clause: str, violation: Violation
) -> ShrinkPredicate:
    """Restrict `predicate` to violations that break `clause`, if `violation` does."""
    if not is_broken_by(clause, violation):
        return predicate
    return lambda candidate: predicate(candidate) and is_broken_by(clause, candidate.violation)


def restrict_to_coverage(
    predicate: ShrinkPredicate, violation_store: ViolationStore, clause: str, is_covered: bool
) -> ShrinkPredicate:
    """Restrict `predicate` to violations that the known failure of `clause` covers.

    If `is_covered` is false, restrict it to the violations that the known failure does not cover.
    """

    def matches_coverage(candidate: ShrinkCandidate) -> bool:
        features = extract_violation_features(candidate.violation, candidate.record)
        covering_clauses = violation_store.find_covering_clauses(candidate.violation, features)
        return (clause in covering_clauses) == is_covered

    return lambda candidate: predicate(candidate) and matches_coverage(candidate)


def _has_same_fault(
    matches_rule_fault: Callable[[ShrinkCandidate], bool], candidate: ShrinkCandidate
) -> bool:
    """Compare `candidate` by its leak path or its probe, or else with `matches_rule_fault`."""
    violation, previous = candidate.violation, candidate.previous_violation
    if previous.leak_path:
        # Shrinking confirms a leak with few runs, so a random value elsewhere can look like one.
        return violation.leak_path == previous.leak_path
    if previous.probe and previous.candidate_clauses[0] in PROBE_CLAUSES:
        return violation.probe is not None and (
            _classify_probe_fault(violation) == _classify_probe_fault(previous)
        )
    return matches_rule_fault(candidate)


def _classify_probe_fault(violation: Violation) -> tuple[str, str, bool]:
    """Return the properties of a probe's `violation` that shrinking must preserve.

    The rule that is broken after the probe may change, but not to or from a crash.
    """
    return (
        violation.candidate_clauses[0],
        violation.interlude_name,
        "protocol.crash" in violation.candidate_clauses,
    )


def _matches_cluster(cluster: Cluster, other_clauses: Set[str], candidate: ShrinkCandidate) -> bool:
    """Return whether `candidate` has the fault of `cluster`, and not one of `other_clauses`."""
    violation = candidate.violation
    if cluster.clause == "protocol.crash" and violation.crash_signature != cluster.key[1]:
        return False
    if _has_same_mismatch(candidate):
        return True
    members = [group.violation for group in cluster.groups]
    if any(violation.candidate_clauses == member.candidate_clauses for member in members):
        return True
    if cluster.clause in violation.candidate_clauses:
        return violation.candidate_clauses[0] not in other_clauses
    is_related = any(
        set(violation.candidate_clauses) & set(member.candidate_clauses) for member in members
    )
    # An ambiguous cluster may have another finding's fault, so it may shrink into that finding.
    is_ambiguous = all(member.is_ambiguous for member in members)
    return is_related and (is_ambiguous or other_clauses.isdisjoint(violation.candidate_clauses))


def _has_same_mismatch(candidate: ShrinkCandidate) -> bool:
    """Return whether `candidate` repeats a mismatched card or bid in the round that was shrunk."""
    violation, previous = candidate.violation, candidate.previous_violation
    scenario = candidate.scenario
    is_in_shrunk_round = not isinstance(scenario.request, PlayGame) or any(
        violation.table_state and violation.table_state.hand_size == plan.size
        for plan in scenario.plans[-1:]
    )
    return (
        is_in_shrunk_round
        and violation.topic == previous.topic
        and bool(violation.mismatched_values & previous.mismatched_values)
    )
