"""Scoring: spec/scoring.md."""

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import ANY_BID, ANY_SIZE, EXACT_BID, games, rounds


@clause("score.credits")
@given(rounds() | games(is_skewed=True))
def test_a_rounds_credits_are_the_sum_of_its_tricks(engine, drawn):
    for round in engine.rounds(drawn):
        if round.has_reported("credits") and round.credits_by_trick:
            credits_by_seat = zip(*round.credits_by_trick, strict=True)
            assert list(round.credits) == [sum(credits) for credits in credits_by_seat]
        elif round.has_reported("credits") and round.rules.base == "classic":
            assert sum(round.credits) == round.size


@clause("score.exact")
@given(rounds(bids=[EXACT_BID]) | rounds(bids=[EXACT_BID], sizes=ANY_SIZE, is_skewed=True))
def test_an_exact_bid_gains_twenty_and_ten_a_credit(engine, drawn):
    for score in engine.scores(drawn):
        if score.credits == score.bid:
            assert score.points == 20 + 10 * score.credits


@clause("score.missed")
@given(rounds() | rounds(sizes=ANY_SIZE, is_skewed=True))
def test_a_missed_bid_loses_ten_for_each_credit_that_it_is_off(engine, drawn):
    for score in engine.scores(drawn):
        if score.credits != score.bid:
            assert score.points == -10 * abs(score.bid - score.credits)


@clause("score.totals")
@given(games(bids=[EXACT_BID, ANY_BID]))
def test_each_rounds_points_are_added_once_with_no_floor_and_no_ceiling(engine, drawn):
    for round in engine.rounds(drawn):
        if round.has_reported("points") and round.has_reported("totals") and round.totals_before:
            for seat in range(round.players):
                assert round.totals[seat] == round.totals_before[seat] + round.points[seat]
