"""The phase that plays coverage-guided games and rounds."""

from collections.abc import Callable, Iterator
from random import Random

from wizard_rules.kit.analysis.untested import has_reachable_untested_clause
from wizard_rules.kit.generation.coverage import Coverage
from wizard_rules.kit.generation.covering_array import CoveringArray
from wizard_rules.kit.generation.guided_planner import CoverageGuidedPlanner
from wizard_rules.kit.generation.requests import generate_requests
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.runner.shard_run import ShardRun

_MIN_COUNTED_CARD_COUNT = 5_000
"""The cards to play before the counting of moves may pause."""
_MIN_COVERING_ARRAY_CARD_COUNT = 15_000
"""A smaller budget has too few games for the covering array, and no cards to spare for it."""
_COVERING_ARRAY_START_CARD_COUNT = 4_000
"""The first cards of a run, from which `-x` attributes a frequent fault. Rows vary too little."""
_MAX_PASS_COUNT = 20
"""Passes through the list of requests, for an engine whose games end early."""
_RECHECK_INTERVAL = 8
"""The requests between two evaluations of the shuffle test or of the untested clauses."""


def run_play_phase(run: ShardRun, rng: Random, on_request_done: Callable[[], None]) -> None:
    """Play the games and rounds of `run.shard`, and call `on_request_done` after each."""
    session, shard, result = run.session, run.shard, run.result
    coverage = Coverage(
        result.rules,
        session.player_counts,
        session.capabilities,
        Random(rng.random()),
        shard.is_first,
    )
    has_covering_array = shard.effort.card_count >= _MIN_COVERING_ARRAY_CARD_COUNT
    planner = CoverageGuidedPlanner(coverage, rng)
    result.reached_targets = coverage.reached
    counts, should_count_moves = result.violation_store.clause_counts, True
    should_stop_on_shuffle = (
        run.should_stop_at_first and "deal.shuffle" not in result.violation_store.known_failures
    )
    for index, request in enumerate(_iter_requests(run, rng)):
        if run.should_stop():
            break
        if run.budget.should_skip(request):
            kind = f"`{m.get_type_name(request)}` for {request.players} players"
            result.incomplete_reason = f"The engine kept failing in {kind}, so fewer were played."
            continue
        is_array_due = result.card_count >= _COVERING_ARRAY_START_CARD_COUNT or not shard.is_first
        if has_covering_array and is_array_due and not planner.covering_array:
            planner.covering_array = CoveringArray()
        execution = planner.execute_request(
            session, request, counts if should_count_moves else counts.skip_moves()
        )
        run.add_record(execution.record, execution.violations)
        result.add_play(execution)
        should_recheck = index % _RECHECK_INTERVAL == 0
        # The false-alarm bound of the shuffle test holds however often it is evaluated.
        should_test_shuffle = (
            should_stop_on_shuffle and request.deals == "engine" and should_recheck
        )
        if should_test_shuffle and result.shuffle_test.find_violation():
            run.budget.start_countdown(0)
        # Further counts only serve to attribute violations, so they pause while there is none.
        if result.violation_store.groups:
            should_count_moves = True
        elif should_count_moves and result.card_count > _MIN_COUNTED_CARD_COUNT and should_recheck:
            should_count_moves = has_reachable_untested_clause(result, shard.player_counts)
        on_request_done()
    result.clauses_tested_in_play = set(counts.sum_by_clause())


def _iter_requests(run: ShardRun, rng: Random) -> Iterator[m.PlayGame]:
    """Yield requests until the shard's cards are played, and more while a clause is untested."""
    shard, result, effort = run.shard, run.result, run.shard.effort
    for pass_index in range(_MAX_PASS_COUNT):
        initial_card_count = result.card_count
        for request in generate_requests(
            shard.rules_text,
            result.rules,
            shard.player_counts,
            run.session.capabilities,
            effort.card_count,
            rng,
            run.session.max_round_count,
        ):
            # An engine that fails before most rounds end is charged for its answers instead.
            spent_card_count = max(result.card_count, result.case_counts["answers in play"] // 2)
            if pass_index and spent_card_count >= effort.card_count:
                has_extra_cards = spent_card_count < effort.card_count + effort.extra_card_count
                if not (
                    has_extra_cards and has_reachable_untested_clause(result, shard.player_counts)
                ):
                    return
            yield request
        if result.card_count == initial_card_count:
            return
