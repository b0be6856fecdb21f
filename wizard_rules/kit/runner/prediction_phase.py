"""The phase that searches the engine's own deals for a seed or a value that predicts a card."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

from msgspec.structs import replace

from wizard_rules.kit.execution.execute import execute_scenario
from wizard_rules.kit.execution.seed_leak import find_seed_leak
from wizard_rules.kit.generation.random_planner import RandomPlanner
from wizard_rules.kit.generation.requests import build_play_request, draw_seeds
from wizard_rules.kit.generation.view_probes import ViewProbes
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.oracle.prediction_test import PredictionTest
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.runner.probe_requests import MAX_PHASE_FAILURE_COUNT, ProbeRequests

_MIN_GAME_COUNT = 3
"""The games without kit deals: one to learn each kind of round, and two to confirm its leak."""
_MAX_EXTRA_GAME_COUNT = 40
"""Games past the budget while a clause is undecided. An engine may fail early in each."""
_MAX_UNREADABLE_ROUND_COUNT = 100
"""If no part of a message has proved to be a card after this many rounds, none will."""


class PredictionPhase:
    """Plays the engine's own deals at random, and tests what each seat is shown."""

    def __init__(self, source: ProbeRequests, probes: ViewProbes) -> None:
        self._source, self._run, self._probes = source, source.run, probes
        self._test = PredictionTest()
        self._is_only_test = "kit_deals" not in source.capabilities
        """Whether no paired run can change a card."""

    def run(self) -> None:
        """Execute the phase, and add its test to the shard's result."""
        source, result = self._source, self._run.result
        execute = partial(
            execute_scenario, source.session, rules=result.rules, clause_counts=source.counts
        )
        should_search_seed = True
        for request in self._iter_requests():
            scenario = Scenario(replace(request, show=True))
            self._probes.start_request()
            planner = RandomPlanner(scenario, source.rng, self._probes)
            execution = execute(scenario, planner=planner, probes=self._probes)
            self._probes.on_request_end(execution)
            result.note_shown_messages(execution)
            result.shuffle_test.add_record(execution.record)
            self._test.add_record(
                execution.record, execution.transcript.rounds, execution.violations
            )
            if should_search_seed:
                if leak := find_seed_leak(execute, execution):
                    self._run.add_record(*leak)
                # One whole game has every kind of message.
                is_whole_game = type(request) is m.PlayGame and execution.is_finished
                should_search_seed = not (leak or is_whole_game)
        result.add_prediction_test(self._test, should_count_clauses=self._is_only_test)

    def _iter_requests(self) -> Iterator[m.PlayGame]:
        """Yield requests until the budget is spent, and the required clauses are decided."""
        run, test, budget = self._run, self._test, self._run.budget
        effort, initial_cost = run.shard.effort, budget.spent
        ratio = effort.paired_run_ratio if self._is_only_test else effort.own_deal_view_ratio
        min_game_count = _MIN_GAME_COUNT if self._is_only_test else 1
        options = (option.clause for option in run.result.rules.changed)
        required_clauses = {"view.private-hands", *{"view.first-round"}.intersection(options)}
        extra_game_count = 0
        for game_count, player_count in enumerate(cycle(run.shard.player_counts)):
            if (
                game_count >= min_game_count
                and (budget.spent - initial_cost).message_count >= ratio * effort.card_count
            ):
                extra_game_count += 1
                is_unreadable = (
                    test.round_count > _MAX_UNREADABLE_ROUND_COUNT and not test.has_learned_cards
                )
                is_untested = self._is_only_test and not required_clauses <= test.tested_clauses
                is_needed = test.is_undecided or (is_untested and not is_unreadable)
                if extra_game_count > _MAX_EXTRA_GAME_COUNT or not is_needed:
                    return
            test.is_undecided = False
            for request in self._build_game_requests(player_count):
                failure_count = (budget.spent - initial_cost).failure_count
                if failure_count >= MAX_PHASE_FAILURE_COUNT or self._source.should_stop():
                    return
                yield request
            if test.has_leak or not test.round_count:
                return

    def _build_game_requests(self, player_count: int) -> list[m.PlayGame]:
        """Return the request for a game of `player_count` players, or one for each round of it."""
        shard, capabilities = self._run.shard, self._source.capabilities
        hand_sizes = (
            [None]
            if "play_game" in capabilities
            else self._run.result.rules.hand_sizes(player_count)
        )
        seeds = draw_seeds(len(hand_sizes), self._source.rng)
        return [
            build_play_request(shard.rules_text, player_count, "engine", seed, hand_size)
            for seed, hand_size in zip(seeds, hand_sizes, strict=True)
        ]
