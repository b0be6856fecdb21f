"""Faults in the Jarvis variant."""

from typing import ClassVar

from .engine import JESTER, ORDINARY_CARDS, WIZARD, Engine, TrickState, get_suit


class JarvisFault(Engine):
    """Base class of engines that play Jarvis and violate their `clause`."""

    RULES: ClassVar = ["jarvis"]


class DealerIsStillAskedForTrump(JarvisFault):
    clause = "jarvis.no-trump"

    def determine_trump(self):
        if self.turned == WIZARD:
            self.request_trump()


class RightOfSeatZeroIsSeatOne(JarvisFault):
    clause = "jarvis.first-player"

    def get_first_leader(self):
        return abs(self.dealer - 1)


class DoubleWizardTakesTheLead(JarvisFault):
    clause = "jarvis.first-player"

    def get_next_leader(self, trick_credits):
        return trick_credits.index(2) if 2 in trick_credits else self.leader


class TurnedWizardAlwaysAddsThreeBids(JarvisFault):
    clause = "jarvis.bid-range"

    def get_max_bid(self):
        return self.hand_size + (3 if self.turned == WIZARD else 0)


class BidsStopAtTwenty(JarvisFault):
    clause = "jarvis.bid-range"

    def get_max_bid(self):
        return min(super().get_max_bid(), 20)


class ChangedSuitCarriesIntoTheNextTrick(JarvisFault):
    clause = "jarvis.turned-suit"

    def create_trick_state(self):
        return (
            TrickState(self.previous_suit)
            if self.tricks and self.turned in ORDINARY_CARDS
            else super().create_trick_state()
        )

    def finish_trick(self, seat_order, cards):
        final_suit = self.build_trick_state(cards).suit
        super().finish_trick(seat_order, cards)
        self.previous_suit = final_suit


class HighCardMustBeatTheTurnedCard(JarvisFault):
    clause = "jarvis.highest"

    def find_candidate_positions(self, trick_state):
        is_turned_card_competing = (
            self.turned in ORDINARY_CARDS and get_suit(self.turned) == trick_state.suit
        )
        rank_threshold = self.get_rank(self.turned) if is_turned_card_competing else -1
        return [
            position
            for position in super().find_candidate_positions(trick_state)
            if self.get_rank(trick_state.cards[position]) > rank_threshold
        ]


class SuitThatReturnsHasLostItsEarlierCards(JarvisFault):
    """A suit change permanently negates the cards of the previous suit."""

    clause = "jarvis.highest"

    def apply_ordinary_card(self, trick_state):
        previous_suit = trick_state.suit
        super().apply_ordinary_card(trick_state)
        if previous_suit and trick_state.suit != previous_suit:
            trick_state.negated_positions |= {
                position
                for position, card in enumerate(trick_state.cards)
                if get_suit(card) == previous_suit
            }


class OldSuitMustBeFollowedAfterAJester(JarvisFault):
    clause = "jarvis.jester-changes"

    def get_suit_to_follow(self, cards):
        return self.build_trick_state(cards).suit


class OnlyTheLatestNegationIsRemembered(JarvisFault):
    clause = "jarvis.negation"

    def negate_last_card(self, trick_state):
        trick_state.negated_positions = {len(trick_state.cards) - 1}


class JestersInARowCancel(JarvisFault):
    clause = "jarvis.jesters"

    def apply_jester(self, trick_state):
        trick_state.is_change_pending = not trick_state.is_change_pending


class JesterCannotUndoAChangeToWizard(JarvisFault):
    clause = "jarvis.jesters"

    def apply_jester(self, trick_state):
        trick_state.is_change_pending = trick_state.suit != WIZARD or self.turned == WIZARD


class LastJesterLeavesItsChangeForTheNextTrick(JarvisFault):
    clause = "jarvis.last-jester"

    def create_trick_state(self):
        trick_state = super().create_trick_state()
        if self.tricks and self.tricks[-1][-1] == JESTER:
            trick_state.is_change_pending = True
        return trick_state


class OnlyJestersEarnNothingInTheLastRound(JarvisFault):
    clause = "jarvis.only-jesters"

    def should_credit_first_jester(self):
        return self.turned not in (JESTER, None)


class SecondWizardEarnsOneUnderATurnedWizard(JarvisFault):
    clause = "jarvis.later-wizards"

    def compute_trick_credits(self, trick_state):
        trick_credits = super().compute_trick_credits(trick_state)
        if self.turned == WIZARD and trick_state.cards.count(WIZARD) > 1:
            trick_credits[trick_state.cards.index(WIZARD, trick_state.cards.index(WIZARD) + 1)] = 1
        return trick_credits


class WorthlessWizardKeepsTheOldSuit(JarvisFault):
    clause = "jarvis.wizard-suit"

    def apply_wizard(self, trick_state):
        if trick_state.cards.count(WIZARD) == 1:
            super().apply_wizard(trick_state)
        trick_state.is_change_pending = False


class TurnedJesterActsOnlyInTheFirstTrick(JarvisFault):
    clause = "jarvis.jester-turned"

    def create_trick_state(self):
        return (
            TrickState(None)
            if self.turned == JESTER and self.tricks
            else super().create_trick_state()
        )


class WizardLosesItsDoubleWhenTheSuitChanges(JarvisFault):
    clause = "jarvis.wizard-double"

    def get_wizard_credits(self, trick_state):
        return super().get_wizard_credits(trick_state) if trick_state.suit == WIZARD else 1


class WizardLedInTheLastRoundSetsTheSuit(JarvisFault):
    clause = "jarvis.last-round"

    def apply_wizard(self, trick_state):
        if trick_state.is_change_pending or trick_state.suit is None:
            trick_state.suit, trick_state.is_change_pending = WIZARD, False


class CreditsStopAtTheHandSize(JarvisFault):
    clause = "score.credits"

    def add_credits(self, trick_credits):
        super().add_credits(trick_credits)
        self.credits = [min(credits, self.hand_size) for credits in self.credits]


JARVIS_FAULTS = JarvisFault.__subclasses__()
