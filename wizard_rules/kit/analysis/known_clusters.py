"""Determines which part of a cluster a known failure covers."""

from attrs import evolve

from wizard_rules.kit.analysis.clustering import Cluster
from wizard_rules.kit.config.settings import KnownFailure


def _filter_by_coverage(cluster: Cluster, is_covered: bool) -> Cluster:
    """Return the groups of `cluster` whose coverage by its known failure equals `is_covered`."""
    groups = [
        group
        for group in cluster.groups
        if (cluster.clause in group.covering_clauses) == is_covered
    ]
    return evolve(cluster, groups=groups)


def is_over_frequency_limit(
    cluster: Cluster, known_failure: KnownFailure | None, card_count: int
) -> bool:
    """Return whether `cluster` fails more often in `card_count` cards than `known_failure` may."""
    if known_failure is None:
        return False
    covered_part = _filter_by_coverage(cluster, is_covered=True)
    return covered_part.round_count > known_failure.calculate_max_round_count(card_count)


def split_by_known_failure(
    cluster: Cluster, known_failure: KnownFailure | None, card_count: int
) -> list[tuple[Cluster, str | None]]:
    """Split `cluster` into a new part and the part that `known_failure` covers.

    Pair the new part with None and the covered part with the reason. Omit an empty part.
    """
    if known_failure is None or is_over_frequency_limit(cluster, known_failure, card_count):
        return [(cluster, None)]
    parts = [
        (_filter_by_coverage(cluster, is_covered=False), None),
        (_filter_by_coverage(cluster, is_covered=True), known_failure.reason),
    ]
    return [(part, reason) for part, reason in parts if part.groups]
