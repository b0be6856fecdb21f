"""Each planted fault is detected in the game loop, attributed, shrunk and reproduced."""

import json

import pytest

from tests.planted.engine import Planted, combine_faults
from tests.planted.faults import CATALOGUE
from tests.planted.shapes import (
    GAME_LOOP,
    QUESTIONS,
    SMALL_EFFORTS,
    Shape,
    check_planted_engine,
    create_local_engine,
)
from tests.planted.verdict import find_discrepancy, get_hand_size
from wizard_rules import kit
from wizard_rules.kit.commands.replay import replay_files

ROUND_SHAPE = GAME_LOOP.remove_capabilities("play_game").add_capabilities("play_round")
SHAPES = {
    "no-tricks": ROUND_SHAPE.remove_capabilities("trick"),
    "totals-only": GAME_LOOP.remove_capabilities("trick credits points trump"),
    "refusals-only": ROUND_SHAPE.remove_capabilities("offered").add_capabilities("refuse"),
    "own-deals": ROUND_SHAPE.remove_capabilities("kit_deals").add_capabilities("own_deals"),
    "questions": Shape(QUESTIONS),
}


def list_clauses(findings):
    return sorted(finding.clause for finding in findings)


@pytest.mark.parametrize("name", CATALOGUE)
def test_planted_fault_is_detected_and_reproducible(name, tmp_path):
    fault = CATALOGUE[name]
    # The shuffle test runs at the end of a check, and quick effort detects all but a slight bias.
    is_shuffle = fault.clause == "deal.shuffle"
    effort = "quick" if is_shuffle and not fault.is_rare else "default"
    outcome = check_planted_engine(fault, effort=effort, stop_at_first=True)
    assert find_discrepancy(fault, outcome) is None

    for finding in () if is_shuffle else outcome.findings:
        path = tmp_path / "case.jsonl"
        path.write_text("".join(json.dumps(message) + "\n" for message in finding.record))
        assert finding.clause in list_clauses(replay_files([path]).findings)
        rerun_outcome = check_planted_engine(fault, case=finding.case)
        assert finding.clause in list_clauses(rerun_outcome.findings)


@pytest.mark.parametrize(
    ("shape", "name"),
    [
        ("no-tricks", "LastJesterWins"),
        ("no-tricks", "SameSeatAlwaysLeads"),
        ("no-tricks", "NothingIsNegated"),
        ("totals-only", "LastWizardWins"),
        ("totals-only", "BonusIsTen"),
        ("totals-only", "MissCostsTenInAll"),
        ("totals-only", "TotalsStopAtZero"),
        ("totals-only", "WizardIsNeverDoubled"),
        ("refusals-only", "SuitAfterLedWizard"),
        ("refusals-only", "SpecialCardIsForcedAfterSpecialLead"),
        ("refusals-only", "SixthPlayerNeedNotFollow"),
        ("own-deals", "AceIsLow"),
        ("questions", "FreeAfterLedJester"),
        ("questions", "JesterNegatesAWizard"),
    ],
)
def test_engine_with_few_capabilities_gets_one_minimal_finding(shape, name):
    (finding,) = check_planted_engine(
        CATALOGUE[name], SHAPES[shape], effort="quick", efforts=SMALL_EFFORTS
    ).findings
    assert finding.clause == CATALOGUE[name].clause
    assert get_hand_size(finding) <= 2


@pytest.mark.parametrize(
    ("shape", "names"),
    [
        (GAME_LOOP, "SuitAfterLedWizard TurnedWizardGivesNoTrump DealNeverPasses BonusIsTen"),
        (ROUND_SHAPE, "LastWizardWins LastJesterWins AceIsLow"),
        (ROUND_SHAPE, "SuitAfterLedWizard FreeAfterLedJester VoidPlayerMustTrump"),
        (SHAPES["no-tricks"], "LastWizardWins OvertricksGain"),
        (SHAPES["refusals-only"], "AcceptsMinusOne SuitAfterLedWizard TrumpIsIgnored"),
    ],
)
def test_combined_faults_produce_one_finding_per_fault(shape, names):
    faults = [CATALOGUE[name] for name in names.split()]
    outcome = check_planted_engine(
        combine_faults(*faults), shape, effort="quick", efforts=SMALL_EFFORTS
    )
    assert list_clauses(outcome.findings) == list_clauses(faults)


def test_bid_request_during_card_stage_produces_finding():
    class RequestsExtraBid(Planted):
        def play_turn(self, table, game):
            if game.round.stage == "card" and not any([*game.credits, *game.trick]):
                table.bid(game.seat, None, None)
            return super().play_turn(table, game)

    (finding,) = check_planted_engine(
        RequestsExtraBid,
        ROUND_SHAPE.add_capabilities("refuse"),
        effort="quick",
        efforts=SMALL_EFFORTS,
    ).findings
    assert (finding.clause, get_hand_size(finding)) == ("game.stages", 1)


def test_finding_reports_features_shared_by_all_violations():
    (finding,) = check_planted_engine(
        CATALOGUE["ClubsAsTrumpAreReadAsNone"], ROUND_SHAPE, effort="quick"
    ).findings
    assert finding.when == "only with clubs as trump"


@pytest.mark.parametrize("stop_at_first", [False, True])
@pytest.mark.parametrize(
    ("accepted_fault", "other_fault"),
    [("TurnedWizardGivesNoTrump", "LastJesterWins"), ("LastWizardWins", "AceIsLow")],
)
def test_known_failure_does_not_mask_other_faults(
    accepted_fault, other_fault, stop_at_first, tmp_path
):
    accepted_fault, other_fault = CATALOGUE[accepted_fault], CATALOGUE[other_fault]
    path = tmp_path / "wizard-rules.toml"
    path.write_text(f'[known-failures]\n"{accepted_fault.clause}" = "We play it so."\n')
    settings = kit.load_settings(
        path, effort="quick", efforts=SMALL_EFFORTS, stop_at_first=stop_at_first
    )
    report = kit.check(
        create_local_engine(combine_faults(accepted_fault, other_fault), ROUND_SHAPE), settings
    )
    assert report.verdict == "fail"
    assert list_clauses(report.known_failures) == [accepted_fault.clause]
    assert list_clauses(report.findings) == [other_fault.clause]
