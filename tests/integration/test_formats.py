"""Test that real output matches the schemas, and that the vectors are correct and stable."""

import hashlib
import json
from functools import cache

import jsonschema
import pytest

from docs.builder.schemas import generate_schemas
from tests.forked import run_with_report
from tests.support import ROOT, run_cli
from wizard_rules import standard_rule_sets
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.kit.commands.replay import replay_files


@cache
def load_validator(name):
    return jsonschema.Draft202012Validator(
        json.loads((ROOT / f"spec/schemas/{name}.json").read_text())
    )


@pytest.fixture(scope="module")
def vectors_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("vectors")
    assert run_cli("vectors", directory).returncode == 0
    return directory


def read_vector_lines(directory):
    return [
        json.loads(line)
        for file in sorted(directory.glob("*/*.jsonl"))
        for line in file.read_text().splitlines()
    ]


def test_the_stored_schemas_are_those_of_the_types():
    stored_schemas = {file.name: file.read_text() for file in (ROOT / "spec/schemas").iterdir()}
    assert stored_schemas == generate_schemas(), "run: python -m docs.builder.schemas"


def test_both_sides_of_a_real_session_match_their_schemas(tmp_path):
    tee_command = "sh -c 'tee kit.jsonl | wizard-rules serve | tee engine.jsonl'"
    result, report = run_with_report(
        tmp_path, "check", "--command", tee_command, "--rules", "classic", "--effort", "quick"
    )
    assert result.returncode == 0
    load_validator("report").validate(report)
    for side, expected_type_count in (("kit", 9), ("engine", 13)):
        messages = [
            json.loads(line) for line in (tmp_path / f"{side}.jsonl").read_text().splitlines()
        ]
        messages_by_shape = {
            (*message, message["type"], type(message.get("value"))): message for message in messages
        }
        assert (
            len({message["type"] for message in messages_by_shape.values()}) == expected_type_count
        )
        for message in messages_by_shape.values():
            load_validator(f"{side}-message").validate(message)


def test_a_report_with_findings_and_their_records_match_their_schemas(tmp_path):
    (tmp_path / "adapter.py").write_text(
        "from wizard_rules.kit.adapter.reference import Reference\n"
        "class Engine(Reference):\n"
        "    def legal_moves(self, game): return game.moves[:1]\n"
        "play_round, CAN = Engine().play_round, ['kit_deals']\n"
    )
    _, report = run_with_report(
        tmp_path, "check", "--engine", "adapter.py", "--effort", "quick", "--html", "r.html"
    )
    load_validator("report").validate(report)
    assert report["findings"]
    for finding in report["findings"]:
        for message in finding["record"]:
            load_validator("record").validate(message)
    assert "wr-card" in (tmp_path / "r.html").read_text().partition("</style>")[2]


@pytest.mark.parametrize(
    "line",
    [
        {"type": "card", "seat": "0"},
        {"type": "card", "seat": 0, "value": "1H"},
        {"type": "play_game", "rules": "classic", "players": 3},
    ],
)
def test_the_record_schema_rejects_what_the_reader_rejects(line):
    assert not load_validator("record").is_valid(line)


def test_the_vectors_match_their_schemas_and_replay_without_findings(vectors_directory):
    load_validator("vector-index").validate(
        json.loads((vectors_directory / "index.json").read_text())
    )
    for message in {
        (*line, line["type"]): line for line in read_vector_lines(vectors_directory)
    }.values():
        load_validator("vector").validate(message)
    report = replay_files(sorted(vectors_directory.glob("*/*.jsonl")))
    assert (report.verdict, len({outcome.rules for outcome in report.outcomes})) == (
        "pass",
        len(standard_rule_sets()) + 1,  # and bomb=yes
    )


def find_vector_group(vector_id):
    """Return the name of the group of vectors, added together, that has `vector_id`."""
    rules, *_, last_segment = vector_id.split("/")
    if "/sheet/" in vector_id:
        return "sheets"
    if last_segment == "tie":
        return "tied games"
    later_options = ("rounds", "wizard-trump", "leader", "highest-bid", "only-jesters")
    return "later options" if any(option in rules for option in later_options) else "first"


def read_vector_group(directory, group):
    lines, is_selected = [], False
    for line in read_vector_lines(directory):
        is_selected = find_vector_group(line["id"]) == group if "id" in line else is_selected
        lines += [line] * is_selected
    return lines


def test_each_sheet_has_the_outcome_that_its_id_names(vectors_directory):
    states_by_id = {
        line["id"]: line["value"] for line in read_vector_group(vectors_directory, "sheets")
    }
    for name, winners, best_total in [
        ("winner/0", [0], 300),
        ("winner/3", [3], 300),
        ("winner/zero", [2], 0),
        ("winner/negative", [1], -150),
        ("tie/two", [1, 3], 300),
        ("tie/three", [0, 1, 2], 300),
        ("tie/zero", [0, 3], 0),
        ("tie/negative", [2, 3], -150),
        ("tie/all", [0, 1, 2, 3], -150),
    ]:
        final_state = states_by_id[f"classic/sheet/{name}"][-1]
        assert (final_state["winners"], max(final_state["totals"])) == (winners, best_total)
    for vector_id, states in states_by_id.items():
        refusal_count = sum("refused" in state for state in states)
        if "bid-limit" in vector_id and vector_id.endswith("balancing-bids"):
            assert refusal_count > 0
        else:
            assert refusal_count == ("/refused/" in vector_id), vector_id
    assert {f"classic/sheet/game/{count}" for count in range(2, 13)} <= set(states_by_id)


def test_classic_has_games_that_end_in_a_tie(vectors_directory):
    lines = read_vector_group(vectors_directory, "tied games")
    assert [line["winners"] for line in lines if line["type"] == "over"] == [[1, 3], [0, 2, 5]]
    assert all("game.tie" in line["clauses"] for line in lines if "id" in line)


@pytest.mark.parametrize(
    ("group", "digest"),
    [
        ("first", "1e6723c603369632"),
        ("later options", "33ca047b4ac960e6"),
        ("tied games", "5096a08c357416bc"),
        ("sheets", "43d42cd8d91fc480"),
    ],
)
def test_every_vector_keeps_its_id_and_its_content(vectors_directory, group, digest):
    """Compare with `digest`. Give vectors of a new release a new digest, and keep these ones."""
    lines = read_vector_group(vectors_directory, group)
    ids = [line["id"] for line in lines if "id" in line]
    assert len(ids) == len(set(ids))
    assert {clause for line in lines for clause in line.pop("clauses", ())} <= set(load_clauses())
    assert hashlib.sha256(json.dumps(lines, sort_keys=True).encode()).hexdigest()[:16] == digest


@pytest.mark.parametrize(
    ("index_text", "expected_text"),
    [("mine", "is not from an export"), ('{"format":2,"files":[]}', "format 2")],
)
def test_vectors_do_not_overwrite_other_files(tmp_path, index_text, expected_text):
    (tmp_path / "index.json").write_text(index_text)
    result = run_cli("vectors", tmp_path)
    assert (result.returncode, (tmp_path / "index.json").read_text()) == (2, index_text)
    assert expected_text in result.stderr
