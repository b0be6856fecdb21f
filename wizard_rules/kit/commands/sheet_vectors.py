"""Builds the sheets that `vectors` exports for score keepers.

The entries come from arithmetic on round and seat numbers, and not from the kit's generator, so an
id names the same sheet in every release.
"""

from collections.abc import Callable, Iterator, Sequence

from attrs import Factory, define

from wizard_rules import RuleSet
from wizard_rules.kit.model.sheet_states import apply_entry
from wizard_rules.kit.protocol.sheet_entries import EditEntry, RoundEntry, SheetEntry, UndoEntry
from wizard_rules.rules.sheets import (
    Sheet,
    find_highest_sheet_bid,
    list_sheet_player_counts,
    list_trick_counts,
    new_sheet,
    truncate_sheet,
)

_DEFAULT_PLAYER_COUNT = 4
"""The player count of every sheet other than the plain games."""

BidChooser = Callable[[int, int, int, int], int]
"""Returns a bid, given the round's index, its hand size, the seat and the seat's credits."""


@define
class SheetVector:
    """The entries of one exported sheet, which starts from `empty_sheet`."""

    name: str
    empty_sheet: Sheet
    sheet: Sheet = Factory(lambda self: self.empty_sheet, takes_self=True)
    """The result of `entries`."""
    entries: list[SheetEntry] = Factory(list)

    def add_entries(self, *entries: SheetEntry) -> SheetVector:
        """Append `entries`, and return this vector."""
        for entry in entries:
            self.entries.append(entry)
            self.sheet = apply_entry(self.sheet, entry).after
        return self

    def add_rounds(
        self, choose_bid: BidChooser, idle_seats: Sequence[int] = (), count: int | None = None
    ) -> SheetVector:
        """Append `count` rounds from `_build_round`, or all that remain, and return this vector."""
        for _ in self.sheet.hand_sizes[len(self.sheet.results) :][:count]:
            self.add_entries(_build_round(self.sheet, choose_bid, idle_seats))
        return self


