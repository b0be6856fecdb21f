"""Draws the rounds of a sheet: legal ones, illegal ones, and games that end in chosen totals."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from random import Random

from attrs import evolve

from wizard_rules import RuleSet
from wizard_rules.errors import RuleError
from wizard_rules.kit.protocol.sheet_entries import RoundEntry
from wizard_rules.rules.sheets import (
    Sheet,
    append_round,
    check_bids,
    find_highest_sheet_bid,
    list_trick_counts,
)

_MAX_DRAW_COUNT = 50
"""Attempts to draw bids that are legal for every dealer. A house rule may allow none."""
_EXACT_BID_PROBABILITY = 0.4
"""About as often as people make their bids, which keeps totals on both sides of zero."""
_EXTREME_ROUND_PROBABILITY = 0.15
"""The fraction of rounds in which one seat wins every trick, to reach the largest scores."""
_STEERING_PASS_COUNT = 3
"""Passes over a seat's rounds to reach its target total. Each corrects what the last one left."""

_find_highest_bid = cache(find_highest_sheet_bid)


def is_legal_for_every_dealer(sheet: Sheet, bids: Sequence[int]) -> bool:
    """Return whether `bids` are legal in the next round of `sheet`, whichever seat deals it.

    The score keeper chooses the dealer, and the kit chooses all entries before it knows that seat.
    """
    rules = sheet.rules
    assert sheet.size
    if rules.bid_limit == "none" and not rules.variant.house_rules:
        return 0 <= min(bids) <= max(bids) <= _find_highest_bid(rules, len(bids), sheet.size)
    try:
        for dealer in range(sheet.player_count):
            check_bids(rules, sheet.size, bids, sheet.totals, dealer)
    except RuleError:
        return False
    return True


def _split_count(count: int, part_count: int, rng: Random) -> list[int]:
    """Return `part_count` random non-negative integers that add up to `count`."""
    if rng.random() < _EXTREME_ROUND_PROBABILITY:
        return rng.sample([count, *[0] * (part_count - 1)], part_count)
    cuts = sorted(rng.randint(0, count) for _ in range(part_count - 1))
    return rng.sample([end - start for start, end in pairwise([0, *cuts, count])], part_count)


