"""The planted faults of score keepers. Importing this module fills `CATALOGUE`."""

from operator import sub

from tests.score_keepers.keeper import CATALOGUE, Keeper

__all__ = ["CATALOGUE"]

SHORTEST_GAME = 10
"""The entries of a complete game of six players, which a fault at the end cannot do without."""


# The formula


class BonusIsTen(Keeper, clause="score.exact"):
    def score_bid(self, bid, won):
        return super().score_bid(bid, won) - 10 * (bid == won)


class ExactZeroGainsNothing(Keeper, clause="score.exact"):
    def score_bid(self, bid, won):
        return 0 if bid == won == 0 else super().score_bid(bid, won)


class TricksGainOnAMiss(Keeper, clause="score.missed"):
    def score_bid(self, bid, won):
        return super().score_bid(bid, won) + 10 * won * (bid != won)


class MissCostsTenInAll(Keeper, clause="score.missed", max_entry_count=2):
    def score_bid(self, bid, won):
        return max(super().score_bid(bid, won), -10)


class OvertricksGain(Keeper, clause="score.missed"):
    def score_bid(self, bid, won):
        return super().score_bid(bid, won) if bid == won else 10 * (won - bid)


class TwoDigitBidIsNeverExact(Keeper, clause="score.exact", max_entry_count=10):
    def score_bid(self, bid, won):
        return 0 if bid == won >= 10 else super().score_bid(bid, won)


# Totals


class TotalsStopAtZero(Keeper, clause="score.totals"):
    def add_points(self, total, points):
        return max(0, total + points)


class PenaltyCountsTwice(Keeper, clause="score.totals"):
    def add_points(self, total, points):
        return total + points + min(points, 0)


class TotalIsTheLastRound(Keeper, clause="score.totals", max_entry_count=2):
    def add_points(self, total, points):
        return points


class TotalsStartAtTwenty(Keeper, clause="score.totals", max_entry_count=0):
    def get_totals(self):
        return [total + 20 for total in super().get_totals()]


# The schedule and the end


class SixPlayersNeverEnd(Keeper, clause="game.end", max_entry_count=SHORTEST_GAME):
    def get_round_count(self):
        return {3: 20, 4: 15, 5: 12}.get(self.player_count, float("inf"))


class ThreePlayersGetThreeRounds(Keeper, clause="game.end", max_entry_count=3):
    def get_round_count(self):
        return 3 if self.player_count == 3 else super().get_round_count()

    def add_round(self, bids, tricks):
        if self.player_count == 3 and self.is_over():
            raise IndexError("no such round")  # a consequence, which is not a second finding
        super().add_round(bids, tricks)


class EndsOneRoundEarly(Keeper, clause="game.end", max_entry_count=SHORTEST_GAME - 1):
    def get_round_count(self):
        return super().get_round_count() - 1


class AcceptsARoundAfterTheEnd(Keeper, clause="game.end", max_entry_count=SHORTEST_GAME + 1):
    def add_round(self, bids, tricks):
        self.validate_round(len(self.rounds), bids, tricks)
        self.rounds.append((bids, tricks))


class EndsAfterTenRounds(Keeper, clause="game.end", max_entry_count=10, option="rounds=10"):
    def get_round_count(self):
        return 10


