"""Test `pytest conformance/` end to end in a subprocess."""

import json
import re
import subprocess
import sys

import pytest

from tests.support import ENVIRONMENT, ROOT

SUITE = ROOT / "conformance"
COVERAGE_GUIDED_TESTS = SUITE / "test_steered_play.py"
FIRST_WIZARD_TEST = f"{SUITE}/test_tricks.py::test_the_first_wizard_wins"
ADAPTER_TEMPLATE = """
import os, time
from tests.planted.engine import Planted
from tests.planted.faults import CATALOGUE
from tests.planted.shapes import FULL_SHAPE, Shape

class Mine({base}):
    {body}

globals().update(vars(({shape}).build_adapter(Mine(), "classic")), PLAYERS=[3], **{more})
"""
USER_TESTS_SOURCE = """
import gc, signal
import hypothesis

def test_z_first(request):
    assert [mark.name for mark in request.node.iter_markers()] == []
    assert hypothesis.settings.default.deadline is not None
    assert not hypothesis.settings.default.derandomize
    assert ".hypothesis" in str(hypothesis.settings.default.database)
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    assert gc.get_threshold()[0] < 100_000

def test_a_second():
    assert True
"""


def write_adapter(directory, fault=None, shape="FULL_SHAPE", body="pass", **extra_globals):
    base = f"CATALOGUE[{fault!r}]" if fault else "Planted"
    (directory / "adapter.py").write_text(
        ADAPTER_TEMPLATE.format(base=base, shape=shape, body=body, more=extra_globals)
    )
    (directory / "wizard-rules.toml").write_text('engine = "adapter.py"\neffort = "quick"\n')
    return directory


def run_pytest(directory, *args, stdin_text=""):
    # The unraisableexception plugin slows down process exit.
    plugin_args = ("-p", "no:cacheprovider", "-p", "no:unraisableexception")
    command = [sys.executable, "-m", "pytest", *plugin_args, *args]
    environment = {name: value for name, value in ENVIRONMENT.items() if name != "CI"}
    environment["PYTHONPATH"] = str(ROOT)
    return subprocess.run(
        command,
        cwd=directory,
        env=environment,
        input=stdin_text,
        capture_output=True,
        text=True,
        check=False,
    )


def test_installing_the_kit_adds_no_option(tmp_path):
    assert "--engine" not in run_pytest(tmp_path, "--help").stdout


def test_with_no_engine_it_checks_the_reference_and_does_not_affect_a_users_tests(tmp_path):
    (tmp_path / "test_own.py").write_text(USER_TESTS_SOURCE)
    coverage_guided_test = (
        f"{COVERAGE_GUIDED_TESTS}::test_steered_play_upholds[score.exact-classic]"
    )
    result = run_pytest(
        tmp_path, FIRST_WIZARD_TEST, coverage_guided_test, "test_own.py", "--rules=classic", "-v"
    )
    assert result.returncode == 0, result.stdout
    assert "4 passed" in result.stdout
    assert "checks the kit's own reference rules" in result.stdout
    assert result.stdout.index("test_z_first") < result.stdout.index("test_a_second")


def test_a_broken_property_fails_with_its_smallest_example(tmp_path):
    result = run_pytest(write_adapter(tmp_path, "LastWizardWins"), FIRST_WIZARD_TEST, "--seed=3")
    assert result.returncode == 1
    assert "assert trick.winner == trick.cards.index(WIZARD)" in result.stdout
    assert re.search(r"Smallest example found: <classic, hands \w+ / \w+ / \w+,", result.stdout)


def test_a_fault_elsewhere_does_not_fail_the_selected_tests(tmp_path):
    directory = write_adapter(tmp_path, "BonusIsTen")
    result = run_pytest(
        directory, COVERAGE_GUIDED_TESTS, FIRST_WIZARD_TEST, "-k", "first", "--report-json=r.json"
    )
    assert result.returncode == 0, result.stdout
    assert json.loads((directory / "r.json").read_text())["verdict"] != "pass"


def test_a_known_failure_is_an_xfail(tmp_path):
    with (write_adapter(tmp_path, "LastWizardWins") / "wizard-rules.toml").open("a") as settings:
        settings.write('[known-failures]\n"trick.first-wizard" = "ours"\n')
    result = run_pytest(
        tmp_path, FIRST_WIZARD_TEST, COVERAGE_GUIDED_TESTS, "-k", "first-wizard or first_wizard"
    )
    assert (result.returncode, "2 xfailed" in result.stdout) == (0, True), result.stdout


