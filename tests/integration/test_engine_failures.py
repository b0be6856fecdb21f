"""Test that every engine failure ends with a diagnosis, a report and no leaked process."""

import json
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from tests.forked import run_with_report
from tests.support import SCRIPTS_DIRECTORY, list_finding_clauses, run_cli

REFERENCE_SOURCE = """
from wizard_rules.kit.adapter.reference import Reference
PLAYERS, CAN = [3], ["kit_deals"]
"""


CASE_TOKEN = (  # One round for three players, dealt by the engine.
    "eNqb3L6kpLIgdVVBTmJlfFF-aV7K0qLSnNTi5ck5icXFmcnLgHRpceqqlNTkbL3kxKKU4uUgpalFxcxLU1ITc4qXpealZ"
    "-alLilOTU05x_xmQcqS4syqVJYJBwA8NCiN"
)


def build_engine_command(failure_mode):
    return f"{sys.executable} -S {Path(__file__).with_name('bad_engine.py')} {failure_mode}"


def build_check_args(failure_mode):
    return ["check", "--command", build_engine_command(failure_mode), "--effort", "quick"]


def list_running_pids(directory):
    existing_pids = filter(psutil.pid_exists, map(int, (directory / "pids").read_text().split()))
    return [pid for pid in existing_pids if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("failure_mode", "clause", "expected_summary", "expected_log"),
    [
        ("hangs", "protocol.timeout", "sent no message", "last words"),
        ("has-children", "protocol.timeout", "sent no message", "last words"),
        ("exits", "protocol.crash", "status 3", "last words"),
        ("errors", "protocol.crash", "it broke", "last words"),
        ("floods-output", "protocol.timeout", "sent no message", "chatter"),
        ("floods-errors", "protocol.timeout", "sent no message", "chatter"),
        ("floods-statements", "protocol.timeout", "sent no message", "thinking"),
        ("endless-log-line", "protocol.timeout", "sent no message", "xxxx"),
        ("endless-message", "protocol.message", "longer than 1,000,000 bytes", "xxxx"),
        ("endless-rounds", "protocol.sequence", "`dealt` was sent twice", ""),
        ("endless-bids", "protocol.sequence", "goes on past", ""),
        ("endless-lists", "protocol.message", "length <= 250", '"offered"'),
        ("broken-json", "protocol.message", "not JSON", '{"type":"dealt",'),
        ("deep-json", "protocol.message", "nested too deeply", "[[[["),
        ("wrong-types", "protocol.message", "field `dealer`", '"dealer": "0"'),
        ("score-text", "protocol.message", "got `str`", ""),
        ("score-unread", "protocol.timeout", "sent no message", "busy"),
    ],
)
def test_a_failing_engine_gets_a_finding_that_names_the_cause(
    tmp_path, failure_mode, clause, expected_summary, expected_log
):
    timeout = "0.5" if clause == "protocol.timeout" else "10"
    result, report = run_with_report(
        tmp_path, *build_check_args(failure_mode), "--timeout", timeout
    )
    (finding,) = [finding for finding in report["findings"] if finding["clause"] == clause]
    assert (result.returncode, report["verdict"]) == (1, "fail")
    assert expected_summary in finding["summary"]
    assert expected_log in finding.get("log", "")
    assert expected_log in result.stdout
    assert ("--timeout" in finding["summary"]) == (clause == "protocol.timeout")
    assert not list_running_pids(tmp_path)


@pytest.mark.parametrize(
    ("failure_mode", "expected_text"),
    [
        ("silent", "never said hello"),
        ("exits-at-once", "status 3"),
        ("newer", "protocol 2"),
        ("idle", "Nothing was judged"),
    ],
)
def test_the_verdict_is_incomplete_if_nothing_was_checked(tmp_path, failure_mode, expected_text):
    result, report = run_with_report(
        tmp_path,
        *build_check_args(failure_mode),
        "--timeout",
        "0.5" if failure_mode == "silent" else "10",
    )
    assert (result.returncode, report["verdict"]) == (2, "incomplete")
    assert expected_text in result.stdout
    assert "passed" not in report["clauses"].values()
    assert not list_running_pids(tmp_path)


def test_a_crash_among_single_questions_is_isolated_and_hides_no_other_fault(tmp_path):
    _, report = run_with_report(tmp_path, *build_check_args("score-exits"))
    requests_by_clause = {finding["clause"]: finding["record"][0] for finding in report["findings"]}
    assert set(requests_by_clause) == {"protocol.crash", "score.exact"}
    assert (
        requests_by_clause["protocol.crash"]["bid"],
        requests_by_clause["protocol.crash"]["credits"],
    ) == (3, 4)


