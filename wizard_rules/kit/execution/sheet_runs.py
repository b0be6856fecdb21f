"""Finds the cause of a violation in a sheet by executing shorter or cleaner sheets."""

from collections.abc import Iterator, Sequence

from attrs import evolve
from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.execution.execute import ExecutionResult, execute_scenario
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.sheet_states import apply_entries
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.sheet_attribution import (
    attribute_to_entry,
    find_last_entry,
    is_rescoring_violation,
    select_entry_clause,
)
from wizard_rules.kit.oracle.sheet_records import parse_states, truncate_sheet_record
from wizard_rules.kit.oracle.sheets import build_round_context, check_sheet
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.sheet_entries import RoundEntry, SheetEntry, SheetState
from wizard_rules.rules.sheets import new_sheet


def execute_sheet(
    session: Session, request: m.ScoreSheet, rules: RuleSet, counts: ClauseCounts
) -> ExecutionResult:
    """Execute `request`, and then the further sheets that locate or attribute its violations."""
    # A crash or a violation may turn out to have another cause, so the handler gets it last.
    runner = _SheetRunner(evolve(session, on_violations=None), request, rules, counts)
    result = execute_scenario(runner.session, Scenario(request), rules, counts)
    if isinstance(result.record[-1], m.Error) and not result.cost.restart_count:
        result = runner.locate_error(result)
    if result.violations and result.violations[-1].entry_count:
        result = runner.attribute_last_violation(result)
    if session.on_violations:
        session.on_violations(result.record, result.violations)
    return result


class _SheetRunner:
    """Executes variants of `request`, without adding to `counts`."""

    def __init__(
        self, session: Session, request: m.ScoreSheet, rules: RuleSet, counts: ClauseCounts
    ) -> None:
        self.session, self._request, self._rules = session, request, rules
        self._counts = ClauseCounts.from_behavior(counts.observed_behavior)

    def _execute_entries(self, entries: Sequence[SheetEntry]) -> ExecutionResult:
        scenario = Scenario(replace(self._request, entries=tuple(entries)))
        return execute_scenario(self.session, scenario, self._rules, self._counts)

    def locate_error(self, failed_result: ExecutionResult) -> ExecutionResult:
        """Return the result of the shortest prefix of the entries that gives an `error`.

        An `error` replaces all states. If the entries before it already desynchronize the oracle,
        as a game that ends early does, the error is a consequence, so return their result instead.
        """
        entries, passing_result = self._request.entries, None
        passing_count, failing_count = -1, len(entries)
        while failing_count - passing_count > 1 and not self.session.budget.exhaustion_reason:
            entry_count = (passing_count + failing_count + 1) // 2
            result = self._execute_entries(entries[:entry_count])
            if isinstance(result.record[-1], m.Error):
                failed_result, failing_count = result, entry_count
            else:
                passing_result, passing_count = result, entry_count
        if passing_result:
            can_refuse = self.session.can_refuse
            if check_sheet(passing_result.record, self._rules, self._counts, can_refuse)[1]:
                return passing_result
        return self._add_round_context(failed_result, entries[:failing_count])

    def _add_round_context(
        self, result: ExecutionResult, entries: Sequence[SheetEntry]
    ) -> ExecutionResult:
        """Return the failed `result` of `entries` with the context of the last of them."""
        sheet = apply_entries(new_sheet(self._rules, self._request.players), entries[:-1])
        round_context = build_round_context(sheet, entries[-1] if entries else None)
        return evolve(
            result,
            violations=[
                evolve(violation, table_state=round_context) for violation in result.violations
            ],
        )

    def attribute_last_violation(self, result: ExecutionResult) -> ExecutionResult:
        """Return `result` with its last violation attributed to the earlier entry that causes it.

        Control runs omit the interludes, then also the refused entries, then also the corrections.
        """
        *other_violations, violation = result.violations
        record = truncate_sheet_record(result.record, violation.entry_count)
        request, states = record[0], parse_states(record)
        assert isinstance(request, m.ScoreSheet)
        *earlier_entries, last_entry = request.entries
        earlier_record = truncate_sheet_record(record, len(earlier_entries))
        for clause, entries in self._iter_controls(earlier_entries, states[1:-1]):
            suspect = find_last_entry(earlier_record, clause)
            if suspect and not _has_same_violation(
                self._execute_entries([*entries, last_entry]), violation
            ):
                if violation.candidate_clauses[0] == clause:
                    break
                return evolve(
                    result, violations=(*other_violations, attribute_to_entry(violation, *suspect))
                )
        if select_entry_clause(last_entry, states[-1].refused) == "sheet.edit":
            violations = self._confirm_correction(record, violation)
            return evolve(result, violations=(*other_violations, *violations))
        return result

    def _iter_controls(
        self, entries: Sequence[SheetEntry], states: Sequence[SheetState]
    ) -> Iterator[tuple[str, Sequence[SheetEntry]]]:
        """Yield three clauses, each with `entries` less those that test it or an earlier one.

        `states` are the reported states after `entries`.
        """
        pairs = [(entry, state.refused) for entry, state in zip(entries, states, strict=True)]
        for clause in ("protocol.interlude", "protocol.refusal"):
            pairs = [pair for pair in pairs if select_entry_clause(*pair) != clause]
            yield clause, [entry for entry, _ in pairs]
        yield "sheet.edit", self._apply_corrections([entry for entry, _ in pairs])

    def _apply_corrections(self, entries: Sequence[SheetEntry]) -> list[SheetEntry]:
        """Return the rounds that remain after `entries`."""
        sheet = apply_entries(new_sheet(self._rules, self._request.players), entries)
        return [RoundEntry(result.bids, result.credits) for result in sheet.results]

    def _confirm_correction(self, record: m.Record, violation: Violation) -> Sequence[Violation]:
        """Return the violations to report for `violation`, at the correction that ends `record`.

        They follow from a comparison with the corrected sheet, entered without corrections.
        """
        request = record[0]
        assert isinstance(request, m.ScoreSheet)
        is_rescoring = is_rescoring_violation(violation)
        if not (is_rescoring or "game.winner" in violation.candidate_clauses):
            return [violation]
        control_result = self._execute_entries(self._apply_corrections(request.entries))
        state, control_states = parse_states(record)[-1], parse_states(control_result.record)
        if not control_states:
            return [violation]
        if not is_rescoring:
            is_repeated = _has_same_violation(control_result, violation)
            return [
                violation
                if is_repeated
                else attribute_to_entry(violation, request.entries[-1], False)
            ]
        if (state.totals, state.points) == (control_states[-1].totals, control_states[-1].points):
            return []  # a scoring fault, which sheets without corrections show
        return [evolve(violation, unlikely_clauses=(), is_ambiguous=False)]


def _has_same_violation(control_result: ExecutionResult, violation: Violation) -> bool:
    """Return whether `control_result` may have the same fault as `violation`."""
    return any(
        not set(other.attributable_clauses).isdisjoint(violation.attributable_clauses)
        or other.entry_count is None
        for other in control_result.violations
    )
