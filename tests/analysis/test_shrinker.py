"""Drives the shrinker with a fake executor, and tests its predicates."""

import pytest

from tests.analysis.factories import (
    CLASSIC,
    build_cluster,
    build_crash_violation,
    build_trick_question,
    build_violation,
    parse_cards,
    wrap_in_group,
)
from wizard_rules.kit.analysis.clustering import Cluster
from wizard_rules.kit.analysis.scenario_shrink_passes import ScenarioPasses
from wizard_rules.kit.analysis.shrink_predicates import (
    build_clause_predicate,
    build_cluster_predicate,
)
from wizard_rules.kit.analysis.shrinker import MESSAGE_BUDGET, ShrinkCandidate, Shrinker
from wizard_rules.kit.analysis.violation_store import Case
from wizard_rules.kit.execution.budget import Cost
from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.transcript import Transcript
from wizard_rules.kit.oracle.records import check_record
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.deck import Card

QUESTION = build_trick_question("9S KH 7S QC 8S")


class FakeExecutor:
    """Executes scenarios on a simulated engine in which the last card wins every trick."""

    def __init__(self, cost=None, is_deal_followed=True):
        self.cost, self.is_deal_followed = cost or Cost(), is_deal_followed
        self.scenarios = []

    def __call__(self, scenario):
        self.scenarios.append(scenario)
        request = scenario.request
        if isinstance(request, m.PlayRound):
            record = simulate_first_trick(request, scenario.plans[-1])
        else:
            record = [request, m.Answer(len(request.cards) - 1)]
        violations = check_record(record, CLASSIC)
        return ExecutionResult(
            record, violations, self.cost, Transcript(CLASSIC), self.is_deal_followed
        )


def simulate_first_trick(request, plan):
    """Return the record of `plan` up to its first trick, which the last seat is said to win."""
    last_seat = request.players - 1
    return [
        request,
        m.Dealt(dealer=last_seat, hands=plan.hands, turned=plan.turned, trump=plan.turned.suit),
        *(m.AskBid(seat, value=bid) for seat, bid in enumerate(plan.bids)),
        *(m.AskCard(seat, value=hand[0]) for seat, hand in enumerate(plan.hands)),
        m.TrickTaken(winner=last_seat),
    ]


def build_case(scenario):
    result = FakeExecutor()(scenario)
    return Case(result.violations[0], result.record)


def shrink_case(case, execute, predicate=lambda _: True):
    passes = ScenarioPasses(CLASSIC, (3, 4, 5, 6), {"play_round", "kit_deals"})
    return Shrinker(execute, predicate, passes).shrink_case(case)


@pytest.mark.parametrize(
    ("predicate", "expected_cards"),
    [
        (lambda _: True, "3S 2H 2S"),
        (lambda candidate: "KH" in candidate.record[0].cards, "3S KH 2S"),
        (lambda candidate: len(candidate.record[0].cards) > 3, "3S 2H 2S 2C"),
    ],
)
def test_shrinks_question_while_predicate_holds(predicate, expected_cards):
    execute = FakeExecutor()
    shrunk = shrink_case(build_case(Scenario(QUESTION)), execute, predicate)
    actual_cards = shrunk.scenario.request.cards
    assert sorted(actual_cards) == sorted(parse_cards(expected_cards))
    assert len({scenario.token for scenario in execute.scenarios}) == len(execute.scenarios)


def test_shrinks_round_to_one_trick_three_seats_and_zero_bids():
    hands = tuple(map(parse_cards, ["AS 2H 3H", "2S 4H 5H", "3S 6H 7H", "4S 8H 9H"]))
    request = m.PlayRound(rules="classic", players=4, deals="kit", seed=0, size=3)
    case = build_case(Scenario(request, (Plan(hands, Card("AD"), "D", (1, 2, 0, 3)),)))
    (plan,) = shrink_case(case, FakeExecutor()).scenario.plans
    assert (plan.size, len(plan.hands), plan.bids) == (1, 3, (0, 0, 0))


@pytest.mark.parametrize(
    ("cost", "expected_execution_count"),
    [(Cost(message_count=MESSAGE_BUDGET), 1), (Cost(hang_count=1), 3), (Cost(restart_count=10), 2)],
)
def test_stops_when_budget_is_spent(cost, expected_execution_count):
    execute = FakeExecutor(cost)
    shrink_case(build_case(Scenario(QUESTION)), execute)
    assert len(execute.scenarios) == expected_execution_count


@pytest.mark.parametrize(
    ("execute", "expected_reproducible"),
    [
        pytest.param(FakeExecutor(), False, id="fault does not recur"),
        pytest.param(FakeExecutor(is_deal_followed=False), True, id="engine deals other cards"),
        pytest.param(lambda _: None, True, id="interrupted"),
    ],
)
def test_returns_original_case_if_not_reproduced(execute, expected_reproducible):
    case = build_case(Scenario(QUESTION))
    shrunk = shrink_case(case, execute, lambda _: False)
    assert (shrunk.case, shrunk.scenario) == (case, None)
    assert shrunk.is_reproducible == expected_reproducible


@pytest.mark.parametrize(
    ("clause", "expected_scenario"),
    [("deal.shuffle", None), ("protocol.timeout", Scenario(QUESTION))],
)
def test_does_not_execute_unshrinkable_case(clause, expected_scenario):
    execute = FakeExecutor()
    shrunk = shrink_case(Case(build_violation(clause), [QUESTION]), execute)
    assert (shrunk.scenario, execute.scenarios) == (expected_scenario, [])


def build_candidate(violation, previous_violation=None):
    """Return a candidate for `violation`. By default its predecessor has another topic."""
    previous_violation = previous_violation or build_violation(topic="score")
    return ShrinkCandidate(violation, [QUESTION], Scenario(QUESTION), previous_violation)


@pytest.mark.parametrize(
    ("clauses_text", "is_cluster_ambiguous", "expected"),
    [
        pytest.param("a b", False, True, id="same candidates"),
        pytest.param("c a", False, True, id="has the cluster's clause"),
        pytest.param("other a", False, False, id="another cluster is likelier"),
        pytest.param("b c", False, True, id="shares a candidate"),
        pytest.param("b other", False, False, id="shares a candidate with both"),
        pytest.param("b other", True, True, id="ambiguous cluster may become another"),
        pytest.param("c", False, False, id="unrelated"),
    ],
)
def test_cluster_predicate_compares_candidate_clauses(clauses_text, is_cluster_ambiguous, expected):
    predicate = build_cluster_predicate(
        build_cluster("a b", is_ambiguous=is_cluster_ambiguous), {"other"}
    )
    assert predicate(build_candidate(build_violation(clauses_text))) == expected


def test_cluster_predicate_accepts_same_mismatch_under_other_clause():
    predicate = build_cluster_predicate(build_cluster("a"))
    assert predicate(build_candidate(build_violation("c"), build_violation("a")))


@pytest.mark.parametrize(("error_text", "expected"), [("KeyError: 7", True), ("TypeError", False)])
def test_cluster_predicate_compares_crash_signature(error_text, expected):
    cluster = Cluster("protocol.crash", [wrap_in_group(build_crash_violation("KeyError: 3"))])
    candidate = build_candidate(build_crash_violation(error_text))
    assert build_cluster_predicate(cluster)(candidate) == expected


@pytest.mark.parametrize(("candidate_limit", "expected"), [(1, False), (None, True)])
def test_clause_predicate_limits_candidates(candidate_limit, expected):
    predicate = build_clause_predicate("b", candidate_limit)
    assert predicate(build_candidate(build_violation("a b"))) == expected
