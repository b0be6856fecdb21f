"""Dealing: spec/dealing.md."""

from collections import Counter
from itertools import pairwise

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import (
    ANY_SIZE,
    games,
    rounds,
)
from conformance.support.terms import (
    DECK_CARD_COUNTS,
)

MIN_DISTINCT_DEAL_SIZE = 4
"""From this hand size, two random deals are equal with a probability under 1e-12."""
MIN_CARD_COUNT, MAX_CARD_COUNT = 24, 32
"""A random deal with this many cards contains the previous deal with a probability under 1e-8."""


@clause("deal.passes-left")
@given(games())
def test_each_round_is_dealt_by_the_seat_on_the_last_dealers_left(engine, drawn):
    for game in engine.games(drawn):
        for dealer, next_dealer in pairwise(game.dealers):
            assert next_dealer == (dealer + 1) % game.players


@clause("deal.shuffle")
@given(rounds(own_deals=True, sizes=[MIN_DISTINCT_DEAL_SIZE]))
def test_another_seed_gives_another_deal(engine, drawn):
    for round, reseeded in engine.round_pairs(drawn, drawn.with_another_seed()):
        if round.size >= MIN_DISTINCT_DEAL_SIZE:
            assert round.hands != reseeded.hands


@clause("deal.shuffle")
@given(games(own_deals=True))
def test_a_round_does_not_deal_all_the_cards_of_the_round_before(engine, drawn):
    for game in engine.games(drawn):
        for earlier_cards, later_cards in pairwise(game.cards_dealt):
            if MIN_CARD_COUNT <= len(earlier_cards) <= len(later_cards) <= MAX_CARD_COUNT:
                assert Counter(earlier_cards) - Counter(later_cards)


@clause("deal.equal-hands")
@given(rounds(own_deals=True, sizes=range(1, 7)))
def test_every_player_is_dealt_the_same_number_of_cards(engine, drawn):
    for round in engine.rounds(drawn):
        assert [len(hand) for hand in round.hands] == [round.size] * round.players
        assert round.size >= 1


@clause("deal.turn-card")
@given(rounds(own_deals=True, sizes=ANY_SIZE))
def test_a_card_is_turned_unless_the_hands_use_all_sixty(engine, drawn):
    for round in engine.rounds(drawn):
        remaining_card_count = 60 - sum(len(hand) for hand in round.hands)
        assert (round.turned is not None) == (remaining_card_count > 0)


@clause("deal.turned-aside")
@given(rounds(own_deals=True))
def test_the_turned_card_is_in_no_hand(engine, drawn):
    for round in engine.rounds(drawn):
        if round.turned:
            dealt_copy_count = sum(hand.count(round.turned) for hand in round.hands)
            assert dealt_copy_count < DECK_CARD_COUNTS[round.turned]
