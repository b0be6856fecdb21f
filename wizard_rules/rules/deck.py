"""The 60 cards of the deck, as specified in spec/deck.md."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, Literal

from attrs.exceptions import FrozenInstanceError

Suit = Literal["C", "D", "H", "S"]
"""The letter of a suit: clubs, diamonds, hearts or spades."""
SUITS: tuple[Suit, ...] = ("C", "D", "H", "S")
"""The four suits."""
RANKS = "23456789TJQKA"
SPECIAL_CARD_COPY_COUNT = 4
"""The number of Wizards in the deck, which is also the number of Jesters."""


class Card(StrEnum):
    """A card, which compares equal to its name: `Card("TH")` is the ten of hearts."""

    __slots__ = ("rank", "suit")
    _ignore_ = "suit_letter rank_letter"
    for suit_letter in SUITS:
        for rank_letter in RANKS:
            vars()[rank_letter + suit_letter] = rank_letter + suit_letter
    WIZARD = "Wizard"
    JESTER = "Jester"

    suit: Suit | None
    """The suit of the card, or None for a Wizard or a Jester."""
    rank: int
    """The rank of the card, from 2 to 14 (ace), or 0 for a Wizard or a Jester."""

    def __init__(self, name: str) -> None:
        self.suit = next((suit for suit in SUITS if name[1:] == suit), None)
        self.rank = RANKS.index(name[0]) + 2 if self.suit else 0

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(self, "rank") and not name.startswith("_"):  # Enum sets `_`-prefixed fields
            raise FrozenInstanceError
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError

    def __lt__(self, other: str) -> bool:
        """Compare with `other` by rank, then suit; the Jester is lowest and the Wizard highest."""
        return _make_sort_key(self) < _make_sort_key(Card(other))

    def __le__(self, other: str) -> bool:
        return not self > other

    def __gt__(self, other: str) -> bool:
        return Card(other) < self

    def __ge__(self, other: str) -> bool:
        return not self < other

    __repr__ = str.__str__

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        """Write the card's name to `printer`, because Hypothesis ignores `__repr__` for enums."""
        printer.text(repr(self))


def _make_sort_key(card: Card) -> tuple[bool, int, str | None]:
    return card is WIZARD, card.rank, card.suit


Hand = tuple[Card, ...]
Trick = tuple[Card, ...]

WIZARD = Card.WIZARD
"""The Wizard, the special card that wins a trick. The deck has four copies."""
JESTER = Card.JESTER
"""The Jester, the special card that loses a trick. The deck has four copies."""
ORDINARY_CARDS = tuple(card for card in Card if card.suit)
CARDS_BY_SUIT = {
    suit: tuple(card for card in ORDINARY_CARDS if card.suit == suit) for suit in SUITS
}
DECK = ORDINARY_CARDS + (WIZARD, JESTER) * SPECIAL_CARD_COPY_COUNT
"""The 60 cards of the deck: 52 ordinary cards, four Wizards and four Jesters."""
DECK_COPY_COUNTS = Counter(DECK)


def find_excess_cards(cards: Iterable[Card | None]) -> list[Card]:
    """Return the cards that occur more often in `cards` than in the deck."""
    return [
        card for card, count in Counter(cards).items() if card and count > DECK_COPY_COUNTS[card]
    ]


def find_highest_card(cards: Iterable[Card], suit: str | None) -> Card | None:
    """Return the highest-ranked card of `suit` in `cards` (ace high), or None if there is none.

    Clauses: deck.rank-order
    """
    highest_card, highest_rank = None, 0
    for card in cards:
        if card.suit == suit and card.rank > highest_rank:
            highest_card, highest_rank = card, card.rank
    return highest_card
