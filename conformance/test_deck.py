"""The deck: spec/deck.md."""

from collections import Counter

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import (
    ANY_SIZE,
    ORDINARY_CARDS,
    rounds,
    tricks,
)
from conformance.support.terms import (
    DECK_CARD_COUNTS,
)


@clause("deck.cards")
@given(rounds(own_deals=True, sizes=ANY_SIZE))
def test_a_deal_holds_no_more_of_a_card_than_one_deck_does(engine, drawn):
    for round in engine.rounds(drawn):
        dealt_counts = Counter(card for hand in round.hands for card in hand)
        assert not dealt_counts - DECK_CARD_COUNTS


@clause("deck.rank-order")
@given(tricks(turned=ORDINARY_CARDS, cards=ORDINARY_CARDS, is_single_suit=True))
def test_within_a_suit_the_ranks_run_from_two_up_to_the_ace(engine, drawn):
    for trick in engine.tricks(drawn):
        if trick.turned and {card.suit for card in trick.cards} == {trick.turned.suit} != {None}:
            highest_card = max(trick.cards, key=lambda card: "23456789TJQKA".index(card[0]))
            assert trick.winning_card == highest_card
