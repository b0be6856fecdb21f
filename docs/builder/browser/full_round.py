"""The playground mode for a complete round, in which the user moves for every seat."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from attrs import evolve

from docs.builder.browser import deals
from docs.builder.browser.controls import render_button, render_element, render_row
from docs.builder.browser.explanations import render_error, render_reasons, render_sentence
from docs.builder.browser.one_trick import list_other_bases
from docs.builder.browser.state import Screen, State
from wizard_rules import Card, Game, Move, RuleSet, WizardError, apply, view
from wizard_rules.clauses.diagram import TableDiagram, build_game_diagram, render_diagram
from wizard_rules.clauses.drawing import describe_card, render_card, render_suit
from wizard_rules.clauses.example_diagrams import build_marks
from wizard_rules.clauses.explain import Explanation, explain_play, format_series
from wizard_rules.rules.notation import format_moves
from wizard_rules.rules.seats import get_left_seat, rotate_to_seat
from wizard_rules.rules.trump import can_dealer_choose_trump


def explain_finished_trick(game: Game, move: Move) -> tuple[tuple[int, ...], Explanation] | None:
    """Return the seats in play order and the explanation of the trick that `move` ends in `game`.

    Return None if `move` does not end a trick.
    """
    round_state, player_count = game.round, len(game.hands)
    if not isinstance(move, Card) or len(game.trick) < player_count - 1:
        return None
    seats = rotate_to_seat(get_left_seat(game.seat, player_count), range(player_count))
    return seats, explain_play(
        round_state.rules, (*game.trick, move), (), round_state.turned, round_state.trump
    )


def render_screen(state: State) -> Screen:
    try:
        game_states = [deals.start_round(state)]
    except WizardError as error:
        return Screen(render_error(error), actions=render_row(*_render_new_deal_buttons(state)))
    applied_moves: list[Move] = []
    error_html = ""
    try:
        for move in state.example.moves:
            game_states.append(apply(game_states[-1], move))
            applied_moves.append(move)
    except ValueError as error:  # a WizardError, or a non-numeric bid
        error_html = render_error(error, state.rules)
    game, state = game_states[-1], state.with_fields(moves=format_moves(applied_moves))
    last_trick = (
        explain_finished_trick(game_states[-2], applied_moves[-1]) if applied_moves else None
    )
    choice_explanation = _explain_card_choice(game, game.round.rules)

    answer_html = (
        render_sentence(_describe_trick_result(*last_trick))
        if last_trick and not error_html
        else ""
    )
    answer_html += error_html or render_sentence(_describe_turn(game, choice_explanation), "result")
    difference_sentences = (
        render_sentence(f"{rules.base.title()} differs. {' '.join(differences)}", "parting")
        for rules in list_other_bases(state.rules)
        if (
            differences := list(
                _describe_differences(game, rules, last_trick[1] if last_trick else None)
            )
        )
    )
    explanations_by_title = {
        "The last trick": last_trick and last_trick[1],
        f"Seat {game.seat}'s choice": choice_explanation,
    }
    return Screen(
        answer=answer_html + ("" if error_html else "".join(difference_sentences)),
        stage=render_diagram(_build_diagram(state, game, last_trick, choice_explanation)),
        actions=render_row(*_render_move_buttons(state, game), css_class="row moves")
        + render_row(
            render_button(
                "Take back",
                state.with_fields(moves=format_moves(applied_moves[:-1]))
                if applied_moves
                else None,
            ),
            *_render_new_deal_buttons(state),
        ),
        details="".join(
            render_element("section", render_element("h2", title), render_reasons(explanation))
            for title, explanation in explanations_by_title.items()
            if explanation
        ),
    )


def _explain_card_choice(game: Game, rules: RuleSet) -> Explanation | None:
    round_state = game.round
    if round_state.stage != "card":
        return None
    return explain_play(
        rules, game.trick, game.hands[game.seat], round_state.turned, round_state.trump
    )


def _describe_trick_result(seats: Sequence[int], explanation: Explanation) -> str:
    verb_template = "takes the trick" if explanation.rules.variant.one_winner else "earns {}"
    sentences = (
        f"Seat {seat} {verb_template.format(played_card.credits)} "
        f"with {played_card.card}: {played_card.reason}."
        for seat, played_card in zip(seats, explanation.card_results, strict=True)
        if played_card.credits
    )
    return " ".join(sentences) or "Nobody earns in this trick."


def _describe_turn(game: Game, choice_explanation: Explanation | None) -> str:
    if choice_explanation:
        return f"Seat {game.seat} plays. {choice_explanation.summary}"
    if game.moves:
        return f"Seat {game.seat} {'bids' if game.round.stage == 'bid' else 'names trump'}."
    seat_scores = (f"seat {seat} {points:+}" for seat, points in enumerate(game.results[-1].points))
    return f"The round is over. Points: {format_series(seat_scores)}."


def _describe_differences(
    game: Game, other_rules: RuleSet, trick_explanation: Explanation | None
) -> Iterator[str]:
    """Yield a sentence for every difference that `other_rules` make to this turn of `game`."""
    round_state, rules, player_count = game.round, game.round.rules, len(game.hands)
    if round_state.stage == "trump" and not can_dealer_choose_trump(
        other_rules.trump_options(round_state.turned)
    ):
        yield "Nobody would name trump."
    if round_state.stage == "bid":
        highest_bid = other_rules.highest_bid(round_state.size, round_state.turned)
        if highest_bid != rules.highest_bid(round_state.size, round_state.turned):
            yield f"The highest bid would be {highest_bid}."
    if (
        round_state.stage == "card"
        and len(game.hands[game.seat]) == round_state.size
        and not game.trick
    ):
        first_seat = other_rules.first_player(round_state.dealer, player_count)
        if first_seat != game.seat:
            yield f"Seat {first_seat} would play first."
    if trick_explanation:
        with suppress(WizardError):  # `other_rules` may need a trump that was not chosen
            other_explanation = explain_play(
                other_rules, trick_explanation.trick, (), round_state.turned, round_state.trump
            )
            if other_explanation.result != trick_explanation.result:
                yield f"In the last trick: {other_explanation.summary}"
    if (choice_explanation := _explain_card_choice(game, other_rules)) and set(
        choice_explanation.legal_cards
    ) != set(game.moves):
        yield choice_explanation.summary


def _build_diagram(
    state: State,
    game: Game,
    last_trick: tuple[Sequence[int], Explanation] | None,
    choice_explanation: Explanation | None,
) -> TableDiagram:
    """Return the diagram of `game`, which shows `last_trick` until the next card is played."""
    diagram = build_game_diagram(game)
    diagram = evolve(
        diagram,
        score_pad=[evolve(score_row, title="This round") for score_row in diagram.score_pad],
    )
    if state["seat"]:
        seat_view = view(game, state.parse_integer_field("seat", 0))
        diagram = evolve(diagram, hands=seat_view.hands, bids=seat_view.bids)
    if last_trick:
        seats, explanation = last_trick
        tick_marks, fade_marks = build_marks(explanation, ())
        played_cards = tuple(zip(seats, explanation.trick, strict=True))
        return evolve(diagram, trick=played_cards, ticked_marks=tick_marks, faded_marks=fade_marks)
    if choice_explanation and diagram.hands[game.seat]:
        tick_marks, fade_marks = build_marks(choice_explanation, ("hand", game.seat))
        return evolve(diagram, ticked_marks=tick_marks, faded_marks=fade_marks)
    return diagram


def _render_move_buttons(state: State, game: Game) -> Iterator[str]:
    """Yield a button for every move of the current seat in `game`.

    An illegal move has a faded button, which shows the reason for the refusal when it is pressed.
    """
    round_state = game.round

    def render_move_button(
        move: Move, html: str, label: str, diagram_location: str | None = None
    ) -> str:
        is_legal = move in game.moves
        return render_button(
            render_element("span", html, class_="wr-mark" if is_legal else "wr-mark wr-faded"),
            state.with_fields(moves=f"{state['moves']} {move}".strip()),
            f"move {move}",
            aria_label=label if is_legal else f"{label}, not allowed",
            class_=None if is_legal else "illegal",
            data_for=diagram_location,
        )

    if round_state.stage == "card":
        for card_index, card in enumerate(game.hands[game.seat]):
            yield render_move_button(
                card, render_card(card), describe_card(card), f"hand {game.seat} {card_index}"
            )
    elif round_state.stage == "bid":
        for bid in range(round_state.rules.highest_bid(round_state.size, round_state.turned) + 1):
            yield render_move_button(bid, str(bid), f"Bid {bid}")
    elif round_state.stage == "trump":
        for suit in map(str, game.moves):
            yield render_button(render_suit(suit), state.with_fields(moves=suit), suit)
    else:
        player_count = len(game.hands)
        if next_hand_size := dict(pairwise(round_state.rules.hand_sizes(player_count))).get(
            round_state.size
        ):
            next_round_state = deals.deal_randomly(
                state, player_count, next_hand_size, get_left_seat(round_state.dealer, player_count)
            )
            yield render_button(
                "Next round", next_round_state.with_fields(totals=format_moves(game.totals))
            )


def _render_new_deal_buttons(state: State) -> Iterator[str]:
    hands = deals.split_hands(state)
    yield render_button("New deal", deals.deal_randomly(state, len(hands), len(hands[0])))
    yield render_button("Set a deal", state.with_fields(mode="deal", moves=""))
