"""Generates the `play_game` and `play_round` requests that spend a budget of cards."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal

from wizard_rules import RuleSet
from wizard_rules.kit.protocol.messages import PlayGame, PlayRound
from wizard_rules.rules.dealing import calculate_max_hand_size

PLAYER_COUNT_WEIGHTS = {3: 2.05, 4: 0.55, 5: 0.5, 6: 1.6}
"""Budget weights. Three players have the most bid targets, and six the most trick targets."""
_MIN_OWN_DEALS_GAME_BUDGET = 300
"""Below this card budget (about one game), only the lowest player count has own-deal games."""
_OWN_DEALS_FRACTION = 0.17
"""The budget fraction for the engine's deals, which reach fewer targets than the kit's deals."""
_ROUNDS_FRACTION = 0.45
"""The budget fraction for single rounds, if the engine also plays games."""
_SMALL_HAND_SIZES = (1, 2, 2, 3, 4)
"""Small rounds have the most special cards per card played, and give the smallest failing cases."""
_EXTRA_SMALL_HAND_SIZES = (2, 2, 2, 2, 3, 3, 3)
"""Further weight on small rounds for large player counts, which have the most trick patterns."""
_MIN_LARGE_PLAYER_COUNT = 5
"""The lowest player count that gets `_EXTRA_SMALL_HAND_SIZES`."""
_SEED_BLOCK_SIZE = 1024
"""Each seed lies in the first half of a separate block of this many integers.

An engine that adds the round number to the seed therefore repeats no deal.
"""
_SEED_BLOCK_COUNT = 2**21
"""The number of seed blocks, which keeps every seed within a signed 32-bit integer."""


def _split_budget(
    has_first: bool, has_second: bool, second_fraction: float
) -> list[tuple[bool, float]]:
    """Return (is the second alternative, budget fraction) for each available alternative.

    The second gets `second_fraction` if both are available. A single alternative gets the whole
    budget.
    """
    if has_first and has_second:
        return [(False, 1 - second_fraction), (True, second_fraction)]
    return [(has_second, 1.0)] * (has_first or has_second)


def _iter_hand_sizes(player_count: int, rng: Random) -> Iterator[int]:
    """Yield hand sizes for `player_count` players: the boundary values, then random ones."""
    max_hand_size = calculate_max_hand_size(player_count)
    yield from (1, 2, max_hand_size)
    small_sizes: tuple[int, ...] = _SMALL_HAND_SIZES
    if player_count >= _MIN_LARGE_PLAYER_COUNT:
        small_sizes += _EXTRA_SMALL_HAND_SIZES
    while True:
        random_sizes = rng.randint(3, max_hand_size), rng.randint(3, max_hand_size)
        yield rng.choice((*small_sizes, *random_sizes, max_hand_size))


def draw_seeds(seed_count: int, rng: Random) -> list[int]:
    """Return `seed_count` request seeds, each from a different block."""
    return [
        block_index * _SEED_BLOCK_SIZE + rng.randrange(_SEED_BLOCK_SIZE // 2)
        for block_index in rng.sample(range(_SEED_BLOCK_COUNT), seed_count)
    ]


def build_play_request(
    rules_text: str,
    player_count: int,
    deal_source: Literal["kit", "engine"],
    seed: int,
    hand_size: int | None,
) -> PlayGame:
    """Return a request for one round of `hand_size` cards, or for a game if that is None."""
    if hand_size:
        return PlayRound(
            rules=rules_text, players=player_count, deals=deal_source, seed=seed, size=hand_size
        )
    return PlayGame(rules=rules_text, players=player_count, deals=deal_source, seed=seed)


def generate_requests(
    rules_text: str,
    rules: RuleSet,
    player_counts: Sequence[int],
    capabilities: Sequence[str],
    card_count: int,
    rng: Random,
    max_round_count: int | None = None,
) -> list[PlayGame]:
    """Return requests for about `card_count` cards, with each kind spread evenly in the list.

    Only the cards that will be played under `max_round_count` are counted.
    """
    weights = {player_count: PLAYER_COUNT_WEIGHTS[player_count] for player_count in player_counts}
    schedule: list[tuple[float, int, Literal["kit", "engine"], int | None]] = []
    for player_count, weight in weights.items():
        game_sizes = rules.hand_sizes(player_count)[:max_round_count]
        for is_round, type_fraction in _split_budget(
            "play_game" in capabilities, "play_round" in capabilities, _ROUNDS_FRACTION
        ):
            for is_own_deal, deals_fraction in _split_budget(
                "kit_deals" in capabilities, "own_deals" in capabilities, _OWN_DEALS_FRACTION
            ):
                card_budget = (
                    card_count * type_fraction * deals_fraction * weight / sum(weights.values())
                )
                if (
                    is_own_deal
                    and deals_fraction < 1
                    and not is_round
                    and player_count != min(player_counts)
                    and card_budget < _MIN_OWN_DEALS_GAME_BUDGET
                ):
                    continue
                hand_sizes, scheduled_card_count = _iter_hand_sizes(player_count, rng), 0
                while scheduled_card_count < card_budget:
                    hand_size = next(hand_sizes) if is_round else None
                    schedule.append(
                        (
                            scheduled_card_count / card_budget,
                            player_count,
                            "engine" if is_own_deal else "kit",
                            hand_size,
                        )
                    )
                    if hand_size and max_round_count:
                        hand_size = min(hand_size, max(game_sizes))
                    scheduled_card_count += player_count * (hand_size or sum(game_sizes))
    schedule.sort(key=lambda entry: (entry[0], entry[3] is None))
    seeds = draw_seeds(len(schedule), rng)
    return [
        build_play_request(rules_text, player_count, deal_source, seed, hand_size)
        for (_, player_count, deal_source, hand_size), seed in zip(schedule, seeds, strict=True)
    ]
