"""Builds the record of a leak, in which one `shown` message carries the evidence."""

from collections.abc import Hashable
from typing import NamedTuple

from attrs import evolve
from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.model.leak_text import format_json_excerpt
from wizard_rules.kit.model.violations import TableState, Violation
from wizard_rules.kit.oracle.records import check_record, transcribe_record
from wizard_rules.kit.oracle.view_values import ValuePath, format_value_path
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.deck import Hand


class LeakRecord(NamedTuple):
    """A record that ends soon after a leak, and the violations of that leak."""

    record: m.Record
    violations: list[Violation]


def check_leak_record(record: m.Record, rules: RuleSet, message_index: int) -> LeakRecord:
    """Return `record` with the violations of its message at `message_index` under `rules`."""
    # A message may precede `dealt`, and so the oracle's first table state.
    rounds = transcribe_record(record, rules).rounds
    final_state = TableState.from_round_log(rounds[-1], (), 0, None) if rounds else None
    violations = [
        evolve(
            violation,
            detection_index=len(record) - 1,
            table_state=violation.table_state or final_state,
        )
        for violation in check_record(record, rules)
        if violation.message_index == message_index and violation.leak_path
    ]
    return LeakRecord(record, violations)


def build_disclosure_record(
    record: m.Record,
    rules: RuleSet,
    message_index: int,
    path: ValuePath,
    part: Hashable,
    cards: Hand = (),
    holder: int | None = None,
) -> LeakRecord:
    """Mark `part`, at `path` in the message at `message_index` of `record`, as a `Disclosure`.

    The result ends at the next bid or card question, so that it includes the round's deal.
    """
    shown = record[message_index]
    assert isinstance(shown, m.Shown)
    path_text = format_value_path(path)[: m.MAX_EXCERPT_LENGTH]
    disclosure = m.Disclosure(path_text, format_json_excerpt(part), cards, holder)
    question_indices = (
        index
        for index in range(message_index, len(record))
        if isinstance(record[index], m.AskBid | m.AskCard)
    )
    excerpt = record[: next(question_indices, message_index) + 1]
    excerpt[message_index] = replace(shown, discloses=disclosure)
    return check_leak_record(excerpt, rules, message_index)
