"""Generates the single questions: one for each class of trick and of legal-card query.

A class of trick fixes the kind of each card (its suit, Wizard or Jester) and the order of the ranks
within each suit. A class of legal-card query fixes the kinds in the incomplete trick and the kinds
in the hand. Everything else, such as the ranks themselves, is drawn at random.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, cycle, permutations, product
from random import Random
from typing import Any

from wizard_rules import RuleSet
from wizard_rules.kit.protocol.messages import LegalCards, Request, Score, TrickCredits, TrickWinner
from wizard_rules.rules.dealing import calculate_max_hand_size
from wizard_rules.rules.deck import (
    CARDS_BY_SUIT,
    DECK,
    JESTER,
    ORDINARY_CARDS,
    RANKS,
    SPECIAL_CARD_COPY_COUNT,
    SUITS,
    WIZARD,
    Card,
    Suit,
    Trick,
)

_CARD_KINDS = "CDHSWN"
"""The letters of the card kinds: the four suits, Wizard and Jester."""
_SPECIAL_CARD_BY_KIND = {"W": WIZARD, "N": JESTER}
_MAX_EXHAUSTIVE_PLAYER_COUNT = 4
"""Up to this many players, the default effort asks every class without suit symmetry."""
_SAMPLE_SIZE = 1500
"""The approximate number of sampled questions per trick length, over all player counts."""
_PRECOMPUTED_ORDER_COUNT = 211
"""The rank orders and suit permutations to precompute. A prime avoids short reuse cycles."""
_ESTIMATED_QUESTIONS_PER_TRICK = 12
"""The typical number of questions for one sequence of kinds: its rank orders times its trumps."""
_JESTER_TURNED_PROBABILITY = 0.5
"""The probability that a classic question without trump has a turned Jester instead of no card."""
_WIZARD_TURNED_PROBABILITY = 0.25
"""The probability that a classic question's trump was chosen after a turned Wizard."""
_SAMPLED_RANK_DISTANCES = (1, 2, 14)
"""The rank differences of the sampled pairs: near ranks, and an ace against a special card."""
_PLAYER_COUNT_CYCLE_REPEATS = 5
"""The repeats of the player counts before one extra entry, which shifts them against the hands."""
_REVERSED_HAND_PROBABILITY = 0.5
"""The probability that a hand is reversed, so that a fault that depends on its order occurs."""
_SHORT_TRICK_LIMIT = 3
"""At the default effort, a trick of fewer cards than this is asked with every trump code."""
_SAMPLED_LONG_HAND_COUNT = 300
"""The number of questions with random long hands when the classes are sampled."""
_FULL_LONG_HAND_COUNT = 4500
"""The number of questions with random long hands otherwise."""
_FAVORED_KIND_SORT_FACTOR = 0.05
"""Scales the random sort key of a favored kind, which moves its cards to the top of the deck."""


def _is_canonical(kinds: str) -> bool:
    """Return whether the suits of `kinds` first appear in the order C, D, H, S.

    Exactly one of the sequences that differ only by a permutation of the suits is canonical.
    """
    return "CDHS".startswith("".join(dict.fromkeys(kind for kind in kinds if kind in "CDHS")))


@cache
def _list_kind_sequences(length: int) -> list[str]:
    """Return all sequences of `length` card kinds that one deck can supply."""
    sequences = map("".join, product(_CARD_KINDS, repeat=length))
    return [
        sequence
        for sequence in sequences
        if sequence.count("W") <= SPECIAL_CARD_COPY_COUNT
        and sequence.count("N") <= SPECIAL_CARD_COPY_COUNT
    ]


@cache
def _list_canonical_sequences(length: int) -> list[str]:
    return list(filter(_is_canonical, _list_kind_sequences(length)))


_HAND_KIND_SETS = [
    "".join(kinds)
    for hand_size in range(1, len(_CARD_KINDS) + 1)
    for kinds in combinations(_CARD_KINDS, hand_size)
]
"""Every non-empty set of card kinds that a hand can hold."""


