"""Checks that the points and totals at the end of a round follow from its credits."""

from operator import sub

from attrs import evolve

from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.transcript import SeatValues
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle import violation_builders
from wizard_rules.kit.oracle.context import OracleContext
from wizard_rules.kit.protocol.messages import Scored
from wizard_rules.rules.scoring import add_by_seat, select_score_clause
from wizard_rules.rules.seats import rotate_to_seat


class RoundScores:
    """The scores in one `scored` message. `bids` contains None for a bid that cannot be scored."""

    def __init__(
        self,
        context: OracleContext,
        bids: SeatValues,
        previous_totals: SeatValues | None,
        message: Scored,
    ) -> None:
        self._context = context
        self._bids = bids
        self._previous_totals = previous_totals
        self._message = message
        self._rules = context.rules
        self.credits: SeatValues | None = message.credits
        self.points: SeatValues | None = message.points
        if message.points is None and message.totals is not None and previous_totals is not None:
            self.points = tuple(map(sub, message.totals, previous_totals, strict=False))

    def _list_scorable_seats(self) -> list[int]:
        return [seat for seat, bid in enumerate(self._bids) if bid is not None and self.points]

    def _find_mismatched_seats(self, credits: SeatValues) -> list[int]:
        """Return the seats whose points differ from the score of their bid and `credits`."""
        points = self.points or ()
        return [
            seat
            for seat in self._list_scorable_seats()
            if points[seat] != self._rules.score(self._bids[seat], credits[seat])
        ]

    def is_consistent_with(self, credits: SeatValues) -> bool:
        """Return whether `credits` match the reported credits or, without those, the points."""
        return (
            not self._find_mismatched_seats(credits)
            if self.credits is None
            else self.credits == credits
        )

    def infer_credits(self, tracked_credits: SeatValues, max_credits: int) -> SeatValues | None:
        """Return the credits nearest to `tracked_credits` that yield the reported points.

        Return None if some seat's points need more than `max_credits` or are impossible.
        """
        inferred_credits, points = list(tracked_credits), self.points or ()
        for seat in self._find_mismatched_seats(tracked_credits):
            candidates = [
                candidate
                for candidate in range(max_credits + 1)
                if self._rules.score(self._bids[seat], candidate) == points[seat]
            ]
            if not candidates:
                return None
            inferred_credits[seat] = min(
                (abs(candidate - tracked_credits[seat]), candidate) for candidate in candidates
            )[1]
        return tuple(inferred_credits)

    def has_scored_correctly_before(self, credits: SeatValues) -> bool:
        """Return whether the engine once scored each mismatched outcome of `credits` correctly."""
        correct_outcomes = self._context.counts.observed_behavior.correctly_scored_outcomes
        return all(
            (self._bids[seat], credits[seat]) in correct_outcomes
            for seat in self._find_mismatched_seats(credits)
        )

    def build_points_violation(self, credits: SeatValues) -> Violation:
        """Return the violation for the first seat whose points do not follow from `credits`."""
        seats, points = self._find_mismatched_seats(credits), self.points or ()
        first_seat = seats[0]
        violation = violation_builders.build_score_violation(
            self._rules, self._bids[first_seat], credits[first_seat], points[first_seat], first_seat
        )
        if self._message.points is not None:
            return violation
        # Only totals were reported, so the fault may be in the addition. That is certain if the
        # engine has scored these outcomes correctly before, or added every seat's points twice.
        expected_points = (
            list(map(self._rules.score, self._bids, credits, strict=False))
            if None not in self._bids
            else []
        )
        is_added_twice = (
            add_by_seat(expected_points, expected_points) == self.points
            and len({seat_points > 0 for seat_points in expected_points}) > 1
        )
        totals = self._previous_totals or (), self._message.totals or ()
        violation = violation_builders.update_mismatch(violation, inferred_from_totals=totals)
        if self._has_rotated_bids(credits):
            return evolve(violation, unlikely_clauses=("score.totals",))
        if is_added_twice or self.has_scored_correctly_before(credits):
            return evolve(
                violation,
                candidate_clauses=("score.totals",),
                unlikely_clauses=violation.candidate_clauses,
            )
        return evolve(violation, unlikely_clauses=("score.totals",), is_ambiguous=True)

    def _has_rotated_bids(self, credits: SeatValues) -> bool:
        """Return whether the points are those of `credits` with the bids rotated among seats."""
        return None not in self._bids and any(
            tuple(map(self._rules.score, rotate_to_seat(offset, self._bids), credits, strict=False))
            == self.points
            for offset in range(1, len(self._bids))
        )

    def check_points(self, credits: SeatValues) -> None:
        """Check the reported points against the bids and `credits`."""
        context, mismatched_seats = self._context, self._find_mismatched_seats(credits)
        outcomes = {seat: (self._bids[seat], credits[seat]) for seat in self._list_scorable_seats()}
        if outcomes:
            context.count_clauses(
                *sorted({select_score_clause(*outcome) for outcome in outcomes.values()}),
                topic="score",
            )
        if mismatched_seats:
            context.record_violation(self.build_points_violation(credits))
        context.counts.observed_behavior.correctly_scored_outcomes.update(
            outcomes[seat] for seat in outcomes if seat not in mismatched_seats
        )

    def check_totals(self) -> None:
        """Check that the reported totals are the previous totals plus the reported points."""
        message = self._message
        if message.totals is None or self._previous_totals is None:
            return
        self._context.count_clauses("score.totals", topic="score")
        if message.points and message.totals != (
            expected_totals := add_by_seat(self._previous_totals, self.points or ())
        ):
            mismatch = mm.TotalsMismatch(
                self._previous_totals, message.points, expected_totals, message.totals
            )
            self._context.record_mismatch("score.totals", mismatch)

    def compute_totals(self, credits: SeatValues | None) -> SeatValues | None:
        """Return the reported totals, or else compute them from the points or from `credits`."""
        points: SeatValues | None = self._message.points
        if points is None and credits is not None:
            points = tuple(map(self._rules.score, self._bids, credits, strict=False))
        computed_totals = (
            add_by_seat(self._previous_totals, points) if self._previous_totals and points else None
        )
        return self._message.totals or computed_totals
