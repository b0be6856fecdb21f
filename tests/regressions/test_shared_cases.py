"""Test small engines and records that each reproduce a kind of fault found in public engines."""

import pytest

from tests.forked import run_with_report
from tests.support import SHARED_DIRECTORY, list_finding_clauses

CASES_DIRECTORY = SHARED_DIRECTORY / "cases"
pytestmark = pytest.mark.skipif(not CASES_DIRECTORY.is_dir(), reason="needs ../shared")


@pytest.fixture
def report_factory(tmp_path):
    def run_and_read_report(*args, **environment):
        environment["PYTHONDONTWRITEBYTECODE"] = "1"
        return run_with_report(tmp_path, *args, environment=environment)[1]

    return run_and_read_report


@pytest.fixture
def checker(report_factory):
    def check_engine(engine, fault, *args, **environment):
        args = ("check", "--engine", CASES_DIRECTORY / f"{engine}.py", "--effort", "quick", *args)
        return report_factory(*args, FAULT=fault, **environment)

    return check_engine


def assert_single_finding(report, clause):
    assert list_finding_clauses(report) == [clause]
    return report["findings"][0]


def get_detail_rows(finding):
    return dict(finding["facts"])


def test_a_suit_that_was_never_set_is_not_a_rank_order_fault(checker):
    report = checker("toy", "jester-lead-no-suit,jester-lead-free,no-refill", CAN="own_deals")
    assert "trick.highest-led" in list_finding_clauses(report)
    assert "deck.rank-order" not in list_finding_clauses(report)


def test_a_crash_reports_the_trick_in_progress(checker):
    finding = assert_single_finding(checker("toy", "jesters-crash"), "protocol.crash")
    assert get_detail_rows(finding)["trick"] == "Jester Jester Jester"
    assert finding["table"]["trick"] == ["Jester"] * 3


def test_two_crashes_are_two_findings_and_hide_no_shuffle_fault(checker):
    report = checker("toy", "jesters-crash,no-refill")
    assert sorted(list_finding_clauses(report)) == [
        "deal.shuffle",
        "protocol.crash",
        "protocol.crash",
    ]
    summaries = " ".join(finding["summary"] for finding in report["findings"])
    assert "index out of range" in summaries
    assert "pop from empty list" in summaries


def test_incorrect_points_visible_only_in_totals_are_attributed_to_points(checker):
    clauses = set(list_finding_clauses(checker("toy", "bid-ignored")))
    assert clauses
    assert clauses <= {"score.exact", "score.missed"}


def test_rounds_past_the_last_are_one_finding(checker):
    assert_single_finding(checker("toy", "13-rounds", CAN="own_deals"), "game.end")


def test_a_hang_at_the_end_shows_the_tie(checker):
    finding = assert_single_finding(
        checker("mini", "hang-at-end", "--timeout", "1"), "protocol.timeout"
    )
    ((_, totals),) = finding["facts"]
    totals = list(map(int, totals.split()))
    assert totals.count(max(totals)) > 1


def test_a_hang_does_not_stop_other_findings_from_being_shrunk(checker, tmp_path):
    # The shared engine accepts one fault at a time, so this adapter patches in a second.
    (tmp_path / "both.py").write_text(
        f"import sys; sys.path.append({str(CASES_DIRECTORY)!r})\n"
        "import mini\n"
        "from mini import CAN, play_game\n"
        "mini.RANKS = 'A23456789TJQK'\n"
    )
    report = checker("mini", "hang-at-end", "--timeout", "1", "--engine", "both.py")
    findings = {finding["clause"]: finding for finding in report["findings"]}
    assert findings.keys() == {"protocol.timeout", "deck.rank-order"}
    assert "3 players, hands of 1," in findings["deck.rank-order"]["setting"]


def test_accepting_an_invalid_suit_is_a_trump_fault(checker):
    finding = assert_single_finding(checker("mini", "any-trump"), "trump.wizard-turned")
    assert finding["summary"].startswith(("'X' is accepted as", "'Wizard' is accepted as"))
    assert "log" not in finding
    assert "hands of 1," in finding["setting"]
    case_token = finding["rerun"].partition(" --case ")[2]
    assert_single_finding(checker("mini", "any-trump", "--case", case_token), "trump.wizard-turned")


def test_a_jester_that_beats_a_card_is_attributed_to_the_jester(checker):
    assert_single_finding(checker("mini", "jester-trump"), "trick.jester-loses")


def test_a_fixed_trump_is_one_finding(checker):
    finding = assert_single_finding(checker("mini", "fixed-trump"), "trump.turned-suit")
    assert finding["when"] == "always with hearts as trump"


def test_a_short_game_is_one_finding_with_its_option(checker):
    assert (
        assert_single_finding(checker("mini", "five-rounds"), "game.end")["house_rule"]
        == "rounds=5"
    )


def test_hidden_bids_may_come_in_any_order(checker):
    report = checker("mini", "sealed-bids")
    assert report["findings"] == []
    # The engine declares `bids=hidden` but sends no view, so `view.bids` cannot be tested.
    assert (report["verdict"], list(report["gaps"])) == ("partial", ["view.bids"])


def test_one_trick_that_has_two_explanations_names_both(report_factory):
    finding = assert_single_finding(
        report_factory("replay", CASES_DIRECTORY / "jester-lead.jsonl"), "deck.rank-order"
    )
    assert "trick.highest-led" in get_detail_rows(finding)["could also be"]


def test_a_record_without_the_turned_card_reports_the_missing_field(report_factory):
    report = report_factory("replay", CASES_DIRECTORY / "no-turned.jsonl")
    assert not report["findings"]
    assert (
        report["outcomes"][0]["unexercised"]["deal.turn-card"] == "`turned` is missing from `dealt`"
    )


def test_a_trump_that_a_bot_chose_is_no_finding_once_it_is_reported(checker, tmp_path):
    finding = assert_single_finding(checker("mini", "inline-trump"), "trump.wizard-turned")
    assert "`moved`" in get_detail_rows(finding)["if a bot chose it"]
    (tmp_path / "reporting.py").write_text(
        f"import sys; sys.path.append({str(CASES_DIRECTORY)!r})\n"
        "import mini\n"
        "from mini import CAN\n"
        "def play_game(table):\n"
        "    tell = table.dealt\n"
        "    def dealt(dealer, hands, turned, trump):\n"
        "        if turned == 'Wizard':\n"
        "            table.moved(dealer, 'trump', trump)\n"
        "        tell(dealer, hands, turned, trump)\n"
        "    table.dealt = dealt\n"
        "    mini.play_game(table)\n"
    )
    assert checker("mini", "inline-trump", "--engine", "reporting.py")["verdict"] == "pass"
