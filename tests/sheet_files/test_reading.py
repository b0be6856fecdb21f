"""Test that a score sheet gives the same result in every layout, or an error with its cause."""

import csv
import gzip
import json
import tracemalloc
from itertools import chain

import pytest

from tests.sheet_files.builders import (
    build_rows,
    drop_columns,
    format_csv,
    rename_columns,
    replay_sheet,
)
from wizard_rules.kit.commands.replay import replay_files

NAMES = ["Jörg", 'Lee, "Bo"; Jr', "Zoë"]
ROWS = build_rows(sizes=range(1, 5), names=NAMES)
ROWS[8]["total"] += 10
TEXT = format_csv(ROWS)
GERMAN_ROWS = [
    {"datum": "1.2.2026", "wolke": 0, "bombe": 0, "bombe_von": ""} | row
    for row in rename_columns(
        drop_columns(ROWS, "cards", "dealer"),
        game="spiel",
        round="runde",
        player="spieler",
        bid="ansage",
        tricks="stiche",
        points="punkte",
        total="stand",
    )
]
TOURNAMENT_ROWS = rename_columns(
    drop_columns(ROWS, "game", "round", "cards", "dealer"),
    player="Spieler",
    bid="Ansage",
    tricks="Stiche",
    points="Punkte",
    total="Gesamt",
)


def format_numbers(template):
    return [
        {key: template(value) if type(value) is int else value for key, value in row.items()}
        for row in ROWS
    ]


def clear_repeated_cells(rows):
    merged_cells = dict.fromkeys(["game", "round", "cards", "dealer"], "")
    return [row | merged_cells if index % 3 else row for index, row in enumerate(rows)]


