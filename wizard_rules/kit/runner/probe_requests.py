"""Generates and executes the requests of the phases that follow ordinary play."""

from collections.abc import Iterator
from itertools import cycle, islice
from random import Random
from typing import Any

from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.execution.probes import ProbeSource
from wizard_rules.kit.generation.coverage import Coverage
from wizard_rules.kit.generation.probe_planner import TRICK_OPENINGS, ProbePlanner
from wizard_rules.kit.generation.requests import generate_requests
from wizard_rules.kit.generation.view_probes import ViewProbes
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.runner.shard_run import ShardRun
from wizard_rules.rules.dealing import calculate_max_hand_size
from wizard_rules.rules.variant import ClauseIds

_MAX_PASS_COUNT = 12
"""Passes through the list of requests, for an engine whose games end early."""
MAX_PHASE_FAILURE_COUNT = 3
"""The failures after which a phase ends, since more of them would add no information."""
SEED_LIMIT = 2**31
"""The exclusive upper bound of a request's seed, which must fit a signed 32-bit integer."""
_OPENING_HAND_SIZE = 2
"""The hand size of the first rounds: the smallest that gives a seat a choice of cards."""
_ESTIMATED_MESSAGES_PER_CARD = 3
"""Converts a phase's message budget to the card budget of one pass."""


class ProbeRequests:
    """The requests, the planner and the message limit that one shard's probe phases share."""

    def __init__(self, run: ShardRun, rng: Random) -> None:
        self.run, self.rng, self.session = run, rng, run.auxiliary_session
        self.counts = ClauseCounts.from_behavior(
            run.result.violation_store.clause_counts.observed_behavior
        )
        declared_capabilities = run.session.capabilities
        # Only the kit's deals can be reproduced with certainty.
        self.capabilities = [
            name
            for name in declared_capabilities
            if name != "own_deals" or "kit_deals" not in declared_capabilities
        ]
        # A game would cost too much.
        if run.shard.effort.is_shared and "play_round" in self.capabilities:
            self.capabilities = [name for name in self.capabilities if name != "play_game"]
        coverage = Coverage(
            run.result.rules,
            run.session.player_counts,
            self.capabilities,
            Random(rng.random()),
            run.shard.is_first,
        )
        self._planner = ProbePlanner(coverage, rng)
        self._message_limit = 0

    @property
    def is_over_limit(self) -> bool:
        """Whether the current phase has exceeded its message budget."""
        return self.run.budget.spent.message_count > self._message_limit

    def execute_request(self, request: m.PlayGame, probes: ProbeSource | None) -> ExecutionResult:
        """Execute `request`. If `probes` are `ViewProbes`, they choose illegal answers too."""
        self._planner.view_probes = probes if isinstance(probes, ViewProbes) else None
        return self._planner.execute_request(self.session, request, self.counts, probes)

    def should_stop(self) -> bool:
        """Return whether these phases must send no further request."""
        budget = self.run.budget
        if budget.is_counting_down:
            budget.start_countdown(0)  # more play would not change the clause
        return bool(budget.spent.hang_count) or self.run.should_stop()

    def count_clauses(self, clauses: ClauseIds, test_count: int) -> None:
        """Count `clauses` as tested `test_count` times in the shard's result."""
        if test_count:
            result = self.run.result
            result.violation_store.clause_counts.count_resolved_clauses(
                result.rules, clauses, "other", test_count
            )

    def iter_requests(self, message_ratio: float) -> Iterator[m.PlayGame]:
        """Yield requests until the phase's messages are spent and a longest request has run.

        The phase has `message_ratio` messages for each card of the shard's effort.
        """
        budget = self.run.budget
        message_count = int(message_ratio * self.run.shard.effort.card_count)
        self._message_limit, self._planner.round_count = (
            budget.spent.message_count + message_count,
            0,
        )
        initial_failure_count, needs_longest = budget.spent.failure_count, True
        for request in self._generate_requests(message_count):
            is_failing = (
                budget.spent.failure_count - initial_failure_count >= MAX_PHASE_FAILURE_COUNT
            )
            if is_failing or self.should_stop():
                return
            longest_size = (
                None
                if "play_game" in self.capabilities
                else calculate_max_hand_size(request.players)
            )
            is_longest = getattr(request, "size", None) == longest_size
            if budget.spent.message_count < self._message_limit or (needs_longest and is_longest):
                needs_longest &= not is_longest
                yield request
            elif not needs_longest:
                return

    def _generate_requests(self, message_count: int) -> Iterator[m.PlayGame]:
        """Yield small rounds first, since they have every stage and cost the least."""
        shard, rules_text, rng = self.run.shard, self.run.shard.rules_text, self.rng
        if "play_round" in self.capabilities:
            deal_source: Any = "kit" if "kit_deals" in self.capabilities else "engine"
            for player_count in islice(cycle(shard.player_counts), len(TRICK_OPENINGS)):
                seed = rng.randrange(SEED_LIMIT)
                yield m.PlayRound(
                    rules=rules_text,
                    players=player_count,
                    deals=deal_source,
                    seed=seed,
                    size=_OPENING_HAND_SIZE,
                )
        rules, card_count = self.run.result.rules, message_count // _ESTIMATED_MESSAGES_PER_CARD + 1
        for _ in range(_MAX_PASS_COUNT):
            yield from generate_requests(
                rules_text,
                rules,
                shard.player_counts,
                self.capabilities,
                card_count,
                rng,
                self.session.max_round_count,
            )
