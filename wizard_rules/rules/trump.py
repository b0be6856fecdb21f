"""The trump suit, as specified in spec/trump.md."""

from wizard_rules.rules.deck import SUITS, WIZARD, Card, Suit
from wizard_rules.rules.ruleset import RuleSet


def trump_options(rules: RuleSet, turned_card: Card | None) -> tuple[Suit | None, ...]:
    """Return the possible trump suits: the suit of `turned_card`, or any suit for a Wizard.

    None in the result means no trump.

    Clauses: trump.turned-suit, trump.jester-turned, trump.wizard-turned, trump.last-round
    """
    if turned_card is WIZARD and rules.wizard_trump == "dealer":
        return SUITS
    if turned_card is WIZARD and rules.wizard_trump == "any":
        return (None, *SUITS)
    return (turned_card.suit if turned_card else None,)


def can_dealer_choose_trump(options: tuple[Suit | None, ...]) -> bool:
    """Return whether the dealer chooses trump from `options`.

    The dealer chooses only among several suits, and never chooses no trump. In every other case no
    player is asked.

    Clauses: trump.wizard-turned
    """
    return len(options) > 1 and None not in options
