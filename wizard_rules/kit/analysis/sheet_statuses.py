"""Determines for each clause of a score keeper whether it passed, or why it was not tested."""

from collections import Counter
from collections.abc import Collection, Container

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.shard_result import ShardResult
from wizard_rules.kit.analysis.untested import (
    explain_masking,
    find_implicated_clauses,
    find_replaced_clauses,
    list_clauses_without_finding,
)
from wizard_rules.kit.model.gaps import Gap
from wizard_rules.kit.model.reasons import MissingRequirement, NotReached, OtherReason, Reason
from wizard_rules.kit.model.report import Outcome
from wizard_rules.kit.protocol.capabilities import CAPABILITIES
from wizard_rules.rules.seats import PLAYER_COUNTS
from wizard_rules.variants.scopes import SCORE_KEEPER_CORE_CLAUSES, SCORE_KEEPER_REQUIREMENTS


def set_sheet_statuses(
    outcome: Outcome,
    rules: RuleSet,
    result: ShardResult,
    player_counts: Collection[int],
    interludes: Collection[str],
) -> None:
    """Set the status of each clause that sheets test in `outcome`, and the gaps, from `result`.

    For an engine that also keeps score, set only the clauses that its play cannot test.
    """
    is_score_keeper = outcome.scope == "score-keeper"
    missing = result.missing_features | ({"interludes"} if not interludes else set())
    test_counts, implicated = _count_tests(result), find_implicated_clauses(result.violation_store)
    required_clauses = list_required_clauses(rules, result.capabilities, interludes)
    default_reason: Reason = NotReached.IN_GENERATED_CASES
    if outcome.failed_clauses:
        default_reason = explain_masking(outcome.failed_clauses, set())
    elif outcome.incomplete:
        default_reason = OtherReason("the run was cut short")
    for clause in list_clauses_without_finding(outcome, rules, "score-keeper"):
        if not is_score_keeper and clause.is_in_scope("engine"):
            continue
        reason: Reason
        if requirement := _find_missing_requirement(clause.id, missing):
            reason = requirement
        elif clause.id in implicated and outcome.failed_clauses:
            reason = explain_masking(outcome.failed_clauses, implicated[clause.id])
        elif test_counts[clause.id] and clause.id not in implicated:
            outcome.passed.append(clause.id)
            continue
        elif clause.id == "sheet.players" and set(player_counts) <= set(PLAYER_COUNTS):
            reason = OtherReason("only 3 to 6 players are declared")
        else:
            reason = default_reason
        outcome.add_untested(clause.id, reason)
        if is_score_keeper and clause.id in required_clauses:
            outcome.add_gap(Gap(clause.id, reason))
    if is_score_keeper:
        outcome.replaced = find_replaced_clauses(rules, "score-keeper")
        outcome.players = sorted(result.sheet_player_counts)
        for player_count in sorted(set(player_counts) - result.sheet_player_counts):
            outcome.add_gap(Gap.from_player_count(player_count, default_reason))
        for case_name, reason in result.skipped_cases.items():
            outcome.add_gap(Gap(case_name, reason))


def _count_tests(result: ShardResult) -> Counter[str]:
    """Return the tests of each clause, without those that only had a legal entry accepted.

    That is all that can be tested of `bid.total` if there is no bid limit.
    """
    counts = result.violation_store.clause_counts
    acceptance_counts = counts.sum_by_clause("bids")
    if result.rules.bid_limit == "none":
        del acceptance_counts["bid.total"]
    return counts.sum_by_clause() - acceptance_counts


def list_required_clauses(
    rules: RuleSet, capabilities: Container[str], interludes: Collection[str]
) -> set[str]:
    """Return the core clauses, and those that `rules`, `capabilities` and `interludes` declare."""
    clauses = [*SCORE_KEEPER_CORE_CLAUSES, *(option.clause for option in rules.changed)]
    if "refuse" in capabilities:
        bid_range_clause = rules.variant.clause_selectors.bid_range_clause
        clauses += [bid_range_clause, "sheet.trick-count", "protocol.refusal"]
    if "edit" in capabilities or "undo" in capabilities:
        clauses.append("sheet.edit")
    if interludes:
        clauses.append("protocol.interlude")
    return set(map(rules.variant.resolve_clause, clauses))


def _find_missing_requirement(clause_id: str, missing: set[str]) -> MissingRequirement | None:
    """Return the first requirement of `clause_id` whose alternatives are all in `missing`."""
    for alternatives in SCORE_KEEPER_REQUIREMENTS[clause_id]:
        if missing.issuperset(alternatives):
            is_field = alternatives[0] not in (*CAPABILITIES, "interludes")
            return MissingRequirement(
                f"`{alternatives[0]}` in the state"
                if is_field
                else " or ".join(f"`{name}`" for name in alternatives)
            )
    return None
