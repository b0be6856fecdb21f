"""Bounds the memory that the `shown` messages of records occupy."""

from typing import Any

import msgspec

from wizard_rules.kit.protocol.messages import Shown

_BUDGET_BYTES = 1_000_000
"""The JSON bytes retained per run. Decoded JSON can occupy over 40 times the size of its text."""
_MAX_DEPTH = 20
"""The nesting depth retained. Reports indent a value, so their size grows with its depth."""
_PREVIEW_BYTES = 200
"""The length of the JSON prefix that replaces a value that exceeds a limit."""


class ShownBudget:
    """The bytes of `shown` messages that a run may still keep in full.

    Findings, samples and the HTML page all retain records, so one budget covers the whole run.
    No verdict depends on the values that it abbreviates.
    """

    def __init__(self) -> None:
        # Messages with a `twin` demonstrate a leak, so they have a separate budget.
        self._remaining_bytes = {False: _BUDGET_BYTES, True: _BUDGET_BYTES}

    def limit_message(self, shown: Shown, data: bytes) -> None:
        """Charge the JSON `data` of `shown` to the budget, or truncate the values of `shown`."""
        difference = shown.twin
        has_difference = difference is not None
        if len(data) <= self._remaining_bytes[has_difference]:
            self._remaining_bytes[has_difference] -= len(data)
            if data.count(b"[") + data.count(b"{") <= _MAX_DEPTH:
                return
            values = (
                [shown.value, difference.original_value, difference.paired_value]
                if difference
                else [shown.value]
            )
            if not _exceeds_max_depth(values):
                return
        shown.value = _abbreviate_value(shown.value)
        if difference:
            difference.json_path = difference.json_path[:_PREVIEW_BYTES]
            difference.original_value, difference.paired_value = (
                _abbreviate_value(difference.original_value),
                _abbreviate_value(difference.paired_value),
            )


def _exceeds_max_depth(values: list[Any]) -> bool:
    """Return whether any item of `values` is nested more than `_MAX_DEPTH` levels deep."""
    for _ in range(_MAX_DEPTH + 1):
        values = [
            child
            for value in values
            if type(value) is list or type(value) is dict
            for child in (value.values() if type(value) is dict else value)
        ]
        if not values:
            return False
    return True


def _abbreviate_value(value: Any) -> Any:
    """Return `value` unchanged if it is a short scalar, or else a prefix of its JSON text."""
    try:
        text = msgspec.json.encode(value)
    except RecursionError:
        return "..."
    if len(text) > _PREVIEW_BYTES:
        return text[:_PREVIEW_BYTES].decode(errors="ignore") + "..."
    return text.decode() if type(value) is dict or type(value) is list else value
