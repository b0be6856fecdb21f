"""Test that diagrams mark the expected and actual values, and that records have playback frames."""

import json
import re

import pytest

from tests.reporting.findings import generate_finding
from tests.support import ROOT, SHARED_DIRECTORY, requires_shared_data
from wizard_rules import parse_rules
from wizard_rules.clauses.diagram import render_diagram
from wizard_rules.kit.commands.replay import replay_files
from wizard_rules.kit.protocol.records import read_record_file
from wizard_rules.kit.reporting.frames import build_frames
from wizard_rules.kit.reporting.page import build_finding_frames

ROUND_REQUEST = {"type": "play_round", "protocol": 1, "rules": "classic", "players": 3, "size": 2}
HANDS = [["2H", "Wizard"], ["AH", "3C"], ["4H", "5C"]]
DEALT = {"type": "dealt", "dealer": 2, "hands": HANDS, "turned": "9S"}


def build_moves(kind, first_seat, *values):
    return [
        {"type": kind, "seat": (first_seat + seat_offset) % 3, "value": value}
        for seat_offset, value in enumerate(values)
    ]


RECORD_AFTER_BIDS = [ROUND_REQUEST, DEALT, *build_moves("bid", 0, 1, 1, 0)]
RECORD_AFTER_FIRST_TRICK = [*RECORD_AFTER_BIDS, *build_moves("card", 0, "2H", "AH", "4H")]
RECORD_AFTER_PLAY = [*RECORD_AFTER_FIRST_TRICK, *build_moves("card", 1, "3C", "5C", "Wizard")]
QUESTION_FIELDS = {"protocol": 1, "rules": "classic", "trump": "S", "turned": "9S"}


def extract_marked_values(finding):
    """Return the ticked values and the crossed values in the diagram of `finding`, as strings."""
    frames, fault_index = build_finding_frames(finding, parse_rules(finding.rules))
    diagram = frames[fault_index].scene
    html = render_diagram(diagram)
    for kind in ("ticked", "crossed"):  # Each mark is in the diagram and in the legend.
        assert len(re.findall(f'wr-{kind}[^"]*" data-place', html)) == len(
            diagram.marks[kind].addresses
        )
        assert f'<span class="wr-mark wr-{kind}">' in html
    assert "Seat 0" in html

    def get_element_value(address):
        match address:
            case ("hand", seat, index):
                return diagram.hands[seat][index]
            case ("trick", index):
                return diagram.trick[index][1]
            case ("aside", row_index, index):
                return diagram.extra_rows[row_index][1][index]
            case ("aside", row_index):
                return " ".join(map(str, diagram.extra_rows[row_index][1]))
            case ("pad", entry_index, column, seat):
                return f"{column} {getattr(diagram.score_pad[entry_index], column)[seat]}"
        return " ".join(map(str, address))

    return tuple(
        ", ".join(map(str, map(get_element_value, marks.addresses)))
        for marks in (diagram.ticked_marks, diagram.crossed_marks)
    )


def replay_findings(directory, record):
    (file := directory / "game.jsonl").write_text("\n".join(map(json.dumps, record)))
    return replay_files([file]).findings


def build_card_message(seat, value, **extra_fields):
    return {"type": "card", "seat": seat, "value": value, **extra_fields}


def build_card_move(message_type, seat, value):
    return {"type": message_type, "kind": "card", "seat": seat, "value": value}


PAIRED_RUN_DIFFERENCE = {"changed": "hand", "where": "[0]", "here": 4, "there": 5}
REFUSED = {"type": "refused"}
WIZARD_TURNED = DEALT | {"turned": "Wizard"}


