"""Tracks which coverage targets exist for an engine, and which of them it has reached."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from random import Random
from typing import Any

from wizard_rules import RuleSet
from wizard_rules.kit.generation import round_targets, trick_targets
from wizard_rules.kit.generation.trick_targets import CoverageTarget, RoundContext
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.rules.dealing import calculate_max_hand_size

_MAX_TARGETS_PER_QUEUE = 3
"""The targets to try from one queue for one trick, which bounds the search time."""
_TargetQueues = dict[tuple[int, int], deque[CoverageTarget]]
"""Uncovered targets, keyed by the numbers of Wizards and Jesters that they require."""


@lru_cache(4)
def _list_round_and_game_targets(
    rules: RuleSet, player_counts: tuple[int, ...], capabilities: tuple[str, ...]
) -> list[CoverageTarget]:
    """Return the round and game targets that `player_counts` and `capabilities` can reach."""
    targets: list[CoverageTarget] = []
    for player_count in player_counts:
        hand_sizes = rules.hand_sizes(player_count)
        playable_sizes = (
            range(1, calculate_max_hand_size(player_count) + 1)
            if "play_round" in capabilities
            else hand_sizes
        )
        targets += round_targets.iter_round_targets(rules, player_count, playable_sizes)
        if "play_game" in capabilities:
            targets += round_targets.iter_game_targets(rules, player_count, hand_sizes)
    return targets


class Coverage:
    """The coverage targets that exist, and those that the engine has reached in play."""

    def __init__(
        self,
        rules: RuleSet,
        player_counts: Sequence[int],
        capabilities: Sequence[str],
        rng: Random,
        is_first_shard: bool,
    ) -> None:
        self.rules, self.reached = rules, set[CoverageTarget]()
        self.player_counts, self._rng, self._is_first_shard = player_counts, rng, is_first_shard
        self._queues_by_list_id: dict[int, _TargetQueues] = {}
        self._uncovered_by_family: dict[str, dict[CoverageTarget, None]] = {}
        for target in _list_round_and_game_targets(
            rules, tuple(player_counts), tuple(capabilities)
        ):
            self._uncovered_by_family.setdefault(target[0], {})[target] = None

    def get_uncovered(self, family: str) -> Iterable[CoverageTarget]:
        """Return the round and game targets of `family` that have not been reached."""
        return self._uncovered_by_family.get(family, {}).keys()

    def is_uncovered(self, target: CoverageTarget) -> bool:
        return target in self._uncovered_by_family.get(target[0], ())

    def _get_queues(self, round_context: RoundContext, family: str) -> _TargetQueues:
        """Return the queues of uncovered trick targets of `family` in `round_context`."""
        targets = trick_targets.list_trick_targets(round_context)[family]
        # Round contexts that differ only in their key suit share one list, and so its queues.
        if (queues := self._queues_by_list_id.get(id(targets))) is None:
            # Among the card pair targets, one shard starts with those whose winner is played first.
            draw_random, is_second_shard = self._rng.random, not self._is_first_shard
            queues = self._queues_by_list_id[id(targets)] = defaultdict(deque)
            for target in sorted(
                targets, key=lambda target: draw_random() + (target[-1] is is_second_shard)
            ):
                queues[trick_targets.count_required_specials(target)].append(target)
        return queues

    def has_uncovered(self, round_context: RoundContext, family: str) -> bool:
        """Return whether trick targets of `family` are still queued for `round_context`."""
        return bool(self._get_queues(round_context, family))

    def iter_uncovered(
        self, round_context: RoundContext, family: str, wizard_count: int, jester_count: int
    ) -> Iterator[CoverageTarget]:
        """Yield a few uncovered trick targets of `family`, rotating through each queue.

        Only targets that require at most `wizard_count` Wizards and `jester_count` Jesters are
        yielded.
        """
        queues, draw_random = self._get_queues(round_context, family), self._rng.random
        feasible_requirements = [
            requirement
            for requirement in queues
            if requirement[0] <= wizard_count and requirement[1] <= jester_count
        ]
        # Long queues sort first more often, so that all queues empty at about the same time.
        feasible_requirements.sort(
            key=lambda requirement: (
                -draw_random() * len(queues[requirement]) * (1 + sum(requirement))
            )
        )
        for requirement in feasible_requirements:
            queue = queues[requirement]
            remaining_count = min(_MAX_TARGETS_PER_QUEUE, len(queue))
            while remaining_count and queue:
                if (target := queue.popleft()) not in self.reached:
                    queue.append(target)
                    remaining_count -= 1
                    yield target
            if not queue:
                del queues[requirement]

    def add_targets(self, targets: Iterable[CoverageTarget]) -> None:
        """Mark `targets` as reached."""
        for target in targets:
            if target not in self.reached:
                self.reached.add(target)
                self._uncovered_by_family.get(target[0], {}).pop(target, None)

    def add_round(self, log: RoundLog) -> None:
        """Mark the targets that occurred in the round `log` as reached."""
        round_state, rules, mark_reached = log.game.round, self.rules, self.reached.add
        self.add_targets(round_targets.iter_deal_targets(round_state, log.dealt.hands))
        self.add_targets(
            round_targets.iter_bid_targets(
                round_state, [bid or 0 for bid in round_state.bids], log.game.credits
            )
        )
        round_context = trick_targets.build_round_context(
            rules, log.players, round_state.turned, round_state.trump
        )
        category = round_context.get_category_key(
            log.players, trick_targets.MAX_CATEGORIZED_TRICK_LENGTH
        )
        for trick_log in log.tricks:
            trick = trick_log.cards
            special_pattern = trick_targets.encode_special_pattern(trick)
            suit_pattern = trick_targets.encode_suit_pattern(trick, round_context.key_suit)
            mark_reached((trick_targets.SPECIAL_PATTERNS, category, special_pattern))
            mark_reached((trick_targets.SUIT_PATTERNS, round_context.category, suit_pattern))
        pair_families = trick_targets.DISTANT_PAIRS, trick_targets.ADJACENT_PAIRS
        if any(self.has_uncovered(round_context, family) for family in pair_families):
            for trick_log in log.tricks:
                credits = trick_log.order_by_position(trick_log.expected_credits)
                self.reached.update(
                    trick_targets.iter_card_pair_targets(
                        rules, round_context, trick_log.cards, round_state.turned, credits
                    )
                )
        suit_lengths = (
            target[2]
            for target in self.get_uncovered(round_targets.HAND_SHAPES)
            if target[-1] == "must follow"
        )
        if (
            self.has_uncovered(round_context, trick_targets.FOLLOWING_HANDS)
            or min(suit_lengths, default=log.size) < log.size
        ):
            self._add_choice_targets(log, round_context)

    def _add_choice_targets(self, log: RoundLog, round_context: RoundContext) -> None:
        """Mark the targets of the hands in `log` that had a choice of cards as reached."""
        kind_counts_by_seat: list[dict[Any, int]] = [{} for _ in log.dealt.hands]
        long_suit_targets, turned = set(), log.turned
        # Iterate in reverse, so that each hand is rebuilt one card at a time.
        for trick_log in reversed(log.tricks):
            trick = trick_log.cards
            for index, seat in enumerate(trick_log.seats):
                kind_counts, kind = kind_counts_by_seat[seat], trick[index].suit or trick[index]
                kind_counts[kind] = kind_counts.get(kind, 0) + 1
                if len(kind_counts) > 1:
                    required_suit = self.rules.suit_to_follow(trick[:index], turned)
                    relevant_suit = trick_targets.find_relevant_suit(
                        required_suit, round_context, trick[:index]
                    )
                    if target := trick_targets.classify_following_hand(
                        round_context, trick[:index], kind_counts, relevant_suit
                    ):
                        self.reached.add(target)
                        length = kind_counts.get(required_suit)
                        long_suit_targets.add(
                            (round_targets.HAND_SHAPES, required_suit, length, "must follow")
                        )
        self.add_targets(long_suit_targets)


def summarize_coverage(
    rules: RuleSet,
    player_counts: Sequence[int],
    capabilities: Sequence[str],
    reached: set[CoverageTarget],
) -> dict[str, tuple[int, int]]:
    """Return for each family the number of its targets in `reached`, and the number that exist."""
    all_targets = set(
        _list_round_and_game_targets(rules, tuple(player_counts), tuple(capabilities))
    )
    for player_count in player_counts:
        for round_context in trick_targets.list_round_contexts(rules, player_count):
            all_targets.update(*trick_targets.list_trick_targets(round_context).values())
    reached_counts, total_counts = (
        Counter(map(itemgetter(0), targets)) for targets in (all_targets & reached, all_targets)
    )
    return {
        family: (reached_counts[family], total_counts[family]) for family in sorted(total_counts)
    }
