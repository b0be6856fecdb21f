"""The commands, settings and reports, on the score keeper templates."""

import json
from xml.etree import ElementTree

import pytest

from tests.forked import run_cli, run_with_report
from tests.support import list_finding_clauses, require_program
from tests.support import run_cli as run_program
from wizard_rules.cli.init import TEMPLATES
from wizard_rules.kit.reporting.text import SCORE_KEEPER_NOTICE

QUICK_CHECK = ("check", "--effort", "quick")
TIE_FAULT = "if total == max(totals)]", "if total == max(totals)][:1]"


def replace_text(path, old_text, new_text):
    assert old_text in path.read_text()
    path.write_text(path.read_text().replace(old_text, new_text))


@pytest.fixture
def project(tmp_path):
    """A directory with the Python template, for six players so that games are short."""
    run_cli("init", "python-score-keeper", cwd=tmp_path)
    replace_text(tmp_path / "adapter.py", "CAN = ", "PLAYERS = [6]\nCAN = ")
    return tmp_path


@pytest.mark.parametrize(
    "language",
    [
        "python",
        pytest.param("javascript", marks=require_program("node")),
        pytest.param("java", marks=require_program("javac")),
    ],
)
def test_template_is_short_and_passes_as_a_score_keeper(tmp_path, language):
    template = TEMPLATES[f"{language}-score-keeper"]
    run_cli("init", f"{language}-score-keeper", cwd=tmp_path)
    assert len((tmp_path / template.adapter).read_text().splitlines()) <= 20
    for command in template.build_commands:
        assert run_program(cwd=tmp_path, program=command.split()).returncode == 0
    result, report = run_with_report(tmp_path, *QUICK_CHECK, "--junit", "report.xml")
    assert (result.returncode, report["scope"]) == (0, "score-keeper")
    assert report["clauses"]["sheet.trick-count"] == report["clauses"]["sheet.edit"] == "passed"
    assert result.stdout.splitlines()[-1].startswith(f"PASS  {SCORE_KEEPER_NOTICE}")
    skipped = ElementTree.parse(tmp_path / "report.xml").find(".//*[@name='card play']/skipped")
    assert skipped.get("message") == SCORE_KEEPER_NOTICE


def test_finding_has_a_source_location_a_score_pad_and_a_saved_case(project):
    replace_text(project / "stand_in_pad.py", *TIE_FAULT)
    _, report = run_with_report(project, *QUICK_CHECK, "--html", "report.html")
    (finding,) = report["findings"]
    assert (finding["clause"], finding["places"][0]["function"]) == ("game.tie", "ScorePad.leaders")
    page = (project / "report.html").read_text()
    assert 'aria-label="Score pad"' in page
    assert "the score keeper&#x27;s value" in page

    assert run_cli("save", "game.tie", cwd=project).returncode == 0
    replace_text(project / "stand_in_pad.py", *reversed(TIE_FAULT))
    assert run_cli("check", "--case", finding["case"], cwd=project).returncode == 0
    _, report = run_with_report(project, *QUICK_CHECK)
    assert (report["verdict"], report["outcomes"][0]["cases"]["saved cases"]) == ("pass", 1)


def test_known_failure_covers_only_the_accepted_fault(project):
    source = project / "stand_in_pad.py"
    replace_text(source, "sum(tricks) != hand_size", "sum(tricks) > hand_size")
    run_cli("accept", "--effort", "quick", cwd=project)
    assert run_cli(*QUICK_CHECK, cwd=project).returncode == 0
    replace_text(source, " or sum(tricks) > hand_size", "")
    _, report = run_with_report(project, *QUICK_CHECK)
    assert list_finding_clauses(report) == ["sheet.trick-count"]
    assert sum(report["findings"][0]["record"][0]["entries"][-1]["credits"]) == 2


def test_house_rule_replaces_the_formula(project):
    replace_text(project / "stand_in_pad.py", "20 + 10 * won", "10 + 10 * won")
    (project / "house.py").write_text(
        "def score(bid, credits, usual):\n    return usual() - 10 * (bid == credits)\n"
    )
    _, report = run_with_report(project, *QUICK_CHECK, "--house-rules", "house.py")
    assert report["verdict"] == "pass"
    assert (report["clauses"]["house.score"], report["clauses"]["score.exact"]) == (
        "passed",
        "replaced",
    )


def test_run_narrowed_to_a_count_that_no_game_has_is_partial(project):
    replace_text(project / "adapter.py", "[6]", "[6, 12]")
    _, report = run_with_report(project, "check", "--players", "12")
    assert (report["verdict"], report["players"]) == ("partial", [12])
    assert run_cli("doctor", "--players", "12", cwd=project).returncode == 0


def test_record_of_a_sheet_is_replayed(tmp_path):
    entry = {"kind": "round", "bids": [1, 0], "credits": [1, 0]}
    request = {"type": "score_sheet", "protocol": 1, "rules": "classic", "players": 2}
    states = [{"totals": [0, 0], "size": 1}, {"totals": [30, 20], "size": 3}]
    (tmp_path / "log.jsonl").write_text(json.dumps(request | {"entries": [entry], "value": states}))
    _, report = run_with_report(tmp_path, "replay", "log.jsonl", "--html", "report.html")
    assert (list_finding_clauses(report), report["scope"]) == (["game.schedule"], "score-keeper")


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_text"),
    [
        ("", "", "The adapter works"),
        ('"winners"', '"winner"', "Call it `winners`."),
        ("pad.leaders", "[seat + 1 for seat in pad.leaders]", "Seats are off by one."),
        ("pad.cards", "pad.cards - 1", "of the round to come"),
        (", refusals=ValueError", "", "list the error's class in"),
        ("ValueError)", "ValueError)[1:]", "one at the start"),
    ],
)
def test_doctor_names_the_mistake_in_an_adapter(project, old_text, new_text, expected_text):
    replace_text(project / "adapter.py", old_text, new_text)
    result = run_cli("doctor", cwd=project)
    assert expected_text in " ".join(result.stdout.split())
    assert result.returncode == bool(old_text)
