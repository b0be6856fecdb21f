"""Each planted fault of a score keeper is detected, attributed, shrunk and reproduced."""

import json

import pytest

from tests.score_keepers.faults import CATALOGUE
from tests.score_keepers.keeper import build_adapter, check_adapter, list_clauses
from wizard_rules.kit.commands.replay import replay_files


@pytest.mark.parametrize("name", CATALOGUE)
def test_planted_fault_gives_one_small_reproducible_finding(name, tmp_path):
    fault, adapter = CATALOGUE[name], build_adapter(CATALOGUE[name])
    report = check_adapter(adapter)
    assert list_clauses(report.findings) == [fault.clause]
    assert report.suggested_rules == (fault.option and f"classic,{fault.option}")
    (finding,) = report.findings
    assert len(finding.record[0]["entries"]) <= fault.max_entry_count

    assert list_clauses(check_adapter(adapter, case=finding.case).findings) == [fault.clause]
    path = tmp_path / "case.jsonl"
    path.write_text("".join(json.dumps(message) + "\n" for message in finding.record))
    assert list_clauses(replay_files([path]).findings) == [fault.clause]


@pytest.mark.parametrize(
    "name",
    [
        "BonusIsTen",
        "MissCostsTenInAll",
        "TotalsStopAtZero",
        "TotalIsTheLastRound",
        "LimitsTheLastBidder",
    ],
)
def test_totals_alone_identify_the_fault(name):
    report = check_adapter(build_adapter(CATALOGUE[name], "totals", "refuse edit undo"))
    assert list_clauses(report.findings) == [CATALOGUE[name].clause]


@pytest.mark.parametrize(
    "names",
    [
        "BonusIsTen FirstOfATieWins DealPassesRight EditKeepsTheOldTricks AcceptsNegativeBid",
        "LimitsTheLastBidder SixPlayersNeverEnd TricksGainOnAMiss",
        "AllNegativeCrashes ReloadLosesTheLastRound AcceptsTooFewTricks",
    ],
)
def test_combined_faults_give_one_finding_each(names):
    faults = tuple(CATALOGUE[name] for name in names.split())
    report = check_adapter(build_adapter(type("Combined", faults, {})))
    assert list_clauses(report.findings) == list_clauses(faults)
