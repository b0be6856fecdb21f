"""Leaks are found in the engine's own deals and on every channel, and look-alikes are not."""

import json
from functools import partial

import pytest
from attrs import evolve

from tests.planted.conforming_servers import (
    WithEveryViewFeature,
    WithNoDealer,
    WithShrewdBots,
    combine_features,
)
from tests.planted.faults import leaks
from tests.planted.faults.leaks import OWN_DEAL_LEAKS
from tests.planted.hosting import check_directory, write_planted_adapter
from tests.planted.leak_checks import build_leak_efforts
from tests.planted.server import Server
from tests.planted.shapes import GAME_LOOP, build_fault_shape, check_planted_engine
from tests.planted.verdict import find_discrepancy
from wizard_rules import DECK
from wizard_rules.kit.commands.replay import replay_files

OWN_DEALS = GAME_LOOP.remove_capabilities("kit_deals").add_capabilities("own_deals shows")
check_server = partial(check_planted_engine, efforts=build_leak_efforts("quick"))


@pytest.mark.parametrize(
    "name", [name for name, fault in OWN_DEAL_LEAKS.items() if not fault.needs_sample]
)
def test_a_leak_is_found_without_kit_deals(name, tmp_path):
    fault = OWN_DEAL_LEAKS[name]
    outcome = check_server(fault, evolve(build_fault_shape(fault), player_counts=(4, 6)))
    assert find_discrepancy(fault, outcome) is None
    (finding,) = outcome.findings
    facts = dict(finding.facts)
    assert facts["path"].startswith(("value.more", "value.state"))
    assert {"message", "reveals"} <= set(facts)
    (path := tmp_path / "case.jsonl").write_text("\n".join(map(json.dumps, finding.record)))
    assert [replayed.clause for replayed in replay_files([path]).findings] == [finding.clause]


@pytest.mark.parametrize(
    "name", [name for name, fault in OWN_DEAL_LEAKS.items() if fault.needs_sample]
)
def test_a_faint_leak_is_found_in_the_sample_of_aborted_deals(name, tmp_path):
    write_planted_adapter(tmp_path, OWN_DEAL_LEAKS[name])
    efforts = {"default": evolve(build_leak_efforts("quick")["default"], sampled_hand_count=1800)}
    findings = check_directory(tmp_path, efforts=efforts).findings
    assert [finding.clause for finding in findings] == ["view.private-hands"]


def test_a_prediction_names_a_card_that_the_holder_was_dealt():
    (finding,) = check_server(leaks.SendsOtherHandsAsNumbers, OWN_DEALS).findings
    (evidence,) = [line["discloses"] for line in finding.record if "discloses" in line]
    dealt = [line for line in finding.record if line["type"] == "dealt"][-1]
    card = DECK[int(evidence["part"]) - 1000]
    assert card in dealt["hands"][evidence["holder"]]
    assert dict(finding.facts)["reveals"] == f"seat {evidence['holder']} holds {card}"


def test_the_case_of_a_leaked_seed_fails_again_and_passes_once_it_is_fixed():
    (finding,) = check_server(leaks.SendsTheSeed, OWN_DEALS).findings
    (repeated,) = check_server(leaks.SendsTheSeed, OWN_DEALS, case=finding.case).findings
    assert dict(repeated.facts)["reveals"] == "the seed"
    assert check_server(Server, OWN_DEALS, case=finding.case).fixed_clause == finding.clause


def test_the_deck_is_found_although_the_kits_deals_bypass_it():
    class SendsItsLastDeck(leaks.SendsTheDeck):
        deck = ()

    findings = check_server(SendsItsLastDeck, OWN_DEALS.add_capabilities("kit_deals")).findings
    assert [finding.clause for finding in findings] == ["view.private-hands"]


@pytest.mark.parametrize(
    "server", [WithEveryViewFeature, combine_features(WithShrewdBots), WithNoDealer]
)
def test_a_conforming_server_passes_without_kit_deals(server):
    shape = evolve(OWN_DEALS.add_capabilities("strays interludes refuse"), player_counts=(5,))
    outcome = check_server(server, shape)
    assert not outcome.findings
    assert "view.private-hands" in outcome.passed


def test_a_biased_shuffle_is_not_reported_as_a_leak():
    class NeverShuffles(Server):
        def shuffled_deck(self, seed, round_index):
            return DECK

    outcome = check_server(NeverShuffles, OWN_DEALS)
    assert [finding.clause for finding in outcome.findings] == ["deal.shuffle"]
    assert "deal.shuffle" in outcome.gaps["view.private-hands"]


def test_messages_without_cards_do_not_pass():
    class OnlyTurns(Server):
        def build_seat_message(self, game, seat):
            return {"turn": game.seat}

    assert "stands for a card" in check_server(OnlyTurns, OWN_DEALS).gaps["view.private-hands"]


def test_a_leak_before_a_crash_is_found():
    outcome = check_server(
        leaks.ServerSendsEveryHandAndCrashes, GAME_LOOP.add_capabilities("shows")
    )
    assert outcome.failed_clauses == {"protocol.crash", "view.first-round"}
