"""The phase that tests the engine's shuffle across launches, and on a large sample of deals."""

from collections.abc import Iterable
from random import Random
from time import monotonic, sleep

from msgspec.structs import replace

from wizard_rules.kit.execution.execute import ExecutionResult, execute_scenario
from wizard_rules.kit.generation.requests import build_play_request, draw_seeds
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.prediction_test import PredictionTest
from wizard_rules.kit.oracle.shuffling import (
    MAX_SMALL_ROUND_CARD_COUNT,
    MIN_REPEAT_COUNT,
    find_first_deal,
    list_fingerprints,
)
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.capabilities import can_play
from wizard_rules.kit.runner.shard_run import ShardRun
from wizard_rules.kit.transport.piped import PipedEngine
from wizard_rules.rules.variant import ClauseIds

_CLOCK_TICK_SECONDS = 1.1
"""A delay after which a generator that is seeded from a clock in seconds has another seed."""
_MIN_RESOURCE_TEST_ABORT_COUNT = 32
"""The aborts before the first count of resources. A runtime may start a few threads itself."""
_SHOWN_DEAL_COUNT = 300
"""The sampled deals that are searched for leaks: enough to learn a deck in an unknown encoding."""
_MIN_TIMEOUT_SECONDS = 20
"""The least time that is allowed for sampling, so that the usual sample does not depend on load."""


def run_shuffle_phase(run: ShardRun, rng: Random, elapsed_seconds: float) -> None:
    """Run the phase if it applies. Sampling may take `elapsed_seconds`, as the other phases did."""
    engine, capabilities, budget = run.session.engine, run.session.capabilities, run.budget
    if (
        run.shard.effort.sampled_hand_count
        and "own_deals" in capabilities
        and can_play(capabilities)
        and isinstance(engine, PipedEngine)  # an engine in the kit's process cannot be restarted
        and not (budget.exhaustion_reason or budget.is_counting_down or budget.spent.hang_count)
    ):
        _ShufflePhase(run, engine, rng).run(max(_MIN_TIMEOUT_SECONDS, elapsed_seconds))


class _ShufflePhase:
    """Tests the shuffle of `engine`, which is the engine of `run`. `rng` draws the seeds."""

    def __init__(self, run: ShardRun, engine: PipedEngine, rng: Random) -> None:
        self._run, self._result, self._engine, self._rng = run, run.result, engine, rng
        self._counts = ClauseCounts.from_behavior(
            run.result.violation_store.clause_counts.observed_behavior
        )
        # The most players see the most cards in the first round of a game.
        self._player_count = max(run.session.player_counts)
        self._hand_size = (
            MAX_SMALL_ROUND_CARD_COUNT // self._player_count
            if "play_round" in run.session.capabilities
            else None
        )

    def run(self, timeout_seconds: float) -> None:
        """Execute the phase, and stop sampling deals after `timeout_seconds`."""
        shuffle_test = self._result.shuffle_test
        shuffle_test.has_constant_seed = self._has_constant_seed()
        if "abort" not in self._run.session.capabilities:
            return
        prediction_test = PredictionTest()
        records = self._sample_deals(monotonic() + timeout_seconds, prediction_test)
        self._engine.close()  # an abort may have left state behind
        for record in records:
            shuffle_test.add_record(record)
        if records:
            self._result.add_prediction_test(prediction_test, should_count_clauses=False)

    def _build_scenario(self, seed: int, should_show: bool = False) -> Scenario:
        rules_text, player_count = self._run.shard.rules_text, self._player_count
        request = build_play_request(rules_text, player_count, "engine", seed, self._hand_size)
        return Scenario(replace(request, show=should_show))

    def _execute_in_new_process(self, scenario: Scenario) -> ExecutionResult:
        """Restart the engine, and play `scenario` to its end."""
        self._engine.close()
        session = self._run.auxiliary_session
        return execute_scenario(session, scenario, self._result.rules, self._counts)

    def _has_constant_seed(self) -> bool:
        """Return whether three launches, each with another request seed, deal the same cards."""
        launches = (
            list_fingerprints(self._execute_in_new_process(self._build_scenario(seed)).record)
            for seed in draw_seeds(3, self._rng)
        )
        if not (fingerprints := next(launches)) or next(launches) != fingerprints:
            return False
        sleep(_CLOCK_TICK_SECONDS)
        return next(launches) == fingerprints

    def _sample_deals(self, deadline: float, prediction_test: PredictionTest) -> list[m.Record]:
        """Return the records of requests that were aborted after their first deal.

        Sampling ends early at `deadline`, and if the engine ignores an abort or leaks resources.
        If the engine shows views, the first deals are added to `prediction_test`.
        """
        run, rules, records = self._run, self._result.rules, list[m.Record]()
        deal_count = run.shard.effort.sampled_hand_count // self._player_count
        stores = self._result.violation_store, self._result.auxiliary_store
        observed_candidates = _collect_candidates(
            group.violation for store in stores for group in store.groups.values()
        )
        initial_resource_count, previous_cards = self._engine.count_resources(), None
        repeat_count, wait_abort_count = 0, None
        for abort_count, seed in enumerate(draw_seeds(deal_count, self._rng), 1):
            should_show = abort_count <= _SHOWN_DEAL_COUNT and self._result.was_part_sent.get(
                "shown"
            )
            scenario = self._build_scenario(seed, bool(should_show))
            result = execute_scenario(run.session, scenario, rules, self._counts, should_abort=True)
            if new_candidates := _collect_candidates(result.violations) - observed_candidates:
                rerun = self._execute_in_new_process(scenario)
                if not new_candidates <= _collect_candidates(rerun.violations):
                    return []  # an abort has corrupted the engine's state, and so the sample
                observed_candidates |= new_candidates
            if not (deal := find_first_deal(result.record)):
                return []  # the other deals alone would be a biased sample
            cards = sorted(sum(deal.hands, ())) + [deal.turned]
            repeat_count, previous_cards = (repeat_count + 1) * (cards == previous_cards), cards
            if not repeat_count:
                records.append(result.record)
                if should_show:
                    prediction_test.add_record(
                        result.record, result.transcript.rounds, result.violations
                    )
            elif repeat_count == MIN_REPEAT_COUNT and wait_abort_count is None:
                # A generator that is seeded from a clock repeats its deal, but only within a tick.
                sleep(_CLOCK_TICK_SECONDS)
                wait_abort_count = abort_count
            elif wait_abort_count == abort_count - 1:
                self._result.shuffle_test.repeat_count += repeat_count
                return []
            is_keeping_resources = (
                abort_count >= _MIN_RESOURCE_TEST_ABORT_COUNT
                and abort_count.bit_count() == 1  # counting is slow, so only at powers of two
                and self._engine.count_resources() - initial_resource_count >= abort_count
            )
            if result.cost.restart_count or is_keeping_resources or monotonic() > deadline:
                break
        return records


def _collect_candidates(violations: Iterable[Violation]) -> set[ClauseIds]:
    return {violation.candidate_clauses for violation in violations}
