"""The observations of an engine's behavior that properties assert on."""

from collections.abc import Iterable
from typing import Any

from attrs import define, field, fields

from wizard_rules import WIZARD, Card, RuleSet, Suit
from wizard_rules.rules.deck import Hand, Trick

ValuesBySeat = tuple[float, ...]


@define(repr=False, kw_only=True)
class Observation:
    """A game state, with the values that the engine reported for it.

    The fields that start with an underscore hold the reported values. A property reads them without
    the underscore, which sets `was_read`: a property that never reads one has checked nothing.
    Field names appear in failure output, unless the field has `repr=False`.
    """

    rules: RuleSet
    was_read: bool = field(default=False, repr=False)

    def __getattr__(self, name: str) -> Any:
        value = object.__getattribute__(self, f"_{name}")
        self.was_read = True
        return value

    def __repr__(self) -> str:
        values = {
            attribute.alias: getattr(self, attribute.name)
            for attribute in fields(type(self))
            if attribute.repr
        }
        text = ", ".join(f"{name} {_format_value(value)}" for name, value in values.items())
        return f"<{type(self).__name__.removeprefix('Observed').lower()}: {text}>"


def _format_value(value: object) -> str:
    """Return `value` as text, with the items of a collection separated by spaces."""
    if isinstance(value, set | tuple | list):
        items = sorted(value) if isinstance(value, set) else value
        return f"[{' '.join(map(_format_value, items))}]"
    return str(value)


@define(repr=False, kw_only=True)
class ObservedChoice(Observation):
    """A seat's legal moves, as reported by `offered`, by `refused` or for a single question."""

    _allowed: set[Any]
    """The moves that the engine offered or accepted."""
    _forbidden: set[Any]
    """The moves that the engine omitted from `offered` or refused.

    Without `offered`, a move that the kit did not try is neither allowed nor forbidden.
    """

    def allows_exactly(self, moves: Iterable[Any]) -> bool:
        """Return whether the engine allowed only `moves`, and forbade none of `moves`."""
        moves = set(moves)
        return bool(self.allowed <= moves and not self.forbidden & moves)


@define(repr=False, kw_only=True)
class ObservedTurn(ObservedChoice):
    """A seat's turn to play a card."""

    turned: Card | None
    trump: Suit | None
    trick: Trick
    """The cards that have been played to the current trick."""
    hand: Hand

    def filter_hand(self, suit: str | None) -> set[Card]:
        """Return the cards in the hand that belong to `suit`."""
        return {card for card in self.hand if suit and card.suit == suit}

    @property
    def special_cards(self) -> set[Card]:
        """The Wizards and Jesters in the hand."""
        return {card for card in self.hand if not card.suit}


@define(repr=False, kw_only=True)
class ObservedBid(ObservedChoice):
    """A seat's turn to bid."""

    size: int
    turned: Card | None
    seat: int
    earlier: tuple[float, ...]
    """The bids that were made earlier in this round."""
    is_last: bool
    totals: ValuesBySeat | None
    """The total scores before this round, or None if the engine reports none."""


@define(repr=False, kw_only=True)
class ObservedTrick(Observation):
    """A complete trick."""

    turned: Card | None
    trump: Suit | None
    cards: Trick
    _credits: tuple[float, ...]
    """The credits of each card, by position in the trick."""

    @property
    def winner(self) -> int | None:
        """The position of the card that earned the trick's single credit, or None."""
        return self.credits.index(1) if 1 in self.credits else None

    @property
    def winning_card(self) -> Card | None:
        return None if self.winner is None else self.cards[self.winner]

    @property
    def credited_ordinary_cards(self) -> list[Card]:
        """The ordinary cards that earned credits."""
        pairs = zip(self.cards, self.credits, strict=True)
        return [card for card, credits in pairs if card.suit and credits]

    @property
    def wizard_credits(self) -> list[float]:
        """The credits of each Wizard, in play order."""
        pairs = zip(self.cards, self.credits, strict=True)
        return [credits for card, credits in pairs if card is WIZARD]


@define(repr=False, kw_only=True)
class ObservedScore(Observation):
    """One seat's points for a round."""

    bid: float
    credits: float
    _points: float


@define(repr=False, kw_only=True)
class ObservedView(Observation):
    """The hands or the bids that the engine shows to a seat when it requests a move."""

    size: int
    seat: int
    bidding_is_over: bool
    all: dict[int, Any]
    """All non-empty hands, or all bids that have been made, by seat."""
    _shown: dict[int, Any]

    @property
    def own_entries(self) -> dict[int, Any]:
        return {seat: value for seat, value in self.all.items() if seat == self.seat}

    @property
    def other_entries(self) -> dict[int, Any]:
        return {seat: value for seat, value in self.all.items() if seat != self.seat}


