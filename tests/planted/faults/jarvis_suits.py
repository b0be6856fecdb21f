"""Faults in the suit changes of a Jarvis trick, which the kit could mistake for broader faults."""

from attrs import evolve, frozen

from tests.planted.engine import Planted, get_current_hand, get_following_cards
from wizard_rules.rules.deck import JESTER, SUITS, WIZARD, find_highest_card


@frozen
class TrickState:
    """The state of a partially played Jarvis trick."""

    suit: str | None
    is_change_pending: bool
    live_cards: tuple = ()
    cards: tuple = ()


class IncrementalTrickEngine(Planted):
    """A conforming engine that derives the legal cards and the high card one card at a time."""

    def create_initial_state(self, game):
        turned = game.round.turned
        return TrickState(
            "wizard" if turned is WIZARD else turned and turned.suit, turned is JESTER
        )

    def apply_jester(self, state, game):
        return evolve(state, is_change_pending=True)

    def apply_wizard(self, state, game):
        return (
            evolve(state, suit="wizard", is_change_pending=False)
            if state.is_change_pending
            else state
        )

    def apply_ordinary_card(self, state, card):
        if state.is_change_pending:
            return evolve(state, suit=card.suit, is_change_pending=False)
        return evolve(state, suit=state.suit or card.suit, live_cards=(*state.live_cards, card))

    def find_high_card(self, state, game):
        return find_highest_card(state.live_cards, state.suit) if state.suit in SUITS else None

    def compute_trick_state(self, game):
        state = self.create_initial_state(game)
        for card in game.trick:
            if card.suit:
                state = self.apply_ordinary_card(state, card)
            else:
                state = (self.apply_jester if card is JESTER else self.apply_wizard)(state, game)
            state = evolve(state, cards=(*state.cards, card))
        return state

    def get_legal_cards(self, game):
        state = self.compute_trick_state(game)
        must_follow = state.suit in SUITS and not state.is_change_pending
        return get_following_cards(game, state.suit) if must_follow else get_current_hand(game)

    def compute_trick_credits(self, game):
        high_card = self.find_high_card(self.compute_trick_state(game), game)
        return tuple(
            int(card is high_card) if card.suit else credits
            for card, credits in zip(game.trick, super().compute_trick_credits(game), strict=True)
        )


class SecondJesterCancelsTheFirst(IncrementalTrickEngine, clause="jarvis.jesters"):
    def apply_jester(self, state, game):
        return evolve(state, is_change_pending=not state.is_change_pending)


class JesterCannotEndTheSuitThatAWizardSet(
    IncrementalTrickEngine, clause="jarvis.jesters", is_rare=True
):
    def apply_jester(self, state, game):
        is_suit_fixed = state.suit == "wizard" and game.round.turned is not WIZARD
        return state if is_suit_fixed else super().apply_jester(state, game)


class WorthlessWizardLeavesTheSuit(
    IncrementalTrickEngine, clause="jarvis.wizard-suit", is_rare=True
):
    def apply_wizard(self, state, game):
        if WIZARD in state.cards:
            return evolve(state, is_change_pending=False)
        return super().apply_wizard(state, game)


class WizardLeavesTheChangePending(IncrementalTrickEngine, clause="jarvis.wizard-suit"):
    def apply_wizard(self, state, game):
        return state


class WizardAfterATurnedJesterLeavesNoSuit(
    IncrementalTrickEngine, clause="jarvis.wizard-suit", alternative_clause="jarvis.jester-turned"
):
    def apply_wizard(self, state, game):
        return (
            super().apply_wizard(state, game)
            if state.cards
            else evolve(state, is_change_pending=False)
        )


class EveryWizardMakesTheSuitWizard(IncrementalTrickEngine, clause="jarvis.wizard-credit"):
    def apply_wizard(self, state, game):
        return evolve(state, suit="wizard", is_change_pending=False)


class WizardClearsTheSuit(IncrementalTrickEngine, clause="jarvis.wizard-credit"):
    def apply_wizard(self, state, game):
        should_clear_suit = state.suit in SUITS and not state.is_change_pending
        return evolve(state, suit=None) if should_clear_suit else super().apply_wizard(state, game)


class LedWizardGivesTheSuitInTheLastRound(
    IncrementalTrickEngine, clause="jarvis.last-round", max_hand_size=None
):
    def apply_wizard(self, state, game):
        return super().apply_wizard(evolve(state, suit=state.suit or "wizard"), game)


class LastJesterBringsBackTheTurnedSuit(
    IncrementalTrickEngine, clause="jarvis.last-jester", is_rare=True
):
    def find_high_card(self, state, game):
        turned_suit = self.create_initial_state(game).suit
        should_restore_suit = state.is_change_pending and turned_suit in SUITS
        return super().find_high_card(
            evolve(state, suit=turned_suit) if should_restore_suit else state, game
        )


class LastJesterNegatesTheCardBefore(IncrementalTrickEngine, clause="jarvis.last-jester"):
    def find_high_card(self, state, game):
        live_cards = [
            card
            for card in state.live_cards
            if not (state.is_change_pending and card is game.trick[-2])
        ]
        return super().find_high_card(evolve(state, live_cards=live_cards), game)


class NegatedCardEarnsWhenAloneInItsSuit(IncrementalTrickEngine, clause="jarvis.negation"):
    def find_high_card(self, state, game):
        return super().find_high_card(state, game) or super().find_high_card(
            evolve(state, live_cards=game.trick), game
        )


class NegationLastsForTwoCards(IncrementalTrickEngine, clause="jarvis.negation"):
    def apply_ordinary_card(self, state, card):
        is_second_after_jester = state.cards[-2:-1] == (JESTER,) and not state.is_change_pending
        return state if is_second_after_jester else super().apply_ordinary_card(state, card)


class HighCardBeforeAWizardEarnsNothing(IncrementalTrickEngine, clause="jarvis.wizard-beside"):
    def find_high_card(self, state, game):
        high_card = super().find_high_card(state, game)
        return (
            None if high_card and WIZARD in game.trick[game.trick.index(high_card) :] else high_card
        )


class JesterGivesAnEmptyTrickToItsHighestCard(IncrementalTrickEngine, clause="jarvis.empty-trick"):
    def find_high_card(self, state, game):
        high_card = super().find_high_card(state, game)
        if high_card or state.suit not in SUITS or JESTER not in game.trick:
            return high_card
        return max(state.live_cards, key=lambda card: card.rank, default=None)
