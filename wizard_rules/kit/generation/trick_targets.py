"""Lists the coverage targets within a trick: those that exist, and those that a trick reaches.

A coverage target is a tuple whose first element is the name of its family.
"""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import combinations, permutations, product
from typing import Any

from attrs import frozen

from wizard_rules import RuleSet
from wizard_rules.rules.deck import (
    CARDS_BY_SUIT,
    JESTER,
    SPECIAL_CARD_COPY_COUNT,
    SUITS,
    WIZARD,
    Card,
    Suit,
    Trick,
)

CoverageTarget = tuple[Any, ...]

SPECIAL_PATTERNS = "special cards in a trick"
FOLLOWING_HANDS = "hands facing a trick"
ADJACENT_PAIRS = "closest pairs of cards"
DISTANT_PAIRS = "other pairs of ranks"
SUIT_PATTERNS = "suits in a trick"

_LETTER_BY_CARD = dict.fromkeys(Card, "o") | {WIZARD: "W", JESTER: "N"}
MAX_CATEGORIZED_TRICK_LENGTH = 4
"""In Jarvis, special card patterns up to this length count once per kind of turned card."""
_MAX_CATEGORIZED_PREFIX_LENGTH = 3
"""In Jarvis, incomplete tricks up to this length count once per kind of turned card."""
HELD_SPECIALS_TRICK_LIMIT = 3
"""A hand's special cards distinguish targets only while the trick has fewer cards than this."""


def classify_turned_card(turned: Card | None) -> str:
    return "none" if turned is None else "ordinary" if turned.suit else str(turned)


@frozen(cache_hash=True)
class RoundContext:
    """The properties that all tricks of a round share."""

    has_opening_card: bool
    """Whether every trick starts from the turned card, as in Jarvis."""
    player_count: int
    category: str
    """In classic, `trump` or `no trump`. In Jarvis, the kind of the turned card."""
    key_suit: Suit | None
    """The key suit: the trump suit in classic, or the turned suit in Jarvis."""

    def get_category_key(self, length: int, max_length: int) -> str | None:
        """Return `category` for a Jarvis trick with `length` up to `max_length`, or else None."""
        return self.category if self.has_opening_card and length <= max_length else None


def build_round_context(
    rules: RuleSet, player_count: int, turned: Card | None, trump: Suit | None
) -> RoundContext:
    if rules.variant.has_opening_card:
        return RoundContext(
            True, player_count, classify_turned_card(turned), turned.suit if turned else None
        )
    return RoundContext(False, player_count, "trump" if trump else "no trump", trump)


def list_round_contexts(rules: RuleSet, player_count: int) -> list[RoundContext]:
    """Return every round context that `rules` allows for `player_count` players."""
    has_opening_card = rules.variant.has_opening_card
    keyed_category, *other_categories = (
        ("ordinary", "Wizard", "Jester", "none") if has_opening_card else ("trump", "no trump")
    )
    keyed_contexts = [
        RoundContext(has_opening_card, player_count, keyed_category, suit) for suit in SUITS
    ]
    return keyed_contexts + [
        RoundContext(has_opening_card, player_count, category, None)
        for category in other_categories
    ]


def encode_special_pattern(trick: Trick) -> str:
    """Encode `trick` with `W` for a Wizard, `N` for a Jester and `o` for an ordinary card."""
    return "".join([_LETTER_BY_CARD[card] for card in trick])


def encode_suit_pattern(trick: Trick, key_suit: Suit | None) -> str:
    """Encode `trick` with `W`, `N`, `k` for `key_suit`, and `a` to `d` for the other suits.

    The other suits are lettered in order of first appearance.
    """
    letters: dict[str | None, str] = {}
    pattern = ""
    for card in trick:
        if card.suit is None:
            pattern += _LETTER_BY_CARD[card]
        elif card.suit == key_suit:
            pattern += "k"
        else:
            pattern += letters.setdefault(card.suit, "abcd"[min(len(letters), 3)])
    return pattern


def count_required_specials(target: CoverageTarget) -> tuple[int, int]:
    """Return the numbers of Wizards and Jesters that `target` requires."""
    if target[0] in (ADJACENT_PAIRS, DISTANT_PAIRS):
        return target[2] is WIZARD, target[3] is JESTER
    letters = target[2] + target[4] if target[0] == FOLLOWING_HANDS else target[2]
    return letters.count("W"), letters.count("N")


def _is_feasible(pattern: str, category: str | None) -> bool:
    """Return whether `pattern` is possible when a card of `category` is turned."""
    wizard_count, jester_count = (
        SPECIAL_CARD_COPY_COUNT - (category == "Wizard"),
        SPECIAL_CARD_COPY_COUNT - (category == "Jester"),
    )
    return pattern.count("W") <= wizard_count and pattern.count("N") <= jester_count


@cache
def _list_special_patterns(length: int, category: str | None) -> list[str]:
    return [
        pattern
        for pattern in map("".join, product("oWN", repeat=length))
        if _is_feasible(pattern, category)
    ]


@cache
def _enumerate_suit_patterns(length: int, has_key_suit: bool) -> list[tuple[str, int]]:
    """Return each suit pattern of `length` cards, with its number of non-key suits."""
    if not length:
        return [("", 0)]
    return [
        (pattern + letter, suit_count + (letter == "abcd-"[suit_count]))
        for pattern, suit_count in _enumerate_suit_patterns(length - 1, has_key_suit)
        for letter in "WN" + "k" * has_key_suit + "abcd"[: min(suit_count + 1, 4 - has_key_suit)]
    ]


