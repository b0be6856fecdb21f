"""Infers which forced cards an engine auto-played. A forced card is a seat's only legal card."""

from collections.abc import Iterator

from wizard_rules.kit.model.clause_counts import ObservedBehavior
from wizard_rules.kit.model.transcript import LoggedTurn
from wizard_rules.kit.protocol.messages import AskCard
from wizard_rules.rules.deck import Card
from wizard_rules.rules.game import apply
from wizard_rules.rules.state import Game


def find_forced_card(game: Game) -> Card | None:
    """Return the only legal card in `game`, or None. Identical cards count as one."""
    moves = game.moves
    if moves and isinstance(moves[0], Card) and moves.count(moves[0]) == len(moves):
        return moves[0]
    return None


def classify_forced_card(game: Game) -> tuple[bool, bool, bool]:
    """Return the features of the forced card in `game` that may decide whether it is requested.

    They are whether it is the seat's last card, whether it has duplicates, and whether it leads.
    """
    return len(game.hands[game.seat]) == 1, len(game.moves) > 1, not game.trick


def iter_forced_states(game: Game) -> Iterator[Game]:
    """Yield `game`, and each subsequent state that is reached by playing only forced cards."""
    yield game
    while card := find_forced_card(game):
        game = apply(game, card)
        yield game


def is_possibly_auto_played(turn: LoggedTurn) -> bool:
    """Return whether the question of `turn` could also follow an auto-play of that turn."""
    if not turn.questions or turn.questions[-1].offered or find_forced_card(turn.game_before):
        return False
    state_sequences = (
        iter_forced_states(apply(turn.game_before, card)) for card in turn.game_before.moves
    )
    return any(
        game.seat == turn.seat and game.moves for states in state_sequences for game in states
    )


def count_auto_played_cards(
    question: AskCard, game: Game, observed_behavior: ObservedBehavior, are_tricks_reported: bool
) -> tuple[int, bool]:
    """Return the number of cards auto-played before `question`, and whether it is certain.

    A seat that is asked while it has a forced card in `game` may have played that card already, so
    that `question` belongs to a later trick. `observed_behavior` and `are_tricks_reported` are used
    to resolve that ambiguity.
    """
    offered, hand = question.offered, game.hands[question.seat]
    is_expected_question = question.seat == game.seat and (offered is None or offered == game.moves)
    if (
        is_expected_question
        and not observed_behavior.has_auto_played
        and question.value in (None, *game.moves)
    ):
        return 0, True
    indexed_states = enumerate(iter_forced_states(game))
    candidates = {
        card_count: state
        for card_count, state in indexed_states
        if state.seat == question.seat and state.moves
    }
    matching_candidates = {
        card_count: state
        for card_count, state in candidates.items()
        if not offered or {*offered} == {*state.moves}
    }
    if matching_candidates or not observed_behavior.has_auto_played:
        candidates = matching_candidates
    if are_tricks_reported:
        candidates = {
            card_count: state
            for card_count, state in candidates.items()
            if state.hands[state.seat] == hand
        } or candidates
    if len(candidates) < 2:
        return next(iter(candidates), 0), True
    for card_count, state in candidates.items():
        if question.value in state.moves and len(state.moves) == 1:
            return card_count, True
        was_asked_values = (
            observed_behavior.was_asked_by_kind[classify_forced_card(state)]
            if find_forced_card(state)
            else {True}
        )
        if True in was_asked_values and False not in was_asked_values:
            return card_count, True
        if question.value is None and len(was_asked_values) != 1:
            return card_count, False
    return max(candidates), True
