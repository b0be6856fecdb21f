"""An engine that is written test-first, or is slow, gets a result that it can act on."""

import json
from pathlib import Path

import pytest

from tests.adapters.helpers import edit_file, run_doctor, run_quick_check, run_shell
from tests.support import ROOT, require_program, run_cli
from wizard_rules.kit.doctor import diagnosis


def check_questions(*args):
    """Run a quick check, and return its exit status, its report and its question counts."""
    status = run_quick_check(*args, "--players", "3", "--json", "report.json").returncode
    report = json.loads(Path("report.json").read_text())
    return status, report, report["outcomes"][0]["questions"]


def test_an_early_run_prints_what_the_guide_shows(template_factory):
    template_factory("python", "test-first/functions.py")
    result = run_quick_check("--engine", "functions.py", "--json", "report.json")
    assert result.returncode == 3
    assert f"```text\n{result.stdout}```" in (ROOT / "docs/guide/test-first.md").read_text()
    gaps = json.loads(Path("report.json").read_text())["gaps"]
    assert (
        gaps["the question trick_winner"] == gaps["the question legal_cards"] == "not implemented"
    )
    status, output = run_doctor("--engine", "functions.py")
    assert status == 0
    assert "Not implemented yet: `trick_winner`, `legal_cards`." in output


def test_the_implemented_cases_of_a_question_are_checked(template_factory):
    template_factory("python", "test-first/functions.py")
    edit_file("functions.py", 'cards.index("Wizard")', "0")
    status, report, counts = check_questions("--engine", "functions.py")
    assert (status, [item["clause"] for item in report["findings"]]) == (1, ["trick.first-wizard"])
    assert counts["trick_winner"].keys() == {"correct", "wrong", "not_implemented"}


def test_a_case_does_not_pass_once_its_question_is_not_implemented(template_factory):
    template_factory("python", "test-first/functions.py")
    edit_file("functions.py", "20 + 10", "21 + 10")
    (finding,) = check_questions("--engine", "functions.py")[1]["findings"]
    edit_file("functions.py", "    return 21", "    raise NotImplementedError\n    return 21")
    assert run_cli("check", "--engine", "functions.py", "--case", finding["case"]).returncode == 2


def test_not_implemented_error_in_play_is_a_crash(working_directory):
    Path("adapter.py").write_text("def play_game(table):\n    raise NotImplementedError\n")
    result = run_quick_check("--engine", "adapter.py")
    assert "FAIL  protocol.crash" in result.stdout
    assert "trick.first-wizard" not in result.stdout


def test_a_single_round_leaves_the_game_and_the_shuffle_as_gaps(template_factory):
    template_factory("python", "test-first/one_round.py")
    status, report, _ = check_questions("--engine", "one_round.py")
    assert (status, report["clauses"]["play.follow-suit"]) == (3, "passed")
    assert {"game.end", "deal.shuffle"} <= report["gaps"].keys()


@require_program("node")
def test_javascript_not_implemented_error(template_factory):
    template_factory("javascript")
    Path("adapter.mjs").write_text(
        'import { NotImplementedError, serve } from "./wizard-kit.mjs";\n'
        "serve({ score() { throw new NotImplementedError(); }, legalCards() { null.x; } });"
    )
    status, output = run_doctor()
    assert (status, "TypeError" in output) == (1, True)
    edit_file("adapter.mjs", ", legalCards() { null.x; }", "")
    assert "Not implemented yet: `score`." in run_doctor()[1]


@require_program("javac")
def test_java_unsupported_operation_is_a_crash_only_if_the_jdk_throws_it(template_factory):
    template_factory("java")
    Path("Adapter.java").write_text(
        """public class Adapter { public static void main(String[] args) { new WizardKit("")
            .score(question -> { throw new UnsupportedOperationException(); })
            .legalCards(question -> java.util.Collections.emptyList().add(1)).serve(); } }"""
    )
    run_shell("javac -J-XX:TieredStopAtLevel=1 -d wizard-classes Adapter.java WizardKit.java")
    _, report, counts = check_questions("-x")
    assert counts["score"].keys() == {"not_implemented"}
    assert [finding["clause"] for finding in report["findings"]] == ["protocol.crash"]


@pytest.mark.parametrize(
    ("max_seconds", "args", "expected_status"),
    [(0, [], 0), (600, [], 1), (600, ["--max-rounds", "3"], 0)],
    ids=["slow", "fast", "limited"],
)
def test_doctor_plays_beyond_three_rounds_only_if_that_is_fast(
    template_factory, monkeypatch, max_seconds, args, expected_status
):
    template_factory("python-server")
    edit_file(
        "stand_in.py",
        "        deck = list(DECK)",
        "        assert size < 4\n        deck = list(DECK)",
    )
    monkeypatch.setattr(diagnosis, "_MAX_WHOLE_GAME_SECONDS", max_seconds)
    status, output = run_doctor(*args)
    assert status == expected_status
    assert ("ended after 3 rounds" in output) == (max_seconds == 0)
    assert "the `over` message" not in output


def test_an_engine_without_abort_is_restarted_after_the_last_allowed_round(template_factory):
    template_factory("python")
    Path("host.py").write_text(
        "import runpy\n"
        "from wizard_rules.kit.adapter.responder import Responder\n"
        "build_hello = Responder._build_hello\n"
        "Responder._build_hello = lambda self: build_hello(self) | "
        "{'can': ['play_game', 'kit_deals']}\n"
        "runpy.run_module('wizard_rules.kit.adapter.host', run_name='__main__')\n"
    )
    result = run_quick_check(
        *("--command", "python host.py adapter.py", "--players", "6", "--max-rounds", "4"),
        *("--json", "report.json"),
    )
    report = json.loads(Path("report.json").read_text())
    assert (result.returncode, report["incomplete"]) == (3, [])
    assert report["outcomes"][0]["cases"]["games"] > 8