class RoundCountIsRoundedUp(Keeper, clause="sheet.players", max_entry_count=5):
    player_counts = (2, 3, 4, 7, 11)

    def get_round_count(self):
        return -(-60 // self.player_count)


class HandSizeStopsAtTwelve(Keeper, clause="game.schedule", max_entry_count=12):
    def get_hand_size(self, round_index):
        return min(round_index + 1, 12)


# The dealer


class DealPassesRight(Keeper, clause="deal.passes-left"):
    def get_dealer(self):
        return -len(self.rounds) % self.player_count


class DealerWrapsAtFour(Keeper, clause="deal.passes-left", max_entry_count=4):
    player_counts = (4, 5, 6)

    def get_dealer(self):
        return len(self.rounds) % 4


class DealerBidsFirst(Keeper, clause="bid.order", max_entry_count=0):
    def get_first_bidder(self):
        return self.get_dealer()


# Winners


class FirstOfATieWins(Keeper, clause="game.tie", max_entry_count=SHORTEST_GAME):
    def find_winners(self, totals):
        return super().find_winners(totals)[:1]


class AtMostTwoShareTheWin(Keeper, clause="game.tie", max_entry_count=SHORTEST_GAME):
    def find_winners(self, totals):
        return super().find_winners(totals)[:2]


class TieHasNoWinner(Keeper, clause="game.tie", max_entry_count=SHORTEST_GAME):
    def find_winners(self, totals):
        winners = super().find_winners(totals)
        return winners if len(winners) == 1 else []


class BestTotalStartsAtZero(Keeper, clause="game.winner", max_entry_count=SHORTEST_GAME):
    def find_winners(self, totals):
        return [seat for seat, total in enumerate(totals) if total == max(0, *totals)]


class ZeroTotalCannotWin(Keeper, clause="game.winner", max_entry_count=SHORTEST_GAME):
    def find_winners(self, totals):
        return super().find_winners([total or -1000 for total in totals])


class TotalsCompareAsText(Keeper, clause="game.winner", max_entry_count=SHORTEST_GAME):
    def find_winners(self, totals):
        return super().find_winners(list(map(str, totals)))


class WinnersIgnoreTheLastRound(Keeper, clause="game.winner", max_entry_count=SHORTEST_GAME):
    def find_winners(self, totals):
        last_points = self.score_round(*self.rounds[-1])
        return super().find_winners(list(map(sub, totals, last_points, strict=True)))


class SixthSeatCannotWin(Keeper, clause="game.winner", max_entry_count=SHORTEST_GAME):
    def find_winners(self, totals):
        return super().find_winners(totals[:5])


class AllNegativeCrashes(Keeper, clause="protocol.crash", max_entry_count=SHORTEST_GAME):
    def find_winners(self, totals):
        best_total = sorted(total for total in totals if total >= 0)[-1]
        return [seat for seat, total in enumerate(totals) if total == best_total]


# Validation


class AcceptsNegativeBid(Keeper, clause="bid.range"):
    def are_bids_valid(self, hand_size, bids):
        return max(bids) <= hand_size


class LastSeatMayOverbid(Keeper, clause="bid.range"):
    def are_bids_valid(self, hand_size, bids):
        return super().are_bids_valid(hand_size, bids[:-1]) and bids[-1] >= 0


class RefusesBidOfEveryTrick(Keeper, clause="bid.range"):
    def are_bids_valid(self, hand_size, bids):
        return super().are_bids_valid(hand_size - 1, bids)


class LimitsTheLastBidder(Keeper, clause="bid.total", option="bid-limit=last-bidder"):
    def are_bids_valid(self, hand_size, bids):
        return super().are_bids_valid(hand_size, bids) and sum(bids) != hand_size


class AcceptsTooFewTricks(Keeper, clause="sheet.trick-count"):
    def are_tricks_valid(self, hand_size, tricks):
        return min(tricks) >= 0 and sum(tricks) <= hand_size


class AcceptsOneMissingTrick(Keeper, clause="sheet.trick-count", option="bomb=yes"):
    def are_tricks_valid(self, hand_size, tricks):
        return min(tricks) >= 0 and hand_size - 1 <= sum(tricks) <= hand_size


class AcceptsNegativeTricks(Keeper, clause="sheet.trick-count"):
    def are_tricks_valid(self, hand_size, tricks):
        return sum(tricks) == hand_size


class EditSkipsTheTrickSum(Keeper, clause="sheet.trick-count", max_entry_count=2):
    def edit_round(self, round_index, bids, tricks):
        if not self.are_bids_valid(round_index + 1, bids) or min(tricks) < 0:
            raise ValueError("invalid edit")
        self.rounds[round_index] = (bids, tricks)


class RefusedRoundIsKept(Keeper, clause="protocol.refusal"):
    def add_round(self, bids, tricks):
        if self.is_over():
            raise ValueError("the game is over")
        self.rounds.append((bids, tricks))
        self.validate_round(len(self.rounds) - 1, bids, tricks)


class RefusedBidsAreUsedLater(Keeper, clause="protocol.refusal", max_entry_count=2):
    pending_bids = None

    def add_round(self, bids, tricks):
        self.pending_bids = self.pending_bids or bids
        super().add_round(bids, tricks)
        self.rounds[-1], self.pending_bids = (self.pending_bids, tricks), None


# Corrections and interludes


class EditKeepsTheOldTricks(Keeper, clause="sheet.edit", max_entry_count=2):
    def edit_round(self, round_index, bids, tricks):
        old_tricks = self.rounds[round_index][1]
        super().edit_round(round_index, bids, tricks)
        self.rounds[round_index] = (bids, old_tricks)


class EditDropsLaterRounds(Keeper, clause="sheet.edit", max_entry_count=3):
    def edit_round(self, round_index, bids, tricks):
        super().edit_round(round_index, bids, tricks)
        del self.rounds[round_index + 1 :]


class EditChangesTheLastRound(Keeper, clause="sheet.edit", max_entry_count=3):
    def edit_round(self, round_index, bids, tricks):
        self.validate_round(round_index, bids, tricks)
        self.rounds[-1] = (bids, tricks)


class WinnersAreComputedOnce(Keeper, clause="sheet.edit", max_entry_count=SHORTEST_GAME + 2):
    cached_winners = None

    def find_winners(self, totals):
        self.cached_winners = self.cached_winners or super().find_winners(totals)
        return self.cached_winners


class UndoKeepsTheDealer(Keeper, clause="sheet.edit", max_entry_count=2):
    undo_count = 0

    def undo_round(self):
        super().undo_round()
        self.undo_count += 1

    def get_dealer(self):
        return (super().get_dealer() + self.undo_count) % self.player_count


class UndoDoesNotReopenTheGame(Keeper, clause="sheet.edit", max_entry_count=SHORTEST_GAME + 1):
    has_ended = False

    def is_over(self):
        self.has_ended |= super().is_over()
        return self.has_ended


class ReloadLosesTheLastRound(Keeper, clause="protocol.interlude", max_entry_count=2):
    def reload_game(self):
        del self.rounds[-1:]


class ReloadTurnsPenaltiesOff(Keeper, clause="protocol.interlude", max_entry_count=2):
    reloaded_count = 60

    def reload_game(self):
        self.reloaded_count = min(self.reloaded_count, len(self.rounds))

    def get_totals(self):
        points_by_round = [
            [max(points, 0) if index >= self.reloaded_count else points for points in row]
            for index, row in enumerate(self.score_round(*entry) for entry in self.rounds)
        ]
        return [sum(row[seat] for row in points_by_round) for seat in range(self.player_count)]
