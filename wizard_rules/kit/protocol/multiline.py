"""Joins the lines of a JSON message that spans several lines of a record file."""

import json
import re
from collections.abc import Iterator

from wizard_rules.errors import WizardError
from wizard_rules.kit.protocol.decoding import MAX_LINE_BYTES

_JSON_STRING_PATTERN = re.compile(r'"(?:[^"\\]|\\.)*+"?')


class MultilineSyntaxError(WizardError):
    """A JSON syntax error located `line_offset` lines after the first line of its message."""

    def __init__(self, reason: str, line_offset: int) -> None:
        super().__init__(reason)
        self.line_offset = line_offset


def join_lines(first_line: str, next_lines: Iterator[tuple[int, str]]) -> bytes | None:
    """Return the JSON object that `first_line` opens, consuming its lines from `next_lines`.

    Return None if `first_line` leaves no object open, or is a truncated one-line message.
    """
    first_line = first_line.removeprefix("\ufeff")
    depth = _count_open_brackets(first_line)
    if depth <= 0 or not first_line.lstrip().startswith("{"):
        return None
    data, previous_line = bytearray(first_line.encode()), first_line.rstrip()
    for _, line in next_lines:
        if line.startswith("{") and not previous_line.endswith((",", ":", "[")):
            break  # `line` starts the next message
        data += line.encode()
        if len(data) - line.endswith("\n") > MAX_LINE_BYTES:
            raise WizardError(f"the message is longer than {MAX_LINE_BYTES:,} bytes")
        depth += _count_open_brackets(line)
        if depth <= 0:
            _check_syntax(data.decode())
            return bytes(data)
        previous_line = line.rstrip() or previous_line
    if data.decode().strip() == first_line.strip():
        return None
    _check_syntax(data.decode())
    return None


def _count_open_brackets(line: str) -> int:
    """Return the change in nesting depth across `line`. A JSON string cannot span lines."""
    tokens = _JSON_STRING_PATTERN.sub("", line)
    return tokens.count("{") + tokens.count("[") - tokens.count("}") - tokens.count("]")


def _check_syntax(text: str) -> None:
    """Raise `MultilineSyntaxError` if `text` is invalid JSON.

    This uses `json` because msgspec does not report the line number.
    """
    try:
        json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        reason = f"not JSON: {error.msg.removesuffix(' at')} (column {error.colno})"
        raise MultilineSyntaxError(reason, error.lineno - 1) from None
    except RecursionError, ValueError:
        pass  # excessive nesting or an oversized integer, which the decoder reports
