"""Faults in the set of legal cards."""

from tests.planted.engine import (
    Planted,
    find_first_suit,
    get_current_hand,
    get_following_cards,
    replace_hand,
)
from wizard_rules.rules.deck import JESTER, WIZARD
from wizard_rules.rules.play import suit_to_follow


def get_held_cards(game, suit):
    return tuple(card for card in get_current_hand(game) if suit and card.suit == suit)


def get_special_cards(game):
    return tuple(card for card in get_current_hand(game) if not card.suit)


def get_led_suit_cards(game):
    return get_held_cards(game, suit_to_follow(game.trick))


def exclude_card(cards, card):
    return tuple(held_card for held_card in cards if held_card != card) or cards


class SuitAfterLedWizard(Planted, clause="play.wizard-led"):
    def get_legal_cards(self, game):
        if game.trick[:1] == (WIZARD,):
            return get_following_cards(game, find_first_suit(game.trick))
        return super().get_legal_cards(game)


class SuitAfterJesterThenWizard(Planted, clause="play.jesters-led", is_rare=True):
    def get_legal_cards(self, game):
        if game.trick[:2] == (JESTER, WIZARD):
            return get_following_cards(game, find_first_suit(game.trick))
        return super().get_legal_cards(game)


class SuitAfterThreeJestersThenWizard(Planted, clause="play.jesters-led", is_rare=True):
    def get_legal_cards(self, game):
        if game.trick[:4] == (JESTER, JESTER, JESTER, WIZARD):
            return get_following_cards(game, find_first_suit(game.trick))
        return super().get_legal_cards(game)


class FreeAfterLedJester(Planted, clause="play.jester-led"):
    def get_legal_cards(self, game):
        return (
            get_current_hand(game) if game.trick[:1] == (JESTER,) else super().get_legal_cards(game)
        )


class FreeAfterTwoJesters(Planted, clause="play.jesters-led", is_rare=True):
    def get_legal_cards(self, game):
        return (
            get_current_hand(game)
            if game.trick[:2] == (JESTER,) * 2
            else super().get_legal_cards(game)
        )


class FreeAfterFourJesters(Planted, clause="play.jesters-led", is_rare=True):
    def get_legal_cards(self, game):
        return (
            get_current_hand(game)
            if game.trick[:4] == (JESTER,) * 4
            else super().get_legal_cards(game)
        )


class TrumpIsLedByAJester(Planted, clause="play.jester-led"):
    def get_legal_cards(self, game):
        return (
            get_following_cards(game, game.round.trump)
            if game.trick == (JESTER,)
            else super().get_legal_cards(game)
        )


class LaterWizardLiftsTheDuty(Planted, clause="play.wizard-later"):
    def get_legal_cards(self, game):
        return get_current_hand(game) if WIZARD in game.trick else super().get_legal_cards(game)


class LaterJesterLiftsTheDuty(Planted, clause="play.follow-suit"):
    def get_legal_cards(self, game):
        return get_current_hand(game) if JESTER in game.trick[1:] else super().get_legal_cards(game)


class SpecialCardIsForcedAfterSpecialLead(Planted, clause="play.no-suit"):
    def get_legal_cards(self, game):
        if game.trick and not game.trick[0].suit and not suit_to_follow(game.trick):
            return get_special_cards(game) or get_current_hand(game)
        return super().get_legal_cards(game)


class JestersColourIsClubs(Planted, clause="play.no-suit"):
    def get_legal_cards(self, game):
        if suit_to_follow(game.trick) == "C" and JESTER in get_current_hand(game):
            return get_held_cards(game, "C") + get_special_cards(game)
        return super().get_legal_cards(game)


class WizardsAreTrumpsToFollowWith(Planted, clause="play.no-suit"):
    def get_legal_cards(self, game):
        trump = game.round.trump
        if trump and suit_to_follow(game.trick) == trump and WIZARD in get_current_hand(game):
            return get_held_cards(game, trump) + get_special_cards(game)
        return super().get_legal_cards(game)


class LastTricksSuitBindsTheLeader(Planted, clause="play.any-lead", max_hand_size=3):
    previous_suit = None

    def get_next_leader(self, game, credits):
        self.previous_suit = suit_to_follow(game.trick) if get_current_hand(game) else None
        return super().get_next_leader(game, credits)

    def get_legal_cards(self, game):
        is_later_lead = not game.trick and len(get_current_hand(game)) < game.round.size
        return (
            get_following_cards(game, self.previous_suit)
            if is_later_lead
            else super().get_legal_cards(game)
        )


class TrumpMayNotBeLedFirst(Planted, clause="play.any-lead"):
    def get_legal_cards(self, game):
        if not game.trick and len(get_current_hand(game)) == game.round.size:
            trump_cards = get_held_cards(game, game.round.trump)
            return (
                tuple(card for card in get_current_hand(game) if card not in trump_cards)
                or trump_cards
            )
        return super().get_legal_cards(game)


