"""Server faults that are not stale state, leaks or conjunctions."""

from typing import ClassVar

from .engine import JESTER
from .server import OwnDealsServer, Server


class ZeroBidIsShownAsMissing(Server):
    """A truthiness test serializes another seat's bid of 0 as no bid."""

    RULES: ClassVar = ["classic"]
    clause = "view.bids"

    def get_visible_bids(self, seat):
        return [bid if bid or bidder == seat else None for bidder, bid in enumerate(self.bids)]

    def build_view(self, seat):
        view = super().build_view(seat)
        for player, bid in zip(view["players"], self.get_visible_bids(seat), strict=True):
            player["bid"] = bid
        return view


class LastBidderCanRebidBeforeFirstLead(Server):
    """Bidding closes at the first card, so until then the dealer can replace their bid."""

    RULES: ClassVar = ["classic"]
    clause = "game.in-turn"

    def validate_move(self, seat, kind, value):
        is_before_lead = self.phase == "card" and not self.tricks and not self.trick_cards
        is_dealer_bid = kind == "bid" and seat == self.dealer and self.is_valid_bid(value)
        if not (is_before_lead and is_dealer_bid):
            super().validate_move(seat, kind, value)


class RefusedJesterStillMakesChangePending(Server):
    """A Jester's effect is applied before validation, so a refused one frees the next card."""

    RULES: ClassVar = ["jarvis"]
    clause = "protocol.refusal"

    def start_round(self):
        self.is_jester_received = False
        super().start_round()

    def validate_move(self, seat, kind, value):
        if self.phase == "card" and value == JESTER:
            self.is_jester_received = True
        super().validate_move(seat, kind, value)

    def accept_card(self, seat, card):
        self.is_jester_received = False
        super().accept_card(seat, card)

    def get_suit_to_follow(self, cards):
        return None if self.is_jester_received else super().get_suit_to_follow(cards)


class ShuffleNeverLeavesCardAtItsIndex(OwnDealsServer):
    """An exclusive upper bound turns the Fisher-Yates shuffle into Sattolo's algorithm."""

    RULES: ClassVar = ["classic"]
    clause = "deal.shuffle"

    def shuffle_deck(self, deck):
        for index in range(len(deck) - 1, 0, -1):
            swap_index = self.rng.randrange(index)
            deck[index], deck[swap_index] = deck[swap_index], deck[index]
        return deck


MISCELLANEOUS_FAULTS = [
    ZeroBidIsShownAsMissing,
    LastBidderCanRebidBeforeFirstLead,
    RefusedJesterStillMakesChangePending,
    ShuffleNeverLeavesCardAtItsIndex,
]