def _build_round(
    sheet: Sheet, choose_bid: BidChooser, idle_seats: Sequence[int] = ()
) -> RoundEntry:
    """Return the next round of `sheet`, in which `idle_seats` win no trick.

    If the chosen bids are illegal, the dealer makes the lowest legal bid.
    """
    round_index, size, dealer = len(sheet.results), sheet.size, sheet.dealer
    assert size is not None
    assert dealer is not None
    seats = [seat for seat in range(sheet.player_count) if seat not in idle_seats]
    trick_counts = list_trick_counts(sheet.rules, size)
    trick_winners = [
        seats[(round_index + trick_index * (trick_index + 1) // 2) % len(seats)]
        for trick_index in range(trick_counts[round_index % len(trick_counts)])
    ]
    credits = tuple(map(trick_winners.count, range(sheet.player_count)))
    bids = [choose_bid(round_index, size, seat, won) for seat, won in enumerate(credits)]
    candidates = [
        RoundEntry((*bids[:dealer], bid, *bids[dealer + 1 :]), credits)
        for bid in (bids[dealer], *range(size + 1))
    ]
    return next(
        (entry for entry in candidates if not apply_entry(sheet, entry).error), candidates[0]
    )


def _choose_varied_bid(round_index: int, size: int, seat: int, credits: int) -> int:
    """Return an exact, an excessive or a low bid, in turn."""
    return (credits, min(credits + 1 + seat % 2, size), credits // 2)[(round_index + seat) % 3]


def _choose_missed_bid(round_index: int, size: int, seat: int, credits: int) -> int:
    """Return a bid that misses by one."""
    return abs(credits - 1)


def _build_winning_bid_chooser(
    winners: Sequence[int], exact_round_interval: int | None
) -> BidChooser:
    """Return a chooser with which all but `winners` miss every bid by as much as they can.

    `winners` make their bid in every `exact_round_interval`-th round, and otherwise miss by one.
    """

    def choose_bid(round_index: int, size: int, seat: int, credits: int) -> int:
        if seat not in winners:
            return 0 if 2 * credits > size else size
        is_exact = exact_round_interval and round_index % exact_round_interval == 0
        return credits if is_exact else abs(credits - 1)

    return choose_bid


def _iter_outcomes(empty_sheet: Sheet) -> Iterator[SheetVector]:
    """Yield complete games with each winner, and with ties and low totals.

    Tied winners have the same bids and credits, so no tie-break can separate them.
    """
    # One exact bid of 0 in three rounds gives 20 - 10 - 10 points.
    outcomes = {f"winner/{seat}": ([seat], 1) for seat in range(empty_sheet.player_count)} | {
        "winner/zero": ([2], 3),
        "winner/negative": ([1], None),
        "tie/two": ([1, 3], 1),
        "tie/three": ([0, 1, 2], 1),
        "tie/zero": ([0, 3], 3),
        "tie/negative": ([2, 3], None),
    }
    for name, (winners, interval) in outcomes.items():
        yield SheetVector(name, empty_sheet).add_rounds(
            _build_winning_bid_chooser(winners, interval), winners
        )
    yield SheetVector("tie/all", empty_sheet).add_rounds(_choose_missed_bid)


def _iter_refusals(empty_sheet: Sheet) -> Iterator[SheetVector]:
    """Yield sheets with a mistyped third round or edit of it, each followed by a legal round."""
    sheet = SheetVector("", empty_sheet).add_rounds(_choose_varied_bid, count=2).sheet
    if sheet.size is None:
        return
    size, round_index, zeros = sheet.size, len(sheet.results), (0,) * (sheet.player_count - 2)
    highest_bid = find_highest_sheet_bid(sheet.rules, sheet.player_count, size)
    bids, credits = (0, 0, *zeros), (size, 0, *zeros)
    for name, entry in {
        "negative-bid": RoundEntry((0, -1, *zeros), credits),
        "high-bid": RoundEntry((0, highest_bid + 1, *zeros), credits),
        "negative-tricks": RoundEntry(bids, (size + 1, -1, *zeros)),
        "one-trick-over": RoundEntry(bids, (size, 1, *zeros)),
        "one-trick-short": RoundEntry(bids, (size - 1, 0, *zeros)),
        "two-tricks-short": RoundEntry(bids, (size - 2, 0, *zeros)),
    }.items():
        if apply_entry(sheet, entry).error:
            edit = EditEntry(round_index, entry.bids, entry.credits)
            for kind, round_count, mistyped in (("round", 0, entry), ("edit", 2, edit)):
                vector = SheetVector(f"refused/{kind}/{name}", empty_sheet)
                vector.add_rounds(_choose_varied_bid, count=round_index + round_count)
                yield vector.add_entries(mistyped).add_rounds(_choose_varied_bid, count=1)
    vector = SheetVector("refused/round/after-the-end", empty_sheet).add_rounds(_choose_varied_bid)
    yield vector.add_entries(vector.entries[-1])


def _build_balancing_bids(empty_sheet: Sheet) -> SheetVector:
    """Return a game in which each round is first entered with bids that add up to its size."""
    vector = SheetVector("balancing-bids", empty_sheet)
    for round_index in range(len(empty_sheet.hand_sizes)):
        entry = _build_round(vector.sheet, _choose_varied_bid)
        if (
            len(vector.add_entries(RoundEntry(entry.credits, entry.credits)).sheet.results)
            == round_index
        ):
            vector.add_entries(entry)
    return vector


def _iter_corrections(empty_sheet: Sheet) -> Iterator[SheetVector]:
    """Yield sheets with an edit of the first round or an undo, during a game and after its end."""
    for position, round_count in (("mid-game", 3), ("after-the-end", None)):
        for kind in ("edit", "undo"):
            vector = SheetVector(f"{kind}/{position}", empty_sheet)
            vector.add_rounds(_choose_varied_bid, count=round_count)
            entry = _build_round(truncate_sheet(vector.sheet, 0), _choose_missed_bid)
            correction = EditEntry(0, entry.bids, entry.credits) if kind == "edit" else UndoEntry()
            yield vector.add_entries(correction).add_rounds(_choose_missed_bid, count=1)


def iter_sheet_vectors(rules: RuleSet) -> Iterator[SheetVector]:
    """Yield the sheets to export for `rules`, in which the last seat deals first.

    An option gets only the kinds of sheet that it can change.
    """
    affected_rules = {name for option in rules.changed for name in option.affected_rules}
    has_own_schedule = not rules.changed or "hand_sizes" in affected_rules
    for player_count in (
        list_sheet_player_counts(rules) if has_own_schedule else [_DEFAULT_PLAYER_COUNT]
    ):
        empty_sheet = new_sheet(rules, player_count, player_count - 1)
        yield SheetVector(f"game/{player_count}", empty_sheet).add_rounds(_choose_varied_bid)
    empty_sheet = new_sheet(rules, _DEFAULT_PLAYER_COUNT, _DEFAULT_PLAYER_COUNT - 1)
    if not rules.changed:
        yield from _iter_outcomes(empty_sheet)
        yield from _iter_corrections(empty_sheet)
    if not rules.changed or affected_rules & {"highest_bid", "list_trick_counts"}:
        yield from _iter_refusals(empty_sheet)
    if not rules.changed or rules.bid_limit != "none":
        yield _build_balancing_bids(empty_sheet)
