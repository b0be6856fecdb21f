"""Faults in the view that each seat receives."""

from attrs import evolve

from tests.planted.engine import Planted, replace_round_fields
from wizard_rules import parse_rules

VIEW_OPTIONS = {"required_capabilities": "sees"}


def reveal_hand(view, game, holder_seat):
    hands = list(view.hands)
    hands[holder_seat] = game.hands[holder_seat]
    return evolve(view, hands=tuple(hands))


class EveryHandIsShown(Planted, clause="view.private-hands", **VIEW_OPTIONS):
    def view(self, game, seat):
        return evolve(super().view(game, seat), hands=game.hands)


class DealersHandIsShownAfterATurnedWizard(Planted, clause="view.private-hands", **VIEW_OPTIONS):
    def view(self, game, seat):
        view = super().view(game, seat)
        return reveal_hand(view, game, game.round.dealer) if game.round.turned == "Wizard" else view


class SixthSeatSeesTheFirstsLastCard(
    Planted, clause="view.private-hands", is_rare=True, **VIEW_OPTIONS
):
    def view(self, game, seat):
        view, is_last_card = super().view(game, seat), len(game.hands[0]) == 1 < game.round.size
        return reveal_hand(view, game, 0) if seat == 5 and is_last_card else view


class ClairvoyantSeesItsOwnCard(
    Planted, clause="view.first-round", rules="classic,first-round=clairvoyant", **VIEW_OPTIONS
):
    def view(self, game, seat):
        return reveal_hand(super().view(game, seat), game, seat)


class DealerSeesHiddenBids(
    Planted, clause="view.bids", rules="classic,bids=hidden", **VIEW_OPTIONS
):
    def view(self, game, seat):
        view = super().view(game, seat)
        return evolve(view, bids=game.round.bids) if seat == game.round.dealer else view


class DelayedBidsShowInTheLastTrick(
    Planted, clause="view.bids", rules="jarvis,bids=delayed", **VIEW_OPTIONS
):
    def view(self, game, seat):
        if game.round.stage == "card" and len(game.hands[seat]) == 1:
            game = replace_round_fields(game, rules=parse_rules("jarvis"))
        return super().view(game, seat)


class BidOfZeroIsShownAsNone(Planted, clause="view.bids", **VIEW_OPTIONS):
    def view(self, game, seat):
        view = super().view(game, seat)
        return evolve(view, bids=tuple(bid or None for bid in view.bids))
