"""Checks one rule set: runs its shards, infers undeclared options, and builds its findings."""

from collections.abc import Sequence
from functools import partial

from attrs import frozen

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.cluster_shrinker import ClusterShrinker
from wizard_rules.kit.analysis.early_findings import EarlyFindings
from wizard_rules.kit.analysis.finding_fields import build_rerun_fields
from wizard_rules.kit.analysis.findings import FindingBuilder
from wizard_rules.kit.analysis.option_inference import (
    copy_persisting_violations,
    count_option_violations,
    find_differing_options,
    infer_rules,
)
from wizard_rules.kit.analysis.profiler import FaultProfiler
from wizard_rules.kit.analysis.shard_result import ShardResult
from wizard_rules.kit.analysis.sheet_statuses import set_sheet_statuses
from wizard_rules.kit.analysis.untested import set_check_statuses
from wizard_rules.kit.config.effort import Effort
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.execution.narrowing import add_narrowing_gaps
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.generation.coverage import summarize_coverage
from wizard_rules.kit.model.report import Finding, Outcome
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.capabilities import determine_scope
from wizard_rules.kit.runner.events import EventHandler
from wizard_rules.kit.runner.progress import Phase
from wizard_rules.kit.runner.question_phase import add_question_results
from wizard_rules.kit.runner.saved_cases import load_saved_scenarios
from wizard_rules.kit.runner.shard_runner import ShardRunner
from wizard_rules.kit.runner.shards import allocate_effort, narrow_effort, plan_shards
from wizard_rules.kit.runner.sheet_phase import select_sheet_player_counts


