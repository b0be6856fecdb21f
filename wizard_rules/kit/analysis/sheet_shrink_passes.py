"""Shrink passes on a `score_sheet` request."""

from collections.abc import Container, Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.model.sheet_states import (
    SheetStep,
    apply_entry,
    get_nearest_hand_size,
    get_round_index,
    iter_steps,
)
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.sheet_entries import EditEntry, RoundEntry, SheetEntry
from wizard_rules.rules.sheets import Sheet, new_sheet

_NumberedEntry = RoundEntry | EditEntry
_DETAILED_ENTRY_COUNT = 4
"""The last entries whose numbers are lowered one at a time. Earlier ones only change as a whole."""


def iter_simpler_sheets(
    request: m.ScoreSheet,
    rules: RuleSet,
    player_counts: Sequence[int],
    capabilities: Container[str],
) -> Iterator[m.ScoreSheet]:
    """Yield the variants of `request` that have a lower `calculate_sheet_sort_key`.

    A variant has one of `player_counts`, and has illegal entries only if `capabilities` allow.
    """
    steps = list(iter_steps(new_sheet(rules, request.players), request.entries))
    lower_counts = [count for count in player_counts if count < request.players]
    entry_lists = chain(
        _enter_edit_directly(steps), _remove_entries(steps), _simplify_entries(steps)
    )
    variants = chain(
        _remove_seats(request, rules, steps, lower_counts),
        (replace(request, entries=tuple(entries)) for entries in entry_lists),
    )
    sort_key = calculate_sheet_sort_key(request)
    for variant in variants:
        if calculate_sheet_sort_key(variant) < sort_key and _can_send(
            variant, rules, "refuse" in capabilities
        ):
            yield variant


def _can_send(request: m.ScoreSheet, rules: RuleSet, can_refuse: bool) -> bool:
    """Return whether the entries of `request` are legal, or illegal in a way that the kit tests.

    The kit never sends an edit or an undo of a round that has not been entered.
    """
    steps = iter_steps(new_sheet(rules, request.players), request.entries)
    return all(can_refuse and step.error.clause != "sheet.edit" for step in steps if step.error)


def calculate_sheet_sort_key(request: m.ScoreSheet) -> tuple[int, ...]:
    """Return a key that compares entries, players, bids, seats with tricks, and then tricks."""
    entries = [entry for entry in request.entries if isinstance(entry, _NumberedEntry)]
    credits = [abs(value) for entry in entries for value in entry.credits]
    return (
        len(request.entries),
        request.players,
        sum(abs(bid) for entry in entries for bid in entry.bids),
        sum(map(bool, credits)),
        sum(credits),
    )


def _adjust_sum(values: Sequence[int], target_sum: int) -> tuple[int, ...]:
    """Return `values` with the largest one changed, repeatedly, until they have `target_sum`."""
    adjusted = list(values)
    while (difference := target_sum - sum(adjusted)) and (difference > 0 or max(adjusted) > 0):
        index = adjusted.index(max(adjusted))
        adjusted[index] += max(difference, -adjusted[index])
    return tuple(adjusted)


def _resize_entry(
    step: SheetStep, hand_size: int, seats: Sequence[int] | None = None
) -> SheetEntry:
    """Return the entry of `step` for `hand_size` and only `seats`, legal or illegal as it was."""
    entry = step.entry
    if not isinstance(entry, _NumberedEntry):
        return entry
    old_size = get_nearest_hand_size(step.before, get_round_index(step.before, entry))
    seats = seats or range(len(entry.bids))
    bids = tuple(
        bid - old_size + hand_size if bid >= old_size else min(bid, hand_size)
        for bid in (entry.bids[seat] for seat in seats)
    )
    if sum(entry.bids) == old_size:
        bids = _adjust_sum(bids, hand_size)
    credit_count = max(0, sum(entry.credits) - old_size + hand_size)
    credits = _adjust_sum([entry.credits[seat] for seat in seats], credit_count)
    return replace(entry, bids=bids, credits=credits)


