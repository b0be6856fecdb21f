"""Deals one seat a long suit, or all four copies of a special card."""

from wizard_rules.kit.generation.coverage import Coverage
from wizard_rules.kit.generation.round_builder import RoundBuilder
from wizard_rules.kit.generation.round_targets import HAND_SHAPES
from wizard_rules.kit.generation.trick_targets import CoverageTarget
from wizard_rules.rules.deck import JESTER, RANKS, SPECIAL_CARD_COPY_COUNT, SUITS, WIZARD, Suit

_UNCOVERED_STACK_PROBABILITY = 0.6
"""The probability of stacking a hand while an uncovered hand shape fits the round."""
_COVERED_STACK_PROBABILITY = 0.06
"""The probability of stacking a random hand shape otherwise."""
_MIN_LONG_SUIT_LENGTH = 5
"""The minimum length of a random long suit, unless the hand is smaller."""


def _is_feasible(builder: RoundBuilder, target: CoverageTarget) -> bool:
    """Return whether the hand shape `target` is possible in the round of `builder`."""
    _, kind, holding, *must_follow_marker = target
    if kind not in SUITS:
        return bool(
            kind == builder.player_count
            and SPECIAL_CARD_COPY_COUNT * len(holding) <= builder.remaining_trick_count
        )
    # In Jarvis, only the turned suit is guaranteed to be the suit to follow.
    can_require_suit = (
        not builder.round_context.has_opening_card or kind == builder.round_context.key_suit
    )
    return holding + len(must_follow_marker) <= builder.remaining_trick_count and (
        can_require_suit or not must_follow_marker
    )


def stack_hand(builder: RoundBuilder, coverage: Coverage) -> None:
    """Randomly deal a stacked hand in `builder`, preferring shapes that `coverage` lacks."""
    rng, hand_size = builder.rng, builder.remaining_trick_count
    uncovered = [
        target for target in coverage.get_uncovered(HAND_SHAPES) if _is_feasible(builder, target)
    ]
    if rng.random() > (_UNCOVERED_STACK_PROBABILITY if uncovered else _COVERED_STACK_PROBABILITY):
        return
    long_suit_target = (
        HAND_SHAPES,
        rng.choice(SUITS),
        rng.randint(min(hand_size, _MIN_LONG_SUIT_LENGTH), len(RANKS)),
    )
    specials_target = (HAND_SHAPES, builder.player_count, rng.choice(("W", "N", "WN")))
    _, kind, holding, *must_follow_marker = rng.choice(
        uncovered or [long_suit_target, specials_target]
    )
    seat = 1 if must_follow_marker else rng.randrange(builder.player_count)
    if kind in SUITS:
        _deal_long_suit(builder, seat, kind, holding)
        return
    for card in [WIZARD] * SPECIAL_CARD_COPY_COUNT * ("W" in holding) + [
        JESTER
    ] * SPECIAL_CARD_COPY_COUNT * ("N" in holding):
        if builder.stock_counts[card] and builder.undealt_counts[seat]:
            builder.deal_card(seat, card)


def _deal_long_suit(builder: RoundBuilder, seat: int, suit: Suit, length: int) -> None:
    """Deal `seat` up to `length` cards of `suit` and one of another suit, then lead `suit`."""
    stock_cards = [card for card in builder.unplayed_by_suit[suit] if builder.stock_counts[card]]
    for card in stock_cards[:length]:
        builder.ensure_held(seat, [card])
    # Prevent further cards of the suit from being dealt to the seat.
    builder.void_suits[seat].add(suit)
    second_suit = builder.rng.choice([other_suit for other_suit in SUITS if other_suit != suit])
    builder.ensure_held(seat, builder.unplayed_by_suit[second_suit])
    lead = builder.extend_trick((), [builder.unplayed_by_suit[suit]])
    builder.play_trick(builder.complete_trick(lead or ()))
