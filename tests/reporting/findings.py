"""Generate findings from planted faults, as input for the report rendering tests."""

from functools import cache

from tests.planted.faults import CATALOGUE
from tests.planted.shapes import (
    GAME_LOOP,
    QUESTIONS,
    Shape,
    build_fault_shape,
    check_planted_engine,
)

SINGLE_ROUND_SHAPE = GAME_LOOP.remove_capabilities("play_game").add_capabilities("play_round")
SHAPES = {
    "games": GAME_LOOP,
    "rounds": SINGLE_ROUND_SHAPE,
    "no trick messages": SINGLE_ROUND_SHAPE.remove_capabilities("trick"),
    "refusals": SINGLE_ROUND_SHAPE.remove_capabilities("offered").add_capabilities("refuse"),
    "questions": Shape(QUESTIONS),
}


@cache
def generate_finding(fault_name, shape_name="rounds"):
    fault = CATALOGUE[fault_name]
    outcome = check_planted_engine(
        fault, build_fault_shape(fault, SHAPES[shape_name]), effort="quick", tolerated_clauses=()
    )
    return next(finding for finding in outcome.findings if finding.clause == fault.clause)
