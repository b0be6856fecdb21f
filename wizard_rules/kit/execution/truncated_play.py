"""Ends a game after its first rounds, as `--max-rounds` asks."""

from collections.abc import Container
from typing import Any

from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.execution.live import LivePlay
from wizard_rules.kit.execution.planner import Planner
from wizard_rules.kit.execution.probes import ProbeSource
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.transport.engine import EngineFailure, Reply

_BETWEEN_ROUND_TYPES = frozenset({m.Pause, m.Shown, m.Refused})
"""The messages after `scored` that still belong to its round."""


def limit_hand_size(scenario: Scenario, rules: RuleSet, max_round_count: int) -> Scenario:
    """Return `scenario`, with an unplanned single round no larger than a game's allowed rounds."""
    request = scenario.request
    if not isinstance(request, m.PlayRound) or scenario.plans:
        return scenario
    hand_size = min(request.size, find_max_hand_size(rules, request.players, max_round_count))
    return replace(scenario, request=replace(request, size=hand_size))


def find_max_hand_size(rules: RuleSet, player_count: int, max_round_count: int) -> int:
    """Return the largest hand size in the first `max_round_count` rounds of a game."""
    return max(rules.hand_sizes(player_count)[:max_round_count])


def find_round_limit(scenario: Scenario, rules: RuleSet, max_round_count: int) -> int | None:
    """Return the rounds after which to end `scenario`, or None to play it to its end.

    Planned rounds are always played, so that a stored case does not depend on `max_round_count`.
    """
    if type(scenario.request) is not m.PlayGame:
        return None
    hand_sizes = rules.hand_sizes(scenario.request.players)
    planned_size = max((plan.size for plan in scenario.plans), default=0)
    planned_count = max(len(scenario.plans), 1 + sum(size < planned_size for size in hand_sizes))
    round_limit = max(max_round_count, planned_count)
    return round_limit if round_limit < len(hand_sizes) else None


class TruncatedPlay(LivePlay):
    """A game of which only the first `round_limit` rounds are checked and recorded.

    The request is aborted at the next question, or the engine is restarted if it lacks `abort`.
    """

    def __init__(
        self,
        request: m.PlayGame,
        rules: RuleSet,
        planner: Planner,
        clause_counts: ClauseCounts,
        capabilities: Container[str],
        probe_source: ProbeSource | None,
        round_limit: int,
    ) -> None:
        super().__init__(request, rules, planner, clause_counts, capabilities, probe_source)
        self._round_limit, self._can_abort = round_limit, "abort" in capabilities

    @property
    def _is_at_limit(self) -> bool:
        """Whether the last allowed round is scored, and no probe awaits the engine's response."""
        if len(self.oracle.rounds) < self._round_limit or self.oracle.round_oracle:
            return False
        last_message = next(item for item in reversed(self.record) if type(item) is not m.Shown)
        return type(last_message) not in m.PROBE_TYPES

    def _truncate_game(self) -> None:
        if not self.is_truncated:
            self.is_truncated = True
            self.oracle.complete_request()

    def _on_message(self, message: Any) -> Reply | bool:
        message_type = type(message)
        # After a probe, the oracle must see the response. It may be the next round's start.
        if not self.is_truncated and (
            message_type in _BETWEEN_ROUND_TYPES
            or not (self._is_at_limit or len(self.oracle.rounds) > self._round_limit)
        ):
            return super()._on_message(message)
        self._truncate_game()
        if message_type in m.ASK_TYPES:
            return self._can_abort and m.Abort()
        # Any other statement means that the engine plays on without asking.
        return message_type in (m.Dealt, m.Shown, m.Over)

    def _on_failure(self, failure: EngineFailure) -> None:
        # A hang is still reported, since it would cost the timeout in every game.
        if self.is_truncated or (self._is_at_limit and failure.clause != "protocol.timeout"):
            self._truncate_game()
        else:
            super()._on_failure(failure)
