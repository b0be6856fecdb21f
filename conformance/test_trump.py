"""Trump: spec/trump.md."""

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import ORDINARY_CARDS, rounds, tricks
from wizard_rules import JESTER, SUITS, WIZARD


@clause("trump.turned-suit")
@given(tricks(turned=ORDINARY_CARDS))
def test_the_suit_of_an_ordinary_turned_card_is_trump(engine, drawn):
    for round in engine.rounds(drawn):
        if round.turned in ORDINARY_CARDS:
            assert round.turned.suit in round.trumps
            assert not round.choosers


@clause("trump.jester-turned")
@given(tricks(turned=JESTER))
def test_a_turned_jester_leaves_the_round_without_trump(engine, drawn):
    for round in engine.rounds(drawn):
        if round.turned is JESTER:
            assert None in round.trumps
            assert not round.choosers


@clause("trump.wizard-turned", only="wizard-trump=dealer")
@given(tricks(turned=WIZARD))
def test_after_a_turned_wizard_the_dealer_names_one_of_the_four_suits(engine, drawn):
    for round in engine.rounds(drawn, probes="trump"):
        if round.turned is WIZARD:
            assert round.choosers == [round.dealer]
            assert round.chosen_trump in SUITS
            assert round.chosen_trump in round.trumps


@clause("trump.wizard-turned", only="wizard-trump=none wizard-trump=any")
@given(tricks(turned=WIZARD))
def test_as_an_option_nobody_is_asked_after_a_turned_wizard(engine, drawn):
    for round in engine.rounds(drawn):
        if round.turned is WIZARD:
            assert not round.choosers
            assert None in round.trumps or round.rules.wizard_trump == "any"


@clause("trump.last-round")
@given(rounds(turned=None))
def test_with_no_card_to_turn_the_round_has_no_trump(engine, drawn):
    for round in engine.rounds(drawn):
        if round.turned is None:
            assert None in round.trumps
            assert not round.choosers