LAYOUTS = {
    "clean": TEXT,
    "semicolons": format_csv(ROWS, delimiter=";"),
    "tabs": format_csv(ROWS, delimiter="\t"),
    "all quoted": format_csv(ROWS, quoting=csv.QUOTE_ALL),
    "CRLF": format_csv(ROWS, lineterminator="\r\n"),
    "CR": format_csv(ROWS, lineterminator="\r"),
    "titles": "sep=;\n[Club] Game,3;Round,1\n;;;\n" + format_csv(ROWS, delimiter=";"),
    "empty rows": TEXT.replace("\n", "\n,,,,\n\n"),
    "repeated header": TEXT.replace("\n1,2,", f"\nRound 2\n{TEXT.splitlines()[0]}\n1,2,", 1),
    "sum row": TEXT + "Total,,,,,12,10,90,250\nSaved on Friday\n",
    "letter case": TEXT.replace("bid,tricks", " BID , Tricks Won").replace(",Jörg,", ",JÖRG ,", 1),
    "decimal commas": format_numbers(lambda value: f"{value},00"),
    "signs": format_numbers(lambda value: f"{value:+}".replace("-", "\N{MINUS SIGN}")),
    "accounting": format_numbers(lambda value: f"({-value})" if value < 0 else value),
    "merged cells": clear_repeated_cells(ROWS),
    "dealer marks": [row | {"dealer": "x" * (row["dealer"] == row["player"])} for row in ROWS],
    "sorted by player": sorted(ROWS, key=lambda row: NAMES.index(row["player"])),
    "last round first": sorted(ROWS, key=lambda row: -row["round"]),
    "German": format_csv(GERMAN_ROWS, delimiter=";"),
    "tournament report": TOURNAMENT_ROWS,
    "score beside points": rename_columns(ROWS, total="score"),
    "JSON": json.dumps(ROWS),
    "indented JSON": json.dumps([row | {"cards_held": [{"a": None}]} for row in ROWS], indent=2),
    **{
        encoding: TEXT.encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252", "mac_roman", "cp850")
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_finding(tmp_path, layout):
    report = replay_sheet(tmp_path, LAYOUTS[layout], name="export.txt")
    (finding,) = report.findings
    total = ROWS[8]["total"]
    assert (finding.summary, finding.setting, report.incomplete) == (
        f"Zoë's total is {total} and must be {total - 10}.",
        "game 1, round 3, player Zoë",
        [],
    )
    assert report.outcomes[0].cases == {"games": 1, "rounds": 4}


@pytest.mark.parametrize(("layout", "line"), [("titles", 13), ("empty rows", 28), ("JSON", 1)])
def test_a_finding_has_the_line_of_the_file(tmp_path, layout, line):
    assert replay_sheet(tmp_path, LAYOUTS[layout]).findings[0].line == line


def test_a_json_row_is_reported_at_its_first_line(tmp_path):
    report = replay_sheet(tmp_path, json.dumps(ROWS, indent=1), name="sheet.json")
    assert report.findings[0].line == 2 + 8 * (len(ROWS[0]) + 2)


def test_an_export_with_ids_and_rounds_from_zero_passes(tmp_path):
    rows = [
        {
            "game_id": "game-0",
            "round_index": row["round"] - 1,
            "cards_per_player": row["cards"],
            "dealer_id": row["dealer"],
            "player_id": row["player"],
            "player_name": "the same model",
            "bid": row["bid"],
            "tricks_won": row["tricks"],
            "round_delta": row["points"],
            "total_score": row["total"],
            "trump_suit": "ELVES",
        }
        for row in build_rows(player_count=4, names=range(4))
    ]
    report = replay_sheet(tmp_path, rows)
    assert (report.verdict, report.unexercised) == ("pass", {})


def test_a_gzipped_sheet_is_read(tmp_path):
    assert replay_sheet(tmp_path, gzip.compress(TEXT.encode()), name="a.csv.gz").findings


def test_a_total_may_have_a_thousands_separator(tmp_path):
    text = "player;points;total\nAnn;1000;1.000\nBo;-1020;-1,020\n"
    assert replay_sheet(tmp_path, text).verdict == "pass"


@pytest.mark.parametrize("layout", ["consecutive", "interleaved", "no game column", "one id"])
def test_games_are_separated(tmp_path, layout):
    games = [
        build_rows(game="1", sizes=[1]),
        build_rows(game="2", player_count=4, sizes=range(1, 4)),
        build_rows(game="3", names=["Di", "Ed", "Flo"], sizes=range(1, 5)),
    ]
    games[2][-1]["total"] += 10
    rows = list(chain(*games))
    rows = {
        "consecutive": rows,
        "interleaved": sorted(rows, key=lambda row: row["round"]),
        "no game column": drop_columns(rows, "game"),
        "one id": [row | {"game": "3"} for row in rows],
    }[layout]
    report = replay_sheet(tmp_path, rows)
    assert [finding.setting for finding in report.findings] == ["game 3, round 4, player Flo"]
    assert (report.incomplete, report.outcomes[0].cases) == ([], {"games": 3, "rounds": 8})


CORRECT_ROWS = build_rows(sizes=range(1, 5))
CORRECT_TEXT = format_csv(CORRECT_ROWS)
SCORE_ROWS = rename_columns(drop_columns(CORRECT_ROWS, "points"), total="score", bid="bids")


def change_row(index, **cells):
    return [row | cells if other == index else row for other, row in enumerate(CORRECT_ROWS)]


ERRORS = [
    (json.dumps(SCORE_ROWS), "line 1: the column 'score' is ambiguous: add --column total=score"),
    ([row | {"Stand": 0} for row in CORRECT_ROWS], "'total', 'Stand' could each be `total`"),
    ("round,bid,tricks,bid,tricks\n1,0,0,1,1\n", "one row for each player and round"),
    ("Ann,Bo,Cy\n20,30,-10\n", "no header with columns such as player, bid and tricks"),
    (drop_columns(CORRECT_ROWS, "player"), "no column names the player"),
    (rename_columns(CORRECT_ROWS, bid="call"), "no column is recognised as `bid`"),
    ("round,player\n1,Ann\n", "nothing to check: no column holds"),
    (drop_columns(CORRECT_ROWS, "bid", "tricks", "points"), "nothing to check: no row has"),
    (CORRECT_TEXT.splitlines()[0], "nothing to check: no row has"),
    ("\n", "nothing to check: the file is empty"),
    ("[]", "nothing to check: the array has no rows"),
    (b"PK\x03\x04" + bytes(100), "save a spreadsheet as CSV"),
    (change_row(4, bid="two"), "line 6: the column 'bid' must be a whole number, not 'two'"),
    (change_row(4, total="12.5"), "line 6: the column 'total' must be a whole number"),
    (change_row(4, total="9" * 5000), "line 6: the column 'total' must be a whole number"),
    (change_row(4, tricks=""), "line 6: the column 'tricks' is empty"),
    (change_row(11, tricks=""), "line 13: the column 'tricks' is empty"),
    (change_row(4, player=""), "line 6: the column 'player' is empty"),
    (change_row(4, player="Bob"), "line 6: 'Bob' is not a player of the game's first round"),
    (change_row(4, player="Ann"), "line 6: 'Ann' already has a row for round 2, on line 5"),
    (change_row(4, dealer="Bob"), "line 6: the column 'dealer' must name a player"),
    (CORRECT_ROWS[:4] + CORRECT_ROWS[5:], "line 5: round 2 has no row for 'Bo'"),
    (CORRECT_ROWS[:3] + CORRECT_ROWS[6:], "line 5: round 2 is missing before round 3"),
    (CORRECT_ROWS[3:], "line 2: a game starts at round 0 or 1, and this one at 2"),
    (CORRECT_ROWS[::3], "line 2: a game has 2 to 12 players, and the one that starts here has 1"),
    (
        drop_columns(CORRECT_ROWS[:4] + CORRECT_ROWS[5:], "round"),
        "line 6: expected the row of 'Bo'",
    ),
    (CORRECT_TEXT.replace("Cy,Cy", 'Cy,"Cy'), "line 10: invalid CSV"),
    ("player,bid,note\nAnn,1,\nLee,1,1,\nAnn,0,a,b\n", "line 4: the row has 4 cells"),
    ("player,bid,cloud\nAnn,1,2\n", "line 2: the column 'cloud' must be -1, 0, 1, yes or no"),
    ("player,bid\n" + "Ann,0\nBo,0\n" * 501, "game 1 has over 1,000 rows"),
    ('[\n{"player": "Ann",\n"bid": 0,}]', "line 3: not JSON"),
    (json.dumps(CORRECT_ROWS)[:-1], "line 1: not JSON"),
    (
        json.dumps([*({"game": n // 2, "player": n, "bid": 0} for n in range(1000)), {"bomb": 1}]),
        "'bomb' is in none of the first 1,000 rows",
    ),
    ('[["player", "bid"]]', "each row of the array must be an object"),
    ('[{"player": "Ann", "bid": 0, "bid": 1}]', "'bid' is repeated"),
    ('[{"player": "Ann", "bid": [0]}]', "must be a whole number, not '[...]'"),
]


@pytest.mark.parametrize(("content", "message"), ERRORS, ids=[message for _, message in ERRORS])
def test_an_unusable_sheet_gets_its_cause_and_never_a_pass(tmp_path, content, message):
    report = replay_sheet(tmp_path, content)
    assert message in report.incomplete[0]
    assert report.verdict == ("fail" if "has over" in message else "incomplete")


def test_a_column_can_be_named_or_declared_absent(tmp_path):
    text = json.dumps(SCORE_ROWS)
    assert replay_sheet(tmp_path, text, "total=Score").clauses["score.totals"] == "passed"
    assert replay_sheet(tmp_path, text, "points=score").verdict == "fail"
    assert "no column is named 'sum'" in replay_sheet(tmp_path, text, "total=sum").incomplete[0]
    report = replay_sheet(tmp_path, rename_columns(CORRECT_ROWS, bid="call"), "bid=")
    assert (report.verdict, report.clauses["score.exact"]) == ("pass", "unexercised")
    text = "wer;a;b;c\nAnn;1;1;30\nBo;0;0;20\n"
    assert (
        replay_sheet(tmp_path, text, "player=wer", "bid=a", "tricks=b", "total=c").verdict == "pass"
    )


def test_a_malformed_game_does_not_hide_the_findings_of_another(tmp_path):
    rows = CORRECT_ROWS[3:] + [row | {"game": "2"} for row in change_row(4, total=990)]
    report = replay_sheet(tmp_path, rows)
    assert (report.verdict, len(report.findings), len(report.incomplete)) == ("fail", 1, 1)


@pytest.mark.parametrize("format_rows", [format_csv, json.dumps], ids=["CSV", "JSON"])
def test_memory_does_not_grow_with_the_file(tmp_path, format_rows):
    """Every game has a finding, and both sizes are past the limits of what is retained."""
    peak_sizes = []
    for game_count in (200, 200, 600):
        rows = [
            row | {"game": game} for game in range(game_count) for row in change_row(0, total=7)[:6]
        ]
        (tmp_path / "sheet.csv").write_text(format_rows(rows))
        tracemalloc.start()
        report = replay_files([tmp_path / "sheet.csv"])
        peak_sizes.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert report.outcomes[0].sheet.unlisted_findings == {"score.totals": game_count - 20}
    assert peak_sizes[2] - peak_sizes[1] < 200_000  # the 2,400 further rows would take twice that
