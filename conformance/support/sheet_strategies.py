"""Hypothesis strategies for the sheets that the properties of a score keeper run on.

Each entry is one drawn byte string in a list, so Hypothesis shrinks a sheet by deleting entries
and by lowering bytes. An entry is decoded for the sheet before it, so every result is meaningful.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from attrs import evolve, frozen
from hypothesis import strategies as st

from conformance.support.strategies import (
    ANY_BID,
    EXACT_BID,
    OFF_BY_ONE_BID,
    byte_strings,
    choose_item,
    engine_limits,
)
from wizard_rules import RuleSet, apply, legal_moves, new_game, winners
from wizard_rules.kit.generation.sheet_rounds import CORRUPTIONS, is_legal_for_every_dealer
from wizard_rules.kit.model.sheet_states import apply_entry
from wizard_rules.kit.protocol.sheet_entries import (
    EditEntry,
    InterludeEntry,
    RoundEntry,
    SheetEntry,
    UndoEntry,
)
from wizard_rules.rules.bidding import find_balancing_bid
from wizard_rules.rules.seats import PLAYER_COUNTS, rotate_to_seat
from wizard_rules.rules.sheets import (
    SHEET_PLAYER_COUNTS,
    Sheet,
    find_highest_sheet_bid,
    list_sheet_player_counts,
    list_trick_counts,
    new_sheet,
    truncate_sheet,
)

ROUND, EDIT, UNDO, INTERLUDE = "round", "edit", "undo", "interlude"
MISTYPED_ROUND, MISTYPED_EDIT = "mistyped round", "mistyped edit"
"""A legal entry with one typing error. Some errors leave it legal, and then it ends the sheet."""

_CAPABILITIES_BY_ACTION = {
    ROUND: set(),
    INTERLUDE: set(),
    EDIT: {"edit"},
    UNDO: {"undo"},
    MISTYPED_ROUND: {"refuse"},
    MISTYPED_EDIT: {"refuse", "edit"},
}
_MAX_FREE_ENTRY_COUNT = 12
"""The entries of a sheet beyond those that `sheets` is asked to start with."""
_CHOICE_BYTE_COUNT = 6
"""The bytes of an entry for its action, round, trick count, typing error and that error's seat."""
_GAME_BYTE_COUNT = 256
"""The bytes that choose the seed and the moves of a played game. Later moves reuse them."""
_ENTRIES_PER_BUDGET_ROUND = 4
"""An entry is one message field, so several cost no more than one played round."""


@frozen(repr=False)
class DrawnSheet:
    """One Hypothesis example: the entries for a new game."""

    rules: RuleSet
    player_count: int
    entries: tuple[SheetEntry, ...]
    played_totals: tuple[int, ...] = ()
    """For the sheet of a played game, that game's final totals."""
    played_winners: tuple[int, ...] = ()

    @property
    def round_count(self) -> int:
        """The number of rounds that this example is charged to a property's budget."""
        return 1 + len(self.entries) // _ENTRIES_PER_BUDGET_ROUND

    def __repr__(self) -> str:
        entries = " / ".join(map(_format_entry, self.entries)) or "no entry"
        return f"<{self.rules}, a sheet of {self.player_count} players: {entries}>"


def _format_entry(entry: SheetEntry) -> str:
    """Return `entry` in the notation of the examples in spec/sheets.md."""
    if isinstance(entry, UndoEntry | InterludeEntry):
        return getattr(entry, "name", "undo")
    prefix = f"edit {entry.round_index} " if isinstance(entry, EditEntry) else ""
    return f"{prefix}bid {' '.join(map(str, entry.bids))} won {' '.join(map(str, entry.credits))}"


def _draw_table(draw: st.DrawFn, player_counts: Sequence[int]) -> tuple[RuleSet, int]:
    """Draw a rule set and a player count that the engine declares, preferring `player_counts`."""
    limits = engine_limits.get()
    tables = [
        (rules, player_count)
        for player_count in limits.player_counts
        for rules in limits.rule_sets
        if player_count in list_sheet_player_counts(rules)
    ]
    return draw(st.sampled_from([table for table in tables if table[1] in player_counts] or tables))


@st.composite
def sheets(
    draw: st.DrawFn,
    actions: Sequence[str] = (ROUND,),
    *,
    is_complete: bool = False,
    bids: Sequence[str] = (ANY_BID, EXACT_BID),
    player_counts: Sequence[int] = SHEET_PLAYER_COUNTS,
    has_idle_seats: bool = False,
) -> DrawnSheet:
    """Generate sheets whose entries are those of `actions` that the score keeper declares.

    If `is_complete`, they follow every round of a game. Each seat has one mode of `bids`.
    If `has_idle_seats`, some seats win no trick, and the others miss each bid by one.
    """
    limits = engine_limits.get()
    rules, player_count = _draw_table(draw, player_counts)
    sheet = new_sheet(rules, player_count)
    declared_actions = [
        action
        for action in actions
        if _CAPABILITIES_BY_ACTION[action] <= set(limits.capabilities)
        and (action != INTERLUDE or limits.interludes)
    ]
    mode_bytes = iter(draw(byte_strings(player_count)))
    bid_modes = [choose_item(mode_bytes, bids) for _ in range(player_count)]
    active_seats: Sequence[int] = range(player_count)
    if has_idle_seats:
        seats = draw(st.permutations(active_seats))
        active_seats = seats[min(draw(st.integers(2, 3)), player_count - 1) :]
        for seat in active_seats:
            bid_modes[seat] = OFF_BY_ONE_BID
    decoder = _EntryDecoder(bid_modes, active_seats)
    entry_bytes = byte_strings(_CHOICE_BYTE_COUNT + 2 * player_count)
    round_count = len(sheet.hand_sizes) * is_complete
    chunks = draw(st.lists(entry_bytes, min_size=round_count, max_size=round_count))
    if declared_actions and not (is_complete and declared_actions == [ROUND]):
        chunks += draw(st.lists(entry_bytes, min_size=1, max_size=_MAX_FREE_ENTRY_COUNT))
    entries = []
    for index, chunk in enumerate(chunks):
        byte_stream = iter(chunk)
        action = choose_item(byte_stream, declared_actions if index >= round_count else [ROUND])
        if not (entry := decoder.decode_entry(byte_stream, sheet, action)):
            continue
        step = apply_entry(sheet, entry)
        if not (step.error or action == INTERLUDE) and step.after.totals == sheet.totals:
            continue  # an adapter cannot distinguish such an entry from a refused one
        entries.append(entry)
        if action in (MISTYPED_ROUND, MISTYPED_EDIT) and not step.error:
            break  # whether it is legal may depend on the dealer, which the score keeper chooses
        sheet = step.after
    return DrawnSheet(rules, player_count, tuple(entries))


