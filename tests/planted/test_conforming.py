"""A conforming engine passes with any shape, but only on the clauses that the shape exposes."""

import pytest
from attrs import evolve

from tests.planted.engine import Planted
from tests.planted.shapes import FULL_SHAPE, GAME_LOOP, Shape, check_planted_engine

PLAY_ABILITIES = "play_game play_round"
SCORE_FIELDS = "credits points totals"
CAPABILITIES_BY_CLAUSES = {
    "deal.shuffle deck.cards deal.equal-hands deal.turn-card deal.turned-aside": "own_deals",
    "deal.passes-left game.schedule game.end": "play_game",
    "game.winner game.tie": "over",
    "view.private-hands view.first-round view.bids": "sees",
    "protocol.refusal": "refuse",
    "bid.range bid.total jarvis.bid-range": "offered refuse",
    "play.follow-suit play.void play.wizard-led jarvis.follow": "offered refuse",
    "score.exact score.missed": "points totals",
    "score.totals": "totals",
    "score.credits": SCORE_FIELDS,
    "bid.order play.clockwise play.winner-leads jarvis.first-player game.stages": PLAY_ABILITIES,
    "trump.turned-suit trump.jester-turned trump.wizard-turned trump.last-round": PLAY_ABILITIES,
    "jarvis.highest jarvis.wizard-credit": f"trick {SCORE_FIELDS}",
}
"""Maps clauses to abilities and fields, at least one of which is required to test them."""


@pytest.mark.parametrize(
    ("rules", "shape"),
    [
        ("classic", evolve(FULL_SHAPE, is_shuffled=True, dealer_mode="random")),
        ("classic", Shape("play_game own_deals", player_counts=(4,), dealer_mode="fixed")),
        ("jarvis", Shape("play_round kit_deals")),
        ("jarvis,wizard=takes", Shape("play_game own_deals totals over")),
        ("classic,bid-limit=canadian", Shape("play_game kit_deals refuse", player_counts=(3, 6))),
        (
            "classic,bids=hidden",
            evolve(
                GAME_LOOP.add_capabilities("sees").remove_capabilities("offered"), is_shuffled=True
            ),
        ),
        ("classic", Shape("trick_winner score")),
        ("jarvis", Shape("legal_cards")),
    ],
)
def test_conforming_engine_passes_only_observable_clauses(rules, shape):
    outcome = check_planted_engine(Planted, shape, rules, effort="quick")
    assert not outcome.findings
    assert not outcome.incomplete
    assert not outcome.suggested_rules
    assert outcome.passed
    assert outcome.gaps or shape.capabilities >= {"play_game", "own_deals", "kit_deals"}
    for clauses, capabilities in CAPABILITIES_BY_CLAUSES.items():
        if shape.capabilities.isdisjoint(capabilities.split()):
            assert not set(clauses.split()) & set(outcome.passed)
