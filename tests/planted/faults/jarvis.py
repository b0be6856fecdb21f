"""Incorrect implementations of Jarvis that match no rule option."""

from itertools import pairwise

from tests.planted.engine import (
    Planted,
    find_first_suit,
    find_last_index,
    get_current_hand,
    get_following_cards,
)
from wizard_rules.rules.deck import JESTER, SUITS, WIZARD, find_highest_card
from wizard_rules.variants import jarvis


def get_trick_suit(game):
    return jarvis.find_trick_suit(game.round.turned, game.trick)


def get_live_cards(game):
    return jarvis.select_live_cards(game.round.turned, game.trick)


class CustomHighCardEngine(Planted):
    """An engine with correct Wizard and Jester credits, whose subclasses select the high card."""

    def compute_trick_credits(self, game):
        high_card = self.find_high_card(game)
        return tuple(
            int(card is high_card) if card.suit else credits
            for card, credits in zip(game.trick, super().compute_trick_credits(game), strict=True)
        )


class NothingIsNegated(CustomHighCardEngine, clause="jarvis.negation"):
    def find_high_card(self, game):
        is_first_negated = game.round.turned is JESTER
        return find_highest_card(game.trick[is_first_negated:], get_trick_suit(game))


class NegationSparesAnUnchangedSuit(CustomHighCardEngine, clause="jarvis.negation"):
    def find_high_card(self, game):
        turned = game.round.turned
        is_suit_unchanged = turned and turned.suit == get_trick_suit(game)
        return find_highest_card(
            game.trick if is_suit_unchanged else get_live_cards(game), get_trick_suit(game)
        )


class OnlyTheLatestNegationLasts(CustomHighCardEngine, clause="jarvis.negation", is_rare=True):
    def find_high_card(self, game):
        negated_cards = [
            card for card in game.trick if card.suit and card not in get_live_cards(game)
        ]
        restored_cards = [card for card in negated_cards[:-1] if card is not game.trick[0]]
        return find_highest_card(get_live_cards(game) + restored_cards, get_trick_suit(game))


class JesterKillsEarlierCards(CustomHighCardEngine, clause="jarvis.jester-changes"):
    def find_high_card(self, game):
        earlier_cards = game.trick[:-1]
        excluded_cards = (
            earlier_cards[: find_last_index(earlier_cards, JESTER)]
            if JESTER in earlier_cards
            else ()
        )
        return find_highest_card(
            [card for card in get_live_cards(game) if card not in excluded_cards],
            get_trick_suit(game),
        )


class JesterLeavesTheSuit(CustomHighCardEngine, clause="jarvis.jester-changes"):
    def find_high_card(self, game):
        turned = game.round.turned
        return find_highest_card(
            get_live_cards(game), (turned and turned.suit) or get_trick_suit(game)
        )


class OnlyTheFirstJesterActs(CustomHighCardEngine, clause="jarvis.jesters"):
    def find_high_card(self, game):
        turned, trick = game.round.turned, list(game.trick)
        while trick.count(JESTER) > 1:
            del trick[find_last_index(trick, JESTER)]
        return find_highest_card(
            jarvis.select_live_cards(turned, trick), jarvis.find_trick_suit(turned, trick)
        )


class LastJesterClearsTheSuit(CustomHighCardEngine, clause="jarvis.last-jester"):
    def find_high_card(self, game):
        return (
            None
            if game.trick[-1] is JESTER
            else find_highest_card(get_live_cards(game), get_trick_suit(game))
        )


class WizardAfterJesterLeavesTheSuit(CustomHighCardEngine, clause="jarvis.wizard-suit"):
    def find_high_card(self, game):
        trick = list(game.trick)
        while (JESTER, WIZARD) in (adjacent_pairs := list(pairwise(trick))):
            del trick[adjacent_pairs.index((JESTER, WIZARD))]
        return find_highest_card(
            get_live_cards(game), jarvis.find_trick_suit(game.round.turned, trick)
        )


class FirstCardGivesTheSuit(CustomHighCardEngine, clause="jarvis.turned-suit"):
    def find_high_card(self, game):
        turned = game.round.turned
        initial_card = None if turned and turned.suit else turned
        return find_highest_card(
            get_live_cards(game), jarvis.find_trick_suit(initial_card, game.trick)
        )


class TurnedJesterNegatesNothing(CustomHighCardEngine, clause="jarvis.jester-turned"):
    def find_high_card(self, game):
        return find_highest_card(jarvis.select_live_cards(None, game.trick), get_trick_suit(game))


class TurnedCardCompetes(CustomHighCardEngine, clause="jarvis.turned-suit"):
    def find_high_card(self, game):
        return find_highest_card(
            [*get_live_cards(game), *filter(None, [game.round.turned])], get_trick_suit(game)
        )


class JarvisAceIsLow(CustomHighCardEngine, clause="deck.rank-order", rules="jarvis"):
    def find_high_card(self, game):
        candidate_cards = [
            card for card in get_live_cards(game) if card.suit == get_trick_suit(game)
        ]
        return max(candidate_cards, key=lambda card: card.rank % 14, default=None)