class QuestionGenerator:
    """Generates the questions for one rule set. `question_counts` counts them by category."""

    def __init__(
        self,
        rules_text: str,
        rules: RuleSet,
        player_counts: Sequence[int],
        class_selection: str,
        rng: Random,
    ):
        self._rules_text, self._rules, self._player_counts = rules_text, rules, player_counts
        self._class_selection, self._rng = class_selection, rng
        self._has_opening_card = rules.variant.has_opening_card
        # Drawing new ranks for each of a million questions would take longer than asking them.
        self._shuffled_suits = {
            suit: cycle(
                [
                    rng.sample(CARDS_BY_SUIT[suit], len(RANKS))
                    for _ in range(_PRECOMPUTED_ORDER_COUNT)
                ]
            )
            for suit in SUITS
        }
        suit_orders = ["".join(order) for order in permutations(SUITS)]
        self._suit_permutations = cycle(
            [
                str.maketrans("CDHS", suit_order)
                for suit_order in rng.choices(suit_orders, k=_PRECOMPUTED_ORDER_COUNT)
            ]
        )
        self.question_counts: Counter[str] = Counter()

    def iter_questions(self, question_type: str) -> Iterator[Request]:
        """Return the questions of the request type `question_type`."""
        if question_type == "score":
            return self._iter_score_questions()
        return (
            self._iter_legal_card_questions()
            if question_type == "legal_cards"
            else self._iter_trick_questions()
        )

    def _iter_score_questions(self) -> Iterator[Request]:
        max_hand_size = calculate_max_hand_size(min(self._player_counts))
        max_count = max(max_hand_size, self._rules.highest_bid(max_hand_size - 1, WIZARD))
        for bid, credits in product(range(max_count + 1), repeat=2):
            self.question_counts["bids against counts"] += 1
            yield Score(rules=self._rules_text, bid=bid, credits=credits)

    def _select_kind_sequences(
        self, length: int, player_count: int, questions_per_sequence: int
    ) -> tuple[list[str], bool]:
        """Return the kind sequences of `length` to ask, and whether all are canonical."""
        if self._class_selection == "all" or (
            self._class_selection == "renamed"
            and player_count <= _MAX_EXHAUSTIVE_PLAYER_COUNT - self._has_opening_card
        ):
            return _list_kind_sequences(length), False
        sequences = _list_canonical_sequences(length)
        if self._class_selection == "sample":
            sample_size = max(1, _SAMPLE_SIZE // len(self._player_counts) // questions_per_sequence)
            sequences = self._rng.sample(sequences, min(len(sequences), sample_size))
            sequences += [
                kinds
                for kinds in ["N" * length]
                if length <= SPECIAL_CARD_COPY_COUNT and kinds not in sequences
            ]
        return sequences, True

    def _list_trump_codes(self, kinds: str, is_canonical: bool) -> list[str]:
        """Return the possible trumps or turned cards for `kinds`: suits, `W`, `N`, `-` (none)."""
        suits = "CDHS"[: len(set(kinds) - set("WN")) + 1] if is_canonical else "CDHS"
        special_kinds = [
            kind
            for kind in "WN"
            if self._has_opening_card and kinds.count(kind) < SPECIAL_CARD_COPY_COUNT
        ]
        return [*suits, *special_kinds, "-"]

    def _resolve_trump_code(
        self, trump_code: str, unused_cards: dict[str, Card], kinds: str
    ) -> tuple[Any, Card | None]:
        """Return the trump and the turned card for `trump_code`.

        In classic, a trump comes from a turned suit or a Wizard, and no trump from a Jester or no
        turned card. Both alternatives are generated.
        """
        if self._has_opening_card:
            return None, unused_cards.get(trump_code) or _SPECIAL_CARD_BY_KIND.get(trump_code)
        special_kind = "N" if trump_code == "-" else "W"
        probability = (
            _JESTER_TURNED_PROBABILITY if trump_code == "-" else _WIZARD_TURNED_PROBABILITY
        )
        if self._rng.random() < probability and kinds.count(special_kind) < SPECIAL_CARD_COPY_COUNT:
            return None if trump_code == "-" else trump_code, _SPECIAL_CARD_BY_KIND[special_kind]
        return (None, None) if trump_code == "-" else (trump_code, unused_cards[trump_code])

    def _build_trick_question(
        self, cards: Trick, trump: Suit | None, turned: Card | None
    ) -> Request:
        if not self._rules.variant.one_winner:
            return TrickCredits(rules=self._rules_text, cards=cards, turned=turned)
        return TrickWinner(rules=self._rules_text, cards=cards, trump=trump, turned=turned)

    def _iter_trick_questions(self) -> Iterator[Request]:
        for player_count in self._player_counts:
            sequences, is_canonical = self._select_kind_sequences(
                player_count, player_count, _ESTIMATED_QUESTIONS_PER_TRICK
            )
            for sequence in sequences:
                suit_permutation = next(self._suit_permutations) if is_canonical else {}
                kinds = sequence.translate(suit_permutation)
                trump_codes = [
                    code.translate(suit_permutation)
                    for code in self._list_trump_codes(sequence, is_canonical)
                ]
                for cards, unused_cards in self._iter_rank_orders(kinds):
                    self.question_counts["classes of trick"] += len(trump_codes)
                    for trump_code in trump_codes:
                        yield self._build_trick_question(
                            cards, *self._resolve_trump_code(trump_code, unused_cards, kinds)
                        )
        yield from self._iter_rank_pair_questions()

    def _iter_rank_orders(self, kinds: str) -> Iterator[tuple[Trick, dict[str, Card]]]:
        """Yield a trick of `kinds` for each order of ranks, with an unused card of each suit."""
        shuffled_cards = {suit: next(self._shuffled_suits[suit]) for suit in SUITS}
        unused_cards = {str(suit): cards[-1] for suit, cards in shuffled_cards.items()}
        card_indices = [index for suit in SUITS for index, kind in enumerate(kinds) if kind == suit]
        trick: list[Any] = [_SPECIAL_CARD_BY_KIND.get(kind) for kind in kinds]
        for orders in product(
            *(permutations(shuffled_cards[suit][: kinds.count(suit)]) for suit in SUITS)
        ):
            for index, card in zip(card_indices, sum(orders, ()), strict=True):
                trick[index] = card
            yield tuple(trick), unused_cards

    def _iter_rank_pair_questions(self) -> Iterator[Request]:
        """Yield tricks that each pair of ranks in a suit decides, led and after another suit."""
        pairs: list[Trick] = [
            pair for suit in SUITS for pair in permutations(CARDS_BY_SUIT[suit], 2)
        ]
        pairs += [
            pair
            for card in ORDINARY_CARDS
            for special in _SPECIAL_CARD_BY_KIND.values()
            for pair in permutations((card, special))
        ]
        if self._class_selection == "sample":
            pairs = [
                (first_card, second_card)
                for first_card, second_card in pairs
                if abs(first_card.rank - second_card.rank) in _SAMPLED_RANK_DISTANCES
            ]
        for pair, player_count in zip(pairs, cycle(self._player_counts)):
            suit = pair[0].suit or pair[1].suit
            filler_suit, third_suit = self._rng.sample(
                [candidate_suit for candidate_suit in SUITS if candidate_suit != suit], 2
            )
            filler_cards = tuple(next(self._shuffled_suits[filler_suit])[: player_count - 2])
            unused_cards = {
                str(unused_suit): next(
                    card for card in next(self._shuffled_suits[unused_suit]) if card not in pair
                )
                for unused_suit in (suit, third_suit)
                if unused_suit
            }
            for cards, trump_code in product(
                (pair + filler_cards, filler_cards + pair), (suit, third_suit, "-")
            ):
                self.question_counts["pairs of cards"] += 1
                yield self._build_trick_question(
                    cards, *self._resolve_trump_code(str(trump_code), unused_cards, "")
                )

    def _iter_legal_card_questions(self) -> Iterator[Request]:
        for length in range(max(self._player_counts)):
            player_count_cycle = cycle(
                [player_count for player_count in self._player_counts if player_count > length]
                * _PLAYER_COUNT_CYCLE_REPEATS
                + [max(self._player_counts)]
            )
            sequences, is_canonical = self._select_kind_sequences(
                length, length + 1, len(_HAND_KIND_SETS)
            )
            for sequence in sequences:
                kinds = (
                    sequence.translate(next(self._suit_permutations)) if is_canonical else sequence
                )
                shuffled_cards = {str(suit): next(self._shuffled_suits[suit]) for suit in SUITS}
                trick = tuple(
                    _SPECIAL_CARD_BY_KIND.get(kind)
                    or shuffled_cards[kind][kinds.count(kind, 0, index)]
                    for index, kind in enumerate(kinds)
                )
                unused_cards = {suit: cards[-1] for suit, cards in shuffled_cards.items()}
                card_by_kind = {
                    suit: cards[-2] for suit, cards in shuffled_cards.items()
                } | _SPECIAL_CARD_BY_KIND
                for held_kinds in _HAND_KIND_SETS:
                    if any(
                        kinds.count(kind) == SPECIAL_CARD_COPY_COUNT
                        for kind in "WN"
                        if kind in held_kinds
                    ):
                        continue
                    hand = tuple([card_by_kind[kind] for kind in held_kinds])
                    hand = hand[::-1] if self._rng.random() < _REVERSED_HAND_PROBABILITY else hand
                    for trump_code in self._select_trump_codes(kinds + held_kinds, length):
                        self.question_counts["classes of legal-card situation"] += 1
                        yield self._build_legal_card_question(
                            next(player_count_cycle),
                            hand,
                            trick,
                            *self._resolve_trump_code(trump_code, unused_cards, kinds + held_kinds),
                        )
        yield from self._iter_long_hand_questions()

    def _select_trump_codes(self, kinds: str, length: int) -> list[str]:
        """Return the trump codes to ask with `kinds` and an incomplete trick of `length` cards.

        Trump does not affect the legal cards in classic, so one code usually suffices. The turned
        card does affect them in Jarvis.
        """
        trump_codes = self._list_trump_codes(kinds, is_canonical=False)
        is_exhaustive = self._class_selection == "all" or (
            self._class_selection == "renamed" and length < _SHORT_TRICK_LIMIT
        )
        if is_exhaustive and (
            self._has_opening_card
            or (length < _SHORT_TRICK_LIMIT and self._class_selection != "all")
        ):
            return trump_codes
        return [self._rng.choice(trump_codes)]

    def _build_legal_card_question(
        self, player_count: int, hand: Trick, trick: Trick, trump: Suit | None, turned: Card | None
    ) -> Request:
        return LegalCards(
            rules=self._rules_text,
            players=player_count,
            hand=hand,
            trick=trick,
            trump=trump,
            turned=turned,
        )

    def _iter_long_hand_questions(self) -> Iterator[Request]:
        """Yield hands of every size, often with a long suit or several copies of a special card."""
        rng = self._rng
        for _ in range(
            _SAMPLED_LONG_HAND_COUNT if self._class_selection == "sample" else _FULL_LONG_HAND_COUNT
        ):
            player_count, favored_kinds = (
                rng.choice(self._player_counts),
                rng.sample([*SUITS, WIZARD, JESTER], rng.randint(0, 2)),
            )
            deck = sorted(
                DECK,
                key=lambda card: (
                    rng.random()
                    * (_FAVORED_KIND_SORT_FACTOR if (card.suit or card) in favored_kinds else 1)
                ),
            )
            trick = tuple(
                deck.pop(rng.randrange(len(deck))) for _ in range(rng.randrange(player_count))
            )
            hand_size = rng.randint(1, calculate_max_hand_size(player_count))
            hand = tuple(rng.sample(deck[:hand_size], hand_size))
            turned = None if hand_size == calculate_max_hand_size(player_count) else deck[-1]
            trump = rng.choice(self._rules.trump_options(turned))
            self.question_counts["long hands"] += 1
            yield self._build_legal_card_question(player_count, hand, trick, trump, turned)
