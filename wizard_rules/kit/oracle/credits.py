"""Checks the credits of each trick, inferring them from the round's scores where necessary.

An engine may omit the result of a trick. An incorrect result is then observable only in the next
leader, in the round's credits, or in the round's points.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import compress

from attrs import evolve

from wizard_rules import RuleSet
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.transcript import (
    FinishedTrick,
    RoundLog,
    SeatValues,
    build_winner_credits,
)
from wizard_rules.kit.model.violations import TableState, Violation
from wizard_rules.kit.oracle import violation_builders
from wizard_rules.kit.oracle.context import OracleContext
from wizard_rules.kit.oracle.round_scores import RoundScores
from wizard_rules.rules.scoring import add_by_seat
from wizard_rules.rules.seats import rotate_to_seat
from wizard_rules.rules.variant import ClauseIds

_SCORING_CLAUSES = ("score.exact", "score.missed", "score.totals")
_MAX_CREDITS_PER_TRICK = 2
"""The upper bound per trick and seat of the search that infers credits from points."""


def _sum_credits(credits_by_trick: Iterable[SeatValues]) -> SeatValues:
    return reduce(add_by_seat, credits_by_trick)


class TrickChecker:
    """Checks the credits of a round's tricks against `trick` messages and the next leaders."""

    def __init__(self, context: OracleContext, log: RoundLog) -> None:
        self._context, self._log = context, log

    def count_trick_clauses(self, trick: FinishedTrick) -> None:
        """Count the clauses that decide `trick`, whose result the engine has revealed."""
        context, round_state, cards = self._context, self._log.game.round, trick.cards
        # A trick that starts and ends with the same card, such as a Jester, is always counted.
        if not context.counts.should_count_moves and cards[0] is not cards[-1]:
            return
        context.count_clauses(
            *violation_builders.list_trick_clauses(
                round_state.rules, cards, round_state.trump, round_state.turned
            ),
            topic="trick",
        )
        if (
            trick.reported_credits or trick.is_next_lead_observed
        ) and trick.observed_credits == trick.expected_credits:
            for winning_card in compress(cards, trick.order_by_position(trick.expected_credits)):
                lower_cards = (
                    card
                    for card in cards
                    if card.suit == winning_card.suit and card.rank < winning_card.rank
                )
                context.counts.observed_behavior.correctly_ranked_pairs.update(
                    frozenset((winning_card, card)) for card in lower_cards
                )

    def build_credits_violation(
        self, trick: FinishedTrick, actual_credits: SeatValues
    ) -> Violation:
        """Return the violation of an engine that gives `trick` the `actual_credits` by seat."""
        context, table_state = self._context, self._build_table_state(trick)
        return violation_builders.build_trick_violation(
            context.rules,
            table_state,
            trick.order_by_position(actual_credits),
            context.is_trump_reported,
        )

    def _build_table_state(self, trick: FinishedTrick) -> TableState:
        leader = trick.seats[0]
        return TableState.from_round_log(self._log, trick.cards, trick.trick_index, leader)

    def _build_lead_error(self, trick: FinishedTrick, leader: int) -> Violation:
        """Return the violation of an engine that lets `leader`, not the winner of `trick`, lead."""
        winner = (trick.reported_credits or trick.expected_credits).index(1)
        mismatch = mm.LeaderMismatch(winner, leader, trick.cards)
        return Violation(
            ("play.winner-leads",), mismatch, table_state=self._build_table_state(trick)
        )

    def check_leader(self, seat: int) -> None:
        """Check that `seat`, which is asked to lead, won the previous trick."""
        context = self._context
        last_trick = self._log.tricks[-1]
        is_expected_leader = seat == self._log.game.seat
        context.count_clauses("play.winner-leads")
        last_trick.is_next_lead_observed = True
        if last_trick.reported_credits is None:
            if not is_expected_leader and not context.is_desynchronized:
                last_trick.unexpected_leader = last_trick.unexpected_leader or (
                    seat,
                    context.message_index,
                )
            self.count_trick_clauses(last_trick)
        elif (
            not is_expected_leader
            and not last_trick.expected_credits[seat]
            and violation_builders.has_single_winner(last_trick.reported_credits)
        ):
            context.record_violation(self._build_lead_error(last_trick, seat))

    def _build_leader_violation(
        self, trick: FinishedTrick, is_lead_error_consistent: bool, is_winner_error_consistent: bool
    ) -> Violation:
        """Return the violation for the unexpected leader after the unreported `trick`.

        `is_lead_error_consistent` and `is_winner_error_consistent` state whether the round's scores
        are consistent with an incorrect leader and with an incorrect winner, respectively.
        """
        assert trick.unexpected_leader
        winner_error = self.build_credits_violation(trick, trick.observed_credits)
        lead_error = self._build_lead_error(trick, trick.unexpected_leader[0])
        if is_lead_error_consistent != is_winner_error_consistent:
            return lead_error if is_lead_error_consistent else winner_error
        primary_error, secondary_error = (
            (lead_error, winner_error) if is_lead_error_consistent else (winner_error, lead_error)
        )
        return evolve(
            violation_builders.update_mismatch(lead_error, may_be_trick_result=True),
            candidate_clauses=(
                *primary_error.candidate_clauses,
                *secondary_error.candidate_clauses,
                "trick.one-winner",
            ),
            is_ambiguous=True,
        )

    def _record_leader_violations(
        self,
        is_lead_error_consistent: bool = False,
        is_winner_error_consistent: bool = False,
        *,
        is_unconditional: bool = False,
    ) -> None:
        """Record a violation for each unreported trick after which an unexpected seat led."""
        for trick in self._log.tricks:
            if trick.unexpected_leader:
                violation = self._build_leader_violation(
                    trick, is_lead_error_consistent, is_winner_error_consistent
                )
                _, message_index = trick.unexpected_leader
                self._context.record_violation(
                    violation, message_index, is_unconditional=is_unconditional
                )

    def abort_round(self) -> None:
        """Record the unexpected leaders of a round that will not be scored."""
        self._record_leader_violations(is_unconditional=True)


