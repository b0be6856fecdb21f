"""A fault that needs earlier play says so, and its case fails again in a new process."""

from itertools import pairwise

import pytest
from attrs import evolve

from tests import forked
from tests.planted.engine import Planted
from tests.planted.faults import CATALOGUE
from tests.planted.faults.stale_state import STALE_STATE_FAULTS
from tests.planted.hosting import RestartableEngine, check_directory, write_planted_adapter
from tests.planted.shapes import GAME_LOOP, SMALL_EFFORTS, check_planted_engine
from wizard_rules import kit
from wizard_rules.kit.config.effort import Effort
from wizard_rules.kit.model.scenario import decode_case_token
from wizard_rules.kit.runner.saved_cases import read_case

SHAPE = evolve(GAME_LOOP.add_capabilities("play_round"), player_counts=(3,))
SETTINGS = {"effort": "quick", "efforts": SMALL_EFFORTS, "stop_at_first": True}


def check_restartable(fault, shape=SHAPE, **settings):
    engine = RestartableEngine(lambda: shape.build_adapter(fault(), fault.rules))
    return kit.check(engine, kit.Settings(**SETTINGS | settings)).findings


@pytest.mark.parametrize(
    ("name", "request_count"),
    [("TotalsSurviveAGame", 1), ("ThirdGameHasNoBonus", 2), ("LegalCardsAreCachedByHand", 1)],
)
def test_a_case_has_only_the_earlier_requests_that_it_needs(name, request_count):
    fault = STALE_STATE_FAULTS[name]
    shape = SHAPE.remove_capabilities("play_round" * ("Game" in name))
    findings = check_restartable(fault, shape)
    assert "play.held-card" not in [finding.clause for finding in findings]
    finding = next(
        item for item in findings if item.clause in (fault.clause, fault.alternative_clause)
    )
    assert fault.history_text in finding.when
    assert len(decode_case_token(finding.case).history) == request_count
    assert finding.clause in [
        item.clause for item in check_restartable(fault, shape, case=finding.case)
    ]


def test_a_saved_case_keeps_its_history(tmp_path):
    fault = STALE_STATE_FAULTS["OnlyJestersSetAFlagForGood"]
    (finding,) = check_restartable(fault)
    write_planted_adapter(tmp_path, fault, SHAPE)
    assert dict(finding.facts)["with the round"].endswith("cards Jester / Jester / Jester")
    assert forked.run_cli("save", finding.case, cwd=tmp_path).returncode == 0
    (path,) = tmp_path.rglob("trick.first-wizard.toml")
    assert read_case(path).history == decode_case_token(finding.case).history
    no_play = {"default": Effort(0, "sample", extra_card_count=0)}
    assert [item.clause for item in check_directory(tmp_path, efforts=no_play).findings] == [
        finding.clause
    ]
    write_planted_adapter(tmp_path, Planted, SHAPE)
    assert not check_directory(tmp_path, efforts=no_play).findings


@pytest.mark.parametrize("name", ["TrumpSurvivesATurnedJester", "ALedWizardSurvivesItsRound"])
def test_a_case_shows_the_earlier_round_that_it_needs(name):
    fault = STALE_STATE_FAULTS[name]
    (finding,) = check_planted_engine(fault, SHAPE, **SETTINGS).findings
    assert (finding.clause, fault.history_text in finding.when) == (fault.clause, True)
    assert "earlier round" in dict(finding.facts)
    assert 2 <= [line["type"] for line in finding.record].count("dealt") <= 3


def test_a_fault_without_state_gets_no_history():
    (finding,) = check_restartable(CATALOGUE["SuitAfterLedWizard"], GAME_LOOP)
    assert "earlier" not in f"{finding.when} {finding.facts}"
    assert not decode_case_token(finding.case).history


def test_a_fault_in_trump_shows_the_dealers_hand():
    (finding,) = check_planted_engine(CATALOGUE["FirstRoundHasNoTrump"], **SETTINGS).findings
    dealt = finding.record[-1]
    label = f"dealer, seat {dealt['dealer']}, holds"
    assert dict(finding.facts)[label] == " ".join(dealt["hands"][dealt["dealer"]])


def test_a_jarvis_finding_names_the_negated_cards():
    (finding,) = check_planted_engine(CATALOGUE["NothingIsNegated"], **SETTINGS).findings
    cards = [finding.table.turned, *finding.table.trick]
    negated_cards = [
        card for previous, card in pairwise(cards) if previous == "Jester" and card.suit
    ]
    assert negated_cards
    assert dict(finding.facts)["negated"] == " ".join(negated_cards)
