"""A conforming engine for default `classic` and `jarvis`, written from the specification alone.

Each decision is a small method, so that a fault is a subclass of a few lines.
"""

import random
from dataclasses import dataclass, field
from typing import ClassVar

WIZARD, JESTER = "Wizard", "Jester"
SPECIAL_CARDS = (WIZARD, JESTER)
SUITS = ("C", "D", "H", "S")
RANKS = "23456789TJQKA"
ORDINARY_CARDS = tuple(rank + suit for suit in SUITS for rank in RANKS)


def get_suit(card):
    return card[1] if card in ORDINARY_CARDS else None


@dataclass
class TrickState:
    """The state of a partially played Jarvis trick. `suit` is a suit, WIZARD or None."""

    suit: str | None
    is_change_pending: bool = False
    cards: list = field(default_factory=list)
    negated_positions: set = field(default_factory=set)


class Engine:
    """A Wizard engine whose instances are Python adapters."""

    NAME = "held-out"
    RULES: ClassVar = ["classic", "jarvis"]
    CAN: ClassVar = ["own_deals", "kit_deals", "refuse"]

    # The game

    def play_game(self, table):
        self.start_game(table)
        for hand_size in range(1, 60 // self.player_count + 1):
            self.hand_size = hand_size
            self.run_round()
            self.dealer = self.get_next_dealer()
        table.over(self.find_winners())

    def start_game(self, table):
        self.table = table
        self.player_count = table.players
        self.seats = range(table.players)
        self.is_jarvis = table.rules == "jarvis"
        self.rng = random.Random(table.seed)
        self.dealer = self.rng.randrange(table.players)
        self.totals = [0] * table.players
        self.trump = None

    def list_seats_clockwise(self, first_seat):
        return [(first_seat + seat_offset) % self.player_count for seat_offset in self.seats]

    def get_next_dealer(self):
        return (self.dealer + 1) % self.player_count

    def find_winners(self):
        best_total = self.get_best_total()
        return [seat for seat in self.seats if self.totals[seat] == best_total]

    def get_best_total(self):
        return max(self.totals)

    def run_round(self):
        self.deal_hands()
        self.trump = self.determine_trump()
        self.table.dealt(self.dealer, [list(hand) for hand in self.hands], self.turned, self.trump)
        self.collect_bids()
        self.play_tricks()
        self.score_round()

    def request_until_valid(self, request_move, is_valid):
        """Call `request_move` until `is_valid` accepts the answer, refusing each invalid answer."""
        while not is_valid(answer := request_move()):
            self.table.refused(f"{answer} is not allowed")
        return answer

    # Dealing and trump

    def deal_hands(self):
        if self.table.deals == "kit":
            hands, self.turned = self.table.deal(self.dealer, self.hand_size)
        else:
            deck = self.shuffle_deck(self.create_deck())
            hands = [
                deck[seat * self.hand_size : (seat + 1) * self.hand_size] for seat in self.seats
            ]
            self.turned = self.draw_turned_card(deck, self.player_count * self.hand_size)
        self.hands = [list(hand) for hand in hands]

    def create_deck(self):
        return [*ORDINARY_CARDS, *SPECIAL_CARDS * 4]

    def shuffle_deck(self, deck):
        return self.rng.sample(deck, len(deck))

    def draw_turned_card(self, deck, dealt_count):
        return deck[dealt_count] if dealt_count < len(deck) else None

    def determine_trump(self):
        if self.is_jarvis:
            return None
        return self.request_trump() if self.turned == WIZARD else get_suit(self.turned)

    def request_trump(self):
        return self.request_until_valid(lambda: self.table.trump(self.dealer), self.is_valid_trump)

    def is_valid_trump(self, suit):
        return suit in SUITS

    # Bidding

    def collect_bids(self):
        self.bids = [None] * self.player_count
        for seat in self.list_seats_clockwise(self.get_first_bidder()):
            self.bids[seat] = self.request_bid(seat)

    def get_first_bidder(self):
        return (self.dealer + 1) % self.player_count

    def request_bid(self, seat):
        return self.request_until_valid(
            lambda: self.table.bid(seat, self.get_legal_bids()), self.is_valid_bid
        )

    def get_legal_bids(self):
        return list(range(self.get_max_bid() + 1))

    def get_max_bid(self):
        return self.hand_size + (
            min(self.hand_size, 3) if self.is_jarvis and self.turned == WIZARD else 0
        )

    def is_valid_bid(self, bid):
        return bid in self.get_legal_bids()

    # Playing

    def play_tricks(self):
        self.credits = [0] * self.player_count
        self.tricks = []
        self.leader = self.get_first_leader()
        for _ in range(self.hand_size):
            seat_order, cards = self.list_seats_clockwise(self.leader), []
            for seat in seat_order:
                cards.append(self.request_card(seat, cards))
                self.hands[seat].remove(cards[-1])
            self.finish_trick(seat_order, cards)
            self.tricks.append(cards)

    def get_first_leader(self):
        return (self.dealer + (-1 if self.is_jarvis else 1)) % self.player_count

    def request_card(self, seat, cards):
        offered = self.get_legal_cards(self.hands[seat], cards)
        return self.request_until_valid(
            lambda: self.table.card(seat, offered), offered.__contains__
        )

    def get_legal_cards(self, hand, cards):
        suit = self.get_suit_to_follow(cards)
        if suit in SUITS and any(get_suit(card) == suit for card in hand):
            return [
                card for card in hand if get_suit(card) == suit or self.is_always_playable(card)
            ]
        return list(hand)

    def is_always_playable(self, card):
        return card in SPECIAL_CARDS

    def get_suit_to_follow(self, cards):
        if not self.is_jarvis:
            return self.get_led_suit(cards)
        trick_state = self.build_trick_state(cards)
        return None if trick_state.is_change_pending else trick_state.suit

    def finish_trick(self, seat_order, cards):
        if self.is_jarvis:
            credits_by_position = self.compute_trick_credits(self.build_trick_state(cards))
            trick_credits = [credits_by_position[seat_order.index(seat)] for seat in self.seats]
            self.table.trick(credits=trick_credits)
        else:
            winner = seat_order[self.find_winning_position(cards)]
            trick_credits = [int(seat == winner) for seat in self.seats]
            self.table.trick(winner=winner)
        self.add_credits(trick_credits)
        self.leader = self.get_next_leader(trick_credits)

    def add_credits(self, trick_credits):
        self.credits = [
            previous_credits + added_credits
            for previous_credits, added_credits in zip(self.credits, trick_credits, strict=True)
        ]

    def get_next_leader(self, trick_credits):
        return self.leader if self.is_jarvis else trick_credits.index(1)

    def get_rank(self, card):
        return RANKS.index(card[0])

    def find_highest_position(self, cards, positions):
        return max(positions, key=lambda position: self.get_rank(cards[position]))

    # A classic trick

    def get_led_suit(self, cards):
        return get_suit(next((card for card in cards if card != JESTER), None))

    def find_winning_position(self, cards):
        if WIZARD in cards:
            return cards.index(WIZARD)
        for suit in (self.trump, self.get_led_suit(cards)):
            positions = [
                position for position, card in enumerate(cards) if suit and get_suit(card) == suit
            ]
            if positions:
                return self.find_highest_position(cards, positions)
        return 0

    # A Jarvis trick

    def build_trick_state(self, cards):
        trick_state = self.create_trick_state()
        for card in cards:
            apply_card = {JESTER: self.apply_jester, WIZARD: self.apply_wizard}.get(
                card, self.apply_ordinary_card
            )
            trick_state.cards.append(card)
            apply_card(trick_state)
        return trick_state

    def create_trick_state(self):
        return TrickState(
            WIZARD if self.turned == WIZARD else get_suit(self.turned), self.turned == JESTER
        )

    def apply_jester(self, trick_state):
        trick_state.is_change_pending = True

    def apply_wizard(self, trick_state):
        if trick_state.is_change_pending:
            trick_state.suit, trick_state.is_change_pending = WIZARD, False

    def apply_ordinary_card(self, trick_state):
        if trick_state.is_change_pending:
            self.negate_last_card(trick_state)
        if trick_state.is_change_pending or trick_state.suit is None:
            trick_state.suit, trick_state.is_change_pending = get_suit(trick_state.cards[-1]), False

    def negate_last_card(self, trick_state):
        trick_state.negated_positions.add(len(trick_state.cards) - 1)

    def compute_trick_credits(self, trick_state):
        trick_credits = [0] * len(trick_state.cards)
        if WIZARD in trick_state.cards:
            trick_credits[trick_state.cards.index(WIZARD)] = self.get_wizard_credits(trick_state)
        if candidate_positions := self.find_candidate_positions(trick_state):
            trick_credits[self.find_highest_position(trick_state.cards, candidate_positions)] = 1
        if set(trick_state.cards) == {JESTER} and self.should_credit_first_jester():
            trick_credits[0] = 1
        return trick_credits

    def get_wizard_credits(self, trick_state):
        return 2 if self.turned == WIZARD else 1

    def find_candidate_positions(self, trick_state):
        """Return the positions of the live cards of the final suit in `trick_state`."""
        suit_positions = [
            position
            for position, card in enumerate(trick_state.cards)
            if trick_state.suit and get_suit(card) == trick_state.suit
        ]
        return [
            position for position in suit_positions if position not in trick_state.negated_positions
        ]

    def should_credit_first_jester(self):
        return self.turned != JESTER

    # Scoring

    def score_round(self):
        self.points = [
            self.compute_points(self.bids[seat], self.credits[seat]) for seat in self.seats
        ]
        self.totals = [
            self.compute_total(self.totals[seat], self.points[seat]) for seat in self.seats
        ]
        self.table.scored(self.credits, self.points, self.totals)

    def compute_points(self, bid, credits):
        return 20 + 10 * credits if bid == credits else -10 * abs(bid - credits)

    def compute_total(self, total, points):
        return total + points
