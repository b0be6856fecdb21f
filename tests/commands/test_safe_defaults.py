"""Test that a default run keeps all violations, uses one process, and tests each capability."""

import json
import sys

import pytest

from tests import forked
from tests.commands.small_budget import run_main_with_small_budget
from tests.support import ROOT, list_finding_clauses, run_cli

SCORE_LINE = "        self.totals = [total + more"
PLAY_GAME_HEADER = "def play_game(table: Table) -> None:\n"
HOLD_LOCK_SOURCE = """import fcntl
lock = open("lock", "w")
try:
    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
except OSError:
    open("overlap", "w").close()
"""


class Template:
    """A directory with the files that `wizard-rules init` writes, configured for three players."""

    def __init__(self, directory, kind="python"):
        self.directory = directory
        assert forked.run_cli("init", kind, cwd=directory).returncode == 0
        self.edit_file("adapter.py", "NAME =", "PLAYERS = [3]\nNAME =")

    def edit_file(self, name, old, new):
        text = (self.directory / name).read_text()
        assert old in text
        (self.directory / name).write_text(text.replace(old, new, 1))
        return self

    def add_settings(self, text):
        return self.edit_file("wizard-rules.toml", '"adapter.py"\n', f'"adapter.py"\n{text}\n')

    def run(self, *args):
        return forked.run_cli(*args, cwd=self.directory, entry_point=run_main_with_small_budget)

    def run_check(self, *args, entry_point=run_main_with_small_budget):
        return forked.run_with_report(self.directory, "check", *args, entry_point=entry_point)


@pytest.fixture
def engine(tmp_path):
    return Template(tmp_path)


@pytest.fixture
def server(tmp_path):
    return Template(tmp_path, "python-server")


def allow_any_card(template):
    return template.edit_file("stand_in.py", "    if led and any(", "    if False and any(")


def test_a_fault_that_happens_once_is_a_finding_that_is_not_reproducible(engine):
    one_time_fault = (
        '        if self.size == 4 and not (marker := Path("failed")).exists():\n'
        "            marker.touch()\n"
        "            points[0] += 100\n"
    )
    engine.edit_file("stand_in.py", "class Game:", "from pathlib import Path\n\nclass Game:")
    result, report = engine.edit_file(
        "stand_in.py", SCORE_LINE, one_time_fault + SCORE_LINE
    ).run_check()
    (finding,) = report["findings"]
    assert (result.returncode, finding["reproducible"]) == (1, False)
    assert finding["clause"] in ("score.exact", "score.missed")
    assert "Not reproducible" in result.stdout


def test_a_default_check_keeps_every_entry_of_a_score_file(engine):
    (engine.directory / "scores.json").write_text("[]")
    append_source = (
        "    scores = json.load(open('scores.json'))\n"
        "    with open('scores.json', 'w') as file: json.dump([*scores, table.seed], file)\n"
    )
    engine.edit_file(
        "adapter.py", "PLAYERS = [3]", f"import json\n{HOLD_LOCK_SOURCE}PLAYERS = [3, 4]"
    )
    engine.edit_file("adapter.py", PLAY_GAME_HEADER, PLAY_GAME_HEADER + append_source)
    # Two shards.
    _, report = engine.run_check(entry_point=lambda: run_main_with_small_budget(30_000))
    scores = json.loads((engine.directory / "scores.json").read_text())
    assert (report["verdict"], len(scores)) == ("pass", report["outcomes"][0]["cases"]["games"])
    assert not (engine.directory / "overlap").exists()


def test_tracing_debugging_and_pytest_run_one_engine_process_at_a_time(engine):
    allow_any_card(engine).edit_file("adapter.py", "NAME =", f"{HOLD_LOCK_SOURCE}NAME =")
    _, report = forked.run_with_report(engine.directory, "check", "--effort", "quick", "-x")
    assert report["findings"][0]["places"]
    debugger_result = run_cli(
        "check", "--case", "play.follow-suit", "--pdb", cwd=engine.directory, input="c\n"
    )
    assert "(Pdb)" in debugger_result.stdout
    assert "2 passed" in run_suite(engine, "test_every_player_is_dealt or deal.equal-hands").stdout
    assert not (engine.directory / "overlap").exists()


def run_suite(template, selection):
    arguments = ("-q", "--effort=quick", "-p", "no:cacheprovider", "-k", selection)
    program = (sys.executable, "-m", "pytest", ROOT / "conformance")
    return run_cli(*arguments, cwd=template.directory, program=program)


