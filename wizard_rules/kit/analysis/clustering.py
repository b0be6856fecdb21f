"""The cluster of violations that one fault explains, and operations on lists of groups."""

from collections.abc import Iterable, Sequence

from attrs import define

from wizard_rules.kit.analysis.violation_store import ViolationGroup
from wizard_rules.kit.model.mismatches import InvalidDeal
from wizard_rules.kit.model.violations import Violation

ClusterKey = tuple[str, str]
"""A clause, with the crash signature or interlude name that distinguishes faults within it."""


@define
class Cluster:
    """The violation groups that are attributed to one fault, and the clause of that fault."""

    clause: str
    groups: list[ViolationGroup]

    @property
    def key(self) -> ClusterKey:
        """The identity of the fault. Clusters with equal keys produce one finding."""
        violation = self.groups[0].violation
        is_crash = self.clause == "protocol.crash"
        return self.clause, violation.crash_signature if is_crash else violation.interlude_name

    @property
    def example_groups(self) -> list[ViolationGroup]:
        """The groups whose cases break `clause`, or all groups if none does."""
        groups = [group for group in self.groups if is_broken_by(self.clause, group.violation)]
        return groups or self.groups

    @property
    def violation_count(self) -> int:
        return count_violations(self.groups)

    @property
    def request_count(self) -> int:
        """A lower bound on the number of requests that contain a violation of this cluster."""
        return len({request_id for group in self.groups for request_id in group.request_ids})

    @property
    def round_count(self) -> int:
        """The number of played rounds that contain a violation of this cluster."""
        return len({round_id for group in self.groups for round_id in group.round_ids})

    @property
    def topics(self) -> set[str]:
        """The topics of the unambiguous violations."""
        return {group.violation.topic for group in self.groups if not group.violation.is_ambiguous}

    @property
    def is_always_after_refusal(self) -> bool:
        """Whether every violation occurred after the engine refused a move."""
        return all(group.violation.is_after_refusal for group in self.groups)


def is_broken_by(clause: str, violation: Violation) -> bool:
    """Return whether the case of `violation` can be shown under `clause`.

    The general clause is broken by any wrong result of a trick, and by a trump suit with no card
    turned. Otherwise it only groups violations: a held card does not break `play.held-card`.
    """
    mismatch = violation.mismatch
    breaks_general_clause = violation.topic == "trick" or (
        isinstance(mismatch, InvalidDeal) and mismatch.has_trump_without_turned_card
    )
    if clause == violation.general_clause and not breaks_general_clause:
        return clause in violation.candidate_clauses
    return clause in violation.attributable_clauses


def count_violations(groups: Iterable[ViolationGroup]) -> int:
    return sum(group.violation_count for group in groups)


def select_groups(clause: str, groups: Iterable[ViolationGroup]) -> list[ViolationGroup]:
    """Return the `groups` that have `clause` as a candidate clause."""
    return [group for group in groups if clause in group.violation.candidate_clauses]


def is_common_candidate(clause: str, groups: Iterable[ViolationGroup]) -> bool:
    """Return whether `clause` is a candidate clause of all `groups`."""
    return all(clause in group.violation.candidate_clauses for group in groups)


def find_common_candidates(groups: Sequence[ViolationGroup]) -> list[str]:
    """Return the candidate clauses that all `groups` have, in the order of the first group."""
    candidates = groups[0].violation.candidate_clauses
    return [clause for clause in candidates if is_common_candidate(clause, groups)]


def flatten_groups(clusters: Iterable[Cluster]) -> list[ViolationGroup]:
    return [group for cluster in clusters for group in cluster.groups]


def merge_clusters(clusters: Iterable[Cluster]) -> list[Cluster]:
    """Return one new cluster for each distinct key in `clusters`, in order of first occurrence."""
    clusters_by_key: dict[ClusterKey, Cluster] = {}
    for cluster in clusters:
        merged = clusters_by_key.setdefault(cluster.key, Cluster(cluster.clause, []))
        merged.groups += cluster.groups
    return list(clusters_by_key.values())
