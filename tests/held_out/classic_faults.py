"""Faults in a classic round, from the deck to the score."""

import random
from typing import ClassVar

from .engine import JESTER, ORDINARY_CARDS, SPECIAL_CARDS, WIZARD, Engine, get_suit


class ClassicFault(Engine):
    """Base class of engines that play classic and violate their `clause`."""

    RULES: ClassVar = ["classic"]


class DeckHasFiveJestersAndThreeWizards(ClassicFault):
    clause = "deck.cards"

    def create_deck(self):
        return [
            *ORDINARY_CARDS,
            *(WIZARD if card_index > 56 else JESTER for card_index in range(52, 60)),
        ]


class KingAndQueenAreSwapped(ClassicFault):
    clause = "deck.rank-order"

    def get_rank(self, card):
        return "23456789TJKQA".index(card[0])


class DealWrapsAfterFourSeats(ClassicFault):
    clause = "deal.passes-left"

    def get_next_dealer(self):
        return 0 if self.dealer == 3 else super().get_next_dealer()


class ShuffleIsReseededEveryRound(ClassicFault):
    clause = "deal.shuffle"

    def shuffle_deck(self, deck):
        return random.Random(self.table.seed).sample(deck, len(deck))


class LastCardDealtIsTurnedWhenNoneIsLeft(ClassicFault):
    clause = "deal.turn-card"

    def draw_turned_card(self, deck, dealt_count):
        return deck[min(dealt_count, len(deck) - 1)]


class TurnedJesterKeepsTheLastTrump(ClassicFault):
    clause = "trump.jester-turned"

    def determine_trump(self):
        return self.trump if self.turned == JESTER else super().determine_trump()


class NamedTrumpLingersIntoTheLastRound(ClassicFault):
    clause = "trump.last-round"
    chosen_trump = None

    def determine_trump(self):
        if self.turned is None:
            return self.chosen_trump
        trump = super().determine_trump()
        self.chosen_trump = trump if self.turned == WIZARD else None
        return trump


class DealerMustHoldTheSuitNamed(ClassicFault):
    clause = "trump.wizard-turned"

    def is_valid_trump(self, suit):
        held_suits = {get_suit(card) for card in self.hands[self.dealer]} - {None}
        return super().is_valid_trump(suit) and (suit in held_suits or not held_suits)


class DealerBidsFirstAfterNamingTrump(ClassicFault):
    clause = "bid.order"

    def get_first_bidder(self):
        return self.dealer if self.turned == WIZARD else super().get_first_bidder()


class FractionalBidIsAccepted(ClassicFault):
    clause = "bid.range"

    def is_valid_bid(self, bid):
        return 0 <= bid <= self.get_max_bid()


class LastTrickWinnerLeadsTheNextRound(ClassicFault):
    clause = "play.first-lead"

    def get_first_leader(self):
        return self.leader if self.hand_size > 1 else super().get_first_leader()


class JackPassesForAJesterWhenFollowing(ClassicFault):
    clause = "play.follow-suit"

    def is_always_playable(self, card):
        return card[0] in "WJ"


class VoidPlayerMustOvertrump(ClassicFault):
    clause = "play.void"

    def get_legal_cards(self, hand, cards):
        led_suit = self.get_led_suit(cards)
        played_trump_ranks = [
            self.get_rank(card) for card in cards if self.trump and get_suit(card) == self.trump
        ]
        if led_suit is None or not played_trump_ranks or led_suit in map(get_suit, hand):
            return super().get_legal_cards(hand, cards)
        higher_trumps = [
            card
            for card in hand
            if get_suit(card) == self.trump and self.get_rank(card) > max(played_trump_ranks)
        ]
        return [
            card
            for card in hand
            if not higher_trumps or card in higher_trumps or card in SPECIAL_CARDS
        ]


class NobodyFollowsAfterThreeJesters(ClassicFault):
    clause = "play.jesters-led"

    def get_suit_to_follow(self, cards):
        return self.get_led_suit(cards[:3])


class SecondWizardLiftsTheDutyToFollow(ClassicFault):
    clause = "play.wizard-later"

    def get_suit_to_follow(self, cards):
        return None if cards.count(WIZARD) > 1 else super().get_suit_to_follow(cards)


class SeatZeroNeverTakesOverTheLead(ClassicFault):
    clause = "play.winner-leads"

    def get_next_leader(self, trick_credits):
        return super().get_next_leader(trick_credits) or self.leader


class WizardLedLosesToTheNextWizard(ClassicFault):
    clause = "trick.first-wizard"

    def find_winning_position(self, cards):
        return (
            cards.index(WIZARD, 1) if WIZARD in cards[1:] else super().find_winning_position(cards)
        )


class TrumpIsComparedOnlyWithTheFirstRuff(ClassicFault):
    clause = "trick.highest-trump"

    def find_highest_position(self, cards, positions):
        first_card = cards[positions[0]]
        if get_suit(first_card) == self.get_led_suit(cards):
            return super().find_highest_position(cards, positions)
        return max(
            position
            for position in positions
            if self.get_rank(cards[position]) >= self.get_rank(first_card)
        )


class FourJestersGoToTheLast(ClassicFault):
    clause = "trick.only-jesters"

    def find_winning_position(self, cards):
        return 3 if cards == [JESTER] * 4 else super().find_winning_position(cards)


class ExactBidOfOverTenScoresAsTen(ClassicFault):
    clause = "score.exact"

    def compute_points(self, bid, credits):
        return min(super().compute_points(bid, credits), 120)


class MissedZeroBidAlwaysCostsTen(ClassicFault):
    clause = "score.missed"

    def compute_points(self, bid, credits):
        return -10 if bid == 0 and credits else super().compute_points(bid, credits)


class TotalThatReturnsToZeroIsNotStored(ClassicFault):
    clause = "score.totals"

    def compute_total(self, total, points):
        return super().compute_total(total, points) or total


CLASSIC_FAULTS = ClassicFault.__subclasses__()
