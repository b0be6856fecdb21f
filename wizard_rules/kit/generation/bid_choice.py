"""Chooses a round's bids, given the credits that each seat is planned to earn."""

from collections.abc import Iterator, Sequence
from random import Random

from wizard_rules.kit.generation.coverage import Coverage
from wizard_rules.kit.generation.game_outcomes import GameOutcome, solve_outcome_bids
from wizard_rules.kit.generation.round_targets import BID_RESULTS, iter_bid_targets
from wizard_rules.rules.state import Round

_BID_PATTERN_WEIGHT = 2
"""The score of an uncovered target. A bid result instead scores 1 plus its credits."""
_NEAR_BID_OFFSETS = (-2, -1, 0, 0, 0, 1, 2)
"""The differences between a bid and the credits in a realistic round; 0 is the most likely."""


def _apply_bid_limit(round_state: Round, preferred_bids: Sequence[int]) -> tuple[int, ...]:
    """Return `preferred_bids` with the dealer's bid replaced by the nearest legal bid."""
    if round_state.rules.bid_limit == "none":
        return tuple(preferred_bids)
    other_bids = tuple(
        None if seat == round_state.dealer else bid for seat, bid in enumerate(preferred_bids)
    )
    legal_bids = round_state.rules.legal_bids(
        round_state.size, round_state.turned, other_bids, round_state.pad.totals, round_state.dealer
    )
    nearest_bid = min(legal_bids, key=lambda bid: abs(bid - preferred_bids[round_state.dealer]))
    return tuple(nearest_bid if bid is None else bid for bid in other_bids)


def choose_exploratory_bids(
    round_state: Round, credits: Sequence[int], coverage: Coverage, rng: Random
) -> tuple[int, ...]:
    """Return the bids, by seat, that reach the most uncovered targets with `credits`."""

    def score_bids(bids: tuple[int, ...]) -> float:
        uncovered = set(filter(coverage.is_uncovered, iter_bid_targets(round_state, bids, credits)))
        # High credit counts are hard to arrange, so their uncovered bid results weigh more.
        weights = (
            1 + target[2] if target[0] == BID_RESULTS else _BID_PATTERN_WEIGHT
            for target in uncovered
        )
        return sum(weights) + rng.random()

    candidates = _iter_candidate_bids(round_state, credits, coverage, rng)
    return max((_apply_bid_limit(round_state, bids) for bids in candidates), key=score_bids)


def _find_uncovered_bids(
    max_bid: int, credits: Sequence[int], coverage: Coverage
) -> list[int | None]:
    """Return for each seat the highest bid up to `max_bid` that is uncovered for its `credits`."""
    uncovered_bids: list[int | None] = []
    for credit_count in credits:
        assigned_bids = [
            bid
            for bid, other_credit_count in zip(uncovered_bids, credits, strict=False)
            if other_credit_count == credit_count
        ]
        candidates = (
            bid
            for bid in range(max_bid, -1, -1)
            if bid not in assigned_bids and coverage.is_uncovered((BID_RESULTS, bid, credit_count))
        )
        uncovered_bids.append(next(candidates, None))
    return uncovered_bids


def _iter_candidate_bids(
    round_state: Round, credits: Sequence[int], coverage: Coverage, rng: Random
) -> Iterator[Sequence[int]]:
    """Yield candidate bids by seat: uncovered, patterned, near `credits`, and balanced."""
    rules, player_count = round_state.rules, len(credits)
    max_bid = rules.highest_bid(round_state.size, round_state.turned)
    uncovered_bids = _find_uncovered_bids(max_bid, credits, coverage)
    yield [
        rng.choice((credit_count, rng.randint(0, max_bid))) if bid is None else bid
        for bid, credit_count in zip(uncovered_bids, credits, strict=True)
    ]
    yield rng.choice(
        (
            [0] * player_count,
            [max_bid] * player_count,
            credits,
            [credit_count + 1 if credit_count < max_bid else 0 for credit_count in credits],
        )
    )
    yield [
        min(max_bid, max(0, credit_count + rng.choice(_NEAR_BID_OFFSETS)))
        for credit_count in credits
    ]
    last_bidder = (rules.first_to_bid(round_state.dealer, player_count) - 1) % player_count
    other_seats = [seat for seat in range(player_count) if seat != last_bidder]
    last_bid = rng.choice((0, rng.randint(1, round_state.size)))
    trick_assignments = rng.choices(other_seats, k=round_state.size - last_bid)
    yield [
        last_bid if seat == last_bidder else trick_assignments.count(seat)
        for seat in range(player_count)
    ]


def choose_outcome_bids(
    outcome: GameOutcome, round_state: Round, credits: Sequence[int], coverage: Coverage
) -> tuple[int, ...]:
    """Return the bids, by seat, that lead to `outcome` when the seats earn `credits`."""
    max_bid = round_state.rules.highest_bid(round_state.size, round_state.turned)
    controlled_bids = solve_outcome_bids(round_state, credits, outcome)
    preferred_bids = []
    for seat, uncovered_bid in enumerate(_find_uncovered_bids(max_bid, credits, coverage)):
        # The other seats only have to lose, so they may cover new bids, except in a runaway win.
        worst_bid = 0 if 2 * credits[seat] > max_bid else max_bid
        can_explore = (
            uncovered_bid is not None
            and abs(uncovered_bid - credits[seat]) > 1
            and not outcome.is_runaway_win
        )
        preferred_bids.append(
            controlled_bids.get(seat, uncovered_bid or 0 if can_explore else worst_bid)
        )
    return _apply_bid_limit(round_state, preferred_bids)
