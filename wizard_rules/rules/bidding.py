"""Bidding order and legal bids, as specified in spec/bidding.md."""

from collections.abc import Sequence

from wizard_rules.rules.deck import Card
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.seats import get_left_seat
from wizard_rules.rules.variant import Bids


def first_to_bid(rules: RuleSet, dealer: int, player_count: int) -> int:
    """Return the seat that bids first: the seat to the left of `dealer`.

    Clauses: bid.order
    """
    return get_left_seat(dealer, player_count)


def highest_bid(rules: RuleSet, hand_size: int, turned_card: Card | None) -> int:
    """Return `hand_size`, because a seat cannot win more tricks than it holds cards.

    Clauses: bid.range
    """
    return hand_size


def legal_bids(
    rules: RuleSet,
    hand_size: int,
    turned_card: Card | None,
    bids: Bids,
    totals: Sequence[int],
    dealer: int,
) -> tuple[int, ...]:
    """Return the integers from 0 to the highest bid, except a bid that the bid limit forbids.

    Clauses: bid.range
    """
    bid_range = range(rules.highest_bid(hand_size, turned_card) + 1)
    excluded_bid = find_forbidden_bid(rules, hand_size, bids, totals, dealer)
    if excluded_bid is None:
        return tuple(bid_range)
    return tuple(bid for bid in bid_range if bid != excluded_bid)


def find_forbidden_bid(
    rules: RuleSet, hand_size: int, bids: Bids, totals: Sequence[int], dealer: int
) -> int | None:
    """Return the bid that the bid limit of `rules` forbids, or None if no bid is forbidden.

    Under a bid limit, the last bid may not make the sum of `bids` equal to `hand_size`.

    Clauses: bid.total, bid.limit-from
    """
    if rules.bid_limit == "none" or hand_size < int(rules.bid_limit_from):
        return None
    bid = find_balancing_bid(hand_size, bids)
    if is_bid_limit_leader_only(rules) and not is_sole_leader(dealer, totals):
        return None
    return None if bid == 0 and rules.bid_limit == "canadian" else bid


def is_bid_limit_leader_only(rules: RuleSet) -> bool:
    """Return whether the bid limit of `rules` applies only to a dealer with the highest total."""
    return rules.bid_limit in ("canadian", "leader")


def find_balancing_bid(hand_size: int, bids: Bids) -> int | None:
    """Return the last bid that would make the sum of `bids` equal to `hand_size`.

    Return None unless exactly one seat has yet to bid and such a bid exists.
    """
    remainder = hand_size - sum(filter(None, bids))
    return remainder if bids.count(None) == 1 and remainder >= 0 else None


def is_sole_leader(seat: int, totals: Sequence[int]) -> bool:
    """Return whether `seat` has more points in `totals` than every other seat."""
    return totals[seat] == max(totals) and totals.count(totals[seat]) == 1
