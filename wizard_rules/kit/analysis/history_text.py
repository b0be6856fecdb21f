"""Describes the earlier play that a case needs."""

from collections.abc import Iterator

import msgspec

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.shrinker import ShrunkCase
from wizard_rules.kit.execution.plan_extraction import extract_plans
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.oracle.records import transcribe_record
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.notation import format_moves

_MAX_LISTED_COUNT = 3
"""The latest requests, or rounds of one request, that are listed. The case token has them all."""


def describe_history_need(example: ShrunkCase) -> str | None:
    """Return a phrase that states which earlier play `example` needs, or None if it needs none."""
    if request_count := len(example.scenario.history) if example.scenario else 0:
        subject = f"{request_count} earlier requests" if request_count > 1 else "an earlier request"
        return f"only after {subject} to the same process, so some state survives from it"
    if example.needs_earlier_rounds:
        return "only after an earlier round, so some state survives from it"
    return None


def iter_history_rows(example: ShrunkCase, rules: RuleSet) -> Iterator[tuple[str, str]]:
    """Yield a labelled row for each earlier request and round that `example` needs."""
    if not example.scenario:
        return
    for entry in example.scenario.history[-_MAX_LISTED_COUNT:]:
        yield "earlier request", _format_request(entry)
        yield from (
            ("with the round", _format_plan(plan)) for plan in entry.plans[-_MAX_LISTED_COUNT:]
        )
    if example.needs_earlier_rounds:
        played_plans = extract_plans(transcribe_record(example.case.record, rules))
        plans = example.scenario.plans[:-1] or played_plans[-2:-1]
        yield from (("earlier round", _format_plan(plan)) for plan in plans[-_MAX_LISTED_COUNT:])


def _format_request(scenario: Scenario) -> str:
    request = scenario.request
    if not isinstance(request, m.PlayGame):
        return msgspec.json.encode(request).decode()
    kind = "round" if isinstance(request, m.PlayRound) else "game"
    return f"a {kind} of {request.rules} with {request.players} players"


def _format_plan(plan: Plan) -> str:
    """Format the cards of `plan` in playing order, and its bids, from its first player on."""
    hands, bids = " / ".join(map(format_moves, plan.hands)), format_moves(plan.bids)
    refused_values = [value for answers in plan.illegal_answers for value in answers.values]
    refusals = f", illegal answers {format_moves(refused_values)}" if refused_values else ""
    return f"{plan.turned or 'no card'} turned, bids {bids}, cards {hands}{refusals}"
