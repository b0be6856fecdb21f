"""Bidding: spec/bidding.md."""

from hypothesis import given

from conformance.support.properties import clause
from conformance.support.strategies import (
    ANY_BID,
    ANY_SIZE,
    EXACT_BID,
    OFF_BY_ONE_BID,
    games,
    rounds,
    tricks,
)


@clause("bid.order", unless="first-bidder=first-player")
@given(tricks())
def test_each_player_bids_once_and_open_bids_go_clockwise_from_the_dealers_left(engine, drawn):
    for round in engine.rounds(drawn):
        assert sorted(round.bidders) == list(range(round.players))
        if round.rules.bids == "open":
            assert round.bidders == round.list_seats_from(round.get_left_seat(round.dealer))


@clause("bid.range")
@given(rounds(sizes=ANY_SIZE))
def test_a_bid_is_a_whole_number_from_zero_to_the_hand_size(engine, drawn):
    for bid in engine.bids(drawn):
        if not bid.is_last or bid.rules.bid_limit == "none":
            assert bid.allows_exactly(range(bid.size + 1))


@clause("bid.total", only="bid-limit=none", unless="house.highest_bid")
@given(rounds())
def test_with_no_limit_the_bids_may_add_up_to_the_hand_size(engine, drawn):
    for bid in engine.bids(drawn):
        balancing_bid = bid.size - sum(bid.earlier)
        if bid.is_last and balancing_bid >= 0:
            assert balancing_bid not in bid.forbidden


@clause("bid.total", only="bid-limit=last-bidder", unless="house.highest_bid")
@given(rounds(bids=[EXACT_BID, EXACT_BID, ANY_BID], sizes=range(1, 5)))
def test_under_the_last_bidder_limit_the_bids_may_not_add_up_to_the_hand_size(engine, drawn):
    for bid in engine.bids(drawn):
        if bid.is_last and bid.size >= int(bid.rules.bid_limit_from):
            balancing_bid = bid.size - sum(bid.earlier)
            assert bid.allows_exactly(set(range(bid.size + 1)) - {balancing_bid})


@clause("bid.total", only="bid-limit=leader bid-limit=canadian", unless="house.highest_bid")
@given(games(bids=[EXACT_BID, OFF_BY_ONE_BID]))
def test_the_milder_limits_bind_only_a_dealer_who_leads_alone(engine, drawn):
    for bid in engine.bids(drawn):
        if bid.is_last and bid.totals and bid.size >= int(bid.rules.bid_limit_from):
            is_sole_leader = sum(total >= bid.totals[bid.seat] for total in bid.totals) == 1
            balancing_bid = bid.size - sum(bid.earlier)
            is_exempt = balancing_bid == 0 and bid.rules.bid_limit == "canadian"
            forbidden_bids = {balancing_bid} if is_sole_leader and not is_exempt else set()
            assert bid.allows_exactly(set(range(bid.size + 1)) - forbidden_bids)


@clause("bid.limit-from", unless="house.highest_bid")
@given(rounds(bids=[EXACT_BID], sizes=range(1, 4)))
def test_a_limit_binds_from_its_hand_size_up_and_not_before(engine, drawn):
    for bid in engine.bids(drawn):
        balancing_bid = bid.size - sum(bid.earlier)
        if bid.is_last and balancing_bid >= 0:
            if bid.size < int(bid.rules.bid_limit_from):
                assert balancing_bid not in bid.forbidden
            elif bid.rules.bid_limit == "last-bidder":
                assert balancing_bid not in bid.allowed
