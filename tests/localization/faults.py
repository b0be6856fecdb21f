"""Source edits that inject faults into the template engine, and a case that triggers them."""

from pathlib import Path

from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.protocol.messages import PlayGame, PlayRound
from wizard_rules.rules.deck import Card

RULES_PATH = "game/rules.py"
MUST_FOLLOW_EDIT = ("in (led, None)", "== led")
SCORING_LINE = "    return 20 +"
CRASH_EDIT = (SCORING_LINE, f"    __import__('json').loads('{{')\n{SCORING_LINE}")
HANG_EDIT = (SCORING_LINE, f"    __import__('threading').Event().wait()\n{SCORING_LINE}")
WORKER_THREAD_EDIT = (
    "def run(function, *arguments):\n    return function(*arguments)",
    "pool = __import__('concurrent.futures').futures.ThreadPoolExecutor(1)\n"
    "pool.submit(int)\n"
    "def run(function, *arguments):\n    return pool.submit(function, *arguments).result()",
)


def build_case_args(clause, is_complete_game=False):
    """Return the CLI arguments that run a fixed case for `clause`.

    Clubs are led, the second seat holds no club, and the third seat holds a club and a Wizard.
    """
    hands = tuple(tuple(map(Card, hand.split())) for hand in ("2C 3C", "4D 5D", "6C Wizard"))
    fields = {"rules": "classic", "players": 3, "deals": "kit", "seed": 1, "clause": clause}
    request = PlayGame(**fields) if is_complete_game else PlayRound(**fields, size=2)
    return "check", "--case", Scenario(request, (Plan(hands, Card("7H"), "C", (0, 0, 0)),)).token


def find_line_number(text, path=RULES_PATH):
    return next(
        line_number
        for line_number, line in enumerate(Path(path).read_text().split("\n"), 1)
        if text in line
    )
