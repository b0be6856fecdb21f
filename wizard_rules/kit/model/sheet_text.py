"""Renders the entries of a `score_sheet` request and the mismatches of a score keeper."""

from collections.abc import Sequence

from wizard_rules.clauses.explain import format_series
from wizard_rules.kit.model import sheet_mismatches as sm
from wizard_rules.kit.model.mismatches import Mismatch
from wizard_rules.kit.protocol.sheet_entries import (
    EditEntry,
    InterludeEntry,
    RoundEntry,
    SheetEntry,
    UndoEntry,
)
from wizard_rules.rules.notation import format_moves

_MAX_ENTRY_ROW_COUNT = 6
"""The last entries that a finding lists. Its record has all of them."""


def format_entry(entry: SheetEntry) -> str:
    """Return `entry` as a phrase, such as `bids 1 0 1, tricks 1 0 0`. Rounds count from 1."""
    match entry:
        case RoundEntry(bids, credits):
            return f"bids {format_moves(bids)}, tricks {format_moves(credits)}"
        case EditEntry(round_index, bids, credits):
            return f"edit round {round_index + 1} to {format_entry(RoundEntry(bids, credits))}"
        case UndoEntry():
            return "undo"
        case InterludeEntry(name):
            return f"interlude `{name}`"


def build_entry_rows(entries: Sequence[SheetEntry]) -> tuple[tuple[str, str], ...]:
    """Return a label and a description for each of the last `entries`."""
    rows = [(f"entry {number}", format_entry(entry)) for number, entry in enumerate(entries, 1)]
    if (omitted_count := len(rows) - _MAX_ENTRY_ROW_COUNT) > 1:
        rows[:omitted_count] = [(f"entries 1 to {omitted_count}", "in the record of the case")]
    return tuple(rows)


def _format_entry_noun(entry: SheetEntry) -> str:
    match entry:
        case RoundEntry():
            return "round"
        case EditEntry(round_index):
            return f"edit of round {round_index + 1}"
        case UndoEntry():
            return "undo"
        case InterludeEntry(name):
            return f"interlude `{name}`"


def format_entry_context(mismatch: sm.AfterEntry) -> str:
    """Return the phrase that introduces the summary of `mismatch.inner`."""
    noun = _format_entry_noun(mismatch.entry)
    if mismatch.is_refused:
        return f"After a refused {noun}, which must change nothing"
    if isinstance(mismatch.entry, InterludeEntry):
        return f"After the {noun}, which must change nothing"
    return f"After the {noun}"


def _format_state_value(value: object) -> str:
    if isinstance(value, tuple):
        return format_moves(value) or "empty"
    return str(value).lower()


def format_sheet_summary(mismatch: Mismatch) -> str | None:
    """Return the summary of `mismatch` if only a score keeper can have it, or else None."""
    match mismatch:
        case sm.AcceptedEntry(entry, reason=reason):
            return f"The {_format_entry_noun(entry)} is accepted, and must be refused. {reason}"
        case sm.RefusedEntry(UndoEntry()):
            return "The undo is refused or changes nothing, and must remove the last round."
        case sm.RefusedEntry(entry, hand_size):
            return (
                f"The {_format_entry_noun(entry)} is refused or changes nothing, "
                f"but it is legal with hand size {hand_size}."
            )
        case sm.StateMismatch(field_name, expected, actual):
            return (
                f"The score keeper gives `{field_name}` as {_format_state_value(actual)}, "
                f"not {_format_state_value(expected)}."
            )
        case sm.SeparatedTie(totals, identical_seats, actual_seats):
            return (
                f"With totals {format_moves(totals)}, only seat "
                f"{format_moves(actual_seats)} wins. Seats {format_series(identical_seats)} "
                "have the same bid and tricks in every round, so no tie-break separates them."
            )
        case sm.StateCountMismatch(entry_count, actual_count):
            return (
                f"The answer to `score_sheet` has {actual_count} states, not {entry_count + 1}: "
                "one at the start, and one after each entry."
            )
    return None
