"""The capabilities that an engine can declare in `can`."""

from collections.abc import Container, Iterable

from wizard_rules.kit.protocol.messages import ANSWER_TYPES, PLAY_REQUEST_NAMES, get_type_name
from wizard_rules.variants.scopes import Scope

DEAL_CAPABILITIES = ("own_deals", "kit_deals")
_QUESTION_CAPABILITIES = tuple(map(get_type_name, ANSWER_TYPES))
REQUEST_CAPABILITIES = (*PLAY_REQUEST_NAMES, *_QUESTION_CAPABILITIES)
"""The capabilities that name a request type, and therefore an adapter function."""
CAPABILITIES = (
    *PLAY_REQUEST_NAMES,
    *DEAL_CAPABILITIES,
    "refuse",
    "strays",
    "blocking_pauses",
    "shows",
    "abort",
    "edit",
    "undo",
    *_QUESTION_CAPABILITIES,
)


def find_missing_capability(required: Iterable[str], declared: Container[str]) -> str | None:
    """Return the first of `required` that is not in `declared`."""
    return next((name for name in required if name not in declared), None)


def can_play(declared: Container[str]) -> bool:
    """Return whether `declared` contains `play_game` or `play_round`."""
    return any(name in declared for name in PLAY_REQUEST_NAMES)


def determine_scope(declared: Container[str]) -> Scope:
    """Return `score-keeper` if `declared` has `score_sheet` and no game loop, or else `engine`."""
    return "score-keeper" if "score_sheet" in declared and not can_play(declared) else "engine"
