"""Strays, interludes and paired runs detect server faults without false positives."""

import json
import time
from functools import partial
from uuid import uuid4

import pytest
from attrs import evolve

from tests.planted import shapes
from tests.planted.conforming_servers import (
    WithBots,
    WithClocksAndIds,
    WithNoDealer,
    WithNumberedCopies,
)
from tests.planted.engine import combine_faults
from tests.planted.faults import CATALOGUE, SERVER_CATALOGUE
from tests.planted.server import BlockingServer, Server
from tests.planted.shapes import GAME_LOOP, SERVER_CAPABILITIES, build_fault_shape
from tests.planted.verdict import find_discrepancy
from wizard_rules.kit.commands.replay import replay_files
from wizard_rules.kit.config.effort import Effort
from wizard_rules.rules.seats import get_left_seat

ROUND_SHAPE = evolve(
    GAME_LOOP.remove_capabilities("play_game").add_capabilities("play_round"), player_counts=(3, 6)
)
SERVER_SHAPE = ROUND_SHAPE.add_capabilities(SERVER_CAPABILITIES)
SERVER_CLAUSES = {"game.in-turn", "protocol.interlude", "protocol.refusal", "view.private-hands"}


# Probes get about the budget of a quick check, and ordinary play a tenth of that budget.
PROBE_EFFORT = Effort(
    900, "sample", extra_card_count=0, stray_ratio=3.0, interlude_ratio=4.0, paired_run_ratio=4.5
)
check_server = partial(shapes.check_planted_engine, efforts={"default": PROBE_EFFORT})


def list_clauses(findings):
    return [finding.clause for finding in findings]


@pytest.mark.parametrize("name", SERVER_CATALOGUE)
def test_server_fault_is_detected_and_reproducible(name, tmp_path):
    fault = SERVER_CATALOGUE[name]
    shape = build_fault_shape(
        fault, GAME_LOOP if "play_game" in fault.required_capabilities else ROUND_SHAPE
    )
    outcome = check_server(fault, shape, stop_at_first=True)
    assert find_discrepancy(fault, outcome) is None

    finding, path = outcome.findings[0], tmp_path / "case.jsonl"
    assert sum(message["type"] in ("move", "interlude") for message in finding.record) <= 1
    path.write_text("".join(json.dumps(message) + "\n" for message in finding.record))
    assert list_clauses(replay_files([path]).findings) == [finding.clause]
    case_token = finding.rerun.partition(" --case ")[2]
    assert list_clauses(check_server(fault, shape, case=case_token).findings) == [finding.clause]
    assert (
        finding.clause in check_server(BlockingServer, shape, fault.rules, case=case_token).passed
    )


def test_each_interlude_gets_finding_with_its_name_and_violated_clause():
    names = "ServerSavesTheTrickSorted", "ServerGivesTheTurnToWhoeverRejoins"
    findings = check_server(
        combine_faults(*map(SERVER_CATALOGUE.get, names)),
        ROUND_SHAPE.add_capabilities("interludes"),
    ).findings
    assert list_clauses(findings) == ["protocol.interlude"] * 2
    rejoin_finding, reload_finding = sorted(findings, key=lambda finding: finding.summary)
    assert "`rejoin`" in rejoin_finding.summary
    assert "`reload`" in reload_finding.summary
    assert dict(reload_finding.facts)["then breaks"].startswith(("trick.", "play.", "deck."))


@pytest.mark.parametrize("name", ["AceIsLow", "SuitAfterLedWizard"])
def test_game_loop_fault_is_not_attributed_to_probe(name):
    fault = CATALOGUE[name]
    assert list_clauses(check_server(combine_faults(Server, fault), SERVER_SHAPE).findings) == [
        fault.clause
    ]


def test_engine_without_server_capabilities_gets_no_probes_or_gaps():
    outcome = check_server(Server, ROUND_SHAPE)
    assert not {"strays", "interludes", "twin rounds"} & set(outcome.cases)
    assert set(outcome.unexercised) - set(outcome.gaps) >= SERVER_CLAUSES


