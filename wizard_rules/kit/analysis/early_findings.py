"""Emits provisional findings for the first few faults while the run is in progress."""

from collections.abc import Callable

from attrs import Factory, define, evolve

from wizard_rules.kit.analysis.clustering import Cluster
from wizard_rules.kit.analysis.findings import FindingBuilder
from wizard_rules.kit.model.report import Finding
from wizard_rules.kit.protocol.messages import Record, is_play_record

_MAX_EARLY_FINDING_COUNT = 3
"""Early findings in one check. Each pauses the run to shrink a case."""


@define
class EarlyFindings:
    """Selects the early findings of one check by counts and not by time, to be deterministic."""

    on_finding: Callable[[Finding], None]
    _emitted_count: int = 0
    _emitted_clauses: set[str] = Factory(set)
    _emitted_topics: set[str] = Factory(set)

    def emit_new_finding(self, builder: FindingBuilder, latest_record: Record) -> None:
        """Emit the first violation in the store of `builder` that no earlier finding explains."""
        if self._emitted_count >= _MAX_EARLY_FINDING_COUNT:
            return
        for group in builder.violation_store.groups.values():
            violation = group.violation
            is_related = violation.topic in self._emitted_topics or not (
                self._emitted_clauses.isdisjoint(violation.candidate_clauses)
            )
            if (
                is_related
                or group.matches_known_failure
                or (violation.is_ambiguous and self._emitted_count)
            ):
                continue
            self._emitted_count += 1
            self._emitted_clauses.update(violation.attributable_clauses)
            self._emitted_topics.update({violation.topic} - {"other"})
            # After a question, more are pending in the pipe. A crash or hang is costly to repeat.
            clause, shrinker = violation.candidate_clauses[0], None
            if (
                builder.shrinker
                and is_play_record(latest_record)
                and not clause.startswith("protocol.")
            ):
                shrinker = builder.shrinker.with_isolated_state()
            cluster = Cluster(clause, [group])
            self.on_finding(evolve(builder, shrinker=shrinker).build_early_finding(cluster))
            return
