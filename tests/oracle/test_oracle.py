"""Tests that the oracle maps small records to violations with typed mismatches."""

import json
import pickle

import pytest

from wizard_rules import parse_rules
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.oracle.records import check_record
from wizard_rules.kit.protocol.decoding import RecordDecoder

HANDS = [["2H"], ["AH"], ["3C"]]
ONE_CARD_ROUND = {
    "request": {"type": "play_round", "rules": "classic", "players": 3, "size": 1},
    "dealt": {"type": "dealt", "dealer": 2, "hands": HANDS, "turned": "5S", "trump": "S"},
    "bid_0": {"type": "bid", "seat": 0, "value": 0},
    "bid_1": {"type": "bid", "seat": 1, "value": 1},
    "bid_2": {"type": "bid", "seat": 2, "value": 1},
    "card_0": {"type": "card", "seat": 0, "value": "2H"},
    "card_1": {"type": "card", "seat": 1, "value": "AH"},
    "card_2": {"type": "card", "seat": 2, "value": "3C"},
    "trick": {"type": "trick", "winner": 1},
    "scored": {"type": "scored", "credits": [0, 1, 0], "points": [20, 30, -10]},
    "done": {"type": "done"},
}
TRICK_CARDS = ("2H", "AH", "3C")
ERROR_MESSAGE = {"type": "error", "message": "KeyError: 3\n  in play"}


def build_round(last_key="done", *extra_messages, **overrides):
    """Return `ONE_CARD_ROUND` up to `last_key` with `overrides`, followed by `extra_messages`."""
    keys = list(ONE_CARD_ROUND)
    keys = keys[: keys.index(last_key) + 1]
    return [*(ONE_CARD_ROUND[key] | overrides.get(key, {}) for key in keys), *extra_messages]


def build_question(question_type, answer, **fields):
    question = {"type": question_type, "rules": "classic", **fields}
    return [question, {"type": "answer", "value": answer}]


def find_violations(messages):
    record = [RecordDecoder().decode(json.dumps(message).encode()) for message in messages]
    return check_record(record, parse_rules("classic"))


