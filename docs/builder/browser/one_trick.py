"""The playground mode that explains one trick or one hand under every base game."""

from functools import partial

from docs.builder.browser import controls
from docs.builder.browser.controls import (
    render_button,
    render_element,
    render_row,
    render_text_input,
    render_toggle,
)
from docs.builder.browser.explanations import render_error, render_reasons, render_sentence
from docs.builder.browser.state import Screen, State
from wizard_rules import SUITS, Card, RuleSet, WizardError, parse_rules
from wizard_rules.clauses.diagram import render_diagram
from wizard_rules.clauses.drawing import render_suit
from wizard_rules.clauses.example_diagrams import build_explanation_diagram
from wizard_rules.clauses.explain import Explanation, explain_from_text
from wizard_rules.rules.notation import SUIT_NAMES, format_moves, parse_suit
from wizard_rules.rules.seats import PLAYER_COUNTS
from wizard_rules.variants.bases import BASE_VARIANTS

_PILE_NAMES = ("turned", "trick", "hand")


def list_other_bases(rules: RuleSet) -> list[RuleSet]:
    return [parse_rules(base) for base in BASE_VARIANTS if base != rules.base]


def render_screen(state: State) -> Screen:
    selected_pile = (
        state["pick"] if state["pick"] in _PILE_NAMES else "hand" if state["hand"] else "trick"
    )
    state = state.with_fields(mode="trick", pick=selected_pile)
    tokens = state.split_field(selected_pile)
    pile_buttons = (
        controls.render_pile(
            pile_name.title(),
            state.split_field(pile_name),
            state.with_fields(pick=pile_name),
            pile_name == selected_pile,
        )
        for pile_name in _PILE_NAMES
    )
    edit_buttons = render_row(
        render_button(
            "Take back",
            state.with_fields(**{selected_pile: format_moves(tokens[:-1])}) if tokens else None,
        ),
        render_button("Clear", state.select_fields("mode", "rules")),
    )
    answer, details = _render_answer_and_panels(state)
    picked_tokens = [token for pile_name in _PILE_NAMES for token in state.split_field(pile_name)]
    return Screen(
        answer=answer,
        stage=controls.render_deck(picked_tokens, partial(_pick_card, state)),
        actions=_render_trump_buttons(state)
        + render_row(*pile_buttons, css_class="row piles")
        + edit_buttons,
        details=details,
    )


def render_fields(state: State) -> str:
    return (
        render_text_input("Turned card", "turned", state["turned"])
        + render_text_input("Trick, in play order", "trick", state["trick"])
        + render_text_input("Hand", "hand", state["hand"])
    )


def _pick_card(state: State, card: Card) -> State:
    selected_pile = state["pick"]
    piles = {
        pile_name: format_moves(controls.remove_ordinary_card(card, state.split_field(pile_name)))
        for pile_name in _PILE_NAMES
    }
    tokens = controls.toggle_card(card, state.split_field(selected_pile))
    if selected_pile == "turned":
        return state.with_fields(**piles).with_fields(
            turned=card if tokens else "", trump="", pick="trick"
        )
    return state.with_fields(**piles).with_fields(**{selected_pile: format_moves(tokens)})


def _render_trump_buttons(state: State) -> str:
    """Return the suit buttons, or "" if no base lets the dealer choose trump in `state`."""
    turned = controls.normalize_card_token(state["turned"])
    rule_sets = [state.rules, *list_other_bases(state.rules)]
    if not isinstance(turned, Card) or all(
        len(rules.trump_options(turned)) <= 1 for rules in rule_sets
    ):
        return ""
    suit_buttons = (
        render_toggle(
            render_suit(suit), state.with_fields(trump=suit), state["trump"] == suit, suit
        )
        for suit in SUITS
    )
    return render_element("div", *suit_buttons, class_="row", role="group", aria_label="Trump")


def _explain_state(state: State, rules: RuleSet) -> Explanation:
    return explain_from_text(
        str(rules), state["trick"], state["hand"], state["turned"], state["trump"]
    )


def _render_answer_and_panels(state: State) -> tuple[str, str]:
    """Return the HTML of the answer for `state`, and the HTML of one panel per base.

    The answer is that of the selected rule set, followed by the answer of any base that differs.
    """
    tokens = state.split_field("trick") + state.split_field("hand")
    has_only_cards = all(isinstance(controls.normalize_card_token(token), Card) for token in tokens)
    if has_only_cards and not state["hand"] and len(tokens) < min(PLAYER_COUNTS):
        return render_sentence(
            "Pick a whole trick to see who wins, or a hand to see what it may play."
        ), ""
    try:
        selected_explanation = _explain_state(state, state.rules)
    except WizardError as error:
        return render_error(error), ""
    answer, panels = (
        render_sentence(selected_explanation.summary, "result"),
        _render_panel(selected_explanation),
    )
    if (
        state["trump"].strip()
        and (suit := parse_suit(state["trump"])) != selected_explanation.trump
    ):
        answer += render_sentence(
            f"Nobody names trump here, so {SUIT_NAMES[suit]} do not count as trump."
        )
    for rules in list_other_bases(state.rules):
        try:
            explanation = _explain_state(state, rules)
        except WizardError as error:
            panels += render_element(
                "section",
                render_element("h2", rules.base.title()),
                render_error(error),
                id=rules.base,
            )
            continue
        panels += _render_panel(explanation)
        if explanation.result != selected_explanation.result:
            answer += render_sentence(
                f"{rules.base.title()} differs. {explanation.summary}", "parting"
            )
    return answer, panels


def _render_panel(explanation: Explanation) -> str:
    return render_element(
        "section",
        render_element("h2", explanation.rules.base.title()),
        render_diagram(build_explanation_diagram(explanation)),
        render_sentence(explanation.summary, "result"),
        render_reasons(explanation),
        id=explanation.rules.base,
    )
