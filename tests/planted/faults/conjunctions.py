"""Faults that need a card pattern and two of: the leader, the trick's index and the round."""

from tests.planted.engine import (
    Planted,
    find_first_suit,
    find_last_index,
)
from wizard_rules.rules.deck import DECK, JESTER, WIZARD
from wizard_rules.rules.tricks import trick_winner


def get_trick_index(game):
    return game.round.size - max(map(len, game.hands)) - (len(game.trick) == len(game.hands))


def count_later_rounds(game):
    return len(DECK) // len(game.hands) - game.round.size


def get_leader_offset(game):
    """Return the clockwise offset of the leader of the current trick from the dealer."""
    return (game.seat - len(game.trick) - game.round.dealer) % len(game.hands)


class SecondWizardWinsTheFirstTrickOfTheLastRound(
    Planted, clause="trick.first-wizard", is_rare=True, max_hand_size=None
):
    def find_winner_index(self, game):
        is_first_trick = not count_later_rounds(game) and get_trick_index(game) == 0
        specials = [card for card in game.trick if not card.suit]
        if is_first_trick and game.trick[0] is WIZARD and specials == [WIZARD, WIZARD]:
            return find_last_index(game.trick, WIZARD)
        return super().find_winner_index(game)


class WizardAfterALedJesterIsMissedWhenTheDealerLeadsInRoundTwo(
    Planted, clause="trick.first-wizard", is_rare=True
):
    def find_winner_index(self, game):
        is_dealer_leading = game.round.size == 2 and get_leader_offset(game) == 0
        if (
            is_dealer_leading
            and game.trick[:2] == (JESTER, WIZARD)
            and all(card.suit for card in game.trick[2:])
        ):
            return trick_winner((JESTER, JESTER, *game.trick[2:]), game.round.trump)
        return super().find_winner_index(game)


class LastJesterWinsWhenTheDealerLeadsTheSecondTrick(
    Planted, clause="trick.only-jesters", is_rare=True, max_hand_size=None
):
    def find_winner_index(self, game):
        is_dealer_leading = get_trick_index(game) == 1 and get_leader_offset(game) == 0
        if is_dealer_leading and game.round.size > 2 and set(game.trick) == {JESTER}:
            return len(game.trick) - 1
        return super().find_winner_index(game)


class TwoLedJestersWinTheLastTrickOfTheGame(
    Planted, clause="trick.jester-loses", is_rare=True, max_hand_size=None
):
    def find_winner_index(self, game):
        is_last_trick = not count_later_rounds(game) and not any(game.hands)
        is_suit_deciding = WIZARD not in game.trick and find_first_suit(game.trick)
        if is_last_trick and is_suit_deciding and game.trick[:2] == (JESTER, JESTER):
            return 0
        return super().find_winner_index(game)


class TrumpAfterALedJesterIsIgnoredInTheThirdTrickOfThePenultimateRound(
    Planted, clause="trick.highest-trump", is_rare=True, max_hand_size=None
):
    def find_winner_index(self, game):
        is_third_trick = count_later_rounds(game) == 1 and get_trick_index(game) == 2
        if is_third_trick and game.trick[0] is JESTER:
            return trick_winner(game.trick, None)
        return super().find_winner_index(game)