class CreditsChecker(TrickChecker):
    """Checks a round's credits against the scores in its `scored` message."""

    def __init__(self, context: OracleContext, log: RoundLog, scores: RoundScores) -> None:
        super().__init__(context, log)
        self._round_state, self._tricks, self._scores = log.game.round, log.tricks, scores
        self._has_one_winner = context.rules.variant.one_winner
        self._unobserved_tricks = [
            trick
            for trick in log.tricks
            if trick.reported_credits is None and not trick.is_next_lead_observed
        ]

    def check_credits(self) -> SeatValues | None:
        """Check the round's credits, and return the engine's apparent credits if known."""
        context, scores, tricks = self._context, self._scores, self._tricks
        tracked_credits = self._log.game.credits
        if scores.credits is not None or scores.points is not None:
            context.count_clauses("score.credits")
            for trick in self._unobserved_tricks:
                self.count_trick_clauses(trick)
        tricks_with_unexpected_leader = [trick for trick in tricks if trick.unexpected_leader]
        if not tricks_with_unexpected_leader and scores.is_consistent_with(tracked_credits):
            return tracked_credits

        consistent_credits = next(
            filter(
                scores.is_consistent_with,
                (tracked_credits, _sum_credits(trick.expected_credits for trick in tricks)),
            ),
            None,
        )
        # Incorrect points for two seats can resemble a trick credited to the other seat.
        can_infer_winners = (
            tricks_with_unexpected_leader
            or len(tricks) == 1
            or self._can_infer_credits(tracked_credits)
        )
        inferred_credits = self._infer_credits_from_leaders() if can_infer_winners else None
        self._record_leader_violations(bool(consistent_credits), bool(inferred_credits))
        if consistent_credits:
            return consistent_credits
        if inferred_credits:
            if inferred_credits[-1] != tricks[-1].expected_credits:
                self._record_last_trick_violation(inferred_credits[-1])
            return _sum_credits(inferred_credits)
        return (
            scores.credits
            if tricks_with_unexpected_leader
            else self._check_miscount(tracked_credits)
        )

    def _can_infer_credits(self, tracked_credits: SeatValues) -> bool:
        """Return whether the scores reliably reveal the engine's credits.

        Points that differ from those of `tracked_credits` do so only if the engine has scored the
        same outcomes correctly before.
        """
        return self._scores.credits is not None or self._scores.has_scored_correctly_before(
            tracked_credits
        )

    def _infer_credits_from_leaders(self) -> list[SeatValues] | None:
        """Return credits by trick that are consistent with the scores, or None.

        Each trick is credited to the seat that led the next one, and the last trick to any seat.
        """
        if not (self._has_one_winner and self._unobserved_tricks):
            return None
        *earlier_credits, last_credits = (trick.observed_credits for trick in self._tricks)
        player_count = len(last_credits)
        alternatives = (build_winner_credits(seat, player_count) for seat in range(player_count))
        for candidate_credits in (last_credits, *alternatives):
            credits_by_trick = [*earlier_credits, candidate_credits]
            if self._scores.is_consistent_with(_sum_credits(credits_by_trick)):
                return credits_by_trick
        return None

    def _record_last_trick_violation(self, actual_credits: SeatValues) -> None:
        """Record that the scores imply the incorrect `actual_credits` for the last trick."""
        violation = self.build_credits_violation(self._tricks[-1], actual_credits)
        if self._scores.credits is None:
            violation = violation_builders.update_mismatch(
                violation, inferred_from_points=self._scores.points or ()
            )
            violation = evolve(violation, unlikely_clauses=_SCORING_CLAUSES)
        if len(self._tricks) > 1:
            candidate_clauses = violation_builders.deduplicate_clauses(
                *violation.candidate_clauses, *self._list_unobserved_clauses()
            )
            violation = evolve(violation, candidate_clauses=candidate_clauses, is_ambiguous=True)
        self._context.record_violation(violation)

    def _check_miscount(self, tracked_credits: SeatValues) -> SeatValues | None:
        """Record that the scores contradict `tracked_credits`, if other credits explain them.

        Return the engine's apparent credits, or None if they cannot be known.
        """
        scores = self._scores
        actual_credits = scores.credits or scores.infer_credits(
            tracked_credits, _MAX_CREDITS_PER_TRICK * self._round_state.size
        )
        if actual_credits is None:
            return tracked_credits  # no number of credits yields these points
        if not self._can_infer_credits(tracked_credits):
            violation = violation_builders.update_mismatch(
                scores.build_points_violation(tracked_credits), may_be_miscounted=True
            )
            clauses = violation_builders.deduplicate_clauses(
                *violation.candidate_clauses, *self._list_unobserved_clauses()
            )
            self._context.record_violation(
                evolve(violation, candidate_clauses=clauses, is_ambiguous=True)
            )
            return None
        if self._unobserved_tricks and len(self._tricks) == 1 and min(actual_credits) >= 0:
            self._record_last_trick_violation(actual_credits)
            return actual_credits
        is_inferred = scores.credits is None
        points = (scores.points or ()) if is_inferred else None
        self._context.record_violation(
            Violation(
                self._list_unobserved_clauses(),
                mm.RoundCreditsMismatch(
                    tracked_credits, actual_credits, points, bool(self._unobserved_tricks)
                ),
                unlikely_clauses=_SCORING_CLAUSES if is_inferred else (),
                is_ambiguous=is_inferred or bool(self._unobserved_tricks),
            )
        )
        return actual_credits

    def _list_unobserved_clauses(self) -> ClauseIds:
        """Return the clauses that may have been violated unobserved, the general ones first."""
        round_state, unobserved_tricks = self._round_state, self._unobserved_tricks
        alternative_clauses = (
            violation_builders.find_consistent_option_clauses(
                round_state.rules, self._is_consistent_under
            )
            if unobserved_tricks
            else ()
        )
        general_clauses = (round_state.rules.variant.clause_selectors.credits_clause,) * bool(
            unobserved_tricks and not self._has_one_winner
        )
        clauses_by_trick = (
            violation_builders.list_trick_clauses(
                round_state.rules, trick.cards, round_state.trump, round_state.turned
            )
            for trick in unobserved_tricks
        )
        return violation_builders.deduplicate_clauses(
            *alternative_clauses, *general_clauses, "score.credits", *sum(clauses_by_trick, ())
        )

    def _is_consistent_under(self, rules: RuleSet) -> bool:
        """Return whether the scores are consistent with deciding unreported tricks by `rules`."""

        def compute_credits(trick: FinishedTrick) -> SeatValues:
            credits_by_position = rules.trick_credits(
                trick.cards, self._round_state.trump, self._round_state.turned
            )
            return trick.reported_credits or rotate_to_seat(-trick.seats[0], credits_by_position)

        return self._scores.is_consistent_with(_sum_credits(map(compute_credits, self._tricks)))
