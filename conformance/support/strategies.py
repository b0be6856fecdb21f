"""Hypothesis strategies for the rounds and games that the properties run on.

Every card, bid and choice of trump is one drawn byte, which shrinks towards the simplest choice.
A round's bytes are one draw, because a Hypothesis call per byte costs more than playing the round.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from functools import cache
from itertools import chain, cycle
from typing import Any

from attrs import evolve, frozen
from hypothesis import strategies as st

from wizard_rules import DECK, JESTER, SUITS, WIZARD, Card, RuleSet, Suit
from wizard_rules.rules.deck import ORDINARY_CARDS, Hand
from wizard_rules.rules.notation import format_moves

CardCandidates = Card | tuple[Card, ...]
"""One required card, or a pool of cards to draw from."""

SPECIAL_CARDS = (JESTER, WIZARD)
ANY_CARD = ORDINARY_CARDS + (JESTER,) * 13 + (WIZARD,) * 13
"""A card pool in which a third of the cards are Wizards or Jesters."""
NO_WIZARD = ORDINARY_CARDS + (JESTER,) * 13
NO_JESTER = ORDINARY_CARDS + (WIZARD,) * 13

SMALL_SIZES = (1, 1, 2, 2, 2, 3)
ANY_SIZE = (*SMALL_SIZES, *SMALL_SIZES, *range(1, 21))
"""Hand sizes up to the maximum for the player count, which leaves no card to turn."""

EXACT_BID, OFF_BY_ONE_BID, ANY_BID = "exact", "one off", "any"

_NON_CARD_BYTE_COUNT = 18
"""The bytes for a round's suits, turned card, trump, bid modes and first-trick positions."""
_SEED_BYTE_COUNT = 4
_SEED_LIMIT = 2**31
"""The exclusive upper bound of a seed, so that a seed fits a signed 32-bit integer."""
_SEED_XOR_MASK = 1025
"""Derives a second seed by flipping a low and a high bit."""
_BYTE_VALUE_COUNT = 256
_GAME_BYTE_COUNT = 1024
"""The bytes for one game. Only a house rule's schedule can need more, and it then reuses them."""


@frozen
class EngineLimits:
    """The rule sets, player counts and capabilities that the engine under test supports."""

    rule_sets: Sequence[RuleSet]
    player_counts: Sequence[int]
    capabilities: Sequence[str]
    interludes: Sequence[str] = ()


engine_limits: ContextVar[EngineLimits] = ContextVar("engine_limits")
"""The limits of the engine under test. The variable is set while a property runs."""


@frozen
class DrawnRound:
    """A generated round.

    The engine chooses the dealer, so `hands` and `bids` are indexed by seat offset from the round's
    first player.
    """

    hands: tuple[Hand, ...]
    """Each hand in play order. An illegal card is skipped in favor of the next legal card."""
    turned: Card | None
    trump: Suit | None
    bids: tuple[int | str, ...]
    """Each bid: a number, or `EXACT_BID` or `OFF_BY_ONE_BID` relative to the hand's credits."""

    def __str__(self) -> str:
        hands = " / ".join(map(format_moves, self.hands))
        return f"hands {hands}, turned {self.turned}, bids {', '.join(map(str, self.bids))}"


@frozen(repr=False)
class DrawnExample:
    """One Hypothesis example: a single round, or a round for each hand size of a game."""

    rules: RuleSet
    rounds: tuple[DrawnRound, ...]
    is_game: bool
    seed: int
    own_deals: bool
    """Whether the engine deals its own cards, so that only the moves come from `rounds`."""

    @property
    def player_count(self) -> int:
        return len(self.rounds[0].hands)

    @property
    def round_count(self) -> int:
        return len(self.rounds)

    def with_another_seed(self) -> DrawnExample:
        """Return a copy with a different seed, which may change the engine's shuffle and dealer."""
        return evolve(self, seed=self.seed ^ _SEED_XOR_MASK)

    def with_suits_renamed(self) -> DrawnExample:
        """Return a copy in which each suit is replaced by the next one in `SUITS`."""
        suit_map: dict[Any, Any] = dict(zip(SUITS, SUITS[1:] + SUITS[:1], strict=True))
        card_map: dict[Any, Any] = {
            card: Card(card[0] + suit_map[card.suit]) for card in ORDINARY_CARDS
        }

        def rename_suits(original: DrawnRound) -> DrawnRound:
            hands = tuple(
                tuple(card_map.get(card, card) for card in hand) for hand in original.hands
            )
            turned = card_map.get(original.turned, original.turned)
            return DrawnRound(hands, turned, suit_map.get(original.trump), original.bids)

        return evolve(self, rounds=tuple(map(rename_suits, self.rounds)))

    def __repr__(self) -> str:
        if self.is_game:
            return f"<{self.rules}, a game of {self.player_count} players, seed {self.seed}>"
        if self.own_deals:
            return f"<{self.rules}, a round that the engine deals, seed {self.seed}>"
        return f"<{self.rules}, {self.rounds[0]}>"


