"""Test that a finding states its condition, and that a known failure matches only that fault."""

import pytest

from tests.commands.project import SETTINGS
from tests.planted.faults import CATALOGUE
from tests.planted.shapes import GAME_LOOP, Shape, check_planted_engine, create_local_engine
from tests.support import SHARED_DIRECTORY, list_finding_clauses, requires_shared_data
from wizard_rules import kit
from wizard_rules.kit.config.settings import KnownFailure, read_settings


@requires_shared_data
def test_a_game_that_is_too_long_for_some_player_counts_reports_those_counts(monkeypatch):
    monkeypatch.setenv("FAULT", "always-20")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    report = kit.check(SHARED_DIRECTORY / "cases/mini.py", kit.Settings(effort="quick"))
    conditions_by_clause = {finding.clause: finding.when for finding in report.findings}
    assert conditions_by_clause["game.end"] == "only with 4 to 6 players"


@pytest.mark.parametrize(
    ("name", "shape", "expected_condition"),
    [
        ("LossOverflowsAByte", Shape("score"), "only when the miss is 13 or more"),
        ("BonusIsTen", Shape("score"), None),
        ("NoWinnerBelowZero", GAME_LOOP, "only when the best total is negative"),
    ],
)
def test_the_condition_omits_what_the_clause_implies(name, shape, expected_condition):
    (finding,) = check_planted_engine(CATALOGUE[name], shape, effort="quick").findings
    assert finding.when == expected_condition


def test_a_known_failure_for_five_rounds_matches_no_other_round_count(project):
    project.set_engine_flags("rounds=5").run_accept("--reason", "five on purpose")
    known_failure = read_settings(project.settings_path).known_failures["game.end"]
    assert known_failure == KnownFailure("five on purpose", "error: too few rounds, rounds: 5")
    assert project.run_check("--seed", 7)[0] == 0
    for round_count, flags in ((4, ()), (4, ("-x",)), (99, ())):
        status, report, _ = project.set_engine_flags(f"rounds={round_count}").run_check(*flags)
        assert (status, "game.end" in list_finding_clauses(report)) == (1, True)


def test_a_wider_fault_gets_a_case_of_its_own_and_can_be_accepted_too(project):
    project.set_default_budget(4_000).set_engine_flags("no-bonus-for-zero").run_accept(
        "--reason", "zero is free"
    )
    status, report, _ = project.set_engine_flags("no-bonus").run_check()
    (new_finding,), (known_failure,) = report["findings"], report["known_failures"]
    assert (status, new_finding["clause"], known_failure["accepted"]) == (
        1,
        "score.exact",
        "zero is free",
    )
    assert dict(known_failure["facts"])["bid"] == "0" != dict(new_finding["facts"])["bid"]
    assert project.run_check("--case", new_finding["case"])[0] == 1
    assert project.run_accept("--reason", "no bonus").run_check("--seed", 5)[0] == 0
    entry = read_settings(project.settings_path).known_failures["score.exact"]
    assert (entry.reason, len(entry.only)) == ("zero is free; no bonus", 2)


def test_a_rare_known_failure_does_not_match_a_frequent_fault_with_the_same_error(tmp_path):
    entry = '"deck.rank-order" = { reason = "a jack", only = "times: 60 or less" }'
    (settings_path := tmp_path / "wizard-rules.toml").write_text(
        f"{SETTINGS}[known-failures]\n{entry}"
    )
    rare_report, common_report = (
        kit.check(create_local_engine(CATALOGUE[name]), kit.load_settings(settings_path))
        for name in ("JackOfDiamondsBeatsItsQueen", "RanksAreComparedAsText")
    )
    assert (len(rare_report.findings), len(rare_report.known_failures)) == (0, 1)
    (finding,) = common_report.findings
    assert "more than `times` allows" in dict(finding.facts)["not the known failure"]


def test_a_fault_that_two_clauses_explain_stays_accepted_under_the_other():
    known_failures = {"trick.highest-trump": KnownFailure("ours", "favoured-is: trump")}
    outcome = check_planted_engine(
        CATALOGUE["TwoOfSpadesOvertrumpsTheThree"], effort="quick", known_failures=known_failures
    )
    assert [(finding.clause, finding.accepted) for finding in outcome.findings] == [
        (*known_failures, "ours")
    ]


def test_a_known_failure_without_a_condition_matches_every_violation_of_its_clause(project):
    project.set_engine_flags("no-bonus").set_known_failures("score.exact").run_accept()
    assert read_settings(project.settings_path).known_failures == {"score.exact": "ours"}
    assert project.set_engine_flags("wrong-bonus").run_check()[0] == 0


def test_a_wider_fault_fails_when_rule_sets_are_checked_separately_as_under_pytest(tmp_path):
    entry = '"score.missed" = { reason = "a byte", only = "miss: 13 or more" }'
    (settings_path := tmp_path / "wizard-rules.toml").write_text(
        f"{SETTINGS}[known-failures]\n{entry}"
    )
    settings = kit.load_settings(settings_path, part="classic", stop_at_first=True)
    narrow_report, wide_report = (
        kit.check(create_local_engine(CATALOGUE[name], Shape("score")), settings)
        for name in ("LossOverflowsAByte", "MissCostsTenInAll")
    )
    assert (
        len(narrow_report.findings),
        len(narrow_report.known_failures),
        len(wide_report.findings),
    ) == (0, 1, 1)
