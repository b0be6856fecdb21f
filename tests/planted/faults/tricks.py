"""Faults in determining the winner of a classic trick."""

from tests.planted.engine import Planted, find_first_suit, find_last_index
from wizard_rules.rules.deck import JESTER, WIZARD, find_highest_card
from wizard_rules.rules.tricks import trick_winner


class CustomRankEngine(Planted):
    """An engine that selects the correct winning suit, but orders its cards by `get_rank`."""

    def find_winner_index(self, game):
        trick, expected_index = game.trick, super().find_winner_index(game)
        if not (suit := trick[expected_index].suit):
            return expected_index
        candidate_cards = [card for card in trick if card.suit == suit]
        return trick.index(max(candidate_cards, key=lambda card: self.get_rank(game, card)))


class LastWizardWins(Planted, clause="trick.first-wizard"):
    def find_winner_index(self, game):
        return (
            find_last_index(game.trick, WIZARD)
            if WIZARD in game.trick
            else super().find_winner_index(game)
        )


class FourthWizardWins(Planted, clause="trick.first-wizard", is_rare=True):
    def find_winner_index(self, game):
        has_four_wizards = game.trick.count(WIZARD) == 4
        return (
            find_last_index(game.trick, WIZARD)
            if has_four_wizards
            else super().find_winner_index(game)
        )


class LedWizardIsReadAsNone(Planted, clause="trick.first-wizard"):
    def find_winner_index(self, game):
        if game.trick[0] is WIZARD:
            return trick_winner((JESTER, *game.trick[1:]), game.round.trump)
        return super().find_winner_index(game)


class AceOfTrumpsBeatsAWizard(Planted, clause="trick.first-wizard"):
    def find_winner_index(self, game):
        trump_ace = f"A{game.round.trump}"
        return (
            game.trick.index(trump_ace)
            if trump_ace in game.trick
            else super().find_winner_index(game)
        )


class SixthCardsWizardIsMissed(Planted, clause="trick.first-wizard", is_rare=True):
    def find_winner_index(self, game):
        if game.trick[5:] == (WIZARD,):
            return trick_winner(game.trick[:5], game.round.trump)
        return super().find_winner_index(game)


class LastJesterWins(Planted, clause="trick.only-jesters", is_rare=True):
    def find_winner_index(self, game):
        return (
            len(game.trick) - 1 if set(game.trick) == {JESTER} else super().find_winner_index(game)
        )


class NobodyWinsOnlyJesters(Planted, clause="trick.only-jesters", is_rare=True):
    def find_winner_index(self, game):
        return None if set(game.trick) == {JESTER} else super().find_winner_index(game)


class SecondOfFourJestersWins(Planted, clause="trick.only-jesters", is_rare=True):
    def find_winner_index(self, game):
        return 1 if game.trick == (JESTER,) * 4 else super().find_winner_index(game)


class LedJesterWinsUnlessTrumped(Planted, clause="trick.jester-loses"):
    def find_winner_index(self, game):
        expected_index = super().find_winner_index(game)
        is_non_trump_winner = game.trick[expected_index].suit not in (None, game.round.trump)
        return 0 if game.trick[0] is JESTER and is_non_trump_winner else expected_index


class TwoLedJestersWin(Planted, clause="trick.jester-loses", is_rare=True):
    def find_winner_index(self, game):
        expected_index = super().find_winner_index(game)
        return (
            0
            if game.trick[:2] == (JESTER, JESTER) and game.trick[expected_index].suit
            else expected_index
        )


class JesterIsTrumpWhenThereIsNone(Planted, clause="trick.jester-loses"):
    def find_winner_index(self, game):
        if game.round.trump is None and JESTER in game.trick and WIZARD not in game.trick:
            return game.trick.index(JESTER)
        return super().find_winner_index(game)


