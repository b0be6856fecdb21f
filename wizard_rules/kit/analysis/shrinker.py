"""Reduces a case to a minimal one that satisfies a predicate, and executes every step.

The shrinker first reproduces the case as a scenario. It then repeats the shrink passes until none
yields a scenario whose case has a lower `calculate_sort_key`, or until its budget is spent.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, takewhile

from attrs import frozen

from wizard_rules.kit.analysis.scenario_shrink_passes import ScenarioPasses, has_unplanned_turn
from wizard_rules.kit.analysis.violation_store import Case
from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol import messages as m

MESSAGE_BUDGET = 32_000
"""Messages that shrinking one case may cost. A count, unlike a time limit, is deterministic."""
_RESTART_COST = MESSAGE_BUDGET // 20
"""The charge in messages for restarting the engine, which allows about 20 crashes."""
_ENTRY_COST = 5
"""The charge in messages for one entry of a sheet, which allows about a second of shrinking."""
_HANG_COST = MESSAGE_BUDGET // 3
"""The charge in messages for a hang, which costs the user a full timeout."""
_MAX_COMPARED_VIOLATION_COUNT = 8
"""Matching violations of one execution whose cases are compared. Each needs a record scan."""


@frozen
class ShrinkCandidate:
    """A violation that occurred while shrinking, which the predicate accepts or rejects."""

    violation: Violation
    record: m.Record
    scenario: Scenario
    """The scenario that produced `record`."""
    previous_violation: Violation
    """The violation of the case from which `scenario` was derived."""


ShrinkPredicate = Callable[[ShrinkCandidate], bool]
"""Returns whether a candidate has the fault that is being shrunk."""

ScenarioExecutor = Callable[[Scenario], ExecutionResult | None]
"""Executes a scenario, or returns None if the run has been interrupted."""


@frozen
class ShrunkCase:
    """A case, with the scenario that reproduces it."""

    case: Case
    scenario: Scenario | None
    """None if no scenario is known to reproduce the case."""
    is_reproducible: bool = True
    """False if the engine was given the same case again, and did not repeat the violation."""
    needs_earlier_rounds: bool = False
    """Whether the case's last round was observed to pass alone, or after other rounds."""


def calculate_sort_key(case: Case) -> tuple[int, ...]:
    """Return a key that is lower if `case` is simpler.

    The key compares ambiguity, hand size, players and probes, and then the last round's refusals,
    messages, special cards and nonzero bids.
    """
    violation, table_state, record = case.violation, case.violation.table_state, case.record
    if violation.entry_count is not None:
        return case.selection_key
    deals = [
        (index, message) for index, message in enumerate(record) if isinstance(message, m.Dealt)
    ]
    probe_count = sum(type(message) in m.PROBE_TYPES for message in record)
    if not (deals and table_state):
        return violation.is_ambiguous, case.hand_size, getattr(record[0], "players", 0), probe_count
    start_index, dealt = deals[-1]
    while isinstance(record[start_index - 1], m.AskTrump | m.Refused):
        start_index -= 1
    round_messages, cards = record[start_index:], [dealt.turned or None, *sum(dealt.hands, ())]
    return (
        violation.is_ambiguous,
        table_state.hand_size,
        table_state.player_count,
        probe_count,
        sum(isinstance(message, m.Refused) for message in round_messages),
        len(round_messages),
        sum(not (card and card.suit) for card in cards),
        sum(bool(message.value) for message in round_messages if isinstance(message, m.AskBid)),
    )


class Shrinker:
    """The search for the smallest version of one case that satisfies `predicate`."""

    def __init__(
        self, execute: ScenarioExecutor, predicate: ShrinkPredicate, passes: ScenarioPasses
    ) -> None:
        self._execute, self._predicate, self._passes = execute, predicate, passes
        self._remaining_message_budget = MESSAGE_BUDGET
        self._executed_tokens: set[str] = set()
        self._was_deal_followed = False
        """Whether the engine has played any scenario with the cards that the scenario planned."""

    def shrink_case(self, case: Case) -> ShrunkCase:
        """Return the smallest version of `case` that is found within the budget."""
        clauses = case.violation.candidate_clauses
        if case.violation.is_statistical:
            return ShrunkCase(case, None)
        if "protocol.timeout" in clauses:  # each execution would cost a timeout
            return ShrunkCase(case, self._passes.build_full_scenario(case))
        best = next(self._iter_matches(self._passes.iter_reproductions(case), case), None)
        if best is None:
            was_repeated = self._was_deal_followed and not has_unplanned_turn(case)
            return ShrunkCase(case, None, is_reproducible=not was_repeated)
        return self._shrink_play(best) if case.is_from_play else self._shrink_question(best)

    def _shrink_play(self, best: ShrunkCase) -> ShrunkCase:
        """Apply each play pass to `best` until none lowers the sort key."""
        previous_best = None
        while best is not previous_best:
            previous_best = best
            for shrink_pass in self._passes.play_passes:
                while smaller := self._find_smaller_case(best, shrink_pass):
                    best = smaller
        return best

    def _find_smaller_case(
        self, best: ShrunkCase, shrink_pass: Callable[[Case, Scenario], Iterable[Scenario]]
    ) -> ShrunkCase | None:
        assert best.scenario
        best_key = calculate_sort_key(best.case)
        matches = self._iter_matches(shrink_pass(best.case, best.scenario), best.case)
        return next((match for match in matches if calculate_sort_key(match.case) < best_key), None)

    def _shrink_question(self, best: ShrunkCase) -> ShrunkCase:
        """Simplify the question of `best`. Every variant is simpler, so no sort key is needed."""
        while simpler := next(
            self._iter_matches(self._passes.simplify_question(best.case), best.case), None
        ):
            best = simpler
        return best

    def _iter_matches(self, scenarios: Iterable[Scenario], case: Case) -> Iterator[ShrunkCase]:
        """Execute `scenarios`, derived from `case`, and yield those that satisfy the predicate."""
        for scenario in takewhile(lambda _: self._remaining_message_budget > 0, scenarios):
            if match := self._try_scenario(scenario, case.violation):
                yield match

    def _try_scenario(self, scenario: Scenario, previous_violation: Violation) -> ShrunkCase | None:
        """Execute `scenario` if it is new, and return its smallest matching case, if any."""
        token = scenario.token
        if token in self._executed_tokens or not (result := self._execute(scenario)):
            return None
        self._executed_tokens.add(token)
        record, cost = result.record, result.cost
        self._remaining_message_budget -= (
            max(
                len(record),
                cost.message_count,
                _ENTRY_COST * len(getattr(record[0], "entries", ())),
            )
            + _RESTART_COST * cost.restart_count
            + _HANG_COST * cost.hang_count
        )
        self._was_deal_followed |= result.is_deal_followed
        return find_matching_case(result, scenario, self._predicate, previous_violation)


def find_matching_case(
    result: ExecutionResult,
    scenario: Scenario,
    predicate: ShrinkPredicate,
    previous_violation: Violation,
) -> ShrunkCase | None:
    """Return the smallest case that satisfies `predicate` in `result`, a run of `scenario`."""
    if not result.is_deal_followed:  # `scenario` would not reproduce these violations
        return None
    matching_cases = (
        Case(violation, result.record[: violation.detection_index + 1])
        for violation in result.violations
        if predicate(ShrinkCandidate(violation, result.record, scenario, previous_violation))
    )
    cases = list(islice(matching_cases, _MAX_COMPARED_VIOLATION_COUNT))
    return ShrunkCase(min(cases, key=calculate_sort_key), scenario) if cases else None