def test_one_copy_and_two_copies_contradict_each_other(engine):
    result, _ = engine.run_check("--one-copy", "--two-copies")
    assert (result.returncode, "not both" in result.stdout) == (2, True)


@pytest.mark.parametrize(
    ("statement", "clause"),
    [
        ("raise OSError('no view')", "protocol.crash"),
        ("__import__('os')._exit(3)", "protocol.crash"),
        ("table.shown('nobody', 0)", "protocol.message"),
        ("table.scored()", "protocol.sequence"),
    ],
)
def test_a_failure_that_only_show_requests_trigger_is_a_finding(server, statement, clause):
    server.edit_file(
        "adapter.py", PLAY_GAME_HEADER, f"{PLAY_GAME_HEADER}    if table.show: {statement}\n"
    )
    _, report = server.run_check()
    assert list_finding_clauses(report) == [clause]
    assert report["unexercised"]["view.private-hands"] == f"hidden by `{clause}`"


def test_a_crash_during_shrinking_is_not_suppressed_by_the_fault_that_was_being_shrunk(engine):
    # Only shrinking plays the same request twice.
    repeated_seed_check = (
        "    assert table.seed not in SEEDS, 'seed again'\n    SEEDS.add(table.seed)\n"
    )
    allow_any_card(engine).edit_file(
        "adapter.py", PLAY_GAME_HEADER, f"SEEDS = set()\n{PLAY_GAME_HEADER}{repeated_seed_check}"
    )
    _, report = engine.add_settings('[known-failures]\n"play.follow-suit" = "ours"').run_check()
    assert (report["verdict"], list_finding_clauses(report)) == ("fail", ["protocol.crash"])


def test_a_fault_in_the_run_that_suggests_an_option_is_kept(engine):
    engine.edit_file("stand_in.py", "self.size * self.players <= len(DECK)", "self.size <= 5")
    one_time_fault = (
        "    if not GAMES:\n        GAMES.append(1)\n        raise OSError('first game')\n"
    )
    _, report = engine.edit_file(
        "adapter.py", PLAY_GAME_HEADER, f"GAMES = []\n{PLAY_GAME_HEADER}{one_time_fault}"
    ).run_check()
    assert report["suggested_rules"] == "classic,rounds=5"
    assert "protocol.crash" in list_finding_clauses(report)


def test_a_case_that_passes_does_not_hide_another_fault_in_its_game(engine):
    _, report = allow_any_card(engine).run_check()
    engine.edit_file("stand_in.py", "if False and any(", "if led and any(")
    assert engine.run("check", "--case", report["findings"][0]["case"]).returncode == 0
    engine.edit_file("stand_in.py", "return 20 + 10", "return 5 + 10")
    result, rerun_report = engine.run_check("--case", report["findings"][0]["case"])
    assert list_finding_clauses(rerun_report) == ["score.exact"]
    assert "The case now passes play.follow-suit." in result.stdout


@pytest.mark.parametrize(
    ("view", "reason"),
    [
        ("None", "it takes the `shown` message"),
        (
            "table.shown(seat, __import__('uuid').uuid4().hex)",
            "nothing that a seat was shown could be compared between two runs",
        ),
    ],
)
def test_shows_without_a_comparable_view_is_partial(server, view, reason):
    _, report = server.edit_file("adapter.py", "table.shown(seat, view)", view).run_check()
    assert report["verdict"] == "partial"
    assert report["gaps"] == {"view.private-hands": reason, "the capability shows": reason}
    assert server.run("accept").returncode == server.run_check()[0].returncode == 0


@pytest.mark.parametrize(
    ("option", "clause"),
    [("bids=hidden", "view.bids"), ("first-round=clairvoyant", "view.first-round")],
)
def test_an_option_that_no_view_tests_is_a_gap(engine, option, clause):
    _, report = engine.edit_file("adapter.py", '["classic"]', f'["classic,{option}"]').run_check()
    assert (report["verdict"], list(report["gaps"])) == ("partial", [clause])


def test_a_clairvoyant_server_that_sends_a_seat_its_own_card_fails(server):
    server.edit_file("adapter.py", '["classic"]', '["classic,first-round=clairvoyant"]')
    assert list_finding_clauses(server.run_check()[1]) == ["view.first-round"]


