"""Faults in determining the winners of a game."""

from typing import ClassVar

from .engine import Engine


class WinnerFault(Engine):
    """Base class of engines that play classic rounds correctly, then violate their `clause`."""

    RULES: ClassVar = ["classic"]


class BestTotalStartsAtMinus999(WinnerFault):
    clause = "game.winner"

    def get_best_total(self):
        return max(-999, *self.totals)


class TotalsAreComparedAsPaddedText(WinnerFault):
    """Correct when the best total is from 0 to 990, as in most games between skilled players."""

    clause = "game.winner"

    def get_best_total(self):
        return max(self.totals, key=lambda total: f"{total:03}")


class WinnerIsPickedBeforeTheLastRoundCounts(WinnerFault):
    clause = "game.winner"

    def find_winners(self):
        previous_totals = [
            total - points for total, points in zip(self.totals, self.points, strict=True)
        ]
        return [seat for seat in self.seats if previous_totals[seat] == max(previous_totals)]


class SixthSeatCannotWin(WinnerFault):
    clause = "game.winner"

    def find_winners(self):
        totals = self.totals[:5]
        return [seat for seat, total in enumerate(totals) if total == max(totals)]


class OvertakenTieStaysAmongTheWinners(WinnerFault):
    clause = "game.winner"

    def find_winners(self):
        leaders = [0]
        for seat in self.seats[1:]:
            if self.totals[seat] > self.totals[leaders[0]]:
                leaders[0] = seat
            elif self.totals[seat] == self.totals[leaders[0]]:
                leaders.append(seat)
        return leaders


class TieGoesToTheLastRoundsBestScorerTiedOrNot(WinnerFault):
    clause = "game.tie"

    def find_winners(self):
        tied_seats = super().find_winners()
        return tied_seats if len(tied_seats) == 1 else [self.points.index(max(self.points))]


class TieWithTheLastDealerGoesToSeatZero(WinnerFault):
    """A tie-break that favors the dealer returns an offset from the dealer instead of a seat."""

    clause = "game.tie"

    def find_winners(self):
        tied_seats, dealer = super().find_winners(), (self.dealer - 1) % self.player_count
        return (
            [self.list_seats_clockwise(dealer).index(dealer)]
            if len(tied_seats) > 1 and dealer in tied_seats
            else tied_seats
        )


class ThreeWayTieHasNoWinner(WinnerFault):
    clause = "game.tie"

    def find_winners(self):
        tied_seats = super().find_winners()
        return tied_seats if len(tied_seats) <= 2 else []


WINNER_FAULTS = WinnerFault.__subclasses__()