@pytest.mark.parametrize(
    ("record", "expected_marks", "engine_marks"),
    [
        (
            [
                *RECORD_AFTER_BIDS,
                build_card_message(0, "2H"),
                build_card_message(1, "AH", offered=["AH", "3C"]),
            ],
            "AH",
            "3C",
        ),
        ([*RECORD_AFTER_BIDS, build_card_message(0, "2H", offered=["2H"])], "2H, Wizard", "Wizard"),
        (
            [
                *RECORD_AFTER_BIDS,
                build_card_message(0, "2H"),
                build_card_message(1, "3C"),
                build_card_message(2, "4H"),
            ],
            "AH",
            "3C",
        ),
        (
            [*RECORD_AFTER_BIDS, build_card_message(0, "KD"), build_card_message(1, "AH")],
            "2H, Wizard",
            "KD",
        ),
        (
            [
                *RECORD_AFTER_BIDS,
                build_card_message(0, "2H"),
                REFUSED,
                build_card_message(0, "Wizard"),
            ],
            "2H, Wizard",
            "2H",
        ),
        ([ROUND_REQUEST, DEALT, *build_moves("bid", 0, 3, 0)], "0, 1, 2", "3"),
        ([ROUND_REQUEST, DEALT, *build_moves("bid", 2, 0)], "seat 0", "seat 2"),
        ([*RECORD_AFTER_FIRST_TRICK, {"type": "trick", "winner": 2}], "AH", "4H"),
        ([*RECORD_AFTER_FIRST_TRICK, {"type": "trick", "winner": None}], "0 1 0", "0 0 0"),
        (
            [*RECORD_AFTER_PLAY, {"type": "scored", "points": [30, 30, 25]}],
            "points 20",
            "points 25",
        ),
        ([ROUND_REQUEST, DEALT | {"trump": "H"}], "S", "H"),
        ([ROUND_REQUEST, WIZARD_TURNED | {"trump": None}], "the dealer's choice", "none"),
        (
            [ROUND_REQUEST, {"type": "trump", "seat": 0, "value": "H"}, WIZARD_TURNED],
            "seat 2",
            "seat 0",
        ),
        ([ROUND_REQUEST, {"type": "trump", "value": "H"}, DEALT], "S", "a choice"),
        ([ROUND_REQUEST, DEALT | {"turned": "AH"}], "AH", "AH, turned"),
        ([ROUND_REQUEST, DEALT | {"turned": None}], "the next card", "none"),
        ([ROUND_REQUEST, DEALT | {"hands": [*HANDS[:2], ["4H"]]}], "2 2 2", "2 2 1"),
        ([ROUND_REQUEST, DEALT | {"hands": HANDS[:2]}], "2 2 2", "2 2"),
        (
            [*RECORD_AFTER_BIDS, build_card_message(0, "2H", sees={"hands": HANDS})],
            "2H Wizard",
            "2H Wizard AH 3C 4H 5C",
        ),
        (
            [*RECORD_AFTER_BIDS, build_card_message(0, "2H", sees={"bids": [1, 1, None]})],
            "1 1 0",
            "1 1 None",
        ),
        (
            [*RECORD_AFTER_BIDS, build_card_move("move", 2, "4H"), build_card_message(0, "2H")],
            "refused",
            "taken",
        ),
        (
            [
                *RECORD_AFTER_BIDS,
                build_card_move("moved", 0, "2H"),
                build_card_move("moved", 1, "3C"),
                build_card_message(2, "4H"),
            ],
            "AH",
            "3C",
        ),
        (
            [
                *RECORD_AFTER_BIDS,
                {"type": "shown", "seat": 0, "value": [4], "twin": PAIRED_RUN_DIFFERENCE},
            ],
            "4",
            "5",
        ),
        (
            [
                *RECORD_AFTER_BIDS,
                build_card_message(0, None),
                {"type": "interlude", "name": "undo"},
                build_card_message(1, "AH"),
            ],
            "seat 0",
            "seat 1",
        ),
        ([*RECORD_AFTER_BIDS, {"type": "error", "message": "oh"}], "No crash", "fails"),
        ([ROUND_REQUEST, *build_moves("bid", 0, 0)], "Messages in order", "sends “bid”"),
        (
            [{"type": "trick_winner", "cards": ["2H", "AH", "2S"], "value": 1, **QUESTION_FIELDS}],
            "2S",
            "AH",
        ),
        ([{"type": "score", "bid": 1, "credits": 1, "value": 10, **QUESTION_FIELDS}], "30", "10"),
    ],
)
def test_the_marks_are_on_the_two_answers(tmp_path, record, expected_marks, engine_marks):
    assert extract_marked_values(replay_findings(tmp_path, record)[0]) == (
        expected_marks,
        engine_marks,
    )


