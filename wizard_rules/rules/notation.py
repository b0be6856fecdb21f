"""Parsing and formatting of the text notation for cards and suits."""

import re
from collections.abc import Iterable

from wizard_rules.errors import MAX_QUOTED_INPUT_LENGTH, WizardError
from wizard_rules.rules.deck import JESTER, SUITS, WIZARD, Card, Suit

SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}


def format_moves(moves: Iterable[object]) -> str:
    """Return `moves`, which are cards or other values, separated by spaces: `Wizard 3C`."""
    return " ".join(map(str, moves))


_CARDS_BY_NAME = {name: card for card in Card for name in (str(card), card.upper())} | {
    "W": WIZARD,
    "Z": WIZARD,
    "N": JESTER,
    "J": JESTER,
}
_SUIT_SYMBOL_TRANSLATION = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0e\ufe0f")


def parse_card(text: str) -> Card:
    """Parse `text` as a card, ignoring case: `TH`, `10h`, `T♥`; `W` or `Z`; `N` or a lone `J`."""
    card = _CARDS_BY_NAME.get(text) or _CARDS_BY_NAME.get(
        str(text).translate(_SUIT_SYMBOL_TRANSLATION).strip().upper().replace("10", "T")
    )
    if card is None:
        raise WizardError(
            f"{str(text)[:MAX_QUOTED_INPUT_LENGTH]!r} is not a card: write a rank "
            "(2 to 9, T, J, Q, K, A) and a suit (C, D, H, S), or Wizard or Jester"
        )
    return card


def parse_cards(text: str) -> tuple[Card, ...]:
    """Parse `text` as a sequence of cards separated by spaces or commas."""
    return tuple(map(parse_card, re.findall(r"[^\s,]+", text)))


def parse_suit(text: str) -> Suit:
    """Parse `text` as the letter, symbol or name of a suit, ignoring case."""
    normalized_text = str(text).translate(_SUIT_SYMBOL_TRANSLATION).strip().upper()
    for suit in SUITS:
        if normalized_text in (suit, SUIT_NAMES[suit].upper()):
            return suit
    raise WizardError(f"{str(text)[:MAX_QUOTED_INPUT_LENGTH]!r} is not a suit: write C, D, H or S")
