"""Tracks one request from start to end, and dispatches each message to its checker."""

from collections.abc import Callable
from typing import Any, NamedTuple

from attrs import evolve

from wizard_rules import RuleSet
from wizard_rules.errors import WizardError
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.transcript import (
    InjectionPoint,
    LoggedProbe,
    LoggedTurn,
    PendingDeal,
    RoundLog,
    SeatValues,
    Transcript,
)
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle import probes, table_context
from wizard_rules.kit.oracle.answers import build_error_violation
from wizard_rules.kit.oracle.context import ContextSnapshot, OracleContext
from wizard_rules.kit.oracle.moves import RoundOracle
from wizard_rules.kit.oracle.pending_question import PendingQuestion
from wizard_rules.kit.oracle.round_start import RoundStartChecker
from wizard_rules.kit.oracle.schedule import ScheduleChecker
from wizard_rules.kit.oracle.sequence import find_seat_mismatch, record_order_error
from wizard_rules.kit.oracle.views import build_leak_violation
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.order import (
    MAX_REQUEST_MESSAGE_COUNT,
    MAX_SHOWN_MESSAGE_COUNT,
    OrderError,
    Phase,
    find_order_error,
)
from wizard_rules.rules.deck import DECK, SUITS

_UNREQUESTED_MESSAGE_TYPES = frozenset({m.Moved, *m.PROBE_TYPES})
"""The message types that specify a move or an action without answering a question."""


class _RoundCheckpoint(NamedTuple):
    """The oracle's state directly after `dealt`, from which the round can be replayed."""

    log: RoundLog
    is_trump_known: bool
    previous_round_count: int
    context_snapshot: ContextSnapshot


