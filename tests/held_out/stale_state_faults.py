"""Faults in which state outlives its trick, round or game. One instance is one process."""

from typing import ClassVar

from .engine import SPECIAL_CARDS, WIZARD, Engine, get_suit
from .server import MoveRefusedError, Server

# State that outlives a trick


class WizardLeadKeepsPreviousLedSuit(Engine):
    """A led Wizard does not overwrite `led_suit`, so the previous trick's suit is enforced."""

    RULES: ClassVar = ["classic"]
    clause = "play.wizard-led"

    def play_tricks(self):
        self.led_suit = None
        super().play_tricks()

    def get_suit_to_follow(self, cards):
        if not cards:
            return None
        if cards[0] != WIZARD:
            self.led_suit = self.get_led_suit(cards)
        return self.led_suit


class NegationsSurviveTrickWithoutCredits(Engine):
    """The early return for a trick without credits skips clearing the negated positions."""

    RULES: ClassVar = ["jarvis"]
    clause = "jarvis.highest"

    def play_tricks(self):
        self.stale_positions = set()
        super().play_tricks()

    def compute_trick_credits(self, trick_state):
        trick_state.negated_positions |= self.stale_positions
        trick_credits = super().compute_trick_credits(trick_state)
        self.stale_positions = set() if any(trick_credits) else trick_state.negated_positions
        return trick_credits


class DuplicateFilterSpansTricks(Server):
    """A seat's last card stays in the retransmission filter, which refuses a second copy once."""

    RULES: ClassVar = ["classic"]
    clause = "play.special-any-time"

    def start_round(self):
        self.last_card_by_seat = {}
        super().start_round()

    def validate_move(self, seat, kind, value):
        super().validate_move(seat, kind, value)
        if kind == "card":
            if self.last_card_by_seat.pop(seat, None) == value:
                raise MoveRefusedError("duplicate_move")
            self.last_card_by_seat[seat] = value


class RejoinRestoresHandFromTrickStart(Server):
    """A rejoin during a trick loads the hand saved before the lead, with any card since played."""

    RULES: ClassVar = ["jarvis"]
    clause = "protocol.interlude"

    def start_trick(self):
        self.saved_hands = [list(hand) for hand in self.hands]
        super().start_trick()

    def rejoin_seat(self, seat):
        if self.phase == "card":
            self.hands[seat] = list(self.saved_hands[seat])
        super().rejoin_seat(seat)


# State that outlives a round


class VoidFlagsSurviveIntoRoundWithoutTrump(Engine):
    """The known voids are cleared when trump is set, so a round without trump inherits them."""

    RULES: ClassVar = ["classic"]
    clause = "play.follow-suit"

    def start_game(self, table):
        super().start_game(table)
        self.known_voids = set()

    def play_tricks(self):
        if self.trump:
            self.known_voids.clear()
        super().play_tricks()

    def request_card(self, seat, cards):
        led_suit = self.get_led_suit(cards)
        card = super().request_card(seat, [] if (seat, led_suit) in self.known_voids else cards)
        if led_suit and card not in SPECIAL_CARDS and get_suit(card) != led_suit:
            self.known_voids.add((seat, led_suit))
        return card


class DealerReusesEarlierTrumpChoice(Engine):
    """A seat's trump choice is stored for the game, so that seat is never asked a second time."""

    RULES: ClassVar = ["classic"]
    clause = "trump.wizard-turned"

    def start_game(self, table):
        super().start_game(table)
        self.trump_by_dealer = {}

    def request_trump(self):
        if self.dealer not in self.trump_by_dealer:
            self.trump_by_dealer[self.dealer] = super().request_trump()
        return self.trump_by_dealer[self.dealer]


class WizardMultiplierSurvivesIntoLastRound(Engine):
    """The Wizard multiplier is updated only when a card is turned, so the last round reuses it."""

    RULES: ClassVar = ["jarvis"]
    clause = "jarvis.wizard-credit"

    def deal_hands(self):
        super().deal_hands()
        if self.turned is not None:
            self.wizard_multiplier = 2 if self.turned == WIZARD else 1

    def get_wizard_credits(self, trick_state):
        return self.wizard_multiplier


