"""Finds the earlier play that a shrunk case needs, and reduces it.

Shrinking runs in a process that has played many requests, so its result may rest on state that
those left behind. A case is therefore tried in a new process, and is given a history if it passes.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import takewhile

from attrs import evolve
from msgspec.structs import replace

from wizard_rules.kit.analysis import history_passes
from wizard_rules.kit.analysis.excerpt import extract_last_round
from wizard_rules.kit.analysis.scenario_shrink_passes import ScenarioPasses
from wizard_rules.kit.analysis.shrinker import (
    MESSAGE_BUDGET,
    ScenarioExecutor,
    Shrinker,
    ShrinkPredicate,
    ShrunkCase,
    find_matching_case,
)
from wizard_rules.kit.analysis.violation_store import Case
from wizard_rules.kit.execution.budget import Cost
from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.execution.plan_extraction import extract_plans
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.oracle.records import transcribe_record
from wizard_rules.kit.protocol import messages as m

_LAUNCH_COST = Cost(message_count=MESSAGE_BUDGET // 40)
"""The charge for each new process, which allows a `Shrinker` about 40 of them."""
_HISTORY_MESSAGE_BUDGET = 8 * MESSAGE_BUDGET
"""Messages for reducing a history: enough to bisect the longest one, and then its last request."""
_CONFIRMATION_COUNT = 2
"""How often a case must fail again with its history and pass without it, to rule out luck."""

_HistoryPass = Callable[[Scenario], Iterable[Scenario]]


class HistoryShrinker:
    """The search for the history of one fault, which `predicate` recognizes."""

    def __init__(
        self,
        session: Session,
        execute: ScenarioExecutor,
        predicate: ShrinkPredicate,
        passes: ScenarioPasses,
    ) -> None:
        self._session, self._execute = session, execute
        self._predicate, self._passes = predicate, passes
        self._remaining_message_budget = _HISTORY_MESSAGE_BUDGET
        self._needs_new_process = False
        """Whether earlier requests affect the fault, so that each execution must start afresh."""

    def add_history(self, shrunk: ShrunkCase, first_case: Case) -> ShrunkCase:
        """Return `shrunk`, or a case that has the history which it needs.

        `first_case` is the fault's first occurrence in the run.
        """
        violation = shrunk.case.violation
        if violation.is_statistical or "protocol.timeout" in violation.candidate_clauses:
            return shrunk
        if self._session.engine.can_restart:
            self._needs_new_process = True
            if shrunk.scenario and self._reproduce(shrunk.scenario, shrunk.case):
                self._needs_new_process = False
            elif not (shrunk := self._search_earlier_requests(shrunk, first_case)).scenario:
                return shrunk
        return self._shrink_earlier_rounds(shrunk) if self._needs_earlier_rounds(shrunk) else shrunk

    def _run_scenario(self, scenario: Scenario) -> ExecutionResult | None:
        if not self._needs_new_process:
            return self._execute(scenario)
        self._session.engine.close()
        result = self._execute(scenario)
        return result and evolve(result, cost=result.cost + _LAUNCH_COST)

    def _reproduce(self, scenario: Scenario, case: Case) -> ShrunkCase | None:
        """Execute `scenario`, and return its occurrence of the fault of `case`, if it has one."""
        if not (result := self._run_scenario(scenario)):
            return None
        self._remaining_message_budget -= result.cost.message_count
        return find_matching_case(result, scenario, self._predicate, case.violation)

    def _search_earlier_requests(self, shrunk: ShrunkCase, first_case: Case) -> ShrunkCase:
        """Return a case that fails in a new process, or `shrunk` if none is found."""
        candidates = self._iter_candidates(shrunk, first_case)
        matches = (self._reproduce(scenario, shrunk.case) for scenario in candidates)
        if not (best := next(filter(None, matches), None)):
            return shrunk
        assert best.scenario
        is_unplanned = best.case.is_from_play and not best.scenario.plans
        best = self._minimize(best, history_passes.remove_earlier_requests)
        assert best.scenario
        if not (self._is_history_confirmed(best) if best.scenario.history else not is_unplanned):
            return shrunk
        simplify = partial(history_passes.simplify_earlier_requests, self._session.capabilities)
        best = self._shrink_case(best, self._passes)
        return self._minimize(
            self._minimize(best, history_passes.remove_earlier_requests), simplify
        )

    def _iter_candidates(self, shrunk: ShrunkCase, first_case: Case) -> Iterator[Scenario]:
        """Yield scenarios that may fail in a new process, from the cheapest."""
        original = self._passes.build_full_scenario(first_case)
        if not shrunk.scenario and shrunk.is_reproducible:  # the engine never repeats a deal
            original = replace(original, plans=())
        yield original
        if shrunk.scenario:
            yield replace(shrunk.scenario, history=(shrunk.scenario,))
            yield replace(shrunk.scenario, history=(original,))
        history = tuple(
            self._convert_record(record, original) for record in first_case.earlier_records
        )
        yield replace(original, history=history or (original,))

    def _convert_record(self, record: m.Record, original: Scenario) -> Scenario:
        """Return the scenario that replays `record`, which preceded `original`."""
        request = record[0]
        assert isinstance(request, m.Request)
        rules = self._session.resolve_rules(request, original.request, self._passes.rules)
        return Scenario(request, extract_plans(transcribe_record(record, rules)))  # type: ignore[arg-type]

    def _is_history_confirmed(self, shrunk: ShrunkCase) -> bool:
        """Return whether `shrunk` repeatedly fails with its history, and passes without it."""
        assert shrunk.scenario
        return all(
            self._reproduce(shrunk.scenario, shrunk.case)
            and not self._reproduce(replace(shrunk.scenario, history=()), shrunk.case)
            for _ in range(_CONFIRMATION_COUNT)
        )

    def _minimize(self, best: ShrunkCase, history_pass: _HistoryPass) -> ShrunkCase:
        """Apply `history_pass` to `best` while the fault remains and the budget lasts."""
        while True:
            assert best.scenario
            scenarios = takewhile(
                lambda _: self._remaining_message_budget > 0,
                {scenario.token: scenario for scenario in history_pass(best.scenario)}.values(),
            )
            matches = map(partial(self._reproduce, case=best.case), scenarios)
            if not (smaller := next(filter(None, matches), None)):
                return best
            best = smaller

    def _shrink_case(self, shrunk: ShrunkCase, passes: ScenarioPasses) -> ShrunkCase:
        """Shrink the request of `shrunk` with `passes`, and play its history before each step."""
        assert shrunk.scenario
        history = shrunk.scenario.history

        def execute(scenario: Scenario) -> ExecutionResult | None:
            return self._run_scenario(replace(scenario, history=history))

        smaller = Shrinker(execute, self._predicate, passes).shrink_case(shrunk.case)
        if not smaller.scenario:
            return shrunk
        return evolve(smaller, scenario=replace(smaller.scenario, history=history))

    def _needs_earlier_rounds(self, shrunk: ShrunkCase) -> bool:
        """Return whether the last round of `shrunk` passes alone, or after other rounds.

        A rule that relates rounds, such as that of the totals, needs no such explanation.
        """
        case, scenario, rules = shrunk.case, shrunk.scenario, self._passes.rules
        if not (scenario and scenario.plans and getattr(scenario.request, "deals", "") == "kit"):
            return False
        if not extract_last_round(case, case.violation.candidate_clauses[0], rules):
            return False
        case_logs, hand_size = transcribe_record(case.record, rules).rounds, case.hand_size
        if not case_logs or {case_logs[-1].size, scenario.plans[-1].size} != {hand_size}:
            return False
        for variant in history_passes.vary_earlier_rounds(
            scenario, rules, self._passes.capabilities
        ):
            result = self._run_scenario(replace(variant, history=scenario.history))
            if result and not any(
                violation.table_state and violation.table_state.hand_size == hand_size
                for violation in result.violations
            ):
                logs = [log for log in result.transcript.rounds if log.size == hand_size]
                if logs and logs[0].scored and logs[0].dealer == case_logs[-1].dealer:
                    return True
        return False

    def _shrink_earlier_rounds(self, shrunk: ShrunkCase) -> ShrunkCase:
        """Move the failing round of `shrunk` and its predecessor to the start of the game."""
        smaller = self._shrink_case(shrunk, evolve(self._passes, keeps_previous_round=True))
        best = min(smaller, shrunk, key=lambda candidate: candidate.case.hand_size)
        best = self._minimize(best, history_passes.remove_earlier_plans)
        return evolve(best, needs_earlier_rounds=True)
