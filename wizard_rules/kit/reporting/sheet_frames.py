"""Draws the record of a `score_sheet` request as a score pad, with one frame for each entry."""

from collections.abc import Iterator

from attrs import evolve

from wizard_rules import RuleSet
from wizard_rules.clauses.diagram import (
    DisplayValues,
    ElementAddress,
    Marks,
    ScorePadEntry,
    TableDiagram,
)
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model import sheet_mismatches as sm
from wizard_rules.kit.model.sheet_text import format_entry
from wizard_rules.kit.oracle.records import check_record
from wizard_rules.kit.oracle.sheet_records import parse_states
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.sheet_entries import (
    EditEntry,
    RoundEntry,
    SheetEntry,
    SheetState,
    UndoEntry,
)
from wizard_rules.kit.reporting.frames import Frame

_FIELD_LABELS = {
    "totals": "Totals",
    "size": "Next hand size",
    "dealer": "Next dealer",
    "first_bidder": "First bidder",
    "over": "Game over",
    "winners": "Winners",
}
_FIELDS_BY_MISMATCH_TYPE: dict[type[mm.Mismatch], str] = {
    mm.WinnerMismatch: "winners",
    sm.SeparatedTie: "winners",
    mm.RoundCountMismatch: "over",
    mm.HandSizeMismatch: "size",
    mm.DealerMismatch: "dealer",
    mm.BidderMismatch: "first_bidder",
}
_Rounds = tuple[ScorePadEntry, ...]


def build_sheet_frames(record: m.Record, rules: RuleSet, clause: str | None = None) -> list[Frame]:
    """Return a frame for each state of the sheet `record`, marking a violation of `clause`."""
    frames = [Frame(None, caption, scene) for caption, scene in _iter_steps(record)]
    for violation in check_record(record, rules) if clause else ():
        if violation.entry_count == len(frames) - 1 and clause in violation.attributable_clauses:
            addresses = list(_iter_addresses(frames[-1].scene, violation.mismatch.root))
            marks = Marks("the score keeper's value", addresses)
            frames[-1] = evolve(frames[-1], scene=evolve(frames[-1].scene, crossed_marks=marks))
    return frames


def _iter_steps(record: m.Record) -> Iterator[tuple[str, TableDiagram]]:
    """Yield the caption and the diagram of each state in the sheet `record`, as it was reported."""
    request, states = record[0], parse_states(record)
    assert isinstance(request, m.ScoreSheet)
    rounds: _Rounds = ()
    scene = TableDiagram(extra_rows=_list_state_rows(states[0]) if states else ())
    yield f"A new sheet for {request.players} players.", scene
    for number, entry in enumerate(request.entries, 1):
        state = states[number] if states else None
        is_refused = bool(state and state.refused)
        rounds = rounds if is_refused else _apply_to_pad(rounds, entry, state)
        scene = TableDiagram(score_pad=rounds, extra_rows=_list_state_rows(state) if state else ())
        yield f"Entry {number}: {format_entry(entry)}.{' It is refused.' * is_refused}", scene
    if not states:
        yield "The score keeper gives no valid answer to these entries.", scene


def _apply_to_pad(rounds: _Rounds, entry: SheetEntry, state: SheetState | None) -> _Rounds:
    """Return `rounds` after `entry`, with the scores of `state` in the last round."""
    match entry:
        case RoundEntry(bids, credits):
            rounds += (ScorePadEntry(f"Round {len(rounds) + 1}", bids, credits),)
        case EditEntry(round_index, bids, credits) if 0 <= round_index < len(rounds):
            # The score keeper does not report the new totals of the rounds in between.
            edited = ScorePadEntry(rounds[round_index].title, bids, credits)
            later_rounds = (evolve(later, totals=()) for later in rounds[round_index + 1 :])
            rounds = (*rounds[:round_index], edited, *later_rounds)
        case UndoEntry():
            rounds = rounds[:-1]
    if not (rounds and state):
        return rounds
    return (*rounds[:-1], evolve(rounds[-1], points=state.points or (), totals=state.totals))


def _list_state_rows(state: SheetState) -> list[tuple[str, DisplayValues]]:
    """Return a row for each field that `state` reports and that applies at its stage."""
    ignored_names = {True: ["size", "dealer", "first_bidder"], False: ["winners"], None: []}[
        state.over
    ]
    rows: list[tuple[str, DisplayValues]] = []
    for name, label in _FIELD_LABELS.items():
        value = getattr(state, name)
        if isinstance(value, bool):
            value = "yes" if value else "no"
        if value is not None and name not in ignored_names:
            rows.append((label, (value or ["none"]) if isinstance(value, tuple) else [value]))
    return rows


def _iter_addresses(scene: TableDiagram, mismatch: mm.Mismatch) -> Iterator[ElementAddress]:
    """Yield the address in `scene` of each reported value that `mismatch` concerns."""
    last_index = len(scene.score_pad) - 1
    field_name = _FIELDS_BY_MISMATCH_TYPE.get(type(mismatch))
    expected_values: object = None
    match mismatch:
        case mm.ScoreMismatch(seat=seat, inferred_from_totals=totals):
            yield "pad", last_index, "totals" if totals else "points", seat or 0
        case mm.TotalsMismatch(expected_totals=expected_values):
            field_name = "totals"
        case sm.StateMismatch(field_name, expected_values):
            pass
    for row_index, (label, values) in enumerate(scene.extra_rows):
        if label == _FIELD_LABELS.get(field_name or ""):
            for index, value in enumerate(values):
                if not (
                    isinstance(expected_values, tuple)
                    and expected_values[index : index + 1] == (value,)
                ):
                    yield "aside", row_index, index
