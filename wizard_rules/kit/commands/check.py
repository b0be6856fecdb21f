"""Runs a complete check: opens the engine, checks each rule set and builds the report."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from os import PathLike

from attrs import evolve
from msgspec.structs import asdict, replace

from wizard_rules import parse_rules
from wizard_rules.errors import WizardError
from wizard_rules.kit.analysis.accepted_entries import find_apparently_fixed_clauses
from wizard_rules.kit.analysis.early_findings import EarlyFindings
from wizard_rules.kit.analysis.verdict import build_report
from wizard_rules.kit.commands.case import check_case, find_case_breakpoint
from wizard_rules.kit.config.garbage_collection import raise_gc_threshold
from wizard_rules.kit.config.settings import Settings, load_settings, select_engine
from wizard_rules.kit.execution.narrowing import narrow_session
from wizard_rules.kit.execution.session import Session, require_house_rules_in_force
from wizard_rules.kit.localization.source_locations import add_source_locations
from wizard_rules.kit.model.report import Outcome, Report
from wizard_rules.kit.runner.events import EventHandler
from wizard_rules.kit.runner.rule_set import RuleSetCheck
from wizard_rules.kit.transport.engine import Engine
from wizard_rules.kit.transport.factory import open_engine


@raise_gc_threshold()
def check(
    engine: str | PathLike[str] | Sequence[str] | Engine | None = None,
    settings: Settings | None = None,
    *,
    onlooker: EventHandler = EventHandler(),
) -> Report:
    """Check `engine` against the rules, as `wizard-rules check` does.

    `engine` is the path of a Python adapter, a command such as `"node adapter.mjs"` or a list of
    its arguments, or an open `Engine`, which is left open. It defaults to the engine in `settings`,
    and `settings` defaults to the contents of ./wizard-rules.toml.

    A report is always returned. Invalid settings, an engine that does not start and Ctrl-C make the
    report incomplete.
    """
    with ExitStack() as cleanup:
        try:
            session, settings = _open_session(engine, settings or load_settings(), cleanup)
        except WizardError as error:
            return build_report([], errors=[str(error)])
        except KeyboardInterrupt:
            return build_report([], is_interrupted=True)
        outcomes, fixed_clauses, errors = _run_checks(session, settings, onlooker)
    report = build_report(
        outcomes,
        settings,
        engine_name=session.name,
        rule_sets=list(map(str, session.select_rule_sets(settings.rules))),
        declared_player_counts=sorted({*session.hello.players, *session.excluded_player_counts}),
        fixed_clauses=fixed_clauses,
        errors=errors,
        is_interrupted=session.budget.is_interrupted,
    )
    if onlooker.should_localize:
        onlooker.on_phase("locating the findings in the source")
        add_source_locations(report, session, settings)
    return report


def _open_session(
    engine: str | PathLike[str] | Sequence[str] | Engine | None,
    settings: Settings,
    cleanup: ExitStack,
) -> tuple[Session, Settings]:
    """Return a session with `engine`, and `settings` updated to select that engine.

    If this function opens the engine, it registers the engine's `close` with `cleanup`.
    """
    if not isinstance(engine, Engine):
        settings = settings if engine is None else select_engine(engine, settings)
        # Locating the breakpoint runs the engine, so it must precede `open_engine`.
        initial_breakpoint = find_case_breakpoint(settings)
        engine = open_engine(settings, initial_breakpoint)
        cleanup.callback(engine.close)
    session = narrow_session(Session.from_engine(engine, settings.house()), settings)
    if not settings.case:
        require_house_rules_in_force(session.house_rules, session.select_rule_sets(settings.rules))
    return session, settings


def _run_checks(
    session: Session, settings: Settings, events: EventHandler
) -> tuple[list[Outcome], set[str], list[str]]:
    """Run the checks of `settings` on `session`. Return the outcomes, fixed clauses and errors.

    After an error or Ctrl-C, return the results that were complete by then.
    """
    outcomes: list[Outcome] = []
    fixed_clauses: set[str] = set()
    errors: list[str] = []
    try:
        outcomes.extend(_iter_outcomes(session, settings, events))
        events.on_phase("looking for known failures that did not occur")
        fixed_clauses.update(_confirm_fixed_clauses(session, settings, outcomes))
    except WizardError as error:
        errors.append(str(error))
    except KeyboardInterrupt:
        session.budget.is_interrupted = True
    return outcomes, fixed_clauses, errors


def _iter_outcomes(session: Session, settings: Settings, events: EventHandler) -> Iterator[Outcome]:
    """Yield the outcome of the case in `settings`, or of each rule set that `settings` selects."""
    if settings.case is not None:
        yield check_case(session, settings, settings.case)
        return
    rule_sets = (
        [parse_rules(settings.part, session.house_rules)]
        if settings.part
        else session.select_rule_sets(settings.rules)
    )
    early_findings = EarlyFindings(events.on_early_finding) if events.on_early_finding else None
    for completed_count, rules in enumerate(rule_sets):

        def on_progress(fraction: float, completed_count: int = completed_count) -> None:
            events.on_progress((completed_count + fraction) / len(rule_sets))

        rule_set_events = evolve(events, on_progress=on_progress)
        outcome = RuleSetCheck(session, settings, rules, rule_set_events, early_findings).run()
        yield outcome
        has_new_finding = any(finding.accepted is None for finding in outcome.findings)
        if session.budget.is_interrupted or (has_new_finding and settings.stop_at_first):
            return


def _confirm_fixed_clauses(
    session: Session, settings: Settings, outcomes: Sequence[Outcome]
) -> Iterator[str]:
    """Yield the known failures that occur neither in `outcomes` nor in a confirming rerun.

    A known failure may be too rare for the effort or seed of `settings`, so the rerun uses those
    with which it was found. New findings of the rerun are added to `outcomes`.
    """
    if settings.is_narrowed or settings.part or settings.case:
        return
    known_failures = settings.known_failures
    absent_clauses = sorted(find_apparently_fixed_clauses(known_failures, outcomes, known_failures))
    for sampling in dict.fromkeys(map(settings.sampling_for, absent_clauses)):
        if sampling and sampling.effort != "deep":  # a deep rerun would take minutes
            sampled_clauses = [
                clause for clause in absent_clauses if settings.sampling_for(clause) == sampling
            ]
            failing_clauses = {
                clause: "" for outcome in outcomes for clause in outcome.failed_clauses
            }
            rerun_settings = replace(
                settings, known_failures=failing_clauses, stop_at_first=True, **asdict(sampling)
            )
            rerun_outcomes = list(_iter_outcomes(session, rerun_settings, EventHandler()))
            for outcome, rerun_outcome in zip(outcomes, rerun_outcomes, strict=False):
                for finding in rerun_outcome.findings:
                    if {*known_failures, *failing_clauses}.isdisjoint(finding.suspects):
                        outcome.findings.append(finding)
                outcome.passed = [
                    clause for clause in outcome.passed if clause not in outcome.failed_clauses
                ]
            yield from find_apparently_fixed_clauses(
                sampled_clauses, rerun_outcomes, known_failures
            )
