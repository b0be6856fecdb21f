"""Validated moves in complete games and single rounds, as specified in spec/game.md."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from wizard_rules.errors import RuleError, WizardError
from wizard_rules.rules import steps
from wizard_rules.rules.dealing import deal_from, shuffled_deck
from wizard_rules.rules.deck import Card
from wizard_rules.rules.notation import format_moves, parse_card, parse_suit
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.scoring import add_by_seat
from wizard_rules.rules.seats import get_left_seat, rotate_to_seat
from wizard_rules.rules.state import Game, Move, ScorePad


def deal_next_round(rules: RuleSet, score_pad: ScorePad, dealer: int) -> Game:
    """Deal the first remaining round of `score_pad`, and return the resulting game state."""
    player_count, hand_size = len(score_pad.totals), score_pad.remaining_hand_sizes[0]
    deck = shuffled_deck(score_pad.seed, len(score_pad.results), player_count * hand_size + 1)
    deal = deal_from(deck, player_count, dealer, hand_size)
    return steps.start_round(
        rules,
        ScorePad(
            score_pad.totals, score_pad.results, score_pad.remaining_hand_sizes[1:], score_pad.seed
        ),
        deal,
    )


def legal_moves(game: Game) -> Sequence[Move]:
    """Return the suits, bids or cards that the seat to move may choose; empty if `game` is over."""
    return game.moves


def can_move(game: Game, seat: int, move_kind: str) -> bool:
    """Return whether `seat` may make a move of `move_kind` in `game`.

    Only the seat to move may move, and `move_kind` must match the stage. Secret bids may be made in
    any order.

    Clauses: game.in-turn
    """
    round_state = game.round
    if move_kind == round_state.stage == "bid" and round_state.rules.bids != "open":
        return round_state.bids[seat] is None
    return move_kind == round_state.stage and seat == game.seat


def apply(game: Game, move: Move | str) -> Game:
    """Return the state of `game` after `move`, or raise `RuleError` if `move` is illegal.

    The error names the violated clause. A card or a suit may be in any notation that `parse_card`
    or `parse_suit` accepts.
    """
    stage = game.round.stage
    parsed_move: Any = _parse_move(move, stage) if type(move) is str else move
    if parsed_move not in game.moves or type(parsed_move) is bool:
        explanation = (
            f"the rules allow {format_moves(game.moves)}" if game.moves else "the game is over"
        )
        reason = f"Seat {game.seat} cannot choose {move!r}: {explanation}."
        raise RuleError(
            game.round.rules.variant.resolve_clause(_find_violated_clause(game, parsed_move)),
            reason,
        )
    if stage == "card":
        is_last_card_of_trick = len(game.trick) + 1 == len(game.hands)
        return (
            _end_trick(game, parsed_move)
            if is_last_card_of_trick
            else steps.play_card(game, parsed_move)
        )
    return (
        steps.place_bid(game, int(parsed_move))
        if stage == "bid"
        else steps.set_trump(game, parsed_move)
    )


def _parse_move(move: object, stage: str) -> object:
    """Parse `move` as a suit or a card, depending on `stage`; return it unchanged on failure."""
    if isinstance(move, str):
        with suppress(WizardError):  # `apply` rejects the unparsed value
            return parse_suit(move) if stage == "trump" else parse_card(move)
    return move


def _end_trick(game: Game, card: Card) -> Game:
    """Play `card` as the last card of the trick, and score the round if no cards remain."""
    round_state, rules, trick = game.round, game.round.rules, game.trick + (card,)
    leader, hands = get_left_seat(game.seat, len(trick)), steps.remove_played_card(game, card)
    credits = rotate_to_seat(
        -leader, rules.trick_credits(trick, round_state.trump, round_state.turned)
    )
    game = Game(
        round_state,
        add_by_seat(game.credits, credits),
        hands,
        (),
        rules.next_leader(leader, credits),
    )
    if game.moves:
        return game
    score_pad = steps.record_round_result(game)
    if score_pad.remaining_hand_sizes:
        return deal_next_round(rules, score_pad, get_left_seat(round_state.dealer, len(credits)))
    return steps.end_game(game, score_pad)


def _find_violated_clause(game: Game, move: object) -> str:
    """Return the id of the clause that makes `move` illegal in `game`."""
    round_state, rules = game.round, game.round.rules
    selectors = rules.variant.clause_selectors
    if round_state.stage == "over":
        return "game.end"
    if round_state.stage == "trump":
        return selectors.select_trump_clause(round_state.turned)
    if round_state.stage == "bid":
        if isinstance(move, Card):
            return "game.stages"
        is_in_range = move in range(rules.highest_bid(round_state.size, round_state.turned) + 1)
        return (
            "bid.total"
            if is_in_range and not isinstance(move, bool)
            else selectors.bid_range_clause
        )
    if move not in game.hands[game.seat]:
        return "play.held-card"
    return selectors.select_revoke_clause(rules.suit_to_follow(game.trick, round_state.turned))
