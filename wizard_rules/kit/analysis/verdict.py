"""Combines the outcomes of a run into a report, and determines the verdict."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.kit.analysis.accepted_entries import explain_unconfirmed_fix, iter_named_gaps
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.model.reasons import LeftOut, MissingRequirement, Reason
from wizard_rules.kit.model.report import (
    INTERRUPTED_MESSAGE,
    Finding,
    Outcome,
    Report,
    Status,
    Verdict,
)
from wizard_rules.variants.scopes import Scope

NOTHING_TESTED_MESSAGE = "Nothing was judged: no clause of the rules was put to the test."


def _merge_findings(outcomes: Iterable[Outcome]) -> list[Finding]:
    """Return the findings of `outcomes`, merged across rule sets but not across files."""
    merged: dict[object, Finding] = {}
    for outcome in outcomes:
        # Two different crashes are two findings under one clause, so the key has an ordinal.
        counts_by_category = Counter[object]()
        for finding in outcome.findings:
            category = (finding.file, finding.clause, finding.accepted)
            counts_by_category[category] += 1
            key = (category, counts_by_category[category])
            if key in merged:
                merged[key].seen += finding.seen
                if finding.when not in (None, merged[key].when):
                    merged[key].when = None
            else:
                merged[key] = replace(finding)
    return list(merged.values())


def merge_reports(
    reports: Sequence[Report],
    settings: Settings,
    errors: Sequence[str] = (),
    *,
    is_interrupted: bool = False,
) -> Report:
    """Merge `reports`, which cover one rule set each and may be in any order.

    `errors` and `is_interrupted` describe what happened outside those reports.
    """
    rule_sets = max((report.rule_sets for report in reports), key=len, default=[])
    outcomes_by_rules = {
        outcome.rules: outcome.copy_with_findings([*report.findings, *report.known_failures])
        for report in reports
        for outcome in report.outcomes
    }
    report_errors = (
        error for report in reports if not report.details.is_empty for error in report.incomplete
    )
    player_counts = {
        count for report in reports for count in (*report.players, *report.unchecked_players)
    }
    return build_report(
        [outcomes_by_rules[rules] for rules in rule_sets if rules in outcomes_by_rules],
        settings,
        engine_name=max((report.engine for report in reports), default=""),
        rule_sets=rule_sets,
        declared_player_counts=sorted(player_counts),
        errors=[*errors, *report_errors],
        is_interrupted=is_interrupted or any(report.interrupted for report in reports),
    )


def has_tested_game_clause(outcomes: Iterable[Outcome]) -> bool:
    """Return whether `outcomes` tested any clause other than those of the protocol."""
    return any(
        not clause.startswith("protocol.")
        for outcome in outcomes
        for clause in (*outcome.passed, *outcome.answered, *outcome.failed_clauses)
    )


def build_report(
    outcomes: Sequence[Outcome],
    settings: Settings | None = None,
    *,
    engine_name: str = "",
    rule_sets: Sequence[str] = (),
    declared_player_counts: Sequence[int] = (),
    fixed_clauses: Collection[str] = (),
    errors: Sequence[str] = (),
    is_interrupted: bool = False,
) -> Report:
    """Build the report of `outcomes`. `settings` is None for records, or if no check started.

    `declared_player_counts` come from the engine's handshake. `fixed_clauses` are the known
    failures that a second run did not reproduce either.
    """
    known_failures = settings.known_failures if settings else {}
    findings = _merge_findings(outcomes)
    is_cardless = {outcome.scope for outcome in outcomes} == {"score-keeper"}
    scope: Scope = "score-keeper" if is_cardless else "engine"
    statuses = _merge_statuses(outcomes, scope)
    untested = _merge_untested_reasons(outcomes, statuses)
    stop_reasons = [*errors, *(outcome.incomplete for outcome in outcomes)]
    if is_interrupted:
        stop_reasons.append(INTERRUPTED_MESSAGE)
    report = Report(
        verdict="incomplete",
        scope=scope,
        engine=engine_name,
        seed=settings.seed if settings else None,
        effort=settings.effort if settings else None,
        findings=[finding for finding in findings if finding.accepted is None],
        known_failures=[finding for finding in findings if finding.accepted is not None],
        stale_known_failures={
            clause: "it names no clause"
            for clause in known_failures
            if clause not in load_clauses()
        },
        clauses=statuses,
        unexercised={clause: str(reason) for clause, reason in untested.items()},
        suggested_rules=next(filter(None, (outcome.suggested_rules for outcome in outcomes)), None),
        incomplete=list(dict.fromkeys(filter(None, stop_reasons))),
        outcomes=[outcome.copy_with_findings([]) for outcome in outcomes],
        rule_sets=list(rule_sets),
        players=sorted({count for outcome in outcomes for count in outcome.players}),
        house_rules=settings.house_rules if settings else None,
    )
    report.details.untested = untested
    report.details.is_interrupted = is_interrupted
    if not (report.findings or report.incomplete or has_tested_game_clause(outcomes)):
        report.details.is_empty = True
        report.incomplete.append(NOTHING_TESTED_MESSAGE)
    if settings and not settings.case:
        report.unchecked_players = [
            count for count in declared_player_counts if count not in report.players
        ]
        _add_gaps(report, settings.known_gaps)
        if len(outcomes) == len(rule_sets) and not (settings.is_narrowed or report.incomplete):
            _add_unmatched_entries(report, outcomes, settings, fixed_clauses)
    report.verdict = _determine_verdict(report)
    return report


def _merge_statuses(outcomes: Sequence[Outcome], scope: Scope) -> dict[str, Status]:
    """Return the status of each clause of `scope` across `outcomes`.

    A clause that is a gap or is replaced under any rule set has not passed.
    """
    by_increasing_priority: list[tuple[Status, list[Iterable[str]]]] = [
        ("unexercised", [outcome.unexercised for outcome in outcomes]),
        ("passed", [outcome.passed for outcome in outcomes]),
        ("replaced", [outcome.replaced for outcome in outcomes]),
        ("unexercised", [outcome.gaps for outcome in outcomes]),
        ("failed", [outcome.failed_clauses for outcome in outcomes]),
    ]
    statuses = {
        clause_id: status
        for status, clause_groups in by_increasing_priority
        for clause_ids in clause_groups
        for clause_id in clause_ids
    }
    return {
        clause.id: statuses.get(clause.id, "unexercised")
        for clause in load_clauses().values()
        if clause.id in statuses or (clause.chapter != "house" and clause.is_in_scope(scope))
    }


def _merge_untested_reasons(
    outcomes: Sequence[Outcome], statuses: dict[str, Status]
) -> dict[str, Reason]:
    """Return the first reason in `outcomes` for each clause that is untested in `statuses`."""
    reasons: dict[str, Reason] = {}
    for outcome in reversed(outcomes):
        reasons |= outcome.details.untested
    return {
        clause: reasons[clause]
        for clause, status in statuses.items()
        if status == "unexercised" and clause in reasons
    }


def _add_gaps(report: Report, accepted_entries: Collection[str]) -> None:
    """Split the gaps of `report.outcomes` by `accepted_entries`, and set `report.best_change`."""
    new_gaps, known_gaps = report.details.gaps, report.details.known_gaps
    for name, matching_entries, gap in iter_named_gaps(report.outcomes):
        is_new = isinstance(gap.reason, LeftOut) or matching_entries.isdisjoint(accepted_entries)
        (new_gaps if is_new else known_gaps).setdefault(name, gap)
    report.gaps = {name: str(gap.reason) for name, gap in new_gaps.items()}
    report.known_gaps = {name: str(gap.reason) for name, gap in known_gaps.items()}
    requirement_counts = Counter(
        gap.reason.description
        for gap in (new_gaps or known_gaps).values()
        if isinstance(gap.reason, MissingRequirement)
    )
    report.best_change = max(requirement_counts, key=requirement_counts.__getitem__, default=None)


def _add_unmatched_entries(
    report: Report, outcomes: Sequence[Outcome], settings: Settings, fixed_clauses: Collection[str]
) -> None:
    """Add to `report` the entries of `settings` that match nothing in a complete run."""
    for clause in settings.known_failures:
        if clause not in load_clauses() or report.clauses.get(clause) == "failed":
            continue
        reason = explain_unconfirmed_fix(clause, outcomes, settings.known_failures)
        if not (reason or clause in fixed_clauses) and (sampling := settings.sampling_for(clause)):
            reason = f"it may show with --effort {sampling.effort} --seed {sampling.seed}"
        if reason:
            report.unconfirmed_known_failures[clause] = reason
        else:
            report.stale_known_failures[clause] = "it no longer fails"
    used_entries = {entry for gap in iter_named_gaps(outcomes) for entry in gap.matching_entries}
    used_entries |= {clause for outcome in outcomes for clause in outcome.by_luck}
    report.closed_gaps = [name for name in settings.known_gaps if name not in used_entries]


def _determine_verdict(report: Report) -> Verdict:
    if (report.findings or report.stale_known_failures) and not report.interrupted:
        return "fail"
    return "incomplete" if report.incomplete else "partial" if report.gaps else "pass"
