"""Distinguishes adapter errors from engine faults among the oracle's violations."""

from itertools import pairwise

from attrs import evolve

from wizard_rules.kit.doctor.conversation import CheckedRequest, Problem
from wizard_rules.kit.doctor.sheet_errors import diagnose_sheet_error
from wizard_rules.kit.doctor.transport_errors import diagnose_transport_error, find_lost_message
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.deck import DECK

ILLEGAL_BID = 99
"""A bid above every hand size, so that every rule set forbids it."""


def diagnose_play_error(checked_request: CheckedRequest) -> Problem | None:
    """Return the adapter error that causes the violations in `checked_request`.

    Return None if every violation is a fault in the engine's rules.
    """
    if problem := diagnose_sheet_error(checked_request):
        return problem
    if all(violation.entry_count is not None for violation in checked_request.violations):
        return None  # there is no violation, or each is in a state that a score keeper reported
    # An error that is earlier in this sequence also causes the symptoms of the later ones.
    for diagnose in (
        _diagnose_seat_numbering,
        _diagnose_missing_refusal,
        _diagnose_message_order,
        _diagnose_hands,
        _diagnose_kit_deal,
        _diagnose_protocol_failure,
    ):
        if problem := diagnose(checked_request):
            return problem
    return None


def _diagnose_seat_numbering(checked_request: CheckedRequest) -> Problem | None:
    """Return a problem if seats or positions in `checked_request` are off by one."""
    request, *replies = checked_request.record
    if isinstance(request, m.TrickWinner) and replies == [m.Answer(len(request.cards))]:
        return Problem("The winning position is off by one.", "Positions count from 0.")
    if not isinstance(request, m.PlayGame):
        return None
    suggestion = f"Seats are 0 to {request.players - 1}. Convert every seat, dealer and winner."
    for message in replies:
        for field_name in ("dealer", "seat", "winner"):
            if (seat := getattr(message, field_name, None)) in (-1, request.players):
                summary = (
                    f"Seats are off by one: `{m.get_type_name(message)}` has {field_name} {seat}."
                )
                return Problem(summary, suggestion)
    # The last seat may have won no trick, but each winner can be compared with who leads next.
    off_by_one_flags = [
        message.winner == next_message.seat + 1
        for message, next_message in pairwise(replies)
        if isinstance(message, m.TrickTaken) and isinstance(next_message, m.AskCard)
    ]
    if (
        off_by_one_flags
        and all(off_by_one_flags)
        and not checked_request.find_violation("play.winner-leads")
    ):
        return Problem("Seats are off by one: `trick` names the seat after the winner.", suggestion)
    return None


def _diagnose_kit_deal(checked_request: CheckedRequest) -> Problem | None:
    """Return a problem if the engine ignored the `deals` field in `checked_request`."""
    if not (violation := checked_request.find_violation("protocol.kit-deal")):
        return None
    return Problem(
        f"The request's `deals` is not followed. {violation.summary}",
        'When it is "kit", ask `deal` each round and put those cards, by seat, in place of the '
        'shuffle. When it is "engine", do not ask. If the engine cannot take a deal, declare '
        "only `own_deals`.",
        "\n".join(f"{name}: {cards}" for name, cards in violation.detail_rows),
    )


def _diagnose_hands(checked_request: CheckedRequest) -> Problem | None:
    """Return a problem if a `dealt` message in `checked_request` has wrong hand sizes."""
    request = checked_request.record[0]
    hand_size = getattr(request, "size", 1)
    for message in checked_request.record:
        if isinstance(message, m.AskDeal):
            hand_size = message.size
        elif isinstance(message, m.Dealt) and message.hands:
            dealt_sizes = sorted(map(len, message.hands))
            if dealt_sizes[0] < hand_size and (
                checked_request.list_messages(m.AskDeal)
                or not 0 < dealt_sizes[0] == dealt_sizes[-1]
            ):
                return Problem(
                    "`dealt` has hands from which cards are missing.",
                    "Send it before any card is played. If the adapter collects messages to send "
                    "later, copy the hands: the engine removes cards from its own lists.",
                )
            if (
                isinstance(request, m.PlayRound)
                and dealt_sizes[0] == dealt_sizes[-1] != request.size
            ):
                return Problem(
                    f"Hands of {dealt_sizes[0]} are dealt, "
                    f"but the request's `size` is {request.size}.",
                    "Pass `size` on to the engine, and send `dealt` before any card is played.",
                )
    return None


