"""Faults that can be detected only by sending an illegal move."""

from attrs import evolve

from tests.planted.engine import Planted, get_current_hand, replace_hand, replace_round_fields
from wizard_rules.rules.deck import WIZARD
from wizard_rules.rules.steps import place_bid, set_seat_to_move

REFUSAL_OPTIONS = {"required_capabilities": "refuse"}


class PermissiveEngine(Planted):
    """An engine that offers the legal moves, but accepts additional moves in `permissive_stage`."""

    def is_move_accepted(self, game, move):
        is_exempt = game.round.stage == self.permissive_stage and self.is_exempt_move(game, move)
        return is_exempt or super().is_move_accepted(game, move)


class AcceptsARevoke(PermissiveEngine, clause="play.follow-suit", **REFUSAL_OPTIONS):
    permissive_stage = "card"

    def is_exempt_move(self, game, card):
        return card in get_current_hand(game)


class AcceptsAnothersCard(PermissiveEngine, clause="play.held-card", **REFUSAL_OPTIONS):
    permissive_stage = "card"

    def is_exempt_move(self, game, card):
        return card not in get_current_hand(game) and any(card in cards for cards in game.hands)


class AcceptsAWizardNotHeld(PermissiveEngine, clause="play.held-card", **REFUSAL_OPTIONS):
    permissive_stage = "card"

    def is_exempt_move(self, game, card):
        return card == WIZARD


class AcceptsTheTurnedCard(
    PermissiveEngine, clause="play.held-card", is_rare=True, **REFUSAL_OPTIONS
):
    permissive_stage = "card"

    def is_exempt_move(self, game, card):
        return card == game.round.turned and card not in get_current_hand(game)


class AcceptsMinusOne(PermissiveEngine, clause="bid.range", **REFUSAL_OPTIONS):
    permissive_stage = "bid"

    def is_exempt_move(self, game, bid):
        return bid == -1


class AcceptsAnyHighBid(PermissiveEngine, clause="bid.range", **REFUSAL_OPTIONS):
    permissive_stage = "bid"

    def is_exempt_move(self, game, bid):
        return bid > 60


class AcceptsAFraction(PermissiveEngine, clause="bid.range", **REFUSAL_OPTIONS):
    permissive_stage = "bid"

    def is_exempt_move(self, game, bid):
        return 0 <= bid <= game.round.size


class AcceptsTheLimitedBid(
    PermissiveEngine, clause="bid.total", rules="classic,bid-limit=last-bidder", **REFUSAL_OPTIONS
):
    permissive_stage = "bid"

    def is_exempt_move(self, game, bid):
        return bid in range(game.round.size + 1)


class AcceptsAnyTrump(Planted, clause="trump.wizard-turned", **REFUSAL_OPTIONS):
    def is_move_accepted(self, game, move):
        return game.round.stage == "trump" or super().is_move_accepted(game, move)

    def set_trump(self, game, trump):
        return super().set_trump(game, trump if trump in tuple("CDHS") else None)


class RefusesAnOfferedJester(
    Planted, clause="play.special-any-time", is_rare=True, **REFUSAL_OPTIONS
):
    def is_move_accepted(self, game, move):
        is_third_jester = (
            move == "Jester" and game.trick.count(move) == 2 and set(game.moves) != {move}
        )
        return not is_third_jester and super().is_move_accepted(game, move)


class RefusedCardCostsTheTurn(Planted, clause="protocol.refusal", **REFUSAL_OPTIONS):
    def handle_refusal(self, game, move):
        return self.apply(game, game.moves[0]) if game.round.stage == "card" else game


class RefusedBidBecomesZero(Planted, clause="protocol.refusal", **REFUSAL_OPTIONS):
    def handle_refusal(self, game, move):
        return place_bid(game, 0) if game.round.stage == "bid" else game


class RefusalPassesTheTurn(Planted, clause="protocol.refusal", **REFUSAL_OPTIONS):
    def handle_refusal(self, game, move):
        is_leading = game.round.stage == "card" and not game.trick
        return set_seat_to_move(game, (game.seat + 1) % len(game.hands)) if is_leading else game


class RefusedCardIsLost(Planted, clause="protocol.refusal", **REFUSAL_OPTIONS):
    def handle_refusal(self, game, move):
        if game.round.stage != "card" or move not in get_current_hand(game):
            return game
        return replace_hand(
            game, [game.moves[0] if card == move else card for card in get_current_hand(game)]
        )


class RefusalCostsTenPoints(Planted, clause="protocol.refusal", **REFUSAL_OPTIONS):
    def handle_refusal(self, game, move):
        totals = tuple(total - 10 * (index == game.seat) for index, total in enumerate(game.totals))
        return replace_round_fields(game, pad=evolve(game.round.pad, totals=totals))


class RefusalClearsTrump(Planted, clause="protocol.refusal", **REFUSAL_OPTIONS):
    def handle_refusal(self, game, move):
        return replace_round_fields(game, trump=None)


class RefusalLiftsTheDutyToFollow(Planted, clause="protocol.refusal", **REFUSAL_OPTIONS):
    def handle_refusal(self, game, move):
        return evolve(game, moves=get_current_hand(game)) if game.round.stage == "card" else game


class SecondIllegalAnswerIsAccepted(
    Planted, clause="protocol.refusal", is_rare=True, **REFUSAL_OPTIONS
):
    refused_game = None

    def is_move_accepted(self, game, move):
        is_repeated_attempt = game is self.refused_game and game.round.stage != "trump"
        return is_repeated_attempt or super().is_move_accepted(game, move)

    def handle_refusal(self, game, move):
        self.refused_game = game
        return game


class ThirdIllegalAnswerCostsTheTurn(
    Planted, clause="protocol.refusal", is_rare=True, **REFUSAL_OPTIONS
):
    refused_games = ()

    def handle_refusal(self, game, move):
        self.refused_games = (*self.refused_games[-2:], game)
        is_third_refusal = sum(refused_game is game for refused_game in self.refused_games) == 3
        return self.apply(game, game.moves[0]) if is_third_refusal else game


class CardNotHeldCrashes(Planted, clause="protocol.refusal", **REFUSAL_OPTIONS):
    def handle_refusal(self, game, move):
        if game.round.stage == "card":
            get_current_hand(game).index(move)
        return game
