"""Test that `--case ... --pdb` breaks at the decision that violates the clause."""

import pytest

from tests.adapters.helpers import edit_file
from tests.localization.faults import (
    CRASH_EDIT,
    MUST_FOLLOW_EDIT,
    RULES_PATH,
    WORKER_THREAD_EDIT,
    build_case_args,
    find_line_number,
)
from tests.support import run_cli
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.protocol.messages import PlayGame
from wizard_rules.rules.deck import DECK, Card

NEXT_ROUND_SOURCE = """!= "over":
        if game.phase == "deal":
            game.start_round()"""


@pytest.mark.parametrize(
    ("thread_edit", "command"), [((), "c"), (WORKER_THREAD_EDIT, "q")], ids=["", "thread"]
)
def test_the_debugger_stops_at_the_violation_and_not_at_a_later_crash(
    python_engine, thread_edit, command
):
    edit_file(RULES_PATH, *MUST_FOLLOW_EDIT, *CRASH_EDIT)
    edit_file("adapter.py", *thread_edit)
    debugger_input = (
        f"p [card.number for card in trick], sorted(card.number for card in hand)\n{command}\n"
    )
    result = run_cli(*build_case_args("play.special-any-time"), "--pdb", input=debugger_input)
    assert f"rules.py({find_line_number('colour == led]')})playable()" in result.stdout
    assert "(Pdb) ([1, 3], [5, 14])" in result.stdout
    assert result.stdout.count("(Pdb)") == 2
    assert result.returncode == 1


def test_the_debugger_stops_in_the_round_that_the_case_specifies(python_engine):
    edit_file(
        RULES_PATH,
        "    return list(hand)",
        "    return hand[:1]",
        "COLOURS = ",
        "SIZE = []\nCOLOURS = ",
    )
    edit_file(
        RULES_PATH,
        "        self.hands, self",
        "        SIZE[:] = [self.size]\n        self.hands, self",
    )
    edit_file("adapter.py", "def play_round", "def play_game", "table.size", "1")
    edit_file(
        "adapter.py",
        "    game.start_round()\n",
        "",
        'in ("trump", "bid", "card"):',
        NEXT_ROUND_SOURCE,
    )
    hands = tuple(tuple(dict.fromkeys(DECK))[seat:30:3] for seat in range(3))
    request = PlayGame(rules="classic", players=3, deals="kit", seed=1, clause="play.any-lead")
    token = Scenario(request, (Plan(hands, Card("Jester"), "C", (0, 0, 0)),)).token
    assert "(Pdb) [10]" in run_cli("check", "--case", token, "--pdb", input="p SIZE\nq\n").stdout


def test_the_case_of_a_crash_stops_where_it_is_raised(python_engine):
    edit_file(RULES_PATH, "    return 20 +", "    raise KeyError(bid)\n    return 20 +")
    result = run_cli(*build_case_args("protocol.crash"), "--pdb", input="q\n")
    assert f"rules.py({find_line_number('raise KeyError')})score()" in result.stdout


def test_the_debugger_does_not_stop_if_the_fault_is_fixed(python_engine):
    result = run_cli(*build_case_args("play.special-any-time"), "--pdb", input="")
    assert "(Pdb)" not in result.stdout
    assert result.returncode == 0
