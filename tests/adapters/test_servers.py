"""Test the server templates and a PettingZoo environment, with and without injected faults."""

import json
import sys

import pytest

from tests.adapters.helpers import edit_file, is_pass, run_doctor, run_quick_check, run_shell
from tests.support import ROOT, list_finding_clauses, require_program

SMALL_BUDGET_PROGRAM = (sys.executable, ROOT / "tests/commands/small_budget.py")


def test_the_python_server_passes(template_factory):
    template_factory("python-server")
    assert is_pass(run_quick_check().stdout)


def assert_all_probes_are_sent(*args):
    status, output = run_doctor(*args)
    assert status == 0
    assert output.count('kit {"type":"move"') == 3
    assert output.count('kit {"type":"interlude","name":"rejoin"') == 1
    assert 'engine {"type":"shown"' in output


@require_program("node")
def test_the_javascript_server_works_and_an_accepted_stray_is_detected(template_factory):
    template_factory("javascript-server")
    assert_all_probes_are_sent()
    edit_file("stand-in.cjs", " || seat !== this.seat", "")
    assert "RULE FAULT game.in-turn" in run_doctor()[1]


@require_program("javac")
def test_the_java_server_works_and_a_crash_in_its_thread_is_detected(template_factory):
    template_factory("java-server")
    edit_file(
        "StandIn.java", "from != seat) onIllegal();", "from != seat) { assert false; onIllegal(); }"
    )
    run_shell("javac -J-XX:TieredStopAtLevel=1 -d wizard-classes Adapter.java")
    assert_all_probes_are_sent()
    assert "threads died" in run_doctor("--command", "java -ea -cp wizard-classes Adapter")[1]


@pytest.fixture
def pettingzoo_environment(template_factory):
    pytest.importorskip("pettingzoo")
    template_factory("python", "python/wizard_env.py", "python/environment.py")
    edit_file("environment.py", "CAN =", "PLAYERS = [3]\nCAN =")


def test_a_pettingzoo_environment_conforms_to_the_api_and_the_rules(pettingzoo_environment):
    run_shell("python -c 'import pettingzoo.test as t, wizard_env as w; t.api_test(w.WizardEnv())'")
    assert run_doctor("--engine", "environment.py")[0] == 0


def test_an_observation_of_a_hidden_hand_and_an_incorrect_mask_are_the_only_findings(
    working_directory, pettingzoo_environment
):
    edit_file(
        "wizard_env.py",
        *("game.hands[seat], game.trick", "game.hands[seat - 1], game.trick"),
        *("action in legal for", "action in legal and action != 2 for"),
    )
    run_quick_check(
        "--engine", "environment.py", "--json", "report.json", program=SMALL_BUDGET_PROGRAM
    )
    report = json.loads((working_directory / "report.json").read_text())
    assert {clause.partition(".")[0] for clause in list_finding_clauses(report)} == {"view", "bid"}
