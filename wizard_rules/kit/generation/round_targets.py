"""Lists the coverage targets of rounds and games: those that exist, and those reached in play."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from wizard_rules import RuleSet
from wizard_rules.kit.generation.game_outcomes import iter_outcomes
from wizard_rules.kit.generation.trick_targets import CoverageTarget, classify_turned_card
from wizard_rules.rules.bidding import is_sole_leader
from wizard_rules.rules.dealing import calculate_max_hand_size
from wizard_rules.rules.deck import (
    JESTER,
    RANKS,
    SPECIAL_CARD_COPY_COUNT,
    SUITS,
    WIZARD,
    Card,
    Hand,
)
from wizard_rules.rules.state import Round
from wizard_rules.rules.trump import can_dealer_choose_trump

TURNED_CARDS = "turned cards"
HAND_SHAPES = "long suits, voids and four of a kind"
BID_RESULTS = "bids against credits"
BID_PATTERNS = "patterns of bids"
SWEEPS = "seats that take everything"
TOTAL_RANGES = "high and low totals"

_TOTAL_RANGE_WIDTH = 250
"""The width in points of the ranges of totals, each of which is one target."""
MAX_DOUBLED_CREDITS = 2 * (SPECIAL_CARD_COPY_COUNT - 1)
"""The maximum credits that a seat can earn with Wizards when a Wizard is turned."""


def iter_round_targets(
    rules: RuleSet, player_count: int, hand_sizes: Sequence[int]
) -> Iterator[CoverageTarget]:
    """Yield all targets that rounds with `hand_sizes` and `player_count` players can reach."""
    max_hand_size = calculate_max_hand_size(player_count)
    yield from ((TURNED_CARDS, card) for card in Card)
    if can_dealer_choose_trump(rules.trump_options(WIZARD)):
        yield from ((TURNED_CARDS, player_count, "chosen", suit) for suit in SUITS)
    for hand_size in hand_sizes:
        turned_kinds = ["none"] if hand_size == max_hand_size else ["ordinary", "Wizard", "Jester"]
        yield from (
            (TURNED_CARDS, player_count, hand_size, turned_kind) for turned_kind in turned_kinds
        )
        yield from (
            (BID_PATTERNS, "highest", hand_size, turned_kind) for turned_kind in turned_kinds
        )
        yield from (
            (BID_PATTERNS, "evens", hand_size, is_zero_bid) for is_zero_bid in (True, False)
        )
        yield SWEEPS, player_count, hand_size
        if hand_size < max_hand_size:
            doubled_bids = range(hand_size + 1, rules.highest_bid(hand_size, WIZARD) + 1)
            yield from (
                (BID_RESULTS, *pair)
                for pair in product(doubled_bids, range(min(hand_size, MAX_DOUBLED_CREDITS) + 1))
            )
    yield from ((BID_RESULTS, *pair) for pair in product(range(max_hand_size + 1), repeat=2))
    yield from (
        (BID_PATTERNS, player_count, pattern) for pattern in ("zeros", "highest", "exact", "missed")
    )
    yield from (
        (HAND_SHAPES, *pair) for pair in product(SUITS, range(min(len(RANKS), max_hand_size) + 1))
    )
    yield from (
        (HAND_SHAPES, *pair, "must follow")
        for pair in product(SUITS, range(1, min(len(RANKS), max_hand_size)))
    )
    yield from ((HAND_SHAPES, player_count, held_specials) for held_specials in ("W", "N", "WN"))


def iter_game_targets(
    rules: RuleSet, player_count: int, hand_sizes: Sequence[int]
) -> Iterator[CoverageTarget]:
    """Yield the targets that only complete games with `player_count` players can reach."""
    for standing, is_zero_bid in product(("alone", "level", "behind"), (True, False)):
        yield BID_PATTERNS, "dealer", player_count, standing, is_zero_bid
    for dealer, turned_kind in product(range(player_count), ("ordinary", "Wizard", "Jester")):
        yield TURNED_CARDS, player_count, "dealer", dealer, turned_kind
    min_total, max_total = (
        sum(rules.score(hand_size, hand_size * is_bid_made) for hand_size in hand_sizes)
        for is_bid_made in (0, 1)
    )
    yield from (
        (TOTAL_RANGES, range_index)
        for range_index in range(
            min_total // _TOTAL_RANGE_WIDTH, max_total // _TOTAL_RANGE_WIDTH + 1
        )
    )
    for outcome, dealer in product(iter_outcomes(player_count, Random(0)), range(player_count)):
        yield from outcome.iter_targets(player_count, dealer, len(hand_sizes))


def iter_deal_targets(round_state: Round, hands: Sequence[Hand]) -> Iterator[CoverageTarget]:
    """Yield the targets that `hands` and the turned card of `round_state` reach."""
    player_count, turned_kind = len(hands), classify_turned_card(round_state.turned)
    yield from (
        (TURNED_CARDS, round_state.turned),
        (TURNED_CARDS, player_count, round_state.size, turned_kind),
    )
    yield TURNED_CARDS, player_count, "dealer", round_state.dealer, turned_kind
    if round_state.turned is WIZARD:
        yield TURNED_CARDS, player_count, "chosen", round_state.trump
    for hand in hands:
        suits = [card.suit for card in hand]
        yield from ((HAND_SHAPES, suit, suits.count(suit)) for suit in SUITS)
        yield (
            HAND_SHAPES,
            player_count,
            "W" * (hand.count(WIZARD) == SPECIAL_CARD_COPY_COUNT)
            + "N" * (hand.count(JESTER) == SPECIAL_CARD_COPY_COUNT),
        )


def iter_bid_targets(
    round_state: Round, bids: Sequence[int], credits: Sequence[int]
) -> Iterator[CoverageTarget]:
    """Yield the targets that `bids` and `credits`, both by seat, reach in `round_state`."""
    player_count, hand_size = len(bids), round_state.size
    max_bid = round_state.rules.highest_bid(hand_size, round_state.turned)
    pairs = list(zip(bids, credits, strict=True))
    yield from ((BID_RESULTS, *pair) for pair in pairs)
    if max_bid in bids:
        yield BID_PATTERNS, "highest", hand_size, classify_turned_card(round_state.turned)
    exact_count = sum(bid == credit_count for bid, credit_count in pairs)
    patterns = {
        "zeros": not any(bids),
        "highest": min(bids) == max_bid,
        "exact": exact_count == player_count,
        "missed": not exact_count,
    }
    yield from (
        (BID_PATTERNS, player_count, pattern)
        for pattern, is_present in patterns.items()
        if is_present
    )
    if max(credits) >= hand_size:
        yield SWEEPS, player_count, hand_size

    # The conditions on which a bid limit depends. With a limit in force, they count as reached
    # whenever the last bidder has a balancing bid to avoid.
    last_bidder = round_state.rules.first_to_bid(round_state.dealer, player_count) - 1
    balancing_bid = hand_size - sum(bids) + bids[last_bidder]
    if balancing_bid == bids[last_bidder] or (
        balancing_bid >= 0 and round_state.rules.bid_limit != "none"
    ):
        totals = round_state.pad.totals
        standing = "level" if totals[round_state.dealer] == max(totals) else "behind"
        yield BID_PATTERNS, "evens", hand_size, balancing_bid == 0
        yield (
            BID_PATTERNS,
            "dealer",
            player_count,
            "alone" if is_sole_leader(round_state.dealer, totals) else standing,
            balancing_bid == 0,
        )


def iter_total_targets(totals: Sequence[int]) -> Iterator[CoverageTarget]:
    """Return the range target of each of `totals`."""
    return ((TOTAL_RANGES, total // _TOTAL_RANGE_WIDTH) for total in totals)
