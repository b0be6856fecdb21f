"""Derives the position in the game of probes and failures, which do not specify one."""

from attrs import evolve

from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.transcript import InjectionPoint, RoundLog, SeatValues
from wizard_rules.kit.model.violations import TableState, Violation
from wizard_rules.kit.protocol import messages as m


def locate_injection_point(question: m.Ask | None, log: RoundLog) -> InjectionPoint:
    """Return the injection point of `question` in `log`. A server's log may have no question."""
    if isinstance(question, (m.AskBid, m.AskCard)):
        trick_index = log.size - len(log.game.hands[question.seat])
        return InjectionPoint(m.get_type_name(question), question.seat, trick_index)
    stage = "trick" if log.tricks else "dealt"
    return InjectionPoint(stage, log.compute_current_state().seat, max(len(log.tricks) - 1, 0))


def add_table_context(failure: Violation, state: TableState) -> Violation:
    """Return `failure` with `state`, including its trick and the hand of the seat to move."""
    mismatch = mm.DuringRound(failure.mismatch, state.trick, state.seat, state.hand)
    return evolve(failure, mismatch=mismatch, table_state=state)


def add_previous_round_context(
    failure: Violation, rounds: list[RoundLog], totals: SeatValues | None
) -> Violation:
    """Return `failure` with the last of `rounds` if it follows a probe, or else with `totals`."""
    if failure.probe:
        log, round_state = rounds[-1], rounds[-1].game.round
        state = TableState(
            log.players,
            log.size,
            round_state.turned,
            round_state.trump,
            is_turned_card_known=log.is_turned_card_known,
        )
        return evolve(failure, table_state=state)
    if totals:
        return evolve(failure, mismatch=mm.BetweenRounds(failure.mismatch, len(rounds), totals))
    return failure
