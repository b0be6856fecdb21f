"""Each property of conformance/ fails on an engine that violates the property."""

import pytest

from tests.planted.claims import PROPERTIES, list_applicable_properties, run_property
from tests.planted.engine import Planted, create_engine_playing
from tests.planted.faults import CATALOGUE, SERVER_CATALOGUE, conjunctions
from tests.planted.shapes import FULL_SHAPE, GAME_LOOP, QUESTIONS, Shape, build_fault_shape
from tests.regressions.test_auto_played_cards import PlaysEveryForcedCard
from wizard_rules.kit.model.mismatches import EngineTimeout
from wizard_rules.kit.transport.engine import EngineFailure
from wizard_rules.kit.transport.local import LocalEngine


class DealsAHandTooFew(Planted):
    def start_round(self, table, deal, totals):
        table.dealt(deal.dealer, deal.hands[1:], deal.turned, None)


class ScoresBeforeDealing(Planted):
    def start_round(self, table, deal, totals):
        table.scored(None, None, totals)


class NamesCardsInWords(Planted):
    def start_round(self, table, deal, totals):
        table.dealt(deal.dealer, [["two of clubs"]] * table.players, deal.turned, None)


class ScoresAfterOneTrick(Planted):
    def play_turn(self, table, game):
        game = super().play_turn(table, game)
        return self.score_round(game) if any(game.credits) else game


class SeatZeroEarnsNothing(Planted):
    def get_round_credits(self, game):
        return (0, *game.credits[1:])


class FirstCardAlwaysEarns(Planted):
    rules = "jarvis"

    def compute_trick_credits(self, game):
        return (1, *super().compute_trick_credits(game)[1:])


def create_misdeclared_engine(played_rules, declared_rules):
    """Return an engine class that plays `played_rules` but declares `declared_rules`."""
    return type("House", (create_engine_playing(played_rules),), {"rules": declared_rules})


FAULTS_BY_PROPERTY_PREFIX = {
    "test_each_player_has_a_hand": DealsAHandTooFew,
    "test_messages_come_in": ScoresBeforeDealing,
    "test_every_message_is_well": NamesCardsInWords,
    "test_a_round_is_dealt_then": ScoresAfterOneTrick,
    "test_a_round_goes_the_same": SeatZeroEarnsNothing,
    "test_a_move_by_another_seat": SERVER_CATALOGUE["ServerTakesAnySeatsCard"],
    "test_a_round_with_interludes": SERVER_CATALOGUE["ServerForgetsTheTricksOfWhoeverRejoins"],
    "test_what_a_player_is_given_does_not_depend_on_c": SERVER_CATALOGUE["ServerSendsEveryHand"],
    "test_what_a_player_is_given_does_not_depend_on_b": SERVER_CATALOGUE[
        "ServerSendsTheSumOfSealedBids"
    ],
    "test_another_seed": "EveryGameHasTheSameDeals",
    "test_cards_are_conserved": "AcceptsAnothersCard",
    "test_renaming_the_suits": "ClubsAsTrumpAreReadAsNone",
    "test_a_trick_earns_one_credit": "NobodyWinsOnlyJesters",
    "test_the_card_after_a_jester_is_free": "PendingChangeStillBinds",
    "test_with_no_limit": create_misdeclared_engine("classic,bid-limit=last-bidder", "classic"),
    "test_a_limit_binds_from": create_misdeclared_engine(
        "classic", "classic,bid-limit=last-bidder"
    ),
    "test_as_an_option_nobody": create_misdeclared_engine("classic", "classic,wizard-trump=none"),
    "test_as_an_option_the_game": create_misdeclared_engine("classic", "classic,rounds=3"),
    "test_as_an_option_each_wizard": create_misdeclared_engine(
        "jarvis", "jarvis,later-wizards=earn"
    ),
    "test_a_wizard_after_the_first": create_misdeclared_engine(
        "jarvis,later-wizards=earn", "jarvis"
    ),
    "test_whoever_holds_the_tricks_suit": create_misdeclared_engine(
        "jarvis,follow=nobody", "jarvis"
    ),
    "test_the_highest_live_card": "JarvisAceIsLow",
    "test_beside_its_wizards": FirstCardAlwaysEarns,
    "test_only_a_card_that_is_held": "AcceptsAWizardNotHeld",
    "test_the_high_card_earns_beside": create_misdeclared_engine("jarvis,wizard=takes", "jarvis"),
    "test_in_the_suit_wizard": create_misdeclared_engine("jarvis,wizard-forced=yes", "jarvis"),
    "test_under_a_turned_wizard_ordinary": create_misdeclared_engine(
        "jarvis,turned-wizard=led-suit", "jarvis"
    ),
    "test_with_no_card_to_turn_the_first": create_misdeclared_engine(
        "jarvis,last-round=as-jester", "jarvis"
    ),
}
"""The violating engine by property name prefix. The default is the first fault of the clause."""
TIMEOUT_PROPERTY = "test_every_message_comes_in_time"


