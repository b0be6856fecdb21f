"""The state that the phases of one shard share."""

from collections.abc import Callable, Collection, Sequence

from attrs import frozen

from wizard_rules.kit.analysis.shard_result import ShardResult
from wizard_rules.kit.analysis.violation_store import ViolationGroup
from wizard_rules.kit.execution.budget import Budget
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.runner.progress import Phase
from wizard_rules.kit.runner.shards import Shard

_MIN_ATTRIBUTABLE_VIOLATION_COUNT = 3
"""With fewer violations than this, each with many candidates, the attribution is uncertain."""
_UNCERTAIN_COUNTDOWN_FACTOR = 4
"""While the attribution is uncertain, the countdown is this many times as long."""

ViolationListener = Callable[[ShardResult, m.Record], None]
_MAX_UNAMBIGUOUS_CANDIDATE_COUNT = 2
"""A violation with more candidate clauses than this does not identify its clause by itself."""


@frozen
class ShardRun:
    """One shard in progress. Its phases add to `result` until the session's budget stops them."""

    session: Session
    shard: Shard
    result: ShardResult
    should_stop_at_first: bool = False
    on_violation: ViolationListener | None = None
    on_phase: Callable[[Phase], None] = lambda phase: None
    """Receives each phase when it starts."""

    @property
    def budget(self) -> Budget:
        return self.session.budget

    @property
    def auxiliary_session(self) -> Session:
        """The session for a phase that adds only some of its violations to `result` itself."""
        return self.session.with_handler(self.result.auxiliary_store.add)

    def add_record(self, record: m.Record, violations: Sequence[Violation]) -> None:
        """Store the `violations` of `record`, and start or advance the countdown of `-x`."""
        violation_store = self.result.violation_store
        violation_store.add(record, violations, earlier_records=self.session.request_log)
        self.session.request_log.add_record(record)
        if violations and self.on_violation:
            self.on_violation(self.result, record)
        groups = violation_store.groups.values()
        if self.budget.is_counting_down:
            factor = _UNCERTAIN_COUNTDOWN_FACTOR if _is_attribution_uncertain(groups) else 1
            self.budget.advance_countdown(len(record) / factor)
        elif (
            violations
            and self.should_stop_at_first
            and not all(group.matches_known_failure for group in groups)
        ):
            self.budget.start_countdown()

    def should_stop(self) -> bool:
        """Return whether the shard must stop, and if so record the reason in `result`."""
        if self.budget.is_countdown_over:
            self.result.incomplete_reason = "The run stopped at its first finding."
            return True
        reason = self.budget.exhaustion_reason
        self.result.incomplete_reason = self.result.incomplete_reason or reason
        return reason is not None


def _is_attribution_uncertain(groups: Collection[ViolationGroup]) -> bool:
    has_many_candidates = all(
        len(group.violation.candidate_clauses) > _MAX_UNAMBIGUOUS_CANDIDATE_COUNT
        for group in groups
    )
    violation_count = sum(group.violation_count for group in groups)
    return has_many_candidates and violation_count < _MIN_ATTRIBUTABLE_VIOLATION_COUNT
