"""A covering array of strength 3 over the card patterns and the context of a trick.

The context has three factors: the leader's seat relative to the dealer, the trick's index and the
round's position in the game. Each card pattern must occur with every pair of their levels. The rows
are tricks, and are built greedily during play, since earlier tricks decide who leads.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import combinations
from operator import le
from typing import NamedTuple

from attrs import Factory, define

from wizard_rules.kit.execution.probes import compute_signed_distance
from wizard_rules.kit.generation.card_patterns import CARD_PATTERNS, CardPattern, PlayedTrick
from wizard_rules.kit.generation.round_builder import RoundBuilder
from wizard_rules.kit.generation.trick_targets import encode_suit_pattern
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.rules.deck import Trick

_MAX_ATTEMPT_COUNT = 8
"""The attempts after which a combination is dropped, since the engine's deals may not allow it."""
_MAX_IDLE_COUNT = 30
"""After this many tricks without progress, a pair's remaining patterns are taken as impossible."""
_MAX_PATTERNS_PER_TRICK = 3
"""The patterns to try for one trick, which bounds the search time."""
_DISTINCT_FIRST_TRICK_COUNT = 3
"""This many first tricks of a round each have their own level."""
_DISTINCT_FIRST_ROUND_COUNT = 2
"""This many first rounds of a game each have their own level."""

Level = tuple[str, int | str]
"""The name of a factor, and one of its values."""
LevelPair = tuple[Level, Level]


class RoundPosition(NamedTuple):
    """The index of a round among the `round_count` rounds of its game."""

    round_index: int
    round_count: int

    @property
    def is_final(self) -> bool:
        """Whether the round is the last or the penultimate one."""
        return self.round_index >= self.round_count - 2


def _classify_index(index: int, count: int, distinct_count: int) -> int | str:
    """Return the level of `index` among `count` items. Indices below `distinct_count` differ."""
    if index >= count - 1:
        return "last" if index else "only"
    if index == count - 2 and index:
        return "penultimate"
    return index if index < distinct_count else "middle"


@cache
def _list_level_pairs(
    position: RoundPosition | None, trick_index: int, hand_size: int, leader_distance: int | None
) -> tuple[LevelPair, ...]:
    """Return the pairs of levels of a trick, without each factor whose argument is None."""
    levels = {
        "round": position and _classify_index(*position, _DISTINCT_FIRST_ROUND_COUNT),
        "trick": _classify_index(trick_index, hand_size, _DISTINCT_FIRST_TRICK_COUNT),
        "leader": leader_distance,
    }
    return tuple(
        combinations([(name, level) for name, level in levels.items() if level is not None], 2)
    )


@define(eq=False)
class _PairState:
    """The progress of one pair of levels."""

    attempts_left: dict[CardPattern, int] = Factory(
        lambda: dict.fromkeys(CARD_PATTERNS, _MAX_ATTEMPT_COUNT)
    )
    """The uncovered patterns, each with its remaining attempts."""
    idle_count: int = 0
    """The consecutive tricks with these levels that covered no pattern."""

    def mark_covered(self, trick: PlayedTrick) -> None:
        """Remove the patterns that `trick` matches."""
        matches = [pattern for pattern in self.attempts_left if pattern.is_match(trick)]
        for pattern in matches:
            del self.attempts_left[pattern]
        self.idle_count = 0 if matches else self.idle_count + 1
        if self.idle_count > _MAX_IDLE_COUNT:
            self.attempts_left.clear()


class CoveringArray:
    """The combinations of a card pattern and a pair of levels that play has not reached."""

    def __init__(self) -> None:
        self._state_by_pair: dict[LevelPair, _PairState] = defaultdict(_PairState)

    def list_open_pairs(
        self,
        position: RoundPosition | None,
        trick_index: int,
        hand_size: int,
        leader_distance: int | None,
    ) -> list[_PairState]:
        """Return the state of each pair of a trick's levels that has an uncovered pattern."""
        pairs = _list_level_pairs(position, trick_index, hand_size, leader_distance)
        return [state for pair in pairs if (state := self._state_by_pair[pair]).attempts_left]


