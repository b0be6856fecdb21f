"""Each property of conformance/test_sheets.py fails on a score keeper that violates it."""

import sys

import pytest

from conformance.support.properties import PropertyEngine, SuiteContext, is_property_applicable
from tests.planted.claims import collect_properties
from tests.score_keepers import faults
from tests.score_keepers.keeper import Keeper, build_adapter
from tests.support import ENVIRONMENT, ROOT, run_cli
from wizard_rules import parse_rules
from wizard_rules.kit import Settings
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.transport.local import LocalEngine

PROPERTIES = collect_properties("score-keeper")
FAULTS_BY_PROPERTY_PREFIX = {
    "test_an_exact_bid": [faults.BonusIsTen],
    "test_a_missed_bid": [faults.OvertricksGain],
    "test_a_sheets_totals": [faults.TotalsStopAtZero, faults.TotalsStartAtTwenty],
    "test_a_sheets_dealer": [faults.DealerWrapsAtFour],
    "test_a_sheets_first_bidder": [faults.DealerBidsFirst],
    "test_a_sheets_hand_sizes": [faults.HandSizeStopsAtTwelve],
    "test_a_sheet_ends": [faults.SixPlayersNeverEnd, faults.AcceptsARoundAfterTheEnd],
    "test_two_to_twelve": [faults.RoundCountIsRoundedUp],
    "test_a_sheets_highest_total": [faults.BestTotalStartsAtZero],
    "test_a_sheets_tie": [faults.TieHasNoWinner],
    "test_no_tie_break": [faults.FirstOfATieWins, faults.AtMostTwoShareTheWin],
    "test_a_sheet_of_a_played_game": [faults.PenaltyCountsTwice, faults.TotalsCompareAsText],
    "test_a_round_or_an_edit_whose": [faults.AcceptsTooFewTricks, faults.EditSkipsTheTrickSum],
    "test_a_round_or_an_edit_with": [faults.AcceptsNegativeBid],
    "test_a_round_with_every_bid": [faults.RefusesBidOfEveryTrick],
    "test_bids_that_add_up": [faults.LimitsTheLastBidder],
    "test_a_corrected_sheet": [faults.EditDropsLaterRounds, faults.UndoDoesNotReopenTheGame],
    "test_a_correction_leaves": [faults.UndoKeepsTheDealer],
    "test_a_refused_entry": [faults.RefusedRoundIsKept],
    "test_an_interlude": [faults.ReloadLosesTheLastRound],
}


def find_property(prefix):
    (name,) = [name for name in PROPERTIES if name.startswith(prefix)]
    return name


def run_property(name, adapter, should_shrink=False, **settings):
    property_test, mark = PROPERTIES[name]
    session = Session.from_engine(LocalEngine(adapter))
    context = SuiteContext(session, Settings(**settings), should_shrink)
    PropertyEngine(context, mark, name).run(property_test)


def test_every_property_has_a_fault():
    assert set(map(find_property, FAULTS_BY_PROPERTY_PREFIX)) == set(PROPERTIES)


@pytest.mark.parametrize(
    ("prefix", "fault"),
    [(prefix, fault) for prefix, group in FAULTS_BY_PROPERTY_PREFIX.items() for fault in group],
)
def test_property_fails_on_violating_score_keeper(prefix, fault):
    with pytest.raises(AssertionError):
        run_property(find_property(prefix), build_adapter(fault))


@pytest.mark.parametrize(
    ("fields", "capabilities", "skipped_count"),
    [
        ("totals points size dealer first_bidder over winners", "refuse edit undo reload", 1),
        ("totals size over winners", "", 9),
    ],
    ids=["everything", "no dealer, validation or undo"],
)
def test_no_property_fails_on_a_correct_score_keeper(fields, capabilities, skipped_count):
    adapter, skipped_names = build_adapter(Keeper, fields, capabilities), []
    for name, (_, mark) in PROPERTIES.items():
        assert is_property_applicable(mark, parse_rules("classic"))
        try:
            run_property(name, adapter, effort="quick")
        except pytest.skip.Exception:
            skipped_names.append(name)
    assert len(skipped_names) == skipped_count, skipped_names


def test_a_failing_sheet_is_shrunk():
    adapter = build_adapter(faults.EditKeepsTheOldTricks)
    with pytest.raises(AssertionError) as failure:
        run_property(find_property("test_a_corrected_sheet"), adapter, should_shrink=True)
    example = failure.value.__notes__[0]
    assert "a sheet of 3 players" in example
    assert (example.count(" / "), example.count("edit 0")) == (1, 1)


@pytest.mark.parametrize(("keeper", "exit_status"), [("Keeper", 0), ("BonusIsTen", 1)])
def test_the_suite_checks_a_score_keeper_without_cards(tmp_path, keeper, exit_status):
    (tmp_path / "adapter.py").write_text(
        "from tests.score_keepers import faults, keeper\n"
        f"globals().update(vars(keeper.build_adapter(faults.{keeper})), PLAYERS=[6])\n"
    )
    result = run_cli(
        *(ROOT / "conformance", "--engine=adapter.py", "--effort=quick", "-v", "--tb=no"),
        *("-p", "no:cacheprovider", "-k", "an_exact_bid or steered_play"),
        program=(sys.executable, "-m", "pytest"),
        cwd=tmp_path,
        env=ENVIRONMENT | {"PYTHONPATH": str(ROOT)},
    )
    assert result.returncode == exit_status, result.stdout
    outcome = "FAILED" if exit_status else "PASSED"
    assert f"test_an_exact_bid_on_a_sheet_gains_twenty_and_ten_a_credit {outcome}" in result.stdout
    assert f"[score.exact-classic] {outcome}" in result.stdout
    assert "no card play was checked" in result.stdout
    assert "test_scoring.py" not in result.stdout