def _diagnose_missing_refusal(checked_request: CheckedRequest) -> Problem | None:
    """Return a problem if the illegal bid in `checked_request` is rejected without `refused`.

    An illegal bid that is accepted is a rule fault, not an adapter error.
    """
    for question, next_message in pairwise(checked_request.record):
        if isinstance(question, m.AskBid) and question.value == ILLEGAL_BID:
            is_asked_again = (
                isinstance(next_message, m.AskBid) and next_message.seat == question.seat
            )
            if is_asked_again or isinstance(next_message, m.Error | m.Done):
                return Problem(
                    f"`refuse` is declared, but a bid of {ILLEGAL_BID} gets no `refused`.",
                    "When the engine rejects an answer, send `refused` and ask again; `drive` "
                    "does that, given its `refusals` or its `state`. If it cannot go on after "
                    "rejecting one, do not declare `refuse`.",
                )
    return None


def _diagnose_message_order(checked_request: CheckedRequest) -> Problem | None:
    """Return a problem if a message in `checked_request` is missing or out of order."""
    if not (order_error := checked_request.order_error):
        return None
    lost_message_problem = (
        None
        if checked_request.is_hosted
        else find_lost_message(checked_request.record, checked_request.log)
    )
    return lost_message_problem or Problem(order_error.summary, order_error.suggestion)


def _diagnose_protocol_failure(checked_request: CheckedRequest) -> Problem | None:
    """Diagnose the first violation of a `protocol.` clause in `checked_request`."""
    violation = checked_request.find_violation("protocol.")
    if violation is None or _is_turn_skipped(violation, checked_request.record):
        return None
    if violation.candidate_clauses[0] == "protocol.sequence":
        return Problem(violation.summary, "Send messages in the order of the protocol's table.")
    messages = [message for message in checked_request.record if not isinstance(message, m.Error)]
    problem = diagnose_transport_error(
        messages,
        violation,
        violation.log or checked_request.log,
        checked_request.is_hosted,
        len(checked_request.hand_sizes),
    )
    if violation.candidate_clauses[0] == "protocol.crash" and (
        scored_round_count := len(checked_request.list_messages(m.Scored))
    ):
        crash_text = _describe_late_crash(checked_request, scored_round_count)
        return evolve(problem, suggestion=f"{problem.suggestion} {crash_text}")
    return problem


def _is_turn_skipped(violation: Violation, record: m.Record) -> bool:
    """Return whether `violation` is a refusal after which `record` moves on to another question.

    Skipping the repeated question is a fault of the engine, not of the adapter.
    """
    return violation.candidate_clauses[0] == "protocol.refusal" and any(
        isinstance(message, m.Refused) and isinstance(next_message, m.AskBid | m.AskCard)
        for message, next_message in pairwise(record)
    )


def _describe_late_crash(checked_request: CheckedRequest, scored_round_count: int) -> str:
    """Describe a crash in `checked_request` after `scored_round_count` scored rounds."""
    remaining_sizes = checked_request.hand_sizes[scored_round_count:]
    timing_text = f"It happened after round {scored_round_count} was scored."
    if remaining_sizes and remaining_sizes[0] * len(
        checked_request.list_messages(m.Dealt)[0].hands
    ) == len(DECK):
        timing_text = "It happened in the last round, where no card is left and `turned` is null."
    return f"{timing_text} If the engine's own code failed, go on to `wizard-rules check`."
