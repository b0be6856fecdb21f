"""Runs the phases of one shard in order."""

from collections.abc import Callable, Mapping
from random import Random
from time import monotonic

from wizard_rules.kit.generation.view_probes import ViewProbes
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.runner.paired_phase import PairedPhase
from wizard_rules.kit.runner.play_phase import run_play_phase
from wizard_rules.kit.runner.prediction_phase import PredictionPhase
from wizard_rules.kit.runner.probe_phase import ProbePhase
from wizard_rules.kit.runner.probe_requests import ProbeRequests
from wizard_rules.kit.runner.progress import Phase
from wizard_rules.kit.runner.question_phase import run_question_phase
from wizard_rules.kit.runner.saved_cases import run_saved_cases
from wizard_rules.kit.runner.shard_run import ShardRun
from wizard_rules.kit.runner.sheet_phase import run_sheet_phase
from wizard_rules.kit.runner.shuffle_phase import run_shuffle_phase

_SECOND_SHARD_REQUEST_OFFSET = 10**9
"""The number of the second shard's first request, so that no two requests share a number."""


def run_shard(
    run: ShardRun,
    saved_cases: Mapping[str, Scenario] = {},
    on_request_done: Callable[[], None] = lambda: None,
) -> None:
    """Run `saved_cases`, ordinary play, probes, leak searches, sheets, questions and shuffles."""
    session, shard, result = run.session, run.shard, run.result
    rng, start_time = Random(shard.seed), monotonic()
    result.violation_store.request_count += 0 if shard.is_first else _SECOND_SHARD_REQUEST_OFFSET
    run.budget.start_shard()
    run.on_phase(Phase.PLAY)
    run_saved_cases(run, saved_cases)
    run_play_phase(run, rng, on_request_done)
    on_request_done()
    has_probes = session.interludes or {"strays", "shows"} & set(session.capabilities)
    if has_probes and result.game_sample.records and not run.budget.spent.hang_count:
        _run_server_phases(ProbeRequests(run, Random(f"{shard.seed} sides")))
        result.clauses_tested_in_play = set(result.violation_store.clause_counts.sum_by_clause())
    run.on_phase(Phase.SHEETS)
    run_sheet_phase(run, Random(f"{shard.seed} sheets"))
    run.on_phase(Phase.QUESTIONS)
    run_question_phase(run, rng)
    run.on_phase(Phase.SHUFFLE)
    run_shuffle_phase(run, Random(f"{shard.seed} deals"), monotonic() - start_time)


def _run_server_phases(source: ProbeRequests) -> None:
    """Inject probes, if the engine can finish a round, and search what it shows for leaks."""
    capabilities, can_finish_round = source.session.capabilities, bool(source.run.result.card_count)
    source.run.on_phase(Phase.PROBES)
    passing_interludes = ProbePhase(source).run() if can_finish_round else []
    if "shows" in capabilities:
        source.run.on_phase(Phase.LEAKS)
        can_send_strays = can_finish_round and "strays" in capabilities
        probes = ViewProbes(source.rng, can_send_strays, passing_interludes)
        PairedPhase(source, probes).run()
        # Beside paired runs, prediction only has to find a deck or a seed, which one shard does.
        is_needed = source.run.shard.is_first or "kit_deals" not in capabilities
        if "own_deals" in capabilities and is_needed:
            PredictionPhase(source, probes).run()