def _replay_steps(
    sheet: Sheet, steps: Sequence[SheetStep], seats: Sequence[int] | None = None
) -> Iterator[SheetEntry]:
    """Yield the entries of `steps`, resized for the rounds in which they now fall on `sheet`."""
    for step in steps:
        entry = step.entry
        if isinstance(entry, EditEntry):
            round_index = min(entry.round_index, len(sheet.results) - 1)
            if round_index < 0:
                continue
            entry = _resize_entry(step, get_nearest_hand_size(sheet, round_index), seats)
            entry = replace(entry, round_index=round_index)
        else:
            entry = _resize_entry(step, get_nearest_hand_size(sheet, len(sheet.results)), seats)
        sheet = apply_entry(sheet, entry).after
        yield entry


def _remove_seats(
    request: m.ScoreSheet, rules: RuleSet, steps: Sequence[SheetStep], player_counts: Sequence[int]
) -> Iterator[m.ScoreSheet]:
    """Yield `request`, which has `steps`, with each run of as many seats as in `player_counts`."""
    for player_count in player_counts:
        for first_seat in range(request.players):
            seats = sorted(
                (first_seat + offset) % request.players for offset in range(player_count)
            )
            entries = _replay_steps(new_sheet(rules, player_count), steps, seats)
            yield replace(request, players=player_count, entries=tuple(entries))


def _enter_edit_directly(steps: Sequence[SheetStep]) -> Iterator[Sequence[SheetEntry]]:
    """If `steps` end in an edit, yield the rounds before it, and then its values as a round."""
    if steps and isinstance(edit := steps[-1].entry, EditEntry):
        results = steps[-1].before.results[: edit.round_index]
        rounds = [RoundEntry(result.bids, result.credits) for result in results]
        yield [*rounds, RoundEntry(edit.bids, edit.credits)]


def _remove_entries(steps: Sequence[SheetStep]) -> Iterator[Sequence[SheetEntry]]:
    """Yield the entries of `steps` without a run of them: long runs first, then pairs and ones."""
    run_length = len(steps) - 1
    while run_length > 0:
        stride = run_length if run_length > 2 else 1
        for start in range(0, len(steps) - run_length, stride):
            remaining_steps = [*steps[:start], *steps[start + run_length :]]
            yield list(_replay_steps(steps[0].before, remaining_steps))
        run_length = run_length - 1 if run_length <= 3 else run_length // 2


def _simplify_entries(steps: Sequence[SheetStep]) -> Iterator[Sequence[SheetEntry]]:
    """Yield the entries of `steps` with simpler numbers: in all entries, and then in one."""
    entries = [step.entry for step in steps]
    numbered = {
        index: entry for index, entry in enumerate(entries) if isinstance(entry, _NumberedEntry)
    }
    seats = range(steps[0].before.player_count if steps else 0)
    for seat in seats:
        for bid in (0, 1):
            yield [
                _concentrate_tricks(replace(entry, bids=(bid,) * len(seats)), seat)
                if isinstance(entry, _NumberedEntry)
                else entry
                for entry in entries
            ]
    for index, entry in numbered.items():
        zero_bid_entry = replace(entry, bids=(0,) * len(seats))
        variants = [_concentrate_tricks(zero_bid_entry, entry.credits.index(max(entry.credits)))]
        if index >= len(entries) - _DETAILED_ENTRY_COUNT:
            variants += [zero_bid_entry, *(_concentrate_tricks(entry, seat) for seat in seats)]
            variants += (
                replace(entry, bids=(*entry.bids[:seat], lower_bid, *entry.bids[seat + 1 :]))
                for seat, bid in enumerate(entry.bids)
                for lower_bid in dict.fromkeys((0, bid // 2, bid - 1))
            )
        for variant in variants:
            yield [*entries[:index], variant, *entries[index + 1 :]]


def _concentrate_tricks(entry: _NumberedEntry, winner: int) -> _NumberedEntry:
    """Return `entry` with all its tricks won by the seat `winner`."""
    seats, trick_count = range(len(entry.credits)), sum(entry.credits)
    return replace(entry, credits=tuple(trick_count * (seat == winner) for seat in seats))
