"""Select the clauses that decide a classic result, ordered from most to least specific."""

from collections.abc import Iterator

from wizard_rules.rules.deck import JESTER, WIZARD, Card, Hand, Suit, Trick
from wizard_rules.rules.play import suit_to_follow
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.tricks import trick_winner
from wizard_rules.rules.variant import ClauseIds


def select_trump_clause(turned_card: Card | None) -> str:
    """Return the clause that determines trump for `turned_card`."""
    if turned_card is None:
        return "trump.last-round"
    if turned_card.suit:
        return "trump.turned-suit"
    return "trump.wizard-turned" if turned_card is WIZARD else "trump.jester-turned"


def select_legal_card_clauses(
    rules: RuleSet, hand: Hand, trick: Trick, turned_card: Card | None
) -> ClauseIds:
    """Return the clauses that determine which cards of `hand` may be played to `trick`."""
    if not trick:
        return ("play.any-lead",)
    clauses: ClauseIds = ()
    suit = suit_to_follow(trick)
    if trick[0] is JESTER:
        if len(trick) > 1 and not trick[1].suit:
            clauses = ("play.jesters-led",)
        if suit or WIZARD not in trick:
            clauses += ("play.jester-led",)
    if suit is None:
        return (*clauses, "play.wizard-led") if WIZARD in trick else clauses
    if WIZARD in trick:
        clauses += ("play.wizard-later",)
    if any(card.suit not in (suit, None) for card in trick):
        clauses += ("play.suit-led",)
    if any(card.suit == suit for card in hand):
        return (*clauses, "play.follow-suit")
    return ("play.void", *clauses)


def select_revoke_clause(suit: str | None) -> str:
    return "play.follow-suit"


def select_suit_clauses(trick: Trick, turned_card: Card | None) -> ClauseIds:
    """Return no clauses, because each card's deciding clause already covers the suit led."""
    return ()


def iter_deciding_clauses(
    rules: RuleSet, trick: Trick, trump: Suit | None, turned_card: Card | None
) -> Iterator[str]:
    """Yield, for each card of `trick`, the clause that decides whether the card wins."""
    winning_card = trick[trick_winner(trick, trump)]
    if winning_card.suit:
        winning_clause = (
            "trick.highest-trump" if winning_card.suit == trump else "trick.highest-led"
        )
    else:
        winning_clause = "trick.first-wizard" if winning_card is WIZARD else "trick.only-jesters"
    for card in trick:
        if card is winning_card:
            yield winning_clause
        elif card is JESTER:
            yield "trick.jester-loses"
        else:
            yield "deck.rank-order" if card.suit == winning_card.suit else winning_clause