class SecondCardWinsAfterLedJester(
    Planted, clause="trick.highest-led", alternative_clause="deck.rank-order"
):
    def find_winner_index(self, game):
        trick, expected_index = game.trick, super().find_winner_index(game)
        if trick[0] is JESTER and trick[expected_index].suit not in (None, game.round.trump):
            return next(index for index, card in enumerate(trick) if card.suit)
        return expected_index


class SuitLedBeatsAnEarlierTrump(Planted, clause="trick.highest-trump"):
    def find_winner_index(self, game):
        expected_index, highest_led_card = (
            super().find_winner_index(game),
            find_highest_card(game.trick, find_first_suit(game.trick)),
        )
        return (
            max(expected_index, game.trick.index(highest_led_card))
            if game.trick[expected_index].suit
            else expected_index
        )


class TrumpIsIgnored(Planted, clause="trick.highest-trump"):
    def find_winner_index(self, game):
        return trick_winner(game.trick, None)


class ClubsAsTrumpAreReadAsNone(Planted, clause="trick.highest-trump"):
    def find_winner_index(self, game):
        return (
            trick_winner(game.trick, None)
            if game.round.trump == "C"
            else super().find_winner_index(game)
        )


class TwoOfHeartsCannotTrumpAnAce(Planted, clause="trick.highest-trump", is_rare=True):
    def find_winner_index(self, game):
        trick, expected_index = game.trick, super().find_winner_index(game)
        highest_led_card = find_highest_card(trick, find_first_suit(trick))
        return (
            trick.index(highest_led_card)
            if trick[expected_index] == "2H" and highest_led_card.rank == 14
            else expected_index
        )


class HighestRankOfAnySuitWins(Planted, clause="trick.highest-led"):
    def find_winner_index(self, game):
        trick, expected_index = game.trick, super().find_winner_index(game)
        if trick[expected_index].suit in (None, game.round.trump):
            return expected_index
        return trick.index(max(trick, key=lambda card: card.rank))


class EqualRankOffSuitWins(Planted, clause="trick.highest-led"):
    def find_winner_index(self, game):
        trick, expected_index = game.trick, super().find_winner_index(game)
        if trick[expected_index].suit in (None, game.round.trump):
            return expected_index
        return max(
            index for index, card in enumerate(trick) if card.rank == trick[expected_index].rank
        )


class SpadesAreTrumpWhenThereIsNone(Planted, clause="trick.highest-led"):
    def find_winner_index(self, game):
        return trick_winner(game.trick, game.round.trump or "S")


class AceIsLow(CustomRankEngine, clause="deck.rank-order"):
    def get_rank(self, game, card):
        return card.rank % 14


class RanksAreComparedAsText(CustomRankEngine, clause="deck.rank-order"):
    def get_rank(self, game, card):
        return card[0]


class FirstTrumpWins(CustomRankEngine, clause="trick.highest-trump"):
    def get_rank(self, game, card):
        return card.suit == game.round.trump or card.rank


class JackOfDiamondsBeatsItsQueen(CustomRankEngine, clause="deck.rank-order", is_rare=True):
    def get_rank(self, game, card):
        return 12.5 if card == "JD" else card.rank


class TwoOfSpadesOvertrumpsTheThree(CustomRankEngine, clause="deck.rank-order", is_rare=True):
    def get_rank(self, game, card):
        is_trumping = game.round.trump == "S" != find_first_suit(game.trick)
        return 3.5 if card == "2S" and is_trumping else card.rank


class NineAndTenOfClubsAreEqual(CustomRankEngine, clause="deck.rank-order", is_rare=True):
    def get_rank(self, game, card):
        return 9 if card == "TC" else card.rank


class FifthCardOfFiveIsIgnored(Planted, clause="trick.one-winner", is_rare=True):
    def find_winner_index(self, game):
        if len(game.trick) == 5:
            return trick_winner(game.trick[:4], game.round.trump)
        return super().find_winner_index(game)


class PositionIsUsedAsTheSeat(Planted, clause="trick.one-winner"):
    def order_by_seat(self, game, earned):
        return earned
