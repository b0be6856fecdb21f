"""Test the command line and the report formats for score sheets."""

import json
import re
from xml.etree import ElementTree

import jsonschema
import pytest

from tests import support
from tests.forked import run_cli, run_with_report
from tests.sheet_files.builders import build_rows, format_csv, rename_columns, replay_sheet
from wizard_rules.kit.reporting.page import render_html_page
from wizard_rules.kit.reporting.playback import Playlist

HOSTILE_NAME = "<img src=x>\x1b[31m"
RECORD_PATH = support.ROOT / "docs/examples/protocol/round.jsonl"


def test_every_format_locates_the_finding(tmp_path):
    rows = build_rows(game="final", sizes=[1, 2, 3], names=["Ann", "Bo", HOSTILE_NAME])
    total, rows[5]["total"] = rows[5]["total"], 990
    (tmp_path / "pad.csv").write_text(format_csv(rename_columns(rows, total="Summe")))
    flags = ["--column", "total=summe", "--html", "r.html", "--junit", "r.xml"]
    result, report = run_with_report(tmp_path, "replay", "pad.csv", *flags)

    assert result.returncode == 1
    jsonschema.validate(report, json.loads((support.ROOT / "spec/schemas/report.json").read_text()))
    (finding,) = report["findings"]
    assert (finding["file"], finding["line"]) == ("pad.csv", 7)
    assert finding["cell"] == {
        "game": "final",
        "round": 2,
        "player": HOSTILE_NAME,
        "field": "total",
        "expected": [total],
        "actual": 990,
    }
    junit_text = ElementTree.parse(tmp_path / "r.xml").find("*/*/failure").text
    page = (tmp_path / "r.html").read_text()
    for text in (result.stdout, junit_text, page):
        assert re.search(r"pad\.csv(:|, line )7", text)
        assert "game final, round 2, player " in text
        assert f"total is 990 and must be {total}." in text
        assert "\x1b" not in text
    assert "no card play was checked" in result.stdout
    assert "<img" not in page
    assert re.findall(r'id="cell-1"><a href="#finding-1">(.*?)</a>', page) == [
        f"<del>990</del> <ins>{total}</ins>"
    ]
    assert (page.count("<polyline"), page.count('<circle class="wrong"')) == (3, 1)


def test_the_page_holds_the_first_games_and_those_with_a_finding(tmp_path):
    rows = [row for game in range(103) for row in build_rows(game=game, sizes=[1])]
    rows += build_rows(game="last", sizes=[1], bomb_rounds={1})
    playlist = Playlist()
    page = render_html_page(replay_sheet(tmp_path, rows, playlist=playlist), playlist).decode()
    assert page.count('<div class="pad"') == 101
    assert "3 more games were checked" in page
    assert (len(re.findall('class="tricks wrong"', page)), page.count('id="cell-1"')) == (3, 1)


def test_a_sheet_is_read_from_standard_input_beside_a_record():
    text = format_csv(build_rows(bomb_rounds={2}))
    result = support.run_cli("replay", "-", RECORD_PATH, input=text)
    assert result.returncode == 1
    assert "add --rules classic,bomb=yes" in result.stdout
    assert "Judged 1 record, 1 game, 20 rounds" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--column", "score", RECORD_PATH], "--column takes FIELD=NAME, not 'score'"),
        (["--rules", "chess", RECORD_PATH], "unknown base 'chess'"),
        (["--rules", "jarvis", RECORD_PATH], "--rules and --column are for score sheets"),
        (["absent.csv"], "absent.csv: No such file"),
    ],
)
def test_a_wrong_call_has_no_verdict(tmp_path, arguments, message):
    result = run_cli("replay", *arguments, cwd=tmp_path)
    assert result.returncode == 2
    assert message in result.stdout + result.stderr


def test_the_guide_shows_the_real_output():
    result = run_cli("replay", "pad.csv", cwd=support.ROOT / "docs/examples/sheets")
    finding_text = result.stdout.partition("\n\n")[0]
    assert (
        f"```text\n{finding_text}\n```" in (support.ROOT / "docs/guide/score-sheets.md").read_text()
    )
