"""Re-executes one case, as `--case` does."""

from functools import partial

from msgspec.structs import replace

from wizard_rules import RuleSet, parse_rules
from wizard_rules.errors import WizardError
from wizard_rules.kit.analysis.finding_fields import build_rerun_fields
from wizard_rules.kit.analysis.findings import FindingBuilder
from wizard_rules.kit.analysis.shard_result import iter_scored_deals
from wizard_rules.kit.analysis.untested import set_record_statuses
from wizard_rules.kit.analysis.violation_store import ViolationStore
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.execution.cases import execute_case, find_missing_case_capability
from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.localization.debugging import locate_case_breakpoint
from wizard_rules.kit.model.report import Outcome
from wizard_rules.kit.model.scenario import Scenario, decode_case_token
from wizard_rules.kit.model.violations import REQUEST_ABORTING_CLAUSES
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.capabilities import determine_scope
from wizard_rules.kit.runner.latest_cases import resolve_case_token
from wizard_rules.kit.transport.debugged import Breakpoint


def _load_case(settings: Settings, case_token: str) -> tuple[Scenario, RuleSet, str]:
    """Return the scenario that `case_token` encodes, the oracle's rule set and the clause."""
    scenario = decode_case_token(resolve_case_token(case_token, settings))
    request = scenario.request
    rules = parse_rules(scenario.oracle_rules_text or request.rules, settings.house())
    return replace(scenario, request=replace(request, clause=None)), rules, request.clause or ""


def find_case_breakpoint(settings: Settings) -> Breakpoint | None:
    """Return the breakpoint for `--case ... --pdb` in `settings`.

    Return None if the debugger should open only on an exception.
    """
    if settings.pdb and settings.case and settings.engine:
        return locate_case_breakpoint(settings, *_load_case(settings, settings.case))
    return None


def check_case(session: Session, settings: Settings, case_token: str) -> Outcome:
    """Execute only the case that `case_token` encodes on `session`, and return its outcome."""
    scenario, rules, clause = _load_case(settings, case_token)
    request, violation_store = scenario.request, ViolationStore(settings.known_failures_by_clause)
    if missing_capability := find_missing_case_capability(session, scenario, rules):
        raise WizardError(
            f"The case takes `{missing_capability}`, which the engine does not declare."
        )
    auxiliary_store = ViolationStore(settings.known_failures_by_clause)
    result = execute_case(
        session.with_handler(auxiliary_store.add), scenario, rules, violation_store.clause_counts
    )
    record, violations = result.record, result.violations
    violation_store.add(record, violations)
    violation_store.merge_unrelated_groups(auxiliary_store, should_compare_conditions=True)
    build_case_fields = partial(build_rerun_fields, settings, request.rules, scenario)
    findings = FindingBuilder(
        violation_store,
        rules,
        session.hello.names,
        lambda _, *arguments: build_case_fields(*arguments),
        hints=[clause],
    ).build_fault_findings()
    outcome = Outcome(rules=str(rules), findings=findings, cases={"cases": 1})
    outcome.scope = determine_scope([m.get_type_name(request)])
    if type(record[-1]) is m.Answer and not violations:
        violation_store.clause_counts.count_clauses(*REQUEST_ABORTING_CLAUSES)
    set_record_statuses(outcome, rules, violation_store)
    if clause in outcome.failed_clauses:
        return outcome
    is_deal_followed = result.is_deal_followed or _is_last_round_unscheduled(
        scenario, result, rules
    )
    if not is_deal_followed and not outcome.findings:
        outcome.incomplete = "The engine dealt other cards this time, so the case did not come up."
    elif not (is_deal_followed and _is_completed(scenario, result) and clause in outcome.passed):
        outcome.incomplete = f"The case did not get as far as putting `{clause}` to the test."
    else:
        outcome.fixed_clause = clause
    return outcome


def _is_last_round_unscheduled(scenario: Scenario, result: ExecutionResult, rules: RuleSet) -> bool:
    """Return whether `result` is a finished game and `rules` omits the last round of `scenario`.

    The case of a schedule fault ends in a round that a fixed engine does not deal.
    """
    request = scenario.request
    return (
        type(request) is m.PlayGame
        and bool(scenario.plans)
        and result.is_finished
        and scenario.plans[-1].size not in rules.hand_sizes(request.players)
    )


def _is_completed(scenario: Scenario, result: ExecutionResult) -> bool:
    """Return whether `result` ended without an error or scored every round of `scenario`.

    A known failure may end the request before the round of the case is over.
    """
    scored_sizes = [len(dealt.hands[0]) for dealt in iter_scored_deals(result.record)]
    return type(result.record[-1]) is not m.Error or all(
        plan.size in scored_sizes for plan in scenario.plans
    )
