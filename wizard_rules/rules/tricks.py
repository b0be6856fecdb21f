"""The winner of a trick, as specified in spec/tricks.md."""

from wizard_rules.rules.deck import JESTER, WIZARD, Suit, Trick, find_highest_card
from wizard_rules.rules.play import suit_to_follow


def trick_winner(trick: Trick, trump: Suit | None) -> int:
    """Return the index of the card that wins `trick`.

    The first Wizard wins, else the highest card of `trump`, else the highest card of the suit led.
    In a trick of only Jesters, the first Jester wins.

    Clauses: trick.first-wizard, trick.highest-trump, trick.highest-led, trick.jester-loses,
    trick.only-jesters
    """
    if WIZARD in trick:
        return trick.index(WIZARD)
    winning_card = (
        find_highest_card(trick, trump) or find_highest_card(trick, suit_to_follow(trick)) or JESTER
    )
    return trick.index(winning_card)


def assign_single_credit(winner_index: int, player_count: int) -> tuple[int, ...]:
    """Return `player_count` credit values: 1 at `winner_index` and 0 at every other index.

    Clauses: trick.one-winner
    """
    credits = [0] * player_count
    credits[winner_index] = 1
    return tuple(credits)
