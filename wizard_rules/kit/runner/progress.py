"""Estimates how much of a shard's work is done, from the cards that each phase has dealt."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from wizard_rules import RuleSet
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.oracle.shuffling import MAX_SMALL_ROUND_CARD_COUNT
from wizard_rules.kit.protocol.capabilities import can_play
from wizard_rules.kit.runner.shards import Shard

_PLAY_MESSAGES_PER_CARD = 1.5
_PROBED_MESSAGES_PER_CARD = 4
"""With probes or `shown` messages, a card takes about this many messages."""
_MESSAGES_PER_SAMPLED_HAND = 0.7
"""An aborted deal takes about four messages, and has up to six hands."""
_QUESTION_MESSAGES_PER_CARD = 0.15
"""Single questions are sent in batches, and take about a tenth of the time of ordinary play."""


class Phase(StrEnum):
    """A phase of a check. The value is its label in a progress line."""

    PLAY = "playing"
    PROBES = "moves out of turn and interludes"
    LEAKS = "searching for leaks"
    SHEETS = "score sheets"
    QUESTIONS = "single questions"
    SHUFFLE = "testing the shuffle"
    SHRINKING = "shrinking the findings"


class _Estimate(NamedTuple):
    """The expected size of a phase."""

    message_count: float
    card_count: float = 0
    """The cards that it deals, or 0 if its progress cannot be measured in cards."""


def _estimate_phases(shard: Shard, session: Session, rules: RuleSet) -> dict[Phase, _Estimate]:
    """Return the estimate of each phase that `shard` runs on `session`."""
    effort, capabilities, estimates = shard.effort, session.capabilities, {}
    if shard.question_types:
        estimates[Phase.QUESTIONS] = _Estimate(_QUESTION_MESSAGES_PER_CARD * effort.card_count)
    if not (can_play(capabilities) and shard.player_counts):
        return estimates
    game_card_counts = [
        count * sum(rules.hand_sizes(count)[: session.max_round_count])
        for count in shard.player_counts
    ]

    def estimate_probes(*message_ratios: float) -> _Estimate:
        # Each part of such a phase plays at least one game, whatever its budget.
        card_count = sum(
            max(ratio * effort.card_count / _PROBED_MESSAGES_PER_CARD, game_card_counts[0])
            for ratio in message_ratios
        )
        return _Estimate(_PROBED_MESSAGES_PER_CARD * card_count, card_count)

    card_count = max(effort.card_count, sum(game_card_counts))
    estimates[Phase.PLAY] = _Estimate(_PLAY_MESSAGES_PER_CARD * card_count, card_count)
    estimates[Phase.PROBES] = estimate_probes(
        *[effort.stray_ratio] * ("strays" in capabilities),
        *(effort.interlude_ratio / len(session.interludes) for _ in session.interludes),
    )
    if "shows" in capabilities:
        estimates[Phase.LEAKS] = estimate_probes(
            effort.paired_run_ratio, effort.own_deal_view_ratio
        )
    if {"own_deals", "abort"} <= set(capabilities) and session.engine.can_restart:
        cards_per_hand = (
            MAX_SMALL_ROUND_CARD_COUNT // max(session.player_counts)
            if "play_round" in capabilities
            else 1
        )
        estimates[Phase.SHUFFLE] = _Estimate(
            _MESSAGES_PER_SAMPLED_HAND * effort.sampled_hand_count,
            cards_per_hand * effort.sampled_hand_count,
        )
    return estimates


class ShardProgress:
    """The progress of `shard`, in expected messages. `on_advance` is called when it changes."""

    def __init__(
        self,
        shard: Shard,
        session: Session,
        rules: RuleSet,
        on_phase: Callable[[Phase], None],
        on_advance: Callable[[], None],
    ) -> None:
        self._estimates = _estimate_phases(shard, session, rules)
        self._on_phase, self._on_advance = on_phase, on_advance
        self.total_message_count = sum(item.message_count for item in self._estimates.values())
        self._earlier_message_count = 0.0
        self._estimate, self._card_count = _Estimate(0), 0

    @property
    def done_message_count(self) -> float:
        """The expected messages of the earlier phases, and of the done part of the current one."""
        message_count, card_count = self._estimate
        fraction = min(1, self._card_count / card_count) if card_count else 0
        return self._earlier_message_count + fraction * message_count

    def start_phase(self, phase: Phase) -> None:
        """Count the current phase as done, and announce `phase`."""
        self._earlier_message_count += self._estimate.message_count
        self._estimate, self._card_count = self._estimates.get(phase, _Estimate(0)), 0
        self._on_phase(phase)
        self._on_advance()

    def add_cards(self, card_count: int) -> None:
        """Count a deal of `card_count` cards in the current phase."""
        self._card_count += card_count
        self._on_advance()