class ObservedHands(ObservedView):
    """The hands in a view."""


class ObservedBids(ObservedView):
    """The bids in a view."""


@define(repr=False, kw_only=True)
class ObservedRound(Observation):
    """A round, from the deal to the score. Per-player lists are indexed by seat."""

    players: int
    size: int
    dealer: int
    turned: Card | None
    kit_deal: tuple[tuple[Hand, ...], Card | None] | None = field(repr=False)
    """The hands and the turned card that the kit supplied, if the engine requested a deal."""
    chosen_trump: str | None = field(repr=False)
    """The suit that the kit chose, if the engine requested a choice of trump."""
    _hands: tuple[Hand, ...]
    _trumps: set[Suit | None]
    """The trump that the engine reported, or else every trump consistent with the trick winners."""
    _choosers: list[int]
    """The seats that were asked for trump. A question without a seat counts as the dealer's."""
    _stages: list[str] = field(repr=False)
    """The types of the round's messages, in order, with consecutive duplicates removed."""
    _bidders: list[int]
    _bids: list[float] = field(repr=False)
    _seats_by_trick: list[list[int]]
    """The seats that played to each trick, in play order."""
    _played: list[list[Card]]
    """Each seat's cards, in the order that it played them."""
    _repeated_questions: list[list[object]] = field(repr=False)
    """For each turn with a refusal, the seat and the offered moves of every repeated question."""
    credits_by_trick: list[ValuesBySeat] | None = field(repr=False)
    """The credits of each trick by seat, or None unless the engine reports every trick."""
    _credits: ValuesBySeat | None
    _points: ValuesBySeat | None
    _totals: ValuesBySeat | None
    totals_before: ValuesBySeat | None
    is_repeatable: bool = field(repr=False)
    """Whether the kit made every move and knew the dealer, so that the round is deterministic."""
    interludes: list[str]
    """The names of the interludes that the kit sent."""

    @property
    def has_refusals(self) -> bool:
        return bool(self._repeated_questions)

    def summarize_play(self) -> tuple[list[list[int]], list[float] | None]:
        """Return the play order of each trick and the credits, by seat offset from the dealer."""
        seats = self.list_seats_from(self.dealer)
        order = [[seats.index(seat) for seat in trick] for trick in self.seats_by_trick]
        return order, self.credits and [self.credits[seat] for seat in seats]

    def has_reported(self, field_name: str) -> bool:
        """Return whether `scored` included `field_name`: `credits`, `points` or `totals`."""
        return getattr(self, f"_{field_name}") is not None

    def get_left_seat(self, seat: int) -> int:
        return (seat + 1) % self.players

    def get_right_seat(self, seat: int) -> int:
        return (seat - 1) % self.players

    def list_seats_from(self, seat: int) -> list[int]:
        """Return all seats in clockwise order, starting with `seat`."""
        return [(seat + offset) % self.players for offset in range(self.players)]


@define(repr=False, kw_only=True)
class ObservedStray(Observation):
    """An out-of-turn move that the kit sent instead of an answer."""

    sent: tuple[int, str]
    """The seat and the kind of the move."""
    value: object
    asked: tuple[int | None, str]
    """The seat and the type of the question."""
    _next: str
    """The type of the engine's next message."""


@define(repr=False, kw_only=True)
class ObservedPairedRun(Observation):
    """A round that was played twice, with a change to information that is hidden from one seat."""

    size: int
    seat: int
    changed: str
    _differences: list[str]
    """How the seat's messages differ while the change is hidden, ignoring times and ids."""


@define(repr=False, kw_only=True)
class ObservedGame(Observation):
    """A game that was played to its end."""

    players: int
    totals: ValuesBySeat | None
    """The final total scores, or None unless the engine reports both totals and winners."""
    _sizes: list[int]
    _dealers: list[int | None]
    _cards_dealt: list[list[Card]] = field(repr=False)
    _winners: list[float | None] | None


@define(repr=False, kw_only=True)
class ObservedRequest(Observation):
    """The outcome of one request at the protocol level."""

    players: int
    _hands_dealt: list[int]
    """The number of hands that were dealt in each round."""
    _breaches: dict[str, str]
    """The description of each protocol error, with the engine's last output, by clause id."""

    @property
    def has_protocol_error(self) -> bool:
        return bool(self._breaches)
