"""Sends drawn sheets to a score keeper, and defines what its properties observe."""

from operator import sub
from typing import Any

from attrs import define, field

from conformance.support.execution import (
    ExampleResult,
    ObservationGroup,
    attach_features,
    find_protocol_errors,
)
from conformance.support.observations import Observation, ValuesBySeat
from conformance.support.sheet_strategies import DrawnSheet
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.execution.sheet_runs import execute_sheet
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.sheet_states import apply_entry
from wizard_rules.kit.oracle.sheet_records import parse_states
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.sheet_entries import (
    EditEntry,
    RoundEntry,
    SheetState,
    get_entry_kind,
)
from wizard_rules.rules.sheets import new_sheet


@define(repr=False, kw_only=True)
class ObservedEntry(Observation):
    """An entry of a sheet, or its start, with the state that the score keeper then reports."""

    players: int
    kind: str
    """`start`, `round`, `edit`, `undo` or `interlude`."""
    round_index: int
    """The index of the round that the entry adds or edits."""
    hand_size: int | None
    """The scheduled hand size of that round, or None after the end."""
    bids: tuple[int, ...]
    credits: tuple[int, ...]
    rounds: tuple[RoundEntry, ...] = field(repr=False)
    """The rounds that the score keeper has accepted, as corrected, after this entry."""
    is_last_round_entered: bool = field(repr=False)
    """Whether `rounds` has every round of the schedule."""
    previous: SheetState = field(repr=False)
    """The state before the entry."""
    _state: SheetState

    def has_reported(self, field_name: str) -> bool:
        """Return whether the state has `field_name`, without counting that as a check."""
        return getattr(self._state, field_name) is not None

    @property
    def reported_totals(self) -> ValuesBySeat:
        """The totals of the state, for a property that selects by them and checks another field."""
        return self._state.totals

    @property
    def is_refused(self) -> bool:
        return self._state.refused

    @property
    def is_accepted_round(self) -> bool:
        return self.kind == "round" and not self.is_refused

    @property
    def has_next_round(self) -> bool:
        """Whether neither the schedule nor the score keeper has ended the game."""
        return not (self.is_last_round_entered or self._state.over)

    @property
    def gains(self) -> ValuesBySeat:
        """The points of an accepted round: as reported, or else the change of each total."""
        state: Any = self.state
        if state.points and None not in state.points:
            return tuple(state.points)
        return tuple(map(sub, state.totals, self.previous.totals, strict=True))


def send_sheet(session: Session, rules_text: str, drawn: DrawnSheet) -> ExampleResult:
    """Send `drawn` to the score keeper of `session`, and return an observation for each state.

    The observations end at an entry that is wrongly accepted or refused, since the later entries
    were drawn for another sheet.
    """
    request = m.ScoreSheet(rules=rules_text, players=drawn.player_count, entries=drawn.entries)
    result = execute_sheet(session, request, drawn.rules, ClauseCounts())
    if protocol_errors := find_protocol_errors(result.violations, result.record):
        return ExampleResult([], protocol_errors)
    violations, states = (
        attach_features(result.violations, result.record),
        parse_states(result.record),
    )
    sheet, rounds, groups = new_sheet(drawn.rules, drawn.player_count), list[RoundEntry](), []
    hand_sizes = sheet.hand_sizes
    for entry_count, (entry, state) in enumerate(zip([None, *drawn.entries], states, strict=False)):
        kind = get_entry_kind(entry) if entry else "start"
        round_index = entry.round_index if isinstance(entry, EditEntry) else len(rounds)
        bids, credits = getattr(entry, "bids", ()), getattr(entry, "credits", ())
        if kind in ("round", "edit") and not state.refused:
            rounds[round_index : round_index + 1] = [RoundEntry(bids, credits)]
        elif kind == "undo" and not state.refused:
            rounds.pop()
        observation = ObservedEntry(
            rules=drawn.rules,
            players=drawn.player_count,
            kind=kind,
            round_index=round_index,
            hand_size=hand_sizes[round_index] if round_index < len(hand_sizes) else None,
            bids=bids,
            credits=credits,
            rounds=tuple(rounds),
            is_last_round_entered=len(rounds) >= len(hand_sizes),
            previous=states[max(entry_count - 1, 0)],
            state=state,
        )
        earlier_violations = [
            detected
            for detected in violations
            if (detected.violation.entry_count or 0) <= entry_count
        ]
        description = f"the state after {entry_count} of its entries"
        groups.append(ObservationGroup(earlier_violations, [observation], description))
        if entry:
            step = apply_entry(sheet, entry)
            if state.refused != bool(step.error):
                break
            sheet = step.after
    return ExampleResult(groups, [])
