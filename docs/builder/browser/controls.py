"""Render buttons and inputs. A button holds its target state, and an input names a state field."""

from collections.abc import Callable, Collection, Mapping
from html import escape

from docs.builder.browser.state import State
from wizard_rules import JESTER, WIZARD, Card, WizardError, parse_card
from wizard_rules.clauses.drawing import describe_card, render_card
from wizard_rules.rules.deck import CARDS_BY_SUIT


def render_element(tag_name: str, /, *content: str, **attributes: object) -> str:
    """Return a `tag_name` element around the HTML `content`, without None-valued `attributes`."""
    attributes_html = "".join(
        f' {attribute_name.strip("_").replace("_", "-")}="{escape(str(value))}"'
        for attribute_name, value in attributes.items()
        if value is not None
    )
    closing_tag = "" if tag_name == "input" else f"</{tag_name}>"
    return f"<{tag_name}{attributes_html}>{''.join(content)}{closing_tag}"


def render_button(
    html: str, target_state: State | None, focus_key: str | None = None, **attributes: object
) -> str:
    """Return a button that leads to `target_state`, or a disabled button if that is None.

    `focus_key` identifies the button across renders, so that the script can restore the focus.
    """
    disabled_attribute = "" if target_state is None else None
    return render_element(
        "button",
        html,
        value=target_state,
        disabled=disabled_attribute,
        data_key=focus_key or html,
        **attributes,
    )


def render_toggle(
    html: str,
    target_state: State,
    is_pressed: bool,
    focus_key: str | None = None,
    **attributes: object,
) -> str:
    return render_button(
        html, target_state, focus_key, aria_pressed=str(is_pressed).lower(), **attributes
    )


def render_row(*controls: str, css_class: str = "row") -> str:
    return render_element("div", *controls, class_=css_class)


def render_text_input(label: str, name: str, value: str) -> str:
    return render_element(
        "label", label, render_element("input", name=name, value=value, data_key=name)
    )


def render_select(label: str, name: str, choices: Mapping[str, str], selected_value: str) -> str:
    options = (
        render_element(
            "option", escape(text), value=value, selected="" if value == selected_value else None
        )
        for value, text in choices.items()
    )
    return render_element(
        "label", label, render_element("select", *options, name=name, data_key=name)
    )


def normalize_card_token(token: str) -> str:
    """Return the card that `token` names in any spelling, or `token` itself if it is not a card."""
    try:
        return parse_card(token)
    except WizardError:
        return token


def render_pile(label: str, tokens: list[str], target_state: State, is_pressed: bool) -> str:
    """Return a button that shows the cards in `tokens` and makes the pile the pick target."""
    card_elements = (
        render_card(card) for card in map(normalize_card_token, tokens) if isinstance(card, Card)
    )
    html = render_element("span", label) + render_element("span", *card_elements, class_="wr-cards")
    return render_toggle(html, target_state, is_pressed, label, class_="pile")


def render_deck(picked_texts: Collection[str], pick_card: Callable[[Card], State]) -> str:
    """Return a button for every card, with a tick on the cards named in `picked_texts`.

    `pick_card` returns the target state of a card's button.
    """
    picked_cards = set(map(normalize_card_token, " ".join(picked_texts).replace("/", " ").split()))
    buttons = (
        render_toggle(
            render_element(
                "span", render_card(card), class_="wr-mark" + " wr-ticked" * (card in picked_cards)
            ),
            pick_card(card),
            card in picked_cards,
            card,
            aria_label=describe_card(card),
            tabindex=0 if (row_index, column_index) == (0, 0) else -1,
            class_=None if column_index else "first",
        )
        for row_index, cards in enumerate([*CARDS_BY_SUIT.values(), (WIZARD, JESTER)])
        for column_index, card in enumerate(cards)
    )
    return render_element("div", *buttons, class_="deck", role="toolbar", aria_label="The deck")


def remove_ordinary_card(card: Card, tokens: list[str]) -> list[str]:
    """Return `tokens` without `card`, unless `card` is a Wizard or a Jester.

    The deck has one copy of every ordinary card, so a pick removes the card from its previous pile.
    """
    return [token for token in tokens if not card.suit or normalize_card_token(token) != card]


def toggle_card(card: Card, tokens: list[str]) -> list[str]:
    """Return `tokens` with `card` appended, or removed if it is an ordinary card in `tokens`."""
    remaining_tokens = remove_ordinary_card(card, tokens)
    return [*tokens, card] if remaining_tokens == tokens else remaining_tokens
