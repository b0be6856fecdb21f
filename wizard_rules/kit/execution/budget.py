"""Tracks the resources that an engine has consumed, and decides when a run stops."""

from collections import Counter
from operator import add, sub

from attrs import astuple, define, field, frozen

from wizard_rules.kit.model.report import INTERRUPTED_MESSAGE
from wizard_rules.kit.protocol import messages as m

MAX_FAILURE_COUNT = 80
"""Restarts after a failure in one run. At about 0.1 s each, they bound a run of crashes."""
MAX_HANG_COUNT = 2
"""Timeouts in one run. Each costs the user the full timeout."""
_MAX_RESTARTS_PER_REQUEST_KIND = 8
"""Restarts in one shard for one request type and player count, so that the others still run."""
_COUNTDOWN_MESSAGE_COUNT = 3000
"""Messages that are executed after the violation that stops a run, to attribute its clause."""


@frozen
class Cost:
    """The resources that an execution consumed."""

    message_count: int = 0
    """A `shown` message needs no reply, and counts as half."""
    restart_count: int = 0
    failure_count: int = 0
    """The restarts other than those after an accepted stray, which the kit chooses to make."""
    hang_count: int = 0

    def __add__(self, other: Cost) -> Cost:
        return Cost(*map(add, astuple(self), astuple(other), strict=True))

    def __sub__(self, other: Cost) -> Cost:
        return Cost(*map(sub, astuple(self), astuple(other), strict=True))


@define
class Budget:
    """The cost of a run so far, and the limits at which the run or a part of it stops."""

    spent: Cost = Cost()
    is_interrupted: bool = False
    _remaining_messages: float | None = field(default=None, init=False)
    _restarts_by_kind: Counter[object] = field(factory=Counter, init=False)

    def charge(self, cost: Cost, request: m.Request | None = None) -> None:
        """Add `cost` to the total, and its restarts to the limit of the kind of `request`."""
        self.spent += cost
        self._restarts_by_kind[_get_request_kind(request)] += cost.restart_count

    def start_shard(self) -> None:
        """Reset the limits that apply to one shard."""
        self._remaining_messages = None
        self._restarts_by_kind.clear()

    def should_skip(self, request: m.Request) -> bool:
        """Return whether requests like `request` have failed too often in this shard."""
        return self._restarts_by_kind[_get_request_kind(request)] >= _MAX_RESTARTS_PER_REQUEST_KIND

    @property
    def is_counting_down(self) -> bool:
        """Whether a violation has been found that stops the shard."""
        return self._remaining_messages is not None

    def start_countdown(self, message_count: int = _COUNTDOWN_MESSAGE_COUNT) -> None:
        """Stop the shard after `message_count` more messages."""
        self._remaining_messages = message_count

    def advance_countdown(self, message_count: float) -> None:
        assert self._remaining_messages is not None
        self._remaining_messages -= message_count

    @property
    def is_countdown_over(self) -> bool:
        return self._remaining_messages is not None and self._remaining_messages <= 0

    @property
    def exhaustion_reason(self) -> str | None:
        """Why the engine must not be started again, or None if it may be."""
        if self.is_interrupted:
            return INTERRUPTED_MESSAGE
        if self.spent.hang_count >= MAX_HANG_COUNT:
            return f"The engine hung {MAX_HANG_COUNT} times. If it is only slow, raise --timeout."
        if self.spent.failure_count >= MAX_FAILURE_COUNT:
            return f"The engine had to be restarted {MAX_FAILURE_COUNT} times."
        return None


def _get_request_kind(request: m.Request | None) -> object:
    return type(request), getattr(request, "players", None)
