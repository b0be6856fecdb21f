"""The planned cards, moves and probes of one round."""

from collections.abc import Sequence

from msgspec import Struct

from wizard_rules.kit.protocol.messages import HiddenChangeKind, MoveKind
from wizard_rules.rules.deck import Card, Hand, Suit


class IllegalAnswers(Struct, frozen=True, array_like=True):
    """The illegal `values` to send in reply to one question, before the planned answer."""

    stage: str
    seat_offset: int
    """The seat that is asked, as an offset from the round's first player."""
    trick_index: int
    values: tuple[str | int | float, ...]


class PlannedProbe(Struct, frozen=True, array_like=True):
    """An out-of-turn move or an interlude to send at one `InjectionPoint`."""

    stage: str
    seat_offset: int
    """For a bid or a card, the offset of the asked seat from the first player. Otherwise 0."""
    trick_index: int
    sender_offset: int
    """The seat that sends the probe, as a clockwise offset from the injection point's seat."""
    kind: MoveKind | None
    """The kind of the out-of-turn move, or None for an interlude."""
    value: str | int | float
    """The interlude name or the move. A move that would be invalid is replaced by a valid one."""


class HiddenChange(Struct, frozen=True, array_like=True):
    """The hidden data that a paired run changes, and the seat that must not observe the data."""

    kind: HiddenChangeKind
    seat_offset: int


class Plan(Struct, frozen=True, array_like=True, omit_defaults=True):
    """The cards and moves of one round. Case tokens store the fields in this order.

    Seats are offsets from the round's first player, because the engine chooses the dealer.
    """

    hands: tuple[Hand, ...]
    """Each hand in playing order. An illegal card is replaced by the first legal card."""
    turned: Card | None
    trump: Suit
    """The suit to answer if the engine asks for the trump suit."""
    bids: tuple[int, ...]
    illegal_answers: tuple[IllegalAnswers, ...] = ()
    probes: tuple[PlannedProbe, ...] = ()
    hidden_change: HiddenChange | None = None
    """If set, the round is rerun with this change, and the seat's messages are compared."""
    dealing_order: tuple[Hand, ...] = ()

    @property
    def dealt_hands(self) -> tuple[Hand, ...]:
        """The hands in the order in which they are dealt: `dealing_order`, or else sorted.

        In playing order, an engine that always plays its first card would appear to be correct.
        """
        sorted_hands = (tuple(sorted(hand, key=lambda card: card[::-1])) for hand in self.hands)
        return self.dealing_order or tuple(sorted_hands)

    @property
    def size(self) -> int:
        return len(self.hands[0])


def select_plan(plans: Sequence[Plan], hand_sizes: Sequence[int]) -> Plan | None:
    """Return the plan in `plans` for the last round in `hand_sizes`, or None if none has its size.

    If a schedule repeats a hand size, the plans of that size are used in order.
    """
    matching_plans = [plan for plan in plans if plan.size == hand_sizes[-1]]
    return (
        matching_plans[min(hand_sizes.count(hand_sizes[-1]), len(matching_plans)) - 1]
        if matching_plans
        else None
    )
