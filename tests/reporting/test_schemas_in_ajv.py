"""Test that each schema compiles in Ajv's strict mode and accepts what the kit's reader accepts."""

import io
import json
import os
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from tests.support import ROOT, require_program
from wizard_rules import WizardError, standard_rule_sets
from wizard_rules.kit.commands.replay import replay_files
from wizard_rules.kit.config.settings import load_settings
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.decoding import Decoder
from wizard_rules.kit.protocol.records import read_records
from wizard_rules.kit.transport.engine import Engine

pytestmark = require_program("node")

RECORD_PATH = ROOT / "docs/examples/protocol/round.jsonl"
RULE_SETS = [
    *map(str, standard_rule_sets()),
    *("Classic, Bids = Hidden", "classic,", "whist", "", "classic,bids=shouted", "classic,ace=low"),
    *("jarvis,bid-limit=last-bidder", "classic,rounds=0", "classic jarvis"),
]
PLAY_MESSAGES = [
    {"type": "deal", "dealer": 0, "size": 1},
    {"type": "trump", "seat": 0},
    {"type": "dealt", "dealer": 2, "hands": [["2H"], ["AH"], ["Jester"]], "turned": None},
    {"type": "bid", "seat": 0, "offered": [0, 1], "sees": {"bids": [None, 0, 1]}},
    {"type": "card", "seat": 0, "offered": ["2H"]},
    {"type": "refused", "reason": "no"},
    {"type": "trick", "winner": 2},
    {"type": "trick", "credits": [0, 0, 1]},
    {"type": "scored", "points": [20, 20, 30]},
    {"type": "over", "winners": [2]},
    {"type": "error", "message": "it broke"},
    {"type": "chat", "text": "well played"},
]
HELLO = {"type": "hello", "protocol": 1, "rules": ["classic"], "players": [3], "can": ["score"]}
CLASSIC = {"protocol": 1, "rules": "classic"}
TRUMP_FIELDS = {"trump": "H", "turned": "7H"}
REQUESTS = [
    {"type": "play_game", **CLASSIC, "players": 3, "deals": "kit", "seed": 7},
    {"type": "play_round", **CLASSIC, "players": 6, "size": 10},
    {"type": "trick_winner", **CLASSIC, "cards": ["2H", "AH", "3H"], **TRUMP_FIELDS},
    {"type": "legal_cards", **CLASSIC, "players": 3, "hand": ["2H"], "trick": [], **TRUMP_FIELDS},
    {"type": "score", **CLASSIC, "bid": 1, "credits": 1},
]
EDGE_CASE_VALUES = [None, True, 0, 2, 2.0, 0.5, 11, -1, "", "1H", [], [2], ["1H"], [[]], {}]
KNOWN_FAILURE_TABLES = [
    *("{ reason = 'So.' }", "{ reason = '' }", "{ reason = 'So.', why = 'So.' }"),
    *(
        f"{{ reason = 'So.', only = {only} }}"
        for only in ("'miss: 13 or more'", "['miss: 13 or more']", "[]", "3")
    ),
    "{ only = 'miss: 13 or more' }",
]
SETTINGS = [
    *("", "format = 1", "format = 2", "format = 0", "colour = true", "seed = 3", "seed = '3'"),
    *("engine = 'a.py'", "command = 'a'", "engine = 'a.py'\ncommand = 'a'", "engine = 3"),
    *("effort = 'deep'", "Effort = 'Deep'", "effort = 'huge'", "rules = 'jarvis'", "rules = 3"),
    *("timeout = 0.5", "timeout = 0", "timeout = 86400", "timeout = 86401", "timeout = '1'"),
    *("house_rules = 'h.py'", "house-rules = 3", "known-gaps = 3", "known_gaps = 3"),
    *(f"rules = [{rules!r}]" for rules in RULE_SETS),
    *(
        f"[{table}]\n{key} = {reason}"
        for table in ("known-failures", "known_failures", "known-gaps")
        for key in ("'game.end'", "game.end")
        for reason in ("'We stop early.'", "' '", "3", *KNOWN_FAILURE_TABLES)
    ),
    *(f"[found-with]\n'game.end' = {{ {entry} }}" for entry in ("effort = 'deep'", "depth = 1")),
]


