"""Checks a round from its first message up to `dealt`, and creates the round's log."""

from attrs import Factory, define, evolve
from msgspec import UNSET

from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.transcript import LoggedProbe, LoggedTurn, RoundLog, SeatValues
from wizard_rules.kit.model.violations import TableState
from wizard_rules.kit.oracle.context import OracleContext
from wizard_rules.kit.oracle.deals import check_deal_and_trump, infer_turned_card
from wizard_rules.kit.oracle.schedule import ScheduleChecker
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.deck import SUITS
from wizard_rules.rules.seats import get_left_seat
from wizard_rules.rules.state import ScorePad
from wizard_rules.rules.steps import set_trump, start_round


@define
class RoundStartChecker:
    """Checks the start of each round: the request for cards, the choice of trump and the deal."""

    _context: OracleContext
    _request: m.PlayGame
    _schedule_checker: ScheduleChecker
    _rounds: list[RoundLog]
    _is_live: bool
    first_message_index: int | None = None
    """The index in the record of this round's first `deal` or `trump` question."""
    deal_question: m.AskDeal | None = None
    """This round's `deal` question, from when it is answered until `dealt` arrives."""
    early_probes: list[LoggedProbe] = Factory(list)
    """The probes that were sent before this round's `dealt`."""
    _trump_choice: tuple[LoggedTurn, int] | None = None
    """The turn in which trump was chosen, and its message index."""

    def resolve_dealer(self, deal: m.AskDeal | m.Dealt | None) -> int:
        """Return the dealer in `deal`, or an assumed dealer if the engine reports none.

        The assumption is that seat 0 plays first in the first round, and that the deal passes left.
        """
        player_count = self._request.players
        if deal and deal.dealer is not None:
            return deal.dealer
        if self._rounds:
            return get_left_seat(self._rounds[-1].game.round.dealer, player_count)
        return -self._context.rules.first_player(0, player_count) % player_count

    def mark_round_start(self) -> None:
        """Store the current message index as the round's first, unless one is already stored."""
        self.first_message_index = self.first_message_index or self._context.message_index

    def on_deal_question(self) -> None:
        if self._request.deals == "engine":
            self._context.record_mismatch("protocol.kit-deal", mm.SequenceError("deal_requested"))

    def accept_deal(self, question: m.AskDeal) -> None:
        """Store the answered `question`, and set the round's table state from its cards."""
        self.deal_question, kit_deal = question, question.value
        # The engine may fail on these cards before it sends `dealt`.
        player_count = self._request.players
        self._context.round_context = (
            TableState(
                player_count, question.size, kit_deal.turned, None, is_trump_determined=False
            )
            if kit_deal
            else None
        )

    def on_trump_question(self, is_dealt: bool) -> None:
        if self._trump_choice and not is_dealt:
            self._context.record_mismatch("trump.wizard-turned", mm.SequenceError("trump_repeated"))

    def accept_trump(self, turn: LoggedTurn, suit: object, message_index: int) -> None:
        """Store `suit` in `turn`, and record a violation at `message_index` if it is invalid."""
        turn.value, self._trump_choice = suit, (turn, message_index)
        if suit not in SUITS:
            self._context.record_mismatch(
                "trump.wizard-turned", mm.TrumpAnswerMismatch("accepts", suit), message_index
            )

    def pop_deal_and_probes(self) -> tuple[m.KitDeal | None, list[LoggedProbe]]:
        """Return and clear the kit's cards, if any, and the probes that preceded `dealt`."""
        kit_deal = self.deal_question.value if self.deal_question else None
        early_probes = self.early_probes
        self.deal_question, self.early_probes = None, []
        return kit_deal, early_probes

    def check_dealt(
        self, dealt: m.Dealt, kit_deal: m.KitDeal | None, totals: SeatValues | None
    ) -> tuple[RoundLog, bool]:
        """Check `dealt` against `kit_deal`, and return the log and whether trump is known.

        `totals` are the engine's totals before the round, or None if they are unknown.
        """
        context = self._context
        player_count = self._request.players
        trump_choice = self._trump_choice
        completed_dealt, dealer = infer_turned_card(dealt, kit_deal), self.resolve_dealer(dealt)
        self._check_schedule(completed_dealt)
        if self._is_live:
            context.count_clauses("protocol.kit-deal")
            if self._request.deals == "kit" and kit_deal is None:
                context.record_mismatch("protocol.kit-deal", mm.SequenceError("deal_not_requested"))
        trump, is_trump_known = check_deal_and_trump(
            context, completed_dealt, kit_deal, trump_choice
        )
        assert context.round_context
        context.round_context = evolve(context.round_context, trump=trump)
        score_pad = ScorePad(totals or (0,) * player_count)
        deal = evolve(completed_dealt.deal, dealer=dealer)
        game = set_trump(start_round(context.rules, score_pad, deal), trump)
        is_turned_card_known = context.round_context.is_turned_card_known
        turn = trump_choice[0] if trump_choice else None
        return RoundLog(
            dealt,
            self.first_message_index or context.message_index,
            game,
            dealer,
            is_turned_card_known,
            turn,
        ), is_trump_known

    def _check_schedule(self, dealt: m.Dealt) -> None:
        """Set the table state from `dealt`, and check its hand size and dealer."""
        context = self._context
        schedule_checker = self._schedule_checker
        hand_sizes = set(map(len, dealt.hands))
        hand_size = (
            max(hand_sizes)
            if len(hand_sizes) == 1
            else schedule_checker.expected_hand_size or max(hand_sizes)
        )
        turned = dealt.turned or None
        trump = dealt.trump or None
        is_turned_card_known = dealt.turned is not UNSET
        context.round_context = TableState(
            self._request.players,
            hand_size,
            turned,
            trump,
            is_turned_card_known=is_turned_card_known,
        )
        context.untestable_clauses = frozenset()
        if len(hand_sizes) == 1:
            schedule_checker.check_hand_size(hand_size)
        schedule_checker.check_dealer(dealt.dealer)

    def end_round(self) -> None:
        self.first_message_index = self._trump_choice = None
