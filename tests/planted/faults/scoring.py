"""Faults in credits, points and totals."""

from tests.planted.engine import Planted
from wizard_rules.rules.seats import rotate_to_seat


class BonusIsTen(Planted, clause="score.exact"):
    def compute_points(self, bid, credits):
        return super().compute_points(bid, credits) - 10 * (bid == credits)


class BidOfZeroGetsNoBonus(Planted, clause="score.exact"):
    def compute_points(self, bid, credits):
        return 0 if bid == credits == 0 else super().compute_points(bid, credits)


class PointsStopAtTwoHundred(Planted, clause="score.exact", is_rare=True, max_hand_size=19):
    def compute_points(self, bid, credits):
        return min(200, super().compute_points(bid, credits))


class ExactElevenIsOff(Planted, clause="score.exact", is_rare=True, max_hand_size=11):
    def compute_points(self, bid, credits):
        return 120 if bid == credits == 11 else super().compute_points(bid, credits)


class TakingEveryTrickOfFiveOrMoreDoubles(
    Planted, clause="score.exact", is_rare=True, max_hand_size=5
):
    def compute_round_points(self, game, credits):
        points = super().compute_round_points(game, credits)
        return tuple(
            2 * seat_points
            if seat_points > 0 and seat_credits == game.round.size > 4
            else seat_points
            for seat_points, seat_credits in zip(points, credits, strict=True)
        )


class MissCostsTenInAll(Planted, clause="score.missed"):
    def compute_points(self, bid, credits):
        return max(-10, super().compute_points(bid, credits))


class OvertricksGain(Planted, clause="score.missed"):
    def compute_points(self, bid, credits):
        return 10 * (credits - bid) if credits > bid else super().compute_points(bid, credits)


class MissStillEarnsForItsTricks(Planted, clause="score.missed"):
    def compute_points(self, bid, credits):
        return super().compute_points(bid, credits) + 10 * credits * (bid != credits)


class LossOverflowsAByte(Planted, clause="score.missed", is_rare=True, max_hand_size=13):
    def compute_points(self, bid, credits):
        points = super().compute_points(bid, credits)
        return points + 256 * (points < -128)


class BidZeroTakeTwentyIsOff(Planted, clause="score.missed", is_rare=True, max_hand_size=20):
    def compute_points(self, bid, credits):
        return 0 if (bid, credits) == (0, 20) else super().compute_points(bid, credits)


class BidSevenTakeNineIsOff(Planted, clause="score.missed", is_rare=True, max_hand_size=9):
    def compute_points(self, bid, credits):
        return 20 if (bid, credits) == (7, 9) else super().compute_points(bid, credits)


class RoundIsAddedTwice(Planted, clause="score.totals"):
    def compute_total(self, previous_total, points):
        return previous_total + 2 * points


class LastRoundIsAddedTwice(Planted, clause="score.totals", max_hand_size=10):
    def compute_totals(self, game, points):
        return super().compute_totals(
            game, points if game.round.turned else [2 * seat_points for seat_points in points]
        )


class TotalIsOnlyTheLastRound(Planted, clause="score.totals"):
    def compute_total(self, previous_total, points):
        return points


class TotalsStopAtZero(Planted, clause="score.totals"):
    def compute_total(self, previous_total, points):
        return max(0, previous_total + points)


class TotalsStopAtNineHundredNinetyNine(
    Planted, clause="score.totals", is_rare=True, max_hand_size=None
):
    def compute_total(self, previous_total, points):
        return min(999, previous_total + points)


class TotalsOverflowElevenBitsBelow(
    Planted, clause="score.totals", is_rare=True, max_hand_size=None
):
    def compute_total(self, previous_total, points):
        return previous_total + points + 2048 * (previous_total + points < -1024)


class CreditsAreNotReset(Planted, clause="score.credits"):
    def get_round_credits(self, game):
        previous_credits = self.previous_credits if any(game.totals) else (0,) * len(game.hands)
        self.previous_credits = game.credits
        return tuple(map(sum, zip(previous_credits, game.credits, strict=True)))


class CreditsAreListedFromTheDealer(Planted, clause="score.credits"):
    def get_round_credits(self, game):
        return rotate_to_seat(game.round.dealer, game.credits)


class CreditsOverflowFourBits(Planted, clause="score.credits", is_rare=True, max_hand_size=16):
    def get_round_credits(self, game):
        return tuple(credits % 16 for credits in game.credits)
