"""Attributes a violation in a sheet to a correction, an interlude or a refused entry."""

from typing import Any

from attrs import evolve

from wizard_rules.kit.model import sheet_mismatches as sm
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.sheet_records import parse_states
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.sheet_entries import InterludeEntry, RoundEntry, SheetEntry


def select_entry_clause(entry: SheetEntry, is_refused: bool) -> str | None:
    """Return the clause that fails if `entry` corrupts the state, or None for an accepted round."""
    if isinstance(entry, InterludeEntry):
        return "protocol.interlude"
    if is_refused:
        return "protocol.refusal"
    return None if isinstance(entry, RoundEntry) else "sheet.edit"


def attribute_to_entry(violation: Violation, entry: SheetEntry, is_refused: bool) -> Violation:
    """Return `violation` attributed to the earlier `entry`, without which it does not occur."""
    clause = select_entry_clause(entry, is_refused)
    assert clause
    return evolve(
        violation,
        candidate_clauses=(clause,),
        unlikely_clauses=(),
        mismatch=sm.AfterEntry(
            violation.mismatch, entry, is_refused, violation.candidate_clauses[0]
        ),
        is_ambiguous=False,
        probe=m.Interlude(entry.name) if isinstance(entry, InterludeEntry) else None,
    )


def find_last_entry(record: m.Record, clause: str | None) -> tuple[SheetEntry, bool] | None:
    """Return the last entry of `record` that tests `clause`, and whether it was refused."""
    request: Any = record[0]
    pairs = zip(request.entries, (state.refused for state in parse_states(record)[1:]), strict=True)
    matches = [pair for pair in pairs if clause and select_entry_clause(*pair) == clause]
    return matches[-1] if matches else None


def is_rescoring_violation(violation: Violation) -> bool:
    """Return whether `violation` is about the scores directly after an edit or an undo.

    A fault in the scoring of any round also causes such a violation.
    """
    mismatch = violation.mismatch
    return (
        violation.candidate_clauses == ("sheet.edit",)
        and isinstance(mismatch, sm.AfterEntry)
        and isinstance(mismatch.inner, sm.StateMismatch)
        and mismatch.inner.field_name in ("totals", "points")
    )