class Oracle:
    """Checks the messages of one request against the rules.

    A question's `value` is read when the next message arrives. `is_live` means that the kit
    supplies the answers, and `can_refuse` that the engine validates them.
    """

    def __init__(
        self,
        request: m.PlayGame,
        rules: RuleSet,
        counts: ClauseCounts,
        is_live: bool = False,
        can_refuse: bool = True,
    ) -> None:
        self.request, self.rules, self.player_count = request, rules, request.players
        self.context = OracleContext(rules, counts)
        self.rounds: list[RoundLog] = []
        """The log of each round that has been dealt."""
        self.round_oracle: RoundOracle | None = None
        """The oracle of the current round, or None between rounds."""
        self.totals: SeatValues | None = (0,) * self.player_count
        """The engine's totals by seat, or None if they cannot be known."""
        self.is_stopped = False
        """Whether the request has ended, so that further messages are ignored."""
        self._first_order_error: OrderError | None = None
        self._leaking_message: m.Shown | None = None
        """In a finding's record, the `shown` message that differs in the paired run."""
        self._is_live, self._can_refuse = is_live, can_refuse
        self._schedule_checker = ScheduleChecker(self.context, request, rules)
        self.start_checker = RoundStartChecker(
            self.context, request, self._schedule_checker, self.rounds, is_live
        )
        self._phase: Phase = "start"
        self._pending_question = PendingQuestion()
        self._previous_message: m.Message | None = None
        """The message that precedes the current one, ignoring `shown` messages."""
        self._pending_probe: LoggedProbe | None = None
        """The out-of-turn move or interlude whose outcome the engine has not yet reported."""
        self._messages_since_dealt: list[m.Message] = []
        self._shown_count = 0
        self._checkpoint: _RoundCheckpoint

    @property
    def violations(self) -> list[Violation]:
        return self.context.violations

    def build_transcript(self) -> Transcript:
        """Return the transcript of the messages that have been handled so far."""
        start_checker, turn, pending_deal = self.start_checker, self._pending_question.turn, None
        if (question := start_checker.deal_question) and question.value:
            trump_turn = (
                turn if turn.game_before is None and not self.round_oracle else LoggedTurn()
            )
            dealer = start_checker.resolve_dealer(question)
            pending_deal = PendingDeal(
                question.value, dealer, start_checker.early_probes, trump_turn
            )
        return Transcript(
            self.rules,
            self.player_count,
            self.rounds,
            self.totals,
            pending_deal,
            self._leaking_message,
            self._first_order_error,
        )

    @property
    def _round_log(self) -> RoundLog | None:
        return self.round_oracle.log if self.round_oracle else None

    def handle_message(self, message: m.Message) -> None:
        """Check `message`, the next message of the request, and update the game state."""
        if self.is_stopped:
            return
        self.context.message_index += 1
        if isinstance(message, m.Error):
            self._record_failure(build_error_violation(message))
            return
        self._messages_since_dealt.append(message)
        if type(message) is m.Shown:
            self._on_shown(message)
        else:
            if not (self._pending_probe and self._resolve_probe(message)):
                self._dispatch_message(message)
            self._previous_message = message
        if self.round_oracle and self.round_oracle.should_replay:
            self._replay_round()
        if self.context.message_index > MAX_REQUEST_MESSAGE_COUNT + self._shown_count:
            self._stop_with_violation(
                "protocol.sequence", mm.OverlongRequest(self.context.message_index - 1)
            )

    def handle_failure(self, failure: Violation) -> None:
        """Handle `failure` (a crash, timeout or malformed message) as the next message."""
        self.context.message_index += 1
        self._record_failure(failure)

    def _record_failure(self, failure: Violation) -> None:
        """Attribute `failure` to the pending probe or answer, record it and end the request."""
        if self._pending_probe and probes.is_in_turn(self._pending_probe, self._round_log):
            self._resolve_probe(None)
        question, context = self._pending_question.answered_question, self.context
        has_violation = self._has_violation_in_round()
        if context.is_desynchronized and not has_violation:
            # Without `offered`, the kit had to guess a card, which may have been illegal.
            is_guess = type(question) is m.AskCard and question.offered is None
            if not (is_guess and "protocol.crash" in failure.candidate_clauses):
                context.is_desynchronized, question = False, None
        if self._pending_probe:
            failure, self._pending_probe = evolve(failure, probe=self._pending_probe.message), None
            context.record_violation(
                self._add_table_context(probes.attribute_failure_to_probe(failure))
            )
        elif question is None or self.is_legal_answer(question, question.value):
            # If the answer was not offered, a recorded violation already explains the failure.
            is_explained = False
            if question is not None:
                offered = getattr(question, "offered", None)
                is_explained = bool(has_violation and offered and question.value not in offered)
                self._accept_answer()
            if not is_explained:
                context.record_violation(self._add_table_context(failure))
        elif "protocol.message" in failure.candidate_clauses:
            # The engine accepted the illegal answer, and cannot encode the resulting state.
            context.message_index = self._pending_question.message_index
            self._accept_answer()
        else:
            failure = self._add_table_context(failure)
            refusal_violation = evolve(
                failure,
                candidate_clauses=("protocol.refusal", *failure.candidate_clauses),
                mismatch=mm.OnIllegalAnswer(failure.mismatch, question.value),
            )
            context.record_violation(refusal_violation, self._pending_question.message_index)
        self._pending_question.answered_question = None
        self.finish_request()

    def _has_violation_in_round(self) -> bool:
        """Return whether a recorded violation may have caused a failure in this round."""
        start_index = (
            self.round_oracle.log.start_index
            if self.round_oracle
            else self.start_checker.first_message_index or 0
        )
        return any(violation.detection_index >= start_index for violation in self.violations[-1:])

    def finish_request(self) -> None:
        """End the request, resolving any pending probe, pending answer and unfinished round."""
        if self._pending_probe:
            self._resolve_probe(None)
        question = self._pending_question.answered_question
        if question is not None and question.value is not None:
            self.context.message_index += 1
            self._accept_answer()
        if self.round_oracle:
            self.round_oracle.abort_round()
        self.round_oracle, self.is_stopped = None, True

    def is_legal_answer(self, question: m.Ask, value: object) -> bool:
        """Return whether `value` is a legal answer to `question`, the latest question."""
        if isinstance(question, m.AskBid | m.AskCard):
            return self.round_oracle is None or value in self.round_oracle.log.game.moves
        return isinstance(question, m.AskDeal) or value in SUITS

    def find_injection_point(self, question: m.Ask | None) -> InjectionPoint | None:
        """Return the injection point of `question`, the latest question, or None if it has none."""
        if type(question) is m.AskTrump:
            dealer = self.start_checker.resolve_dealer(self.start_checker.deal_question)
            return InjectionPoint("trump", dealer if question.seat is None else question.seat)
        if self.round_oracle:
            return table_context.locate_injection_point(question, self.round_oracle.log)
        if self.rounds and self.start_checker.first_message_index is None:
            return InjectionPoint(
                "over" if self._schedule_checker.has_ended else "scored", self.rounds[-1].dealer
            )
        return None

    # Dispatch and message order

    def _dispatch_message(
        self, message: m.Message, move_message: m.Moved | m.SeatMove | None = None
    ) -> None:
        """Check the order of `message`, and pass it to the handler for its type.

        If `message` is a question that was derived from an explicit move, `move_message` is that
        move.
        """
        message_type = type(message)
        if message_type in _UNREQUESTED_MESSAGE_TYPES:
            _HANDLERS_BY_TYPE[message_type](self, message)
            return
        if self._pending_question.answered_question is not None and message_type is not m.Refused:
            self._accept_answer()
        elif self._pending_question.expected_repeat:
            self._check_repeat(message, *self._pending_question.expected_repeat)
        if find_order_error(message, self._phase):
            self._handle_order_error(message)
        if self.round_oracle and message_type is not m.Refused:
            self.round_oracle.is_engine_move = type(move_message) is m.Moved
        if not self.is_stopped:
            _HANDLERS_BY_TYPE[message_type](self, message)
        if move_message:
            self._pending_question.turn.move_message = move_message

    def _check_repeat(
        self, message: m.Message, question: m.Ask, probe: m.ProbeMessage | None
    ) -> None:
        """Check that `message` repeats `question` after `probe` or a refused answer."""
        self._pending_question.expected_repeat = None
        if type(probe) is not m.Interlude and (probe or self._pending_question.was_delivered):
            self.context.count_clauses("protocol.refusal")
        if not probes.is_repeated_question(message, question):
            violation = probes.build_repeat_violation(message, question, probe)
            self.context.record_violation(
                self._add_table_context(violation) if probe else violation
            )
            self.context.is_desynchronized, self._pending_question.turn = True, LoggedTurn()

    def _handle_order_error(self, message: m.Message) -> None:
        """Record that `message` is out of order, and recover if possible."""
        if self.round_oracle:
            self.round_oracle.play_forced_cards()
        has_cards_left = bool(self.round_oracle and any(self.round_oracle.log.game.hands))
        order_error = find_order_error(
            message, "played" if self.round_oracle and not has_cards_left else self._phase
        )
        assert order_error
        self._first_order_error = self._first_order_error or order_error
        if order_error.kind in ("stray", "no dealt"):
            self._stop_with_violation("protocol.sequence", mm.MisplacedMessage(order_error))
            return
        record_order_error(self.context, order_error, has_cards_left)
        if order_error.kind != "late trump":
            self._end_round(None)

    def _validate_seats(self, message: m.Message) -> bool:
        """Return whether the seats in `message` exist, and stop the request if they do not."""
        mismatch = find_seat_mismatch(message, self.player_count)
        if isinstance(mismatch, mm.SeatOutOfRange):
            clause, expected_seat = self._attribute_invalid_seat(message)
            self._stop_with_violation(clause, evolve(mismatch, expected_seat=expected_seat))
        elif mismatch:
            self._stop_with_violation("protocol.message", mismatch)
        return not self.is_stopped

    def _attribute_invalid_seat(self, message: m.Message) -> tuple[str, int | None]:
        """Return the clause that the seat in `message` violates, and the expected seat if known."""
        selectors, log = self.rules.variant.clause_selectors, self._round_log
        if type(message) is m.AskTrump:
            return "trump.wizard-turned", None
        if isinstance(message, m.AskDeal | m.Dealt):
            return "deal.passes-left", self.start_checker.resolve_dealer(
                None
            ) if self.rounds else None
        if not (log and isinstance(message, m.AskBid | m.AskCard)):
            return "protocol.message", None
        game = log.compute_current_state()
        if type(message) is m.AskBid:
            clause = "bid.order" if log.bid_turns else selectors.first_bidder_clause
        elif game.trick:
            clause = "play.clockwise"
        else:
            should_winner_lead = log.tricks and self.rules.variant.one_winner
            clause = "play.winner-leads" if should_winner_lead else selectors.first_player_clause
        return clause, game.seat

    def _add_table_context(self, failure: Violation) -> Violation:
        """Return `failure` with the state of the current or the previous round attached."""
        if self.round_oracle:
            return table_context.add_table_context(failure, self.round_oracle.build_table_state())
        if (
            self.rounds
            and not self.context.round_context
            and not (failure.probe and self.start_checker.first_message_index)
        ):
            return table_context.add_previous_round_context(failure, self.rounds, self.totals)
        return failure

    def _stop_with_violation(self, clause: str, mismatch: mm.Mismatch) -> None:
        """Record `mismatch` as a violation of `clause`, and end the request."""
        self.context.is_desynchronized = False
        self.context.record_mismatch(clause, mismatch)
        self._pending_question.answered_question = self._pending_probe = None
        self.finish_request()

    # Moves

    def _on_move_question(self, question: m.AskBid | m.AskCard) -> None:
        round_oracle, self._phase = self.round_oracle, "playing"
        if round_oracle and self._validate_seats(question):
            log = round_oracle.log
            is_new_turn = self._pending_question.register_question(
                question, self.context.message_index
            )
            if isinstance(question, m.AskCard):
                round_oracle.on_card_question(question, is_repeat=not is_new_turn)
            else:
                round_oracle.on_bid_question(question)
            if is_new_turn:
                self._pending_question.turn.game_before = log.game
                turns = log.card_turns if type(question) is m.AskCard else log.bid_turns
                turns.append(self._pending_question.turn)

    def _on_explicit_move(self, move: m.Moved | m.SeatMove) -> None:
        """Check the unrequested `move` as the equivalent question and answer."""
        try:
            question = move.to_question()
        except WizardError as error:
            self._stop_with_violation(
                "protocol.message", mm.MalformedMove(str(error), m.get_type_name(move))
            )
        else:
            self._dispatch_message(question, move)

    def _accept_answer(self) -> None:
        """Apply the answer to the pending question, which the engine did not refuse."""
        question = self._pending_question.pop_question()
        context = self.context
        message_index = self._pending_question.message_index
        if type(question) is m.AskDeal:
            self.start_checker.accept_deal(question)
        elif type(question) is m.AskTrump:
            self.start_checker.accept_trump(
                self._pending_question.turn, question.value, message_index
            )
        elif self.round_oracle and question:
            violation_count = len(context.violations)
            is_card = type(question) is m.AskCard
            accept_move = self.round_oracle.accept_card if is_card else self.round_oracle.accept_bid
            accept_move(question.value, message_index)
            if self._is_live and len(context.violations) > violation_count:
                context.is_desynchronized = True  # the engine may have substituted another move

    def _on_refused(self, refusal: m.Refused) -> None:
        self._pending_question.was_delivered = refusal.delivered
        question, context = self._pending_question.pop_question(), self.context
        if question is None:
            context.record_and_desynchronize(
                "protocol.sequence", mm.SequenceError("unprompted_refusal")
            )
            return
        if not self.is_legal_answer(question, question.value):
            context.is_after_refusal |= self._pending_question.was_delivered
        elif isinstance(question, m.AskDeal):
            self._stop_with_violation("protocol.kit-deal", mm.SequenceError("deal_refused"))
        elif isinstance(question, m.AskTrump):
            context.record_mismatch(
                "trump.wizard-turned", mm.TrumpAnswerMismatch("refuses", question.value)
            )
        elif self.round_oracle:
            assert isinstance(question, m.AskBid | m.AskCard)
            self.round_oracle.on_legal_answer_refused(question)
        if questions := self._pending_question.turn.questions:
            self._pending_question.expect_repeat(questions[-1])

    def _on_trick(self, message: m.TrickTaken) -> None:
        if self.round_oracle and self._validate_seats(message):
            self.round_oracle.on_trick(message)

    def _on_shown(self, shown: m.Shown) -> None:
        self._shown_count = min(self._shown_count + 1, MAX_SHOWN_MESSAGE_COUNT)
        if self._validate_seats(shown) and (shown.twin or shown.discloses):
            self._leaking_message = shown
            if type(self._pending_question.answered_question) is m.AskDeal:
                self._accept_answer()
            table_state = (
                self.round_oracle.build_table_state()
                if self.round_oracle
                else self.context.round_context
            )
            hand_size = table_state.hand_size if table_state else 0
            violation = build_leak_violation(shown, hand_size, self._find_reply_trigger())
            violation = evolve(violation, table_state=table_state)
            # A leak does not depend on the oracle's model of the engine's state.
            self.context.record_violation(violation, is_unconditional=True)

    def _find_reply_trigger(self) -> m.Interlude | m.Refused | None:
        """Return the interlude or the refusal that the engine is carrying out, if any."""
        if isinstance(self._previous_message, m.Interlude | m.Refused):
            return self._previous_message
        question = self._pending_question.answered_question
        is_illegal = question and not self.is_legal_answer(question, question.value)
        return m.Refused() if is_illegal or self._pending_probe else None

    # Rounds

    def _on_deal_question(self, question: m.AskDeal) -> None:
        self.start_checker.mark_round_start()
        if not self._validate_seats(question):
            return
        self.start_checker.on_deal_question()
        if (previous_question := self.start_checker.deal_question) and previous_question.value:
            self._stop_with_violation("protocol.sequence", mm.SequenceError("deal_repeated"))
        elif 0 < question.size * self.player_count <= len(DECK):
            self._pending_question.answered_question = question
            self._pending_question.message_index = self.context.message_index
        else:
            self._schedule_checker.check_hand_size(question.size)
            self.finish_request()

    def _on_trump_question(self, question: m.AskTrump) -> None:
        self.start_checker.mark_round_start()
        self.start_checker.on_trump_question(is_dealt=self.round_oracle is not None)
        if self._validate_seats(question):
            self._pending_question.register_question(question, self.context.message_index)

    def _on_dealt(self, dealt: m.Dealt) -> None:
        kit_deal, early_probes = self.start_checker.pop_deal_and_probes()
        self.context.count_clauses("game.players")
        if len(dealt.hands) != self.player_count:
            self._stop_with_violation(
                "game.players", mm.HandCountMismatch(self.player_count, len(dealt.hands))
            )
        elif self._schedule_checker.is_round_limit_reached:
            self._stop_with_violation("protocol.sequence", mm.SequenceError("endless_rounds"))
        elif self._validate_seats(dealt):
            log, is_trump_known = self.start_checker.check_dealt(dealt, kit_deal, self.totals)
            log.probes = early_probes
            snapshot = self.context.take_snapshot()
            self._begin_round(_RoundCheckpoint(log, is_trump_known, len(self.rounds), snapshot))

    def _begin_round(self, checkpoint: _RoundCheckpoint) -> RoundOracle:
        """Reset the state to `checkpoint`, and return a new oracle for its round."""
        context, log = self.context, checkpoint.log.copy_before_bidding()
        self.rounds[checkpoint.previous_round_count :], self._messages_since_dealt = [log], []
        context.restore_snapshot(checkpoint.context_snapshot)
        self._checkpoint, self._previous_message, self._pending_probe = checkpoint, None, None
        self._phase, self._pending_question = "dealt", PendingQuestion()
        self.round_oracle = RoundOracle(
            context, log, bool(self.totals), checkpoint.is_trump_known, self._can_refuse
        )
        return self.round_oracle

    def _replay_round(self) -> None:
        """Check the round again from its deal, assuming that the engine requests every card."""
        messages, detection_index = self._messages_since_dealt, self.context.message_index
        with self.context.discard_counts():
            self._begin_round(self._checkpoint).is_every_card_requested = True
            retained_count = len(self.violations)
            for message in messages:
                self.handle_message(message)
        self.violations[retained_count:] = [
            evolve(violation, detection_index=detection_index)
            for violation in self.violations[retained_count:]
        ]

    def _on_scored(self, message: m.Scored) -> None:
        if self.round_oracle and self._validate_seats(message):
            totals = self.round_oracle.on_scored(message, self.totals)
            self.round_oracle = None
            self._end_round(totals)

    def _end_round(self, totals: SeatValues | None) -> None:
        """Reset the per-round state, and store `totals`, which is None if they are unknown."""
        if self.round_oracle:
            self.round_oracle.abort_round()
        self.round_oracle, self.totals, self._phase = None, totals, "scored"
        self.start_checker.end_round()
        self.context.round_context = None
        self.context.is_desynchronized = self.context.is_after_refusal = False

    def _on_over(self, over: m.Over) -> None:
        self._schedule_checker.check_game_end()
        self._schedule_checker.check_winners(over, self.totals)

    def _on_done(self, _: m.Done) -> None:
        self._schedule_checker.check_game_end()
        self.complete_request()

    def complete_request(self) -> None:
        """End a request in which the engine did not fail."""
        self.context.count_clauses("protocol.message", "protocol.sequence", "protocol.crash")
        if self._is_live:
            self.context.count_clauses("protocol.timeout")
        self.finish_request()

    # Probes: out-of-turn moves and interludes

    def _on_probe(self, probe: m.ProbeMessage) -> None:
        previous_message = self._previous_message
        question = (
            previous_message
            if isinstance(previous_message, m.Ask) and previous_message.value is None
            else None
        )
        if type(question) is m.AskDeal:
            self._stop_with_violation(
                "protocol.sequence", mm.ProbeInsteadOfDeal(m.get_type_name(probe))
            )
        if self.is_stopped or not self._validate_seats(probe):
            return
        if question is None and self._pending_question.answered_question is not None:
            self._accept_answer()
        self._pending_question.answered_question = None
        self._pending_probe = LoggedProbe(
            probe, question, self.find_injection_point(question), self.context.message_index
        )
        if self._pending_probe.injection_point:
            is_early = type(question) is m.AskTrump
            logged_probes = self.start_checker.early_probes if is_early else self.rounds[-1].probes
            logged_probes.append(self._pending_probe)

    def _resolve_probe(self, next_message: m.Message | None) -> bool:
        """Check the pending probe's outcome, and return whether `next_message` is consumed."""
        logged_probe, self._pending_probe, context = self._pending_probe, None, self.context
        assert logged_probe
        probe, question, log = logged_probe.message, logged_probe.question, self._round_log
        if isinstance(probe, m.SeatMove):
            # A log may omit which seat must choose trump. `dealt` triggers that check.
            is_trump_choice = probe.kind == "trump" and not (
                log or question or type(next_message) is m.Refused
            )
            if is_trump_choice or probes.is_in_turn(logged_probe, log):
                self._handle_in_turn_move(logged_probe, probe)
                return self.is_stopped
            context.count_clauses("game.in-turn")
            if type(next_message) is not m.Refused:
                context.record_violation(
                    self._add_table_context(
                        probes.build_stray_violation(logged_probe, log, next_message)
                    ),
                    logged_probe.message_index,
                )
                self.finish_request()  # the engine's state is now unknown
                return True
        else:
            context.count_clauses("protocol.interlude")
        context.latest_probe = probe
        if question and not probes.can_end_pause(probe, question):
            self._pending_question.expect_repeat(question, probe)
        return isinstance(probe, m.SeatMove)

    def _handle_in_turn_move(self, logged_probe: LoggedProbe, move: m.SeatMove) -> None:
        """Remove `logged_probe` from the probes, and check its `move` as a regular move.

        A server's log may write every move as a `move` message, including those that are in turn.
        """
        for logged_probes in (
            self.start_checker.early_probes,
            *(log.probes for log in self.rounds[-1:]),
        ):
            if logged_probes and logged_probes[-1] is logged_probe:
                logged_probes.pop()
        if self.round_oracle and type(logged_probe.question) in (m.AskBid, m.AskCard):
            (self.round_oracle.log.card_turns or self.round_oracle.log.bid_turns).pop()
        with self.context.override_message_index(logged_probe.message_index):
            self._on_explicit_move(move)


_HANDLERS_BY_TYPE: dict[type[m.Message], Callable[[Oracle, Any], None]] = {
    m.AskDeal: Oracle._on_deal_question,
    m.AskTrump: Oracle._on_trump_question,
    m.Dealt: Oracle._on_dealt,
    m.AskBid: Oracle._on_move_question,
    m.AskCard: Oracle._on_move_question,
    m.Pause: lambda oracle, pause: None,
    m.Refused: Oracle._on_refused,
    m.TrickTaken: Oracle._on_trick,
    m.Scored: Oracle._on_scored,
    m.Over: Oracle._on_over,
    m.Done: Oracle._on_done,
    m.Moved: Oracle._on_explicit_move,
    m.SeatMove: Oracle._on_probe,
    m.Interlude: Oracle._on_probe,
}
