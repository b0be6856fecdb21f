"""Test what `replay` finds in the values of a score sheet."""

import pytest

from tests.sheet_files.builders import (
    build_rows,
    drop_columns,
    get_line_number,
    list_findings,
    replay_sheet,
)
from wizard_rules.variants.house import read_house_rules

SHORT_SIZES = range(1, 6)


@pytest.mark.parametrize("player_count", range(2, 13))
def test_a_correct_game_passes_to_its_last_round(tmp_path, player_count):
    report = replay_sheet(tmp_path, build_rows(player_count=player_count))
    assert (report.verdict, report.unexercised) == ("pass", {})
    assert report.outcomes[0].cases == {"games": 1, "rounds": 60 // player_count}


@pytest.mark.parametrize("dropped_columns", [(), ("points",), ("bid", "tricks")])
@pytest.mark.parametrize("affected_round_count", [1, 2, 99], ids=["typo", "corrected", "carried"])
def test_one_wrong_total_is_one_finding(tmp_path, affected_round_count, dropped_columns):
    for index in range(15):
        rows = build_rows(sizes=SHORT_SIZES)
        player, total = rows[index]["player"], rows[index]["total"]
        for row in rows[index::3][:affected_round_count]:
            row["total"] += 10
        summary = f"{player}'s total is {total + 10} and must be {total}."
        report = replay_sheet(tmp_path, drop_columns(rows, *dropped_columns))
        assert list_findings(report) == [("score.totals", get_line_number(index), summary)]


@pytest.mark.parametrize("is_carried", [False, True])
def test_wrong_points_are_one_finding(tmp_path, is_carried):
    for index in range(15):
        rows = build_rows(sizes=SHORT_SIZES)
        rows[index]["points"] -= 10
        for row in rows[index::3] * is_carried:
            row["total"] -= 10
        (finding,) = replay_sheet(tmp_path, rows).findings
        is_exact = rows[index]["bid"] == rows[index]["tricks"]
        assert finding.clause == ("score.exact" if is_exact else "score.missed")
        assert (finding.line, finding.cell.field) == (get_line_number(index), "points")
        assert finding.cell.expected == (finding.cell.actual + 10,)


@pytest.mark.parametrize(
    ("column", "value", "clause", "summary"),
    [
        ("tricks", 9, "sheet.trick-count", "Bo's tricks are 9 and must be {tricks}."),
        ("tricks", -3, "sheet.trick-count", "Bo's tricks are -3 and must be {tricks}."),
        ("bid", 11, "bid.range", "Bo's bid is 11 and must be from 0 to 3."),
        ("cards", 4, "game.schedule", "The hand size is 4 and must be 3."),
        ("dealer", "Ann", "deal.passes-left", "The dealer is Ann and must be Cy."),
    ],
)
def test_a_mistyped_cell_is_one_finding_on_its_line(tmp_path, column, value, clause, summary):
    rows = build_rows(sizes=SHORT_SIZES)
    summary, rows[7][column] = summary.format(**rows[7]), value
    assert list_findings(replay_sheet(tmp_path, rows)) == [(clause, get_line_number(7), summary)]


def test_two_mistakes_of_one_player_are_two_findings(tmp_path):
    rows = build_rows(sizes=SHORT_SIZES)
    for row in rows[3::3] + rows[9::3]:
        row["total"] += 10
    assert [finding.line for finding in replay_sheet(tmp_path, rows).findings] == [5, 11]


def test_a_skipped_dealer_is_one_finding(tmp_path):
    rows = build_rows(sizes=SHORT_SIZES)
    for row in rows[6:]:
        row["dealer"] = {"Ann": "Bo", "Bo": "Cy", "Cy": "Ann"}[row["dealer"]]
    assert [finding.cell.round for finding in replay_sheet(tmp_path, rows).findings] == [3]


def test_a_wrong_formula_is_filed_under_scoring_without_a_points_column(tmp_path):
    rows = build_rows()
    for index, row in enumerate(rows):
        for later_row in rows[index::3] * (row["bid"] == row["tricks"]):
            later_row["total"] -= 10
    report = replay_sheet(tmp_path, drop_columns(rows, "points"))
    assert {finding.clause for finding in report.findings} == {"score.exact"}
    assert report.clauses["score.totals"] == "unexercised"
    exact_count = sum(row["bid"] == row["tricks"] for row in rows)
    assert report.outcomes[0].sheet.unlisted_findings == {"score.exact": exact_count - 20}


def test_rounds_after_the_end_are_one_finding(tmp_path):
    rows = build_rows(player_count=6, sizes=range(1, 13))
    summary = "The sheet has a round 11 and must end after round 10."
    assert list_findings(replay_sheet(tmp_path, rows)) == [("game.end", 62, summary)]


def test_another_schedule_is_one_finding_and_its_option_is_suggested(tmp_path):
    rows = build_rows(sizes=range(2, 21, 2))
    report = replay_sheet(tmp_path, rows)
    assert list_findings(report) == [("game.schedule", 2, "The hand size is 2 and must be 1.")]
    assert report.suggested_rules == "classic,schedule=quick"
    assert replay_sheet(tmp_path, rows, rules=report.suggested_rules).verdict == "pass"


def test_a_schedule_without_the_player_count_is_a_finding(tmp_path):
    report = replay_sheet(tmp_path, build_rows(player_count=7), rules="classic,schedule=tournament")
    summary = "The number of players is 7 and must be from 3 to 6."
    assert list_findings(report) == [("sheet.players", 2, summary)]


@pytest.mark.parametrize(
    ("dropped_columns", "line", "summary"),
    [
        ((), 2, "Ann's bid is 0 and must be 1."),
        (("dealer",), 2, "The bids add up to 1, and the rules forbid the last of them."),
    ],
)
def test_the_bid_limit_is_checked(tmp_path, dropped_columns, line, summary):
    rows = [
        {"dealer": "Ann", "player": player, "bid": bid, "tricks": bid}
        for player, bid in [("Ann", 0), ("Bo", 1), ("Cy", 0)]
    ]
    rows = drop_columns(rows, *dropped_columns)
    report = replay_sheet(tmp_path, rows, rules="classic,bid-limit=last-bidder")
    assert list_findings(report) == [("bid.total", line, summary)]
    assert replay_sheet(tmp_path, rows).verdict == "pass"


def test_jarvis_allows_more_credits_than_cards(tmp_path):
    text = "player,bid,tricks,points\nAnn,2,2,40\nBo,1,1,30\nCy,0,0,20\n"
    assert replay_sheet(tmp_path, text, rules="jarvis").verdict == "pass"
    assert replay_sheet(tmp_path, text).verdict == "fail"


def test_house_rules_replace_the_formula(tmp_path):
    (tmp_path / "house.py").write_text("def score(bid, credits):\n    return credits\n")
    house_rules = read_house_rules(tmp_path / "house.py")
    text = "player,bid,tricks,points\nAnn,0,1,1\nBo,0,0,20\n"
    report = replay_sheet(tmp_path, text, house_rules=house_rules)
    assert list_findings(report) == [("house.score", 3, "Bo's points are 20 and must be 0.")]


@pytest.mark.parametrize(
    "last_lines",
    [
        "",
        "3,Ann,1,,,\n3,Bo,0,,,\n",
        "3,Ann,1,,,60\n3,Bo,0,,,10\n",
        "3,Ann,,,,\n3,Bo,,,,\n",
        "3,Ann,,,20,80\n3,Bo,,,20,30\n4,Ann,,,20,100\n4,Bo,,,20,50\n",
    ],
    ids=["no row", "only bids", "previous totals", "empty rows", "formulas"],
)
def test_a_game_that_stops_early_is_checked_as_far_as_it_goes(tmp_path, last_lines):
    text = "round,player,bid,tricks,points,total\n1,Ann,1,1,30,30\n1,Bo,0,0,20,20\n"
    text += "2,Ann,1,1,30,60\n2,Bo,0,1,-10,10\n" + last_lines
    report = replay_sheet(tmp_path, text)
    assert (report.verdict, report.clauses["game.end"]) == ("pass", "unexercised")
    assert report.outcomes[0].sheet.unfinished_games == 1
    assert replay_sheet(tmp_path, text.replace("-10,10", "-10,0")).verdict == "fail"


def test_short_rounds_suggest_the_bomb(tmp_path):
    rows = build_rows(bomb_rounds={3, 8})
    rows[-1]["total"] += 10
    report = replay_sheet(tmp_path, rows)
    assert report.findings[0].summary == "The tricks add up to 2 and must add up to 3."
    assert [finding.house_rule for finding in report.findings] == ["bomb=yes", "bomb=yes", None]
    assert report.suggested_rules == "classic,bomb=yes"
    (finding,) = replay_sheet(tmp_path, rows, rules=report.suggested_rules).findings
    assert finding.clause == "score.totals"


@pytest.mark.parametrize("size", [2, 5], ids=["two short", "one over"])
def test_the_bomb_explains_no_other_sum(tmp_path, size):
    rows = drop_columns(build_rows(sizes=[1, 2, 3, size], seed=1), "cards")
    report = replay_sheet(tmp_path, rows)
    assert (report.verdict, report.suggested_rules) == ("fail", None)
    assert replay_sheet(tmp_path, rows, rules="classic,bomb=yes").verdict == "fail"


@pytest.mark.parametrize("rules", ["classic", "classic,bomb=yes"])
@pytest.mark.parametrize("mark", ["1", "x", "Ja", "TRUE"])
def test_a_marked_bomb_takes_exactly_one_trick(tmp_path, mark, rules):
    rows = [row | {"bombe": 0} for row in build_rows(sizes=SHORT_SIZES, bomb_rounds={3})]
    rows[7]["bombe"] = mark
    assert replay_sheet(tmp_path, rows, rules=rules).verdict == "pass"
    rows[10]["bombe"] = mark
    summary = "The tricks add up to 4 and must add up to 3."
    report = replay_sheet(tmp_path, rows, rules=rules)
    assert list_findings(report) == [("sheet.trick-count", 11, summary)]


@pytest.mark.parametrize(
    ("bid", "cloud", "points", "expected_points"),
    [
        (0, "1", 30, None),
        (1, "-1", -10, None),
        (1, "+1", -10, None),
        (0, "x", 30, None),
        (1, "x", -10, None),
        (0, "0", 30, (-10,)),
        (0, "1", -10, (30,)),
        (1, "x", 30, (-10,)),
    ],
)
def test_the_cloud_changes_the_scored_bid_by_one(tmp_path, bid, cloud, points, expected_points):
    text = f"spieler;ansage;wolke;stiche;punkte\nAnn;{bid};{cloud};1;{points}\nBo;0;0;0;20\n"
    report = replay_sheet(tmp_path, text)
    assert not report.incomplete
    assert next((finding.cell.expected for finding in report.findings), None) == expected_points
