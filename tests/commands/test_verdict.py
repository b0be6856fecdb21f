"""Test that the verdict `pass` requires every rule to be tested in the engine's game loop."""

import json
import re
import shlex
from xml.etree import ElementTree

import pytest

from tests import forked
from tests.forked import run_with_report
from tests.support import list_finding_clauses
from wizard_rules.kit.config.settings import read_settings

SCORE_ONLY_SOURCE = """
def score(bid, credits):
    return 20 + 10 * bid if bid == credits else -10 * abs(bid - credits)
"""


@pytest.mark.parametrize(
    ("engine_flags", "seed"), [("players=3456", 0), ("players=4", 1), ("players=56", 2)]
)
def test_a_complete_adapter_passes_at_quick_effort_without_views_or_refusals(
    project, engine_flags, seed
):
    status, report, _ = (
        project.use_real_budgets().set_engine_flags(engine_flags).run_check("--seed", seed)
    )
    assert (status, report["verdict"], report["gaps"]) == (0, "pass", {})
    assert report["clauses"]["view.bids"] == report["clauses"]["protocol.refusal"] == "unexercised"


def test_an_engine_that_omits_its_legal_moves_is_partial_in_every_report(project):
    project.set_engine_flags("no-following no-offered")
    status, report, output = project.run_check("--junit", "r.xml", "--html", "r.html")
    assert (status, report["verdict"]) == (3, "partial")
    assert "play.follow-suit" in report["gaps"]
    page = (project.directory / "r.html").read_text("utf-8")
    (error,) = ElementTree.parse(project.directory / "r.xml").iterfind(".//error")
    for rendered_report in (output, page, error.get("message") + error.text):
        assert "partial" in rendered_report.lower()
        assert "play.follow-suit" in rendered_report
        assert re.search("To check the most, add .{,6}offered.{,7} with each card", rendered_report)


@pytest.mark.parametrize(
    ("engine_flags", "gap", "change"),
    [
        ("no-own_deals", "deal.shuffle", "`own_deals`"),
        ("no-over", "game.tie", "the `over` message"),
    ],
)
def test_a_gap_names_the_change_that_closes_it(project, engine_flags, gap, change):
    status, report, _ = project.set_engine_flags(engine_flags).run_check()
    assert (status, report["gaps"][gap], report["best_change"]) == (3, f"it takes {change}", change)


def test_an_adapter_with_only_score_is_partial(project):
    (project.directory / "adapter.py").write_text(SCORE_ONLY_SOURCE)
    status, report, output = project.run_check()
    assert (status, report["best_change"]) == (3, "`play_game`")
    assert "No round was played" in output


def test_a_correct_rule_function_does_not_count_as_testing_the_game_loop(project):
    status, report, _ = project.set_engine_flags("no-following no-offered legal_cards").run_check()
    assert (status, report["clauses"]["play.follow-suit"]) == (3, "unexercised")
    assert "play.follow-suit" in report["outcomes"][0]["answered"]


def test_the_summary_names_the_numbers_of_players(project):
    status, _, output = project.set_engine_flags("players=2347").run_check()
    assert status == 0
    assert "in play: 3, 4. Outside the rules of play, so not part of the verdict: 2, 7." in output


def test_a_short_game_gets_the_full_budget_and_an_accurate_suggestion(project):
    _, report, _ = project.use_real_budgets().set_engine_flags("short players=56").run_check()
    assert list_finding_clauses(report) == ["game.end"]
    assert report["unexercised"]["trump.last-round"] == "hidden by `game.end`"
    assert report["outcomes"][0]["cases"]["answers in play"] > 9000


@pytest.mark.parametrize(
    ("engine_flags", "clause"),
    [("always-hearts no-kit_deals", "trump.wizard-turned"), ("crash-at-once", "score.totals")],
)
def test_no_suggestion_names_a_capability_that_the_adapter_has(project, engine_flags, clause):
    _, report, _ = project.set_engine_flags(engine_flags).run_check()
    assert report["unexercised"][clause].startswith("hidden by")
    assert any(
        f"`{finding_clause}`" in report["unexercised"][clause]
        for finding_clause in list_finding_clauses(report)
    )


def test_accepted_gaps_pass_and_a_new_one_does_not(project):
    status, _, output = project.set_engine_flags("no-own_deals").run_accept().run_check("--seed", 3)
    assert status == 0
    assert "5 known gaps" in output
    status, report, _ = project.set_engine_flags("no-own_deals no-over").run_check()
    assert (status, list(report["gaps"])) == (3, ["game.winner", "game.tie"])
    status, report, _ = project.set_engine_flags("").run_check()
    assert (status, len(report["closed_gaps"])) == (0, 5)
    assert not read_settings(project.run_accept().settings_path).known_gaps


def test_a_seed_dependent_gap_is_accepted_for_every_seed(project):
    project.set_engine_flags("no-kit_deals players=3").run_accept("--effort", "default")
    assert list(read_settings(project.settings_path).known_gaps) == ["trick.only-jesters"]


@pytest.mark.parametrize(
    ("accepted_flags", "later_flags", "gap"),
    [
        ("crash-in-last-round players=6", "crash-at-once players=6", "score.exact"),
        ("crash-in-round-2 players=45", "crash-in-round-2 crash-with-5 players=45", "5 players"),
        (
            "crash-in-round-2 two-rule-sets",
            "crash-in-round-2 two-rule-sets crash-under-classic",
            "score.exact under classic",
        ),
    ],
)
def test_an_accepted_crash_does_not_suppress_an_earlier_crash(
    project, accepted_flags, later_flags, gap
):
    assert project.set_engine_flags(accepted_flags).run_accept().run_check()[0] == 0
    status, report, _ = project.set_engine_flags(later_flags).run_check()
    assert (status, list_finding_clauses(report)) == (1, ["protocol.crash"])
    assert report["gaps"][gap] == "hidden by `protocol.crash`"


