"""Faults in which state survives a round, or a request to the same process."""

from tests.planted.engine import Planted, get_current_hand
from wizard_rules import JESTER, WIZARD

STALE_STATE_FAULTS = {}


class StaleEngine(Planted):
    """An engine whose instance outlives a game. Its finding's `when` has `history_text`."""

    catalogue = STALE_STATE_FAULTS
    history_text = "to the same process"
    previous_trump = None

    def __init__(self):
        super().__init__()
        self.cache, self.game_count = {}, 0

    def play_game(self, table):
        self.game_count += 1
        super().play_game(table)


class TotalsSurviveAGame(StaleEngine, clause="score.totals", max_hand_size=1):
    def compute_totals(self, game, points):
        totals = super().compute_totals(game, points)
        if game.round.size == 1:
            totals = tuple(total + self.cache.get(seat, 0) for seat, total in enumerate(totals))
        self.cache = dict(enumerate(totals)) if game.round.size > 1 else {}
        return totals


class ThirdGameHasNoBonus(StaleEngine, clause="score.exact", max_hand_size=1):
    def compute_points(self, bid, credits):
        return super().compute_points(bid, credits) - 20 * (bid == credits and self.game_count == 3)


class OnlyJestersSetAFlagForGood(StaleEngine, clause="trick.first-wizard", max_hand_size=1):
    def find_winner_index(self, game):
        self.cache["flag"] = self.cache.get("flag") or set(game.trick) == {JESTER}
        if self.cache["flag"] and WIZARD in game.trick:
            return len(game.trick) - 1 - game.trick[::-1].index(WIZARD)
        return super().find_winner_index(game)


class LegalCardsAreCachedByHand(
    StaleEngine, clause="play.follow-suit", alternative_clause="play.void"
):
    history_text = "only after"

    def get_legal_cards(self, game):
        hand = get_current_hand(game)
        if len(hand) != 2 or not game.trick:
            return super().get_legal_cards(game)
        return self.cache.setdefault(tuple(sorted(hand)), super().get_legal_cards(game))


class TrumpSurvivesATurnedJester(StaleEngine, clause="trump.jester-turned"):
    history_text = "an earlier round"

    def play_rounds(self, table, hand_sizes):
        self.previous_trump = None
        return super().play_rounds(table, hand_sizes)

    def get_trump_options(self, game):
        previous_trump, options = self.previous_trump, super().get_trump_options(game)
        self.previous_trump = game.round.turned and game.round.turned.suit
        return (previous_trump,) if game.round.turned is JESTER else options


class ALedWizardSurvivesItsRound(StaleEngine, clause="play.follow-suit", is_rare=True):
    """After a round whose last trick a Wizard led, nobody need follow suit in the first trick."""

    history_text = "an earlier round"

    def play_rounds(self, table, hand_sizes):
        self.cache.clear()
        return super().play_rounds(table, hand_sizes)

    def find_winner_index(self, game):
        self.cache["is_free"] = game.trick[0] is WIZARD and not any(game.hands)
        return super().find_winner_index(game)

    def get_legal_cards(self, game):
        return (
            get_current_hand(game) if self.cache.get("is_free") else super().get_legal_cards(game)
        )
