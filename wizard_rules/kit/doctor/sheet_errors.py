"""Builds the doctor's requests for a score keeper, and diagnoses the errors of its adapter."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from random import Random

from wizard_rules import RuleSet
from wizard_rules.kit.doctor.conversation import CheckedRequest, Problem
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.generation.sheet_rounds import draw_round, extend_sheet
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model import sheet_mismatches as sm
from wizard_rules.kit.oracle.sheet_records import parse_states
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.sheet_entries import (
    EditEntry,
    InterludeEntry,
    RoundEntry,
    SheetEntry,
    SheetState,
    UndoEntry,
)
from wizard_rules.rules.sheets import new_sheet, truncate_sheet

_ILLEGAL_COUNT = 99
"""A bid and a trick count above every hand size."""
_BENEFITS_BY_STATE_FIELD = {
    "size": "the schedule, which a pass requires",
    "over": "the end of the game, which a pass requires",
    "winners": "the winners and ties, which a pass requires",
    "points": "a round's score, apart from the totals",
    "dealer": "that the deal passes left",
    "first_bidder": "who bids first",
}
_BENEFITS_BY_CAPABILITY = {
    "refuse": "that impossible bids and tricks are rejected, and change nothing",
    "edit": "that correcting an earlier round corrects the totals",
    "undo": "that removing the last round restores the state",
}


def iter_sample_sheets(session: Session, rules: RuleSet, rules_text: str) -> Iterator[m.ScoreSheet]:
    """Yield a sheet of two rounds, one for each declared kind of entry, and a complete game."""
    rng, player_count = Random(1), min(session.player_counts or session.hello.players)
    empty_sheet = new_sheet(rules, player_count)
    game = extend_sheet(empty_sheet, len(empty_sheet.hand_sizes), rng)
    rounds: list[SheetEntry] = [RoundEntry(result.bids, result.credits) for result in game.results]
    final_entries: list[SheetEntry] = []
    if "refuse" in session.capabilities:
        final_entries.append(RoundEntry(*[(_ILLEGAL_COUNT,) * player_count] * 2))
    if "edit" in session.capabilities and rounds:
        variants = (draw_round(truncate_sheet(game, 0), rng) for _ in range(player_count))
        if variant := next((entry for entry in variants if entry and entry != rounds[0]), None):
            final_entries.append(EditEntry(0, variant.bids, variant.credits))
    if "undo" in session.capabilities:
        final_entries.append(UndoEntry())
    final_entries += map(InterludeEntry, session.interludes)
    for entries in (rounds[:2], *([*rounds[:2], entry] for entry in final_entries), rounds):
        yield m.ScoreSheet(rules=rules_text, players=player_count, entries=tuple(entries))


def diagnose_sheet_error(checked_request: CheckedRequest) -> Problem | None:
    """Return the adapter error that is specific to the sheet in `checked_request`, if any."""
    request, reply = checked_request.record[0], checked_request.record[-1]
    if not isinstance(request, m.ScoreSheet):
        return None
    states = parse_states(checked_request.record)
    if states and isinstance(reply, m.Answer) and (problem := _diagnose_field_names(reply.value)):
        return problem
    for violation in checked_request.violations:
        match violation.mismatch.root:
            case mm.SeatOutOfRange():
                return _build_seat_problem(violation.summary, request.players)
            case mm.WinnerMismatch(_, expected, actual) if actual and {*actual} <= {
                seat + 1 for seat in expected
            }:
                return _build_seat_problem(violation.summary, request.players)
            case sm.StateCountMismatch() | mm.MalformedAnswer() | mm.LengthMismatch():
                return Problem(
                    violation.summary,
                    "Answer with a list of states: one at the start and one after each entry. "
                    "Each has `totals`, a list of numbers by seat. The helper's sheet driver "
                    "builds that list.",
                )
            case mm.HandSizeMismatch(expected, actual, 1) if actual == expected - 1:
                return Problem(
                    violation.summary, "`size` is the hand size of the round to come, from 1."
                )
            case mm.EngineError() if _is_illegal_sample(request.entries):
                return Problem(
                    f"`refuse` is declared, but an illegal round fails. {violation.summary}",
                    "If that is how the score keeper rejects an entry, list the error's class in "
                    "`refusals`. If it does not validate entries, do not declare `refuse`.",
                    violation.log,
                )
            case sm.AcceptedEntry():
                return Problem(
                    f"`refuse` is declared, but a round with {_ILLEGAL_COUNT} tricks is accepted.",
                    "Call the score keeper's own validation, and return false when it fails. If "
                    "it does not validate entries, do not declare `refuse`.",
                )
    return None


def _is_illegal_sample(entries: Sequence[SheetEntry]) -> bool:
    return any(_ILLEGAL_COUNT in getattr(entry, "bids", ()) for entry in entries)


def _build_seat_problem(summary: str, player_count: int) -> Problem:
    return Problem(
        f"Seats are off by one. {summary}",
        f"Seats are 0 to {player_count - 1}. Convert every dealer, first bidder and winner.",
    )


def _diagnose_field_names(raw_states: Sequence[dict[str, object]]) -> Problem | None:
    """Return a problem if a field of `raw_states` is a misspelling of one that is absent."""
    names = {name for state in raw_states for name in state}
    absent_names = set(SheetState.__struct_fields__) - names
    for name in sorted(names - set(SheetState.__struct_fields__)):
        for intended_name in get_close_matches(name.lower(), absent_names, 1):
            return Problem(
                f"The kit does not look for `{name}` in a state.", f"Call it `{intended_name}`."
            )
    return None


def suggest_sheet_additions(
    capabilities: Sequence[str], interludes: Sequence[str], requests: Sequence[CheckedRequest]
) -> dict[str, str]:
    """Map each state field or capability that a score keeper could add to what it would check."""
    states = [state for request in requests for state in parse_states(request.record)]
    suggestions = {
        f"`{name}` in the state": benefit
        for name, benefit in _BENEFITS_BY_STATE_FIELD.items()
        if all(getattr(state, name) is None for state in states)
    }
    suggestions |= {
        f"`{name}`": benefit
        for name, benefit in _BENEFITS_BY_CAPABILITY.items()
        if name not in capabilities
    }
    if not interludes:
        suggestions["interludes"] = "that saving and reloading changes nothing"
    return suggestions
