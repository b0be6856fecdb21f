"""The two kinds of program that the specification covers, and what a score keeper must provide."""

from typing import Literal

Scope = Literal["engine", "score-keeper"]
"""An engine plays cards. A score keeper, like a score sheet, has only bids and credits."""

Alternatives = tuple[str, ...]
"""Capabilities and state fields, of which any one is enough."""

_REFUSALS = (("refuse",),)
_FIRST_BIDDER = (("dealer",), ("first_bidder",))
_WINNERS = (("winners",),)

SCORE_KEEPER_REQUIREMENTS: dict[str, tuple[Alternatives, ...]] = {
    "deal.passes-left": (("dealer", "first_bidder"),),
    "bid.order": _FIRST_BIDDER,
    "bid.range": _REFUSALS,
    "bid.total": _REFUSALS,
    "bid.limit-from": _REFUSALS,
    "score.exact": (),
    "score.missed": (),
    "score.totals": (),
    "game.schedule": (("size",),),
    "game.end": (("over", "refuse"),),
    "game.winner": _WINNERS,
    "game.tie": _WINNERS,
    "jarvis.first-bidder": _FIRST_BIDDER,
    "jarvis.bid-range": _REFUSALS,
    "sheet.players": (("over",),),
    "sheet.trick-count": _REFUSALS,
    "sheet.edit": (("edit", "undo"),),
    "house.hand_sizes": (("size",), ("over", "refuse")),
    "house.first_bidder": _FIRST_BIDDER,
    "house.highest_bid": _REFUSALS,
    "house.legal_bids": _REFUSALS,
    "house.score": (),
    "protocol.message": (),
    "protocol.sequence": (),
    "protocol.crash": (),
    "protocol.timeout": (),
    "protocol.refusal": _REFUSALS,
    "protocol.interlude": (("interludes",),),
}
"""Maps each clause that applies to a score keeper to what testing that clause requires."""

SCORE_KEEPER_CORE_CLAUSES = (
    *("score.exact", "score.missed", "score.totals"),
    *("game.schedule", "game.end", "game.winner", "game.tie"),
)
"""The clauses that the pass of every score keeper requires."""
