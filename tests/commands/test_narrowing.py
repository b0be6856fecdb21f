"""`--players` and `--max-rounds` leave part of a check out, and the run then cannot pass."""

import shlex

import pytest
from attrs import evolve

from tests.planted.faults import SERVER_CATALOGUE
from tests.planted.server import BlockingServer
from tests.planted.shapes import FULL_SHAPE, GAME_LOOP, SERVER_CAPABILITIES, create_local_engine
from tests.support import list_finding_clauses
from wizard_rules import kit

ROUNDS_GAP = "the rounds after round 3"


def test_players_selects_a_count_and_the_others_are_gaps(project):
    status, report, _ = project.set_engine_flags("players=346 crash-with-6").run_check(
        "--players", "3", "--players", "4"
    )
    assert (status, report["players"], report["unchecked_players"]) == (3, [3, 4], [6])
    assert report["gaps"] == {"6 players": "left out by --players"}


@pytest.mark.parametrize("engine_flags", ["crash-in-round-4", "rounds=3"])
def test_nothing_after_max_rounds_is_checked(project, engine_flags):
    status, report, output = project.set_engine_flags(engine_flags).run_check("--max-rounds", "3")
    assert (status, report["findings"]) == (3, [])
    assert report["gaps"][ROUNDS_GAP] == report["gaps"]["game.end"] == "left out by --max-rounds"
    assert report["clauses"]["play.follow-suit"] == report["clauses"]["protocol.crash"] == "passed"
    assert "wizard-rules accept" not in output


def test_a_crash_in_the_last_allowed_round_is_a_finding(project):
    _, report, _ = project.set_engine_flags("crash-in-round-3").run_check("--max-rounds", "3")
    assert list_finding_clauses(report) == ["protocol.crash"]


def test_limits_that_leave_nothing_out_allow_a_pass(project):
    assert project.run_check("--players", "3", "--max-rounds", "20")[0] == 0


def test_rerun_commands_keep_the_limit(project):
    project.set_engine_flags("wrong-bonus crash-in-round-4")
    (finding,) = project.run_check("--max-rounds", "3")[1]["findings"]
    for command in (finding["rerun"], finding["shortcut"]):
        assert list_finding_clauses(project.run_check(*shlex.split(command)[2:])[1]) == [
            "score.exact"
        ]
    project.set_engine_flags("crash-in-round-4")
    assert project.run_check(*shlex.split(finding["rerun"])[2:])[0] == 0


def test_the_limit_in_the_settings_file_does_not_apply_to_a_case(project):
    (finding,) = project.set_engine_flags("crash-in-round-4").run_check()[1]["findings"]
    project.settings_path.write_text(project.settings_path.read_text() + "max-rounds = 1")
    _, report, _ = project.run_check("--case", finding["case"])
    assert list_finding_clauses(report) == ["protocol.crash"]


def test_the_settings_cannot_accept_what_they_leave_out(project):
    settings_text = project.settings_path.read_text() + "players = 3\nmax-rounds = 3\n"
    settings_text += f'[known-gaps]\n"{ROUNDS_GAP}" = "slow"\n"4 players" = "slow"\n'
    settings_text += '[known-failures]\n"score.exact" = "in a later round"\n'
    project.settings_path.write_text(settings_text)
    status, report, _ = project.set_engine_flags("players=34").run_accept().run_check()
    assert (status, report["stale_known_failures"]) == (3, {})
    assert {ROUNDS_GAP, "4 players"} <= report["gaps"].keys()
    assert project.settings_path.read_text().count(" = ") == settings_text.count(" = ") + 1


@pytest.mark.parametrize(
    ("flag", "value", "expected_text"),
    [("--players", "5", "declares only 3"), ("--max-rounds", "0", "at least 1")],
)
def test_an_invalid_limit_is_an_error(project, flag, value, expected_text):
    status, _, output = project.run_check(flag, value)
    assert status == 2
    assert expected_text in output


def test_no_phase_plays_beyond_the_limits():
    deals = set()

    class RecordingServer(BlockingServer):
        def start_round(self, table, deal, totals):
            game = super().start_round(table, deal, totals)
            self.handle_pause(table, game)
            deals.add((len(deal.hands), len(deal.hands[0])))
            return game

    shape = FULL_SHAPE.add_capabilities(f"{SERVER_CAPABILITIES} blocking_pauses")
    settings = kit.Settings(effort="quick", players=(4,), max_rounds=2)
    report = kit.check(create_local_engine(RecordingServer, shape), settings)
    assert (report.verdict, deals) == ("partial", {(4, 1), (4, 2)})
    assert report.clauses["game.in-turn"] == report.clauses["view.private-hands"] == "passed"


def test_a_stray_after_the_last_allowed_round_is_checked():
    shape = evolve(GAME_LOOP.add_capabilities("strays"), player_counts=(3,))
    engine = create_local_engine(SERVER_CATALOGUE["ServerTakesABidAfterTheRound"], shape)
    report = kit.check(engine, kit.Settings(effort="quick", max_rounds=1))
    assert [finding.clause for finding in report.findings] == ["game.in-turn"]
