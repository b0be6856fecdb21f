"""Test replay of records with formatting variations, malformed records and real engines' logs."""

import gzip
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.forked import run_with_report
from tests.support import ROOT, SHARED_DIRECTORY, requires_shared_data, run_cli
from wizard_rules import WizardError, parse_card, parse_rules
from wizard_rules.kit.commands.replay import replay_files
from wizard_rules.kit.protocol.records import read_records
from wizard_rules.kit.reporting.text import format_report

SPEC_RECORD = re.search(r"```json\n(.*?)```", (ROOT / "spec/protocol.md").read_text(), re.DOTALL)[1]
FAULTY_RECORD = """\
{"type":"play_round","protocol":1,"rules":"classic","players":3,"size":2}
{"type":"trump","seat":2,"value":"H"}
{"type":"dealt","dealer":2,"hands":[["Wizard","TH"],["Jester","3C"],["2C","2D"]],"turned":"Wizard","trump":"H"}
{"type":"bid","seat":0,"value":1}
{"type":"bid","seat":1,"offered":[0,1,2],"value":0}
{"type":"bid","seat":2,"value":0}
{"type":"card","seat":0,"value":"Wizard"}
{"type":"card","seat":1,"value":"3C"}
{"type":"card","seat":2,"offered":["2C"],"value":"2C"}
{"type":"trick","winner":0}
{"type":"card","seat":0,"value":"TH"}
{"type":"card","seat":1,"value":"Jester"}
{"type":"card","seat":2,"value":"2D"}
{"type":"scored","credits":[2,0,0],"points":[-10,20,20]}
"""
fuzz_settings = settings(max_examples=300, deadline=None, derandomize=True, database=None)


def replay_text(directory, text):
    (file := directory / "game.jsonl").write_bytes(
        text if isinstance(text, bytes) else text.encode()
    )
    return replay_files([file])


def test_the_record_in_the_protocol_chapter_conforms(tmp_path):
    assert replay_text(tmp_path, SPEC_RECORD).verdict == "pass"


@pytest.mark.parametrize(
    "transform_text",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text + "\n  \n\n",
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", " \t\n").replace(",", ", ").replace("{", " { "),
        str.upper,
        str.lower,
        lambda text: text.replace('"offered"', '"Offered"'),
        lambda text: text.replace("TH", "10H"),
        lambda text: text.replace('H"', '♥"').replace('C"', '♣\ufe0f"'),
        lambda text: text.replace("Wizard", "W").replace("Jester", "N"),
        lambda text: text.replace("Wizard", "z").replace("Jester", "J"),
        lambda text: text.replace('"seat":1', '"seat":1.0,"note":{"a":[1]}').replace(
            "20]", "20.0]"
        ),
        lambda text: text + '{"type":"chat","text":"gg"}\n',
    ],
)
def test_a_record_with_formatting_variations_gives_the_same_report(tmp_path, transform_text):
    baseline_report = replay_text(tmp_path, FAULTY_RECORD)
    assert [(finding.clause, finding.line) for finding in baseline_report.findings] == [
        ("play.wizard-led", 9)
    ]
    assert replay_text(tmp_path, transform_text(FAULTY_RECORD)) == baseline_report


def test_blank_lines_count_towards_the_line_of_a_finding(tmp_path):
    assert replay_text(tmp_path, FAULTY_RECORD.replace("\n", "\n\n")).findings[0].line == 17


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ('"2H"}', '"1H"}', "line 7: in `card`, field `value`: '1H' is not a card"),
        (
            '"seat":1,"value":0',
            '"seat":"1","value":0',
            "line 4: in `bid`, field `seat`: expected `int`, got `str`",
        ),
        ('"seat":1,"value":0', '"seat":1,"value":true', "line 4: in `bid`, field `value`"),
        ('"seat":1,"value":0', '"seat":1', "line 4: field `value`"),
        ('"dealer":2', '"daeler":2', "line 2: in `dealt`, field 'daeler' is not judged"),
        ('"turned"', '"turnde"', "line 2: in `dealt`, field 'turnde' is not judged"),
        ('"winner":2}', '"winner":2', "line 9: not JSON"),
        (
            '"protocol":1',
            '"protocol":2',
            "line 1: field `protocol` is 2, and this release reads protocol 1",
        ),
        ('"classic"', '"clasic"', "line 1: field `rules`: unknown base"),
        ('"players":3', '"players":9', "line 1: field `players`"),
        ('"size":1', '"size":21', "line 1: field `size`"),
        ('"type":"play_round"', '"type":"done"', "line 1: a record starts with its request"),
        ('"winner":2', '"winner":' + "[" * 50_000, "line 9: the JSON is nested too deeply"),
        (
            '"winner":2',
            '"winner":2' + " " * 1_000_000,
            "line 9: the line is longer than 1,000,000 bytes",
        ),
        ('"bid","seat":1', '"bdi","seat":1', "line 4: field `type`: 'bdi' is not a request"),
        (
            "30]}",
            '30]}\n{"type":"done"}\n{"type":"over","winners":[0]}',
            "line 12: a record starts",
        ),
        (SPEC_RECORD, "\n", "it holds no record"),
    ],
    ids=lambda value: value[:24],
)
def test_a_malformed_record_is_rejected_with_its_line_number(tmp_path, old, new, expected_text):
    report = replay_text(tmp_path, SPEC_RECORD.replace(old, new))
    assert (report.verdict, report.findings) == ("incomplete", [])
    assert f"game.jsonl: {expected_text}" in report.incomplete[0]


