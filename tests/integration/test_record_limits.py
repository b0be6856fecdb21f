"""Test indented records, and the limits on line length and memory use."""

import gzip
import json
import sys

import pytest

from tests.forked import run_with_report
from tests.integration.test_records import FAULTY_RECORD, SPEC_RECORD, SPEC_RECORD_LINES
from tests.support import PROGRAM, ROOT, list_finding_clauses, run_cli


def indent_record(text, indent=2):
    return "".join(json.dumps(json.loads(line), indent=indent) + "\n" for line in text.splitlines())


def replay_text(directory, text):
    (directory / "game.jsonl").write_text(text, "utf-8")
    return run_with_report(directory, "replay", "game.jsonl")[1]


def insert_shown(record, value, message_count=1, extra_fields=""):
    request, _, remaining_lines = record.partition("\n")
    shown = f'{{"type":"shown","seat":0,"value":{value}{extra_fields}}}\n'
    return f"{request}\n{shown * message_count}{remaining_lines}"


@pytest.mark.parametrize("indent", [0, 2, "\t"])
def test_the_guides_record_passes_when_indented(tmp_path, indent):
    record = (ROOT / "docs/examples/protocol/round.jsonl").read_text()
    record = insert_shown(record, json.dumps([{"text": '}]"\\'}, {"text": "{"}]))
    assert replay_text(tmp_path, indent_record(record, indent))["verdict"] == "pass"


def test_a_finding_gives_the_first_line_of_an_indented_message(tmp_path):
    lines = FAULTY_RECORD.splitlines(keepends=True)
    prefix = SPEC_RECORD + indent_record("".join(lines[:8]))
    report = replay_text(tmp_path, prefix + indent_record("".join(lines[8:])))
    findings = [(finding["clause"], finding["line"]) for finding in report["findings"]]
    assert findings == [("play.wizard-led", prefix.count("\n") + 1)]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ('{\n "type": "trick",\n "winner": two\n}\n', "line 11: not JSON"),
        ('{\n "type": "trick",\n "winner": 2\n', "line 11: not JSON"),
        ('{\n "type": "trick",\n "winner": "2"\n}\n', "line 9: in `trick`, field `winner`"),
        ('{"type":"trick","winner":2\n', "line 9: not JSON"),
        ("{\n" + f'"a": "{"é" * 300_000}",\n' * 2, "line 9: the message is longer than 1,000,000"),
        (f'{{"type":"chat","text":"{"é" * 500_000}"}}\n', "line 9: the line is longer than 1,000"),
    ],
    ids=["syntax", "unclosed", "field", "truncated", "message bytes", "line bytes"],
)
def test_an_invalid_message_is_reported_at_its_line(tmp_path, message, expected):
    report = replay_text(
        tmp_path, "".join([*SPEC_RECORD_LINES[:8], message, *SPEC_RECORD_LINES[9:]])
    )
    assert report["incomplete"][0].startswith(f"game.jsonl: {expected}")


def test_a_line_of_exactly_the_limit_is_read(tmp_path):
    line = '{"type":"chat"}'.ljust(1_000_000)
    assert replay_text(tmp_path, f"{line}\n{SPEC_RECORD}")["verdict"] == "pass"


@pytest.mark.parametrize("depth", [2, 900])
def test_a_finding_keeps_a_shown_value_unless_it_is_too_deep(tmp_path, depth):
    value = "[" * depth + "]" * depth
    report = replay_text(tmp_path, insert_shown(FAULTY_RECORD, value))
    expected = [[]] if depth == 2 else "[" * 200 + "..."
    assert report["findings"][0]["record"][1]["value"] == expected


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
@pytest.mark.parametrize(("record_count", "shown_count"), [(1, 100), (50, 2)])
def test_large_shown_values_are_checked_in_bounded_memory(tmp_path, record_count, shown_count):
    value = "[" + "{}," * 300_000 + "{}]"
    paired_run_field = f',"twin":{{"changed":"hand","where":"$","here":{value},"there":1}}'
    with gzip.open(tmp_path / "game.jsonl.gz", "wt", compresslevel=1) as file:
        file.writelines([insert_shown(FAULTY_RECORD, value, shown_count)] * record_count)
        file.write(insert_shown(SPEC_RECORD, "null", 2, paired_run_field))
    program = ("sh", "-c", 'ulimit -v 1500000 && exec "$@"', "sh", *PROGRAM)
    arguments = ("game.jsonl.gz", "--html", "report.html", "--json", "report.json")
    result = run_cli("replay", *arguments, cwd=tmp_path, program=program)
    assert (result.returncode, result.stderr) == (1, "")
    report = json.loads((tmp_path / "report.json").read_text())
    assert {"play.wizard-led"} < set(list_finding_clauses(report))
    assert report["incomplete"] == []
