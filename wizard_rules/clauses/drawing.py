"""Render cards as HTML for the site, the playground and reports. `cards.css` has the styles."""

import re
from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path
from urllib.parse import urlencode

from wizard_rules import RuleSet
from wizard_rules.rules.deck import ORDINARY_CARDS, Card, Suit
from wizard_rules.rules.notation import SUIT_NAMES, format_moves

CARDS_CSS_PATH = Path(__file__).with_name("cards.css")

# SVG paths in a 24x24 box. Fonts render suit glyphs inconsistently, and phones render emoji.
_SVG_PATHS = {
    "C": "M12 1a5 5 0 0 0-4 8 5.1 5.1 0 1 0 3 7.5Q10.7 21 8 23h8q-2.7-2-3-6.5"
    "A5.1 5.1 0 1 0 16 9a5 5 0 0 0-4-8z",
    "D": "M12 0q4 7 9 12-5 5-9 12-4-7-9-12 5-5 9-12z",
    "H": "M12 23C8 17 1 14 1 8c0-7 9-8 11-1 2-7 11-6 11 1 0 6-7 9-11 15z",
    "S": "M12 0C9 5 2 9 2 14c0 5 6 6 9 2.5Q10.7 21 8 23h8q-2.7-2-3-6.5c3 3.5 9 2.5 9"
    "-2.5 0-5-7-9-10-14z",
    "Wizard": "M15 0C10 4 8 11 6 18l-6 2c4 4 20 4 24 0l-6-2C16 12 14 6 15 0zm-3 11 1 2 2 1-2 1-1 2"
    "-1-2-2-1 2-1z",
    "Jester": "M6 19Q6 10 2 12q3-7 7.5 0Q9 4 16 2q-3 4-1.5 10Q19 5 22 12q-4-2-4 7zm-1 1h14v3H5z"
    "M2 12.5a2 2 0 1 0 .01 0zM18 0a2 2 0 1 0 .01 0zM22 12.5a2 2 0 1 0 .01 0z",
}
_RANK_NAMES = {11: "jack", 12: "queen", 13: "king", 14: "ace"}
_CARD_NAME_PATTERN = re.compile(rf"\b(?:{'|'.join(ORDINARY_CARDS)})\b")


def describe_card(card: Card) -> str:
    """Return the full English name of `card`, such as `queen of hearts`."""
    if card.suit is None:
        return str(card)
    return f"{_RANK_NAMES.get(card.rank, card.rank)} of {SUIT_NAMES[card.suit]}"


def _render_icon(icon_name: str) -> str:
    return f'<svg viewBox="0 0 24 24" aria-hidden="true"><path d="{_SVG_PATHS[icon_name]}"/></svg>'


def _format_rank_label(card: Card) -> str:
    return card[0].replace("T", "10") if card.suit else card


@cache
def render_card(card: Card) -> str:
    icon_name = card.suit or str(card)
    return (
        f'<span class="wr-card wr-{icon_name}" role="img" aria-label="{describe_card(card)}">'
        f"<b>{_format_rank_label(card)}</b>{_render_icon(icon_name)}</span>"
    )


def render_suit(suit: str) -> str:
    """Return HTML with the icon and the name of `suit`."""
    return f'<span class="wr-named">{_render_icon(suit)} {SUIT_NAMES[suit]}</span>'


def render_card_row(cards: Iterable[Card]) -> str:
    """Return HTML that shows `cards` in a row."""
    return f'<span class="wr-cards">{"".join(map(render_card, map(Card, cards)))}</span>'


def render_text_with_cards(text: str) -> str:
    """Return `text` as HTML, with each card name, such as `TH`, shown as a rank and a suit icon."""

    def render_match(match: re.Match[str]) -> str:
        card = Card(match[0])
        aria_attributes = f'role="img" aria-label="{describe_card(card)}"'
        content = _format_rank_label(card) + _render_icon(card[1])
        return f'<span class="wr-named" {aria_attributes}>{content}</span>'

    return _CARD_NAME_PATTERN.sub(render_match, escape(text, quote=False))


def render_group(label: str, content: str) -> str:
    """Return HTML that shows the HTML fragment `content` under a small `label`."""
    return f'<span class="wr-group"><span class="wr-label">{escape(label)}</span>{content}</span>'


def render_card_placeholder(label: str) -> str:
    """Return an HTML placeholder, showing `label`, for a card that is absent or hidden."""
    return f'<span class="wr-cards"><span class="wr-card wr-gap">{escape(label)}</span></span>'


def build_playground_url(
    rules: RuleSet | str,
    trick: Iterable[Card],
    hand: Iterable[Card],
    turned_card: Card | None,
    trump: Suit | None,
) -> str:
    """Return the playground URL for `trick` and `hand` under `rules`, relative to the site root."""
    query_parameters = {
        "rules": str(rules),
        "turned": turned_card or "none",
        "trump": trump,
        "trick": format_moves(trick),
        "hand": format_moves(hand),
    }
    return "playground/?" + urlencode(
        {name: text for name, text in query_parameters.items() if text}
    )