SCORED_LINE = '{"type":"scored","credits":[0,0,1],"points":[20,20,30]}'
QUESTION_PREFIX = '{"type":"score","protocol":1,"rules":"classic","bid":1,"credits":1'
SPEC_RECORD_LINES = SPEC_RECORD.splitlines(keepends=True)
UNCHECKED_INPUT_CASES = [
    ('"points"', '"scores"', "line 10: in `scored`, field 'scores' is not judged: write `points`"),
    ('"points"', '"pionts"', "line 10: in `scored`, field 'pionts'"),
    (SCORED_LINE, '{"type":"scored","results":[0,0,9]}', "line 10: in `scored`, field 'results'"),
    (SCORED_LINE, '{"type":"scored","scores":{"Ann":9}}', "line 10: in `scored`, field 'scores'"),
    ('"winner"', '"taker"', "line 9: in `trick`, field 'taker' is not judged: write `winner`"),
    ('"offered":[0', '"ofered":[0', "line 3: in `bid`, field 'ofered'"),
    ('"offered":[0,1]', '"sees":{"hand":[]}', "line 3: in `bid`, field 'hand'"),
    ('"trump"', '"trumps"', "line 2: in `dealt`, field 'trumps'"),
    ('"scored"', '"scoring"', "line 10: type 'scoring' is not judged: write `scored`"),
    (SCORED_LINE, '{"type":"end","points":[0,0,9]}\n{"type":"done"}', "line 10: type 'end'"),
    ('"trick"', '"trik"', "line 9: type 'trik' is not judged: write `trick`"),
    (SCORED_LINE, '{"type":"eror"}', "line 10: type 'eror' is not judged: write `error`"),
    ('"value":"AH"', '"answer":"AH"', "line 8: in `card`, field 'answer' is not judged"),
    (
        SCORED_LINE,
        f'{SCORED_LINE}\n{QUESTION_PREFIX},"answer":9}}',
        "line 11: in `score`, field 'answer'",
    ),
    (SCORED_LINE, f"{SCORED_LINE}\n{QUESTION_PREFIX}}}", "line 11: the question has no `value`"),
    ("".join(SPEC_RECORD_LINES[7:]), '{"type":"card","seat":2}', "line 8: field `value`"),
    (SPEC_RECORD_LINES[0], SPEC_RECORD_LINES[0] * 2, "line 1: the record has no move"),
    ("".join(SPEC_RECORD_LINES[2:]), "", "line 1: the record has no move"),
    (
        SPEC_RECORD,
        json.dumps(json.loads(SPEC_RECORD_LINES[0]), indent=2),
        "line 1: the record has no move",
    ),
    (SPEC_RECORD, f"[{','.join(SPEC_RECORD_LINES)}]", "line 1: the messages are in a JSON list"),
]


