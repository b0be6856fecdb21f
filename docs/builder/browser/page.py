"""Render the playground from its URL query. `playground.js` calls the two public functions."""

import json
from html import escape

from attrs import asdict

from docs.builder.browser import deals, full_round, one_trick, questions
from docs.builder.browser.controls import (
    render_element,
    render_row,
    render_select,
    render_text_input,
    render_toggle,
)
from docs.builder.browser.explanations import render_error
from docs.builder.browser.state import Screen, State
from wizard_rules import WizardError
from wizard_rules.rules.options import CARD_PLAY_OPTIONS, OPTIONS_BY_NAME, Option
from wizard_rules.variants.bases import BASE_VARIANTS

_RENDERERS_BY_MODE = {
    "round": (full_round.render_screen, deals.render_fields),
    "deal": (deals.render_screen, deals.render_fields),
    "trick": (one_trick.render_screen, one_trick.render_fields),
    "question": (questions.render_screen, questions.render_fields),
}
_DEFAULT_DEAL_PARAMETERS = {"player_count": 4, "hand_size": 3}
_OPTION_FIELD_PREFIX = "option:"


def _infer_mode(state: State) -> str:
    if state["mode"] in _RENDERERS_BY_MODE:
        return state["mode"]
    if state["kind"]:
        return "question"
    has_trick_fields = any(state[name] for name in ("trick", "hand", "turned", "trump"))
    return "trick" if has_trick_fields and not state["hands"] else "round"


def render_page(query: str) -> str:
    """Return JSON with the normalized `query`, the mode, and the HTML of every part of the page."""
    state = State.from_query(query)
    mode = _infer_mode(state)
    if mode in ("round", "deal") and not state["hands"]:
        state = deals.deal_randomly(state, **_DEFAULT_DEAL_PARAMETERS).with_fields(
            mode=state["mode"]
        )
    render_screen, render_fields = _RENDERERS_BY_MODE[mode]
    try:
        screen = render_screen(state)
    except WizardError as error:
        screen = Screen(render_error(error))
    html_by_part = asdict(screen) | {
        "modes": _render_mode_switches(state, mode),
        "fields": render_fields(state),
        "options": _render_options(state),
    }
    return json.dumps({"query": str(state), "mode": mode, "parts": html_by_part})


def apply_edit(query: str, field_name: str, value: str) -> str:
    """Return `query` after the input or menu `field_name` is set to `value`."""
    state = State.from_query(query)
    hands, mode = deals.split_hands(state), _infer_mode(state)
    if field_name.startswith(_OPTION_FIELD_PREFIX):
        base, option_values = _split_rule_set(state)
        return str(
            state.with_fields(
                rules=_format_rule_set(
                    base, option_values | {field_name.removeprefix(_OPTION_FIELD_PREFIX): value}
                )
            )
        )
    if field_name == "players" and mode == "deal":
        return str(deals.clear_deal(state, int(value)))
    if field_name == "players" and mode == "round":
        return str(deals.deal_randomly(state, int(value), len(hands[0])))
    if field_name == "cards":
        return str(deals.deal_randomly(state, len(hands), int(value)))
    if field_name in ("hands", "turned", "dealer"):
        state = state.with_fields(moves="")
    # An input that is temporarily empty during editing must not start a new deal or mode.
    stored_value = "/" if field_name == "hands" and not value.strip() else value
    return str(state.with_fields(mode=mode, **{field_name: stored_value}))


def _split_rule_set(state: State) -> tuple[str, dict[str, str]]:
    """Return the base and the option values in the `rules` field of `state`.

    The values are not validated, so that the user can correct an invalid one.
    """
    base, *option_values = "".join(state["rules"].lower().split()).split(",")
    return base or "classic", dict(
        assignment.partition("=")[::2] for assignment in option_values if assignment
    )


def _format_rule_set(base: str, option_values: dict[str, str]) -> str:
    """Format `base` and its applicable, non-default `option_values` as a rule set string."""
    assignments = (
        f"{name}={value}"
        for name, value in option_values.items()
        if (option := OPTIONS_BY_NAME.get(name))
        and base in option.bases
        and value != option.default
    )
    return ",".join([base, *assignments])


def _render_mode_switches(state: State, mode: str) -> str:
    base, option_values = _split_rule_set(state)
    mode_toggles = (
        render_toggle(
            label,
            state if mode == name else state.select_fields("rules").with_fields(mode=name),
            mode == name,
        )
        for name, label in (("round", "Round"), ("trick", "One trick"))
    )
    base_toggles = (
        render_toggle(
            name.title(),
            state
            if name == base
            else state.with_fields(rules=_format_rule_set(name, option_values), moves=""),
            name == base,
        )
        for name in BASE_VARIANTS
    )
    return render_row(*mode_toggles, css_class="switch") + render_row(
        *base_toggles, css_class="switch"
    )


def _render_options(state: State) -> str:
    base, option_values = _split_rule_set(state)
    menus = (
        _render_option_menu(option, option_values.get(option.name, option.default))
        for option in CARD_PLAY_OPTIONS
        if base in option.bases
    )
    return render_text_input("Rule set", "rules", state["rules"] or base) + "".join(menus)


def _render_option_menu(option: Option, value: str) -> str:
    select_html = render_select(
        option.name,
        _OPTION_FIELD_PREFIX + option.name,
        {choice: choice for choice in option.values},
        value,
    )
    return render_element(
        "div",
        select_html,
        render_element("small", escape(dict(option.value_descriptions).get(value, ""))),
    )