# Each case has the messages, and the first violation's clause, message index and mismatch.
CASES = {
    "points": (
        build_question("score", 20, bid=1, credits=1),
        ("score.exact", 1, mm.ScoreMismatch(1, 1, expected_points=30, actual_points=20)),
    ),
    "revoke": (
        build_question(
            "legal_cards",
            ["2H", "3C"],
            players=3,
            hand=["2H", "3C"],
            trick=["AH"],
            turned="5S",
            trump="S",
        ),
        (
            "play.follow-suit",
            1,
            mm.CardMismatch(
                "answers", None, ("2H", "3C"), ("AH",), ("2H",), ("2H", "3C"), ("3C",), ()
            ),
        ),
    ),
    "hand count": (
        build_round("dealt", dealt={"hands": [*HANDS, ["4C"]]}),
        ("game.players", 1, mm.HandCountMismatch(expected_count=3, actual_count=4)),
    ),
    "hand size": (
        build_round("dealt", request={"size": 2}),
        ("deal.equal-hands", 1, mm.HandSizeMismatch(expected_size=2, actual_size=1)),
    ),
    "trump": (
        build_round("dealt", dealt={"trump": "H"}),
        ("trump.turned-suit", 1, mm.TrumpMismatch("5S", None, "S", "H")),
    ),
    "trump not chosen": (
        build_round("dealt", dealt={"turned": "Wizard"}),
        ("trump.wizard-turned", 1, mm.MissingTrumpChoice("Wizard", True, "S")),
    ),
    "offered bids": (
        build_round(bid_0={"offered": [0]}),
        ("bid.range", 2, mm.BidMismatch("offers", 0, 1, (None,) * 3, None, (0, 1), (0,), (1,))),
    ),
    "bid order": (
        build_round("bid_0", bid_0={"seat": 1}),
        ("bid.order", 2, mm.BidderMismatch(0, 1, mm.TurnOrigin(2, "deal"))),
    ),
    "seat out of range": (
        build_round(bid_1={"seat": 3}),
        ("bid.order", 3, mm.SeatOutOfRange("bid", "seat", 3, 3, expected_seat=1)),
    ),
    "visible hand": (
        build_round(bid_0={"sees": {"hands": [["2H"], ["AH"], None]}}),
        (
            "view.first-round",
            2,
            mm.HandViewMismatch(0, 1, (("2H",), None, None), (("2H",), ("AH",), ())),
        ),
    ),
    "trick winner": (
        build_round("trick", trick={"winner": 0}),
        ("deck.rank-order", 8, mm.TrickMismatch(TRICK_CARDS, 0, 3, (0, 1, 0), (1, 0, 0))),
    ),
    "round credits": (
        build_round(scored={"credits": [0, 2, 0]}),
        ("score.credits", 9, mm.RoundCreditsMismatch((0, 1, 0), (0, 2, 0), None, False)),
    ),
    "round points": (
        build_round(scored={"points": [20, 30, 0]}),
        ("score.missed", 9, mm.ScoreMismatch(1, 0, -10, 0, seat=2)),
    ),
    "totals": (
        build_round(scored={"totals": [20, 30, 0]}),
        (
            "score.totals",
            9,
            mm.TotalsMismatch((0, 0, 0), (20, 30, -10), (20, 30, -10), (20, 30, 0)),
        ),
    ),
    "unprompted refusal": (
        build_round("dealt", {"type": "refused"}),
        ("protocol.sequence", 2, mm.SequenceError("unprompted_refusal")),
    ),
    "crash": (
        build_round("dealt", ERROR_MESSAGE),
        ("protocol.crash", 2, mm.DuringRound(mm.EngineError("KeyError: 3"), (), 0, ("2H",))),
    ),
    "crash on an illegal answer": (
        build_round("bid_0", ERROR_MESSAGE, bid_0={"value": 5}),
        (
            "protocol.refusal",
            2,
            mm.OnIllegalAnswer(mm.DuringRound(mm.EngineError("KeyError: 3"), (), 0, ("2H",)), 5),
        ),
    ),
}


@pytest.mark.parametrize(
    "messages",
    [build_round(), build_question("score", 30, bid=1, credits=1)],
    ids=["round", "question"],
)
def test_a_correct_record_has_no_violations(messages):
    assert find_violations(messages) == []


@pytest.mark.parametrize(("messages", "expected"), CASES.values(), ids=CASES)
def test_a_record_yields_its_mismatch(messages, expected):
    violation = find_violations(messages)[0]
    assert (violation.candidate_clauses[0], violation.message_index, violation.mismatch) == expected


@pytest.mark.parametrize("case_name", CASES)
def test_a_violation_can_be_pickled(case_name):
    violations = find_violations(CASES[case_name][0])
    assert pickle.loads(pickle.dumps(violations)) == violations


@pytest.mark.parametrize(
    ("case_name", "expected_summary", "expected_rows"),
    [
        (
            "points",
            "A bid of 1 with 1 earned scores 20, not 30.",
            {"bid": "1", "earned": "1", "rules give": "30", "engine gives": "20"},
        ),
        (
            "seat out of range",
            "`bid` has seat 3, but seats are 0 to 2. It is the turn of seat 1.",
            {},
        ),
        (
            "crash on an illegal answer",
            "The illegal answer 5 is not refused. The engine failed: KeyError: 3",
            {"seat 0 holds": "2H"},
        ),
    ],
)
def test_the_text_is_rendered_from_the_mismatch(case_name, expected_summary, expected_rows):
    violation = find_violations(CASES[case_name][0])[0]
    assert (violation.summary, dict(violation.detail_rows)) == (expected_summary, expected_rows)