class RowChooser:
    """Chooses the tricks of the round in `builder` that are rows of `array`."""

    def __init__(
        self, array: CoveringArray, builder: RoundBuilder, position: RoundPosition | None
    ) -> None:
        self._array, self._builder, self._position = array, builder, position
        self._hand_size = builder.remaining_trick_count
        self._attempted: set[tuple[_PairState, CardPattern]] = set()
        """The combinations that earlier tricks of this round have attempted."""
        self._reserve_specials()
        self._should_avoid_voids = bool(
            position and position.is_final and builder.reserved_special_counts
        )
        """With nearly all cards dealt, early voids would make the planned round impossible."""

    def _list_open_pairs(self, trick_index: int, leader_offset: int | None) -> list[_PairState]:
        """Return the open pairs of a trick. `leader_offset` is relative to the first player."""
        player_count, distance = self._builder.player_count, None
        if leader_offset is not None:
            seat = self._builder.rules.first_player(0, player_count) + leader_offset
            distance = compute_signed_distance(seat, player_count)
        return self._array.list_open_pairs(self._position, trick_index, self._hand_size, distance)

    def _reserve_specials(self) -> None:
        """Reserve the special cards of uncovered patterns, starting with the round's last trick."""
        builder, visited_pairs = self._builder, set()
        for trick_index in reversed(range(1, self._hand_size)):
            for pair in self._list_open_pairs(trick_index, None):
                if pair not in visited_pairs:
                    visited_pairs.add(pair)
                    if patterns := self._select_feasible(pair.attempts_left, trick_index):
                        builder.reserved_special_counts[self._hand_size - trick_index] = (
                            builder.rng.choice(patterns).count_specials(builder.player_count)
                        )

    def _select_feasible(
        self, patterns: Iterable[CardPattern], trick_index: int
    ) -> list[CardPattern]:
        """Return those `patterns` that the available special cards allow at `trick_index`."""
        builder, available_counts = self._builder, self._builder.count_available_specials()
        return [
            pattern
            for pattern in patterns
            if pattern.is_possible(builder.round_context, self._hand_size - trick_index)
            and all(
                map(le, pattern.count_specials(builder.player_count), available_counts, strict=True)
            )
        ]

    def choose_trick(self) -> Trick | None:
        """Return the next trick, or None if the array has no use for that trick."""
        builder = self._builder
        trick_index = self._hand_size - builder.remaining_trick_count
        if pairs := self._list_open_pairs(trick_index, builder.leader):
            gains = Counter(
                pattern
                for pair in pairs
                for pattern in pair.attempts_left
                if (pair, pattern) not in self._attempted
            )
            patterns = self._select_feasible(gains, trick_index)
            # Patterns with more special cards come first, since they are feasible less often.
            patterns.sort(
                key=lambda pattern: (
                    builder.rng.random()
                    - gains[pattern]
                    - sum(pattern.count_specials(builder.player_count))
                )
            )
            for pattern in patterns[:_MAX_PATTERNS_PER_TRICK]:
                self._count_attempt(pattern, pairs)
                if trick := pattern.build_trick(builder):
                    return trick
        return self._build_voidless_trick() if self._should_avoid_voids else None

    def _build_voidless_trick(self) -> Trick:
        """Return a trick in the suit with the most unplayed cards, which every seat follows."""
        builder = self._builder
        suits = sorted(builder.unplayed_by_suit.values(), key=len, reverse=True)
        cards = [card for suit_cards in suits for card in suit_cards]
        return builder.extend_trick((), [cards] * builder.player_count) or builder.complete_trick(
            ()
        )

    def _count_attempt(self, pattern: CardPattern, pairs: Iterable[_PairState]) -> None:
        """Count an attempt at `pattern` for each of `pairs`, at most once in a round."""
        for pair in pairs:
            if pattern in pair.attempts_left and (pair, pattern) not in self._attempted:
                self._attempted.add((pair, pattern))
                pair.attempts_left[pattern] -= 1
                if not pair.attempts_left[pattern]:
                    del pair.attempts_left[pattern]

    def mark_covered(self, log: RoundLog) -> None:
        """Mark the combinations in `log`, the round as it was played, as covered."""
        round_state, player_count = log.game.round, log.players
        for trick in log.tricks:
            if pairs := self._list_open_pairs(trick.trick_index, trick.seats[0] - log.first_player):
                hands = log.card_turns[trick.trick_index * player_count].game_before.hands
                round_context = self._builder.round_context
                played_trick = PlayedTrick(
                    round_state.rules,
                    round_context,
                    round_state.turned,
                    trick.cards,
                    encode_suit_pattern(trick.cards, round_context.key_suit),
                    trick.order_by_position(hands),
                )
                for pair in pairs:
                    pair.mark_covered(played_trick)
