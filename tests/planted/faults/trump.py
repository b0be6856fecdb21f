"""Faults in determining the trump suit."""

from tests.planted.engine import Planted
from wizard_rules.rules.deck import JESTER, SUITS, WIZARD


class TurnedJestersColourIsTrump(Planted, clause="trump.jester-turned"):
    def get_trump_options(self, game):
        return ("H",) if game.round.turned is JESTER else super().get_trump_options(game)


class DealerChoosesOnAJester(Planted, clause="trump.jester-turned"):
    def get_trump_options(self, game):
        return SUITS if game.round.turned is JESTER else super().get_trump_options(game)


class JesterKeepsTheLastTrump(Planted, clause="trump.jester-turned"):
    def get_trump_options(self, game):
        uses_previous_trump = game.round.turned is JESTER and game.round.size > 1
        return (
            (getattr(self, "previous_trump", None),)
            if uses_previous_trump
            else super().get_trump_options(game)
        )

    def set_trump(self, game, trump):
        self.previous_trump = trump
        return super().set_trump(game, trump)


class TurnedWizardGivesNoTrump(
    Planted, clause="trump.wizard-turned", suggested_option="wizard-trump=none"
):
    def get_trump_options(self, game):
        return (None,) if game.round.turned is WIZARD else super().get_trump_options(game)


class TurnedWizardGivesAnyTrump(
    Planted, clause="trump.wizard-turned", suggested_option="wizard-trump=any"
):
    def get_trump_options(self, game):
        arbitrary_suit = SUITS[game.hands[0][0].rank % 4]
        return (arbitrary_suit,) if game.round.turned is WIZARD else super().get_trump_options(game)


class FirstPlayerChoosesTrump(Planted, clause="trump.wizard-turned"):
    def get_trump_chooser(self, game):
        return (game.round.dealer + 1) % len(game.hands)


class SixthSeatNeverChoosesTrump(Planted, clause="trump.wizard-turned", is_rare=True):
    def get_trump_chooser(self, game):
        return game.round.dealer % 5


class ChosenDiamondsBecomeHearts(Planted, clause="trump.wizard-turned"):
    def set_trump(self, game, trump):
        is_chosen_diamonds = game.round.turned is WIZARD and trump == "D"
        return super().set_trump(game, "H" if is_chosen_diamonds else trump)


class LastRoundAsksForTrump(Planted, clause="trump.last-round", max_hand_size=10):
    def get_trump_options(self, game):
        return super().get_trump_options(game) if game.round.turned else SUITS


class LastCardDealtIsTrump(Planted, clause="trump.last-round", max_hand_size=10):
    def get_trump_options(self, game):
        return super().get_trump_options(game) if game.round.turned else (game.hands[-1][-1].suit,)


class FirstRoundHasNoTrump(Planted, clause="trump.turned-suit"):
    def get_trump_options(self, game):
        is_first_round_suit = game.round.size == 1 and game.round.turned.suit
        return (None,) if is_first_round_suit else super().get_trump_options(game)


class TurnedJackOfSpadesIsAJester(Planted, clause="trump.turned-suit", is_rare=True):
    def get_trump_options(self, game):
        return (None,) if game.round.turned == "JS" else super().get_trump_options(game)