def validate_with_ajv(pairs):
    if not os.environ.get("WIZARD_AJV"):
        pytest.skip("WIZARD_AJV does not name a local copy of the npm package ajv")
    command = ["node", Path(__file__).with_name("ajv.cjs"), ROOT / "spec/schemas"]
    result = subprocess.run(command, input=json.dumps(pairs), capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def generate_variations(messages):
    """Yield each of `messages`, and copies with one field added, removed or changed."""
    for message in messages:
        yield from (message, message | {"note": 1})
        for name in message:
            yield {key: value for key, value in message.items() if key != name}
            # A schema cannot express that the reader rejects a misspelled `type` string.
            replacement_values = (
                value for value in EDGE_CASE_VALUES if name != "type" or not isinstance(value, str)
            )
            yield from (message | {name: value} for value in replacement_values)


def is_accepted(read_document, document):
    with suppress(WizardError):
        read_document(document)
        return True
    return False


def assert_agreement(name, documents, read_document, to_json=lambda document: document):
    kit_results = [is_accepted(read_document, document) for document in documents]
    ajv_results = validate_with_ajv([[name, to_json(document)] for document in documents])
    verdicts = zip(documents, kit_results, ajv_results, strict=True)
    assert [
        (document, f"kit: {kit_result}")
        for document, kit_result, ajv_result in verdicts
        if kit_result != ajv_result
    ] == []
    assert set(kit_results) == {True, False}


def test_the_engine_message_schema_agrees_with_the_decoder():
    def read_document(fields):
        message = Decoder(m.EngineMessage).decode(json.dumps(fields).encode())
        if isinstance(message, m.Hello):
            engine = SimpleNamespace(
                perform_handshake=lambda: message, restart_count=0, hang_count=0
            )
            engine.get_validated_hello = lambda: Engine.get_validated_hello(engine)
            Session.from_engine(engine)

    hello_messages = [HELLO | {"rules": [rules]} for rules in RULE_SETS]
    assert_agreement(
        "engine-message",
        [*generate_variations([HELLO, *PLAY_MESSAGES]), *hello_messages],
        read_document,
    )


def test_the_record_schema_agrees_with_the_reader():
    record_lines = RECORD_PATH.read_text("utf-8").splitlines()

    def read_document(fields):
        """Parse the message `fields` inside a record that is valid if the message is valid."""
        line, kind = json.dumps(fields), fields.get("type")
        if kind in m.PLAY_REQUEST_NAMES:
            lines = [line, *record_lines[1:]]
        elif kind in ("trick_winner", "legal_cards", "score"):
            lines = [line, '{"type":"answer","value":0}']
        else:
            lines = [*record_lines, line]
        list(read_records(io.BytesIO("\n".join(lines).encode())))

    values = {"trump": "H", "bid": 0, "card": "2H"}
    answered_questions = [
        message | {"value": values[message["type"]]}
        for message in PLAY_MESSAGES
        if message["type"] in values
    ]
    statements = [message for message in PLAY_MESSAGES if message["type"] not in values]
    documents = [
        *generate_variations([*REQUESTS, *statements]),
        # Whether a question may omit `value` depends on its position in the record.
        *(
            message
            for message in generate_variations(answered_questions)
            if message.get("value") is not None
        ),
        *(REQUESTS[0] | {"rules": rules} for rules in RULE_SETS),
        HELLO,
    ]
    assert_agreement("record", documents, read_document)


def test_the_settings_schema_agrees_with_the_loader(tmp_path):
    def read_document(text):
        (tmp_path / "wizard-rules.toml").write_text(text, "utf-8")
        load_settings(tmp_path / "wizard-rules.toml")

    assert_agreement("settings", SETTINGS, read_document, tomllib.loads)


def test_the_output_schemas_accept_valid_and_reject_invalid_documents(tmp_path):
    (tmp_path / "wrong.jsonl").write_text(json.dumps(REQUESTS[-1] | {"value": 0}))
    report = json.loads(msgspec.json.encode(replay_files([tmp_path / "wrong.jsonl"])))
    assert report["findings"]
    vector = REQUESTS[-1] | {"id": "score-1", "clauses": ["score.exact"], "value": 30}
    pairs = [
        (["report", report], ["report", report | {"format": 99}]),
        (["kit-message", REQUESTS[0]], ["kit-message", {"type": "chat"}]),
        (["vector", vector], ["vector", REQUESTS[-1]]),
        (
            ["vector-index", {"format": 1, "files": []}],
            ["vector-index", {"format": 2, "files": []}],
        ),
    ]
    assert validate_with_ajv([schema_case for pair in pairs for schema_case in pair]) == [
        True,
        False,
    ] * len(pairs)