def test_declared_capabilities_are_gaps_if_the_engine_asks_no_question(engine):
    engine.edit_file(
        "adapter.py", '"kit_deals"]', '"kit_deals", "refuse", "strays"]\nINTERLUDES = ["Reload"]'
    )
    for call, kind, value in (
        ("table.trump(seat)", "trump", "COLOURS[0]"),
        ("table.bid(seat, allowed)", "bid", "0"),
        ("table.card(seat, allowed)", "card", "allowed[0]"),
    ):
        engine.edit_file("adapter.py", call, f"table.moved(seat, {kind!r}, {value}) or {value}")
    gaps = engine.run_check()[1]["gaps"]
    for name in ("game.in-turn", "the capability refuse", "the interlude reload"):
        assert gaps[name] == "the engine asked no question at which to try it"


@pytest.mark.parametrize(("clause", "status"), [("play.held-card", 1), ("play.follow-suit", 0)])
def test_a_known_failure_matches_only_its_own_fault_in_every_interface(engine, clause, status):
    case = allow_any_card(engine).run_check()[1]["findings"][0]["case"]
    engine.add_settings(f'[known-failures]\n"{clause}" = "reason"')
    assert list_finding_clauses(engine.run_check()[1]) == ["play.follow-suit"] * status
    assert engine.run("check", "--case", case).returncode == status
    assert engine.run("doctor").returncode == status
    output = run_suite(engine, "test_whoever_holds_the_suit_led").stdout
    assert ("1 failed" if status else "1 xfailed") in output


OPENING_MESSAGES = [
    {"type": "play_game", "protocol": 1, "rules": "classic", "players": 3},
    {"type": "dealt", "dealer": 2, "hands": [["5H"], ["QC"], ["3D"]], "turned": "8H", "trump": "H"},
    *({"type": "bid", "seat": seat, "value": 0} for seat in range(3)),
    *(
        {"type": "card", "seat": seat, "value": card}
        for seat, card in enumerate(["5H", "QC", "3D"])
    ),
    {"type": "scored", "totals": [-10, 20, 20]},
    {
        "type": "dealt",
        "dealer": 0,
        "hands": [["2H", "3H"], ["4H", "5H"], ["6H", "7H"]],
        "turned": "8H",
    },
]


@pytest.mark.parametrize(
    ("index", "field", "clause", "expected"),
    [
        (1, "dealer", "deal.passes-left", "seats are 0 to 2"),
        (9, "dealer", "deal.passes-left", "Seat 0 must deal"),
        (3, "seat", "bid.order", "turn of seat 1"),
        (5, "seat", "play.first-lead", "turn of seat 0"),
        (7, "seat", "play.clockwise", "turn of seat 2"),
    ],
)
def test_a_seat_out_of_range_is_a_rule_fault(tmp_path, index, field, clause, expected):
    record = [
        *OPENING_MESSAGES[:index],
        OPENING_MESSAGES[index] | {field: 3},
        *OPENING_MESSAGES[index + 1 :],
    ]
    (tmp_path / "game.jsonl").write_text("\n".join(map(json.dumps, record)))
    _, report = forked.run_with_report(tmp_path, "replay", "game.jsonl", "--html", "report.html")
    assert list_finding_clauses(report) == [clause]
    assert expected in report["findings"][0]["summary"]


def test_points_for_another_seats_bid_are_not_attributed_to_the_totals(engine):
    engine.edit_file("stand_in.py", "score(self.bids[seat]", "score([*self.bids.values()][seat]")
    engine.edit_file("adapter.py", "scored(tricks, points, totals)", "scored(tricks, None, totals)")
    assert set(list_finding_clauses(engine.run_check()[1])) in (
        {"score.exact"},
        {"score.missed"},
        {"score.exact", "score.missed"},
    )


def test_a_finding_before_dealt_does_not_show_the_previous_round(server):
    early_bid = '        if (self.phase, kind) == ("trump", "bid") and self.size > 1: return\n'
    server.edit_file(
        "stand_in.py", "        if kind != self.phase", f"{early_bid}        if kind != self.phase"
    )
    server.edit_file("adapter.py", '"kit_deals", "refuse", "strays", "shows"', '"strays"')
    (finding,) = server.run_check()[1]["findings"]
    assert (finding["clause"], finding.get("setting")) == ("game.in-turn", None)
    assert finding.get("reproducible", True)


def test_a_quoted_format_names_the_quotes(engine):
    result, _ = engine.edit_file("wizard-rules.toml", "format = 1", 'format = "1"').run_check()
    assert "line 1: `format` is a number: write 1, without quotes" in result.stdout
