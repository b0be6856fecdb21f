"""Tests strays, each interlude and `shows` once, and diagnoses their common errors."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from attrs import frozen

from wizard_rules.kit.doctor.conversation import CheckedRequest, Problem
from wizard_rules.kit.execution.probes import ProbeSource, list_possible_strays
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.mismatch_text import format_move
from wizard_rules.kit.model.transcript import InjectionPoint
from wizard_rules.kit.oracle.probes import is_repeated_question
from wizard_rules.kit.oracle.request import Oracle
from wizard_rules.kit.protocol import messages as m

_STRAY_SUGGESTION = (
    "In place of an answer, the kit may send a move by any seat and of any kind. Hand it to the "
    "engine as that seat's. If the engine rejects it, ignores it or has no such move, send "
    "`refused` and ask again. `drive` does this, given the engine's `refusals` or its `state`."
)
_INTERLUDE_SUGGESTION = (
    "In place of an answer, the kit may send an interlude. Do it, and ask the same question again. "
    "`drive` does this, given its `interludes`."
)
_ENGINE_FAILURE_SUGGESTION = " If the engine's own code failed, go on to `wizard-rules check`."


@frozen
class Trial:
    """A test of one capability, in a request that has already been executed without it."""

    diagnose: Callable[[CheckedRequest], Problem | None]
    probes: ProbeSource | None = None
    should_show: bool = False


def iter_trials(session: Session) -> Iterator[Trial]:
    """Yield a trial for strays, each interlude and `shows`, where `session` declares them."""
    if "strays" in session.capabilities:
        yield Trial(_diagnose_strays, _inject_at_first_bid(_choose_stray_per_kind))
    for name in session.interludes:
        yield Trial(_diagnose_interlude, _inject_at_first_bid(partial(_build_interlude, name)))
    if "shows" in session.capabilities:
        yield Trial(_diagnose_shown, should_show=True)


def _inject_at_first_bid(
    choose_probes: Callable[[Oracle, m.Ask], list[m.ProbeMessage]],
) -> ProbeSource:
    """Return a probe source that calls `choose_probes` once, at the first bid question."""
    pending_choosers = [choose_probes]

    def get_probes(oracle: Oracle, question: m.Ask, _: InjectionPoint) -> list[m.ProbeMessage]:
        return (
            pending_choosers.pop()(oracle, question)
            if pending_choosers and type(question) is m.AskBid
            else []
        )

    return get_probes


def _build_interlude(name: str, *_: object) -> list[m.ProbeMessage]:
    return [m.Interlude(name, 0)]


def _choose_stray_per_kind(oracle: Oracle, question: m.Ask) -> list[m.ProbeMessage]:
    """Return one stray of each move kind that is possible before `question` is answered."""
    strays = list_possible_strays(oracle, question).items()
    moves_by_kind = {kind: m.SeatMove(seat, kind, values[0]) for (seat, kind), values in strays}
    return [moves_by_kind[kind] for kind in ("trump", "card", "bid") if kind in moves_by_kind]


def _iter_probe_exchanges(record: m.Record) -> Iterator[tuple[Any, Any, m.Message]]:
    """Yield each probe in `record` between the preceding question and the next engine message."""
    messages = [message for message in record if not isinstance(message, m.Shown)]
    for question, probe, next_message in zip(messages, messages[1:], messages[2:], strict=False):
        if type(probe) in m.PROBE_TYPES:
            yield question, probe, next_message


def _diagnose_strays(checked_request: CheckedRequest) -> Problem | None:
    """Return a problem if the adapter mishandled a stray in `checked_request`."""
    for question, move, next_message in _iter_probe_exchanges(checked_request.record):
        stray_text = f"{format_move(move)}, out of turn,"
        if isinstance(next_message, m.Error):
            summary = f"`strays` is declared, but the request fails when {stray_text} is sent."
            return Problem(
                summary, _STRAY_SUGGESTION + _ENGINE_FAILURE_SUGGESTION, next_message.message or ""
            )
        if is_repeated_question(next_message, question):
            return Problem(
                f"`strays` is declared, but {stray_text} gets no `refused`.", _STRAY_SUGGESTION
            )
        if isinstance(next_message, m.Refused) and "Stray(" in (next_message.reason or ""):
            summary = "A stray is handed to the engine as if it were the answer."
            return Problem(summary, _STRAY_SUGGESTION, next_message.reason or "")
    return None


def _diagnose_interlude(checked_request: CheckedRequest) -> Problem | None:
    """Return a problem if the adapter mishandled an interlude in `checked_request`."""
    for _, interlude, next_message in _iter_probe_exchanges(checked_request.record):
        subject = f"The interlude `{interlude.name}`"
        if isinstance(next_message, m.Error):
            return Problem(
                f"{subject} fails.",
                _INTERLUDE_SUGGESTION + _ENGINE_FAILURE_SUGGESTION,
                next_message.message or "",
            )
        if isinstance(next_message, m.Refused):
            return Problem(f"{subject} is taken for an answer, and refused.", _INTERLUDE_SUGGESTION)
        if isinstance(next_message, m.Dealt):
            return Problem(
                f"{subject} makes the adapter send `dealt` again.",
                "What the engine repeats for a player who comes back goes only to `shown`.",
            )
    return None


def _diagnose_shown(checked_request: CheckedRequest) -> Problem | None:
    """Return a problem if `checked_request` has an error, or no `shown` for some seat."""
    request = checked_request.record[0]
    assert isinstance(request, m.PlayGame)
    seats = {shown.seat for shown in checked_request.list_messages(m.Shown)}
    if errors := checked_request.list_messages(m.Error):
        suggestion = "Give `shown` plain data: dictionaries, lists, strings and numbers."
        return Problem("The request fails when it has `show`.", suggestion, errors[0].message or "")
    if seats == set(range(request.players)):
        return None
    recipient_text = f"is sent for the seats {sorted(seats)}" if seats else "is never sent"
    return Problem(
        f"`shows` is declared, but `shown` {recipient_text}.",
        "When the request has `show`, send it with all that the engine gives to each player. "
        f"Seats are 0 to {request.players - 1}.",
    )
