"""Classifies the outcomes of a game, and finds the bids that lead to a chosen outcome.

An engine may determine the winners incorrectly only at some level of the totals, with some margin,
or for some seat role. Each pair of those properties is therefore a coverage target.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from attrs import frozen

from wizard_rules.kit.generation.trick_targets import CoverageTarget
from wizard_rules.rules.scoring import winners
from wizard_rules.rules.state import Round

GAME_OUTCOMES = "ways for a game to end"
LEVELS = ("lowest", "negative", "zero", "positive", "highest")
"""The ranges of the winning total, in ascending order."""
_EXTREME_POINTS_PER_TRICK = 5
"""A total is `lowest` or `highest` at this many points per trick of the game, of either sign."""
_SCORE_STEP = 10
"""The smallest difference between two totals."""
_COMEBACK_FINAL_GAP = 2 * _SCORE_STEP
"""The points by which a comeback's runner-up finishes behind, unless the outcome is close."""
_COMEBACK_DEFICIT = 4 * _SCORE_STEP
"""The points by which a comeback's winners trail until the last round."""
_LOWEST_LEVEL_GAP = 3 * _SCORE_STEP
"""The points by which the losers trail at the level `lowest`."""
_UNREACHABLE_POINTS_PER_TRICK = 100
"""More points than any trick can score, which gives a target total beyond every real total."""
_MODERATE_NEGATIVE_TOTAL = -50
"""The winning total to aim for at the level `negative`."""
_MODERATE_POSITIVE_TOTAL = 100
"""The winning total to aim for at the level `positive`."""
_RESERVE_POINTS_PER_ROUND = 10
"""Points held above a moderate final total for each remaining round; doubled for `positive`."""


@frozen
class GameOutcome:
    """The properties of a game's final totals."""

    level: str
    """The range of the winning total: one of `LEVELS`."""
    winners: tuple[int, ...]
    is_close: bool
    """Whether the second-best total is `_SCORE_STEP` points behind."""
    is_comeback: bool
    """Whether no winner had the best total before the last round."""

    @property
    def margin(self) -> str:
        return "tie" if len(self.winners) > 1 else "close" if self.is_close else "clear"

    @property
    def is_runaway_win(self) -> bool:
        """Whether one seat must take every trick while the others minimize their totals."""
        return self.level == "highest" and self.margin == "clear" and not self.is_comeback

    def iter_targets(
        self, player_count: int, first_dealer: int, round_count: int
    ) -> Iterator[CoverageTarget]:
        """Yield the targets that this outcome reaches in a game of `round_count` rounds."""
        yield GAME_OUTCOMES, player_count, self.level, self.margin
        yield GAME_OUTCOMES, player_count, "winners", len(self.winners)
        if len(self.winners) == 1:
            yield GAME_OUTCOMES, player_count, "won by", self.winners[0]
        roles = {
            "first seat": 0 in self.winners,
            "last seat": player_count - 1 in self.winners,
            "first dealer": first_dealer in self.winners,
            "last dealer": (first_dealer + round_count - 1) % player_count in self.winners,
            "from behind" if self.is_comeback else "from in front": True,
        }
        for role in (role for role, is_winner in roles.items() if is_winner):
            yield GAME_OUTCOMES, self.level, role
            yield GAME_OUTCOMES, self.margin, role
            if self.is_comeback and "dealer" in role:
                yield GAME_OUTCOMES, "from behind", role


def classify_outcome(
    totals: Sequence[int], previous_totals: Sequence[int], trick_count: int
) -> GameOutcome:
    """Return the outcome of a game of `trick_count` tricks that ended with `totals`."""
    winning_seats, max_total = winners(totals), max(totals)
    passed_thresholds = (
        max_total > -_EXTREME_POINTS_PER_TRICK * trick_count,
        max_total >= 0,
        max_total > 0,
        max_total >= _EXTREME_POINTS_PER_TRICK * trick_count,
    )
    is_comeback = set(winning_seats).isdisjoint(winners(previous_totals))
    return GameOutcome(
        LEVELS[sum(passed_thresholds)],
        winning_seats,
        max_total - _SCORE_STEP in totals,
        is_comeback,
    )


