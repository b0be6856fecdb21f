"""Runs the shards of one rule set, in sequence or with a worker process."""

from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.shard_result import ShardResult
from wizard_rules.kit.analysis.violation_store import ViolationStore
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.oracle.shuffling import ShuffleTest
from wizard_rules.kit.runner.events import EventHandler
from wizard_rules.kit.runner.phases import run_shard
from wizard_rules.kit.runner.progress import ShardProgress
from wizard_rules.kit.runner.shard_run import ShardRun, ViolationListener
from wizard_rules.kit.runner.shards import Shard
from wizard_rules.kit.runner.worker_process import ShardWorker
from wizard_rules.kit.transport.piped import PipedEngine


@frozen
class ShardRunner:
    """Runs shards on `session`, and merges their results."""

    session: Session
    settings: Settings
    saved_cases: Mapping[str, Scenario]
    events: EventHandler
    """Receives each phase, and the completed fraction of the shards."""
    on_violation: ViolationListener

    def run_shards(self, shards: Sequence[Shard], rules: RuleSet) -> ShardResult:
        """Check `shards` against `rules`. After Ctrl-C, return the results up to that point."""
        result = self._create_result(rules)
        try:
            self._run_all(shards, result)
        except KeyboardInterrupt:
            self.session.interrupt()
            result.incomplete_reason = self.session.budget.exhaustion_reason
        result.check_shuffles()
        result.violation_store.merge_unrelated_groups(
            result.auxiliary_store, should_compare_conditions=True
        )
        return result

    def _create_result(self, rules: RuleSet) -> ShardResult:
        # Each rule set may be run twice, and all runs share one false-alarm probability.
        shuffle_test = ShuffleTest(2 * len(self.session.select_rule_sets(self.settings.rules)))
        return ShardResult(
            rules,
            self.session.capabilities,
            ViolationStore(self.settings.known_failures_by_clause),
            shuffle_test,
        )

    def _create_run(self, shard: Shard, result: ShardResult, progress: ShardProgress) -> ShardRun:
        return ShardRun(
            evolve(self.session, on_deal=progress.add_cards),
            shard,
            result,
            self.settings.stop_at_first,
            self.on_violation,
            progress.start_phase,
        )

    def _run_all(self, shards: Sequence[Shard], result: ShardResult) -> None:
        engine, settings, (first_shard, *other_shards) = self.session.engine, self.settings, shards
        worker: ShardWorker | None = None

        def report_progress() -> None:
            # A worker's shard takes about as long as the first, and runs beside it.
            counted = progresses[:1] if worker else progresses
            if total_count := sum(progress.total_message_count for progress in counted):
                done_count = sum(progress.done_message_count for progress in counted)
                self.events.on_progress(done_count / total_count)

        progresses = [
            ShardProgress(shard, self.session, result.rules, self.events.on_phase, report_progress)
            for shard in shards
        ]
        run = self._create_run(first_shard, result, progresses[0])

        def on_request_done() -> None:
            nonlocal worker
            # The worker starts after a request, so that an engine that cannot play runs only once.
            should_start_worker = other_shards and not (
                worker or result.has_failed or run.budget.is_counting_down
            )
            if should_start_worker and not settings.one_copy and isinstance(engine, PipedEngine):
                worker = ShardWorker(
                    engine, settings, other_shards[0], self._create_result(result.rules)
                )

        should_stop, worker_result = True, None
        try:
            run_shard(run, self.saved_cases, on_request_done)
            should_stop = not other_shards or run.should_stop()
        finally:
            if worker and (worker_result := worker.collect_result(should_stop)):
                result.merge(worker_result)
        if not (should_stop or worker_result):
            worker = None
            self._run_second(other_shards[0], result, progresses[1])

    def _run_second(
        self, shard: Shard, merged_result: ShardResult, progress: ShardProgress
    ) -> None:
        result = self._create_result(merged_result.rules)
        try:
            run_shard(self._create_run(shard, result, progress))
        finally:
            merged_result.merge(result)