@cache
def _list_suit_pattern_targets(
    player_count: int, category: str, has_key_suit: bool
) -> list[CoverageTarget]:
    patterns = _enumerate_suit_patterns(player_count, has_key_suit)
    return [
        (SUIT_PATTERNS, category, pattern)
        for pattern, _ in patterns
        if _is_feasible(pattern, category)
    ]


def _iter_following_targets(round_context: RoundContext) -> Iterator[CoverageTarget]:
    """Yield the targets (family, category, trick prefix, hand shape, held special cards)."""
    for length in range(round_context.player_count):
        category = round_context.get_category_key(length, _MAX_CATEGORIZED_PREFIX_LENGTH)
        for prefix in _list_special_patterns(length, category):
            for shape, held_specials in product(
                ("holds", "void"),
                ("", "W", "N", "WN") if length < HELD_SPECIALS_TRICK_LIMIT else [""],
            ):
                has_relevant_suit = "o" in prefix or category == "ordinary"
                if _is_feasible(prefix + held_specials, category) and (
                    has_relevant_suit or shape == "holds"
                ):
                    yield FOLLOWING_HANDS, category, prefix, shape, held_specials


def _iter_possible_pair_targets(
    round_context: RoundContext, is_adjacent: bool
) -> Iterator[CoverageTarget]:
    """Yield the targets (family, role, winning card, losing card, whether the winner is first)."""
    family, key_suit = ADJACENT_PAIRS if is_adjacent else DISTANT_PAIRS, round_context.key_suit
    is_turned_card_neutral = round_context.category in ("Jester", "none")
    can_led_suit_win = not round_context.has_opening_card or is_turned_card_neutral
    for suit, is_winner_first in product(SUITS, (True, False)):
        cards = CARDS_BY_SUIT[suit]
        roles = ("key led", "key on another") if suit == key_suit else ("led",) * can_led_suit_win
        for role, (low_card, high_card) in product(roles, combinations(cards, 2)):
            if (high_card.rank - low_card.rank == 1) == is_adjacent:
                yield family, role, high_card, low_card, is_winner_first
        if is_adjacent and roles and not round_context.has_opening_card:
            yield family, roles[0], cards[0], JESTER, is_winner_first
            yield family, roles[0], WIZARD, cards[-1], is_winner_first
    for suit, other_suit in permutations(SUITS, 2) if is_adjacent else ():
        lowest_card, highest_card = CARDS_BY_SUIT[suit][0], CARDS_BY_SUIT[other_suit][-1]
        if suit == key_suit:
            yield family, "key on another", lowest_card, highest_card, False
            yield family, "key led", lowest_card, highest_card, True
        elif other_suit != key_suit and can_led_suit_win:
            yield family, "led", lowest_card, highest_card, True


@cache
def list_trick_targets(round_context: RoundContext) -> dict[str, list[CoverageTarget]]:
    """Return the trick targets of `round_context` by family, the most informative family first."""
    category = round_context.get_category_key(
        round_context.player_count, MAX_CATEGORIZED_TRICK_LENGTH
    )
    return {
        SPECIAL_PATTERNS: [
            (SPECIAL_PATTERNS, category, pattern)
            for pattern in _list_special_patterns(round_context.player_count, category)
        ],
        FOLLOWING_HANDS: list(_iter_following_targets(round_context)),
        ADJACENT_PAIRS: list(_iter_possible_pair_targets(round_context, is_adjacent=True)),
        SUIT_PATTERNS: _list_suit_pattern_targets(
            round_context.player_count, round_context.category, bool(round_context.key_suit)
        ),
        DISTANT_PAIRS: list(_iter_possible_pair_targets(round_context, is_adjacent=False)),
    }


def find_relevant_suit(
    required_suit: str | None, round_context: RoundContext, trick: Trick
) -> str | None:
    """Return `required_suit` if it is a suit, or else the suit a faulty engine would require."""
    if required_suit in SUITS:
        return required_suit
    if round_context.has_opening_card and round_context.key_suit:
        return round_context.key_suit
    return next((card.suit for card in trick if card.suit), None)


def classify_following_hand(
    round_context: RoundContext, trick: Trick, kinds: Collection[Any], relevant_suit: str | None
) -> CoverageTarget | None:
    """Return the target of a hand with `kinds` that faces `trick`, or None without two suits."""
    has_wizard, has_jester = WIZARD in kinds, JESTER in kinds
    if len(kinds) - has_wizard - has_jester < 2:
        return None
    shape = "holds" if relevant_suit is None or relevant_suit in kinds else "void"
    held_specials = (
        "W" * has_wizard + "N" * has_jester if len(trick) < HELD_SPECIALS_TRICK_LIMIT else ""
    )
    return (
        FOLLOWING_HANDS,
        round_context.get_category_key(len(trick), _MAX_CATEGORIZED_PREFIX_LENGTH),
        encode_special_pattern(trick),
        shape,
        held_specials,
    )


def iter_card_pair_targets(
    rules: RuleSet,
    round_context: RoundContext,
    trick: Trick,
    turned: Card | None,
    credits: tuple[int, ...],
) -> Iterator[CoverageTarget]:
    """Yield a target for the winning card of `trick` paired with each card that it beat."""
    contenders = rules.contenders(trick, turned)
    winner = next((card for card in contenders if credits[trick.index(card)]), None)
    if winner is None:
        return
    led_suit = next((card.suit for card in trick if card.suit), None)
    is_winner_first = False
    for loser in contenders:
        if loser is winner:
            is_winner_first = True
            continue
        suit = winner.suit or loser.suit
        role = (
            "led"
            if suit != round_context.key_suit
            else "key led"
            if suit == led_suit
            else "key on another"
        )
        is_distant = winner.suit == loser.suit and winner.rank - loser.rank > 1
        yield DISTANT_PAIRS if is_distant else ADJACENT_PAIRS, role, winner, loser, is_winner_first
