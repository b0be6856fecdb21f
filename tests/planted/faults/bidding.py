"""Faults in the set of legal bids."""

from tests.planted.engine import Planted
from wizard_rules.rules.deck import WIZARD

BID_LIMIT_RULES = "classic,bid-limit=last-bidder"


class WholeHandCannotBeBid(Planted, clause="bid.range"):
    def get_legal_bids(self, game):
        return game.moves[:-1]


class OneTooManyCanBeBid(Planted, clause="bid.range"):
    def get_legal_bids(self, game):
        return (*game.moves, game.round.size + 1)


class ZeroCannotBeBid(Planted, clause="bid.range"):
    def get_legal_bids(self, game):
        return game.moves[1:]


class BidsStopAtThirteen(Planted, clause="bid.range", max_hand_size=14):
    def get_legal_bids(self, game):
        return game.moves[:14]


class TwentyCannotBeBid(Planted, clause="bid.range", is_rare=True, max_hand_size=20):
    def get_legal_bids(self, game):
        return game.moves[:20]


class BidsMayNotPassTheHandSize(Planted, clause="bid.range"):
    def get_legal_bids(self, game):
        return game.moves[: game.round.size + 1 - sum(filter(None, game.round.bids))] or (0,)


class FourWizardsMayNotBidZero(Planted, clause="bid.range", is_rare=True, max_hand_size=4):
    def get_legal_bids(self, game):
        return game.moves[game.hands[game.seat].count(WIZARD) == 4 :]


class LimitSparesABidOfZero(Planted, clause="bid.total", rules=BID_LIMIT_RULES):
    def get_legal_bids(self, game):
        return tuple({0, *game.moves})


class LimitIsForgottenWithFivePlayers(
    Planted, clause="bid.total", rules=BID_LIMIT_RULES, is_rare=True
):
    def get_legal_bids(self, game):
        return tuple(range(game.round.size + 1)) if len(game.hands) == 5 else game.moves


class CanadianLimitBindsATiedLeader(
    Planted, clause="bid.total", rules="classic,bid-limit=canadian"
):
    def get_legal_bids(self, game):
        round_state = game.round
        is_limit_active = round_state.bids.count(None) == 1 and game.totals[
            round_state.dealer
        ] == max(game.totals)
        forbidden_bid = round_state.size - sum(filter(None, round_state.bids))
        return tuple(
            bid for bid in game.moves if not (is_limit_active and bid == forbidden_bid != 0)
        )
