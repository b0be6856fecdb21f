"""The coarse card patterns that the covering array crosses with a trick's context."""

import re
from collections.abc import Sequence

from attrs import Factory, field, frozen

from wizard_rules import RuleSet
from wizard_rules.kit.generation import trick_targets
from wizard_rules.kit.generation.round_builder import RoundBuilder
from wizard_rules.kit.generation.trick_choice import build_following_trick, build_suit_pattern_trick
from wizard_rules.kit.generation.trick_targets import RoundContext
from wizard_rules.rules.deck import Card, Hand, Trick


@frozen
class PlayedTrick:
    """A complete trick, with the data that a pattern is matched against."""

    rules: RuleSet
    round_context: RoundContext
    turned: Card | None
    cards: Trick
    suit_pattern: str
    hands: Sequence[Hand]
    """The hands before the trick, by position."""


def _compile_template(template: str, filler: str) -> re.Pattern[str]:
    """Return the expression for the suit patterns of `template`, whose `*` repeats `filler`."""
    return re.compile(
        template.replace("*", f"{filler}*").replace("b", "[b-d]").replace("o", "[a-dk]")
    )


@frozen(eq=False)
class TrickPattern:
    """A class of complete tricks.

    `template` has the letters of `encode_suit_pattern`, `o` for any ordinary card, and `*` for any
    number of `filler` cards.
    """

    template: str
    filler: str = "o"
    _expression: re.Pattern[str] = field(
        init=False,
        repr=False,
        default=Factory(lambda self: _compile_template(self.template, self.filler), True),
    )

    def count_specials(self, player_count: int) -> tuple[int, int]:
        """Return the numbers of Wizards and Jesters in a trick of `player_count` cards."""
        letters = self.template.replace("*", "").ljust(player_count, self.filler)
        return letters.count("W"), letters.count("N")

    def is_possible(self, round_context: RoundContext, hand_size: int) -> bool:
        """Return whether the pattern can occur in `round_context`, given enough special cards."""
        return bool(round_context.key_suit) or "k" not in self.template

    def is_match(self, trick: PlayedTrick) -> bool:
        return bool(self._expression.fullmatch(trick.suit_pattern))

    def build_trick(self, builder: RoundBuilder) -> Trick | None:
        """Return a matching trick with the fillers at random positions, or None if infeasible."""
        parts = self.template.split("*")
        for _ in range(builder.player_count - sum(map(len, parts))):
            parts[builder.rng.randrange(len(parts) - 1)] += self.filler
        return build_suit_pattern_trick(builder, "".join(parts))


@frozen(eq=False)
class HandPattern:
    """A hand with two suits that faces `prefix`. The fields are those of a following target."""

    prefix: str
    shape: str = "holds"
    held_specials: str = ""

    def count_specials(self, player_count: int) -> tuple[int, int]:
        """Return the numbers of Wizards and Jesters in the trick and in the hand."""
        letters = self.prefix + self.held_specials
        return letters.count("W"), letters.count("N")

    def is_possible(self, round_context: RoundContext, hand_size: int) -> bool:
        """Return whether a hand of `hand_size` cards can match, given enough special cards."""
        return hand_size >= 2 + len(self.held_specials)

    def is_match(self, trick: PlayedTrick) -> bool:
        cards = trick.cards[: len(self.prefix)]
        if trick_targets.encode_special_pattern(cards) != self.prefix:
            return False
        suit = trick_targets.find_relevant_suit(
            trick.rules.suit_to_follow(cards, trick.turned), trick.round_context, cards
        )
        kinds = {card.suit or card for card in trick.hands[len(cards)]}
        target = trick_targets.classify_following_hand(trick.round_context, cards, kinds, suit)
        return target is not None and target[3] == self.shape and self.held_specials in target[4]

    def build_trick(self, builder: RoundBuilder) -> Trick | None:
        """Return a trick in which such a hand plays, or None if it is infeasible."""
        return build_following_trick(builder, self.prefix, self.shape, self.held_specials)


CardPattern = TrickPattern | HandPattern
CARD_PATTERNS: tuple[CardPattern, ...] = (
    *map(TrickPattern, ("W*", "o*W*", "*W", "W*W*", "o*W*W*")),
    *map(TrickPattern, ("N*", "o*N*", "*N", "NN*", "Nab*", "Na*k*")),
    *map(TrickPattern, ("NW*", "o*NW*", "*W*N*")),
    *map(TrickPattern, ("a*k*", "a*k*k*", "k*k*", "a*b*")),
    TrickPattern("*", filler="a"),
    TrickPattern("*", filler="N"),
    *map(HandPattern, ("o", "No", "Wo", "oW")),
    HandPattern("o", "void"),
    HandPattern("o", held_specials="W"),
    HandPattern("o", held_specials="N"),
)
"""Each pattern takes a different branch of the rules for following suit or winning a trick."""
