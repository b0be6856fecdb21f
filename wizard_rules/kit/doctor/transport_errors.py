"""Diagnoses lost messages, malformed messages, timeouts and crashes."""

import re

from wizard_rules.errors import WizardError
from wizard_rules.kit.doctor.conversation import Problem, format_wire_message
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.transport.engine import decode
from wizard_rules.kit.transport.logs import strip_error_details

_ONE_LINE_SUGGESTION = "Write each message as JSON on a line of its own, on standard output."
_MISSING_NEWLINE_PROBLEM = Problem("A message has no line end.", _ONE_LINE_SUGGESTION)
# Patterns of malformed messages, which the transport treats as log output.
_PROBLEMS_BY_LOG_PATTERN = {
    r"""\{.*'type': |^\s*\{? ?type: ['"]""": Problem(
        "A message is printed as a Python or JavaScript value, which is not JSON.",
        "Print `json.dumps(message)` or `JSON.stringify(message)`.",
    ),
    r'^\s+"[^"]*"( ?: |,?$)': Problem(
        "A message is pretty-printed over several lines.",
        f"Turn off indenting. {_ONE_LINE_SUGGESTION}",
    ),
    r'^\{".*\}\{"': _MISSING_NEWLINE_PROBLEM,
}
# The helpers of every release send these errors as free text from the engine's process.
_CARD_NAME_ERROR = re.compile(
    r"unknown card name|[Ii]nvalid enum value|cannot be sent|given to Cards"
    r"|`(hands|turned|trump)\b.*`str"
)
_UNKNOWN_REQUEST_ERROR = "unknown request"
_MAX_DETAIL_LINE_COUNT = 3
"""The most log lines that are quoted for one problem."""


def find_lost_message(record: m.Record, log: str) -> Problem | None:
    """Return a problem if a line of `log` was intended as a message and is not in `record`."""
    lines = strip_error_details(log).splitlines()
    for pattern, problem in _PROBLEMS_BY_LOG_PATTERN.items():
        if matching_lines := [line for line in lines if re.search(pattern, line)]:
            return Problem(
                problem.summary,
                problem.suggestion,
                "\n".join(matching_lines[-_MAX_DETAIL_LINE_COUNT:]),
            )
    received_messages = set(map(format_wire_message, record))
    for line in reversed(lines):
        prefix, brace, suffix = line.partition('{"')
        try:
            message = decode((brace + suffix).encode())
        except WizardError:
            continue
        if message is None:
            if brace and not prefix and not re.search(r'"protocol"|"rules"', suffix):
                suggestion = "Check its spelling and letter case against the protocol."
                return Problem(
                    "A message has a `type` that the kit does not know.", suggestion, line
                )
        elif format_wire_message(message) not in received_messages and not _is_echo(
            message, record
        ):
            if prefix.strip():
                suggestion = "Send prompts and logs to standard error, or end them with a line end."
                return Problem(
                    "A prompt is printed on the same line as a message.", suggestion, line
                )
            return Problem(
                "A message went to standard error, or has no line end.", _ONE_LINE_SUGGESTION, line
            )
    return None


def _is_echo(message: m.Message, record: m.Record) -> bool:
    """Return whether `message` is one that the kit sent during `record` and the engine logged."""
    is_play_record = bool(record) and m.is_play_record(record)
    return message == m.Hello(m.PROTOCOL_VERSION) or (
        is_play_record and isinstance(message, m.Answer)
    )


def _has_invalid_card_name(mismatch: mm.Mismatch) -> bool:
    """Return whether `mismatch` was caused by a card or a suit outside the kit's notation."""
    if isinstance(mismatch, mm.EngineError):
        return bool(_CARD_NAME_ERROR.search(mismatch.headline))
    return isinstance(mismatch, mm.DecodingFailure) and mismatch.has_invalid_card_name


def diagnose_transport_error(
    record: m.Record, failure: Violation, log: str, is_hosted: bool, expected_round_count: int = 1
) -> Problem:
    """Diagnose `failure`: a crash, a timeout or a malformed message that follows `record`."""
    mismatch = failure.mismatch.root
    if not is_hosted and (problem := find_lost_message(record, log)):
        return problem
    if _has_invalid_card_name(mismatch):
        suggestion = (
            "Translate the engine's cards and suits to the kit's names: 2 to 9, T, J, Q, K or A, "
            "then C, D, H or S; Wizard; Jester. A deck numbered 1 to 13 runs from 2 to A. "
            "With `Cards`, check its suits and ranks, and use the table that `translate` returns."
        )
    elif failure.candidate_clauses[-1] == "protocol.message":
        suggestion = "Send it as the protocol's table of messages has it."
    elif isinstance(mismatch, mm.EngineTimeout):
        suggestion = _explain_timeout(record, is_hosted, expected_round_count)
    elif isinstance(mismatch, mm.EngineError) and _UNKNOWN_REQUEST_ERROR in mismatch.headline:
        suggestion = "Declare only the abilities that the adapter has a function for."
    elif not record:
        suggestion = "It must start, read the kit's hello and reply. Run it by hand: is it built?"
    elif is_hosted:
        suggestion = "The adapter or the engine failed. `wizard-rules check --pdb` stops there."
    else:
        suggestion = "The adapter or the engine failed."
    return Problem(failure.summary, suggestion, log)


def _explain_timeout(record: m.Record, is_hosted: bool, expected_round_count: int) -> str:
    """Return the likely cause of a timeout after `record`, with a suggested fix.

    `expected_round_count` is the number of rounds that the request asked for.
    """
    if is_hosted:
        return "The adapter is in a loop, or waiting. If it is only slow, raise --timeout."
    last_message = record[-1] if record else None
    is_finished = sum(isinstance(message, m.Scored) for message in record) >= expected_round_count
    if isinstance(last_message, m.Over) or (isinstance(last_message, m.Scored) and is_finished):
        return '`done` was never sent. End each request with {"type":"done"}, and flush it.'
    if isinstance(last_message, m.Dealt | m.Refused | m.TrickTaken | m.Scored):
        return (
            f"The kit does not reply to `{m.get_type_name(last_message)}`, "
            "so do not wait for that. "
            "If the engine does not, its next message is not flushed."
        )
    return (
        "Most likely its output is not flushed: a pipe is buffered where a terminal is not. "
        "Flush after each message, and read one line at a time. If it is slow, raise --timeout."
    )