@frozen
class RuleSetCheck:
    """The check of the rule set `declared` on `session`."""

    session: Session
    settings: Settings
    declared: RuleSet
    events: EventHandler = EventHandler()
    early_findings: EarlyFindings | None = None

    @property
    def _rules_text(self) -> str:
        return self.session.select_rule_sets(self.settings.rules)[self.declared]

    def run(self) -> Outcome:
        """Run the check, and return its findings and the status of each clause."""
        baseline = self._run_shards(self.declared)
        result, inferred_rules = self._rerun_with_inferred_options(baseline)
        self.events.on_phase(Phase.SHRINKING)
        try:
            findings = self._build_findings(baseline, result, inferred_rules)
        except KeyboardInterrupt:  # the cases are still worth reporting, though not shrunk
            self.session.interrupt()
            findings = self._build_findings(baseline, result, inferred_rules)
        return self._build_outcome(result, findings, inferred_rules)

    @property
    def _effort(self) -> Effort:
        rule_sets = self.session.select_rule_sets(self.settings.rules)
        effort = allocate_effort(self.settings, self.declared, rule_sets)
        return narrow_effort(effort, self.session, self.declared)

    def _run_shards(self, rules: RuleSet) -> ShardResult:
        """Request the declared rule set from the engine, and check its messages against `rules`."""
        session, settings = self.session, self.settings
        runner = ShardRunner(
            session,
            settings,
            load_saved_scenarios(self.declared, session, settings),
            self.events,
            self._on_violation,
        )
        shards = plan_shards(session, self._effort, rules, self._rules_text, settings.seed)
        return runner.run_shards(shards, rules)

    def _on_violation(self, result: ShardResult, record: m.Record) -> None:
        """Emit an early finding for `record`, if `result` uses the declared rule set."""
        if (
            self.early_findings
            and result.rules == self.declared
            and not self.settings.stop_at_first
        ):
            self.early_findings.emit_new_finding(self._create_finding_builder(result), record)

    def _rerun_with_inferred_options(self, baseline: ShardResult) -> tuple[ShardResult, RuleSet]:
        """Return the result to report, and the rule set that best explains `baseline`.

        Other faults are easier to attribute once an undeclared option causes no violation.
        """
        declared, settings, can_refuse = self.declared, self.settings, self.session.can_refuse
        sample_records = [
            *baseline.game_sample.records,
            *baseline.question_sample.records,
            *baseline.sheet_sample.records,
        ]
        inferred_rules = infer_rules(declared, baseline.violation_store, sample_records, can_refuse)
        options = find_differing_options(declared, inferred_rules)
        has_new_option = any(
            option.clause not in settings.known_failures_by_clause for option in options
        )
        if not options or (settings.stop_at_first and has_new_option):
            return baseline, inferred_rules
        kept_result, dropped_result = self._run_shards(inferred_rules), baseline
        if count_option_violations(kept_result.violation_store, options) > count_option_violations(
            dropped_result.violation_store, options
        ):
            kept_result, dropped_result = dropped_result, kept_result  # the sample was misleading
        copy_persisting_violations(
            dropped_result.violation_store,
            kept_result.violation_store,
            kept_result.rules,
            can_refuse,
        )
        return kept_result, kept_result.rules

    def _create_finding_builder(self, result: ShardResult) -> FindingBuilder:
        """Return a builder that shrinks and profiles the violations in `result`."""
        session = self.session.with_handler(result.auxiliary_store.add)
        return FindingBuilder(
            result.violation_store,
            result.rules,
            session.hello.names,
            partial(build_rerun_fields, self.settings, self._rules_text),
            ClusterShrinker(
                session, result.rules, result.violation_store.clause_counts.observed_behavior
            ),
            FaultProfiler(
                result.rules,
                result.uniform_sample,
                result.question_sample.records,
                result.card_count,
                result.sheet_sample.records,
            ),
            self.events.on_profile,
        )

    def _build_findings(
        self, baseline: ShardResult, result: ShardResult, inferred_rules: RuleSet
    ) -> list[Finding]:
        """Return the faults in `result`, and the options of `inferred_rules` in `baseline`."""
        findings = []
        if result.rules == inferred_rules:
            findings = self._create_finding_builder(result).build_fault_findings(
                result.auxiliary_store
            )
        failed_clauses = {finding.clause for finding in findings}
        for option in find_differing_options(self.declared, inferred_rules):
            if option.clause not in failed_clauses:
                builder = self._create_finding_builder(baseline)
                findings += builder.build_option_findings(option, inferred_rules)
        return findings

    def _build_outcome(
        self, result: ShardResult, findings: list[Finding], inferred_rules: RuleSet
    ) -> Outcome:
        """Return the outcome for `findings`, with the coverage and clause statuses of `result`."""
        session, player_counts = self.session, self.session.player_counts
        outcome = Outcome(
            rules=str(self.declared),
            scope=determine_scope(session.capabilities),
            findings=findings,
            cases=dict(result.case_counts),
            players=sorted(result.completed_player_counts),
            suggested_rules=str(inferred_rules)
            if find_differing_options(self.declared, inferred_rules)
            else None,
            incomplete=result.incomplete_reason,
        )
        if result.game_sample.records:
            outcome.situations = summarize_coverage(
                result.rules, player_counts, session.capabilities, result.reached_targets
            )
        if (
            self._effort.question_classes == "all"
            and not findings
            and result.completed_question_types
        ):
            outcome.proves = _format_proof_statement(result.completed_question_types, player_counts)
        if outcome.scope == "engine":
            set_check_statuses(outcome, self.declared, result, player_counts, session.interludes)
        if "score_sheet" in session.capabilities:
            player_counts = select_sheet_player_counts(session.hello, self.declared)
            set_sheet_statuses(outcome, self.declared, result, player_counts, session.interludes)
        add_question_results(outcome, result.question_counts)
        add_narrowing_gaps(outcome, session, self.declared)
        return outcome


def _format_proof_statement(question_types: Sequence[str], player_counts: Sequence[int]) -> str:
    """Return the text that states what passing every class of `question_types` proves."""
    return (
        f"{', '.join(f'`{name}`' for name in question_types)} gave the right answer in one case of "
        f"every class, for {', '.join(map(str, player_counts))} players. "
        "That proves them right in all "
        "cases, provided that they look only at what makes a class: which cards are Wizards, "
        "Jesters and of each suit, the order of ranks within a suit, and trump in a whole trick "
        "or, in Jarvis, the kind of card turned. It says nothing of the engine's game loop."
    )
