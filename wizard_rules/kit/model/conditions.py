"""The features that distinguish faults, and the conditions that match those features.

Settings files store conditions, so the name, values and meaning of a feature must not change.
"""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from math import inf
from typing import Any

from attrs import frozen

from wizard_rules.errors import WizardError
from wizard_rules.rules.deck import ORDINARY_CARDS
from wizard_rules.rules.notation import SUIT_NAMES

Features = list[tuple[str, Any]]
"""`(name, value)` pairs. An unknown feature is omitted, and a feature may have several values."""

_CARD_KINDS = ("Wizard", "Jester", "ordinary")
_SUIT_VALUES = tuple(SUIT_NAMES.values())
_CARD_ROLES = ("Wizard", "Jester", "trump", "suit led", "other suit")
_ORDINARY_CARD_NAMES = tuple(map(str, ORDINARY_CARDS))
_ERROR_KINDS = (
    *("allows too much", "allows too little", "wrong credits", "wrong trump", "wrong seat"),
    *("too many points", "too few points", "too many rounds", "too few rounds"),
    *("no winner", "wrong winner", "crash", "other"),
)

ERROR_FEATURES: dict[str, Any] = {
    "error": _ERROR_KINDS,
    "crash": str,
    "interlude": str,
    "stray": ("trump", "bid", "card"),
    "entry": ("round", "edit", "undo"),
    "rounds": int,
    "off-by": int,
    "engine-points": int,
    "engine-trump": (*_SUIT_VALUES, "none"),
    "offer": ("right", "wrong"),
    "wrong-bid": ("negative", "a fraction", "zero", "within the hand", "the hand", "over the hand"),
    "lowest-wrong-bid": int,
    "wrong-tricks": ("negative", "too few", "too many"),
    "card": (*_ORDINARY_CARD_NAMES, "Wizard", "Jester"),
    "card-is": (*_CARD_ROLES, "not held"),
    "denied": (*_ORDINARY_CARD_NAMES, "Wizard", "Jester"),
    "denied-rank": tuple(dict.fromkeys(card[0] for card in _ORDINARY_CARD_NAMES)),
    "denied-is": _CARD_ROLES,
    "favoured-is": _CARD_ROLES,
    "favours": ("an earlier card", "a later card", "no card", "an extra card"),
    "ranks": ("lower wins", "equal", "higher wins"),
    "names": ("the runner-up too", "the runner-up", "another seat"),
    "seats-on": int,
    "seat": int,
    "refused": ("trump", "bid", "card"),
    "spare-card": (*_ORDINARY_CARD_NAMES, "Wizard", "Jester"),
    "bias": (
        "repeats",
        "constant seed",
        "earlier deals",
        "order of the deck",
        "dealt cards",
        "turned card",
    ),
}
"""The values or type of each feature that describes an error, most informative feature first."""
CONTEXT_FEATURES: dict[str, Any] = {
    "players": int,
    "turned": (*_CARD_KINDS, "nothing"),
    "trump": (*_SUIT_VALUES, "none"),
    "hand-size": int,
    "led": (*_CARD_KINDS, "nothing"),
    "suit-led": (*_SUIT_VALUES, "none"),
    "wizards-played": int,
    "jesters-played": int,
    "wizards-held": int,
    "jesters-held": int,
    "cards-held": int,
    "position": int,
    "miss": int,
    "bid-was": ("made", "too high", "too low"),
    "bid": int,
    "earned": int,
    "best-sign": ("negative", "zero", "positive"),
    "best-total": int,
    "tied": int,
    "margin": int,
}
"""The values or type of each feature of the game state, which is independent of any error."""
FREQUENCY_FEATURE = "times"
"""The feature that counts the rounds in which a fault occurs. It applies to a cluster."""
FREQUENCY_CARD_COUNT = 100_000
"""The number of played cards to which `FREQUENCY_FEATURE` refers. Shorter runs are not scaled."""
_FEATURE_DOMAINS: dict[str, Any] = ERROR_FEATURES | CONTEXT_FEATURES | {FREQUENCY_FEATURE: int}
_INTERVAL_PATTERN = re.compile(r"(-?\d+)(?: to (-?\d+)| or (more|less))?")


@frozen
class Interval:
    """The closed interval from `lower_bound` to `upper_bound`. Either bound may be infinite."""

    lower_bound: float
    upper_bound: float

    def __contains__(self, number: Any) -> bool:
        return bool(self.lower_bound <= number <= self.upper_bound)

    def __str__(self) -> str:
        if self.lower_bound == self.upper_bound:
            return f"{self.lower_bound:.0f}"
        if self.lower_bound == -inf:
            return f"{self.upper_bound:.0f} or less"
        return f"{self.lower_bound:.0f} " + (
            "or more" if self.upper_bound == inf else f"to {self.upper_bound:.0f}"
        )


AllowedValues = Interval | tuple[str, ...]
Condition = dict[str, AllowedValues]
"""The allowed values of each constrained feature, by feature name."""


def matches_condition(features: Iterable[tuple[str, Any]], condition: Condition) -> bool:
    """Return whether `condition` allows every value in `features`. An absent feature matches."""
    return all(value in condition[name] for name, value in features if name in condition)


def format_allowed_values(allowed_values: AllowedValues) -> str:
    """Return `allowed_values` in the condition syntax of a settings file."""
    return (
        str(allowed_values) if isinstance(allowed_values, Interval) else " or ".join(allowed_values)
    )


def format_condition(condition: Condition) -> str:
    """Return `condition` as text that `parse_condition` accepts."""
    return ", ".join(
        f"{name}: {format_allowed_values(allowed_values)}"
        for name, allowed_values in condition.items()
    )


@cache
def parse_condition(text: str) -> Condition:
    """Parse `text`, such as `players: 4 to 6, led: Wizard`, or raise `WizardError`."""
    condition: Condition = {}
    for term in filter(None, (" ".join(term.split()) for term in text.lower().split(","))):
        name, _, values_text = (part.strip() for part in term.replace("=", ":").partition(":"))
        if not values_text:
            raise WizardError(f"{term!r} should be a fact and its values, as in 'players: 4 to 6'")
        if name not in _FEATURE_DOMAINS:
            suggestions = get_close_matches(name, _FEATURE_DOMAINS) or _FEATURE_DOMAINS
            raise WizardError(f"{name!r} is no fact; try {', '.join(suggestions)}")
        if name in condition:
            raise WizardError(f"{name!r} is given twice")
        condition[name] = _parse_allowed_values(name, values_text)
    if not condition:
        raise WizardError("it is empty")
    return condition


def _parse_allowed_values(name: str, text: str) -> AllowedValues:
    """Parse `text` as the allowed values of the feature `name`, or raise `WizardError`."""
    domain = _FEATURE_DOMAINS[name]
    if domain is int:
        if range_match := _INTERVAL_PATTERN.fullmatch(text):
            first_number = int(range_match[1])
            last_number, direction = range_match[2], range_match[3]
            upper_bound = inf if direction == "more" else int(last_number or first_number)
            if first_number <= upper_bound:
                return Interval(-inf if direction == "less" else first_number, upper_bound)
        raise WizardError(f"{name} takes '5', '4 to 6', '13 or more' or '0 or less', not {text!r}")
    input_values = text.split(" or ")
    canonical_values = {
        value.lower(): value for value in (input_values if domain is str else domain)
    }
    if unknown_values := [value for value in input_values if value not in canonical_values]:
        raise WizardError(
            f"{name} cannot be {unknown_values[0]!r}; "
            f"it takes {', '.join(canonical_values.values())}"
        )
    return tuple(canonical_values[value] for value in input_values)
