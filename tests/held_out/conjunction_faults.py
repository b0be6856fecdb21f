"""Faults that occur only when three ordinary conditions hold together."""

from typing import ClassVar

from .engine import JESTER, WIZARD, Engine, get_suit


class DealerLedLastTrickGoesToLastWizard(Engine):
    """If the dealer leads a round's last trick and it has several Wizards, the last one wins."""

    RULES: ClassVar = ["classic"]
    clause = "trick.first-wizard"

    def find_winning_position(self, cards):
        is_last_trick = len(self.tricks) == self.hand_size - 1
        if is_last_trick and self.leader == self.dealer and cards.count(WIZARD) > 1:
            return len(cards) - 1 - cards[::-1].index(WIZARD)
        return super().find_winning_position(cards)


class DealerClosingJesterLeadNeedNotFollow(Engine):
    """With five players and a led Jester, a dealer who plays last may ignore the suit led."""

    RULES: ClassVar = ["classic"]
    clause = "play.jester-led"

    def get_suit_to_follow(self, cards):
        is_dealer_closing = (
            len(cards) == self.player_count - 1 and self.leader == self.get_first_leader()
        )
        if self.player_count == 5 and is_dealer_closing and cards[0] == JESTER:
            return None
        return super().get_suit_to_follow(cards)


class PenultimateTrickWonByTrumpKeepsLeader(Engine):
    """With four players, trumping a plain lead in the penultimate trick does not gain the lead."""

    RULES: ClassVar = ["classic"]
    clause = "play.winner-leads"

    def finish_trick(self, seat_order, cards):
        super().finish_trick(seat_order, cards)
        winning_suit = get_suit(cards[self.find_winning_position(cards)])
        is_trumped = winning_suit not in (None, self.get_led_suit(cards))
        if self.player_count == 4 and len(self.tricks) == self.hand_size - 2 and is_trumped:
            self.leader = seat_order[0]


class DealersOffSuitAceWinsInLastRound(Engine):
    """In the last round, an off-suit ace wins if the dealer plays it directly after the lead."""

    RULES: ClassVar = ["classic"]
    clause = "trick.highest-led"

    def find_winning_position(self, cards):
        is_dealer_second = (self.leader + 1) % self.player_count == self.dealer
        if self.turned is None and is_dealer_second and cards[1][0] == "A" and WIZARD not in cards:
            return 1
        return super().find_winning_position(cards)


class OpeningTrumpLeadForbidsJester(Engine):
    """With three players, a seat that can follow a first-trick trump lead may not play a Jester."""

    RULES: ClassVar = ["classic"]
    clause = "play.special-any-time"

    def get_legal_cards(self, hand, cards):
        legal_cards = super().get_legal_cards(hand, cards)
        is_trump_led = self.trump and cards and get_suit(cards[0]) == self.trump
        must_follow_trump = is_trump_led and self.trump in map(get_suit, hand)
        if self.player_count == 3 and not self.tricks and must_follow_trump:
            return [card for card in legal_cards if card != JESTER]
        return legal_cards


class LateRoundSecondTrickGoesToLowerTrump(Engine):
    """In the game's second half, a second trick with three or more trumps ignores the last one."""

    RULES: ClassVar = ["classic"]
    clause = "trick.highest-trump"

    def find_highest_position(self, cards, positions):
        is_second_half = self.hand_size * self.player_count > 30
        has_three_trumps = len(positions) > 2 and get_suit(cards[positions[0]]) == self.trump
        if is_second_half and len(self.tricks) == 1 and has_three_trumps:
            positions = positions[:-1]
        return super().find_highest_position(cards, positions)


class ClosingCardOfLastTrickIsNotNegated(Engine):
    """With four players, a round's final card stays live when it follows a Jester."""

    RULES: ClassVar = ["jarvis"]
    clause = "jarvis.negation"

    def negate_last_card(self, trick_state):
        is_last_trick = len(self.tricks) == self.hand_size - 1
        if not (is_last_trick and len(trick_state.cards) == self.player_count == 4):
            super().negate_last_card(trick_state)


class DealersOpeningWizardCancelsHighCard(Engine):
    """With six players, the dealer's Wizard in the first trick cancels the high card's credit."""

    RULES: ClassVar = ["jarvis"]
    clause = "jarvis.wizard-beside"

    def find_candidate_positions(self, trick_state):
        if self.player_count == 6 and not self.tricks and trick_state.cards[1] == WIZARD:
            return []
        return super().find_candidate_positions(trick_state)


class ClosingJesterClearsSuitInPenultimateRound(Engine):
    """After the first trick of the penultimate round, a closing Jester clears the final suit."""

    RULES: ClassVar = ["jarvis"]
    clause = "jarvis.last-jester"

    def compute_trick_credits(self, trick_state):
        is_penultimate_round = self.hand_size == 60 // self.player_count - 1
        if is_penultimate_round and self.tricks and trick_state.cards[-1] == JESTER:
            trick_state.suit = None
        return super().compute_trick_credits(trick_state)


class LeadWrapsToDealerAfterOpeningJester(Engine):
    """If seat 0 deals and the first trick opens with a Jester, the dealer leads the second."""

    RULES: ClassVar = ["jarvis"]
    clause = "jarvis.first-player"

    def finish_trick(self, seat_order, cards):
        super().finish_trick(seat_order, cards)
        is_triggered = self.dealer == 0 and not self.tricks and cards[0] == JESTER
        self.leader = self.dealer if is_triggered else self.get_first_leader()


CONJUNCTION_FAULTS = [
    DealerLedLastTrickGoesToLastWizard,
    DealerClosingJesterLeadNeedNotFollow,
    PenultimateTrickWonByTrumpKeepsLeader,
    DealersOffSuitAceWinsInLastRound,
    OpeningTrumpLeadForbidsJester,
    LateRoundSecondTrickGoesToLowerTrump,
    ClosingCardOfLastTrickIsNotNegated,
    DealersOpeningWizardCancelsHighCard,
    ClosingJesterClearsSuitInPenultimateRound,
    LeadWrapsToDealerAfterOpeningJester,
]
