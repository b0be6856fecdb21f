"""Executes a scenario, or a stream of single questions, and charges the session's budget."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from attrs import evolve, frozen

from wizard_rules import RuleSet
from wizard_rules.kit.execution.budget import Cost
from wizard_rules.kit.execution.live import AbortedPlay, LivePlay
from wizard_rules.kit.execution.planner import Planner, ScenarioPlanner
from wizard_rules.kit.execution.probes import ProbeSource, ScenarioProbes
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.execution.truncated_play import (
    TruncatedPlay,
    find_round_limit,
    limit_hand_size,
)
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.transcript import Transcript
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.answers import check_answer
from wizard_rules.kit.oracle.records import check_record
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.transport.engine import Engine, EngineFailure


@frozen
class ExecutionResult:
    """The record, violations, cost and transcript of one execution of a scenario."""

    record: m.Record
    violations: Sequence[Violation]
    cost: Cost
    transcript: Transcript
    is_deal_followed: bool = True
    """False if the engine dealt other cards than the scenario's, so the scenario did not occur."""
    is_truncated: bool = False
    """Whether the kit ended the game after the rounds that the session allows."""

    @property
    def is_finished(self) -> bool:
        """Whether the engine ended the request with `done`, or played all allowed rounds."""
        return self.is_truncated or isinstance(self.record[-1], m.Done)


def execute_scenario(
    session: Session,
    scenario: Scenario,
    rules: RuleSet,
    clause_counts: ClauseCounts | None = None,
    *,
    planner: Planner | None = None,
    probes: ProbeSource | None = None,
    should_abort: bool = False,
) -> ExecutionResult:
    """Execute `scenario` once, check it against `rules`, and update `clause_counts`.

    `planner` chooses the deals and moves, and `probes` the strays and interludes. By default both
    follow the plans of `scenario`. If `should_abort`, the request ends after its first deal.
    """
    round_limit = None
    if session.max_round_count:
        scenario = limit_hand_size(scenario, rules, session.max_round_count)
        round_limit = find_round_limit(scenario, rules, session.max_round_count)
    request, clause_counts = scenario.request, clause_counts or ClauseCounts()
    if isinstance(request, m.PlayGame):
        if probes is None and any(plan.probes for plan in scenario.plans):
            probes = ScenarioProbes(
                scenario.plans, "strays" in session.capabilities, session.interludes
            )
        planner = planner or ScenarioPlanner(scenario)
        arguments = request, rules, planner, clause_counts, session.capabilities, probes
        live_play: LivePlay
        if should_abort:
            live_play = AbortedPlay(*arguments)
        else:
            live_play = (
                TruncatedPlay(*arguments, round_limit) if round_limit else LivePlay(*arguments)
            )
        live_play.on_deal = session.on_deal
        result = _execute_play(session, live_play, planner)
    else:
        initial_cost = session.budget.spent
        ((record, failure),) = ask_questions(session, [request], rules, lambda *_: None)
        violations = (
            [failure] if failure else check_record(record, rules, clause_counts, session.can_refuse)
        )
        cost = session.budget.spent - initial_cost
        result = ExecutionResult(record, violations, cost, Transcript(rules))
    if session.on_violations:
        session.on_violations(result.record, result.violations)
    return result


def _execute_play(session: Session, live_play: LivePlay, planner: Planner) -> ExecutionResult:
    """Play `live_play`, which uses `planner`, and charge the cost to `session`."""
    engine, request = session.engine, live_play.request
    initial_counters = _read_counters(engine)
    record, violations, transcript = live_play.play_request(engine)
    if live_play.is_truncated:  # a restart that ends the game is no failure
        engine.restart_count = initial_counters.restart_count
    shown_count = sum(type(message) is m.Shown for message in record) if request.show else 0
    cost = evolve(
        _read_counters(engine) - initial_counters, message_count=len(record) - shown_count // 2
    )
    if violations and "game.in-turn" in violations[-1].candidate_clauses:
        cost = evolve(cost, failure_count=0)
    session.budget.charge(cost, request)
    return ExecutionResult(
        record, violations, cost, transcript, planner.is_deal_followed, live_play.is_truncated
    )


def _read_counters(engine: Engine) -> Cost:
    """Return the cumulative restart and timeout counts of `engine` as a `Cost`."""
    return Cost(
        restart_count=engine.restart_count,
        failure_count=engine.restart_count,
        hang_count=engine.hang_count,
    )


def ask_questions(
    session: Session,
    questions: Iterable[m.Request],
    rules: RuleSet,
    check_reply: Callable[[RuleSet, m.Request, m.Message], Violation | None] = check_answer,
) -> Iterator[tuple[m.Record, Violation | None]]:
    """Yield the record and the violation of each of `questions`, up to the first engine failure."""
    budget, initial_counters = session.budget, _read_counters(session.engine)
    try:
        for question, reply in session.engine.ask_questions(questions):
            violation = check_reply(rules, question, reply)
            yield (
                [question, reply],
                violation and evolve(violation, message_index=1, detection_index=1),
            )
    except EngineFailure as failure:
        budget.charge(_read_counters(session.engine) - initial_counters)
        unanswered_questions = list(failure.unanswered_questions)
        if len(unanswered_questions) > 1 and failure.clause != "protocol.timeout":
            # Buffered answers may have been lost, so search for the question that fails.
            restart_count = budget.spent.restart_count
            for question in unanswered_questions:
                yield from ask_questions(session, [question], rules, check_reply)
                if budget.spent.restart_count > restart_count:
                    return
        mismatch = (
            mm.DuringBatch(failure.mismatch) if len(unanswered_questions) > 1 else failure.mismatch
        )
        violation = Violation(
            (failure.clause,), mismatch, message_index=1, detection_index=1, log=failure.log
        )
        yield [unanswered_questions[0], m.Error(str(failure))], violation