def _draw_credits(
    rules: RuleSet, hand_size: int, player_count: int, rng: Random, identical_seats: Sequence[int]
) -> list[int]:
    """Return a round's credits by seat, which are equal for `identical_seats`."""
    credit_count = (
        rng.choice(list_trick_counts(rules, hand_size))
        if rules.variant.one_winner
        else rng.randint(0, hand_size + 1)
    )
    shared_credits = rng.randint(0, credit_count // player_count)
    remainder = credit_count - shared_credits * len(identical_seats)
    other_credits = iter(_split_count(remainder, player_count - len(identical_seats), rng))
    return [
        shared_credits if seat in identical_seats else next(other_credits)
        for seat in range(player_count)
    ]


def draw_round(sheet: Sheet, rng: Random, identical_seats: Sequence[int] = ()) -> RoundEntry | None:
    """Return a legal next round for `sheet`, or None if the game is over or none was found.

    `identical_seats`, which must leave out some seat, get the same bid and the same credits.
    """
    if sheet.size is None:
        return None
    rules, player_count = sheet.rules, sheet.player_count
    highest_bid = _find_highest_bid(rules, player_count, sheet.size)
    credits = _draw_credits(rules, sheet.size, player_count, rng, identical_seats)
    for _ in range(_MAX_DRAW_COUNT):
        bids = [
            seat_credits if rng.random() < _EXACT_BID_PROBABILITY else rng.randint(0, highest_bid)
            for seat_credits in credits
        ]
        for seat in identical_seats:
            bids[seat] = bids[identical_seats[0]]
        if is_legal_for_every_dealer(sheet, bids):
            return RoundEntry(tuple(bids), tuple(credits))
    return None


def extend_sheet(
    sheet: Sheet, round_count: int, rng: Random, identical_seats: Sequence[int] = ()
) -> Sheet:
    """Return `sheet` with up to `round_count` more rounds from `draw_round`."""
    for _ in range(round_count):
        if not (entry := draw_round(sheet, rng, identical_seats)):
            break
        sheet = append_round(sheet, entry.bids, entry.credits)
    return sheet


def steer_totals(
    sheet: Sheet, target_totals: Sequence[int], rng: Random, identical_seats: Sequence[int] = ()
) -> Sheet:
    """Return `sheet` with other bids, so that its totals are at or near `target_totals`.

    `identical_seats` keep equal bids. A round whose new bids are illegal keeps its old ones.
    """
    rules, score = sheet.rules, cache(sheet.rules.score)
    bids_by_round = [list(result.bids) for result in sheet.results]
    seat_groups = [[seat] for seat in range(sheet.player_count) if seat not in identical_seats]
    for seats in filter(None, [identical_seats, *seat_groups]):
        seat = seats[0]
        shortfall = target_totals[seat] - sheet.totals[seat]
        round_indices = rng.sample(range(len(bids_by_round)), len(bids_by_round))
        for round_index in round_indices * _STEERING_PASS_COUNT:
            if not shortfall:
                break
            bids, hand_size = bids_by_round[round_index], sheet.hand_sizes[round_index]
            credits = sheet.results[round_index].credits[seat]
            ideal_points = score(bids[seat], credits) + shortfall
            other_bid_sum = sum(bids) - bids[seat] * len(seats)
            candidates = [
                bid
                for bid in range(_find_highest_bid(rules, len(bids), hand_size) + 1)
                if rules.bid_limit == "none" or other_bid_sum + bid * len(seats) != hand_size
            ]
            best_bid = min(
                [bids[seat], *candidates], key=lambda bid: abs(ideal_points - score(bid, credits))
            )
            shortfall = ideal_points - score(best_bid, credits)
            for member in seats:
                bids[member] = best_bid
    steered_sheet = evolve(sheet, results=())
    for bids, result in zip(bids_by_round, sheet.results, strict=True):
        legal_bids = (
            candidate
            for candidate in (bids, result.bids)
            if is_legal_for_every_dealer(steered_sheet, candidate)
        )
        if not (chosen_bids := next(legal_bids, None)):
            break
        steered_sheet = append_round(steered_sheet, chosen_bids, result.credits)
    return steered_sheet


def _replace_value(values: Sequence[int], seat: int, value: int) -> tuple[int, ...]:
    return (*values[:seat], value, *values[seat + 1 :])


def _iter_negative_bids(sheet: Sheet, entry: RoundEntry) -> Iterator[RoundEntry]:
    for seat in range(sheet.player_count):
        yield RoundEntry(_replace_value(entry.bids, seat, -1), entry.credits)


def _iter_excessive_bids(sheet: Sheet, entry: RoundEntry) -> Iterator[RoundEntry]:
    bid = _find_highest_bid(sheet.rules, sheet.player_count, sheet.size) + 1
    for seat in range(sheet.player_count):
        yield RoundEntry(_replace_value(entry.bids, seat, bid), entry.credits)


def _iter_balancing_bids(sheet: Sheet, entry: RoundEntry) -> Iterator[RoundEntry]:
    """Yield `entry` with bids that add up to the hand size, which a bid limit may forbid."""
    yield RoundEntry(entry.credits, entry.credits)


def _iter_surplus_tricks(sheet: Sheet, entry: RoundEntry) -> Iterator[RoundEntry]:
    assert sheet.size
    surplus = sheet.size + 1 - sum(entry.credits)
    for seat, credits in enumerate(entry.credits):
        yield RoundEntry(entry.bids, _replace_value(entry.credits, seat, credits + surplus))


def _iter_one_missing_trick(sheet: Sheet, entry: RoundEntry) -> Iterator[RoundEntry]:
    for seat, credits in enumerate(entry.credits):
        if credits:
            yield RoundEntry(entry.bids, _replace_value(entry.credits, seat, credits - 1))


def _iter_missing_tricks(sheet: Sheet, entry: RoundEntry) -> Iterator[RoundEntry]:
    yield RoundEntry(entry.bids, (0,) * sheet.player_count)


def _iter_negative_tricks(sheet: Sheet, entry: RoundEntry) -> Iterator[RoundEntry]:
    """Yield `entry` with -1 tricks for one seat, and more for the next so that the sum holds."""
    for seat, credits in enumerate(entry.credits):
        shifted = _replace_value(entry.credits, seat, -1)
        yield RoundEntry(
            entry.bids,
            _replace_value(
                shifted, (seat + 1) % len(shifted), shifted[(seat + 1) % len(shifted)] + credits + 1
            ),
        )


Corruption = Callable[[Sheet, RoundEntry], Iterator[RoundEntry]]
"""Yields variants of a legal next round of a sheet, each with the same kind of typing error."""

CORRUPTIONS: tuple[Corruption, ...] = (
    _iter_negative_bids,
    _iter_excessive_bids,
    _iter_balancing_bids,
    _iter_surplus_tricks,
    _iter_one_missing_trick,
    _iter_missing_tricks,
    _iter_negative_tricks,
)
"""A variant may be legal: whether it is depends on the rule set, and perhaps on the dealer."""
