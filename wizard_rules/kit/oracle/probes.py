"""Checks probes: out-of-turn moves (strays) and state-preserving actions (interludes).

The kit sends a probe instead of the answer to a pending question.
"""

from collections.abc import Sequence

from attrs import evolve

from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.transcript import LoggedProbe, RoundLog
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.game import can_move

PROBE_CLAUSES = frozenset({"game.in-turn", "protocol.interlude", "protocol.refusal"})
"""The clauses that probes test."""


def select_probe_clause(probe: m.ProbeMessage) -> str:
    """Return the clause that is violated if `probe` changes the game state."""
    return "protocol.refusal" if isinstance(probe, m.SeatMove) else "protocol.interlude"


def attribute_to_probe(violation: Violation) -> Violation:
    """Return `violation` attributed to its probe, given that it occurs only with that probe."""
    probe, violated_clause = violation.probe, violation.candidate_clauses[0]
    if probe is None or violated_clause in (select_probe_clause(probe), "game.in-turn"):
        return violation
    return evolve(
        violation,
        candidate_clauses=(select_probe_clause(probe), *violation.candidate_clauses),
        mismatch=mm.AfterProbe(violation.mismatch, probe, violated_clause),
        is_ambiguous=False,
    )


def attribute_violations_to_probes(
    violations: Sequence[Violation], control_violations: Sequence[Violation]
) -> list[Violation]:
    """Return `violations`, truncated after the first one that a probe caused.

    A violation is attributed to its probe if its clause is absent from `control_violations`, which
    come from the same scenario without probes.
    """
    control_clauses = {violation.candidate_clauses[0] for violation in control_violations}
    for index, violation in enumerate(violations):
        if violation.probe and violation.candidate_clauses[0] not in control_clauses:
            return [*violations[:index], attribute_to_probe(violation)]
    return list(violations)


def attribute_failure_to_probe(failure: Violation) -> Violation:
    """Return the engine failure `failure` attributed to the probe that directly precedes it."""
    if not isinstance(failure.probe, m.SeatMove):
        return attribute_to_probe(failure)
    return evolve(
        failure,
        candidate_clauses=("protocol.refusal", *failure.candidate_clauses),
        mismatch=mm.OnStray(failure.mismatch, failure.probe),
    )


def is_in_turn(logged_probe: LoggedProbe, round_log: RoundLog | None) -> bool:
    """Return whether `logged_probe` is a move by the seat whose turn it is in `round_log`.

    `round_log` is None while trump is being chosen.
    """
    move, question = logged_probe.message, logged_probe.question
    if not isinstance(move, m.SeatMove) or m.is_blocking_pause(question):
        return False
    if round_log:
        return can_move(round_log.compute_current_state(), move.seat, move.kind)
    return type(question) is m.AskTrump and move.kind == "trump" and move.seat == question.seat


def build_stray_violation(
    stray: LoggedProbe, round_log: RoundLog | None, next_message: m.Message | None
) -> Violation:
    """Return the violation for `stray`, which is followed by `next_message` and not `refused`."""
    move, question = stray.message, stray.question
    assert isinstance(move, m.SeatMove)
    expected_kind, expected_seat = None, None
    if type(question) is m.AskTrump:
        expected_kind, expected_seat = "trump", question.seat
    elif (
        round_log
        and not m.is_blocking_pause(question)
        and (game := round_log.compute_current_state()).moves
    ):
        expected_kind, expected_seat = game.round.stage, game.seat
    is_repeated = question is not None and is_repeated_question(next_message, question)
    mismatch = mm.AcceptedStray(move, expected_kind, expected_seat, is_repeated)
    return Violation(("game.in-turn",), mismatch, probe=move)


def can_end_pause(probe: m.ProbeMessage, question: m.Ask) -> bool:
    """Return whether `question` is a pause that `probe` may end, as a rejoin skips an animation."""
    return type(probe) is m.Interlude and type(question) is m.Pause and not question.blocking


def is_repeated_question(message: object, question: m.Ask) -> bool:
    """Return whether `message` has the same type and seat as `question`."""
    seats = (getattr(entry, "seat", None) for entry in (message, question))
    return type(message) is type(question) and len(set(seats)) == 1


def build_repeat_violation(
    message: m.Message, question: m.Ask, probe: m.ProbeMessage | None
) -> Violation:
    """Return the violation for `message`, which came where `question` had to be asked again.

    `probe` is the message that the kit sent instead of an answer, or None if an answer was refused.
    """
    mismatch = mm.QuestionNotRepeated(
        expected_type=m.get_type_name(question),
        expected_seat=getattr(question, "seat", None),
        actual_type=m.get_type_name(message),
        actual_seat=getattr(message, "seat", None),
        follows_refused_answer=probe is None,
    )
    if probe is None:
        return Violation(("protocol.refusal",), mismatch)
    return attribute_to_probe(Violation(("protocol.sequence",), mismatch, probe=probe))