def test_a_known_failure_of_totals_does_not_suppress_scoring_faults(project):
    assert project.set_engine_flags("floor").run_accept().run_check()[0] == 0
    assert list(read_settings(project.settings_path).known_failures) == ["score.totals"]
    status, report, _ = project.set_engine_flags("floor any-scoring").run_check()
    assert status in (1, 3)
    assert "passed" not in (report["clauses"]["score.exact"], report["clauses"]["score.missed"])


@pytest.mark.parametrize(
    ("engine_flags", "known_clause", "expected_reason"),
    [
        ("crash-at-once", "score.exact", "hidden by `protocol.crash`"),
        ("no-offered legal_cards", "play.follow-suit", "it takes `offered`"),
        ("", "jarvis.highest", "none of these rule sets"),
        ("rare-winner", "game.winner", "--effort default"),
    ],
    ids=["hidden", "unexercised", "another game's", "too rare"],
)
def test_a_known_failure_that_is_unconfirmed_is_kept(
    project, engine_flags, known_clause, expected_reason
):
    _, report, _ = (
        project.set_default_budget(12_000)
        .set_engine_flags(engine_flags)
        .set_known_failures(known_clause)
        .run_check()
    )
    assert not report["stale_known_failures"]
    assert expected_reason in report["unconfirmed_known_failures"][known_clause]
    assert known_clause in read_settings(project.run_accept().settings_path).known_failures


def test_a_known_failure_that_is_fixed_fails_the_run(project):
    status, report, _ = project.set_known_failures("score.exact").run_check()
    assert (status, list(report["stale_known_failures"])) == (1, ["score.exact"])


def test_a_failure_found_at_deep_effort_is_not_reported_as_fixed_at_lower_effort(project):
    (project.directory / "adapter.py").write_text(SCORE_ONLY_SOURCE.replace("20", "21"))
    project.run_accept("--effort", "deep")
    (project.directory / "adapter.py").write_text(SCORE_ONLY_SOURCE)
    assert "--effort deep" in project.run_check()[1]["unconfirmed_known_failures"]["score.exact"]
    assert list(project.run_check("--effort", "deep")[1]["stale_known_failures"]) == ["score.exact"]


def test_a_case_passes_only_when_its_clause_is_reached(project):
    (finding,) = project.set_engine_flags("no-following").run_check("-x")[1]["findings"]
    rerun_args = shlex.split(finding["rerun"])[2:]
    project.set_known_failures("protocol.crash")
    statuses = {
        engine_flags: project.set_engine_flags(engine_flags).run_check(*rerun_args)[0]
        for engine_flags in (
            "no-following",
            "",
            "no-following no-offered",
            "crash-at-once",
            "no-kit_deals",
        )
    }
    assert list(statuses.values()) == [1, 0, 2, 2, 2]


@pytest.mark.parametrize("command", ["check", "accept", "doctor"])
def test_with_no_engine_there_is_no_verdict(project, command):
    (subdirectory := project.directory / "src").mkdir()
    project.settings_path.write_text("")
    for directory in (subdirectory, project.directory):
        result = forked.run_cli(command, cwd=directory)
        assert result.returncode == 2
        assert "No engine is named" in result.stdout + result.stderr


def test_the_reference_flag_overrides_the_configured_engine(project):
    status, report, _ = project.set_engine_flags("crash-at-once").run_check(
        "--reference", "--rules", "jarvis"
    )
    assert (status, report["engine"]) == (0, "wizard-rules")


def test_a_misspelled_capability_is_an_error(project):
    status, _, output = project.set_engine_flags("misspelt").run_check()
    assert status == 2
    assert "'refuses', which is no ability" in output


def test_one_engines_known_failures_do_not_apply_to_another_engine(project):
    project.set_engine_flags("wrong-bonus").run_accept()
    (project.directory / "other.py").write_text(
        (project.directory / "adapter.py").read_text("utf-8"), "utf-8"
    )
    assert project.run_check("--engine", "./adapter.py")[0] == 0
    assert project.run_check("--engine", "other.py")[0] == 1


def test_replay_passes_a_valid_record_and_rejects_an_empty_file(tmp_path):
    question = {"type": "score", "protocol": 1, "rules": "classic", "bid": 1, "credits": 1}
    lines = [question, {"type": "answer", "value": 30}]
    (tmp_path / "one.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (tmp_path / "empty.jsonl").touch()
    assert run_with_report(tmp_path, "replay", "one.jsonl")[1]["verdict"] == "pass"
    result, report = run_with_report(tmp_path, "replay", "one.jsonl", "empty.jsonl")
    assert result.returncode == 2
    assert report["incomplete"][0].startswith("empty.jsonl: ")


@pytest.mark.parametrize("rules", ["classic,rounds=1", "jarvis,rounds=2"])
def test_a_clause_that_is_unreachable_in_a_short_game_is_not_a_gap(project, rules):
    play_game_source = "CAN, play_game = Reference.CAN, Reference().play_game"
    adapter_source = f"from wizard_rules.kit.adapter.reference import Reference\n{play_game_source}"
    (project.directory / "adapter.py").write_text(adapter_source)
    status, report, _ = project.run_check("--rules", rules)
    assert status == 0
    assert "no round of this game uses all the cards" in report["unexercised"].values()
