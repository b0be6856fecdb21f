"""Server faults in turn validation, interludes and client messages."""

from attrs import evolve

from tests.planted.engine import replace_round_fields
from tests.planted.server import BlockingServer, Server
from wizard_rules import JESTER, WIZARD
from wizard_rules.rules.scoring import add_by_seat
from wizard_rules.rules.seats import get_left_seat
from wizard_rules.rules.steps import set_seat_to_move

IN_TURN_CLAUSE, REFUSAL_CLAUSE, INTERLUDE_CLAUSE = (
    "game.in-turn",
    "protocol.refusal",
    "protocol.interlude",
)
HANDS_CLAUSE, BIDS_CLAUSE = "view.private-hands", "view.bids"


def is_stage(game, move, stage):
    return move.kind == game.round.stage == stage


def replace_totals(game, totals):
    return replace_round_fields(game, pad=evolve(game.round.pad, totals=tuple(totals)))


# Out-of-turn moves (strays) that are accepted.


class ServerTakesAnySeatsBid(Server, clause=IN_TURN_CLAUSE, max_hand_size=1):
    def is_stray_accepted(self, game, move):
        return is_stage(game, move, "bid")


class ServerTakesAnySeatsCard(Server, clause=IN_TURN_CLAUSE):
    def is_stray_accepted(self, game, move):
        return is_stage(game, move, "card")


class ServerLetsAnyoneChooseTrump(Server, clause=IN_TURN_CLAUSE, max_hand_size=1):
    def is_stray_accepted(self, game, move):
        return is_stage(game, move, "trump")


class ServerTakesABidWhileTrumpIsChosen(Server, clause=IN_TURN_CLAUSE, max_hand_size=1):
    def is_stray_accepted(self, game, move):
        first_bidder = get_left_seat(game.round.dealer, len(game.hands))
        return (game.round.stage, move.kind, move.seat) == ("trump", "bid", first_bidder)


class ServerTakesACardWhileBidding(Server, clause=IN_TURN_CLAUSE, max_hand_size=1):
    def is_stray_accepted(self, game, move):
        return (game.round.stage, move.kind, move.seat) == ("bid", "card", game.seat)


class ServerLetsTheDealerChangeTrump(Server, clause=IN_TURN_CLAUSE, max_hand_size=1):
    def is_stray_accepted(self, game, move):
        return (game.round.stage, move.kind, game.round.turned) == ("bid", "trump", WIZARD)


class ServerLetsASealedBidBeChanged(Server, clause=IN_TURN_CLAUSE, rules="classic,bids=hidden"):
    def is_stray_accepted(self, game, move):
        return is_stage(game, move, "bid")


class ServerTakesABidOfZeroForNoBid(Server, clause=IN_TURN_CLAUSE, is_rare=True):
    def is_stray_accepted(self, game, move):
        return move.kind == "bid" and game.round.bids[move.seat] == 0 and bool(game.trick)


class ServerTakesAWizardOutOfTurn(Server, clause=IN_TURN_CLAUSE, is_rare=True, rules="jarvis"):
    def is_stray_accepted(self, game, move):
        return is_stage(game, move, "card") and move.value == WIZARD


class ServerLosesTheTurnAfterTwoJesters(Server, clause=IN_TURN_CLAUSE, is_rare=True):
    def is_stray_accepted(self, game, move):
        return is_stage(game, move, "card") and game.trick == (JESTER, JESTER)


class ServerTakesABidAfterTheRound(Server, clause=IN_TURN_CLAUSE):
    def is_stray_accepted(self, game, move):
        return (game.round.stage, move.kind) == ("over", "bid")


class ServerTakesTheSixthSeatForTheFirst(Server, clause=IN_TURN_CLAUSE, is_rare=True):
    def is_stray_accepted(self, game, move):
        return move.kind == game.round.stage and (game.seat, move.seat) == (0, 5)


class ServerTakesTheNextLeadInAPause(BlockingServer, clause=IN_TURN_CLAUSE):
    def is_accepted_in_pause(self, game, move):
        return is_stage(game, move, "card") and move.seat == game.seat


class ServerTakesTheNextRoundsFirstBidInAPause(BlockingServer, clause=IN_TURN_CLAUSE):
    def is_accepted_in_pause(self, game, move):
        next_first_bidder = (game.round.dealer + 2) % len(game.hands)
        return (game.round.stage, move.kind, move.seat) == ("over", "bid", next_first_bidder)


# Strays that are refused but corrupt the state or crash the server.


class ServerPassesTheTurnOnAStray(Server, clause=REFUSAL_CLAUSE, max_hand_size=1):
    def handle_refused_stray(self, game, move):
        is_bid = game.round.stage == "bid"
        return set_seat_to_move(game, get_left_seat(game.seat, len(game.hands))) if is_bid else game


class ServerKeepsARefusedSecondBid(Server, clause=REFUSAL_CLAUSE):
    def handle_refused_stray(self, game, move):
        if (game.round.stage, move.kind) != ("card", "bid"):
            return game
        bids = list(game.round.bids)
        bids[move.seat] = move.value
        return replace_round_fields(game, bids=tuple(bids))


class ServerKeepsARefusedTrump(Server, clause=REFUSAL_CLAUSE):
    def handle_refused_stray(self, game, move):
        is_late = (game.round.stage, move.kind) == ("card", "trump")
        return replace_round_fields(game, trump=move.value) if is_late else game