@pytest.mark.parametrize(
    ("fault_name", "shape_name"),
    [
        ("SuitAfterLedWizard", "rounds"),
        ("SuitAfterLedWizard", "refusals"),
        ("FreeAfterLedJester", "questions"),
        ("WholeHandCannotBeBid", "rounds"),
        ("LastWizardWins", "rounds"),
        ("LastJesterWins", "no trick messages"),
        ("WizardIsNeverDoubled", "rounds"),
        ("JesterNegatesAWizard", "questions"),
        ("PlayGoesAnticlockwise", "rounds"),
        ("SameSeatAlwaysLeads", "rounds"),
        ("DealPassesRight", "games"),
        ("DeckHasSixtyFourCards", "rounds"),
        ("KitsHandsStartFromTheDealer", "rounds"),
        ("ChosenDiamondsBecomeHearts", "rounds"),
        ("AcceptsAnyTrump", "rounds"),
        ("RefusedCardCostsTheTurn", "rounds"),
        ("BonusIsTen", "rounds"),
        ("TotalsStopAtZero", "games"),
        ("EveryHandIsShown", "rounds"),
        ("GameStopsAtFifteenRounds", "games"),
        ("LowestTotalWins", "games"),
    ],
)
def test_a_planted_fault_is_drawn_with_two_answers_that_differ(fault_name, shape_name):
    expected_marks, engine_marks = extract_marked_values(generate_finding(fault_name, shape_name))
    assert expected_marks != engine_marks or fault_name in ("LastWizardWins", "LastJesterWins")
    assert not engine_marks.startswith("sends"), "only a fault of the protocol is drawn in general"


def read_frames(directory, record):
    (file := directory / "game.jsonl").write_text("\n".join(map(json.dumps, record)))
    ((rules, messages, _),) = read_record_file(file)
    return build_frames(messages, rules)


def test_each_frame_shows_the_table_state_after_its_move(tmp_path):
    frames = read_frames(tmp_path, [*RECORD_AFTER_PLAY, {"type": "scored"}])
    assert [frame.scene.bids for frame in frames[2:4]] == [(1, None, None), (1, 1, None)]
    lead, complete_trick, next_lead = frames[5].scene, frames[7].scene, frames[8].scene
    assert (lead.trick, lead.hands[0], lead.seat_to_move) == (((0, "2H"),), ("Wizard",), 1)
    assert (
        len(complete_trick.trick),
        complete_trick.ticked_marks.addresses,
        complete_trick.seat_to_move,
    ) == (
        3,
        [("trick", 1)],
        1,
    )
    assert (next_lead.trick, next_lead.credits) == (((1, "3C"),), (0, 1, 0))
    assert frames[-1].scene.score_pad[0].totals == (30, 30, 20)


def test_auto_played_cards_have_frames(tmp_path):
    frames = read_frames(
        tmp_path, [*RECORD_AFTER_FIRST_TRICK, {"type": "scored", "credits": [1, 1, 0]}]
    )
    assert [frame.caption for frame in frames[-3:]] == [
        "Seat 2 plays 5C without being asked.",
        "Seat 0 plays Wizard without being asked.",
        "The round is scored.",
    ]


def test_an_engines_own_move_has_a_frame_and_an_inferred_dealer_is_not_shown(tmp_path):
    dealt = {"type": "dealt", "hands": HANDS, "trump": "S"}
    *_, last_frame = read_frames(
        tmp_path, [ROUND_REQUEST, dealt, *RECORD_AFTER_BIDS[2:], build_card_move("moved", 0, "2H")]
    )
    assert last_frame.caption == "The engine itself plays 2H for seat 0."
    assert (last_frame.scene.trick, last_frame.scene.dealer, last_frame.scene.turned) == (
        ((0, "2H"),),
        None,
        ...,
    )


def test_an_unknown_message_has_a_frame_with_an_unchanged_diagram():
    ((rules, record, _),) = read_record_file(ROOT / "docs/examples/protocol/round.jsonl")
    frames = build_frames([*record[:3], {"type": "chat", "text": "hi"}, *record[3:]], rules)
    assert frames[3].caption == 'Next comes {"type":"chat","text":"hi"}.'
    assert frames[3].scene == frames[2].scene
    assert frames[-1].scene == build_frames(record, rules)[-1].scene


@requires_shared_data
def test_every_logged_game_of_a_real_engine_has_a_frame_for_each_message():
    files = sorted((SHARED_DIRECTORY / "real-games").glob("*.jsonl"))
    assert files
    for file in files:
        for rules, record, _ in read_record_file(file):
            frame_messages = [frame.entry for frame in build_frames(record, rules) if frame.entry]
            assert list(map(id, frame_messages)) == list(map(id, record))
