"""Defines the interface through which the kit communicates with an engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence

from wizard_rules.errors import WizardError
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.mismatch_text import format_summary
from wizard_rules.kit.protocol.decoding import CardNameError, Decoder
from wizard_rules.kit.protocol.messages import (
    PROTOCOL_VERSION,
    Abort,
    Answer,
    EngineMessage,
    Hello,
    Message,
    PlayGame,
    ProbeMessage,
    Request,
)

decoder = Decoder(EngineMessage)
decode = decoder.decode

Reply = Answer | ProbeMessage | Abort
Listener = Callable[[Message], Reply | bool]
"""Handles each message of a request.

It returns the reply to a question, True to continue after a statement, or False to abandon the
request.
"""


FailureMismatch = mm.EngineExit | mm.EngineTimeout | mm.MalformedMessage
_FAILURE_CLAUSES = {
    mm.EngineExit: "protocol.crash",
    mm.EngineTimeout: "protocol.timeout",
    mm.MalformedMessage: "protocol.message",
}


class EngineFailure(Exception):
    """An exit, a timeout or a malformed message, after which the engine has been stopped."""

    def __init__(self, mismatch: FailureMismatch, log: str = "") -> None:
        super().__init__(mismatch, log)
        self.mismatch, self.log = mismatch, log
        self.unanswered_questions: Sequence[Request] = ()

    @classmethod
    def from_decoding_error(cls, error: WizardError, log: str = "") -> EngineFailure:
        """Create the failure for a line that the decoder rejected with `error`."""
        return cls(mm.MalformedMessage(str(error), isinstance(error, CardNameError)), log)

    @property
    def clause(self) -> str:
        """The clause that the failure violates."""
        return _FAILURE_CLAUSES[type(self.mismatch)]

    def __str__(self) -> str:
        return format_summary(self.mismatch)


class Engine(ABC):
    """A connection to an engine, which starts on first use and restarts after a failure."""

    can_restart = False
    """Whether the engine starts anew after `close`, with no state from earlier requests."""
    restart_count = 0
    hang_count = 0
    """Both counters only increase. A `Budget` is charged with their differences."""

    @abstractmethod
    def perform_handshake(self) -> Message:
        """Start the engine if necessary, and return its reply to `hello`."""

    @abstractmethod
    def play_request(self, request: PlayGame, listener: Listener) -> None:
        """Send `request`, and pass each message to `listener`, up to `done` or `error`.

        Raise `EngineFailure` after an exit, a timeout or a malformed message.
        """

    @abstractmethod
    def ask_questions(self, questions: Iterable[Request]) -> Iterator[tuple[Request, Message]]:
        """Yield each of `questions` with the engine's reply, or raise `EngineFailure`."""

    @abstractmethod
    def close(self) -> None:
        """Stop the engine and every process that it started."""

    @property
    def log(self) -> str:
        """The engine's most recent output that was not a message."""
        return ""

    def get_validated_hello(self) -> Hello:
        """Return the engine's validated `hello` message, or raise `WizardError`."""
        try:
            reply = self.perform_handshake()
        except EngineFailure as failure:
            log_text = f"\nIts last output:\n{failure.log}" if failure.log else ""
            raise WizardError(f"The engine never said hello. {failure}{log_text}") from None
        if not isinstance(reply, Hello):
            raise WizardError(f"The engine never said hello. It sent {str(reply)[:2000]}")
        if reply.protocol != PROTOCOL_VERSION:
            raise WizardError(
                f"The engine speaks protocol {reply.protocol}, "
                f"and this release only {PROTOCOL_VERSION}."
            )
        return reply
