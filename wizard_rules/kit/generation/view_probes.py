"""Chooses the refused moves and the interludes whose replies are searched for leaks."""

from collections.abc import Sequence
from random import Random
from typing import Any

from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.execution.probes import list_possible_strays
from wizard_rules.kit.model.transcript import InjectionPoint
from wizard_rules.kit.oracle.probes import PROBE_CLAUSES
from wizard_rules.kit.oracle.request import Oracle
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.deck import ORDINARY_CARDS
from wizard_rules.rules.seats import PLAYER_COUNTS
from wizard_rules.rules.state import Game

_STAGES_BEFORE_PLAY = ("trump", "dealt", "bid")


class ViewProbes:
    """Has one seat in each round try every kind of refused move and interlude at every stage.

    Only that seat tries a card, since a server may announce a card that it refused. No choice
    depends on a card's rank, as `oracle.hidden_cards` requires.
    """

    def __init__(self, rng: Random, can_send_strays: bool, interludes: Sequence[str]) -> None:
        self._rng, self._can_send_strays, self._interludes = rng, can_send_strays, interludes
        self._request_count = rng.randrange(max(PLAYER_COUNTS))
        self._should_try_cards = True
        self._sent_keys: set[object] = set()
        self._failing_kinds: set[object] = set()
        """The kinds of attempt that ended a request, and so would mask the rest of a round."""

    def start_request(self, should_try_cards: bool = True) -> None:
        """Start a request. Unless `should_try_cards`, no attempt in it depends on the deal."""
        self._should_try_cards = should_try_cards
        self._request_count += 1
        self._sent_keys.clear()

    def select_seat(self, player_count: int, hand_size: int) -> int:
        """Return the seat that makes the attempts in this request's round of `hand_size` cards."""
        return (self._request_count + hand_size) % player_count

    def on_request_end(self, result: ExecutionResult) -> None:
        """Stop making each kind of attempt that the engine accepted or failed on in `result`."""
        for violation in result.violations:
            is_accepted = getattr(violation.mismatch, "action", None) == "accepts"
            if is_accepted or violation.candidate_clauses[0] in PROBE_CLAUSES:
                message = result.record[min(violation.message_index, len(result.record) - 1)]
                is_answer = isinstance(message, m.Ask) and message.value is not None
                self._failing_kinds.add(_get_kind(message if is_answer else violation.probe))

    def _claim_attempt(self, kind: object, *context: object) -> bool:
        """Return whether an attempt of `kind` is due in `context`, and mark it as made."""
        is_due = kind not in self._failing_kinds and (kind, context) not in self._sent_keys
        self._sent_keys.add((kind, context))
        return is_due

    def choose_illegal_answers(self, game: Game | None) -> list[Any]:
        """Return the illegal answers for the turn of `game`, which is None for trump."""
        if game is None:
            return [] if m.AskTrump in self._failing_kinds else ["X"]
        round_state, hand, answers = game.round, game.hands[game.seat], list[Any]()
        if game.seat != self.select_seat(len(game.hands), round_state.size):
            return []
        if round_state.stage == "bid":
            is_due = self._claim_attempt(m.AskBid, round_state.size)
            return [
                round_state.rules.highest_bid(round_state.size, round_state.turned) + 1
            ] * is_due
        for is_held in (False, True) if self._should_try_cards else ():
            cards = [
                card
                for card in (hand if is_held else ORDINARY_CARDS)
                if card not in (game.moves if is_held else hand)
            ]
            if cards and self._claim_attempt(m.AskCard, round_state.size, is_held):
                answers.append(self._rng.choice(cards))
        return answers

    def __call__(
        self, oracle: Oracle, question: Any, injection_point: InjectionPoint
    ) -> list[m.ProbeMessage]:
        stage, seats = injection_point.stage, list(range(oracle.player_count))
        context: tuple[object, ...] = stage, len(oracle.rounds)
        if stage != "trump":  # the hand size is unknown until `dealt`
            log = oracle.rounds[-1]
            seats = [self.select_seat(log.players, log.size)]
            context += bool(log.game.trick), injection_point.trick_index == log.size - 1
        probes: list[m.ProbeMessage] = [
            m.Interlude(name, seat) for name in self._interludes for seat in seats
        ]
        # The seat to move has no stray of the current kind, so that kind remains due.
        if self._can_send_strays and self._claim_attempt(
            None, context, injection_point.seat in seats
        ):
            can_send_card = self._should_try_cards and stage not in _STAGES_BEFORE_PLAY
            probes += (
                m.SeatMove(seat, kind, self._rng.choice(values))
                for (seat, kind), values in list_possible_strays(oracle, question).items()
                if seat in seats and (kind != "card" or can_send_card)
            )
        return [
            probe for probe in probes if self._claim_attempt(_get_kind(probe), probe.seat, context)
        ]


def _get_kind(message: m.Message | None) -> object:
    """Return the kind of attempt that `message` is: a probe, or a question with its answer."""
    if isinstance(message, m.SeatMove):
        return m.SeatMove, message.kind
    return message.name if isinstance(message, m.Interlude) else type(message)
