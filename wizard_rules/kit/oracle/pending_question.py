"""Tracks a question through its answers and refusals until an answer is accepted."""

from attrs import Factory, define

from wizard_rules.kit.model.transcript import LoggedTurn
from wizard_rules.kit.protocol import messages as m


@define
class PendingQuestion:
    """The state of the latest question."""

    answered_question: m.Ask | None = None
    """The question whose answer the engine has not yet accepted or refused, if any."""
    message_index: int = 0
    """The index of the question in the record."""
    turn: LoggedTurn = Factory(LoggedTurn)
    expected_repeat: tuple[m.Ask, m.ProbeMessage | None] | None = None
    """The question that must be repeated next, and the probe that replaced its answer, if any."""
    was_delivered: bool = True
    """False if the adapter refused the last answer without passing it to the engine."""

    def register_question(self, question: m.Ask, message_index: int) -> bool:
        """Store `question` and its `message_index`, and return whether it starts a new turn."""
        if is_new_turn := not self.turn.is_refused:
            self.turn = LoggedTurn()
        self.turn.questions.append(question)
        self.turn.is_refused = False
        self.answered_question = question
        self.message_index = message_index
        return is_new_turn

    def pop_question(self) -> m.Ask | None:
        """Return and clear `answered_question`."""
        question, self.answered_question = self.answered_question, None
        return question

    def expect_repeat(self, question: m.Ask, probe: m.ProbeMessage | None = None) -> None:
        """Require that `question` is repeated next, after `probe` or after a refused answer."""
        self.expected_repeat = (question, probe)
        self.turn.is_refused = type(question) is not m.Pause
