"""Plays one request: answers the engine from a plan while the oracle checks each message."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from typing import Any

from attrs import evolve

from wizard_rules import RuleSet
from wizard_rules.kit.execution.planner import Planner
from wizard_rules.kit.execution.precomputed_answers import PrecomputedAnswers
from wizard_rules.kit.execution.probes import ProbeSource
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.transcript import Transcript
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.deals import has_same_hands
from wizard_rules.kit.oracle.moves import RoundOracle
from wizard_rules.kit.oracle.request import Oracle
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.transport.engine import Engine, EngineFailure, Reply
from wizard_rules.rules.deck import SUITS, Hand
from wizard_rules.rules.seats import rotate_to_seat
from wizard_rules.rules.state import Game


def _attach_log(violations: Sequence[Violation], engine: Engine) -> tuple[Violation, ...]:
    """Add the log of `engine` to the last of `violations`, if that is an `error` message."""
    if not (violations and "protocol.crash" in violations[-1].candidate_clauses):
        return tuple(violations)
    log = "\n".join(filter(None, (engine.log, violations[-1].log)))
    return *violations[:-1], evolve(violations[-1], log=log)


class LivePlay:
    """The state of one play request. `capabilities` are those that the engine declares."""

    def __init__(
        self,
        request: m.PlayGame,
        rules: RuleSet,
        planner: Planner,
        clause_counts: ClauseCounts,
        capabilities: Container[str],
        probe_source: ProbeSource | None = None,
    ) -> None:
        can_refuse = "refuse" in capabilities
        self._are_pauses_blocking = "blocking_pauses" in capabilities
        self._has_kit_deals = "kit_deals" in capabilities
        self.request = request
        self.is_truncated = False
        """Whether the kit ended the game because its allowed rounds were played."""
        self.on_deal: Callable[[int], None] = lambda card_count: None
        self.record: m.Record = [request]
        self.oracle = Oracle(request, rules, clause_counts, is_live=True, can_refuse=can_refuse)
        self._planner, self._can_refuse = planner, can_refuse
        self._plan: Plan | None = None
        self._first_seat = 0
        self._sent_answers: list[Any] = []
        self._pending_illegal_answers: list[Any] = []
        self._probe_source = probe_source
        self._pending_probes: list[m.ProbeMessage] = []
        self._is_repeat_expected = False
        """Whether the next question is expected to repeat the previous one."""
        self._is_paused = False
        """Whether the latest question is a pause."""
        self._precomputed_answers: PrecomputedAnswers | None = None

    def play_request(self, engine: Engine) -> tuple[m.Record, tuple[Violation, ...], Transcript]:
        """Send the request to `engine`. Return the record, its violations and its transcript."""
        try:
            engine.play_request(self.request, self._on_message)
        except EngineFailure as failure:
            self._on_failure(failure)
            violations = tuple(self.oracle.violations)
        else:
            violations = _attach_log(self.oracle.violations, engine)
        return self.record, violations, self.oracle.build_transcript()

    def _on_failure(self, failure: EngineFailure) -> None:
        self._flush_deferred_messages()
        self.record.append(m.Error(str(failure)))
        self.oracle.handle_failure(Violation((failure.clause,), failure.mismatch, log=failure.log))

    def _on_message(self, message: Any) -> Reply | bool:
        """Record and check `message`, and return the reply or whether to continue the request."""
        oracle, message_type = self.oracle, type(message)
        self.record.append(message)
        if message_type in m.ASK_TYPES:
            message.value = None
            was_paused, self._is_paused = self._is_paused, message_type is m.Pause
            if self._is_paused:
                message.blocking = self._are_pauses_blocking
            elif was_paused:  # an interlude may have ended the pause
                self._is_repeat_expected = False
        elif message_type is m.Shown:
            message.twin = message.discloses = None  # only the kit may set these fields
        if self._precomputed_answers:
            if reply := self._precomputed_answers.handle_message(message):
                return reply
            self._flush_deferred_messages()
        round_oracle = oracle.round_oracle
        oracle.handle_message(message)
        if oracle.is_stopped:
            return False
        if message_type is m.AskDeal:
            message.value = self._plan_deal(message)
            return m.Answer(message.value)
        if message_type in m.ASK_TYPES:
            return self._choose_reply(message)
        if message_type is not m.Shown:
            self._is_repeat_expected = message_type is m.Refused
        if message_type is m.Dealt and oracle.round_oracle:
            self.on_deal(sum(map(len, message.hands)))
            self._start_round(oracle.round_oracle)
        elif message_type is m.Scored and round_oracle:
            self._plan = None
            if round_oracle.log.is_turned_card_known and not any(round_oracle.log.game.hands):
                self._planner.on_round_end(round_oracle.log, oracle)
        return True

    def _flush_deferred_messages(self) -> None:
        """Pass the messages that precomputed answers handled to the oracle, in their order."""
        precomputed_answers, self._precomputed_answers = self._precomputed_answers, None
        if precomputed_answers:
            for message, answer in precomputed_answers.deferred_messages:
                self.oracle.handle_message(message)
                if answer is not None:
                    message.value = answer
            self._sent_answers = precomputed_answers.sent_answers
            self._pending_illegal_answers = []
            self._is_repeat_expected = precomputed_answers.was_refused

    def _plan_deal(self, question: m.AskDeal) -> m.KitDeal:
        """Plan the round that `question` asks for, and return its cards by seat."""
        oracle = self.oracle
        dealer = oracle.start_checker.resolve_dealer(question)
        self._plan = plan = self._planner.plan_kit_deal(oracle, dealer, question.size)
        first_seat = oracle.rules.first_player(dealer, oracle.player_count)
        return m.KitDeal(rotate_to_seat(-first_seat, plan.dealt_hands), plan.turned)

    def _start_round(self, round_oracle: RoundOracle) -> None:
        """Plan the round of `round_oracle` if necessary, and precompute its answers if possible."""
        game, plan = round_oracle.log.game, self._plan
        self._first_seat = round_oracle.rules.first_player(
            game.round.dealer, round_oracle.player_count
        )
        dealt_hands = rotate_to_seat(self._first_seat, game.hands)
        if plan is None or not has_same_hands(dealt_hands, plan.hands):
            self._plan = (
                None
                if self.oracle.context.is_desynchronized
                else self._planner.plan_engine_deal(game)
            )
        if self._plan and round_oracle.is_predictable and not self._probe_source:
            choose_illegal_answers = partial(
                self._choose_illegal_answers, round_oracle.log.dealt.hands
            )
            self._precomputed_answers = PrecomputedAnswers(
                game, self._plan, self._first_seat, choose_illegal_answers
            )

    def _choose_illegal_answers(
        self, dealt_hands: Sequence[Hand], game: Game | None
    ) -> Sequence[Any]:
        """Return the illegal answers to send in `game`, or none if the engine cannot refuse."""
        return (
            self._planner.choose_illegal_answers(self._plan, dealt_hands, game)
            if self._can_refuse
            else ()
        )

    def _choose_reply(self, question: m.Ask) -> Reply | bool:
        """Return the next probe or answer for `question`, or False if no answer remains."""
        oracle = self.oracle
        if not self._is_repeat_expected:
            self._prepare_question(question)
        self._is_repeat_expected = False
        if self._pending_probes and not oracle.context.is_desynchronized:
            probe, self._is_repeat_expected = self._pending_probes.pop(0), True
            self.record.append(probe)
            oracle.handle_message(probe)
            return probe
        if type(question) is not m.Pause:
            question.value = self._choose_answer(question)
            if question.value is None:
                oracle.finish_request()
                return False
        return m.Answer(question.value)

    def _prepare_question(self, question: m.Ask) -> None:
        """Choose the probes and illegal answers to send before the answer to a new `question`."""
        oracle = self.oracle
        self._sent_answers.clear()
        self._pending_illegal_answers, self._pending_probes = [], []
        if oracle.context.is_desynchronized:
            return
        if type(question) is m.AskTrump:
            self._pending_illegal_answers += self._choose_illegal_answers((), None)
        elif type(question) is not m.Pause and oracle.round_oracle:
            log = oracle.round_oracle.log
            self._pending_illegal_answers += self._choose_illegal_answers(log.dealt.hands, log.game)
        if self._probe_source and (injection_point := oracle.find_injection_point(question)):
            self._pending_probes = self._probe_source(oracle, question, injection_point)

    def _choose_answer(self, question: m.Ask) -> Any:
        """Return the next unsent answer to `question`, illegal ones first, or None."""
        round_oracle = self.oracle.round_oracle
        while self._pending_illegal_answers:
            value = self._pending_illegal_answers.pop(0)
            if value not in self._sent_answers and not self.oracle.is_legal_answer(question, value):
                self._sent_answers.append(value)
                return value
        for value in self._iter_candidate_answers(round_oracle, question):
            if value not in self._sent_answers:
                self._sent_answers.append(value)
                return value
        return None

    def _iter_candidate_answers(
        self, round_oracle: RoundOracle | None, question: Any
    ) -> Iterator[Any]:
        """Yield the answers to `question` by preference: planned, legal and offered, then legal."""
        plan = self._plan
        if round_oracle is None or type(question) is m.AskTrump:
            yield plan.trump if plan else self._planner.choose_trump()
            yield from SUITS
            return
        game, offered, seat_offset = (
            round_oracle.log.game,
            question.offered,
            question.seat - self._first_seat,
        )
        planned_answers: tuple[Any, ...] = ()
        if type(question) is m.AskBid:
            legal_answers: Any = (
                game.moves if game.round.stage == "bid" else range(game.round.size + 1)
            )
            if (ambiguous_bid := round_oracle.ambiguous_bid) is not None:
                legal_answers = [bid for bid in legal_answers if bid != ambiguous_bid]
            planned_answers = (plan.bids[seat_offset],) if plan else ()
        else:
            legal_answers = game.moves
            if plan:
                play_order = plan.hands[seat_offset]
                trick_index = len(play_order) - len(game.hands[question.seat])
                planned_answers = play_order[trick_index:] + play_order[:trick_index]
        for value in planned_answers:
            if value in legal_answers and (offered is None or value in offered):
                yield value
        yield from (value for value in legal_answers if offered is None or value in offered)
        is_desynchronized = self.oracle.context.is_desynchronized
        if self._can_refuse or is_desynchronized:
            # Only a value that the engine accepts can finish the round.
            yield from offered or ()
        yield from legal_answers
        if (self._can_refuse or is_desynchronized) and type(question) is m.AskCard:
            yield from game.hands[question.seat]
            yield from round_oracle.log.dealt.hands[question.seat]


class AbortedPlay(LivePlay):
    """A play request that is aborted at the first question after `dealt`.

    If only this play can search the engine's views, it continues to the first card question.
    """

    def _on_message(self, message: Any) -> Reply | bool:
        if type(message) not in m.ASK_TYPES or m.Dealt not in map(type, self.record):
            return super()._on_message(message)
        if self.request.show and not self._has_kit_deals:
            if type(message) is not m.AskCard:
                return super()._on_message(message)
            self.oracle.handle_message(message)  # it reveals any card that the engine has played
        self.oracle.finish_request()
        self.record.append(message)
        return m.Abort()

    def _start_round(self, round_oracle: RoundOracle) -> None:
        """Do nothing, since no card will be played."""
