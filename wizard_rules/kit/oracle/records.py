"""Checks or transcribes a complete record."""

from attrs import evolve

from wizard_rules import RuleSet
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.transcript import Transcript
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.answers import check_answer, count_question
from wizard_rules.kit.oracle.probes import attribute_to_probe, select_probe_clause
from wizard_rules.kit.oracle.request import Oracle
from wizard_rules.kit.oracle.sheet_attribution import attribute_to_entry, find_last_entry
from wizard_rules.kit.oracle.sheet_records import truncate_sheet_record
from wizard_rules.kit.oracle.sheets import check_sheet
from wizard_rules.kit.protocol.messages import (
    PlayGame,
    Record,
    Request,
    ScoreSheet,
    is_unimplemented,
)


def _run_oracle(oracle: Oracle, record: Record) -> Oracle:
    """Pass the messages of `record` to `oracle`, and return the finished `oracle`."""
    for message in record[1:]:
        oracle.handle_message(message)
    oracle.finish_request()
    return oracle


def transcribe_record(record: Record, rules: RuleSet) -> Transcript:
    """Return the transcript of `record` under `rules`."""
    request = record[0]
    if not isinstance(request, PlayGame):
        return Transcript(rules)
    return _run_oracle(
        Oracle(request, rules, ClauseCounts.from_behavior()), record
    ).build_transcript()


def _attribute_by_hint(violation: Violation, record: Record, clause: str | None) -> Violation:
    """Return `violation` attributed to the last entry of the sheet `record` that tests `clause`."""
    if violation.entry_count is None or violation.candidate_clauses[0] == clause:
        return violation
    suspect = find_last_entry(truncate_sheet_record(record, violation.entry_count), clause)
    return attribute_to_entry(violation, *suspect) if suspect else violation


def check_record(
    record: Record, rules: RuleSet, counts: ClauseCounts | None = None, can_refuse: bool = True
) -> list[Violation]:
    """Return the violations in `record` under `rules`, not the rules in its request.

    Checks are added to `counts`. `can_refuse` means that the engine validates answers.
    """
    request, counts = record[0], counts or ClauseCounts()
    assert isinstance(request, Request)
    if isinstance(request, PlayGame):
        violations = _run_oracle(
            Oracle(request, rules, counts, can_refuse=can_refuse), record
        ).violations
        # One record cannot show that a fault depends on its probe, so the request specifies that.
        return [
            attribute_to_probe(violation)
            if violation.probe and select_probe_clause(violation.probe) == request.clause
            else violation
            for violation in violations
        ]
    if len(record) == 1 or is_unimplemented(record):
        return []
    if isinstance(request, ScoreSheet):
        violations = check_sheet(record, rules, counts, can_refuse)[0]
        return [_attribute_by_hint(violation, record, request.clause) for violation in violations]
    count_question(rules, request, counts)
    violation = check_answer(rules, request, record[1])
    return [evolve(violation, message_index=1, detection_index=1)] if violation else []
