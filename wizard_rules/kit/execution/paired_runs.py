"""Replays a round with hidden information changed, and compares the messages to one seat."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import takewhile
from typing import Any

from attrs import Factory, frozen
from msgspec.structs import replace

from wizard_rules.kit.execution.execute import ExecutionResult, execute_scenario
from wizard_rules.kit.execution.hidden_changes import apply_hidden_change
from wizard_rules.kit.execution.message_diff import Difference, SeatMessages, find_differences
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.plan import HiddenChange, Plan, select_plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.leak_records import LeakRecord, check_leak_record
from wizard_rules.kit.oracle.views import select_visibility_clauses
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.variant import ClauseIds
from wizard_rules.rules.views import select_visible_hands

FULL_CONFIRMATION_ORDER = "ABABBAAABABBBAABABBAAAB"
"""The baseline (A) and changed (B) runs through which a difference must persist.

No clock or counter varies in this order, and a random bit does so once in 16 million times.
"""
SHORT_CONFIRMATION_ORDER = "AABB"
"""A shorter confirmation order, for the many executions during shrinking."""
_MAX_ATTEMPTS_PER_SEAT = 10
"""Retries per seat to get the baseline's dealer, since an engine may choose one at random."""


def _iter_public_moves(log: RoundLog) -> Iterator[tuple[object, Any, Any]]:
    """Yield for each move of `log` its signature, its value, and its question if it had one.

    The signature consists of the seat, the number of questions and the type of the last question.
    """
    for turn in log.list_turns():
        question = turn.questions[-1] if turn.questions and not turn.move_message else None
        yield (
            (turn.game_before and turn.seat, len(turn.questions), type(question)),
            turn.value,
            question,
        )


def _extract_public_history(rounds: Sequence[RoundLog], has_kit_deals: bool) -> list[object]:
    """Return the public information of `rounds`, up to the first move of the last round.

    The engine's own cards may differ in every run. They then count as noise, as a clock does.
    """
    if not has_kit_deals:
        return [(log.game.round.dealer, log.size, bool(log.trump_turn)) for log in rounds[-1:]]
    deals: list[object] = [(log.game.round.dealer, log.size, log.turned) for log in rounds]
    return deals + [move[:2] for log in rounds[:-1] for move in _iter_public_moves(log)]


def _find_last_comparable_question(
    log: RoundLog, other_log: RoundLog, change: HiddenChange, has_kit_deals: bool
) -> Any:
    """Return the last question of `log` before `change` may be visible, relative to `other_log`."""
    rules, last_question = log.game.round.rules, None
    is_blind = log.size == 1 and rules.first_round == "clairvoyant"
    is_revealed_after_bids = rules.bids == "hidden" if change.kind == "bid" else is_blind
    moves = zip(_iter_public_moves(log), _iter_public_moves(other_log), strict=False)
    for bid_count, (move, other_move) in enumerate(moves, -bool(log.trump_turn)):
        (signature, value, question), is_bid = move, 0 <= bid_count < len(log.bid_turns)
        if signature != other_move[0] or (
            is_revealed_after_bids and bid_count >= len(log.bid_turns)
        ):
            break
        last_question = question or last_question
        may_differ = change.kind == "bid" and question and (is_bid or not has_kit_deals)
        if value != other_move[1] and not may_differ:
            break
    return last_question


def _find_early_failure(execution: ExecutionResult, log: RoundLog) -> m.Message | None:
    """Return the error that ends `execution` in the round `log` before any bid, if there is one."""
    last_message, is_last_round = execution.record[-1], log is execution.transcript.rounds[-1]
    is_early = is_last_round and not (log.bid_turns or log.card_turns)
    return last_message if is_early and type(last_message) is m.Error else None


def _iter_shown_messages(seat: int, messages: m.Record) -> Iterator[tuple[tuple[int, int], Any]]:
    """Yield each `shown` message to `seat` in `messages`, with its key in `SeatMessages.values`."""
    question_count = index = 0
    for message in messages:
        if type(message) in m.ASK_TYPES:
            question_count, index = question_count + 1, 0
        elif type(message) is m.Shown and message.seat == seat:
            yield (question_count, index), message
            index += 1


@frozen
class PairedResult:
    """The comparison of one round with its paired run."""

    seat: int
    """The seat that must not see the change."""
    clauses: ClauseIds
    """The clauses that the comparison tested."""
    differences: Sequence[Difference]
    record: m.Record = Factory(list)
    violations: Sequence[Violation] = ()
    """The violations in `record` for the leak that the first of `differences` shows."""


def run_paired(
    session: Session,
    scenario: Scenario,
    baseline: ExecutionResult,
    log: RoundLog,
    change: HiddenChange,
    counts: ClauseCounts,
    confirmation_order: str = FULL_CONFIRMATION_ORDER,
) -> PairedResult | None:
    """Execute `scenario` with `change` applied to the round `log`, and compare it with `baseline`.

    A difference counts only if it persists through the runs of `confirmation_order`. Return None if
    no message could be compared.
    """
    execute = partial(
        execute_scenario, session, rules=baseline.transcript.rules, clause_counts=counts
    )
    pair = _RoundPair(scenario, baseline, log, change, execute)
    if (differences := pair.compare_runs(confirmation_order)) is None:
        return None
    clauses = select_visibility_clauses(change.kind, log.size)
    if not differences:
        return PairedResult(pair.seat, clauses, ())
    return PairedResult(pair.seat, clauses, differences, *pair.build_leak_record(differences[0]))