@pytest.mark.parametrize(
    ("server", "rules", "shape"),
    [
        (WithClocksAndIds, "classic", SERVER_SHAPE),
        (WithNumberedCopies, "classic", SERVER_SHAPE.remove_capabilities("strays interludes")),
        (WithBots, "classic", SERVER_SHAPE),
        (Server, "classic,bids=hidden", evolve(SERVER_SHAPE, dealer_mode="random")),
        (
            Server,
            "jarvis,bids=delayed,first-round=clairvoyant",
            SERVER_SHAPE.remove_capabilities("trick"),
        ),
        (
            Server,
            "classic,bid-limit=canadian",
            evolve(GAME_LOOP.add_capabilities(SERVER_CAPABILITIES), player_counts=(6,)),
        ),
        (WithNoDealer, "jarvis", SERVER_SHAPE),
    ],
)
def test_conforming_server_passes(server, rules, shape):
    outcome = check_server(server, shape, rules)
    assert not outcome.findings
    assert not outcome.incomplete
    assert (SERVER_CLAUSES if "strays" in shape.capabilities else {"view.private-hands"}) <= set(
        outcome.passed
    )


def test_leak_is_detected_despite_timestamps_and_ids():
    class LeaksHands(WithClocksAndIds):
        def build_seat_message(self, game, seat):
            hands = dict(zip(self.player_ids, game.hands, strict=True))
            return super().build_seat_message(game, seat) | {"debug": f"{time.time()} {hands}"}

    findings = check_server(LeaksHands, ROUND_SHAPE.add_capabilities("shows")).findings
    assert dict(findings[0].facts)["path"].startswith("value.debug")


def test_views_are_untested_without_deterministic_content():
    class OnlyIds(Server):
        def build_seat_message(self, game, seat):
            return uuid4().hex

    assert (
        "view.private-hands"
        in check_server(OnlyIds, ROUND_SHAPE.add_capabilities("shows")).unexercised
    )


def test_bot_moves_are_validated_but_do_not_test_enforcement():
    class AllBots(WithBots):
        def is_bot(self, seat):
            return True

    class Revoking(AllBots):
        def get_legal_cards(self, game):
            return game.hands[game.seat]

        def choose_bot_move(self, table, seat, kind, moves):
            return super().choose_bot_move(
                table, seat, kind, self.current_hand if kind == "card" else moves
            )

        def play_turn(self, table, game):
            self.current_hand = game.hands[game.seat]
            return super().play_turn(table, game)

    outcome = check_server(AllBots, SERVER_SHAPE.add_capabilities("refuse"))
    assert not outcome.findings
    assert "trick.highest-led" in outcome.passed
    assert {"play.follow-suit", "bid.range", "view.private-hands"} <= set(outcome.unexercised)
    assert "play.follow-suit" in list_clauses(check_server(Revoking, ROUND_SHAPE).findings)


@pytest.mark.parametrize("rules", ["classic,bid-limit=canadian", "classic,bids=hidden", "jarvis"])
def test_missing_dealer_and_turned_card_are_reported_as_gaps(rules):
    shape = evolve(
        GAME_LOOP.remove_capabilities("kit_deals").add_capabilities("own_deals"),
        player_counts=(5,),
        dealer_mode="random",
    )
    outcome = check_server(WithNoDealer, shape, rules)
    assert not outcome.findings
    assert outcome.gaps["deal.passes-left"] == "it takes `dealer` in `dealt`"
    assert outcome.gaps["deal.turn-card"] == "it takes `turned` in `dealt`"
    if rules != "jarvis":
        assert "trick.highest-trump" in outcome.passed
        assert {"bid.order", "play.first-lead", "trump.turned-suit"} <= set(outcome.gaps)


def test_first_bidder_must_lead_when_dealer_is_unreported():
    class LeadsLate(WithNoDealer):
        def get_next_player(self, game):
            is_first = not game.trick and not any(game.credits)
            return get_left_seat(game.seat, len(game.hands)) if is_first else game.seat

    (finding,) = check_server(LeadsLate, ROUND_SHAPE).findings
    assert finding.clause == "play.first-lead"
    assert "bid first" in finding.summary


def test_single_rounds_are_not_counted_as_one_round_games():
    class ThirteenRounds(CATALOGUE["SuitAfterLedWizard"]):
        def hand_sizes(self, rules, player_count):
            return range(1, 14)

    shape = evolve(GAME_LOOP.add_capabilities("play_round"), player_counts=(3,))
    assert check_server(ThirteenRounds, shape).suggested_rules == "classic,rounds=13"