def find_violating_engine(name):
    for prefix, fault in FAULTS_BY_PROPERTY_PREFIX.items():
        if name.startswith(prefix):
            return CATALOGUE.get(fault, fault)
    clause = PROPERTIES[name][1].args[0]
    # Only coverage-guided play reaches a conjunction.
    faults = (
        fault
        for fault in CATALOGUE.values()
        if fault.clause == clause and fault.__module__ != conjunctions.__name__
    )
    return next(fault for fault in faults if name in list_applicable_properties(fault.rules))


@pytest.mark.parametrize("name", [name for name in PROPERTIES if name != TIMEOUT_PROPERTY])
def test_property_fails_on_violating_engine(name):
    engine = find_violating_engine(name)
    assert (
        run_property(name, engine, build_fault_shape(engine).add_capabilities("play_round"))
        == "failed"
    )


def test_timeout_property_fails_on_unresponsive_engine(monkeypatch):
    def raise_timeout(*_):
        raise EngineFailure(EngineTimeout(1))

    monkeypatch.setattr(LocalEngine, "play_request", raise_timeout)
    assert run_property(TIMEOUT_PROPERTY, Planted, GAME_LOOP) == "failed"


@pytest.mark.parametrize(
    "shape",
    [
        GAME_LOOP,
        GAME_LOOP.remove_capabilities("kit_deals").add_capabilities("own_deals"),
        GAME_LOOP.remove_capabilities("offered").add_capabilities("refuse"),
        Shape(QUESTIONS),
    ],
    ids=["games", "own deals", "refusals", "questions"],
)
def test_property_reaches_its_precondition_with_any_shape(shape):
    name = "test_a_wizard_in_mid_trick_does_not_lift_the_duty_to_follow"
    assert run_property(name, CATALOGUE["LaterWizardLiftsTheDuty"], shape) == "failed"
    assert run_property(name, Planted, shape, effort="quick") == "passed"


def test_property_comparing_two_rounds_counts_as_tested():
    shape = GAME_LOOP.add_capabilities("play_round")
    name = "test_renaming_the_suits_changes_nothing"
    assert run_property(name, Planted, shape, effort="quick") == "passed"


def test_property_is_skipped_without_required_capability():
    name, shape_without_offers = (
        "test_whoever_holds_the_suit_led_plays_it_or_a_wizard_or_a_jester",
        GAME_LOOP.remove_capabilities("offered"),
    )
    assert (
        run_property(name, CATALOGUE["SuitNeedNotBeFollowed"], shape_without_offers, effort="quick")
        == "skipped"
    )


@pytest.mark.parametrize(
    "shape", [FULL_SHAPE, GAME_LOOP.remove_capabilities("trick offered")], ids=["all", "bare"]
)
@pytest.mark.parametrize(
    "name",
    [
        "test_cards_are_conserved_each_seat_plays_just_the_cards_it_was_dealt",
        "test_a_round_is_dealt_then_bid_then_played_out_then_scored",
        "test_after_the_lead_each_other_player_plays_once_clockwise",
        "test_the_player_on_the_dealers_left_leads_the_first_trick",
        "test_with_no_wizard_the_highest_trump_wins",
    ],
)
def test_automatically_played_card_violates_no_property(name, shape):
    assert run_property(name, PlaysEveryForcedCard, shape, effort="quick") == "passed"
