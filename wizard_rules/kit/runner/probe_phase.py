"""The phase that injects probes: strays and interludes.

It follows ordinary play, so that a fault that occurred there is not attributed to a probe.
"""

from wizard_rules.kit.execution.control_runs import needs_control_run, run_control
from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.execution.plan_extraction import extract_plans
from wizard_rules.kit.generation.probe_choice import CoverageGuidedProbes
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.probes import PROBE_CLAUSES
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.runner.probe_requests import MAX_PHASE_FAILURE_COUNT, ProbeRequests


class ProbePhase:
    """Injects the strays and interludes that the engine declares."""

    def __init__(self, source: ProbeRequests) -> None:
        self._source, self._run, self._effort = source, source.run, source.run.shard.effort
        groups = source.run.result.violation_store.groups.values()
        self._baseline_clauses = {group.violation.candidate_clauses[0] for group in groups}
        """The clauses that the engine breaks without any probe."""

    def run(self) -> list[str]:
        """Execute the phase, and return the names of the interludes that changed nothing."""
        session = self._run.session
        if "strays" in session.capabilities:
            self._inject_strays()
        passing_interludes = [name for name in session.interludes if self._check_interlude(name)]
        test_counts = self._source.counts.sum_by_clause()
        for clause in PROBE_CLAUSES:
            self._source.count_clauses((clause,), test_counts[clause])
        return passing_interludes

    def _inject_strays(self) -> None:
        probes = CoverageGuidedProbes(self._source.rng)
        for request in self._source.iter_requests(self._effort.stray_ratio):
            if violation := self._execute_with_probes(request, probes, "strays"):
                probes.disable_kind(violation.probe)

    def _check_interlude(self, name: str) -> bool:
        """Inject the interlude `name`, and return whether it caused no violation."""
        probes, failure_count = CoverageGuidedProbes(self._source.rng, [name]), 0
        ratio = self._effort.interlude_ratio / len(self._run.session.interludes)
        for request in self._source.iter_requests(ratio):
            failure_count += bool(self._execute_with_probes(request, probes, "interludes"))
            if failure_count >= MAX_PHASE_FAILURE_COUNT:
                break
        return not failure_count

    def _execute_with_probes(
        self, request: m.PlayGame, probes: CoverageGuidedProbes, counter_name: str
    ) -> Violation | None:
        """Execute `request`, and record and return the first violation that `probes` caused."""
        source, result = self._source, self._run.result
        execution = source.execute_request(request, probes)
        sent_probes = [message for message in execution.record if type(message) in m.PROBE_TYPES]
        result.case_counts[counter_name] += len(sent_probes)
        result.sent_interludes.update(
            probe.name for probe in sent_probes if type(probe) is m.Interlude
        )
        violations = [
            violation
            for violation in execution.violations
            if violation.probe
            and violation.candidate_clauses[0] not in self._baseline_clauses - PROBE_CLAUSES
        ]
        if needs_control_run(violations):
            scenario = Scenario(request, extract_plans(execution.transcript))
            violations, control = run_control(
                source.session, scenario, violations, result.rules, source.counts
            )
            self._add_control_violations(control)
        probe_violation = next(
            (
                violation
                for violation in violations
                if violation.candidate_clauses[0] in PROBE_CLAUSES
            ),
            None,
        )
        if probe_violation:
            self._run.add_record(execution.record, [probe_violation])
        return probe_violation

    def _add_control_violations(self, control: ExecutionResult) -> None:
        if new_violations := [
            violation
            for violation in control.violations
            if violation.candidate_clauses[0] not in self._baseline_clauses
        ]:
            self._run.add_record(control.record, new_violations)
            self._baseline_clauses.update(
                violation.candidate_clauses[0] for violation in new_violations
            )
