"""Public Hypothesis strategies that generate Wizard cards, deals and games.

Hypothesis draws each card and each move, and shrinks towards few players, small hands and low
clubs. Rare deals are constructed explicitly, because random sampling seldom produces them.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle
from random import Random

from hypothesis import strategies as st

from wizard_rules import (
    RuleSet,
    apply,
    legal_moves,
    new_game,
    new_round,
    trump_options,
)
from wizard_rules.rules.dealing import Deal, calculate_max_hand_size
from wizard_rules.rules.deck import DECK, JESTER, SUITS, WIZARD, Card, Hand, Suit, Trick
from wizard_rules.rules.options import CARD_PLAY_OPTIONS
from wizard_rules.rules.seats import PLAYER_COUNTS
from wizard_rules.rules.state import Game, Move
from wizard_rules.variants.bases import BASE_VARIANTS

RARE_DEALS = ("wizard turned", "jesters first", "jester turned", "wizards first", "one suit each")
"""The values of the `rare` parameter of `deals`.

`first` means that the card is at the front of as many hands as possible.
"""

_EXTRA_SPECIAL_CARD_COUNT = 12
"""Extra copies of each special card, so that 26 of the 78 sampled cards (a third) are special."""
_CARD_STRATEGY = st.sampled_from([*Card, *(WIZARD, JESTER) * _EXTRA_SPECIAL_CARD_COUNT])
_MAX_GAME_MOVE_COUNT = 710
"""The moves of the longest standard game (3 players): 630 cards, 60 bids and 20 trump choices."""
_MAX_SEED = 2**30
"""The largest seed that the protocol allows."""
_BYTE_VALUE_COUNT = 256


def seeds() -> st.SearchStrategy[int]:
    """Generate seeds in the range that the protocol allows."""
    return st.integers(0, _MAX_SEED)


def player_counts() -> st.SearchStrategy[int]:
    """Generate player counts from 3 to 6."""
    return st.sampled_from(PLAYER_COUNTS)


def cards() -> st.SearchStrategy[Card]:
    """Generate cards, of which about a third are Wizards or Jesters."""
    return _CARD_STRATEGY


def _take_from_deck(
    requested_cards: Iterable[Card], excluded_cards: Iterable[Card | None] = ()
) -> list[Card]:
    """Return `requested_cards`, taken from a single deck that lacks `excluded_cards`.

    A requested card that is no longer available is replaced by the first remaining card.
    """
    remaining_cards = list(DECK)
    for card in filter(None, excluded_cards):
        remaining_cards.remove(card)
    return [
        remaining_cards.pop(remaining_cards.index(card) if card in remaining_cards else 0)
        for card in requested_cards
    ]


@st.composite
def _hands(
    draw: st.DrawFn, min_size: int, max_size: int, excluded_cards: Sequence[Card | None]
) -> Hand:
    # With `map`, Hypothesis would print the requested cards instead of the returned cards.
    return tuple(
        _take_from_deck(
            draw(st.lists(_CARD_STRATEGY, min_size=min_size, max_size=max_size)), excluded_cards
        )
    )


def hands(
    min_size: int = 1, max_size: int = 8, without: Sequence[Card | None] = ()
) -> st.SearchStrategy[Hand]:
    """Generate hands of `min_size` to `max_size` cards from one deck, excluding `without`."""
    return _hands(min_size, max_size, without)


def turned_cards() -> st.SearchStrategy[Card | None]:
    """Generate turned cards, including None, which represents the last round."""
    return st.one_of(cards(), st.sampled_from([None, WIZARD, JESTER]))


def trumps(rules: RuleSet, turned: Card | None) -> st.SearchStrategy[Suit | None]:
    """Generate the trump suits that `rules` allows for the `turned` card."""
    return st.sampled_from(trump_options(rules, turned))


def tricks(
    players: int | None = None, without: Sequence[Card | None] = ()
) -> st.SearchStrategy[Trick]:
    """Generate complete tricks for `players` players, or for any player count if None."""
    return hands(players or min(PLAYER_COUNTS), players or max(PLAYER_COUNTS), without)


@st.composite
def rule_sets(draw: st.DrawFn, base: str | None = None) -> RuleSet:
    """Generate rule sets with any options of card play, on `base` or, if None, on either base."""
    base = base or draw(st.sampled_from(list(BASE_VARIANTS)))
    option_values = {
        option.field_name: draw(st.sampled_from(option.values))
        for option in CARD_PLAY_OPTIONS
        if base in option.bases
    }
    if option_values.get("bid_limit", "none") != "none":
        option_values["bids"] = "open"
    return RuleSet(BASE_VARIANTS[base], **option_values)


def arranged_deal(players: int, size: int, rare: str | None, rng: Random) -> Deal:
    """Return a deal shuffled by `rng`, with the pattern `rare` from `RARE_DEALS` where possible."""
    return _arrange_deal(rng.sample(DECK, len(DECK)), players, size, rare, rng.randrange(players))


def _arrange_deal(
    deck: list[Card], player_count: int, hand_size: int, rare_pattern: str | None, dealer: int
) -> Deal:
    turned_card = None
    if hand_size < calculate_max_hand_size(player_count):
        turned_card = {"wizard turned": WIZARD, "jester turned": JESTER}.get(rare_pattern or "")
        turned_card = turned_card or next(card for card in deck if card.suit or not rare_pattern)
        deck.remove(turned_card)
    if rare_pattern in ("jesters first", "wizards first"):
        deck.sort(
            key=lambda card: card is not (JESTER if rare_pattern == "jesters first" else WIZARD)
        )
    hands = [
        tuple(deck[seat : player_count * hand_size : player_count]) for seat in range(player_count)
    ]
    if rare_pattern == "one suit each":
        deck.sort(key=lambda card: (*SUITS, None).index(card.suit))
        step = len(deck) // player_count
        hands = [tuple(deck[seat * step :][:hand_size]) for seat in range(player_count)]
    return Deal(dealer, tuple(hands), turned_card)


@st.composite
def deals(
    draw: st.DrawFn, players: int | None = None, size: int | None = None, rare: str | None = None
) -> Deal:
    """Generate valid deals with the pattern `rare`, or by default any or none of `RARE_DEALS`."""
    players = players or draw(player_counts())
    size = size or draw(st.integers(1, calculate_max_hand_size(players)))
    rare = rare or draw(st.sampled_from([None, *RARE_DEALS]))
    required_card_count = min(players * size + 1, len(DECK))
    top_cards = _take_from_deck(draw(_CARD_STRATEGY) for _ in range(required_card_count))
    deck = top_cards + list((Counter(DECK) - Counter(top_cards)).elements())
    return _arrange_deal(deck, players, size, rare, draw(st.integers(0, players - 1)))


def _play_to_end(game: Game, choose_move: Callable[[Sequence[Move]], Move]) -> list[Game]:
    history = [game]
    while moves := legal_moves(history[-1]):
        history.append(apply(history[-1], choose_move(moves)))
    return history


@st.composite
def rounds(draw: st.DrawFn, rules: RuleSet | None = None) -> list[Game]:
    """Generate the list of every state of one round under `rules`, from the deal to the score."""
    deal = draw(deals())

    def choose_move(moves: Sequence[Move]) -> Move:
        # Favor the first legal card, so that a rare deal's card order is often played.
        first_card_bias = len(moves) * isinstance(moves[0], Card)
        return moves[
            max(0, draw(st.integers(0, len(moves) - 1 + first_card_bias)) - first_card_bias)
        ]

    totals = [draw(st.sampled_from([0, 10, 20, -10])) for _ in deal.hands]
    return _play_to_end(new_round(rules or draw(rule_sets()), deal, totals), choose_move)


@st.composite
def _positions(draw: st.DrawFn, rules: RuleSet | None) -> Game:
    history = draw(rounds(rules))
    return history[draw(st.integers(0, len(history) - 2))]


def positions(rules: RuleSet | None = None) -> st.SearchStrategy[Game]:
    """Generate states of a round under `rules` in which a seat has a move to make."""
    return _positions(rules)


@st.composite
def games(draw: st.DrawFn, rules: RuleSet | None = None) -> list[Game]:
    """Generate the list of every state of a complete game under `rules`.

    Hypothesis draws both the moves and the shuffle seed.
    """
    game = new_game(rules or draw(rule_sets()), draw(player_counts()), draw(seeds()))
    # Draw one byte per move, because Hypothesis rejects a minimal example of 700 separate draws.
    choice_bytes = cycle(
        draw(st.binary(min_size=_MAX_GAME_MOVE_COUNT, max_size=_MAX_GAME_MOVE_COUNT))
    )
    return _play_to_end(
        game, lambda moves: moves[next(choice_bytes) * len(moves) // _BYTE_VALUE_COUNT]
    )
