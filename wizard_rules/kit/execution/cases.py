"""Executes a stored or shrunk scenario together with the comparison runs that it needs."""

from functools import partial

from attrs import evolve
from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.execution.control_runs import needs_control_run, run_control
from wizard_rules.kit.execution.execute import ExecutionResult, execute_scenario
from wizard_rules.kit.execution.paired_runs import FULL_CONFIRMATION_ORDER, run_paired
from wizard_rules.kit.execution.seed_leak import find_seed_leak
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.execution.sheet_runs import execute_sheet
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.sheet_states import find_undeclared_entry_type
from wizard_rules.kit.protocol.capabilities import find_missing_capability
from wizard_rules.kit.protocol.messages import PlayGame, ScoreSheet, Shown
from wizard_rules.rules.sheets import new_sheet


def find_missing_case_capability(
    session: Session, scenario: Scenario, rules: RuleSet
) -> str | None:
    """Return the first capability or interlude that `scenario` needs and `session` lacks."""
    request = scenario.request
    missing_name = find_missing_capability(scenario.required_capabilities, session.capabilities)
    if missing_name or not isinstance(request, ScoreSheet):
        return missing_name
    return find_undeclared_entry_type(
        new_sheet(rules, request.players),
        request.entries,
        (*session.capabilities, *session.interludes),
    )


def play_history(session: Session, scenario: Scenario, rules: RuleSet) -> Scenario:
    """Play the history of `scenario`, if any, in a new process. Return the rest of `scenario`."""
    if scenario.history:
        session.engine.close()
    for entry in scenario.history:
        entry_rules = session.resolve_rules(entry.request, scenario.request, rules)
        execute_scenario(session, entry, entry_rules, ClauseCounts.from_behavior())
    return replace(scenario, history=())


def execute_case(
    session: Session,
    scenario: Scenario,
    rules: RuleSet,
    counts: ClauseCounts | None = None,
    confirmation_order: str = FULL_CONFIRMATION_ORDER,
) -> ExecutionResult:
    """Execute `scenario`, then its paired runs, the search for its seed, or any control run.

    The result has the total cost, and the violations as those runs attribute them.
    `confirmation_order` is passed to `run_paired`.
    """
    counts, initial_cost = counts or ClauseCounts(), session.budget.spent
    scenario = play_history(session, scenario, rules)
    if isinstance(scenario.request, ScoreSheet):
        result = execute_sheet(session, scenario.request, rules, counts)
        return evolve(result, cost=session.budget.spent - initial_cost)
    scratch_counts = ClauseCounts.from_behavior(counts.observed_behavior)
    change = scenario.plans[-1].hidden_change if scenario.plans else None
    result = execute_scenario(session, scenario, rules, scratch_counts if change else counts)
    execute = partial(execute_scenario, session, rules=rules, clause_counts=scratch_counts)
    request = scenario.request
    is_seed_case = isinstance(request, PlayGame) and request.show and request.deals == "engine"
    if is_seed_case and not change and Shown in map(type, result.record):
        counts.count_clauses("view.private-hands")
    if change:
        rounds = (log for log in result.transcript.rounds if log.size == scenario.plans[-1].size)
        if (log := next(rounds, None)) and (
            paired_result := run_paired(
                session, scenario, result, log, change, scratch_counts, confirmation_order
            )
        ):
            counts.count_clauses(*paired_result.clauses)
            if paired_result.differences:
                result = evolve(
                    result, record=paired_result.record, violations=paired_result.violations
                )
    elif is_seed_case and (leak := find_seed_leak(execute, result)):
        result = evolve(result, record=leak.record, violations=leak.violations)
    elif needs_control_run(result.violations):
        violations, _ = run_control(session, scenario, result.violations, rules, scratch_counts)
        result = evolve(result, violations=violations)
    return evolve(result, cost=session.budget.spent - initial_cost)
