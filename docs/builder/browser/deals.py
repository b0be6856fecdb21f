"""Create the deal of a round, either at random or card by card."""

from functools import partial
from random import getrandbits

from docs.builder.browser import controls
from docs.builder.browser.controls import (
    render_button,
    render_row,
    render_select,
    render_text_input,
)
from docs.builder.browser.explanations import render_error, render_sentence
from docs.builder.browser.state import Screen, State, parse_integer
from wizard_rules import Card, Deal, Game, WizardError, deal_from, new_round, shuffled_deck
from wizard_rules.rules.dealing import calculate_max_hand_size
from wizard_rules.rules.notation import format_moves
from wizard_rules.rules.seats import PLAYER_COUNTS

_SEED_BIT_COUNT = 64  # enough that two random deals practically never share a seed


def split_hands(state: State) -> list[list[str]]:
    return [hand.replace(",", " ").split() for hand in state["hands"].split("/")]


def _format_hands(hands: list[list[str]]) -> str:
    return " / ".join(map(format_moves, hands))


def deal_randomly(state: State, player_count: int, hand_size: int, dealer: int = -1) -> State:
    """Return `state` with a random deal, in which `dealer` deals (by default the last seat).

    `player_count` and `hand_size` are clamped to the values that one deck allows.
    """
    player_count = min(max(player_count, min(PLAYER_COUNTS)), max(PLAYER_COUNTS))
    hand_size = min(max(hand_size, 1), calculate_max_hand_size(player_count))
    deal = deal_from(
        shuffled_deck(getrandbits(_SEED_BIT_COUNT), 0),
        player_count,
        dealer % player_count,
        hand_size,
    )
    hands = [sorted(hand, key=lambda card: (card.suit or "", card.rank)) for hand in deal.hands]
    return state.select_fields("rules", "seat").with_fields(
        dealer=deal.dealer, hands=" / ".join(map(format_moves, hands)), turned=deal.turned or "none"
    )


def start_round(state: State) -> Game:
    """Return the round that `state` describes, before its first move."""
    example = state.example
    deal = Deal(
        state.parse_integer_field("dealer", len(example.hands) - 1), example.hands, example.turned
    )
    return new_round(
        state.rules,
        deal,
        [parse_integer("A total", token) for token in state.split_field("totals")],
    )


def _build_number_choices(values: range) -> dict[str, str]:
    return {str(value): str(value) for value in values}


def render_fields(state: State) -> str:
    hands = split_hands(state)
    player_count, hand_size = len(hands), len(hands[0])
    seat_choices = _build_number_choices(range(player_count))
    view_choices = {"": "every hand"} | {seat: f"what seat {seat} sees" for seat in seat_choices}
    return "".join(
        [
            render_select(
                "Players",
                "players",
                _build_number_choices(range(min(PLAYER_COUNTS), max(PLAYER_COUNTS) + 1)),
                str(player_count),
            ),
            render_select(
                "Hand size",
                "cards",
                _build_number_choices(range(1, calculate_max_hand_size(player_count) + 1)),
                str(hand_size),
            ),
            render_select(
                "Dealer", "dealer", seat_choices, state["dealer"] or str(player_count - 1)
            ),
            render_select("Show", "seat", view_choices, state["seat"]),
            render_text_input("Hands, with / between seats", "hands", state["hands"]),
            render_text_input("Turned card", "turned", state["turned"]),
            render_text_input("Totals so far, by seat", "totals", state["totals"]),
        ]
    )


def clear_deal(state: State, player_count: int) -> State:
    hands_text = _format_hands([[]] * player_count)
    return state.select_fields("rules").with_fields(
        mode="deal", dealer=player_count - 1, hands=hands_text
    )


def render_screen(state: State) -> Screen:
    """Render the deal editor for `state`: the deck, a pile per seat and a turned card pile."""
    hands = split_hands(state)
    piles = {str(seat): (f"Seat {seat}", hand) for seat, hand in enumerate(hands)}
    piles["turned"] = ("Turned", state.split_field("turned"))
    state = state.with_fields(pick=state["pick"] if state["pick"] in piles else 0, moves="")
    playable_state = None
    try:
        start_round(state)
        answer, playable_state = (
            render_sentence("This deal can be played.", "result"),
            state.with_fields(mode="", pick=""),
        )
    except WizardError as error:
        hint = render_sentence("Choose a seat or the turned card, then pick its cards.")
        answer = render_error(error) if any(hands) else hint
    buttons = (
        controls.render_pile(label, tokens, state.with_fields(pick=name), name == state["pick"])
        for name, (label, tokens) in piles.items()
    )
    tokens = piles[state["pick"]][1]
    return Screen(
        answer=answer,
        stage=controls.render_deck([state["hands"], state["turned"]], partial(_pick_card, state)),
        actions=render_row(*buttons, css_class="row piles")
        + render_row(
            render_button("Play this deal", playable_state),
            render_button(
                "Take back", _replace_selected_pile(state, tokens[:-1]) if tokens else None
            ),
            render_button("Clear", clear_deal(state, len(hands))),
        ),
    )


def _replace_selected_pile(state: State, tokens: list[str]) -> State:
    if state["pick"] == "turned":
        return state.with_fields(turned=format_moves(tokens[-1:]))
    hands = split_hands(state)
    hands[int(state["pick"])] = tokens
    return state.with_fields(hands=_format_hands(hands))


def _pick_card(state: State, card: Card) -> State:
    hands, turned_tokens = split_hands(state), state.split_field("turned")
    tokens = turned_tokens if state["pick"] == "turned" else hands[int(state["pick"])]
    state_without_card = state.with_fields(
        hands=_format_hands([controls.remove_ordinary_card(card, hand) for hand in hands]),
        turned=format_moves(controls.remove_ordinary_card(card, turned_tokens)),
    )
    return _replace_selected_pile(state_without_card, controls.toggle_card(card, tokens))