class DoubleCreditBonusIsCountedNextRound(Engine):
    """A last trick's extra Wizard credit stays pending after scoring, so the next round has it."""

    RULES: ClassVar = ["jarvis"]
    clause = "score.credits"

    def start_game(self, table):
        super().start_game(table)
        self.bonus_seat = None

    def add_credits(self, trick_credits):
        if self.bonus_seat is not None:
            self.credits[self.bonus_seat] += 1
        self.bonus_seat = trick_credits.index(2) if 2 in trick_credits else None
        super().add_credits([min(credits, 1) for credits in trick_credits])

    def score_round(self):
        if self.bonus_seat is not None:
            self.credits[self.bonus_seat] += 1
        super().score_round()


# State that outlives a game


class WinnerCacheKeyOmitsTrump(Engine):
    """The winning position is memoized for the process by the cards alone, without trump."""

    RULES: ClassVar = ["classic"]
    clause = "trick.highest-trump"

    def __init__(self):
        self.position_by_cards = {}

    def find_winning_position(self, cards):
        return self.position_by_cards.setdefault(tuple(cards), super().find_winning_position(cards))


class BidLimitCacheKeyOmitsTurnedCard(Engine):
    """The maximum bid is memoized for the process by player count and hand size alone."""

    RULES: ClassVar = ["jarvis"]
    clause = "jarvis.bid-range"

    def __init__(self):
        self.max_bid_cache = {}

    def get_max_bid(self):
        cache_key = (self.player_count, self.hand_size)
        return self.max_bid_cache.setdefault(cache_key, super().get_max_bid())


class TiedWinnersSurviveIntoNextGame(Engine):
    """Only a sole winner resets the winner list, so a tie is appended to the previous result."""

    RULES: ClassVar = ["classic"]
    clause = "game.tie"

    def __init__(self):
        self.winner_seats = set()

    def find_winners(self):
        best_seats = super().find_winners()
        if len(best_seats) == 1:
            self.winner_seats.clear()
        self.winner_seats.update(best_seats)
        return [seat for seat in self.seats if seat in self.winner_seats]


class SharedScheduleIsTruncatedInPlace(Engine):
    """Each game truncates the shared schedule, so a later game with fewer players ends early."""

    RULES: ClassVar = ["classic"]
    clause = "game.end"

    def __init__(self):
        self.hand_sizes = list(range(1, 21))

    def play_game(self, table):
        self.start_game(table)
        del self.hand_sizes[60 // self.player_count :]
        for hand_size in self.hand_sizes:
            self.hand_size = hand_size
            self.run_round()
            self.dealer = self.get_next_dealer()
        table.over(self.find_winners())


class NextGameStartsWithPreviousDeckOrder(Engine):
    """The deck is reshuffled only between rounds, so a new game reuses the last deck order."""

    RULES: ClassVar = ["jarvis"]
    clause = "deal.shuffle"

    def __init__(self):
        self.deck_order = None

    def shuffle_deck(self, deck):
        if self.deck_order is None or self.hand_size > 1:
            self.deck_order = super().shuffle_deck(deck)
        return self.deck_order


STALE_STATE_FAULTS = [
    WizardLeadKeepsPreviousLedSuit,
    NegationsSurviveTrickWithoutCredits,
    DuplicateFilterSpansTricks,
    RejoinRestoresHandFromTrickStart,
    VoidFlagsSurviveIntoRoundWithoutTrump,
    DealerReusesEarlierTrumpChoice,
    WizardMultiplierSurvivesIntoLastRound,
    DoubleCreditBonusIsCountedNextRound,
    WinnerCacheKeyOmitsTrump,
    BidLimitCacheKeyOmitsTurnedCard,
    TiedWinnersSurviveIntoNextGame,
    SharedScheduleIsTruncatedInPlace,
    NextGameStartsWithPreviousDeckOrder,
]
