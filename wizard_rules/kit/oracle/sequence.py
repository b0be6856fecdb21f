"""Checks messages that are out of order, or whose seats do not match the player count."""

from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.oracle.context import OracleContext
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.order import OrderError

_SEAT_FIELD_BY_TYPE: dict[type, str] = {m.AskDeal: "dealer", m.Dealt: "dealer"}
_PER_SEAT_FIELDS_BY_TYPE: dict[type, tuple[str, ...]] = {
    m.TrickTaken: ("credits",),
    m.Scored: ("credits", "points", "totals"),
}
_RECENT_VIOLATION_COUNT = 3
"""How many of the latest violations are searched for one that the preceding `dealt` caused."""


def find_seat_mismatch(
    message: m.Message, player_count: int
) -> mm.LengthMismatch | mm.SeatOutOfRange | None:
    """Return the mismatch if a seat or a list by seat in `message` does not fit `player_count`."""
    message_type = type(message)
    for field_name in _PER_SEAT_FIELDS_BY_TYPE.get(message_type, ()):
        if (values := getattr(message, field_name)) is not None and len(values) != player_count:
            return mm.LengthMismatch(
                m.get_type_name(message), field_name, "seats", player_count, len(values)
            )
    field_name = _SEAT_FIELD_BY_TYPE.get(message_type, "seat")
    if (seat := getattr(message, field_name, None)) is not None and not 0 <= seat < player_count:
        return mm.SeatOutOfRange(m.get_type_name(message), field_name, seat, player_count)
    return None


def record_order_error(
    context: OracleContext, order_error: OrderError, has_cards_left: bool
) -> None:
    """Record the recoverable `order_error`. `has_cards_left` means that a hand is not empty."""
    if order_error.kind == "late trump":
        # A missing choice of trump has already been recorded as a violation of a trump clause.
        recent_violations = context.violations[-_RECENT_VIOLATION_COUNT:]
        if not any(
            violation.candidate_clauses[0].startswith("trump.") for violation in recent_violations
        ):
            context.record_mismatch("protocol.sequence", mm.MisplacedMessage(order_error))
        context.is_desynchronized = True
    elif order_error.kind == "no scored" and has_cards_left:
        context.record_mismatch("game.stages", mm.SequenceError("cards_left_at_end"))
    else:
        context.record_mismatch("protocol.sequence", mm.MisplacedMessage(order_error))
