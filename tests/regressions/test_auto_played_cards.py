"""Test that an engine may play a card without asking only if it is the seat's only legal card."""

import json

import pytest

from tests.forked import run_with_report
from tests.planted.engine import Planted, combine_faults, get_current_hand
from tests.planted.faults import CATALOGUE
from tests.planted.shapes import GAME_LOOP, check_planted_engine, create_local_engine
from tests.planted.verdict import get_hand_size
from tests.support import list_finding_clauses
from wizard_rules import parse_rules
from wizard_rules.kit.analysis.finding_fields import convert_record_to_json
from wizard_rules.kit.execution.execute import execute_scenario
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.protocol.messages import PlayGame


class PlaysEveryForcedCard(Planted):
    def should_auto_play(self, game):
        return len(set(self.legal_moves(game))) == 1

    def play_turn(self, table, game):
        if game.round.stage == "card" and self.should_auto_play(game):
            table.card = lambda seat, offered, sees: offered[0]
        next_game = super().play_turn(table, game)
        vars(table).pop("card", None)
        return next_game


class PlaysTheLastCard(PlaysEveryForcedCard):
    def should_auto_play(self, game):
        return len(get_current_hand(game)) == 1


class PlaysOnlyForLeaders(PlaysEveryForcedCard):
    def should_auto_play(self, game):
        return not game.trick and len(game.moves) == 1


class PlaysOnlyForFollowers(PlaysEveryForcedCard):
    def should_auto_play(self, game):
        return game.trick and len(game.moves) == 1


class PlaysTheFirstOfTwo(PlaysEveryForcedCard):
    def should_auto_play(self, game):
        return len(game.moves) == 1 or (len(game.trick) == 1 and len(game.moves) == 2)


MINIMAL_SHAPE = GAME_LOOP.remove_capabilities("trick offered")
SINGLE_ROUND_SHAPE = GAME_LOOP.remove_capabilities("play_game").add_capabilities("play_round")


@pytest.mark.parametrize(
    ("engine", "rules", "shape"),
    [
        (PlaysEveryForcedCard, "classic", GAME_LOOP.add_capabilities("sees refuse")),
        (PlaysEveryForcedCard, "classic", GAME_LOOP.remove_capabilities("trick")),
        (PlaysEveryForcedCard, "classic", MINIMAL_SHAPE.add_capabilities("refuse")),
        (PlaysEveryForcedCard, "jarvis,wizard-forced=yes", MINIMAL_SHAPE),
        (PlaysTheLastCard, "classic", MINIMAL_SHAPE.add_capabilities("own_deals")),
        (PlaysOnlyForLeaders, "jarvis", SINGLE_ROUND_SHAPE.remove_capabilities("trick")),
        (PlaysOnlyForFollowers, "classic", MINIMAL_SHAPE),
    ],
)
def test_an_engine_that_auto_plays_forced_cards_conforms(engine, rules, shape):
    outcome = check_planted_engine(engine, shape, rules, effort="quick")
    assert not outcome.findings
    assert {"game.stages", "play.clockwise"} <= set(outcome.passed)


@pytest.mark.parametrize("shape", [GAME_LOOP, MINIMAL_SHAPE])
def test_skipping_a_seat_that_has_a_choice_is_a_finding(shape):
    findings = check_planted_engine(
        PlaysTheFirstOfTwo, shape, effort="quick", tolerated_clauses=()
    ).findings
    assert (
        "is not asked"
        in {finding.clause: finding for finding in findings}["play.held-card"].summary
    )


@pytest.mark.parametrize("fault_name", ["LastWizardWins", "SuitAfterLedWizard", "BonusIsTen"])
def test_faults_of_an_auto_playing_engine_are_found_and_shrunk(fault_name):
    engine = combine_faults(PlaysEveryForcedCard, CATALOGUE[fault_name])
    (finding,) = check_planted_engine(
        engine, SINGLE_ROUND_SHAPE, effort="quick", tolerated_clauses=()
    ).findings
    assert finding.clause == CATALOGUE[fault_name].clause
    assert get_hand_size(finding) <= 3  # With fewer cards, the engine may never ask.


def replay_messages(directory, messages):
    (directory / "game.jsonl").write_text(
        "".join(json.dumps(message) + "\n" for message in messages)
    )
    return run_with_report(directory, "replay", "game.jsonl")[1]


@pytest.mark.parametrize("shape", [GAME_LOOP, MINIMAL_SHAPE])
def test_the_record_of_an_auto_playing_engine_conforms(shape, tmp_path):
    request = PlayGame(rules="classic", players=3, deals="kit", seed=1, protocol=1)
    session = Session.from_engine(create_local_engine(PlaysEveryForcedCard, shape))
    record = convert_record_to_json(
        execute_scenario(session, Scenario(request), parse_rules("classic")).record
    )
    assert sum(message["type"] == "card" for message in record) < 3 * sum(range(21)) - 60
    report = replay_messages(tmp_path, record)
    assert not report["findings"]
    assert report["clauses"]["trick.highest-trump"] == "passed"


def build_round_record(hands, *later_messages):
    return [
        {
            "type": "play_round",
            "protocol": 1,
            "rules": "classic",
            "players": 3,
            "size": len(hands[0]),
        },
        {"type": "dealt", "dealer": 2, "hands": hands, "turned": "7S", "trump": "S"},
        *({"type": "bid", "seat": seat, "value": 0} for seat in range(3)),
        *later_messages,
    ]


def test_a_question_that_was_never_asked_exercises_nothing(tmp_path):
    record = build_round_record([["2H"], ["AH"], ["3C"]], {"type": "scored", "credits": [0, 1, 0]})
    report = replay_messages(tmp_path, record)
    assert not report["findings"]
    assert report["clauses"]["trick.highest-led"] == "passed"
    for clause in ("play.first-lead", "play.clockwise", "play.follow-suit", "play.void"):
        assert report["clauses"][clause] == "unexercised"


def test_a_record_that_skips_a_choice_does_not_pass(tmp_path):
    hands = [["2H", "2C"], ["AH", "KH"], ["3C", "4C"]]
    cards = [{"type": "card", "seat": 0, "value": "2H"}, {"type": "card", "seat": 2, "value": "3C"}]
    assert list_finding_clauses(replay_messages(tmp_path, build_round_record(hands, *cards))) == [
        "play.clockwise"
    ]