def test_unchecked_input_does_not_pass_and_its_line_is_reported(tmp_path):
    files = [f"{index}.jsonl" for index in range(len(UNCHECKED_INPUT_CASES))]
    for file, (old, new, _) in zip(files, UNCHECKED_INPUT_CASES, strict=True):
        (tmp_path / file).write_text(SPEC_RECORD.replace(old, new))
    result, report = run_with_report(tmp_path, "replay", *files)
    assert (result.returncode, report["findings"]) == (2, [])
    for file, (_, _, expected_text), problem in zip(
        files, UNCHECKED_INPUT_CASES, report["incomplete"], strict=True
    ):
        assert problem.startswith(f"{file}: {expected_text}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{"type"', '{"note":"hm","time":1.5,"turn":3,"player":"Ann","type"'),
        ('"points"', '"bids":[0,0,1],"total":70,"points"'),
        ('"points"', '"scores":[1,2,3],"totals":[20,20,30],"points"'),
        (SCORED_LINE, '{"type":"scored","timestamp":17}'),
        ("}\n", '}\n{"type":"chat","seat":0,"message":"gg"}\n'),
        ("}\n", '}\n{"type":"snapshot","hands":[],"totals":[0,0,0]}\n'),
        (SCORED_LINE, SCORED_LINE + '\n{"type":"scoreboard","totals":[20,20,30]}'),
    ],
)
def test_an_extra_field_or_message_is_not_treated_as_a_misspelling(tmp_path, old, new):
    assert replay_text(tmp_path, SPEC_RECORD.replace(old, new)).verdict == "pass"


@pytest.mark.parametrize(
    "custom_message",
    [
        '{"type":"move","seat":0,"kind":"card","card":"2H"}',
        '{"type":"moved","piece":"dealer button"}',
        '{"type":"shown","to":"Ann"}',
        '{"type":"interlude","seconds":3}',
        '{"type":"interlude","name":"adverts"}',
        '{"type":"pause","seconds":3}',
    ],
)
def test_a_custom_log_message_may_have_the_type_of_a_servers_message(tmp_path, custom_message):
    log = (
        custom_message
        + "\n"
        + (SPEC_RECORD + QUESTION_PREFIX + '}\n{"type":"answer","value":30}\n')
    )
    assert replay_text(tmp_path, log.replace("}\n", f"}}\n{custom_message}\n")).verdict == "pass"


@pytest.mark.parametrize(
    ("fields", "expected_text"),
    [('"kind":"bid","valeu":0', "write `value`"), ('"value":0', "missing field `kind`")],
)
def test_a_mistyped_move_is_not_treated_as_a_custom_log_message(tmp_path, fields, expected_text):
    move = f'{{"type":"move","seat":0,{fields}}}\n'
    (problem,) = replay_text(
        tmp_path, SPEC_RECORD.replace(SCORED_LINE, move + SCORED_LINE)
    ).incomplete
    assert expected_text in problem


def test_a_misspelling_hides_no_fault_in_the_records_after_it(tmp_path):
    report = replay_text(tmp_path, SPEC_RECORD.replace("scored", "scoring") + FAULTY_RECORD)
    assert [(finding.clause, finding.line) for finding in report.findings] == [
        ("play.wizard-led", 19)
    ]


def test_utf_16_gzip_and_standard_input_read_as_a_plain_file(tmp_path):
    (tmp_path / "wide.jsonl").write_text(FAULTY_RECORD, "utf-16", newline="\r\n")
    (tmp_path / "packed.jsonl.gz").write_bytes(gzip.compress(FAULTY_RECORD.encode()))
    files = ["wide.jsonl", "packed.jsonl.gz", "-"]
    run_cli("replay", *files, "--json", "report.json", cwd=tmp_path, input=FAULTY_RECORD)
    report = json.loads((tmp_path / "report.json").read_text())
    actual_findings = [(finding["clause"], finding["line"]) for finding in report["findings"]]
    assert (actual_findings, report["incomplete"]) == ([("play.wizard-led", 9)] * 3, [])


