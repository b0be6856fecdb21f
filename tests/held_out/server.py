"""Conforming servers: `Engine` as a state machine that accepts moves and messages each seat."""

import time
import uuid
from typing import ClassVar

from wizard_rules.kit import Turn, drive

from .engine import SUITS, WIZARD, Engine

MOVE_KINDS = ("trump", "bid", "card")


class MoveRefusedError(Exception):
    """An illegal or out-of-turn move. The argument is the error code sent to the client."""


class Server(Engine):
    """A server whose `phase` is one of `MOVE_KINDS`, "trick_end", "round_end" or "over"."""

    NAME = "held-out server"
    CAN: ClassVar = ["own_deals", "kit_deals", "refuse", "strays", "shows"]
    INTERLUDES: ClassVar = ["rejoin"]

    # The adapter

    def play_game(self, table):
        self.start_game(table)
        self.start_round()
        drive(
            table,
            turn=self.get_turn,
            move=self.receive_move,
            refusals=MoveRefusedError,
            resume=self.resume_game,
            interludes={"rejoin": self.rejoin_seat},
        )
        table.over(self.find_winners())

    def get_turn(self):
        if self.phase not in MOVE_KINDS:
            return None if self.phase == "over" else Turn("pause")
        seat = self.active_seat
        sees = {"hands": self.get_visible_hands(seat), "bids": self.get_visible_bids(seat)}
        return Turn(self.phase, seat, self.get_legal_moves(), sees)

    # Phase transitions

    def start_game(self, table):
        super().start_game(table)
        self.game_id = uuid.uuid4().hex
        self.message_counts = [0] * self.player_count
        self.hand_size = 0

    def start_round(self):
        self.hand_size += 1
        self.deal_hands()
        self.trump = None
        self.bids = [None] * self.player_count
        self.credits = [0] * self.player_count
        self.tricks, self.trick_cards = [], []
        self.leader = self.get_first_leader()
        self.broadcast_event("round_started", round=self.hand_size, dealer=self.dealer)
        for seat in self.seats:
            self.send_event(seat, "hand_dealt", cards=list(self.hands[seat]), turned=self.turned)
        if self.turned == WIZARD and not self.is_jarvis:
            self.enter_phase("trump", self.dealer)
        else:
            self.start_bidding(self.determine_trump())

    def start_bidding(self, trump):
        self.trump = trump
        self.table.dealt(self.dealer, [list(hand) for hand in self.hands], self.turned, trump)
        self.broadcast_event("bidding_started", trump=trump)
        self.enter_phase("bid", self.get_first_bidder())

    def start_trick(self):
        self.trick_cards = []
        self.enter_phase("card", self.leader)

    def end_trick(self):
        self.finish_trick(self.list_seats_clockwise(self.leader), self.trick_cards)
        self.tricks.append(self.trick_cards)
        self.broadcast_event("trick_ended", cards=list(self.trick_cards), credits=self.credits)
        self.trick_cards = []
        self.enter_phase("trick_end")

    def end_round(self):
        self.score_round()
        self.broadcast_event("round_scored", points=self.points, totals=self.totals)
        if self.hand_size < 60 // self.player_count:
            self.enter_phase("round_end")
        else:
            self.broadcast_event("game_over", winners=self.find_winners())
            self.enter_phase("over")

    def resume_game(self):
        if self.phase == "round_end":
            self.dealer = self.get_next_dealer()
            self.start_round()
        elif len(self.tricks) < self.hand_size:
            self.start_trick()
        else:
            self.end_round()

    def enter_phase(self, phase, active_seat=None):
        self.phase, self.active_seat = phase, active_seat
        for seat in self.seats:
            self.send_event(seat, "state", view=self.build_view(seat))

    # Client requests

    def receive_move(self, seat, kind, value):
        try:
            self.validate_move(seat, kind, value)
        except MoveRefusedError as error:
            self.send_event(seat, "error", **self.describe_refusal(seat, kind, value, str(error)))
            raise
        self.send_event(seat, "accepted", kind=kind, value=value)
        apply_move = {"trump": self.accept_trump, "bid": self.accept_bid, "card": self.accept_card}
        apply_move[kind](seat, value)

    def validate_move(self, seat, kind, value):
        if kind != self.phase:
            raise MoveRefusedError("wrong_phase")
        if seat != self.active_seat:
            raise MoveRefusedError("out_of_turn")
        if kind == "card" and value not in self.hands[seat]:
            raise MoveRefusedError("card_not_held")
        if value not in self.get_legal_moves():
            raise MoveRefusedError(f"illegal_{kind}")

    def get_legal_moves(self):
        if self.phase == "card":
            return self.get_legal_cards(self.hands[self.active_seat], self.trick_cards)
        return self.get_legal_bids() if self.phase == "bid" else list(SUITS)

    def accept_trump(self, seat, suit):
        self.broadcast_event("trump_chosen", player=seat, suit=suit)
        self.start_bidding(suit)

    def accept_bid(self, seat, bid):
        self.bids[seat] = int(bid)
        self.broadcast_event("bid_made", **self.describe_bid(seat))
        if None in self.bids:
            self.enter_phase("bid", (seat + 1) % self.player_count)
        else:
            self.start_trick()

    def accept_card(self, seat, card):
        self.broadcast_event("card_played", **self.describe_card(seat, card))
        self.hands[seat].remove(card)
        self.trick_cards.append(card)
        if len(self.trick_cards) < self.player_count:
            self.enter_phase("card", (seat + 1) % self.player_count)
        else:
            self.end_trick()

    def rejoin_seat(self, seat):
        self.broadcast_event("player_rejoined", player=seat)
        self.send_event(seat, "welcome", **self.build_welcome(seat))

    # Messages

    def send_event(self, seat, event, **fields):
        self.message_counts[seat] += 1
        envelope = {
            "event": event,
            "game_id": self.game_id,
            "sequence": self.message_counts[seat],
            "sent_at": time.time(),
        }
        self.table.shown(seat, envelope | fields)

    def broadcast_event(self, event, **fields):
        for seat in self.seats:
            self.send_event(seat, event, **fields)

    def describe_refusal(self, seat, kind, value, code):
        return {"code": code, "message": f"Cannot accept {kind} {value} from seat {seat}"}

    def describe_bid(self, seat):
        return {"player": seat, "bid": self.bids[seat]}

    def describe_card(self, seat, card):
        """Return the fields of a "card_played" event, while `card` is still in the hand."""
        return {"player": seat, "card": card}

    def describe_player(self, seat):
        return {
            "seat": seat,
            "card_count": len(self.hands[seat]),
            "bid": self.bids[seat],
            "credits": self.credits[seat],
            "total": self.totals[seat],
        }

    def build_welcome(self, seat):
        return {"view": self.build_view(seat)}

    def build_view(self, seat):
        return {
            "seat": seat,
            "phase": self.phase,
            "round": self.hand_size,
            "dealer": self.dealer,
            "active_seat": self.active_seat,
            "turned": self.turned,
            "trump": self.trump,
            "trick": list(self.trick_cards),
            "hand": sorted(self.hands[seat]),
            "legal_moves": sorted(self.get_legal_moves()) if seat == self.active_seat else [],
            "players": [self.describe_player(other_seat) for other_seat in self.seats],
        }

    def get_visible_hands(self, seat):
        return [list(hand) if owner == seat else None for owner, hand in enumerate(self.hands)]

    def get_visible_bids(self, seat):
        return list(self.bids)


class OwnDealsServer(Server):
    """A server that always shuffles for itself, so the kit cannot choose its cards."""

    NAME = "held-out server with own deals"
    CAN: ClassVar = ["own_deals", "refuse", "strays", "shows"]
