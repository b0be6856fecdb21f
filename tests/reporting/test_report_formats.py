"""Test the terminal, JUnit and HTML reports without a browser."""

import json
import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from tests.reporting.findings import generate_finding
from tests.support import ROOT, run_cli
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.cli import commands
from wizard_rules.kit.commands.replay import replay_files
from wizard_rules.kit.model.report import SourceLocation
from wizard_rules.kit.reporting import playback
from wizard_rules.kit.reporting.junit import render_junit_xml
from wizard_rules.kit.reporting.page import render_html_page
from wizard_rules.kit.reporting.text import format_finding

RECORD_PATH = ROOT / "docs/examples/protocol/round.jsonl"


def build_report(*findings):
    return replace(replay_files([RECORD_PATH]), findings=list(findings))


def test_junit_names_are_unique_and_each_case_has_a_time():
    finding = generate_finding("SuitAfterLedWizard")
    report = build_report(finding, finding)
    report.incomplete = ["one reason", "another"]
    report.stale_known_failures = dict.fromkeys(("a", "a\n", "a\\n", "a\\n (2)"), "it names none")
    cases = list(ElementTree.fromstring(render_junit_xml(report)).iter("testcase"))
    assert len({case.get("name") for case in cases}) == len(cases)
    assert all(float(case.get("time")) >= 0 for case in cases)


def test_locations_and_conditions_are_reported_and_the_shortcut_is_only_in_the_terminal():
    locations = (
        SourceLocation("round.py", "Round.score", 70),
        SourceLocation("deck.py", "deal", 3),
    )
    overrides = {
        "when": "only with 4 players",
        "names": {"2H": "Card(2, 1)"},
        "shortcut": "do it again",
    }
    finding = replace(generate_finding("SuitAfterLedWizard"), places=locations, **overrides)
    terminal_text, junit_text = (
        format_finding(finding),
        render_junit_xml(build_report(finding)).decode(),
    )
    for rendered_report in (terminal_text, junit_text):
        assert re.search(
            r"look at +round.py:70 in Round.score\n +or +deck.py:3 in deal", rendered_report
        )
        assert "It happens only with 4 players." in rendered_report
        assert "2H = Card(2, 1)" in rendered_report
    assert ("do it again" in terminal_text, "do it again" in junit_text) == (True, False)
    assert finding.rerun in junit_text


@pytest.mark.parametrize("site_url", ["", "https://example.invalid/rules"])
def test_the_page_links_out_only_to_a_configured_site(monkeypatch, site_url):
    monkeypatch.setenv("WIZARD_RULES_SITE", site_url)
    page = render_html_page(build_report(generate_finding("SuitAfterLedWizard"))).decode()
    links = re.findall(r'href="([^#][^"]*)"', page)
    assert all(link.startswith(f"{site_url}/") for link in links)
    assert (f"{site_url}/spec/play/#play.wizard-led" in links) == bool(site_url) == bool(links)


def test_every_clause_can_be_embedded_without_its_markdown():
    base_finding = replace(generate_finding("SuitAfterLedWizard"), facts=())
    findings = (
        replace(base_finding, clause=clause.id, statement=clause.statement)
        for clause in load_clauses().values()
    )
    page = render_html_page(build_report(*findings)).decode().partition("<script>")[0]
    assert page.count("<figure>") == sum(len(clause.examples) for clause in load_clauses().values())
    assert not re.search(r"`|\]\(|\*\*", page)


def test_a_finding_under_house_rules_is_rendered_with_the_house_rules(tmp_path):
    (tmp_path / "house.py").write_text("def score(bid, credits):\n    return 777\n")
    question = {"type": "score", "protocol": 1, "rules": "classic", "bid": 0, "credits": 0}
    (tmp_path / "game.jsonl").write_text(json.dumps(question | {"value": 20}))
    flags = ("--house-rules", "house.py", "--html", "r.html")
    assert run_cli("replay", "game.jsonl", *flags, cwd=tmp_path).returncode == 1
    page = (tmp_path / "r.html").read_text("utf-8")
    assert '<span class="wr-figure">777</span>' in page
    assert "game.jsonl, line 1: classic" in page


@pytest.mark.parametrize(
    ("limit_name", "value"), [("MAX_RECORD_COUNT", 2), ("MAX_MESSAGE_COUNT", 25)]
)
def test_records_past_the_limit_are_checked_but_not_stored(
    tmp_path, monkeypatch, limit_name, value
):
    monkeypatch.setattr(playback, limit_name, value)
    (tmp_path / "many.jsonl").write_text(RECORD_PATH.read_text() * 5)
    playback_records = playback.Playlist()
    report = replay_files([tmp_path / "many.jsonl"], None, playback_records)
    assert (len(playback_records.items), report.outcomes[0].cases) == (2, {"records": 5})
    assert b"3 more were judged, but are not shown" in render_html_page(report, playback_records)


def test_explain_shows_any_clause_with_its_examples():
    for clause in load_clauses().values():
        output = (
            CliRunner()
            .invoke(commands, ["explain", clause.id.upper()], catch_exceptions=False)
            .output
        )
        assert output.startswith(f"{clause.id}: {clause.title}")
        assert output.count("\nExample:") == len(clause.examples)
    output = CliRunner().invoke(commands, ["explain", "play.wizard-later"]).output
    assert "hand 6C JH\n  Only 6C may be played.\n  By the rival reading: Any card" in output


def test_explain_suggests_the_closest_clause_id():
    result = run_cli("explain", "play.wizardled")
    assert result.returncode == 2
    assert "Did you mean play.wizard-led" in result.stderr
