"""The state that the oracle's checkers share during one request."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from attrs import Factory, define, evolve

from wizard_rules import RuleSet
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.violations import TableState, Violation
from wizard_rules.kit.protocol.messages import ProbeMessage
from wizard_rules.rules.variant import ClauseIds


class ContextSnapshot(NamedTuple):
    """The part of an `OracleContext` that is restored before a round is replayed."""

    violation_count: int
    message_index: int
    is_desynchronized: bool
    is_after_refusal: bool
    latest_probe: ProbeMessage | None


@define
class OracleContext:
    """The violations and clause counts of one request, and the context of its current message."""

    rules: RuleSet
    counts: ClauseCounts
    violations: list[Violation] = Factory(list)
    message_index: int = 0
    """The index of the current message in the record."""
    is_desynchronized: bool = False
    """Whether the engine's state is unknown, which suspends all checks until the next round."""
    is_after_refusal: bool = False
    """Whether the engine has refused an illegal answer in this round."""
    round_context: TableState | None = None
    """The current round's state, used for a violation that has no table state of its own."""
    is_trump_reported: bool = True
    """Whether the engine reported the trump suit of this round."""
    latest_probe: ProbeMessage | None = None
    """The latest interlude or refused out-of-turn move."""
    untestable_clauses: frozenset[str] = frozenset()
    """The clauses that cannot be tested in this round, because the engine omitted fields."""

    def count_clauses(self, *clauses: str, topic: str = "other") -> None:
        """Count one check of the testable `clauses` under `topic`, unless desynchronized."""
        if self.untestable_clauses:
            clauses = tuple(clause for clause in clauses if clause not in self.untestable_clauses)
        if not self.is_desynchronized:
            self.counts.count_resolved_clauses(self.rules, clauses, topic)

    def record_violation(
        self,
        violation: Violation,
        message_index: int | None = None,
        *,
        is_unconditional: bool = False,
    ) -> None:
        """Record `violation` at `message_index`, which defaults to the current message's index.

        While the oracle is desynchronized, `violation` is dropped unless `is_unconditional`.
        """
        if is_unconditional or not self.is_desynchronized:
            self.violations.append(
                evolve(
                    violation.apply_clause_replacements(self.rules),
                    table_state=violation.table_state or self.round_context,
                    message_index=self.message_index if message_index is None else message_index,
                    detection_index=self.message_index,
                    # A leak is a fault of the views, even in the reply to a refused move.
                    is_after_refusal=self.is_after_refusal and not violation.leak_path,
                    probe=violation.probe or self.latest_probe,
                )
            )

    def record_mismatch(
        self, clauses: str | ClauseIds, mismatch: mm.Mismatch, message_index: int | None = None
    ) -> None:
        """Record `mismatch` as a violation of `clauses` at `message_index`."""
        self.record_violation(
            Violation((clauses,) if isinstance(clauses, str) else clauses, mismatch), message_index
        )

    def record_and_desynchronize(self, clauses: str | ClauseIds, mismatch: mm.Mismatch) -> None:
        """Record `mismatch` as a violation of `clauses`, and stop checking the current round."""
        self.record_mismatch(clauses, mismatch)
        self.is_desynchronized = True

    @contextmanager
    def override_message_index(self, message_index: int) -> Iterator[None]:
        """Use `message_index` as the current message's index within the `with` block."""
        original_index, self.message_index = self.message_index, message_index
        try:
            yield
        finally:
            self.message_index = original_index

    @contextmanager
    def discard_counts(self) -> Iterator[None]:
        """Discard the clause counts of the `with` block, but keep the behavior that it observes."""
        original_counts = self.counts
        self.counts = ClauseCounts(observed_behavior=original_counts.observed_behavior)
        try:
            yield
        finally:
            self.counts = original_counts

    def take_snapshot(self) -> ContextSnapshot:
        """Return the current state, for a later call of `restore_snapshot`."""
        return ContextSnapshot(
            len(self.violations),
            self.message_index,
            self.is_desynchronized,
            self.is_after_refusal,
            self.latest_probe,
        )

    def restore_snapshot(self, snapshot: ContextSnapshot) -> None:
        """Restore the state in `snapshot`, and delete the violations that were recorded since."""
        del self.violations[snapshot.violation_count :]
        self.message_index, self.is_desynchronized = (
            snapshot.message_index,
            snapshot.is_desynchronized,
        )
        self.is_after_refusal, self.latest_probe = snapshot.is_after_refusal, snapshot.latest_probe
