"""Faults in the sequence of rounds and in determining the winners of a game."""

from tests.planted.engine import Planted


class DealNeverPasses(Planted, clause="deal.passes-left"):
    def get_next_dealer(self, dealer, player_count):
        return dealer


class DealPassesRight(Planted, clause="deal.passes-left"):
    def get_next_dealer(self, dealer, player_count):
        return (dealer - 1) % player_count


class DealerZeroIsReadAsNone(Planted, clause="deal.passes-left", max_hand_size=3):
    def get_next_dealer(self, dealer, player_count):
        return (dealer + 1) % player_count if dealer else 0


class SixthSeatNeverDeals(Planted, clause="deal.passes-left", is_rare=True, max_hand_size=6):
    def get_next_dealer(self, dealer, player_count):
        return (dealer + 1) % player_count % 5


class LastRoundIsSkipped(Planted, clause="game.end", max_hand_size=None):
    def hand_sizes(self, rules, player_count):
        return super().hand_sizes(rules, player_count)[:-1]


class GameStopsAtFifteenRounds(
    Planted, clause="game.end", max_hand_size=None, suggested_option="rounds=15"
):
    def hand_sizes(self, rules, player_count):
        return super().hand_sizes(rules, player_count)[:15]


class HandsShrinkAgain(Planted, clause="game.end", max_hand_size=None):
    def hand_sizes(self, rules, player_count):
        hand_sizes = super().hand_sizes(rules, player_count)
        return hand_sizes + hand_sizes[-2::-1]


class ThirteenthRoundIsSkipped(Planted, clause="game.schedule", max_hand_size=14):
    def hand_sizes(self, rules, player_count):
        return [
            hand_size for hand_size in super().hand_sizes(rules, player_count) if hand_size != 13
        ]


class QuickGameOfFourIsEven(Planted, clause="game.schedule", rules="classic,schedule=quick"):
    def hand_sizes(self, rules, player_count):
        return range(2, 60 // player_count + 1, 2)


class LastRoundCrashes(Planted, clause="protocol.crash", max_hand_size=10):
    def get_trump_options(self, game):
        return super().get_trump_options(game) if game.round.turned.rank >= 0 else ()


class OnlyJestersCrash(Planted, clause="protocol.crash", is_rare=True):
    def find_winner_index(self, game):
        max(card for card in game.trick if card != "Jester")
        return super().find_winner_index(game)


class NoWinnerBelowZero(Planted, clause="game.winner", max_hand_size=None):
    def winners(self, totals):
        return super().winners(totals) if max(totals) >= 0 else ()


class LowestTotalWins(Planted, clause="game.winner", max_hand_size=None):
    def winners(self, totals):
        return super().winners([-total for total in totals])


class TotalsAreComparedAsText(Planted, clause="game.winner", max_hand_size=None):
    def winners(self, totals):
        return super().winners(list(map(str, totals)))


class SixthSeatCannotWin(Planted, clause="game.winner", is_rare=True, max_hand_size=None):
    def winners(self, totals):
        return super().winners(totals[:5])


class BestTotalOfZeroIsReadAsNone(Planted, clause="game.winner", is_rare=True, max_hand_size=None):
    def winners(self, totals):
        return super().winners(totals) if max(totals) else ()


class TieHasNoWinner(Planted, clause="game.tie", is_rare=True, max_hand_size=None):
    def winners(self, totals):
        winning_seats = super().winners(totals)
        return winning_seats if len(winning_seats) == 1 else ()


class ThreeWayTieHasNoWinner(Planted, clause="game.tie", is_rare=True, max_hand_size=None):
    def winners(self, totals):
        winning_seats = super().winners(totals)
        return () if len(winning_seats) == 3 else winning_seats


class HistoryTrackingEngine(Planted):
    """An engine that records the dealers, previous totals and last trick winner."""

    def play_game(self, table):
        self.dealers = []
        super().play_game(table)

    def score_round(self, game):
        self.dealers.append(game.round.dealer)
        self.previous_totals = game.totals
        return super().score_round(game)

    def get_next_leader(self, game, credits):
        self.last_trick_winner = super().get_next_leader(game, credits)
        return self.last_trick_winner


WINNER_FAULT_OPTIONS = {"clause": "game.winner", "is_rare": True, "max_hand_size": None}
TIE_FAULT_OPTIONS = WINNER_FAULT_OPTIONS | {"clause": "game.tie"}


class SearchForTheBestStartsAtMinusAThousand(Planted, **WINNER_FAULT_OPTIONS):
    def winners(self, totals):
        winning_seats = super().winners(totals)
        return winning_seats if max(totals) > -1000 or len(winning_seats) > 1 else ()


class TotalsAboveAThousandCountAsEqual(Planted, **WINNER_FAULT_OPTIONS):
    def winners(self, totals):
        return super().winners([min(total, 1000) for total in totals])


class LastSeatCannotWinBelowZero(Planted, **WINNER_FAULT_OPTIONS):
    def winners(self, totals):
        return super().winners(totals[:-1] if max(totals) < 0 else totals)


class CloseLeadBelowZeroIsATie(Planted, **WINNER_FAULT_OPTIONS):
    def winners(self, totals):
        tolerance = 10 * (max(totals) < 0)
        return [seat for seat, total in enumerate(totals) if total >= max(totals) - tolerance]


class LastDealerLosesACloseGame(HistoryTrackingEngine, **WINNER_FAULT_OPTIONS):
    def winners(self, totals):
        penalized_totals = [
            total - 15 * (seat == self.dealers[-1]) for seat, total in enumerate(totals)
        ]
        return super().winners(penalized_totals)


class FirstDealerCannotComeFromBehind(HistoryTrackingEngine, **WINNER_FAULT_OPTIONS):
    def winners(self, totals):
        uses_previous_totals = super().winners(totals) == (self.dealers[0],)
        return super().winners(self.previous_totals if uses_previous_totals else totals)


class LastTrickIsWorthAPlaceInACloseGame(HistoryTrackingEngine, **WINNER_FAULT_OPTIONS):
    def winners(self, totals):
        is_close_game = totals[self.last_trick_winner] == max(totals) - 10
        return (self.last_trick_winner,) if is_close_game else super().winners(totals)


class TieGoesToTheLeaderBeforeTheLastRound(HistoryTrackingEngine, **TIE_FAULT_OPTIONS):
    def winners(self, totals):
        winning_seats = super().winners(totals)
        return winning_seats if len(winning_seats) == 1 else super().winners(self.previous_totals)


class TieAboveFiveHundredHasNoWinner(Planted, **TIE_FAULT_OPTIONS):
    def winners(self, totals):
        winning_seats = super().winners(totals)
        return () if len(winning_seats) > 1 and max(totals) > 500 else winning_seats
