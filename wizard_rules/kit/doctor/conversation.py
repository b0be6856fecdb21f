"""Defines the doctor's input and result types, and formats records as text."""

from collections.abc import Sequence

import msgspec
from attrs import frozen

from wizard_rules import RuleSet
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.sheet_records import parse_states
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.order import OrderError

_HEAD_MESSAGE_COUNT = 24
"""The most messages displayed from the start of a game: enough for a round of hand size 1."""
_TAIL_MESSAGE_COUNT = 6
"""The messages displayed from the end of a failed game, and at most after the last probe."""
_MAX_MESSAGE_COUNT = 96
"""The most messages displayed of any other request, in case the engine sends them endlessly."""
_SHEET_ENTRY_COUNT = 2
"""The last entries displayed of a sheet. The doctor's sheets differ only in those."""
_MAX_LINE_LENGTH = 300
"""The characters displayed of one message, which may hold arbitrary engine data."""


@frozen
class Problem:
    """An error in an adapter, with a suggested fix and the output that shows the error."""

    summary: str
    suggestion: str
    details: str = ""


@frozen
class CheckedRequest:
    """The record of one request, with the violations that the oracle found in it."""

    record: m.Record
    violations: Sequence[Violation]
    rules: RuleSet
    log: str
    is_hosted: bool
    """Whether the adapter is a Python file, whose messages the kit's host process encodes."""
    order_error: OrderError | None
    """The error for the first message that arrived out of order."""

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """The hand sizes of the requested rounds."""
        request = self.record[0]
        if isinstance(request, m.PlayRound):
            return (request.size,)
        return self.rules.hand_sizes(request.players) if isinstance(request, m.PlayGame) else ()

    def list_messages[MessageType](self, message_type: type[MessageType]) -> list[MessageType]:
        """Return the messages in the record that are instances of `message_type`."""
        return [message for message in self.record if isinstance(message, message_type)]

    def find_violation(self, clause_prefix: str) -> Violation | None:
        """Return the first violation whose likeliest clause id starts with `clause_prefix`."""
        return next(
            (
                violation
                for violation in self.violations
                if violation.candidate_clauses[0].startswith(clause_prefix)
            ),
            None,
        )


def format_wire_message(message: m.Message) -> str:
    """Return `message` as the JSON that was transmitted, so a question omits its answer."""
    fields = msgspec.to_builtins(message)
    if isinstance(message, m.Hello):
        fields |= {name: getattr(message, name) for name in ("name", "rules", "players", "can")}
        fields.pop("names", None)  # the card names would fill the screen
    elif type(message) in m.ASK_TYPES:
        fields.pop("value", None)
        fields.pop("blocking", None)
    return msgspec.json.encode(fields).decode()


def format_conversation(record: m.Record, should_show_end: bool = False) -> list[str]:
    """Return the display lines of `record`: a complete round, or only the start of a game.

    If `should_show_end` is true, also include the last messages of a game, where it failed.
    """
    if parse_states(record):
        return _format_sheet(record)
    if type(record[0]) is m.PlayGame and len(record) > _HEAD_MESSAGE_COUNT + _TAIL_MESSAGE_COUNT:
        round_end_indices = (
            index + 1
            for index, message in enumerate(record[:_HEAD_MESSAGE_COUNT])
            if isinstance(message, m.Scored)
        )
        head = record[: next(round_end_indices, _HEAD_MESSAGE_COUNT)]
        tail = record[-_TAIL_MESSAGE_COUNT:] if should_show_end else []
        omission_line = (
            f"        ... and {len(record) - len(head) - len(tail):,} more from the engine"
        )
        return [*_format_messages(head), omission_line, *_format_messages(tail)]
    return _format_messages(record[:_MAX_MESSAGE_COUNT])


def _format_sheet(record: m.Record) -> list[str]:
    """Return the display lines of the sheet `record`: its last entries, each before its state."""
    request, answer = (msgspec.to_builtins(message) for message in record)
    entries = request.pop("entries")
    first_index = max(0, len(entries) - _SHEET_ENTRY_COUNT)
    rows = [("kit", request | {"entries": f"{len(entries)} in all"})]
    for index in range(first_index, len(entries) + 1):
        rows += [("  entry", entries[index - 1])] * (index > first_index)
        rows.append(("  state", answer["value"][index]))
    lines = [f"{label:<8}{msgspec.json.encode(value).decode()}" for label, value in rows]
    lines[1:1] = ["        ..."] * bool(first_index)
    return list(map(_truncate_line, lines))


def _truncate_line(line: str) -> str:
    return line if len(line) <= _MAX_LINE_LENGTH else line[:_MAX_LINE_LENGTH] + " ..."


def format_trial_excerpt(record: m.Record) -> list[str]:
    """Return the display lines of `record` from the question before its probes to the next one.

    If `record` has no probe, return the lines of the request and the first `shown` message.
    """
    probe_indices = [
        index for index, message in enumerate(record) if type(message) in m.PROBE_TYPES
    ]
    shown_messages = [message for message in record if isinstance(message, m.Shown)]
    if not probe_indices:
        return ["        ...", *_format_messages([record[0], *shown_messages[:1]])]
    later_indices = range(probe_indices[-1], len(record))
    end_index = next(
        (index for index in later_indices if type(record[index]) in m.ASK_TYPES), len(record)
    )
    lines = _format_messages(
        record[probe_indices[0] - 1 : min(end_index, probe_indices[-1] + _TAIL_MESSAGE_COUNT) + 1]
    )
    return ["        ...", *(line for line in lines if '"type":"answer"' not in line)]


def _format_messages(record: m.Record) -> list[str]:
    """Return the display lines of the messages in `record`, each prefixed with its sender."""
    lines = []
    for message in record:
        if isinstance(message, m.Error) and not m.is_unimplemented(record):
            # the kit also records a timeout or exit as an error
            lines.append("        ... and there the request failed")
            continue
        is_from_kit = isinstance(message, m.Request) or type(message) in m.PROBE_TYPES
        lines.append(f"{'kit' if is_from_kit else 'engine':<8}{format_wire_message(message)}")
        if isinstance(message, m.Ask) and (
            message.value is not None or isinstance(message, m.Pause)
        ):
            lines.append(f"kit     {format_wire_message(m.Answer(message.value))}")
    return list(map(_truncate_line, lines))
