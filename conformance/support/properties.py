"""Runs one property on the engine under test."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any

import pytest
from attrs import Factory, define, evolve, frozen
from hypothesis import HealthCheck, Phase, seed, settings

from conformance.support.execution import (
    ExampleResult,
    ObservationGroup,
    OracleViolation,
    play_example,
    query_example,
)
from conformance.support.observations import (
    Observation,
    ObservedBid,
    ObservedBids,
    ObservedGame,
    ObservedHands,
    ObservedPairedRun,
    ObservedRequest,
    ObservedRound,
    ObservedScore,
    ObservedStray,
    ObservedTrick,
    ObservedTurn,
)
from conformance.support.sheet_execution import ObservedEntry, send_sheet
from conformance.support.sheet_strategies import DrawnSheet
from conformance.support.strategies import DrawnExample, EngineLimits, engine_limits
from wizard_rules import RuleSet
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.kit import Settings
from wizard_rules.kit.analysis.known_failures import find_known_failures
from wizard_rules.kit.config.garbage_collection import raise_gc_threshold
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol.capabilities import can_play
from wizard_rules.rules.options import OPTIONS
from wizard_rules.variants.scopes import Scope

ROUND_COUNTS_BY_EFFORT = {"quick": 40, "default": 200, "deep": 2000}
"""The number of rounds that each property draws, counting every round of a game."""
_MAX_EXTRA_ROUND_COUNT = 160
"""The number of rounds that may be drawn beyond the budget while a property has checked nothing."""
_MAX_SHRINK_ROUND_COUNT = 1000
"""The number of rounds after which shrinking stops and the smallest failure so far is reported.

A game cannot be aborted, so it is slow to shrink.
"""

DETERMINISTIC_SETTINGS = settings(
    settings.get_profile("default"),
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
"""Deterministic settings, applied per test because a profile would also affect a user's tests."""
_PROPERTY_SETTINGS = settings(
    DETERMINISTIC_SETTINGS,
    max_examples=ROUND_COUNTS_BY_EFFORT["default"],
    phases=(Phase.generate, Phase.shrink),
    report_multiple_bugs=False,
)


def clause(
    *clause_ids: str, only: str = "", unless: str = "", scope: Scope = "engine"
) -> Callable[[Any], Any]:
    """Return a decorator that marks a `@given` test as a property of `clause_ids`.

    `only` and `unless` list options, as `name=value`, and house rules. The property applies to a
    rule set that has an entry of `only`, if `only` is given, and no entry of `unless`. `scope` says
    whether it plays cards on an engine or sends sheets to a score keeper.
    """

    def decorate_test(test: Any) -> Any:
        inner_test = test.hypothesis.inner_test

        @wraps(inner_test)
        def run_example(engine: PropertyEngine, drawn: DrawnExample | DrawnSheet) -> None:
            __tracebackhide__ = True
            with engine.track_example(drawn):
                inner_test(engine, drawn)

        test.hypothesis.inner_test = run_example
        mark = pytest.mark.clause(
            *clause_ids, only=only.split(), unless=unless.split(), scope=scope
        )
        return mark(_PROPERTY_SETTINGS(test))

    return decorate_test


def is_property_applicable(mark: pytest.Mark, rules: RuleSet) -> bool:
    """Return whether the property with the `clause` marker `mark` applies to `rules`."""
    active_rules = {f"{option.name}={rules.value(option)}" for option in OPTIONS}
    active_rules.update(rules.variant.house_rules)
    has_applicable_clause = any(
        load_clauses()[clause_id].is_applicable(rules, mark.kwargs["scope"])
        for clause_id in mark.args
    )
    only, unless = mark.kwargs["only"], mark.kwargs["unless"]
    return (
        has_applicable_clause
        and active_rules.isdisjoint(unless)
        and (not only or not active_rules.isdisjoint(only))
    )


class _StopSearch(BaseException):
    """Stops generation or shrinking. Hypothesis's own limit counts a game as only one example."""


@frozen
class _Failure:
    """An example on which the property failed."""

    error: BaseException
    drawn: DrawnExample | DrawnSheet
    group: ObservationGroup
    observation: Observation | None


@define
class SuiteContext:
    """The engine session and the state that all properties of a run share."""

    session: Session
    settings: Settings
    should_shrink: bool = True
    failed_tests_by_clause: dict[str, str] = Factory(dict)
    """The name of the first property that failed on a violation of each clause."""


