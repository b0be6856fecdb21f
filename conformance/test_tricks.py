"""Winning a trick: spec/tricks.md."""

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import NO_JESTER, NO_WIZARD, tricks
from conformance.support.terms import find_highest, find_suit_led, get_rank
from wizard_rules import JESTER, WIZARD


@clause("trick.one-winner")
@given(tricks() | tricks(cards=(JESTER,)))
def test_a_trick_earns_one_credit_for_one_player(engine, drawn):
    for trick in engine.tricks(drawn):
        assert [credits for credits in trick.credits if credits] == [1]


@clause("trick.first-wizard")
@given(tricks(including=[WIZARD]) | tricks(including=[WIZARD] * 4))
def test_the_first_wizard_wins(engine, drawn):
    for trick in engine.tricks(drawn):
        if WIZARD in trick.cards:
            assert trick.winner == trick.cards.index(WIZARD)


@clause("trick.highest-trump")
@given(tricks(turned=NO_JESTER, cards=NO_WIZARD))
def test_with_no_wizard_the_highest_trump_wins(engine, drawn):
    for trick in engine.tricks(drawn):
        trumps = [card for card in trick.cards if trick.trump and card.suit == trick.trump]
        if trumps and WIZARD not in trick.cards:
            assert trick.winning_card == max(trumps, key=get_rank)


@clause("trick.highest-led")
@given(tricks(cards=NO_WIZARD) | tricks(turned=JESTER, cards=NO_WIZARD))
def test_with_no_wizard_and_no_trump_the_highest_of_the_suit_led_wins(engine, drawn):
    for trick in engine.tricks(drawn):
        suit_led = find_suit_led(trick.cards)
        if suit_led and WIZARD not in trick.cards and not find_highest(trick.trump, trick.cards):
            assert trick.winning_card == find_highest(suit_led, trick.cards)


@clause("trick.jester-loses")
@given(tricks(including=[JESTER], cards=NO_WIZARD))
def test_a_jester_loses_to_every_other_card(engine, drawn):
    for trick in engine.tricks(drawn):
        if JESTER in trick.cards and set(trick.cards) != {JESTER}:
            assert trick.winning_card is not JESTER


@clause("trick.only-jesters")
@given(tricks(opening=[JESTER] * 4, player_counts=[3, 4]))
def test_of_nothing_but_jesters_the_first_wins(engine, drawn):
    for trick in engine.tricks(drawn):
        if set(trick.cards) == {JESTER}:
            assert trick.winner == 0