@frozen
class _RoundPair:
    """One round of an executed scenario, and the paired run of that round with one change."""

    scenario: Scenario
    baseline: ExecutionResult
    log: RoundLog
    change: HiddenChange
    execute: Callable[[Scenario], ExecutionResult]

    @property
    def seat(self) -> int:
        """The seat that must not see the change."""
        return (self.log.first_player + self.change.seat_offset) % self.log.players

    @property
    def _has_kit_deals(self) -> bool:
        return getattr(self.scenario.request, "deals", None) == "kit"

    @cached_property
    def _plans(self) -> tuple[Plan, Plan] | None:
        """The round's plan without and with the change, or None if nothing can be changed."""
        log, rounds = self.log, self._select_rounds(self.baseline)
        plan = select_plan(self.scenario.plans, [round_log.size for round_log in rounds])
        hidden_offsets = [
            (seat - log.first_player) % log.players
            for seat, hand in enumerate(select_visible_hands(log.game, self.seat))
            if hand is None
        ]
        changed_plan = plan and apply_hidden_change(plan, self.change, sorted(hidden_offsets))
        return (plan, changed_plan) if plan and changed_plan else None

    def compare_runs(self, confirmation_order: str) -> list[Difference] | None:
        """Return the differences that the change causes, or None if no comparison is possible."""
        if not self._plans:
            return None
        plan, changed_plan = self._plans
        changed_plans = [changed_plan if other is plan else other for other in self.scenario.plans]
        changed_scenario = replace(self.scenario, plans=tuple(changed_plans))
        if not (baseline_messages := self._collect_messages(self.baseline)):
            return None
        if not (changed_messages := self._execute_matching_deal(changed_scenario)):
            return None
        scenarios = {"A": self.scenario, "B": changed_scenario}
        runs = (
            (code == "B", self._execute_matching_deal(scenarios[code]))
            for code in confirmation_order
        )
        return find_differences(baseline_messages, changed_messages, runs)

    def _execute_matching_deal(self, scenario: Scenario) -> SeatMessages | None:
        """Retry `scenario` until the engine's choices match, and return the seat's messages."""
        round_count = 1 if self._has_kit_deals else None
        for _ in range(_MAX_ATTEMPTS_PER_SEAT * self.log.players):
            execution = self.execute(scenario)
            if not execution.transcript.rounds or self._has_same_history(execution, round_count):
                return self._collect_messages(execution)
        return None

    def _has_same_history(self, execution: ExecutionResult, round_count: int | None = None) -> bool:
        """Return whether the first `round_count` rounds of `execution` match the baseline's."""
        history, baseline_history = (
            _extract_public_history(self._select_rounds(result)[:round_count], self._has_kit_deals)
            for result in (execution, self.baseline)
        )
        return history == baseline_history

    def _select_rounds(self, execution: ExecutionResult) -> Sequence[RoundLog]:
        """Return the rounds of `execution` up to and including the compared round."""
        round_count = sum(
            log.start_index <= self.log.start_index for log in self.baseline.transcript.rounds
        )
        return execution.transcript.rounds[:round_count]

    def _collect_messages(self, execution: ExecutionResult) -> SeatMessages | None:
        """Return the seat's messages in `execution`, or None if its public history differs."""
        if not self._has_same_history(execution):
            return None
        log = self._select_rounds(execution)[-1]
        last_message = _find_early_failure(execution, log) or _find_last_comparable_question(
            log, self.log, self.change, self._has_kit_deals
        )
        if not last_message:
            return None
        preceding_messages = list(
            takewhile(
                lambda message: message is not last_message,
                execution.record[log.start_index :],
            )
        )
        values = {
            key: shown.value for key, shown in _iter_shown_messages(self.seat, preceding_messages)
        }
        return SeatMessages(
            values, sum(type(message) in m.ASK_TYPES for message in preceding_messages)
        )

    def _list_changed_secrets(self) -> tuple[m.ChangedSecret, ...]:
        """Return the cards and bids that the change replaces."""
        assert self._plans
        values: list[list[Any]] = [
            [(bid, *hand) for bid, hand in zip(plan.bids, plan.hands, strict=True)]
            for plan in self._plans
        ]
        return tuple(
            m.ChangedSecret((self.log.first_player + offset) % self.log.players, original, changed)
            for offset, seat_values in enumerate(zip(*values, strict=True))
            for original, changed in zip(*seat_values, strict=True)
            if original != changed
        )

    def build_leak_record(self, difference: Difference) -> LeakRecord:
        """Return the record and the violations for `difference`.

        The record ends at the next question, and the leaking message includes the paired run's
        value.
        """
        full_record, start_index = self.baseline.record, self.log.start_index
        boundary_indices = [
            index
            for index in range(start_index, len(full_record))
            if type(full_record[index]) in (*m.ASK_TYPES, m.Error)
        ]
        *record, boundary = full_record[: boundary_indices[difference.path[0]] + 1]
        paired_values = m.PairedRunDifference(
            self.change.kind,
            difference.path_text,
            difference.original_value,
            difference.changed_value,
            self._list_changed_secrets(),
        )
        leaking_message = dict(_iter_shown_messages(self.seat, record[start_index:])).get(
            difference.path[:2]
        )
        matching_indices = (
            index for index, message in enumerate(record) if message is leaking_message
        )
        message_index = next(matching_indices, len(record))
        record[message_index : message_index + 1] = [
            m.Shown(self.seat, leaking_message and leaking_message.value, paired_values)
        ]
        if type(boundary) is not m.Error:
            record.append(boundary)
        return check_leak_record(record, self.baseline.transcript.rules, message_index)