def test_a_gzipped_file_that_is_truncated_or_misnamed_is_explained(tmp_path):
    compressed = gzip.compress(SPEC_RECORD.encode())
    (tmp_path / "cut.gz").write_bytes(compressed[:-20])
    (tmp_path / "packed.jsonl").write_bytes(compressed)
    result, _ = run_with_report(tmp_path, "replay", "cut.gz", "packed.jsonl")
    assert result.returncode == 2
    assert "cut.gz: broken gzip" in result.stdout
    assert "packed.jsonl: line 1: it is gzipped" in result.stdout


def test_a_file_that_cannot_be_read_does_not_stop_the_others(tmp_path):
    (tmp_path / "bad.jsonl").write_bytes(b"\xff\xfe\x00")
    (tmp_path / "good.jsonl").write_text(SPEC_RECORD)
    result, report = run_with_report(
        tmp_path, "replay", "bad.jsonl", "gone.jsonl", ".", "good.jsonl"
    )
    assert (result.returncode, len(report["incomplete"])) == (2, 3)
    assert report["clauses"]["score.exact"] == "passed"


@pytest.mark.parametrize(
    ("final_message", "expected_clauses"),
    [("", []), ('{"type":"done"}', ["game.end"]), ('{"type":"error"}', ["protocol.crash"])],
)
def test_missing_rounds_count_only_in_a_record_that_has_ended(
    tmp_path, final_message, expected_clauses
):
    report = replay_text(tmp_path, SPEC_RECORD.replace("play_round", "play_game") + final_message)
    assert [finding.clause for finding in report.findings] == expected_clauses


@requires_shared_data
def test_real_engines_records_get_the_verdict_and_line_of_their_index():
    index = json.loads((SHARED_DIRECTORY / "real-games/index.json").read_text())
    assert index
    for entry in index:
        report = replay_files([SHARED_DIRECTORY / "real-games" / entry["file"]])
        assert report.verdict == ("pass" if entry["conforms"] else "fail"), entry
        assert [finding.line for finding in report.findings] == [entry["line"]] * (
            not entry["conforms"]
        ), entry


@fuzz_settings
@given(
    st.text()
    | st.from_regex(r"(?i)(classic|jarvis)(,[a-z-]{3,14}(=[a-z0-9-]*)?)*|\d{0,3}.", fullmatch=True)
)
def test_the_card_and_rule_set_readers_raise_only_wizard_error(text):
    for parse in (parse_card, parse_rules):
        try:
            value = parse(text)
        except WizardError:
            continue
        assert parse(str(value)) == value


@fuzz_settings
@given(st.binary() | st.binary().map(SPEC_RECORD.encode()[:140].__add__))
def test_the_record_reader_raises_only_wizard_error(data):
    with pytest.raises(WizardError):
        list(read_records(io.BytesIO(data)))


JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 21)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.integers()
    | st.sampled_from(
        [
            "2C",
            "Wizard",
            "H",
            "jarvis",
            "bid",
            "card",
            "dealt",
            "trick",
            "scored",
            "over",
            "deal",
            "refused",
            "score",
        ]
    ),
    lambda children: (
        st.lists(children, max_size=4)
        | st.dictionaries(st.sampled_from(["hands", "bids", "turned"]), children)
    ),
    max_leaves=8,
)
FIELD_NAMES = "seat value offered sees hands turned trump winner winners credits points totals size"


@settings(fuzz_settings, max_examples=1000)
@given(st.data(), st.sampled_from(["classic", "jarvis", "classic,bid-limit=canadian"]))
def test_a_corrupt_record_gets_a_report_and_never_a_crash(tmp_path_factory, data, rules):
    messages = [json.loads(line) for line in FAULTY_RECORD.replace("classic", rules).splitlines()]
    for _ in range(data.draw(st.integers(1, 4))):
        index, target_index = (data.draw(st.integers(0, len(messages) - 1)) for _ in range(2))
        match data.draw(st.sampled_from(["drop", "copy", "change", "add"])):
            case "drop":
                del messages[index]
            case "copy":
                messages.insert(target_index, dict(messages[index]))
            case mutation:
                field = data.draw(
                    st.sampled_from(
                        list(messages[index]) if mutation == "change" else FIELD_NAMES.split()
                    )
                )
                messages[index][field] = data.draw(JSON_VALUES)
    report = replay_text(tmp_path_factory.getbasetemp(), "\n".join(map(json.dumps, messages)))
    assert report.verdict.upper() in format_report(report)
