"""Play order and legal cards, as specified in spec/play.md."""

from collections.abc import Sequence

from wizard_rules.rules.deck import JESTER, WIZARD, Card, Hand, Suit, Trick
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.seats import get_left_seat

WIZARD_SUIT = "wizard"
"""The fifth suit, which consists of the Wizards and exists only in Jarvis."""


def first_player(rules: RuleSet, dealer: int, player_count: int) -> int:
    """Return the seat that leads the round's first trick: the seat to the left of `dealer`.

    Clauses: play.first-lead
    """
    return get_left_seat(dealer, player_count)


def next_leader(rules: RuleSet, leader: int, credits: Sequence[int]) -> int:
    """Return the seat that leads the next trick: the seat that won, according to `credits`.

    Clauses: play.winner-leads
    """
    return credits.index(1)


def suit_to_follow(trick: Trick) -> Suit | None:
    """Return the suit of the first card of `trick` that is not a Jester.

    Return None if that card is a Wizard, or if `trick` has no such card.

    Clauses: play.any-lead, play.suit-led, play.jester-led, play.jesters-led, play.wizard-led,
    play.wizard-later
    """
    for card in trick:
        if card is not JESTER:
            return card.suit
    return None


def select_playable_cards(hand: Hand, suit: str | None) -> Hand:
    """Return the cards of `hand` that may be played when `suit` must be followed.

    A player who holds `suit` must play that suit, a Wizard or a Jester. Any other player may play
    any card.

    Clauses: play.follow-suit, play.void, play.special-any-time, play.no-suit
    """
    if suit is None:
        return hand
    playable_cards, has_suit = [], suit == WIZARD_SUIT and WIZARD in hand
    for card in hand:
        if card.suit == suit:
            playable_cards.append(card)
            has_suit = True
        elif card.suit is None:
            playable_cards.append(card)
    return tuple(playable_cards) if has_suit else hand


def legal_cards(
    rules: RuleSet,
    player_count: int,
    hand: Hand,
    trick: Trick,
    trump: Suit | None,
    turned_card: Card | None,
) -> Hand:
    """Return the cards of `hand` that may be played to `trick`, following the suit led.

    `trump` does not affect the result.
    """
    return select_playable_cards(hand, suit_to_follow(trick))
