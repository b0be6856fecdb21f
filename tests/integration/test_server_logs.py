"""Test replay of a server's log that includes refused moves."""

import json

import pytest

from wizard_rules.kit.commands.replay import replay_files

REFUSED = {"type": "refused"}


def build_move(seat, kind, value):
    return {"type": "move", "seat": seat, "kind": kind, "value": value}


LOG = [
    {"type": "play_round", "protocol": 1, "rules": "classic", "players": 3, "size": 1},
    build_move(2, "trump", "spades"),
    {"type": "dealt", "dealer": 2, "hands": [["2S"], ["2H"], ["AH"]], "turned": "Wizard"},
    *(build_move(seat, "bid", 0) for seat in range(3)),
    *(build_move(seat, "card", card) for seat, card in enumerate(["2s", "2H", "AH"])),
    {"type": "trick", "winner": 0},
    {"type": "scored", "points": [-10, 20, 20]},
]


def replay_messages(tmp_path, messages):
    file = tmp_path / "log.jsonl"
    file.write_text("".join(json.dumps(message) + "\n" for message in messages))
    return replay_files([file])


def insert_messages(index, *messages):
    return [*LOG[:index], *messages, *LOG[index:]]


@pytest.mark.parametrize(
    ("index", "messages", "passed_clause"),
    [
        (1, [build_move(0, "bid", 1), REFUSED], "game.in-turn"),
        (1, [build_move(0, "trump", "H"), REFUSED], "game.in-turn"),
        (4, [build_move(0, "bid", 1), REFUSED, build_move(2, "bid", 0), REFUSED], "game.in-turn"),
        (
            4,
            [build_move(1, "bid", 5), REFUSED, build_move(0, "card", "2S"), REFUSED],
            "protocol.refusal",
        ),
        (
            6,
            [build_move(1, "card", "2H"), {"type": "shown", "seat": 1, "value": "no"}, REFUSED],
            "game.in-turn",
        ),
        (9, [build_move(0, "bid", 1), REFUSED], "game.in-turn"),
        (9, [{"type": "interlude", "name": "rejoin"}, {"type": "pause"}], "protocol.interlude"),
    ],
)
def test_refused_moves_and_interludes_are_no_finding(tmp_path, index, messages, passed_clause):
    report = replay_messages(tmp_path, insert_messages(index, *messages))
    assert (report.verdict, report.clauses[passed_clause]) == ("pass", "passed")
    assert report.clauses["trick.highest-trump"] == "passed"


@pytest.mark.parametrize(
    ("index", "messages", "clause"),
    [
        (4, [build_move(2, "bid", 1)], "game.in-turn"),
        (4, [build_move(0, "bid", 1)], "game.in-turn"),
        (6, [build_move(1, "card", "2H")], "game.in-turn"),
        (4, [build_move(1, "bid", 1), REFUSED], "bid.range"),
        (4, [build_move(1, "bid", "one")], "protocol.message"),
        (4, [build_move(7, "bid", 1)], "protocol.message"),
    ],
)
def test_an_invalid_message_is_reported_at_its_line(tmp_path, index, messages, clause):
    (finding,) = replay_messages(tmp_path, insert_messages(index, *messages)).findings
    assert (finding.clause, finding.line - index) in ((clause, 1), (clause, len(messages)))


def test_a_later_fault_keeps_its_own_clause(tmp_path):
    log = insert_messages(
        4, {"type": "interlude", "name": "reload"}, build_move(0, "bid", 1), REFUSED
    )
    (finding,) = replay_messages(
        tmp_path, [*log[:-1], {"type": "scored", "points": [0, 20, 20]}]
    ).findings
    assert finding.clause == "score.missed"


def test_hidden_bids_may_come_in_any_order(tmp_path):
    request = LOG[0] | {"rules": "classic,bids=hidden"}
    assert replay_messages(tmp_path, [request, *LOG[1:3], *LOG[5:2:-1], *LOG[6:]]).verdict == "pass"


def test_shown_messages_do_not_count_towards_the_request_message_limit(tmp_path):
    shown_messages = [{"type": "shown", "seat": 0, "value": 0}] * 25_000
    report = replay_messages(tmp_path, insert_messages(3, *shown_messages))
    assert (report.verdict, report.clauses["score.exact"]) == ("pass", "passed")
