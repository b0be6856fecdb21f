"""Finds the breakpoint for `--case ... --pdb`."""

from contextlib import closing, suppress
from pathlib import Path

from wizard_rules import RuleSet
from wizard_rules.kit.config.command_line import build_host_command
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.localization.ranking import rank_source_locations
from wizard_rules.kit.localization.traced_engine import TracedEngine
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.transport.debugged import Breakpoint
from wizard_rules.kit.transport.piped import PipedEngine
from wizard_rules.kit.transport.stack_traces import parse_stack_locations


def locate_case_breakpoint(
    settings: Settings, scenario: Scenario, rules: RuleSet, clause: str
) -> Breakpoint | None:
    """Trace `scenario` in a child process, and return a breakpoint for the violation of `clause`.

    Return None if tracing fails, so that the debugger waits for an exception.
    """
    adapter_path = ((settings.folder or Path()) / str(settings.engine)).resolve()
    engine = PipedEngine(build_host_command(adapter_path), settings.timeout, settings.folder)
    with (
        suppress(Exception),
        closing(TracedEngine(engine, settings.house(), settings.max_rounds)) as traced_engine,
    ):
        return _select_breakpoint(traced_engine, scenario, rules, clause)
    return None


def _select_breakpoint(
    traced_engine: TracedEngine, scenario: Scenario, rules: RuleSet, clause: str
) -> Breakpoint | None:
    """Return the last execution of the top-ranked line before the message that violates `clause`.

    Return None if `scenario` crashes the engine.
    """
    case_run, *_ = runs = list(traced_engine.iter_traced_runs(scenario, rules))
    violations = [
        violation for violation in case_run.violations if clause in violation.attributable_clauses
    ]
    if not violations:
        return Breakpoint()
    violation = next(
        (candidate for candidate in violations if _is_in_last_plan(candidate, scenario)),
        violations[0],
    )
    if "protocol.crash" in violation.candidate_clauses:
        return None
    if "protocol.timeout" in violation.candidate_clauses:
        top_frame = parse_stack_locations(violation.log)[0]
        return Breakpoint(
            len(case_run.record) - 1, top_frame.file, top_frame.line, violation.summary
        )
    return next(
        Breakpoint(message_index, location.file, location.line, violation.summary)
        for location in rank_source_locations(runs, clause, traced_engine.is_peripheral)
        for message_index in reversed(case_run.find_violation_step(violation))
        if location in case_run.executed_lines[message_index]
    )


def _is_in_last_plan(violation: Violation, scenario: Scenario) -> bool:
    """Return whether `violation` is in the last planned round of `scenario`.

    The finding describes that round, but other rounds of a game may violate the same clause.
    """
    plans = scenario.plans
    return bool(
        violation.table_state and plans and violation.table_state.hand_size == plans[-1].size
    )
