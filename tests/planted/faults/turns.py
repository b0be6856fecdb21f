"""Faults in turn order."""

from tests.planted.engine import Planted, get_current_hand
from wizard_rules.rules.deck import JESTER, WIZARD
from wizard_rules.rules.steps import set_seat_to_move


def is_first_bid(game):
    return set(game.round.bids) == {None}


def is_first_lead(game):
    return not game.trick and len(get_current_hand(game)) == game.round.size


class DealerBidsFirst(Planted, clause="bid.order"):
    def get_next_bidder(self, game):
        return game.round.dealer if is_first_bid(game) else game.seat


class SeatZeroBidsFirst(Planted, clause="bid.order"):
    def get_next_bidder(self, game):
        return 0 if is_first_bid(game) else game.seat


class ChooserOfTrumpBidsFirst(Planted, clause="bid.order"):
    def get_next_bidder(self, game):
        return game.seat - (is_first_bid(game) and game.round.turned is WIZARD)


class BiddingGoesAnticlockwise(Planted, clause="bid.order"):
    def get_next_bidder(self, game):
        return game.seat if is_first_bid(game) else game.seat - 2


class DealerLeads(Planted, clause="play.first-lead"):
    def get_next_player(self, game):
        return game.round.dealer if is_first_lead(game) else game.seat


class HighestBidderLeads(Planted, clause="play.first-lead"):
    def get_next_player(self, game):
        bids = game.round.bids
        return bids.index(max(bids)) if is_first_lead(game) else game.seat


class SameSeatAlwaysLeads(Planted, clause="play.winner-leads"):
    def get_next_leader(self, game, credits):
        return game.seat


class LeadPassesLeft(Planted, clause="play.winner-leads"):
    def get_next_leader(self, game, credits):
        return (game.seat + 1) % len(credits)


class SeatZeroIsNoWinnerToLead(Planted, clause="play.winner-leads"):
    def get_next_leader(self, game, credits):
        return super().get_next_leader(game, credits) or game.seat


class LeadPassesAfterOnlyJesters(Planted, clause="play.winner-leads", is_rare=True):
    def get_next_leader(self, game, credits):
        return (super().get_next_leader(game, credits) + (set(game.trick) == {JESTER})) % len(
            credits
        )


class PlayGoesAnticlockwise(Planted, clause="play.clockwise"):
    def apply_card(self, game, card):
        next_game = super().apply_card(game, card)
        return set_seat_to_move(next_game, (game.seat - 1) % len(game.hands))

    def order_by_seat(self, game, credits_by_position):
        return [
            credits_by_position[(game.seat - seat) % len(credits_by_position)]
            for seat in range(len(credits_by_position))
        ]


class LastTrickOfTwentyIsNotPlayed(Planted, clause="game.stages", is_rare=True, max_hand_size=20):
    def play_turn(self, table, game):
        game = super().play_turn(table, game)
        should_end_early = game.round.size == 20 and {*map(len, game.hands)} == {1}
        return self.score_round(game) if should_end_early else game