@frozen
class _EntryDecoder:
    """Decodes entries in which each seat bids according to its item of `bid_modes`."""

    bid_modes: Sequence[str]
    active_seats: Sequence[int]
    """The seats that can win tricks."""

    def decode_entry(
        self, byte_stream: Iterator[int], sheet: Sheet, action: str
    ) -> SheetEntry | None:
        """Return the entry that carries out `action` on `sheet`, or None if that is impossible."""
        if action == INTERLUDE:
            return InterludeEntry(choose_item(byte_stream, engine_limits.get().interludes))
        if action in (ROUND, MISTYPED_ROUND):
            if sheet.is_over and action == MISTYPED_ROUND:
                # The tricks fit the last hand size, or the one that an endless game would reach.
                first_credits, *other_credits = sheet.results[-1].credits
                credits = (first_credits + choose_item(byte_stream, (1, 0)), *other_credits)
                return RoundEntry((0,) * sheet.player_count, credits)
            return self._decode_round(byte_stream, sheet, action == MISTYPED_ROUND)
        if not sheet.results:
            return None
        if action == UNDO:
            return UndoEntry()
        round_index = choose_item(byte_stream, range(len(sheet.results)))
        earlier_sheet = truncate_sheet(sheet, round_index)
        entry = self._decode_round(byte_stream, earlier_sheet, action == MISTYPED_EDIT)
        return entry and EditEntry(round_index, entry.bids, entry.credits)

    def _decode_round(
        self, byte_stream: Iterator[int], sheet: Sheet, is_mistyped: bool
    ) -> RoundEntry | None:
        """Return a next round for `sheet` that is legal for every dealer, unless `is_mistyped`."""
        rules, size = sheet.rules, sheet.size
        if size is None:
            return None
        trick_counts = list_trick_counts(rules, size)
        remainder = choose_item(
            byte_stream, trick_counts if rules.variant.one_winner else range(size + 2)
        )
        credits = [0] * sheet.player_count
        start_index = choose_item(byte_stream, range(len(self.active_seats)))
        first_seat, *other_seats = rotate_to_seat(start_index, self.active_seats)
        for seat in other_seats:
            credits[seat] = choose_item(byte_stream, range(remainder + 1))
            remainder -= credits[seat]
        credits[first_seat] = remainder
        bid_range = range(find_highest_sheet_bid(rules, sheet.player_count, size) + 1)
        bids = [
            {EXACT_BID: won, OFF_BY_ONE_BID: abs(won - 1)}.get(
                mode, choose_item(byte_stream, bid_range)
            )
            for mode, won in zip(self.bid_modes, credits, strict=True)
        ]
        bids = [min(bid, bid_range[-1]) for bid in bids]
        candidates = [bids]
        candidates += ([*bids[:first_seat], bid, *bids[first_seat + 1 :]] for bid in bid_range)
        legal_bids = (other for other in candidates if is_legal_for_every_dealer(sheet, other))
        if not (chosen_bids := next(legal_bids, None)):
            return None
        entry = RoundEntry(tuple(chosen_bids), tuple(credits))
        if is_mistyped and (variants := [*choose_item(byte_stream, CORRUPTIONS)(sheet, entry)]):
            return choose_item(byte_stream, variants)
        return entry


@st.composite
def played_sheets(draw: st.DrawFn) -> DrawnSheet:
    """Generate the sheets of games that were played with cards, by the reference rules.

    Under a bid limit, the bids never add up to the hand size, so they are legal for every dealer.
    """
    rules, player_count = _draw_table(draw, PLAYER_COUNTS)
    if player_count not in PLAYER_COUNTS:
        return DrawnSheet(rules, player_count, ())
    choice_bytes = draw(byte_strings(_GAME_BYTE_COUNT))
    game = new_game(evolve(rules, bomb="no"), player_count, seed=sum(choice_bytes))
    byte_stream = cycle(choice_bytes)
    moves: Any
    while moves := legal_moves(game):
        if game.round.stage == "bid" and rules.bid_limit != "none":
            balancing_bid = find_balancing_bid(game.round.size, game.round.bids)
            moves = [bid for bid in moves if bid != balancing_bid] or moves
        game = apply(game, choose_item(byte_stream, moves))
    entries = tuple(RoundEntry(result.bids, result.credits) for result in game.results)
    return DrawnSheet(rules, player_count, entries, game.totals, winners(game.totals))