class PropertyEngine:
    """The `engine` fixture of one property.

    Like `turns`, each query method plays a drawn example and is named after the observations that
    it yields. They come from the engine's game loop and from its single questions. Not all of them
    satisfy the strategy's constraints, so a property first filters for the relevant ones.
    """

    def __init__(self, suite_context: SuiteContext, mark: pytest.Mark, test_name: str) -> None:
        self._suite_context, self._test_name = suite_context, test_name
        self._session = suite_context.session.with_handler(self._on_violations)
        self._clause_ids, self._scope = mark.args, mark.kwargs["scope"]
        rule_sets = self._session.select_rule_sets(suite_context.settings.rules)
        self._rules_texts = {
            rules: rules_text
            for rules, rules_text in rule_sets.items()
            if is_property_applicable(mark, rules)
        }
        self._remaining_round_count = ROUND_COUNTS_BY_EFFORT[suite_context.settings.effort]
        self._result_cache: dict[object, ExampleResult] = {}
        self._current_observation: tuple[ObservationGroup, Observation | None] | None = None
        self._has_restarted = False
        self._failure: _Failure | None = None
        self._xfail_reason: str | None = None
        self._was_checked = False
        self.was_checked_in_play = False
        self.unexpected_violation: str | None = None
        """The first violation, of any clause, that no known failure can explain."""

    def turns(self, drawn: DrawnExample, probes: str = "own-cards") -> Iterator[ObservedTurn]:
        """Yield the card turns of `drawn`, trying the illegal cards that `probes` lists."""
        return self._iter_observations(drawn, ObservedTurn, probes)

    def bids(self, drawn: DrawnExample) -> Iterator[ObservedBid]:
        """Yield the bidding turns of `drawn`, trying illegal bids."""
        return self._iter_observations(drawn, ObservedBid, "bids")

    def tricks(self, drawn: DrawnExample) -> Iterator[ObservedTrick]:
        """Yield the complete tricks of `drawn`."""
        return self._iter_observations(drawn, ObservedTrick)

    def scores(self, drawn: DrawnExample) -> Iterator[ObservedScore]:
        """Yield the score of each seat in each round of `drawn`."""
        return self._iter_observations(drawn, ObservedScore)

    def hand_views(self, drawn: DrawnExample) -> Iterator[ObservedHands]:
        """Yield the hands that the engine shows in each turn of `drawn`."""
        return self._iter_observations(drawn, ObservedHands)

    def bid_views(self, drawn: DrawnExample) -> Iterator[ObservedBids]:
        """Yield the bids that the engine shows in each turn of `drawn`."""
        return self._iter_observations(drawn, ObservedBids)

    def rounds(self, drawn: DrawnExample, probes: str = "") -> Iterator[ObservedRound]:
        """Yield the rounds of `drawn`, played with the probes that `probes` lists."""
        return self._iter_observations(drawn, ObservedRound, probes)

    def round_pairs(
        self, baseline: DrawnExample, variation: DrawnExample, probes: str = ""
    ) -> Iterator[Any]:
        """Yield the corresponding rounds of `baseline` and `variation`, which gets `probes`."""
        baseline_rounds = list(self.rounds(baseline))
        for round_index, varied_round in enumerate(self.rounds(variation, probes)):
            if round_index < len(baseline_rounds) and varied_round.is_repeatable:
                yield baseline_rounds[round_index], varied_round

    def strays(self, drawn: DrawnExample) -> Iterator[ObservedStray]:
        """Yield the out-of-turn moves that the kit sends while it plays `drawn`."""
        self._require_capability("strays" in self._session.capabilities)
        return self._iter_observations(drawn, ObservedStray, "strays")

    def interlude_pairs(self, drawn: DrawnExample) -> Iterator[Any]:
        """Yield each round of `drawn`, paired with a replay with every interlude at every turn."""
        self._require_capability(bool(self._session.interludes))
        return self.round_pairs(drawn, drawn, "interludes")

    def paired_runs(self, drawn: DrawnExample, hidden_kind: str) -> Iterator[ObservedPairedRun]:
        """Yield paired runs of `drawn` that differ in `hidden_kind`: `hand` or `bid`."""
        self._require_capability({"shows", "kit_deals"} <= set(self._session.capabilities))
        return self._iter_observations(drawn, ObservedPairedRun, hidden_kind)

    @staticmethod
    def _require_capability(is_declared: bool) -> None:
        """Stop the search unless `is_declared`, so that an undeclared capability costs no time."""
        if not is_declared:
            raise _StopSearch

    def games(self, drawn: DrawnExample) -> Iterator[ObservedGame]:
        """Yield the game of `drawn`, if the engine completes it."""
        return self._iter_observations(drawn, ObservedGame)

    def requests(self, drawn: DrawnExample) -> Iterator[ObservedRequest]:
        """Yield the protocol-level outcome of the request that plays `drawn`."""
        return self._iter_observations(drawn, ObservedRequest)

    def entries(self, drawn: DrawnSheet) -> Iterator[ObservedEntry]:
        """Yield the start of the sheet `drawn` and each of its entries, with the reported state."""
        return self._iter_result(self._execute_cached(send_sheet, drawn), is_from_play=True)

    def correction_pairs(self, drawn: DrawnSheet) -> Iterator[tuple[ObservedEntry, ObservedEntry]]:
        """Yield each edit and undo of `drawn`, with the end of a new sheet of the same rounds."""
        self._require_capability(not {"edit", "undo"}.isdisjoint(self._session.capabilities))
        for entry in self.entries(drawn):
            if entry.kind in ("edit", "undo"):
                result = self._execute_cached(send_sheet, evolve(drawn, entries=entry.rounds))
                # A later round may be illegal after an edit, since a bid limit depends on totals.
                for group in result.groups[len(entry.rounds) :]:
                    reentered: Any = group.observations[0]
                    if not reentered.is_refused:
                        yield entry, reentered

    def _iter_observations(
        self, drawn: DrawnExample, observation_type: type[Observation], probes: str = ""
    ) -> Iterator[Any]:
        """Yield the observations of `observation_type` for `drawn`."""
        capabilities = self._session.capabilities
        is_playable = can_play(capabilities) and (
            "own_deals" in capabilities or not drawn.own_deals
        )
        play_steps: list[Any] = [(play_example, probes)] if is_playable else []
        for executor, *arguments in [*play_steps, (query_example,)]:
            result = self._execute_cached(executor, drawn, observation_type, *arguments)
            yield from self._iter_result(result, is_from_play=executor is play_example)

    def _iter_result(self, result: ExampleResult, is_from_play: bool) -> Iterator[Any]:
        """Yield the observations of `result`, and then fail on a new protocol error in it."""
        for group in result.groups:
            if not group.untestable_clauses.isdisjoint(self._clause_ids):
                continue
            for observation in group.observations:
                self._current_observation = group, observation
                yield observation
                self._was_checked |= observation.was_read
                self.was_checked_in_play |= observation.was_read and is_from_play
        for error, description in result.protocol_errors:
            self._current_observation = ObservationGroup([error], [], ""), None
            if not self._explain_violations([error]):
                pytest.fail(f"{description} [{error.clause}]", pytrace=False)

    def _execute_cached(
        self, executor: Any, drawn: DrawnExample | DrawnSheet, *arguments: Any
    ) -> ExampleResult:
        """Return the result of `executor` for `drawn` and `arguments`, executing it at most once.

        The cache makes failures reproducible for an engine that shuffles its own cards.
        """
        key, budget = (executor, drawn, *arguments), self._session.budget
        if key not in self._result_cache:
            if budget.exhaustion_reason:
                raise _StopSearch
            restart_count, rules_text = budget.spent.restart_count, self._rules_texts[drawn.rules]
            self._result_cache[key] = executor(self._session, rules_text, drawn, *arguments)
            self._has_restarted = budget.spent.restart_count > restart_count or self._has_restarted
        return self._result_cache[key]

    @contextmanager
    def track_example(self, drawn: DrawnExample | DrawnSheet) -> Iterator[None]:
        """Wrap one call of the property: charge `drawn` to the budget, and record a failure."""
        __tracebackhide__ = True
        extra_round_count = 0 if self._was_checked or self._failure else _MAX_EXTRA_ROUND_COUNT
        is_budget_spent = self._remaining_round_count + extra_round_count <= 0
        # Crashes and hangs are not shrunk, because each attempt costs a restart or a timeout.
        if is_budget_spent or (self._failure and self._has_restarted):
            raise _StopSearch
        self._remaining_round_count -= drawn.round_count
        self._current_observation, self._has_restarted = None, False
        try:
            yield
        except (AssertionError, LookupError, ValueError, pytest.fail.Exception) as error:
            if not self._current_observation:
                raise
            group, observation = self._current_observation
            violations = group.violations
            if reason := self._match_known_failure(violations) or self._explain_violations(
                violations
            ):
                self._xfail_reason = reason
                return
            if not self._failure:
                self._remaining_round_count = (
                    _MAX_SHRINK_ROUND_COUNT * self._suite_context.should_shrink
                )
            self._failure = _Failure(error, drawn, group, observation)
            raise

    def _find_known_failures(self, detected: OracleViolation) -> list[str]:
        """Return the clause ids of the known failures that match `detected`.

        This property's failure supports attributing `detected` to the property's own clauses.
        """
        violation, known_failures = (
            detected.violation,
            self._suite_context.settings.known_failures_by_clause,
        )
        own_clauses = [
            clause_id
            for clause_id in self._clause_ids
            if clause_id in violation.attributable_clauses
        ]
        return find_known_failures(known_failures, violation, detected.features, own_clauses)

    def _match_known_failure(self, violations: list[OracleViolation]) -> str | None:
        """Return an xfail reason if a known failure of this property's clause covers `violations`.

        Only the violations that can be attributed to that clause must match.
        """
        for (
            clause_id,
            known_failure,
        ) in self._suite_context.settings.known_failures_by_clause.items():
            attributable = [
                detected
                for detected in violations
                if clause_id in detected.violation.attributable_clauses
            ]
            is_covered = all(
                clause_id in self._find_known_failures(detected) for detected in attributable
            )
            if clause_id in self._clause_ids and (attributable or not violations) and is_covered:
                return f"known failure: {known_failure}"
        return None

    def _explain_violations(self, violations: list[OracleViolation]) -> str | None:
        """Return an xfail reason if each of `violations` is known or has failed another test."""
        known_failures = self._suite_context.settings.known_failures_by_clause
        failed_tests = self._suite_context.failed_tests_by_clause
        reason = None
        for detected in violations:
            clause_id = detected.clause
            if known_ids := self._find_known_failures(detected):
                reason = f"known failure {known_ids[0]}: {known_failures[known_ids[0]]}"
            elif clause_id in failed_tests and clause_id not in self._clause_ids:
                reason = f"the fault under {clause_id} that {failed_tests[clause_id]} has shown"
            else:
                return None
        return reason

    def _on_violations(self, _: object, violations: Sequence[Violation]) -> None:
        """Record the first of `violations` as unexpected, unless a known failure may explain it."""
        known_ids = self._suite_context.settings.known_failures.keys()
        for violation in violations[:1]:  # later violations may be consequences of the first
            if (
                known_ids.isdisjoint(violation.attributable_clauses)
                and not self.unexpected_violation
            ):
                self.unexpected_violation = (
                    f"{violation.summary} [{violation.candidate_clauses[0]}]"
                )

    def run(self, test: Callable[..., None]) -> None:
        """Run the Hypothesis `test`, and raise its smallest failure or its xfail or skip reason."""
        __tracebackhide__ = True
        session, suite_context = self._session, self._suite_context
        player_counts = session.player_counts if self._scope == "engine" else session.hello.players
        token = engine_limits.set(
            EngineLimits(
                list(self._rules_texts), player_counts, session.capabilities, session.interludes
            )
        )
        try:
            with raise_gc_threshold():
                batch_size = _PROPERTY_SETTINGS.max_examples
                for batch_start in range(0, self._remaining_round_count, batch_size):
                    seed(f"{suite_context.settings.seed} {self._test_name} {batch_start}")(test)(
                        self
                    )
        except (_StopSearch, Exception, pytest.fail.Exception) as error:
            if not (self._failure or isinstance(error, _StopSearch)):
                raise
        finally:
            engine_limits.reset(token)
        if failure := self._failure:
            for detected in failure.group.violations:
                suite_context.failed_tests_by_clause.setdefault(detected.clause, self._test_name)
            failure.error.__notes__ = [f"Smallest example found: {failure.drawn!r}"]
            if failure.observation:
                failure.error.add_note(f"It fails on {failure.observation!r}")
                failure.error.add_note(f"in {failure.group.description}.")
            raise failure.error
        self._report_outcome()

    def _report_outcome(self) -> None:
        """Mark the test as xfailed or skipped, unless the property was checked and passed."""
        budget = self._session.budget
        if self._xfail_reason:
            pytest.xfail(self._xfail_reason)
        if budget.exhaustion_reason:
            pytest.skip(f"unexercised: {budget.exhaustion_reason}")
        if not self._was_checked:
            pytest.skip("unexercised: the engine said nothing that this could be checked on")
