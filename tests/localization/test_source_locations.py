"""Test that a finding lists the source locations that are likely to contain the fault."""

import re
from pathlib import Path

import pytest

from tests.adapters.helpers import edit_file
from tests.forked import run_with_report
from tests.localization.faults import (
    CRASH_EDIT,
    HANG_EDIT,
    MUST_FOLLOW_EDIT,
    RULES_PATH,
    WORKER_THREAD_EDIT,
    build_case_args,
    find_line_number,
)
from tests.support import require_program, run_cli


def collect_source_locations(*command):
    result, report = run_with_report(Path.cwd(), *command)
    assert result.returncode == 1, result.stdout
    (finding,) = report["findings"]
    return [tuple(location.values()) for location in finding.get("places", [])]


def test_a_check_prints_the_source_location(python_engine):
    edit_file(RULES_PATH, "else -10", "else -11")
    output = run_cli("check", "--effort", "quick", "-x").stdout
    assert re.search(rf"look at +{RULES_PATH}:{find_line_number('else -11')} in score\n", output)


def test_a_faulty_line_is_located_even_in_a_thread_started_at_import(python_engine):
    edit_file(RULES_PATH, *MUST_FOLLOW_EDIT)
    edit_file("adapter.py", *WORKER_THREAD_EDIT)
    locations = collect_source_locations(*build_case_args("play.special-any-time"))
    assert locations[0] == (RULES_PATH, "playable", find_line_number("colour == led]"))
    assert [file for file, _, _ in locations] == [RULES_PATH] * 3


@pytest.mark.parametrize(
    ("fault", "clause", "text"),
    [(CRASH_EDIT, "protocol.crash", "loads"), (HANG_EDIT, "protocol.timeout", "wait()")],
    ids=["crash", "hang"],
)
def test_the_stack_has_only_the_users_frames(python_engine, fault, clause, text):
    edit_file(RULES_PATH, *fault)
    edit_file("adapter.py", *WORKER_THREAD_EDIT)
    locations = collect_source_locations(*build_case_args(clause), "--timeout", "1")
    assert locations[0] == (RULES_PATH, "score", find_line_number(text))
    assert {name.removeprefix("Game.") for _, name, _ in locations[1:]} == {
        "end_round",
        "end_trick",
    }


def test_a_crash_leads_back_to_the_function_that_returned_the_bad_value(python_engine):
    edit_file(RULES_PATH, "abs(bid - tricks)", "abs(bid - tricks),")
    first_function, *other_functions = (
        name for _, name, _ in collect_source_locations(*build_case_args("protocol.crash"))
    )
    assert first_function == "Game.end_round"
    assert "score" in other_functions


def test_a_biased_shuffle_is_located_although_every_deal_is_valid(python_engine):
    edit_file(
        RULES_PATH,
        "self.random.shuffle(deck)",
        "deck.insert(0, deck.pop(self.random.randrange(60)))",
    )
    edit_file("adapter.py", "kit_deals", "own_deals", "= table.deal,", "= game.deal,")
    assert collect_source_locations("check", "--effort", "quick")[0][:2] == (
        RULES_PATH,
        "Game.deal",
    )


def test_a_short_stack_is_followed_by_the_functions_that_ran_before_the_crash(python_engine):
    edit_file("adapter.py", "*offered))\n", "*offered))\n    1 / 0\n")
    locations = collect_source_locations(*build_case_args("protocol.crash"))
    assert locations[0][0] == "adapter.py"
    assert [file for file, _, _ in locations[1:]] == [RULES_PATH] * 2


def test_an_engine_that_exits_when_traced_keeps_its_finding(python_engine):
    edit_file(RULES_PATH, *MUST_FOLLOW_EDIT)
    edit_file(
        "adapter.py",
        "    table = CARDS",
        "    __import__('sys').monitoring.get_tool(4) and exit()\n    table = CARDS",
    )
    assert all(
        file == "adapter.py"
        for file, _, _ in collect_source_locations(*build_case_args("play.special-any-time"))
    )


@require_program("node")
def test_a_faulty_line_is_located_in_javascript(node_engine):
    edit_file("stand-in.cjs", " || card.colour === null);", ");")
    locations = collect_source_locations(
        *build_case_args("play.special-any-time", is_complete_game=True)
    )
    assert ("stand-in.cjs", "playable") in [location[:2] for location in locations]


@require_program("node")
def test_a_faulty_line_is_located_in_typescript_that_node_runs_directly(node_engine):
    edit_file("stand-in.cjs", " || card.colour === null);", ");")
    edit_file("stand-in.cjs", "const WIZARD", "type Seat = number;\nconst WIZARD")
    Path("stand-in.cjs").rename("stand-in.cts")
    edit_file("adapter.mjs", "stand-in.cjs", "stand-in.cts")
    locations = collect_source_locations(
        *build_case_args("play.special-any-time", is_complete_game=True)
    )
    assert ("stand-in.cts", "playable") in [location[:2] for location in locations]


@require_program("node")
def test_a_crash_is_located_in_javascript(node_engine):
    edit_file("adapter.mjs", "table.trick({ winner })", "winner.no.such")
    locations = collect_source_locations(*build_case_args("protocol.crash", is_complete_game=True))
    assert locations[0] == (
        "adapter.mjs",
        "Object.onTrick",
        find_line_number("no.such", "adapter.mjs"),
    )
    assert locations[1][0] == "stand-in.cjs"


@require_program("node")
def test_an_engine_that_does_not_support_tracing_is_started_once(node_engine):
    edit_file("stand-in.cjs", " || card.colour === null);", ");")
    edit_file(
        "stand-in.cjs", "const WIZARD", 'require("fs").appendFileSync("starts", "x");\nconst WIZARD'
    )
    edit_file("wizard-kit.mjs", "traces, name", "name")
    assert (
        collect_source_locations(*build_case_args("play.special-any-time", is_complete_game=True))
        == []
    )
    assert Path("starts").read_text() == "x"
