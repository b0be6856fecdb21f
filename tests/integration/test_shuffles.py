"""Test the shuffle phase: biased shuffles fail, and an engine that mishandles `abort` does not."""

import subprocess

import pytest

from tests.planted.shuffles import BIASED_SHUFFLES, FAIR_SHUFFLES, check_shuffle, write_engine
from tests.support import require_program
from wizard_rules.cli.init import TEMPLATES

FULL_SAMPLE_DEAL_COUNT = 3000
PLAY_STATEMENT = "    table.over(game.play())\n"
ABORT_MISHANDLINGS = {
    "continues to play": """
    def choose_bid(seat, allowed):
        try: return table.bid(seat, allowed)
        except BaseException: return 0
    game.choose_bid = choose_bid
    table.over(game.play())
""",
    "hangs": """
    import queue, threading
    winners = queue.Queue()
    threading.Thread(target=lambda: winners.put(game.play())).start()
    table.over(winners.get())
""",
    "stays busy": """
    assert not globals().get("is_busy"), "a game is in progress"
    globals()["is_busy"] = True
    table.over(game.play())
    globals()["is_busy"] = False
""",
    "leaks a file": """
    import os
    descriptor = os.open(os.devnull, os.O_RDONLY)
    table.over(game.play())
    os.close(descriptor)
""",
}


def edit_adapter(directory, replacement):
    source = (directory / "adapter.py").read_text()
    assert PLAY_STATEMENT in source
    (directory / "adapter.py").write_text(source.replace(PLAY_STATEMENT, replacement))


@pytest.mark.parametrize("name", [name for name in BIASED_SHUFFLES if name != "Sattolo"])
def test_a_biased_shuffle_fails_at_default_effort(tmp_path, name):
    write_engine(tmp_path, BIASED_SHUFFLES[name])
    (finding,) = check_shuffle(tmp_path).findings
    assert finding.clause == "deal.shuffle"
    assert ("three launches" in finding.summary) == (name == "constant seed")


@pytest.mark.parametrize("name", [name for name in FAIR_SHUFFLES if "clock" in name])
def test_a_shuffle_that_is_seeded_by_the_clock_passes(tmp_path, name):
    write_engine(tmp_path, FAIR_SHUFFLES[name])
    report = check_shuffle(tmp_path)
    assert (report.findings, report.clauses["deal.shuffle"]) == ([], "passed")


@pytest.mark.parametrize(
    "kind",
    [
        "python-server",
        pytest.param("javascript", marks=require_program("node")),
        pytest.param("java", marks=require_program("javac")),
    ],
)
def test_each_helper_aborts_with_no_change_to_the_adapter(tmp_path, kind):
    write_engine(tmp_path, kind=kind)
    for command in TEMPLATES[kind].build_commands:
        subprocess.run(command.split(), cwd=tmp_path, check=True)
    report = check_shuffle(tmp_path)
    assert report.findings == []
    assert report.outcomes[0].cases["shuffles tested"] >= FULL_SAMPLE_DEAL_COUNT


@pytest.mark.parametrize("name", ABORT_MISHANDLINGS)
def test_a_mishandled_abort_ends_the_sampling_with_no_finding(tmp_path, name):
    write_engine(tmp_path)
    edit_adapter(tmp_path, ABORT_MISHANDLINGS[name])
    report = check_shuffle(tmp_path)
    assert (report.findings, report.outcomes[0].incomplete) == ([], None)
    assert report.outcomes[0].cases.get("shuffles tested", 0) < 200


def test_a_crash_before_some_deals_is_not_reported_as_a_bias(tmp_path):
    write_engine(tmp_path)
    edit_adapter(tmp_path, f"    game.choose_trump = lambda seat: 1 / 0\n{PLAY_STATEMENT}")
    assert [finding.clause for finding in check_shuffle(tmp_path).findings] == ["protocol.crash"]
