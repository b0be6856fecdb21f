"""Applies the entries of a `score_sheet` request to a sheet, and derives the state to report."""

from collections.abc import Container, Iterable, Iterator
from functools import reduce

from attrs import frozen
from msgspec.structs import replace

from wizard_rules.errors import RuleError
from wizard_rules.kit.protocol.sheet_entries import (
    EditEntry,
    InterludeEntry,
    RoundEntry,
    SheetEntry,
    SheetState,
    UndoEntry,
)
from wizard_rules.rules.sheets import Sheet, edit_round, enter_round, undo_round


@frozen
class SheetStep:
    """One entry, with the sheets that the rules give before and after it."""

    entry: SheetEntry
    before: Sheet
    after: Sheet
    error: RuleError | None
    """Why the entry is illegal, in which case `after` is `before`."""


def apply_entry(sheet: Sheet, entry: SheetEntry) -> SheetStep:
    """Return the step that `entry` makes from `sheet`. An illegal entry changes nothing."""
    try:
        match entry:
            case RoundEntry(bids, credits):
                after = enter_round(sheet, bids, credits)
            case EditEntry(round_index, bids, credits):
                after = edit_round(sheet, round_index, bids, credits)
            case UndoEntry():
                after = undo_round(sheet)
            case InterludeEntry():
                after = sheet
    except RuleError as error:
        return SheetStep(entry, sheet, sheet, error)
    return SheetStep(entry, sheet, after, None)


def iter_steps(sheet: Sheet, entries: Iterable[SheetEntry]) -> Iterator[SheetStep]:
    """Yield the step of each of `entries`, starting from `sheet`."""
    for entry in entries:
        step = apply_entry(sheet, entry)
        yield step
        sheet = step.after


def apply_entries(sheet: Sheet, entries: Iterable[SheetEntry]) -> Sheet:
    """Return `sheet` after all `entries`."""
    return reduce(lambda current, entry: apply_entry(current, entry).after, entries, sheet)


def get_round_index(sheet: Sheet, entry: SheetEntry | None) -> int:
    """Return the index of the round that `entry` enters on `sheet` or edits."""
    return entry.round_index if isinstance(entry, EditEntry) else len(sheet.results)


def get_nearest_hand_size(sheet: Sheet, round_index: int) -> int:
    """Return the hand size at `round_index` of `sheet`, or else that of the nearest round."""
    return sheet.hand_sizes[max(0, min(round_index, len(sheet.hand_sizes) - 1))]


def build_sheet_state(sheet: Sheet) -> SheetState:
    """Return the complete state that a score keeper reports for `sheet`."""
    points = sheet.results[-1].points if sheet.results else None
    if sheet.is_over:
        return SheetState(sheet.totals, points, over=True, winners=sheet.winners)
    dealer = sheet.dealer
    first_bidder = None if dealer is None else sheet.rules.first_to_bid(dealer, sheet.player_count)
    return SheetState(sheet.totals, points, sheet.size, dealer, first_bidder, over=False)


def list_expected_states(sheet: Sheet, entries: Iterable[SheetEntry]) -> list[SheetState]:
    """Return the state of `sheet`, followed by the state after each of `entries`."""
    return [
        build_sheet_state(sheet),
        *(
            replace(build_sheet_state(step.after), refused=step.error is not None)
            for step in iter_steps(sheet, entries)
        ),
    ]


def find_undeclared_entry_type(
    sheet: Sheet, entries: Iterable[SheetEntry], declared_names: Container[str]
) -> str | None:
    """Return the first capability or interlude that `entries` need beyond `declared_names`."""
    for step in iter_steps(sheet, entries):
        match step.entry:
            case EditEntry():
                required_names = ["edit"]
            case UndoEntry():
                required_names = ["undo"]
            case InterludeEntry(name):
                required_names = [name]
            case RoundEntry():
                required_names = []
        for name in required_names + ["refuse"] * (step.error is not None):
            if name not in declared_names:
                return name
    return None