@frozen(kw_only=True)
class RoundConstraints:
    """The keyword arguments of `rounds`, `tricks` and `games`. Unconstrained values are drawn."""

    turned: CardCandidates | None = ANY_CARD
    """The candidates for the turned card. None selects the last round, which has no such card."""
    opening: Sequence[CardCandidates] = ()
    """The cards that start the first trick."""
    including: Sequence[CardCandidates] = ()
    """The cards that the first trick contains, at any position."""
    cards: tuple[Card, ...] = ANY_CARD
    """The pool for all other cards, until the deck has no card of the pool left."""
    is_single_suit: bool = False
    is_skewed: bool = False
    """Whether the first player gets the strongest cards."""
    sizes: Sequence[int] = SMALL_SIZES
    player_counts: Sequence[int] = (3, 4, 5, 6)
    bids: Sequence[str] = (ANY_BID,)
    """The bid modes. Each player uses one mode for a complete game."""
    own_deals: bool = False


def rounds(**constraints: Any) -> st.SearchStrategy[DrawnExample]:
    """Return a strategy for a round that satisfies `constraints` (see `RoundConstraints`).

    An engine without `play_round` gets a complete game of such rounds.
    """
    return _examples(RoundConstraints(**constraints), should_prefer_game=False)


def tricks(**constraints: Any) -> st.SearchStrategy[DrawnExample]:
    """Return a strategy for a round of one or two cards that satisfies `constraints`.

    The hands are small so that following suit seldom prevents the requested first trick.
    """
    return rounds(sizes=(1, 1, 1, 2), **constraints)


def games(**constraints: Any) -> st.SearchStrategy[DrawnExample]:
    """Return a strategy for a complete game whose rounds satisfy `constraints`.

    An engine without `play_game` gets one round.
    """
    return _examples(RoundConstraints(**constraints), should_prefer_game=True)


@st.composite
def _examples(
    draw: st.DrawFn, constraints: RoundConstraints, should_prefer_game: bool
) -> DrawnExample:
    """Draw an example that satisfies `constraints` and that the engine under test can play."""
    limits = engine_limits.get()
    capabilities = limits.capabilities
    player_counts = [
        count for count in limits.player_counts if count in constraints.player_counts
    ] or limits.player_counts
    is_game = "play_game" in capabilities and (
        should_prefer_game or "play_round" not in capabilities
    )
    byte_stream: Iterator[int]
    if is_game:
        byte_stream = cycle(draw(byte_strings(_GAME_BYTE_COUNT)))
        rules = choose_item(byte_stream, limits.rule_sets)
        player_count = choose_item(byte_stream, player_counts)
        sizes = rules.hand_sizes(player_count)
    else:
        requested_sizes = tuple(constraints.sizes) if constraints.turned else None
        parameters = _round_parameters(requested_sizes, tuple(player_counts), len(limits.rule_sets))
        size, player_count, rule_set_index = draw(parameters)
        rules, sizes = limits.rule_sets[rule_set_index], (size,)
        byte_count = _SEED_BYTE_COUNT + _NON_CARD_BYTE_COUNT + player_count * (size + 1)
        byte_stream = iter(draw(byte_strings(byte_count)))
    if constraints.bids[1:]:
        bid_modes = [choose_item(byte_stream, constraints.bids) for _ in range(player_count)]
    else:
        bid_modes = list(constraints.bids) * player_count
    seed = int.from_bytes(bytes(next(byte_stream) for _ in range(_SEED_BYTE_COUNT))) % _SEED_LIMIT
    drawn_rounds = []
    for round_index, size in enumerate(sizes):
        # The first player moves one seat to the left each round.
        rotated_modes = [
            bid_modes[(seat_offset + round_index) % player_count]
            for seat_offset in range(player_count)
        ]
        drawn_rounds.append(_build_round(byte_stream, constraints, rules, size, rotated_modes))
    own_deals = constraints.own_deals or "kit_deals" not in capabilities
    return DrawnExample(rules, tuple(drawn_rounds), is_game, seed, own_deals)


