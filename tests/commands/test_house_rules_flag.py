"""Test the `--house-rules` flag and the `house-rules` setting."""

import shlex

import pytest

from tests.commands.project import SETTINGS
from tests.forked import run_with_report
from tests.support import ROOT, list_finding_clauses, run_cli

BONUS_RULE_SOURCE = "def score(bid, credits, usual):\n    return usual() + (bid == credits)\n"


@pytest.fixture
def house_project(project):
    (project.directory / "house.py").write_text(BONUS_RULE_SOURCE)
    return project


def test_an_engine_that_implements_house_rules_passes_and_replaced_clauses_are_marked(
    house_project,
):
    house_project.set_engine_flags("wrong-bonus").settings_path.write_text(
        f'{SETTINGS}house-rules = "house.py"'
    )
    status, report, output = house_project.run_check("--junit", "r.xml")
    assert (status, report["clauses"]["house.score"]) == (0, "passed")
    assert report["clauses"]["score.exact"] == "replaced"
    assert "House rules were in force" in output
    assert "replaced by house.score" in (house_project.directory / "r.xml").read_text("utf-8")
    external_result = run_cli(
        "check", "--settings", house_project.settings_path, cwd=ROOT, program=house_project.program
    )
    assert external_result.returncode == 0


def test_the_standard_engine_fails_house_rules_and_the_case_is_reproducible(house_project):
    _, report, _ = house_project.run_check("--house-rules", "house.py", "-x")
    assert list_finding_clauses(report) == ["house.score"]
    rerun_args = shlex.split(report["findings"][0]["rerun"])[2:]
    assert [
        house_project.set_engine_flags(engine_flags).run_check(*rerun_args)[0]
        for engine_flags in ("", "wrong-bonus")
    ] == [1, 0]


def test_a_record_is_checked_against_house_rules(house_project):
    record = ROOT / "docs/examples/protocol/round.jsonl"
    _, report = run_with_report(
        house_project.directory, "replay", "--house-rules", "house.py", record
    )
    assert list_finding_clauses(report) == ["house.score"]


@pytest.mark.parametrize(
    ("source", "expected_text"),
    [
        ("def score(bid, credits):\n    return bid / 0", "house.py, line 2"),
        ("def trick_credits(cards):\n    return cards", "replaces no rule that classic has"),
    ],
)
def test_an_error_in_the_house_rules_file_is_not_a_finding(house_project, source, expected_text):
    (house_project.directory / "house.py").write_text(source)
    status, report, output = house_project.run_check("--house-rules", "house.py")
    assert (status, report["findings"]) == (2, [])
    assert expected_text in output


@pytest.mark.parametrize(
    "engine_args", [["--reference"], ["--command", "wizard-rules serve --house-rules house.py"]]
)
def test_the_reference_implements_house_rules(house_project, engine_args):
    status, report, _ = house_project.run_check(
        *engine_args, "--house-rules", "house.py", "--rules", "classic"
    )
    assert (status, report["clauses"]["house.score"]) == (0, "passed")
