"""Test case tokens of an earlier release: a game, a refusal, an engine's deal and a question."""

from pathlib import Path

import pytest

from tests.planted.engine import Planted
from tests.planted.faults import CATALOGUE
from tests.planted.shapes import FULL_SHAPE, check_planted_engine

CASE_TOKENS = dict(
    map(str.split, Path(__file__).with_name("case_tokens.txt").read_text().splitlines())
)


@pytest.mark.parametrize("fault_name", CASE_TOKENS)
def test_a_stored_token_reproduces_its_fault_and_passes_on_a_correct_engine(fault_name):
    fault = CATALOGUE[fault_name]
    (finding,) = check_planted_engine(fault, FULL_SHAPE, case=CASE_TOKENS[fault_name]).findings
    assert finding.clause == fault.clause
    assert not check_planted_engine(
        Planted, FULL_SHAPE, fault.rules, case=CASE_TOKENS[fault_name]
    ).findings