@cache
def _round_parameters(
    sizes: Sequence[int] | None, player_counts: Sequence[int], rule_set_count: int
) -> st.SearchStrategy[tuple[int, int, int]]:
    """Return a strategy for one of `sizes`, one of `player_counts` and a rule set index.

    If `sizes` is None, the hands use the complete deck. The three values are one draw, in ascending
    order, because Hypothesis spends half of its examples on swapping draws of the same type.
    """
    return st.sampled_from(
        sorted(
            (size, player_count, rule_set_index)
            for player_count in player_counts
            for size in sizes or [len(DECK) // player_count]
            for rule_set_index in range(rule_set_count)
            if size * player_count <= len(DECK)
        )
    )


@cache
def byte_strings(length: int) -> st.SearchStrategy[bytes]:
    """Return a strategy for exactly `length` bytes."""
    return st.binary(min_size=length, max_size=length)


def choose_item[Item](byte_stream: Iterator[int], items: Sequence[Item]) -> Item:
    """Return the element of `items` that the next byte of `byte_stream` selects."""
    return items[next(byte_stream) * len(items) // _BYTE_VALUE_COUNT]


@cache
def _map_to_suits(cards: tuple[Card, ...], suits: str) -> tuple[Card, ...]:
    """Return `cards` with the suit of each ordinary card mapped to one of `suits`."""
    return tuple(
        Card(card[0] + suits[SUITS.index(card.suit) % len(suits)]) if card.suit else card
        for card in cards
    )


_SINGLE_SUITS = ("C", "D", "H", "S")
_SUIT_COMBINATIONS = ("CDHS",) * 6 + ("CD", "CH", "CS", "DH", "DS", "HS")
"""Half of the rounds have only two suits, so that tricks often have several cards of one suit."""


def _build_round(
    byte_stream: Iterator[int],
    constraints: RoundConstraints,
    rules: RuleSet,
    size: int,
    bid_modes: Sequence[str],
) -> DrawnRound:
    """Decode a round with hands of `size` cards that satisfies `constraints` from `byte_stream`."""
    player_count, remaining_cards = len(bid_modes), Counter(DECK)
    suit_sets = _SINGLE_SUITS if constraints.is_single_suit else _SUIT_COMBINATIONS
    suits = choose_item(byte_stream, suit_sets)

    def take_card(candidates: CardCandidates) -> Card:
        """Remove one of `candidates` from the deck, or the next available card, and return it."""
        pool = (candidates,) if isinstance(candidates, Card) else _map_to_suits(candidates, suits)
        index = next(byte_stream) * len(pool) // _BYTE_VALUE_COUNT
        card = pool[index]
        if not remaining_cards[card]:
            fallbacks = chain(pool[index:], pool, DECK)
            card = next(fallback for fallback in fallbacks if remaining_cards[fallback])
        remaining_cards[card] -= 1
        return card

    turned = take_card(constraints.turned or ANY_CARD) if size * player_count < len(DECK) else None
    required_cards = [*constraints.opening, *constraints.including][:player_count]
    first_trick = [take_card(candidates) for candidates in required_cards]
    while len(first_trick) < player_count:
        positions = range(len(constraints.opening), len(first_trick) + 1)
        position = choose_item(byte_stream, positions) if constraints.including else player_count
        first_trick.insert(position, take_card(constraints.cards))
    cards = first_trick + [take_card(constraints.cards) for _ in range(player_count * (size - 1))]
    trump = choose_item(byte_stream, rules.trump_options(turned))
    hands = [tuple(cards[seat_offset::player_count]) for seat_offset in range(player_count)]
    if constraints.is_skewed:
        cards.sort(key=lambda card: (card is WIZARD, card.suit == trump, card.rank), reverse=True)
        hands = [tuple(cards[seat_offset * size :][:size]) for seat_offset in range(player_count)]
    bid_range = range(rules.highest_bid(size, turned) + 1)
    bids = tuple(
        choose_item(byte_stream, bid_range) if mode == ANY_BID else mode for mode in bid_modes
    )
    return DrawnRound(tuple(hands), turned, trump, bids)