class VoidPlayerMustTrump(Planted, clause="play.void"):
    def get_legal_cards(self, game):
        if suit_to_follow(game.trick) and not get_led_suit_cards(game):
            return get_following_cards(game, game.round.trump)
        return super().get_legal_cards(game)


class SuitNeedNotBeFollowed(Planted, clause="play.follow-suit"):
    def get_legal_cards(self, game):
        return get_current_hand(game)


class TrumpMayAlwaysBePlayed(Planted, clause="play.follow-suit"):
    def get_legal_cards(self, game):
        return tuple({*super().get_legal_cards(game), *get_held_cards(game, game.round.trump)})


class TrickMustBeHeaded(Planted, clause="play.follow-suit"):
    def get_legal_cards(self, game):
        led_suit_cards = get_led_suit_cards(game)
        highest_rank = max(
            (
                card.rank
                for card in game.trick
                if led_suit_cards and card.suit == led_suit_cards[0].suit
            ),
            default=0,
        )
        higher_cards = tuple(card for card in led_suit_cards if card.rank > highest_rank)
        return (
            higher_cards + get_special_cards(game)
            if higher_cards
            else super().get_legal_cards(game)
        )


class LatestCardGivesTheSuit(Planted, clause="play.suit-led"):
    def get_legal_cards(self, game):
        if suit_to_follow(game.trick):
            return get_following_cards(game, find_first_suit(game.trick[::-1]))
        return super().get_legal_cards(game)


class SpecialCardsOnlyWhenVoid(Planted, clause="play.special-any-time"):
    def get_legal_cards(self, game):
        return get_led_suit_cards(game) or super().get_legal_cards(game)


class JesterMayNotBeLed(Planted, clause="play.special-any-time"):
    def get_legal_cards(self, game):
        return (
            super().get_legal_cards(game)
            if game.trick
            else exclude_card(get_current_hand(game), JESTER)
        )


class FourthWizardOfATrickIsWithheld(Planted, clause="play.special-any-time", is_rare=True):
    def get_legal_cards(self, game):
        cards = super().get_legal_cards(game)
        return exclude_card(cards, WIZARD) if game.trick.count(WIZARD) == 3 else cards


class FourJestersInAHandAreWithheld(
    Planted, clause="play.special-any-time", is_rare=True, max_hand_size=5
):
    def get_legal_cards(self, game):
        cards = super().get_legal_cards(game)
        return exclude_card(cards, JESTER) if get_current_hand(game).count(JESTER) == 4 else cards


class DiamondsNeedNotBeFollowed(Planted, clause="play.follow-suit"):
    def get_legal_cards(self, game):
        return (
            get_current_hand(game)
            if suit_to_follow(game.trick) == "D"
            else super().get_legal_cards(game)
        )


class LoneTwoOfSpadesNeedNotFollow(Planted, clause="play.follow-suit", is_rare=True):
    def get_legal_cards(self, game):
        return (
            get_current_hand(game)
            if get_led_suit_cards(game) == ("2S",)
            else super().get_legal_cards(game)
        )


class SixthPlayerNeedNotFollow(Planted, clause="play.follow-suit", is_rare=True):
    def get_legal_cards(self, game):
        return get_current_hand(game) if len(game.trick) == 5 else super().get_legal_cards(game)


class NobodyFollowsInTheLastRound(Planted, clause="play.follow-suit", max_hand_size=10):
    def get_legal_cards(self, game):
        return super().get_legal_cards(game) if game.round.turned else get_current_hand(game)


class TwelveOfASuitNeedNotFollow(
    Planted, clause="play.follow-suit", is_rare=True, max_hand_size=13
):
    def get_legal_cards(self, game):
        return (
            get_current_hand(game)
            if len(get_led_suit_cards(game)) == 12
            else super().get_legal_cards(game)
        )


class WholeSuitLosesItsAce(Planted, clause="play.any-lead", is_rare=True, max_hand_size=13):
    def get_legal_cards(self, game):
        cards = super().get_legal_cards(game)
        if not game.trick and len(cards) > 12:
            for suit in "CDHS":
                if len(get_held_cards(game, suit)) == 13:
                    return exclude_card(cards, f"A{suit}")
        return cards


class OnlySixteenCardsAreOffered(
    Planted, clause="play.held-card", alternative_clause="play.any-lead", max_hand_size=17
):
    def get_legal_cards(self, game):
        return super().get_legal_cards(game)[:16]


class PlayedCardIsStillOffered(Planted, clause="play.held-card"):
    def start_round(self, table, deal, totals):
        self.dealt = deal.hands
        return super().start_round(table, deal, totals)

    def get_legal_cards(self, game):
        return super().get_legal_cards(game) if game.trick else self.dealt[game.seat]


class WrongCardLeavesTheHand(Planted, clause="play.held-card"):
    def apply_card(self, game, card):
        return super().apply_card(replace_hand(game, (card, *get_current_hand(game)[1:])), card)
