"""Divides a traced request into steps, each a range of messages that leads to one message."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from attrs import frozen

from wizard_rules.kit.localization.data_flow import (
    MessageProvenance,
    ProximityByLine,
    compute_line_proximities,
)
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.report import SourceLocation
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol import messages as m

_TRICK_TYPES = {m.AskCard, m.Refused}
_BIDDING_TYPES = {m.AskBid, m.Refused}
_BETWEEN_ROUND_TYPES = {m.TrickTaken, m.Scored, m.Over, m.AskDeal, m.AskTrump}
_ANY_STAGE_TYPES = {m.Shown, m.Pause, m.Moved, m.SeatMove, m.Interlude}
_MAX_STEP_MESSAGE_COUNT = 40
"""The most messages in a step, because an engine may ask for bids indefinitely."""
_EARLIER_LINE_PROXIMITY = 0.3
"""The proximity of a line executed earlier in the step, if the trace has no execution path."""


@frozen
class TracedRun:
    """One request, with the lines executed before each message and each message's provenance."""

    record: m.Record
    violations: Sequence[Violation]
    executed_lines: Sequence[frozenset[SourceLocation]]
    provenances: Sequence[MessageProvenance]

    def find_step(self, message_index: int) -> range:
        """Return the indices of the step that ends with the message at `message_index`.

        A step is the current trick, the current bidding, or all messages since the last card.
        """
        message_type, start_index = type(self.record[message_index]), message_index
        step_types, remaining_count = (
            _BIDDING_TYPES if message_type is m.AskBid else _BETWEEN_ROUND_TYPES,
            _MAX_STEP_MESSAGE_COUNT,
        )
        if message_type in (m.AskCard, m.TrickTaken):
            step_types, remaining_count = _TRICK_TYPES, getattr(self.record[0], "players", 0)
        while (
            remaining_count
            and (previous_type := type(self.record[start_index - 1]))
            in step_types | _ANY_STAGE_TYPES
        ):
            start_index, remaining_count = (
                start_index - 1,
                remaining_count - (previous_type in step_types),
            )
        return range(start_index, message_index + 1)

    def find_root_violation(self, violation: Violation) -> Violation:
        """Return the first violation in the round of `violation`, which may cause the others."""
        deal_indices = (
            message_index
            for message_index in range(violation.message_index, 0, -1)
            if type(self.record[message_index]) is m.Dealt
        )
        start_index = next(deal_indices, 0)
        round_violations = (
            candidate
            for candidate in self.violations
            if start_index < candidate.message_index <= violation.message_index
        )
        return next(round_violations, violation)

    def list_clause_violations(self, clause: str) -> list[Violation]:
        """Return the violations that can be attributed to `clause`.

        A biased shuffle is not visible in a single deal, so every deal counts for `deal.shuffle`.
        """
        if clause == "deal.shuffle":
            deal_indices = (
                message_index
                for message_index, message in enumerate(self.record)
                if type(message) is m.Dealt
            )
            return [
                Violation(
                    (clause,),
                    mm.BiasedShuffleSample(),
                    message_index=message_index,
                    detection_index=message_index,
                )
                for message_index in deal_indices
            ]
        return [
            violation for violation in self.violations if clause in violation.attributable_clauses
        ]

    def find_violation_step(self, violation: Violation) -> range:
        """Return the indices of the step of `violation`, extended to the handling of its answer.

        The engine processes an answer only after it has sent the question.
        """
        last_index = min(
            violation.detection_index, violation.message_index + 1, len(self.executed_lines) - 1
        )
        return range(self.find_step(violation.message_index).start, last_index + 1)

    def iter_passing_indices(self) -> Iterator[int]:
        """Yield the index of each message whose step contains no violation."""
        violation_indices = {violation.message_index for violation in self.violations}
        return (
            message_index
            for message_index in range(1, len(self.executed_lines))
            if violation_indices.isdisjoint(self.find_step(message_index))
        )

    def collect_adjacent_lines(self, violation: Violation) -> frozenset[SourceLocation]:
        """Return the lines that produced the message of `violation` or handled its answer."""
        return (
            self.executed_lines[violation.message_index]
            | self.executed_lines[self.find_violation_step(violation)[-1]]
        )

    def collect_step_lines(self, step: range) -> frozenset[SourceLocation]:
        """Return the lines that were executed for the messages in `step`."""
        return frozenset().union(*self.executed_lines[step.start : step.stop])

    def collect_preceding_lines(self, violation: Violation) -> frozenset[SourceLocation]:
        """Return the lines executed from the start of the request through `violation`."""
        return self.collect_step_lines(range(self.find_violation_step(violation).stop))

    def compute_violation_proximities(self, violation: Violation) -> ProximityByLine:
        """Return the proximities of the lines adjacent to `violation` and of their dependencies."""
        step = self.find_violation_step(violation)
        data_flow_proximities = compute_line_proximities(
            execution
            for message_index in (violation.message_index, step[-1])
            for execution in self.provenances[message_index].executions
        )
        earlier_proximities = data_flow_proximities or _assign_proximity(
            self.collect_step_lines(step), _EARLIER_LINE_PROXIMITY
        )
        return earlier_proximities | _assign_proximity(self.collect_adjacent_lines(violation), 1)

    def compute_field_proximities(
        self, message_index: int, field_names: Collection[str] = ()
    ) -> ProximityByLine:
        """Return the proximities of the lines that produced `field_names` at `message_index`.

        If the message has none of `field_names`, use all its fields.
        """
        fields = self.provenances[message_index].fields
        executions = [fields[name] for name in field_names if name in fields] or fields.values()
        return compute_line_proximities(executions) or _assign_proximity(
            self.collect_step_lines(self.find_step(message_index)), 1
        )


def _assign_proximity(lines: Iterable[SourceLocation], proximity: float) -> ProximityByLine:
    """Map each of `lines` to the same `proximity`."""
    return {(location.file, location.line): proximity for location in lines}
