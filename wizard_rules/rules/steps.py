"""The state transitions of a round. None of them checks that its move is legal.

`apply` validates a move and then calls these functions. The oracle calls them with the moves that
an engine actually made, so that checking can continue after a violation.
"""

from collections.abc import Sequence

from attrs import evolve

from wizard_rules.rules.dealing import Deal
from wizard_rules.rules.deck import Card, Hand, Suit
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.scoring import add_by_seat
from wizard_rules.rules.seats import get_left_seat
from wizard_rules.rules.state import Game, Result, Round, ScorePad, Stage
from wizard_rules.rules.trump import can_dealer_choose_trump
from wizard_rules.rules.variant import Bids


def start_round(rules: RuleSet, score_pad: ScorePad, deal: Deal) -> Game:
    """Return the initial state for `deal`: the dealer's choice of trump, if any, then bidding.

    Clauses: game.stages
    """
    player_count, hand_size, dealer = len(deal.hands), len(deal.hands[0]), deal.dealer
    options, empty_bids = rules.trump_options(deal.turned), (None,) * player_count
    if can_dealer_choose_trump(options):
        round_state, seat = (
            Round(rules, score_pad, dealer, hand_size, deal.turned, None, empty_bids, "trump"),
            dealer,
        )
    else:
        round_state = Round(
            rules, score_pad, dealer, hand_size, deal.turned, options[0], empty_bids, "bid"
        )
        seat = rules.first_to_bid(dealer, player_count)
    return Game(round_state, (0,) * player_count, deal.hands, (), seat)


def set_trump(game: Game, trump: Suit | None) -> Game:
    """Return `game` with the trump suit set to `trump` and the first bidder to move."""
    round_state = game.round
    return _advance_round(
        game,
        trump,
        round_state.bids,
        "bid",
        round_state.rules.first_to_bid(round_state.dealer, len(round_state.bids)),
    )


def place_bid(game: Game, bid: int) -> Game:
    """Record `bid` for the seat to move in `game`. After the last bid, start card play."""
    round_state, seat = game.round, game.seat
    bids = (*round_state.bids[:seat], bid, *round_state.bids[seat + 1 :])
    if None in bids:
        return _advance_round(game, round_state.trump, bids, "bid", get_left_seat(seat, len(bids)))
    return _advance_round(
        game,
        round_state.trump,
        bids,
        "card",
        round_state.rules.first_player(round_state.dealer, len(bids)),
    )


def _advance_round(game: Game, trump: Suit | None, bids: Bids, stage: Stage, seat: int) -> Game:
    previous_state = game.round
    round_state = Round(
        previous_state.rules,
        previous_state.pad,
        previous_state.dealer,
        previous_state.size,
        previous_state.turned,
        trump,
        bids,
        stage,
    )
    return Game(round_state, game.credits, game.hands, game.trick, seat)


def set_seat_to_move(game: Game, seat: int) -> Game:
    """Return a copy of `game` with `seat` as the seat to move."""
    return evolve(game, seat=seat)


def play_card(game: Game, card: Card) -> Game:
    """Move `card` from the hand of the seat to move to the current trick of `game`.

    After the last card of a trick, the trick's leader is the seat to move and has no legal moves.
    """
    hands, trick = remove_played_card(game, card), game.trick + (card,)
    return Game(game.round, game.credits, hands, trick, get_left_seat(game.seat, len(hands)))


def remove_played_card(game: Game, card: Card) -> tuple[Hand, ...]:
    """Return the hands of `game` with one copy of `card` removed from the seat to move.

    Clauses: play.held-card
    """
    hands, hand = list(game.hands), list(game.hands[game.seat])
    hand.remove(card)
    hands[game.seat] = tuple(hand)
    return tuple(hands)


def collect_trick(game: Game, credits: Sequence[int], leader: int) -> Game:
    """Clear the trick of `game`, add `credits` by seat, and make `leader` the seat to move."""
    return Game(game.round, add_by_seat(game.credits, credits), game.hands, (), leader)


def score_round(
    rules: RuleSet, totals: Sequence[int], bids: Sequence[int], credits: Sequence[int]
) -> Result:
    """Return the result of a round with `bids` and `credits`, given the `totals` before it."""
    points = tuple(map(rules.score, bids, credits, strict=True))
    return Result(tuple(bids), tuple(credits), points, add_by_seat(totals, points))


def record_round_result(game: Game) -> ScorePad:
    """Return the score pad of `game` with the result of the current round appended."""
    round_state, score_pad = game.round, game.round.pad
    bids = [bid for bid in round_state.bids if bid is not None]
    result = score_round(round_state.rules, score_pad.totals, bids, game.credits)
    results = (*score_pad.results, result)
    return ScorePad(result.totals, results, score_pad.remaining_hand_sizes, score_pad.seed)


def end_game(game: Game, score_pad: ScorePad) -> Game:
    """Return `game` in the `over` stage, with `score_pad` as the final score pad."""
    return evolve(game, round=evolve(game.round, pad=score_pad, stage="over"))
