"""Answers a round's questions from a precomputed list while they arrive in the expected order.

Running the oracle between two messages is slow, because the kit and the engine then compete for the
processor. The oracle therefore handles these messages later, in one batch.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.game import apply
from wizard_rules.rules.state import Game

_NOTIFICATION_TYPES = frozenset({m.TrickTaken, m.Shown, m.Pause})
_MAX_DEFERRED_COUNT = 1_000
"""The limit on deferred messages, so that the oracle detects an engine that sends endlessly."""

_Turn = tuple[Any, int, tuple[Any, ...]]
"""A question's type and seat, and its answers: any illegal ones, followed by the planned one."""


def _iter_turns(
    game: Game,
    plan: Plan,
    first_player: int,
    choose_illegal_answers: Callable[[Game], Sequence[Any]],
) -> Iterator[_Turn]:
    """Yield the turns of `game` up to the first move of `plan` that is illegal."""
    while game.moves:
        seat, is_bid = game.seat, game.round.stage == "bid"
        cards, remaining_count = plan.hands[seat - first_player], len(game.hands[seat])
        move = plan.bids[seat - first_player] if is_bid else cards[-remaining_count]
        if move not in game.moves:
            return
        illegal_moves = choose_illegal_answers(game)
        if illegal_moves:
            illegal_moves = [
                answer for answer in dict.fromkeys(illegal_moves) if answer not in game.moves
            ]
        yield m.AskBid if is_bid else m.AskCard, seat, (*illegal_moves, move)
        game = apply(game, move)


class PrecomputedAnswers:
    """The answers for the rest of one round. The seat offsets of `plan` start at `first_player`."""

    def __init__(
        self,
        game: Game,
        plan: Plan,
        first_player: int,
        choose_illegal_answers: Callable[[Game], Sequence[Any]],
    ) -> None:
        self._turns = deque(_iter_turns(game, plan, first_player, choose_illegal_answers))
        self._answers: tuple[Any, ...] = ()
        self._sent_count = 0
        self.deferred_messages: list[tuple[Any, Any]] = []
        """The messages that the oracle has not handled yet, each with its answer or None."""
        self.was_refused = False
        """Whether the last answer was refused, so that its question is expected again."""

    @property
    def sent_answers(self) -> list[Any]:
        """The answers that were sent for the last question."""
        return list(self._answers[: self._sent_count])

    def handle_message(self, message: Any) -> m.Answer | bool:
        """Defer `message` and return the listener's reply to it, or False if it is unexpected."""
        message_type, is_refusal_expected, answer = (
            type(message),
            self._sent_count < len(self._answers),
            None,
        )
        if message_type is m.Shown or (
            message_type in _NOTIFICATION_TYPES and not is_refusal_expected
        ):
            if len(self.deferred_messages) > _MAX_DEFERRED_COUNT:
                return False
        elif is_refusal_expected and not self.was_refused:
            if message_type is not m.Refused:
                return False
            self.was_refused = True
        elif (answer := self._pop_answer(message)) is None:
            return False
        self.deferred_messages.append((message, answer))
        return m.Answer(answer) if message_type in m.ASK_TYPES else True

    def _pop_answer(self, question: Any) -> Any:
        """Return the next answer to `question`, or None if another question was expected."""
        if not self._turns:
            return None
        message_type, seat, answers = self._turns[0]
        if type(question) is not message_type or question.seat != seat:
            return None
        if question.offered is not None and answers[-1] not in question.offered:
            return None
        index = self._sent_count if self.was_refused else 0
        self._answers, self._sent_count, self.was_refused = answers, index + 1, False
        if self._sent_count == len(answers):
            self._turns.popleft()
        return answers[index]