def iter_outcomes(player_count: int, rng: Random) -> Iterator[GameOutcome]:
    """Yield outcomes of every level, with each seat as sole winner and with a tie of each size."""
    sole_winners = [
        ((seat,), is_close) for seat in range(player_count) for is_close in (False, True)
    ]
    tied_winners = [
        (tuple(sorted(rng.sample(range(player_count), winner_count))), False)
        for winner_count in range(2, player_count + 1)
    ]
    for level, (seats, is_close), is_comeback in product(
        LEVELS, sole_winners + tied_winners, (False, True)
    ):
        has_too_few_tricks = level == "highest" and len(seats) > 2
        if not has_too_few_tricks and not (is_comeback and len(seats) == player_count):
            yield GameOutcome(level, seats, is_close, is_comeback)


def calculate_target_gaps(
    outcome: GameOutcome, player_count: int, is_last_round: bool
) -> dict[int, int]:
    """Map each seat whose total `outcome` constrains to its intended deficit to the best total."""
    first_winner = outcome.winners[0]
    losing_seats = [
        (first_winner + seat_offset) % player_count for seat_offset in range(1, player_count)
    ]
    losing_seats = [seat for seat in losing_seats if seat not in outcome.winners]
    gap_by_seat = dict.fromkeys(outcome.winners, 0)
    if outcome.is_close or outcome.is_comeback:
        gap_by_seat[losing_seats[0]] = _SCORE_STEP if outcome.is_close else _COMEBACK_FINAL_GAP
    # An uncontrolled seat would not stay below the winner.
    if outcome.level == "lowest":
        gap_by_seat = dict.fromkeys(losing_seats, _LOWEST_LEVEL_GAP) | gap_by_seat
    if outcome.is_comeback and not is_last_round:
        gap_by_seat |= dict.fromkeys(outcome.winners, _COMEBACK_DEFICIT)
    return gap_by_seat


def solve_outcome_bids(
    round_state: Round, credits: Sequence[int], outcome: GameOutcome
) -> dict[int, int]:
    """Return the bids, by seat, that lead to `outcome`, omitting seats that only have to lose."""
    hand_sizes = round_state.rules.hand_sizes(len(credits))
    remaining_round_count = sum(hand_size > round_state.size for hand_size in hand_sizes)
    gap_by_seat = calculate_target_gaps(
        outcome, len(credits), is_last_round=not remaining_round_count
    )
    if outcome.level == "highest" and (remaining_round_count > 1 or len(gap_by_seat) == 1):
        return {seat: credits[seat] for seat in gap_by_seat}
    bids = range(round_state.rules.highest_bid(round_state.size, round_state.turned) + 1)
    # For each seat, map each winning total that is consistent with its gap to the required bid.
    bid_tables = {
        seat: {
            round_state.pad.totals[seat] + round_state.rules.score(bid, credits[seat]) + gap: bid
            for bid in bids
        }
        for seat, gap in gap_by_seat.items()
    }
    extreme_total = _UNREACHABLE_POINTS_PER_TRICK * sum(hand_sizes)
    # Large rounds lose points more easily than they gain them, so a moderate total is approached
    # from above.
    reserve_points = _RESERVE_POINTS_PER_ROUND * remaining_round_count
    target_totals = (
        -extreme_total,
        reserve_points + _MODERATE_NEGATIVE_TOTAL,
        reserve_points,
        2 * reserve_points + _MODERATE_POSITIVE_TOTAL,
        extreme_total,
    )
    target_total = target_totals[LEVELS.index(outcome.level)]

    def find_nearest_total(totals: dict[int, int], winning_total: int) -> int:
        return min(totals, key=lambda total: abs(total - winning_total))

    def calculate_distance(winning_total: int) -> tuple[int, int]:
        total_error = sum(
            abs(find_nearest_total(totals, winning_total) - winning_total)
            for totals in bid_tables.values()
        )
        return total_error, abs(winning_total - target_total)

    winning_total = min(
        {total for totals in bid_tables.values() for total in totals}, key=calculate_distance
    )
    return {
        seat: totals[find_nearest_total(totals, winning_total)]
        for seat, totals in bid_tables.items()
    }
