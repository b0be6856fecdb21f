"""The facts about a deal that a leaked value may imply, such as "seat 2 holds a five".

A fact pairs a class of cards with a location. A set of facts is an integer with one bit for each,
so the facts that two deals share are a bitwise and.
"""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import NamedTuple

from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.oracle.hidden_cards import ALL_CARDS, CardSet, build_card_set, build_hand_sets
from wizard_rules.rules.deck import DECK, ORDINARY_CARDS, RANKS, SUITS, Card
from wizard_rules.rules.seats import PLAYER_COUNTS

FactSet = int
LocationSet = int

_SINGLE_CARDS = [(card,) for card in Card]
_RANKS = [tuple(card for card in ORDINARY_CARDS if card[0] == rank) for rank in RANKS]
_SUITS = [tuple(card for card in ORDINARY_CARDS if card.suit == suit) for suit in SUITS]
CARD_CLASSES = (*_SINGLE_CARDS, *_RANKS, *_SUITS)
CLASS_CARD_SETS = tuple(map(build_card_set, CARD_CLASSES))

# A hand has three locations: its seat, its offset from the dealer, and that from the observer.
_MAX_PLAYER_COUNT = max(PLAYER_COUNTS)
ANY_HAND = 3 * _MAX_PLAYER_COUNT
NO_HAND = ANY_HAND + 1
_LOCATION_COUNT = NO_HAND + 1
_SINGLE_HANDS: LocationSet = 2**ANY_HAND - 1


class Fact(NamedTuple):
    """The statement that `location` has a card of the class `class_index`."""

    class_index: int
    location: int


def _build_facts(classes: Iterable[tuple[Card, ...]], locations: LocationSet) -> FactSet:
    return sum(locations << CARD_CLASSES.index(cards) * _LOCATION_COUNT for cards in classes)


_FACTS_BY_CARD_INDEX = [
    _build_facts((cards for cards in CARD_CLASSES if card in cards), 1) for card in DECK
]
"""For each card of the deck, the facts that hold if it is at location 0."""
_FACT_TIERS = (
    _build_facts(_SINGLE_CARDS, _SINGLE_HANDS),
    _build_facts(_SINGLE_CARDS, 1 << ANY_HAND),
    _build_facts(_RANKS, _SINGLE_HANDS),
    _build_facts(_RANKS, 1 << ANY_HAND),
    _build_facts(_SINGLE_CARDS, 1 << NO_HAND),
    _build_facts(_SUITS, _SINGLE_HANDS),
)
"""The kinds of fact, from the least to the most likely to hold in several deals by chance."""


def select_first_location(locations: LocationSet) -> int:
    """Return the most specific of `locations`."""
    return (locations & -locations).bit_length() - 1


def select_locations(facts: FactSet, class_index: int) -> LocationSet:
    """Return the locations at which `facts` put a card of the class `class_index`."""
    return facts >> class_index * _LOCATION_COUNT & (1 << _LOCATION_COUNT) - 1


def find_distinct_fact(facts: FactSet) -> Fact | None:
    """Return a fact from the first tier in which all of `facts` concern one class, if any."""
    for tier in _FACT_TIERS:
        if tier_facts := facts & tier:
            fact = Fact(*divmod(select_first_location(tier_facts), _LOCATION_COUNT))
            if fact.class_index == (tier_facts.bit_length() - 1) // _LOCATION_COUNT:
                return fact
    return None


class DealLayout:
    """The cards of the deal in `log` by location, and the facts that hold, for each observer."""

    def __init__(self, log: RoundLog) -> None:
        self.hand_sets = hand_sets = build_hand_sets(log.dealt.hands)
        held_cards = sum(hand_sets)
        self.holdings: list[list[CardSet]] = [
            [
                *(
                    hand_sets[(first_seat + offset) % log.players] if offset < log.players else 0
                    for first_seat in (0, log.dealer, observer)
                    for offset in range(_MAX_PLAYER_COUNT)
                ),
                held_cards,
                ALL_CARDS ^ held_cards,
            ]
            for observer in range(log.players)
        ]
        facts_by_holding = {
            holding: reduce(
                or_,
                (facts for index, facts in enumerate(_FACTS_BY_CARD_INDEX) if holding >> index & 1),
                0,
            )
            for holding in set(self.holdings[0])
        }
        self.facts: list[FactSet] = [
            sum(facts_by_holding[holding] << location for location, holding in enumerate(holdings))
            for holdings in self.holdings
        ]