class JarvisSixOfHeartsBeatsItsSeven(
    CustomHighCardEngine, clause="deck.rank-order", rules="jarvis", is_rare=True
):
    def find_high_card(self, game):
        candidate_cards = [
            card for card in get_live_cards(game) if card.suit == get_trick_suit(game)
        ]
        return max(
            candidate_cards, key=lambda card: 7.5 if card == "6H" else card.rank, default=None
        )


class CustomCreditsEngine(Planted):
    """An engine whose subclasses override the credits of individual cards."""

    def compute_trick_credits(self, game):
        return tuple(
            self.compute_card_credits(game, index, credits)
            for index, credits in enumerate(super().compute_trick_credits(game))
        )


class WizardIsNeverDoubled(CustomCreditsEngine, clause="jarvis.wizard-double"):
    def compute_card_credits(self, game, index, credits):
        return min(credits, 1)


class WizardAfterJesterIsNotDoubled(
    CustomCreditsEngine, clause="jarvis.wizard-double", is_rare=True
):
    def compute_card_credits(self, game, index, credits):
        return min(credits, 1) if game.trick[index - 1 : index] == (JESTER,) else credits


class WizardAfterJesterIsDoubled(CustomCreditsEngine, clause="jarvis.wizard-credit"):
    def compute_card_credits(self, game, index, credits):
        return 2 if credits and game.trick[index - 1 : index + 1] == (JESTER, WIZARD) else credits


class JesterNegatesAWizard(CustomCreditsEngine, clause="jarvis.wizard-credit"):
    def compute_card_credits(self, game, index, credits):
        return 0 if game.trick[index - 1 : index + 1] == (JESTER, WIZARD) else credits


class FourthWizardEarns(CustomCreditsEngine, clause="jarvis.later-wizards", is_rare=True):
    def compute_card_credits(self, game, index, credits):
        return credits + (game.trick[index] is WIZARD and game.trick[:index].count(WIZARD) == 3)


class OnlyJestersEarnNothing(
    CustomCreditsEngine,
    clause="jarvis.only-jesters",
    is_rare=True,
    suggested_option="only-jesters=nobody",
):
    def compute_card_credits(self, game, index, credits):
        return 0 if game.trick[index] is JESTER else credits


class OnlyJestersEarnUnderATurnedJester(
    CustomCreditsEngine, clause="jarvis.only-jesters", is_rare=True
):
    def compute_card_credits(self, game, index, credits):
        return int(index == 0) if set(game.trick) == {JESTER} else credits


class EmptyTrickGoesToTheFirstPlayer(Planted, clause="jarvis.empty-trick"):
    def compute_trick_credits(self, game):
        credits = super().compute_trick_credits(game)
        is_empty_trick = (
            not any(credits)
            and game.trick[0] in get_live_cards(game)
            and get_trick_suit(game) in SUITS
        )
        return (1, *credits[1:]) if is_empty_trick else credits


class PendingChangeStillBinds(Planted, clause="jarvis.jester-changes"):
    def get_legal_cards(self, game):
        is_change_pending = game.trick[-1:] == (JESTER,) and get_trick_suit(game) in SUITS
        return (
            get_following_cards(game, get_trick_suit(game))
            if is_change_pending
            else super().get_legal_cards(game)
        )


class ChangedSuitDoesNotBind(Planted, clause="jarvis.jester-changes"):
    def get_legal_cards(self, game):
        return get_current_hand(game) if JESTER in game.trick else super().get_legal_cards(game)


class NoSuitBindsInTheLastRound(Planted, clause="jarvis.last-round", max_hand_size=10):
    def get_legal_cards(self, game):
        return super().get_legal_cards(game) if game.round.turned else get_current_hand(game)


class TurnedWizardForcesTheSuitLed(Planted, clause="jarvis.wizard-turned"):
    def get_legal_cards(self, game):
        if game.round.turned is WIZARD and JESTER not in game.trick:
            return get_following_cards(game, find_first_suit(game.trick))
        return super().get_legal_cards(game)


class JarvisDealerChoosesTrump(Planted, clause="jarvis.no-trump"):
    def get_trump_options(self, game):
        return SUITS if game.round.turned is WIZARD else (None,)


class DealersLeftPlaysFirst(Planted, clause="jarvis.first-player"):
    def get_next_player(self, game):
        return game.seat if game.trick else game.round.dealer + 1


class EarnerPlaysFirstNext(Planted, clause="jarvis.first-player"):
    def get_next_leader(self, game, credits):
        return credits.index(max(credits)) if any(credits) else game.seat


class JarvisDealerBidsFirst(Planted, clause="jarvis.first-bidder"):
    def get_next_bidder(self, game):
        return game.round.dealer if set(game.round.bids) == {None} else game.seat


class DoubleCreditsCannotBeBid(
    Planted, clause="jarvis.bid-range", suggested_option="highest-bid=hand-size"
):
    def get_legal_bids(self, game):
        return game.moves[: game.round.size + 1]


class FourDoubleCreditsCanBeBid(Planted, clause="jarvis.bid-range", max_hand_size=4):
    def get_legal_bids(self, game):
        hand_size = game.round.size
        return (
            tuple(range(hand_size + min(hand_size, 4) + 1))
            if game.round.turned is WIZARD
            else game.moves
        )


class CreditsStopAtTheHandSize(Planted, clause="score.credits", rules="jarvis"):
    def get_round_credits(self, game):
        return tuple(min(credits, game.round.size) for credits in game.credits)
