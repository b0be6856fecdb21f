"""Defines which message types are allowed in each phase of a game or round."""

from typing import Literal

from attrs import frozen

from wizard_rules.kit.protocol import messages as m

MAX_REQUEST_MESSAGE_COUNT = 20_000
"""Messages per request. A 3-player game that refuses every illegal held card uses under half."""
MAX_SHOWN_MESSAGE_COUNT = 200_000
"""`shown` messages per request. They count separately: a server may send several per move."""

Phase = Literal["start", "dealt", "playing", "played", "scored"]
"""The progress of a request. A round is in the phase `played` once all hands are empty."""

_PHASES_BETWEEN_ROUNDS: tuple[Phase, ...] = ("start", "scored")
_PHASES_IN_ROUND: tuple[Phase, ...] = ("dealt", "playing", "played")
_ALL_PHASES = _PHASES_BETWEEN_ROUNDS + _PHASES_IN_ROUND

ALLOWED_PHASES: dict[type[m.Message], tuple[Phase, ...]] = {
    m.AskDeal: _PHASES_BETWEEN_ROUNDS,
    m.AskTrump: _PHASES_BETWEEN_ROUNDS,
    m.Dealt: _PHASES_BETWEEN_ROUNDS,
    m.AskBid: _PHASES_IN_ROUND,
    m.AskCard: _PHASES_IN_ROUND,
    **dict.fromkeys((m.Pause, m.SeatMove, m.Interlude, m.Shown, m.Refused), _ALL_PHASES),
    m.TrickTaken: _PHASES_IN_ROUND,
    m.Scored: _PHASES_IN_ROUND,
    m.Over: ("scored",),
    m.Done: ("scored",),
}
"""The phases in which each message type is allowed. `moved` is checked as its question type."""


@frozen
class OrderError:
    """A description of an out-of-order message, with a suggested fix for the adapter."""

    kind: Literal["stray", "no dealt", "no scored", "late trump", "dealt twice"]
    summary: str
    suggestion: str


def find_order_error(message: m.Message, phase: Phase) -> OrderError | None:
    """Return the error of sending `message` in `phase`, or None if the message is allowed."""
    message_type = type(message)
    if phase in ALLOWED_PHASES.get(message_type, ()):
        return None
    message_name = m.get_type_name(message_type)
    if message_type not in ALLOWED_PHASES:
        suggestion = "Send only the messages of the protocol's table."
        return OrderError("stray", f"`{message_name}` has no place in play.", suggestion)
    if phase in _PHASES_BETWEEN_ROUNDS:
        suggestion = (
            "Send it each round, once trump is settled and before the first bid. The request "
            "must not end until the engine has finished playing."
        )
        return OrderError(
            "no dealt", f"`dealt` was never sent before `{message_name}`.", suggestion
        )
    if message_type is m.AskTrump and phase != "played":
        suggestion = "Send it once trump is settled."
        return OrderError("late trump", "`dealt` was sent before `trump`.", suggestion)
    if message_type is m.Dealt and phase == "dealt":
        suggestion = "Send it once a round, with every hand."
        return OrderError("dealt twice", "`dealt` was sent twice.", suggestion)
    suggestion = "End each round with it, with whichever figures the engine keeps, or with none."
    return OrderError("no scored", f"`scored` was never sent before `{message_name}`.", suggestion)
