"""Maps each clause to the related keywords in function names and the related message fields."""

import re
from typing import NamedTuple

from wizard_rules.kit.localization.data_flow import CONTROL_FLOW_FIELD


class ClauseKeywords(NamedTuple):
    """The function name patterns and the message fields that relate to a clause."""

    implementation_pattern: str = ""
    """A regular expression for the names of functions that implement the clause."""
    input_pattern: str = ""
    """A regular expression for the names of functions that compute the clause's inputs."""
    fields: tuple[str, ...] = ()
    """The message fields in which a violation of the clause appears."""


_CARD_PATTERN = "suit|colou?r|rank|value|wizard|jester"
_BID_PATTERN = "bid|bet|predict|guess"
_LEGALITY_PATTERN = "legal|valid|allow|actions"
_DEAL_KEYWORDS = ClauseKeywords("deck|cards|deal|shuffl|draw", "round", ("hands", "turned", "size"))
_TRICK_WINNER_KEYWORDS = ClauseKeywords(
    "win|high|beat|best|compar", f"trick|play|{_CARD_PATTERN}", ("winner", "credits", "seat")
)
_TURN_ORDER_KEYWORDS = ClauseKeywords(
    "turn(?<!return)|lead|next|current|seat|order|rotate",
    "play|bid|trick|init|reset",
    ("seat", "dealer"),
)
_KEYWORDS_BY_CLAUSE = {
    "deck": _DEAL_KEYWORDS,
    "deck.rank-order": _TRICK_WINNER_KEYWORDS,
    "deal": _DEAL_KEYWORDS,
    "deal.passes-left": _TURN_ORDER_KEYWORDS,
    "protocol.kit-deal": _DEAL_KEYWORDS,
    "protocol.crash": ClauseKeywords(input_pattern="init|reset"),
    "trump": ClauseKeywords("trump", _CARD_PATTERN, ("trump",)),
    "bid": ClauseKeywords(f"{_BID_PATTERN}|{_LEGALITY_PATTERN}", fields=("offered",)),
    "bid.order": _TURN_ORDER_KEYWORDS,
    "play": ClauseKeywords(
        f"{_LEGALITY_PATTERN}|follow|playable|lea?d", f"play|{_CARD_PATTERN}", ("offered",)
    ),
    "play.first-lead": _TURN_ORDER_KEYWORDS,
    "play.clockwise": _TURN_ORDER_KEYWORDS,
    "play.winner-leads": _TURN_ORDER_KEYWORDS,
    "trick": _TRICK_WINNER_KEYWORDS,
    "score": ClauseKeywords("scor|point|return|reward", _BID_PATTERN, ("points", "totals")),
    "score.credits": _TRICK_WINNER_KEYWORDS,
    "game": ClauseKeywords(
        "game|round", "init|reset|trick", (CONTROL_FLOW_FIELD, "size", "winners")
    ),
}
"""The keywords by clause id or chapter name."""


def get_clause_keywords(clause: str) -> ClauseKeywords:
    """Return the keywords of `clause`, falling back to the keywords of its chapter."""
    return _KEYWORDS_BY_CLAUSE.get(clause) or _KEYWORDS_BY_CLAUSE.get(
        clause.partition(".")[0], ClauseKeywords()
    )


_WINNER_PATTERN = "win|rank|standing|lead|result|summary|over."
_END_PATTERN = "over$|end$|finish|rounds|count|max|last"
_VALIDATION_PATTERN = "valid|check|legal|allow|submit|confirm|enter|entry"
_SHEET_PATTERNS_BY_CLAUSE = {
    "score": "scor|point|calc|result",
    "score.totals": "total|scor|sum",
    "deal": "deal|start|first",
    "bid": f"{_VALIDATION_PATTERN}|{_BID_PATTERN}",
    "bid.order": "deal|start|first|order",
    "game.winner": _WINNER_PATTERN,
    "game.tie": _WINNER_PATTERN,
    "game.end": _END_PATTERN,
    "game.schedule": "size|cards|hand|rounds",
    "sheet.players": _END_PATTERN,
    "sheet.trick-count": f"{_VALIDATION_PATTERN}|trick|edit",
    "sheet.edit": "edit|undo|update|correct|back|remove",
    "protocol.interlude": "save|load|restor|serial|json",
}
"""Patterns for the names of a score keeper's functions, by clause id or chapter name."""


def matches_sheet_keywords(function: str, clause: str) -> bool:
    """Return whether the name of a score keeper's `function` suggests `clause`."""
    patterns = _SHEET_PATTERNS_BY_CLAUSE
    pattern = patterns.get(clause) or patterns.get(clause.partition(".")[0])
    return bool(pattern and re.search(pattern, function.rpartition(".")[2].lower()))