def assert_clean_exit_on_signal(directory, signal_number, *args):
    """Run the CLI with `args`, send `signal_number` once the engine hangs, and check cleanup."""
    with subprocess.Popen(
        [SCRIPTS_DIRECTORY / "wizard-rules", *args],
        cwd=directory,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (directory / "hanging").exists():
            time.sleep(0.05)
        process.send_signal(signal_number)
        output = process.communicate()[0]
    assert process.returncode == 2
    assert "Traceback" not in output
    assert not list_running_pids(directory)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_check_writes_its_report_and_leaves_nothing_running(tmp_path, signal_number):
    assert_clean_exit_on_signal(
        tmp_path, signal_number, *build_check_args("has-children"), "--json", "report.json"
    )
    assert json.loads((tmp_path / "report.json").read_text())["verdict"] == "incomplete"


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(
    "command_args", [["doctor"], ["check", "--case", CASE_TOKEN]], ids=["doctor", "case"]
)
def test_no_engine_outlives_the_doctor_or_a_case(tmp_path, command_args, signal_number):
    assert_clean_exit_on_signal(
        tmp_path, signal_number, *command_args, "--command", build_engine_command("has-children")
    )


@pytest.mark.parametrize(
    ("body", "clause", "expected_text"),
    [
        ("while True: pass", "protocol.timeout", "in play_round"),
        ("raise KeyError('red')", "protocol.crash", "KeyError: 'red'"),
        ("__import__('sys').exit(4)", "protocol.crash", "sys.exit(4)"),
        ("input('Your bid? ')", "protocol.crash", "input()"),
        ("table.dealt(0, [[object()]], None)", "protocol.crash", "cannot be sent"),
    ],
)
def test_a_python_adapter_failure_is_reported_with_its_source_location(
    tmp_path, body, clause, expected_text
):
    (tmp_path / "adapter.py").write_text(f"PLAYERS = [3]\ndef play_round(table):\n    {body}\n")
    timeout = "1.5" if clause == "protocol.timeout" else "10"
    result, report = run_with_report(
        tmp_path, "check", "--engine", "adapter.py", "--effort", "quick", "--timeout", timeout
    )
    assert list_finding_clauses(report) == [clause]
    assert expected_text in result.stdout
    assert "adapter.py" in report["findings"][0]["log"]


def test_an_adapter_that_cannot_be_loaded_is_explained(tmp_path):
    (tmp_path / "adapter.py").write_text("import my_engine\n")
    result, _ = run_with_report(tmp_path, "check", "--engine", "adapter.py")
    assert result.returncode == 2
    assert "No module named 'my_engine'" in result.stdout


def test_printing_and_reseeding_change_nothing(tmp_path):
    side_effect_source = (
        """import os, random; random.seed(1); print('{"type":"done"}'); os.write(1, b'{"broken')"""
    )
    reports = []
    for statement in ("", side_effect_source):
        (tmp_path / "adapter.py").write_text(
            f"{REFERENCE_SOURCE}def play_round(table):\n    {statement}\n"
            "    Reference().play_round(table)\n"
        )
        reports.append(
            run_with_report(tmp_path, "check", "--engine", "adapter.py", "--effort", "quick")[1]
        )
    assert reports[0] == reports[1]
    assert (reports[0]["verdict"], reports[0]["findings"]) == ("partial", [])


def test_an_engine_that_exits_in_one_state_still_shows_its_other_fault(tmp_path):
    (tmp_path / "adapter.py").write_text(f"""{REFERENCE_SOURCE}
import os
class Engine(Reference):
    def start_round(self, table, deal, totals):
        if deal.turned == "Wizard":
            os._exit(1)
        return super().start_round(table, deal, totals)
    def winners(self, totals):
        return [totals.index(min(totals))]
play_game = Engine().play_game
""")
    _, report = run_with_report(tmp_path, "check", "--engine", "adapter.py", "--effort", "quick")
    assert set(list_finding_clauses(report)) == {"protocol.crash", "game.winner"}


def test_an_engines_name_and_log_are_escaped_in_every_report(tmp_path):
    result = run_cli(
        *build_check_args("errors"), "--html", "r.html", "--junit", "r.xml", cwd=tmp_path
    )
    page, xml = (tmp_path / "r.html").read_text(), (tmp_path / "r.xml").read_text()
    for text in (result.stdout, page, xml):
        assert "\\x1b[31m" in text
        assert not set("\x1b\x07\x9b\u202e\x00") & set(text)
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(page)
    assert tags.count("script") == 1  # Only the report's own script element.
    assert "<script>" in ElementTree.fromstring(xml).find("testsuite").get("name")
