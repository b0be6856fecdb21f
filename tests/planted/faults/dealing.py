"""Faults in the deck, the shuffle and the deal."""

from random import Random

from attrs import evolve

from tests.planted.engine import Planted
from wizard_rules.rules.deck import DECK, JESTER, WIZARD, Card

OWN_DEALS_OPTIONS = {"required_capabilities": "own_deals", "max_hand_size": None}


class DeckHasSixtyFourCards(Planted, clause="deck.cards", **OWN_DEALS_OPTIONS):
    def shuffled_deck(self, seed, round_index):
        return Random(f"{seed} {round_index}").sample(DECK + (WIZARD, JESTER) * 2, 64)[:60]


class FifthWizardForAJester(Planted, clause="deck.cards", **OWN_DEALS_OPTIONS):
    def shuffled_deck(self, seed, round_index):
        deck = super().shuffled_deck(seed, round_index)
        deck[deck.index(JESTER)] = WIZARD
        return deck


class SevenOfHeartsTwice(Planted, clause="deck.cards", **OWN_DEALS_OPTIONS):
    def shuffled_deck(self, seed, round_index):
        return [
            Card("7H") if card == "7D" else card
            for card in super().shuffled_deck(seed, round_index)
        ]


class LastSeatIsACardShortInRoundFive(Planted, clause="deal.equal-hands", **OWN_DEALS_OPTIONS):
    def deal_round(self, table, dealer, hand_size, round_index):
        deal = super().deal_round(table, dealer, hand_size, round_index)
        if hand_size == 5:
            return evolve(deal, hands=(*deal.hands[:-1], deal.hands[-1][:-1]))
        return deal


class TurnedCardStaysInAHand(Planted, clause="deal.turned-aside", **OWN_DEALS_OPTIONS):
    def deal_round(self, table, dealer, hand_size, round_index):
        deal = super().deal_round(table, dealer, hand_size, round_index)
        return evolve(deal, turned=deal.turned and deal.hands[dealer][-1])


class NoCardIsTurnedFromTheLastFew(Planted, clause="deal.turn-card", **OWN_DEALS_OPTIONS):
    def deal_round(self, table, dealer, hand_size, round_index):
        deal = super().deal_round(table, dealer, hand_size, round_index)
        return evolve(deal, turned=None) if (hand_size + 1) * table.players == 60 else deal


class DeckIsShuffledOnceAGame(Planted, clause="deal.shuffle", **OWN_DEALS_OPTIONS):
    def shuffled_deck(self, seed, round_index):
        return super().shuffled_deck(seed, 0)


class EveryGameHasTheSameDeals(Planted, clause="deal.shuffle", **OWN_DEALS_OPTIONS):
    def shuffled_deck(self, seed, round_index):
        return super().shuffled_deck(0, round_index)


class DeckIsOnlyCut(Planted, clause="deal.shuffle", **OWN_DEALS_OPTIONS):
    def shuffled_deck(self, seed, round_index):
        cut_index = Random(f"{seed} {round_index}").randrange(60)
        return DECK[cut_index:] + DECK[:cut_index]


class LastCardIsNeverShuffled(Planted, clause="deal.shuffle", is_rare=True, **OWN_DEALS_OPTIONS):
    def shuffled_deck(self, seed, round_index):
        deck = super().shuffled_deck(seed, round_index)
        deck.remove("AS")
        return [*deck, Card("AS")]


class SpecialCardIsNeverTurned(Planted, clause="deal.shuffle", is_rare=True, **OWN_DEALS_OPTIONS):
    def deal_round(self, table, dealer, hand_size, round_index):
        deal = super().deal_round(table, dealer, hand_size, round_index)
        undealt_cards = self.shuffled_deck(table.seed, round_index)[hand_size * table.players :]
        return evolve(deal, turned=next((card for card in undealt_cards if card.suit), deal.turned))


class SeatZeroAlwaysGetsAWizard(Planted, clause="deal.shuffle", **OWN_DEALS_OPTIONS):
    def shuffled_deck(self, seed, round_index):
        deck = super().shuffled_deck(seed, round_index)
        deck.remove(WIZARD)
        return [WIZARD, *deck]


class KitsHandsStartFromTheDealer(Planted, clause="protocol.kit-deal"):
    def deal_round(self, table, dealer, hand_size, round_index):
        deal = super().deal_round(table, dealer, hand_size, round_index)
        return evolve(deal, hands=deal.hands[dealer:] + deal.hands[:dealer])
