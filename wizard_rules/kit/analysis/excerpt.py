"""Reduces the record of a case to the round that contains its violation."""

from operator import sub

from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.analysis.violation_store import Case
from wizard_rules.kit.oracle.records import check_record
from wizard_rules.kit.oracle.sheet_records import truncate_sheet_record
from wizard_rules.kit.protocol import messages as m


def _list_earlier_scored_indices(case: Case) -> list[int]:
    return [
        index
        for index, message in enumerate(case.record[:-1])
        if isinstance(message, m.Scored) and index < case.violation.message_index
    ]


def extract_last_round(case: Case, clause: str, rules: RuleSet) -> m.Record | None:
    """Return the failing round of `case`, if it follows another and violates `clause` by itself."""
    request, table_state = case.record[0], case.violation.table_state
    scored_indices = _list_earlier_scored_indices(case)
    if not (isinstance(request, m.PlayGame) and table_state and scored_indices):
        return None
    boundary_index = scored_indices[-1]
    if clause == "score.totals" or not m.PROBE_TYPES.isdisjoint(
        map(type, case.record[:boundary_index])
    ):
        return None
    previous_totals = getattr(case.record[boundary_index], "totals", None)
    record: m.Record = [
        m.PlayRound(
            rules=request.rules, players=request.players, size=table_state.hand_size, clause=clause
        ),
        *(
            _subtract_totals(message, previous_totals)
            for message in case.record[boundary_index + 1 :]
        ),
    ]
    violations = check_record(record, rules)
    return (
        record
        if any(clause in violation.attributable_clauses for violation in violations)
        else None
    )


def extract_excerpt(
    case: Case, clause: str, rules: RuleSet, needs_earlier_rounds: bool = False
) -> m.Record:
    """Return the record of `case` to report, with `clause` set in its request.

    From the third round on, return only the failing round if that alone violates `clause`, unless
    the fault `needs_earlier_rounds`.
    """
    record = truncate_sheet_record(case.record, case.violation.entry_count)
    should_cut = len(_list_earlier_scored_indices(case)) > 1 and not needs_earlier_rounds
    request, *messages = (should_cut and extract_last_round(case, clause, rules)) or record
    assert isinstance(request, m.Request)
    return [replace(request, protocol=m.PROTOCOL_VERSION, clause=clause), *messages]


def _subtract_totals(message: m.Message, previous_totals: m.NumberList | None) -> m.Message:
    """Return `message` with its totals relative to `previous_totals`, or removed if unknown."""
    if not (isinstance(message, m.Scored) and message.totals):
        return message
    if not previous_totals:
        return replace(message, totals=None)
    return replace(message, totals=tuple(map(sub, message.totals, previous_totals, strict=False)))