@pytest.mark.parametrize(
    ("favoured_card", "expected_summary"), [("Wizard", "1 xfailed"), ("trump", "1 failed")]
)
def test_a_property_is_xfailed_only_for_the_fault_that_was_accepted(
    tmp_path, favoured_card, expected_summary
):
    entry = f'{{ reason = "ours", only = "favoured-is: {favoured_card}" }}'
    with (write_adapter(tmp_path, "LastWizardWins") / "wizard-rules.toml").open("a") as settings:
        settings.write(f'[known-failures]\n"trick.first-wizard" = {entry}\n')
    assert expected_summary in run_pytest(tmp_path, FIRST_WIZARD_TEST).stdout


@pytest.mark.parametrize(
    "test_path", [COVERAGE_GUIDED_TESTS, SUITE / "test_tricks.py"], ids=["steered", "tricks"]
)
def test_an_adapter_with_only_score_is_partial(tmp_path, test_path):
    result = run_pytest(write_adapter(tmp_path, shape="Shape('score')"), test_path)
    assert (result.returncode, "PARTIAL" in result.stdout) == (3, True), result.stdout


@pytest.mark.parametrize(
    ("statement", "clause"),
    [("os._exit(7)", "protocol.crash"), ("time.sleep(600)", "protocol.timeout")],
)
def test_a_crash_or_a_hang_fails_one_property_with_its_cause(tmp_path, statement, clause):
    write_adapter(tmp_path, body=f"def play_round(self, table): {statement}")
    test_ids = [
        FIRST_WIZARD_TEST,
        f"{SUITE}/test_tricks.py::test_with_no_wizard_the_highest_trump_wins",
    ]
    if clause == "protocol.crash":  # The second test would start the engine 80 times.
        test_ids.pop()
    result = run_pytest(tmp_path, *test_ids, "--engine-timeout=2")
    assert (result.returncode, "1 failed" in result.stdout) == (1, True), result.stdout
    assert f"[{clause}]" in result.stdout


def test_x_stops_at_the_first_finding(tmp_path):
    result = run_pytest(write_adapter(tmp_path, "BonusIsTen"), COVERAGE_GUIDED_TESTS, "-x")
    assert (result.returncode, "FAIL  score.exact" in result.stdout) == (1, True), result.stdout


def test_pdb_opens_where_the_adapter_raised(tmp_path):
    write_adapter(tmp_path, body="def play_round(self, table): secret = 6 * 7; raise KeyError")
    result = run_pytest(tmp_path, FIRST_WIZARD_TEST, "--pdb", "-s", stdin_text="p secret\nq\n")
    assert "(Pdb) 42" in result.stdout


def test_several_processes_give_the_same_reports(tmp_path):
    write_adapter(tmp_path, "LastWizardWins", "Shape('trick_winner')")
    reports = []
    for worker_count in "02":
        report_args = [
            f"--report-{report_format}=r.{report_format}"
            for report_format in ("json", "junit", "html")
        ]
        rules_args = ["--rules=classic", "--rules=classic,rounds=3"]
        result = run_pytest(
            tmp_path,
            COVERAGE_GUIDED_TESTS,
            "--engine=adapter.py",
            *rules_args,
            *report_args,
            "-n",
            worker_count,
        )
        assert (result.returncode, "FAIL  trick.first-wizard" in result.stdout) == (1, True)
        texts = (file.read_text() for file in sorted(tmp_path.glob("r.*")))
        reports.append([re.sub(r' time="[0-9.]+"', "", text) for text in texts])
    assert len(reports[0]) == 3
    assert reports[0] == reports[1]


@pytest.mark.parametrize(
    ("option", "status", "expected_text"),
    [
        ("--command=no-such-program", 2, "no-such-program"),
        ("--settings=missing.toml", 4, "missing.toml"),
        ("--report-json=adapter.py", 4, "not a report"),
    ],
)
def test_an_invalid_option_is_named_in_the_error(tmp_path, option, status, expected_text):
    result = run_pytest(write_adapter(tmp_path), FIRST_WIZARD_TEST, option)
    output = result.stdout + result.stderr
    assert (result.returncode, expected_text in output, "Traceback" in output) == (
        status,
        True,
        False,
    )
