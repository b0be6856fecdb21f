"""Select the clauses that decide a Jarvis result, ordered from most to least specific."""

from collections.abc import Iterator
from itertools import pairwise

from wizard_rules.rules.deck import JESTER, WIZARD, Card, Hand, Suit, Trick
from wizard_rules.rules.play import WIZARD_SUIT
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.variant import ClauseIds
from wizard_rules.variants import jarvis


def select_trump_clause(turned_card: Card | None) -> str:
    return "jarvis.no-trump"


def _select_opening_clause(turned_card: Card | None) -> str:
    """Return the clause that specifies how a Jarvis trick starts under `turned_card`."""
    if turned_card is None:
        return "jarvis.last-round"
    if turned_card.suit:
        return "jarvis.turned-suit"
    return "jarvis.wizard-turned" if turned_card is WIZARD else "jarvis.jester-turned"


def select_legal_card_clauses(
    rules: RuleSet, hand: Hand, trick: Trick, turned_card: Card | None
) -> ClauseIds:
    """Return the clauses that determine which cards of `hand` may be played to `trick`."""
    opening = jarvis.find_opening_card(rules, turned_card)
    clauses = select_suit_clauses(trick, turned_card)
    if (trick[-1] if trick else opening) is JESTER:
        return clauses
    suit = jarvis.find_trick_suit(opening, trick)
    if suit == WIZARD_SUIT and WIZARD in hand:
        return ("jarvis.wizard-forced", *clauses)
    if suit and any(card.suit == suit for card in hand):
        return (*clauses, "jarvis.follow") if JESTER in trick else ("jarvis.follow", *clauses)
    return clauses if suit in (None, WIZARD_SUIT) else ("play.void", *clauses)


def select_revoke_clause(suit: str | None) -> str:
    return "jarvis.wizard-forced" if suit == WIZARD_SUIT else "jarvis.follow"


def select_suit_clauses(trick: Trick, turned_card: Card | None) -> ClauseIds:
    """Return the clauses that determine the suit of `trick`.

    The clauses of special cards that could change the suit come first, and the clause for
    `turned_card` comes last.
    """
    cards = (turned_card, *trick)
    cards_before_wizards = {
        previous_card for previous_card, card in pairwise(cards) if card is WIZARD
    }
    applicability_by_clause = {
        "jarvis.jesters": cards.count(JESTER) > 1,
        "jarvis.wizard-suit": JESTER in cards_before_wizards,
        "jarvis.jester-changes": JESTER in trick,
        "jarvis.wizard-credit": bool(cards_before_wizards - {JESTER}),
    }
    return (
        *(clause for clause, is_applicable in applicability_by_clause.items() if is_applicable),
        _select_opening_clause(turned_card),
    )


def _select_special_card_clause(trick: Trick, turned_card: Card | None, card_index: int) -> str:
    if trick[card_index] is WIZARD:
        if trick.index(WIZARD) < card_index:
            return "jarvis.later-wizards"
        return "jarvis.wizard-double" if turned_card is WIZARD else "jarvis.wizard-credit"
    if trick.count(JESTER) == len(trick):
        return "jarvis.only-jesters"
    return "jarvis.last-jester" if card_index == len(trick) - 1 else "jarvis.jester-changes"


def iter_deciding_clauses(
    rules: RuleSet, trick: Trick, trump: Suit | None, turned_card: Card | None
) -> Iterator[str]:
    """Yield, for each card of `trick`, the clause that decides the card's credits."""
    credits = jarvis.trick_credits(rules, trick, trump, turned_card)
    opening = jarvis.find_opening_card(rules, turned_card)
    eligible_cards, suit = (
        jarvis.select_live_cards(opening, trick),
        jarvis.find_trick_suit(opening, trick),
    )
    final_suit_cards = [card for card in eligible_cards if card.suit == suit]
    for card_index, card in enumerate(trick):
        if card.suit is None:
            yield _select_special_card_clause(trick, turned_card, card_index)
        elif card not in eligible_cards:
            yield _select_opening_clause(turned_card) if card_index == 0 else "jarvis.negation"
        elif suit == WIZARD_SUIT:
            is_suit_unchanged = opening is WIZARD and JESTER not in trick[:-1]
            yield "jarvis.wizard-turned" if is_suit_unchanged else "jarvis.wizard-suit"
        elif WIZARD in trick and (
            credits[card_index] or (rules.wizard == "takes" and card in final_suit_cards)
        ):
            yield "jarvis.wizard-beside"
        elif not final_suit_cards:
            yield "jarvis.empty-trick"
        else:
            yield (
                "deck.rank-order"
                if card in final_suit_cards and not credits[card_index]
                else "jarvis.highest"
            )
