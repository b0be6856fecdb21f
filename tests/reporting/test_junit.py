"""Test that JUnit reports include each reason in the element text, and a measured duration."""

from time import perf_counter
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from tests import forked
from tests.reporting.findings import generate_finding
from tests.support import ROOT
from wizard_rules.kit.commands.replay import replay_files
from wizard_rules.kit.reporting.junit import render_junit_xml

RECORD_PATH = ROOT / "docs/examples/protocol/round.jsonl"
SLOW_ADAPTER = """
import time
time.sleep(0.2)
def score(bid, credits):
    return -10 * abs(bid - credits) or 20 + 10 * bid
"""


def run_with_junit(directory, *arguments):
    """Run the CLI with `arguments` and `--junit`, check the durations, and return the suite."""
    start_time = perf_counter()
    forked.run_with_report(directory, *arguments, "--junit", "report.xml")
    elapsed_seconds = perf_counter() - start_time
    (suite,) = ElementTree.parse(directory / "report.xml").getroot()
    assert 0 < float(suite.get("time")) <= elapsed_seconds
    assert sum(float(case.get("time")) for case in suite) == float(suite.get("time"))
    return suite


def assert_messages_are_in_text(suite, expected_tags):
    results = suite.findall(".//testcase/*")
    assert {result.tag for result in results} == expected_tags
    for result in results:
        assert " ".join(result.get("message").split()) in " ".join(result.text.split())


def test_check_reports_its_time_and_reasons(tmp_path):
    (tmp_path / "adapter.py").write_text(SLOW_ADAPTER)
    suite = run_with_junit(tmp_path, "check", "--engine", "adapter.py", "--effort", "quick")
    assert float(suite.get("time")) >= 0.2
    assert_messages_are_in_text(suite, {"skipped", "error"})


def test_replay_reports_its_time_only_in_junit(tmp_path):
    json_reports = set()
    for _ in range(2):
        run_with_junit(tmp_path, "replay", RECORD_PATH)
        json_reports.add((tmp_path / "report.json").read_bytes())
    assert len(json_reports) == 1


def test_a_settings_error_is_in_the_text(tmp_path):
    (tmp_path / "wizard-rules.toml").write_text("not toml")
    forked.run_cli("check", "--junit", "report.xml", cwd=tmp_path)
    assert "wizard-rules.toml" in ElementTree.parse(tmp_path / "report.xml").findtext(".//error")


def test_failures_and_known_failures_have_their_reasons_in_the_text():
    finding = generate_finding("SuitAfterLedWizard")
    report = replace(
        replay_files([RECORD_PATH]),
        findings=[finding],
        known_failures=[replace(finding, accepted="a house rule")],
        stale_known_failures={"score.exact": "it no longer fails"},
    )
    assert_messages_are_in_text(
        ElementTree.fromstring(render_junit_xml(report)), {"failure", "skipped"}
    )


@pytest.mark.parametrize("character", ["\x00", "\x1b", "\ud800"])
def test_a_reason_with_a_character_that_xml_forbids_is_escaped(character):
    report = replace(replay_files([RECORD_PATH]), incomplete=[f"before {character} after"])
    assert ElementTree.fromstring(render_junit_xml(report)).findtext(".//error").endswith(" after")
