"""Attributes a violation to a probe by executing the same scenario without probes."""

from collections.abc import Iterable, Sequence

from wizard_rules import RuleSet
from wizard_rules.kit.execution.execute import ExecutionResult, execute_scenario
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.probes import PROBE_CLAUSES, attribute_violations_to_probes


def needs_control_run(violations: Iterable[Violation]) -> bool:
    """Return whether one of `violations` follows a probe, and may or may not be caused by it."""
    return any(
        violation.probe and violation.candidate_clauses[0] not in PROBE_CLAUSES
        for violation in violations
    )


def run_control(
    session: Session,
    scenario: Scenario,
    violations: Sequence[Violation],
    rules: RuleSet,
    counts: ClauseCounts,
) -> tuple[list[Violation], ExecutionResult]:
    """Return `violations` as attributed by a control run of `scenario`, and that run's result."""
    control_result = execute_scenario(session, scenario.remove_probes(), rules, counts)
    return attribute_violations_to_probes(violations, control_result.violations), control_result
