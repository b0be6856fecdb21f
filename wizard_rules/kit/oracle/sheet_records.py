"""Reads the record of a `score_sheet` request: its states, its rounds and its end."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.kit.model import sheet_mismatches as sm
from wizard_rules.kit.model.sheet_states import iter_steps
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.answers import parse_answer
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.sheet_entries import RoundEntry, SheetState
from wizard_rules.rules.sheets import new_sheet


def parse_sheet_reply(
    request: m.ScoreSheet, reply: m.Message
) -> tuple[SheetState, ...] | Violation:
    """Return the states in `reply` to `request`, or the violation that makes `reply` unusable."""
    states: tuple[SheetState, ...] | Violation = parse_answer(request, reply)
    if isinstance(states, Violation) or len(states) == len(request.entries) + 1:
        return states
    mismatch = sm.StateCountMismatch(len(request.entries), len(states))
    return Violation(("protocol.message",), mismatch)


def parse_states(record: m.Record) -> tuple[SheetState, ...]:
    """Return the states in the answer of the sheet `record`, or none if it has no valid answer."""
    states = parse_sheet_reply(record[0], record[-1]) if isinstance(record[0], m.ScoreSheet) else ()
    return () if isinstance(states, Violation) else states


def truncate_sheet_record(record: m.Record, entry_count: int | None) -> m.Record:
    """Return the sheet `record` with only its first `entry_count` entries, unless that is None."""
    request, answer = record[0], record[-1]
    if entry_count is None or not isinstance(request, m.ScoreSheet):
        return record
    assert isinstance(answer, m.Answer)
    return [
        replace(request, entries=request.entries[:entry_count]),
        m.Answer(answer.value[: entry_count + 1]),
    ]


def iter_entered_rounds(request: m.ScoreSheet, rules: RuleSet) -> Iterator[tuple[int, RoundEntry]]:
    """Yield the hand size and the entry of each round in `request` that is legal under `rules`."""
    for step in iter_steps(new_sheet(rules, request.players), request.entries):
        if isinstance(step.entry, RoundEntry) and step.before.size and not step.error:
            yield step.before.size, step.entry


def _list_round_states(record: m.Record) -> Sequence[SheetState]:
    """Return the states of the sheet `record` up to its first entry that is no accepted round."""
    request, states = record[0], parse_states(record)
    if not (isinstance(request, m.ScoreSheet) and states):
        return ()
    pairs = zip(request.entries, states[1:], strict=True)
    accepted = takewhile(
        lambda pair: isinstance(pair[0], RoundEntry) and not pair[1].refused, pairs
    )
    return [states[0], *(state for _, state in accepted)]


def find_final_state(record: m.Record, rules: RuleSet) -> SheetState | None:
    """Return the state after the last round, if the sheet `record` starts with a complete game."""
    request = record[0]
    assert isinstance(request, m.ScoreSheet)
    final_states = _list_round_states(record)[len(rules.hand_sizes(request.players)) :]
    return final_states[0] if final_states and final_states[0].totals else None


def find_reported_game_length(record: m.Record) -> tuple[int, int] | None:
    """Return the number of rounds after which a sheet `record` reports `over`, and its players."""
    for round_count, state in enumerate(_list_round_states(record)):
        if state.over and isinstance(request := record[0], m.ScoreSheet):
            return round_count, request.players
    return None