class ServerCrashesOnACardWhileTrumpIsChosen(Server, clause=REFUSAL_CLAUSE, is_rare=True):
    def is_stray_accepted(self, game, move):
        if (game.round.stage, move.kind) == ("trump", "card"):
            raise TypeError("there is no trick yet")
        return super().is_stray_accepted(game, move)


# Interludes that fail to preserve the state.


class ServerScoresAgainOnRejoin(Server, clause=INTERLUDE_CLAUSE, required_capabilities="play_game"):
    def rejoin_seat(self, game, seat):
        if game.round.stage != "over":
            return game
        return replace_totals(game, add_by_seat(game.totals, game.results[-1].points))


class ServerEndsABlockingPauseOnRejoin(BlockingServer, clause=INTERLUDE_CLAUSE):
    def does_interlude_end_pause(self, game, interlude):
        return interlude.name == "rejoin" and game.round.stage == "card"


class ServerGivesTheTurnToWhoeverRejoins(Server, clause=INTERLUDE_CLAUSE, max_hand_size=1):
    def rejoin_seat(self, game, seat):
        return set_seat_to_move(game, seat) if game.round.stage == "bid" else game


class ServerForgetsTheTricksOfWhoeverRejoins(Server, clause=INTERLUDE_CLAUSE):
    def rejoin_seat(self, game, seat):
        return evolve(
            game,
            credits=tuple(credits * (index != seat) for index, credits in enumerate(game.credits)),
        )


class ServerSavesNoChosenTrump(Server, clause=INTERLUDE_CLAUSE, is_rare=True):
    def reload_game(self, game):
        return replace_round_fields(game, trump=None) if game.round.turned is WIZARD else game


class ServerSavesNoTotals(Server, clause=INTERLUDE_CLAUSE, required_capabilities="play_game"):
    def reload_game(self, game):
        return replace_totals(game, [0] * len(game.hands))


class ServerSavesTotalsWithoutTheirSign(
    Server, clause=INTERLUDE_CLAUSE, required_capabilities="play_game", is_rare=True
):
    def reload_game(self, game):
        return replace_totals(game, map(abs, game.totals))


class ServerSavesTheTrickSorted(Server, clause=INTERLUDE_CLAUSE):
    def reload_game(self, game):
        return evolve(game, trick=tuple(sorted(game.trick)))


class ServerLoadsALedJesterAsAWizard(Server, clause=INTERLUDE_CLAUSE, is_rare=True):
    def reload_game(self, game):
        is_led = game.trick[:1] == (JESTER,)
        return evolve(game, trick=(WIZARD, *game.trick[1:])) if is_led else game


class ServerCannotSaveTheLastRound(
    Server, clause=INTERLUDE_CLAUSE, is_rare=True, max_hand_size=None
):
    def reload_game(self, game):
        game.round.turned.upper()
        return game


class ServerLoadsJarvisWithoutItsTurnedCard(Server, clause=INTERLUDE_CLAUSE, rules="jarvis"):
    def reload_game(self, game):
        return replace_round_fields(game, turned=None) if game.round.stage == "card" else game


# Messages that leak hidden information to a seat.


class LeakingServer(Server):
    def build_seat_message(self, game, seat):
        return super().build_seat_message(game, seat) | {"more": self.get_leaked_data(game, seat)}


class ServerSendsEveryHand(
    LeakingServer, clause=HANDS_CLAUSE, alternative_clause="view.first-round"
):
    def get_leaked_data(self, game, seat):
        return game.hands


class ServerSendsTheMovesOfTheSeatToPlay(
    LeakingServer, clause=HANDS_CLAUSE, alternative_clause="view.first-round"
):
    def get_leaked_data(self, game, seat):
        return self.legal_moves(game)


class ServerSendsTheDealersHandWhileTrumpIsChosen(
    LeakingServer, clause=HANDS_CLAUSE, alternative_clause="view.first-round", is_rare=True
):
    def get_leaked_data(self, game, seat):
        return game.hands[game.round.dealer] if game.round.stage == "trump" else None


class ServerSendsHowManyWizardsAreHeld(
    LeakingServer, clause=HANDS_CLAUSE, alternative_clause="view.first-round", is_rare=True
):
    def get_leaked_data(self, game, seat):
        return sum(hand.count(WIZARD) for hand in game.hands)


class ServerSendsTheLastCardsEarly(LeakingServer, clause=HANDS_CLAUSE, is_rare=True):
    def get_leaked_data(self, game, seat):
        return game.hands if len(game.hands[seat]) == 1 < game.round.size else None


class ServerSendsEveryHandOnRejoin(
    Server,
    clause=HANDS_CLAUSE,
    alternative_clause="view.first-round",
    required_capabilities="interludes",
):
    def build_rejoin_message(self, game, seat):
        return {"state": game.hands}


class ServerSendsTheClairvoyantItsOwnCard(
    LeakingServer,
    clause="view.first-round",
    rules="classic,first-round=clairvoyant",
    max_hand_size=1,
):
    def get_leaked_data(self, game, seat):
        return game.hands[seat]


class ServerSendsTheSumOfSealedBids(
    LeakingServer, clause=BIDS_CLAUSE, rules="classic,bids=hidden", max_hand_size=1
):
    def get_leaked_data(self, game, seat):
        return f"{sum(filter(None, game.round.bids))} tricks have been bid"


class ServerSendsDelayedBidsOncePlayBegins(
    LeakingServer, clause=BIDS_CLAUSE, rules="jarvis,bids=delayed"
):
    def get_leaked_data(self, game, seat):
        return game.round.bids if game.trick else None
