"""Checks the hand sizes, the dealers, the round count and the winners of a request."""

from wizard_rules import RuleSet
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.transcript import SeatValues
from wizard_rules.kit.oracle.context import OracleContext
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.scoring import winners
from wizard_rules.rules.seats import get_left_seat

_MAX_EXTRA_ROUND_COUNT = 25
"""Rounds tolerated beyond the schedule before the oracle stops a game as non-terminating."""


class ScheduleChecker:
    """Checks the rules that span the rounds of a request."""

    def __init__(self, context: OracleContext, request: m.PlayGame, rules: RuleSet) -> None:
        self._context, self._player_count = context, request.players
        self._is_full_game = not isinstance(request, m.PlayRound)
        self._hand_sizes = (
            (request.size,)
            if isinstance(request, m.PlayRound)
            else rules.hand_sizes(self._player_count)
        )
        self._dealers: list[int | None] = []
        self._is_on_schedule = True
        self.has_ended = False

    @property
    def is_round_limit_reached(self) -> bool:
        """Whether the engine has played so many extra rounds that the game must be stopped."""
        return len(self._dealers) >= len(self._hand_sizes) + _MAX_EXTRA_ROUND_COUNT

    @property
    def expected_hand_size(self) -> int | None:
        """The next round's hand size, or None if the schedule is complete or was violated."""
        remaining_sizes = self._hand_sizes[len(self._dealers) :]
        return remaining_sizes[0] if remaining_sizes and self._is_on_schedule else None

    def check_hand_size(self, hand_size: int) -> None:
        """Check that the schedule has a next round, and that its hand size is `hand_size`."""
        round_index, hand_sizes, context = len(self._dealers), self._hand_sizes, self._context
        if not self._is_full_game:
            if round_index:
                context.record_mismatch("protocol.sequence", mm.SequenceError("second_round"))
            elif hand_size != hand_sizes[0]:
                context.record_mismatch(
                    "deal.equal-hands", mm.HandSizeMismatch(hand_sizes[0], hand_size)
                )
        elif round_index >= len(hand_sizes):
            if self._is_on_schedule:
                context.record_mismatch(
                    "game.end",
                    mm.RoundCountMismatch(self._player_count, len(hand_sizes), round_index + 1),
                )
            # The rules do not define a round beyond the schedule.
            self._is_on_schedule, context.is_desynchronized = False, True
        elif self._is_on_schedule:
            context.count_clauses("game.schedule")
            if hand_size != hand_sizes[round_index]:
                context.record_mismatch(
                    "game.schedule",
                    mm.HandSizeMismatch(hand_sizes[round_index], hand_size, round_index + 1),
                )
                self._is_on_schedule = False

    def check_dealer(self, dealer: int | None) -> None:
        """Check that `dealer` is to the left of the previous dealer, if both are reported."""
        previous_dealer = self._dealers[-1] if self._dealers and self._is_full_game else None
        if dealer is not None and previous_dealer is not None:
            self._context.count_clauses("deal.passes-left")
            if dealer != (expected_dealer := get_left_seat(previous_dealer, self._player_count)):
                self._context.record_mismatch(
                    "deal.passes-left", mm.DealerMismatch(expected_dealer, dealer, previous_dealer)
                )
        self._dealers.append(dealer)

    def check_game_end(self) -> None:
        """Check, on `over` or `done`, that every scheduled round was played."""
        context = self._context
        round_count = len(self._dealers)
        expected_count = len(self._hand_sizes)
        if self.has_ended or not self._is_on_schedule:
            return
        self.has_ended = True
        if self._is_full_game:
            context.count_clauses("game.end")
        if round_count < expected_count:
            context.record_mismatch(
                "game.end", mm.RoundCountMismatch(self._player_count, expected_count, round_count)
            )

    def check_winners(self, over: m.Over, totals: SeatValues | None) -> None:
        """Check the winners in `over` against `totals`, if a complete game has given any."""
        if self._is_full_game and totals and self._dealers:
            check_winners(self._context, over.winners, totals)


def check_winners(
    context: OracleContext, actual_winners: tuple[float | None, ...], totals: SeatValues
) -> bool:
    """Check that `actual_winners` has a seat, and only seats with the highest `totals`.

    Return whether it does.
    """
    expected_winners = winners(totals)
    clauses = ("game.tie", "game.winner") if len(expected_winners) > 1 else ("game.winner",)
    context.count_clauses(*clauses)
    is_correct = bool(actual_winners) and set(actual_winners) <= set(expected_winners)
    if not is_correct:
        context.record_mismatch(
            clauses, mm.WinnerMismatch(totals, expected_winners, actual_winners)
        )
    return is_correct
