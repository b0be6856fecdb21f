"""Shrink passes on a single question."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.shrink_passes import iter_lowest_unused_cards
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.deck import JESTER, WIZARD, Card, Hand


def _remove_one_card(cards: Hand) -> Iterator[Hand]:
    return (cards[:index] + cards[index + 1 :] for index in range(len(cards)))


def _simplify_one_card(cards: Hand, used_cards: Sequence[Card | None]) -> Iterator[Hand]:
    """Yield `cards` with one special card made ordinary, or one ordinary card lowered in rank."""
    for index, card in enumerate(cards):
        for lowest in iter_lowest_unused_cards(used_cards):
            if card.suit is None or (lowest.suit == card.suit and lowest.rank < card.rank):
                yield (*cards[:index], lowest, *cards[index + 1 :])


def iter_simpler_questions(
    question: m.Request, rules: RuleSet, player_counts: Sequence[int]
) -> Iterator[m.Request]:
    """Yield the variants of `question` that are simpler in one respect, so repetition terminates.

    `player_counts` are the counts that the engine supports.
    """
    if isinstance(question, m.LegalCards):
        hand, trick = question.hand, question.trick
        used_cards = [question.turned, *hand, *trick]
        yield from (replace(question, hand=cards) for cards in _remove_one_card(hand) if cards)
        yield from (replace(question, trick=cards) for cards in _remove_one_card(trick))
        for player_count in player_counts:
            if len(trick) < player_count < question.players:
                yield replace(question, players=player_count)
        for cards in _simplify_one_card(trick, used_cards):
            yield replace(question, trick=cards)
        for cards in _simplify_one_card(hand, used_cards):
            yield replace(question, hand=cards)
    elif isinstance(question, m.TrickWinner | m.TrickCredits):
        trick, used_cards = question.cards, [question.turned, *question.cards]
        for player_count in player_counts:
            if player_count < len(trick):
                for cards in combinations(trick, player_count):
                    yield replace(question, cards=cards)
        for cards in _simplify_one_card(trick, used_cards):
            yield replace(question, cards=cards)
    else:
        return
    if question.turned in (None, WIZARD, JESTER):
        for card in iter_lowest_unused_cards(used_cards):
            yield replace(
                question, turned=card, **({"trump": card.suit} if rules.variant.has_trump else {})
            )
