"""Score sheets, which record bids and credits but no cards, as specified in spec/sheets.md.

`check_bids`, `check_credits` and `steps.score_round` each take one round, so a caller can check a
stream of rounds without a `Sheet`.
"""

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from wizard_rules.errors import RuleError
from wizard_rules.rules.deck import DECK, Card
from wizard_rules.rules.notation import format_moves
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.scoring import winners
from wizard_rules.rules.seats import PLAYER_COUNTS, rotate_to_seat
from wizard_rules.rules.state import Result
from wizard_rules.rules.steps import score_round

SHEET_PLAYER_COUNTS = tuple(range(2, 13))

_DISTINCT_CARDS = tuple(dict.fromkeys(DECK))


@frozen
class Sheet:
    """The rounds of one game that have been entered so far. Create one with `new_sheet`."""

    rules: RuleSet
    player_count: int
    hand_sizes: tuple[int, ...]
    """The hand size of every round of the game, including those that are not entered yet."""
    first_dealer: int | None
    """The seat that deals the first round, or None if the sheet names no dealer."""
    results: tuple[Result, ...] = ()

    @property
    def totals(self) -> tuple[int, ...]:
        """The cumulative points over the entered rounds, indexed by seat."""
        return self.results[-1].totals if self.results else (0,) * self.player_count

    @property
    def is_over(self) -> bool:
        """Whether every round of the schedule has been entered."""
        return len(self.results) >= len(self.hand_sizes)

    @property
    def size(self) -> int | None:
        """The hand size of the next round, or None if the game is over."""
        return None if self.is_over else self.hand_sizes[len(self.results)]

    @property
    def dealer(self) -> int | None:
        """The dealer of the next round, or None if `first_dealer` is None."""
        if self.first_dealer is None:
            return None
        return (self.first_dealer + len(self.results)) % self.player_count

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that won, which are none until the game is over."""
        return winners(self.totals) if self.is_over else ()


def list_sheet_player_counts(rules: RuleSet) -> tuple[int, ...]:
    """Return the player counts for which `rules` gives a sheet a schedule."""
    return PLAYER_COUNTS if rules.schedule == "tournament" else SHEET_PLAYER_COUNTS


def new_sheet(rules: RuleSet, player_count: int, first_dealer: int | None = None) -> Sheet:
    """Return an empty sheet for `player_count` players, or raise `RuleError` if there is none.

    Clauses: sheet.players
    """
    player_counts = list_sheet_player_counts(rules)
    if player_count not in player_counts:
        raise RuleError(
            "sheet.players",
            f"A sheet under {rules} has {player_counts[0]} to {player_counts[-1]} players, "
            f"not {player_count!r}.",
        )
    return Sheet(rules, player_count, rules.hand_sizes(player_count), first_dealer)


def list_trick_counts(rules: RuleSet, hand_size: int) -> tuple[int, ...]:
    """Return what the tricks of a classic round may add up to. Nobody wins a trick with the Bomb.

    Clauses: sheet.trick-count
    """
    return (hand_size, hand_size - 1) if rules.bomb == "yes" else (hand_size,)


def check_credits(rules: RuleSet, hand_size: int, credits: Sequence[int]) -> None:
    """Raise `RuleError` unless a round of `hand_size` cards can give the seats `credits`.

    Clauses: sheet.trick-count
    """
    if min(credits) < 0:
        raise RuleError("sheet.trick-count", f"A seat cannot win {min(credits)} tricks.")
    if rules.variant.one_winner and sum(credits) not in list_trick_counts(rules, hand_size):
        raise RuleError(
            "sheet.trick-count",
            f"The tricks add up to {sum(credits)}, but the hand size is {hand_size}.",
        )


def check_bids(
    rules: RuleSet, hand_size: int, bids: Sequence[int], totals: Sequence[int], dealer: int | None
) -> None:
    """Raise `RuleError` unless the seats may make `bids`, given the `totals` before the round.

    A sheet does not record the turned card, and `dealer` may be None, so `bids` are legal if they
    are legal for some turned card and some dealer.
    """
    turned_cards = list_possible_turned_cards(len(bids), hand_size)
    for possible_dealer in range(len(bids)) if dealer is None else [dealer]:
        for turned_card in turned_cards:
            if all(
                _iter_bid_legality(rules, hand_size, turned_card, bids, totals, possible_dealer)
            ):
                return
    highest_bid = find_highest_sheet_bid(rules, len(bids), hand_size)
    if 0 <= min(bids) <= max(bids) <= highest_bid:
        clause, reason = "bid.total", "the rules forbid one of them"
    else:
        clause = rules.variant.clause_selectors.bid_range_clause
        reason = f"a bid is from 0 to {highest_bid}"
    raise RuleError(
        rules.variant.resolve_clause(clause),
        f"The bids cannot be {format_moves(bids)} with hand size {hand_size}: {reason}.",
    )


def list_possible_turned_cards(player_count: int, hand_size: int) -> Sequence[Card | None]:
    """Return each card that can be turned after a deal of `hand_size` cards, or only None."""
    return _DISTINCT_CARDS if player_count * hand_size < len(DECK) else (None,)


def find_highest_sheet_bid(rules: RuleSet, player_count: int, hand_size: int) -> int:
    """Return the highest bid that any turned card allows with `hand_size`."""
    turned_cards = list_possible_turned_cards(player_count, hand_size)
    return max(rules.highest_bid(hand_size, turned_card) for turned_card in turned_cards)


def _iter_bid_legality(
    rules: RuleSet,
    hand_size: int,
    turned_card: Card | None,
    bids: Sequence[int],
    totals: Sequence[int],
    dealer: int,
) -> Iterator[bool]:
    """Yield whether each of `bids` is legal, in bidding order."""
    earlier_bids: list[int | None] = [None] * len(bids)
    for seat in rotate_to_seat(rules.first_to_bid(dealer, len(bids)), range(len(bids))):
        legal_bids = rules.legal_bids(hand_size, turned_card, tuple(earlier_bids), totals, dealer)
        yield bids[seat] in legal_bids
        earlier_bids[seat] = bids[seat]


def append_round(sheet: Sheet, bids: Sequence[int], credits: Sequence[int]) -> Sheet:
    """Return `sheet` with one more round scored, without validating `bids` and `credits`."""
    result = score_round(sheet.rules, sheet.totals, bids, credits)
    return evolve(sheet, results=(*sheet.results, result))


def enter_round(sheet: Sheet, bids: Sequence[int], credits: Sequence[int]) -> Sheet:
    """Return `sheet` with the next round entered, or raise `RuleError` if that is impossible."""
    if sheet.size is None:
        clause = sheet.rules.variant.resolve_clause("game.end")
        raise RuleError(clause, f"The game is over after round {len(sheet.hand_sizes)}.")
    if not len(bids) == len(credits) == sheet.player_count:
        raise RuleError(
            "sheet.players",
            f"{sheet.player_count} seats cannot have {len(bids)} bids and {len(credits)} credits.",
        )
    check_bids(sheet.rules, sheet.size, bids, sheet.totals, sheet.dealer)
    check_credits(sheet.rules, sheet.size, credits)
    return append_round(sheet, bids, credits)


def truncate_sheet(sheet: Sheet, round_index: int) -> Sheet:
    """Return `sheet` as it was before the round at `round_index`, which must have been entered."""
    if round_index not in range(len(sheet.results)):
        raise RuleError("sheet.edit", "The round has not been entered.")
    return evolve(sheet, results=sheet.results[:round_index])


def edit_round(
    sheet: Sheet, round_index: int, bids: Sequence[int], credits: Sequence[int]
) -> Sheet:
    """Return `sheet` with the round at `round_index` replaced, and the later rounds rescored.

    Raise `RuleError` if `bids` and `credits` could not have been entered for that round.

    Clauses: sheet.edit
    """
    corrected_sheet = enter_round(truncate_sheet(sheet, round_index), bids, credits)
    for result in sheet.results[round_index + 1 :]:
        corrected_sheet = append_round(corrected_sheet, result.bids, result.credits)
    return corrected_sheet


def undo_round(sheet: Sheet) -> Sheet:
    """Return `sheet` without its last round, or raise `RuleError` if it has none.

    Clauses: sheet.edit
    """
    return truncate_sheet(sheet, len(sheet.results) - 1)
