"""The information that is visible to one seat, as specified in spec/views.md."""

from attrs import frozen

from wizard_rules.rules.deck import Hand
from wizard_rules.rules.seats import check_seat
from wizard_rules.rules.state import Game, Round
from wizard_rules.rules.variant import Bids


@frozen
class View:
    """The hands and bids that are visible to one seat. All other game state is public."""

    hands: tuple[Hand | None, ...]
    """The hands, indexed by seat, with None for a hidden hand."""
    bids: Bids
    """The bids, indexed by seat, with None for a bid that is hidden or not yet made."""


def select_visible_hands(game: Game, seat: int) -> tuple[Hand | None, ...]:
    """Return the hands of `game`, with None for each hand that is hidden from `seat`.

    A player sees only their own hand. In a clairvoyant round, a player sees only the other hands.

    Clauses: view.private-hands, view.first-round
    """
    hands, round_state = game.hands, game.round
    if round_state.size == 1 and round_state.rules.first_round == "clairvoyant":
        return hands[:seat] + (None,) + hands[seat + 1 :]
    return (None,) * seat + (hands[seat],) + (None,) * (len(hands) - seat - 1)


def select_visible_bids(round_state: Round, seat: int) -> Bids:
    """Return the bids of `round_state`, with None for each bid that is hidden from `seat`.

    Depending on the `bids` option, other seats' bids become visible immediately, after the last
    bid, or after the last trick.

    Clauses: view.bids
    """
    bid_visibility = round_state.rules.bids
    if (
        bid_visibility == "open"
        or round_state.stage == "over"
        or (bid_visibility == "hidden" and None not in round_state.bids)
    ):
        return round_state.bids
    return tuple([bid if bidder == seat else None for bidder, bid in enumerate(round_state.bids)])


def view(game: Game, seat: int) -> View:
    """Return the hands and bids of the current round of `game` that are visible to `seat`."""
    check_seat(seat, len(game.hands))
    return View(select_visible_hands(game, seat), select_visible_bids(game.round, seat))
