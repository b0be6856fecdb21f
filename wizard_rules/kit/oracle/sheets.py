"""Checks a score keeper's answer to `score_sheet` against the rules.

Checking continues after incorrect points or an incorrect dealer, relative to the reported values,
so that one fault does not hide another. It stops once the score keeper's rounds may differ from
those of the rules, and at the first violation that a correction or a probe may have caused.
"""

from typing import Any

from attrs import evolve

from wizard_rules import RuleSet
from wizard_rules.errors import RuleError
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model import sheet_mismatches as sm
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.sheet_states import (
    SheetStep,
    apply_entry,
    get_nearest_hand_size,
    get_round_index,
)
from wizard_rules.kit.model.violations import REQUEST_ABORTING_CLAUSES, TableState, Violation
from wizard_rules.kit.oracle.context import OracleContext
from wizard_rules.kit.oracle.round_scores import RoundScores
from wizard_rules.kit.oracle.schedule import check_winners
from wizard_rules.kit.oracle.sheet_attribution import is_rescoring_violation, select_entry_clause
from wizard_rules.kit.oracle.sheet_records import parse_sheet_reply
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.sheet_entries import (
    EditEntry,
    InterludeEntry,
    RoundEntry,
    SheetEntry,
    SheetState,
)
from wizard_rules.rules.seats import PLAYER_COUNTS, get_left_seat
from wizard_rules.rules.sheets import Sheet, new_sheet
from wizard_rules.rules.variant import ClauseIds

_QUESTION_TYPE = m.get_type_name(m.ScoreSheet)


def check_sheet(
    record: m.Record, rules: RuleSet, counts: ClauseCounts, can_refuse: bool = True
) -> tuple[list[Violation], bool]:
    """Return the violations in the sheet `record`, and whether checking stopped early.

    Checks are added to `counts`. `can_refuse` means that the score keeper validates its entries.
    """
    request, reply = record
    assert isinstance(request, m.ScoreSheet)
    context = OracleContext(rules, counts, message_index=1)
    if isinstance(states := parse_sheet_reply(request, reply), Violation):
        context.record_violation(states)
        return context.violations, True
    counts.count_clauses(*sorted(REQUEST_ABORTING_CLAUSES))
    try:
        sheet = new_sheet(rules, request.players)
    except RuleError as error:  # only under other rules than those of the request
        context.record_mismatch(error.clause, sm.StateMismatch("refused", True, False))
        return context.violations, True
    oracle = _SheetOracle(context, sheet, states[0], can_refuse)
    for entry_count, (entry, state) in enumerate(
        zip([None, *request.entries], states, strict=True)
    ):
        oracle.check_state(entry, state, entry_count)
        if context.is_desynchronized:
            break
    return context.violations, context.is_desynchronized


class _SheetOracle:
    """Checks the states of one answer in order."""

    def __init__(
        self, context: OracleContext, sheet: Sheet, initial_state: SheetState, can_refuse: bool
    ) -> None:
        self._context, self._rules, self._can_refuse = context, context.rules, can_refuse
        self._sheet, self._state = sheet, initial_state
        """The sheet that the rules give so far, and the last reported state."""
        self._dealers: dict[int, int | None] = {}
        """The reported dealer, by round index."""
        self._has_only_rounds = True
        """Whether every entry so far was an accepted round."""

    def check_state(self, entry: SheetEntry | None, state: SheetState, entry_count: int) -> None:
        """Check `state`, which follows `entry`, or is the initial state if `entry` is None."""
        context, sheet = self._context, self._sheet
        first_index, has_only_rounds = len(context.violations), self._has_only_rounds
        if not self._has_valid_lengths(state):
            pass
        elif entry is None:
            self._check_field(("score.totals",), "totals", sheet.totals, state.totals)
            self._check_next_round(state)
        else:
            self._check_entry(self._apply_entry(entry, state), state)
        self._state = state
        if violations := context.violations[first_index:]:
            round_context = build_round_context(sheet, entry)
            context.is_desynchronized |= not has_only_rounds
            context.violations[first_index:] = [
                evolve(violation, table_state=round_context, entry_count=entry_count)
                for violation in violations[: None if has_only_rounds else 1]
            ]

    def _has_valid_lengths(self, state: SheetState) -> bool:
        """Return whether the lists in `state` have one value for each seat, or else stop."""
        player_count = self._sheet.player_count
        for field_name, values in (("totals", state.totals), ("points", state.points or None)):
            if values is not None and len(values) != player_count:
                self._context.record_and_desynchronize(
                    "protocol.message",
                    mm.LengthMismatch(
                        _QUESTION_TYPE, field_name, "seats", player_count, len(values)
                    ),
                )
                return False
        return True

    def _apply_entry(self, entry: SheetEntry, state: SheetState) -> SheetStep:
        """Return the step of `entry`, for the dealer that best explains the reported `state`.

        Whether a bid is legal can depend on the dealer, which a score keeper need not report.
        """
        sheet = self._sheet
        round_index = get_round_index(sheet, entry)
        dealer = self._dealers.get(round_index)
        for possible_dealer in range(sheet.player_count) if dealer is None else [dealer]:
            first_dealer = (possible_dealer - round_index) % sheet.player_count
            step = apply_entry(evolve(sheet, first_dealer=first_dealer), entry)
            if (step.error is not None) == state.refused:
                break
        return step

    def _check_entry(self, step: SheetStep, state: SheetState) -> None:
        """Check that `step` is refused if and only if it is illegal, and then check `state`."""
        entry = step.entry
        self._has_only_rounds &= select_entry_clause(entry, state.refused) is None
        if isinstance(entry, InterludeEntry):
            self._check_unchanged(entry, state)
        elif step.error:
            self._check_illegal_entry(step, step.error, state)
        elif not state.refused:
            self._count_acceptance(step)
            self._sheet = step.after
            if isinstance(entry, RoundEntry):
                self._check_round(entry, state)
            else:
                self._check_correction(entry, state)
        elif step.before.is_over:  # a finished game may be closed to corrections
            self._check_unchanged(entry, state)
            self._context.is_desynchronized = True
        elif step.after.totals == step.before.totals or (
            self._list_scoring_clauses() and (isinstance(entry, EditEntry) or state.size is None)
        ):
            # The entry may have been accepted without a change, which an adapter calls a refusal.
            self._context.is_desynchronized = True
        else:
            self._record_refusal(step, sm.RefusedEntry(entry, _get_hand_size(step)), state)

    def _record_refusal(
        self, step: SheetStep, mismatch: sm.RefusedEntry, state: SheetState
    ) -> None:
        """Record that `state` refuses the legal entry of `step`, and stop checking."""
        self._count_acceptance(step)
        is_last_round = step.after.is_over and isinstance(step.entry, RoundEntry)
        clauses = (*["game.end"] * is_last_round, *self._list_acceptance_clauses(step))
        # Without `size`, a round for which no total changes looks like a refused one.
        unlikely_clauses = ("score.totals", "score.missed") if state.size is None else ()
        self._context.record_violation(
            Violation(
                clauses,
                mismatch,
                unlikely_clauses=unlikely_clauses,
                is_ambiguous=bool(unlikely_clauses),
            )
        )
        self._context.is_desynchronized = True

    def _count_acceptance(self, step: SheetStep) -> None:
        """Count the legal entry of `step` under the topic of `RefusedEntry`."""
        self._context.count_clauses(*self._list_acceptance_clauses(step), topic="bids")

    def _list_acceptance_clauses(self, step: SheetStep) -> ClauseIds:
        """Return the clauses under which the entry of `step` is legal, the narrowest first."""
        entry = step.entry
        if not isinstance(entry, RoundEntry | EditEntry):
            return ("sheet.edit",)
        return (
            *["sheet.edit"] * isinstance(entry, EditEntry),
            *["bid.total"] * (sum(entry.bids) == _get_hand_size(step)),
            self._rules.variant.clause_selectors.bid_range_clause,
            "sheet.trick-count",
        )

    def _check_illegal_entry(self, step: SheetStep, error: RuleError, state: SheetState) -> None:
        context = self._context
        if not (state.refused or self._can_refuse):
            context.is_desynchronized = True  # the rules do not define the state from here on
            return
        context.count_clauses(error.clause)
        if error.clause == "bid.total":
            context.count_clauses("bid.limit-from")
        if state.refused:
            self._check_unchanged(step.entry, state)
        else:
            context.record_and_desynchronize(
                error.clause, sm.AcceptedEntry(step.entry, _get_hand_size(step), error.reason)
            )

    def _check_unchanged(self, entry: SheetEntry, state: SheetState) -> None:
        """Check that the interlude or refused `entry` leaves the state as it was."""
        previous_values = self._select_relevant_fields(self._state)
        self._check_effect(entry, state, previous_values)

    def _select_relevant_fields(self, state: SheetState) -> dict[str, Any]:
        """Return the fields of `state` that have a meaning for the current sheet, by name."""
        names = ["totals", "over", *["points"] * bool(self._sheet.results)]
        names += ["winners"] if self._sheet.is_over else ["size", "dealer", "first_bidder"]
        fields = {name: getattr(state, name) for name in names}
        if fields.get("winners"):
            fields["winners"] = tuple(sorted(fields["winners"], key=str))
        if not (fields.get("points") and None not in fields["points"]):
            fields.pop("points", None)
        return fields

    def _check_effect(
        self, entry: SheetEntry, state: SheetState, expected_values: dict[str, Any]
    ) -> None:
        """Check that `state`, which follows the probe or correction `entry`, has those values."""
        context, clause = self._context, select_entry_clause(entry, state.refused)
        assert clause
        context.count_clauses(clause)
        for name, actual in self._select_relevant_fields(state).items():
            expected = expected_values.get(name)
            if None not in (expected, actual) and expected != actual:
                inner = sm.StateMismatch(name, expected, actual)
                is_refused = clause == "protocol.refusal"
                probe = m.Interlude(entry.name) if isinstance(entry, InterludeEntry) else None
                violation = Violation(
                    (clause,), sm.AfterEntry(inner, entry, is_refused), probe=probe
                )
                context.record_violation(self._add_scoring_candidates(violation))
                context.is_desynchronized = True
                return

    def _list_scoring_clauses(self) -> ClauseIds:
        """Return the clauses to which the incorrect scores so far can be attributed."""
        violations = (earlier for earlier in self._context.violations if earlier.topic == "score")
        return tuple(
            dict.fromkeys(
                clause for earlier in violations for clause in earlier.attributable_clauses
            )
        )

    def _add_scoring_candidates(self, violation: Violation) -> Violation:
        """Return `violation` as ambiguous if an earlier scoring fault may explain it."""
        if is_rescoring_violation(violation) and (clauses := self._list_scoring_clauses()):
            return evolve(violation, unlikely_clauses=clauses, is_ambiguous=True)
        return violation

    def _check_correction(self, entry: SheetEntry, state: SheetState) -> None:
        """Check that `state`, which follows an edit or an undo, is that of the corrected sheet."""
        sheet = self._sheet
        expected_values = {
            "totals": sheet.totals,
            "points": sheet.results[-1].points if sheet.results else None,
            "over": sheet.is_over,
            "size": sheet.size,
            "dealer": self._dealers.get(len(sheet.results)),
        }
        self._check_effect(entry, state, expected_values)
        if sheet.is_over:
            self._check_winners(state)
        else:
            self._check_first_bidder(state)

    def _check_round(self, entry: RoundEntry, state: SheetState) -> None:
        """Check the scores in `state`, which follows the legal round `entry`, and the schedule."""
        points: Any = state.points if state.points and None not in state.points else None
        message = m.Scored(entry.credits, points, state.totals)
        scores = RoundScores(self._context, entry.bids, self._state.totals, message)
        scores.check_points(entry.credits)
        scores.check_totals()
        self._check_next_round(state)

    def _check_field(
        self, clauses: ClauseIds, field_name: str, expected: object, actual: object
    ) -> None:
        """Check that the reported value `actual` of `field_name` is `expected`, or else stop."""
        if actual != expected:
            self._context.record_and_desynchronize(
                clauses, sm.StateMismatch(field_name, expected, actual)
            )

    def _check_next_round(self, state: SheetState) -> None:
        """Check the end of the game in `state`, and then its winners or its next round."""
        context, sheet = self._context, self._sheet
        round_count, expected_count = len(sheet.results), len(sheet.hand_sizes)
        is_nonstandard = sheet.player_count not in PLAYER_COUNTS
        ruling = ["sheet.players"] * (
            is_nonstandard and "house.hand_sizes" not in self._rules.variant.house_rules
        )
        if state.over is not None and (state.over or sheet.is_over):
            context.count_clauses("game.end", *ruling)
            if state.over != sheet.is_over:
                actual_count = round_count if state.over else round_count + 1
                context.record_and_desynchronize(
                    ("game.end", *ruling),
                    mm.RoundCountMismatch(sheet.player_count, expected_count, actual_count),
                )
        if sheet.size is None:
            self._check_winners(state)
            return
        if state.size is not None:
            context.count_clauses("game.schedule")
            if state.size != sheet.size:
                context.record_and_desynchronize(
                    "game.schedule",
                    mm.HandSizeMismatch(sheet.size, state.size, round_count + 1),  # type: ignore[arg-type]
                )
        self._check_dealer(state)
        self._check_first_bidder(state)

    def _find_dealer(self, state: SheetState) -> int | None:
        """Return the dealer that `state` reports, or that its first bidder implies, or None."""
        seats = range(self._sheet.player_count)
        for field_name in ("dealer", "first_bidder"):
            if (seat := getattr(state, field_name)) is not None and seat not in seats:
                self._context.record_and_desynchronize(
                    "protocol.message",
                    mm.SeatOutOfRange(_QUESTION_TYPE, field_name, seat, len(seats)),
                )
                return None
        if state.dealer is not None or state.first_bidder is None:
            return None if state.dealer is None else int(state.dealer)
        dealers = [
            seat
            for seat in seats
            if self._rules.first_to_bid(seat, len(seats)) == state.first_bidder
        ]
        return dealers[0] if len(dealers) == 1 else None

    def _check_dealer(self, state: SheetState) -> None:
        round_index = len(self._sheet.results)
        dealer = self._dealers[round_index] = self._find_dealer(state)
        previous_dealer = self._dealers.get(round_index - 1)
        if dealer is not None and previous_dealer is not None:
            self._context.count_clauses("deal.passes-left")
            if dealer != (expected := get_left_seat(previous_dealer, self._sheet.player_count)):
                self._context.record_mismatch(
                    "deal.passes-left", mm.DealerMismatch(expected, dealer, previous_dealer)
                )

    def _check_first_bidder(self, state: SheetState) -> None:
        dealer = self._dealers.get(len(self._sheet.results))
        if dealer is None or state.dealer is None or state.first_bidder is None:
            return
        clause = self._rules.variant.clause_selectors.first_bidder_clause
        self._context.count_clauses(clause)
        expected = self._rules.first_to_bid(dealer, self._sheet.player_count)
        if state.first_bidder != expected:
            actual: Any = state.first_bidder
            self._context.record_mismatch(
                clause, mm.BidderMismatch(expected, actual, mm.TurnOrigin(dealer, "deal"))
            )

    def _check_winners(self, state: SheetState) -> None:
        """Check the winners in `state` against its totals, and check any tie-break."""
        if state.winners is None or not check_winners(self._context, state.winners, state.totals):
            return
        histories = [
            [(result.bids[seat], result.credits[seat]) for result in self._sheet.results]
            for seat in range(self._sheet.player_count)
        ]
        for winner in state.winners:
            assert winner is not None
            identical_seats = tuple(
                seat
                for seat, history in enumerate(histories)
                if history == histories[int(winner)]
                and state.totals[seat] == state.totals[int(winner)]
            )
            if not set(identical_seats) <= set(state.winners):
                self._context.record_mismatch(
                    ("game.tie", "game.winner"),
                    sm.SeparatedTie(state.totals, identical_seats, state.winners),
                )
                return


def build_round_context(sheet: Sheet, entry: SheetEntry | None) -> TableState:
    """Return the players, and the hand size of the round nearest to that of `entry` on `sheet`."""
    return TableState(
        sheet.player_count,
        get_nearest_hand_size(sheet, get_round_index(sheet, entry)),
        turned=None,
        trump=None,
        is_turned_card_known=False,
        is_trump_determined=False,
    )


def _get_hand_size(step: SheetStep) -> int | None:
    """Return the hand size of the round that `step` enters or edits, or None if there is none."""
    round_index, hand_sizes = get_round_index(step.before, step.entry), step.before.hand_sizes
    return hand_sizes[round_index] if round_index in range(len(hand_sizes)) else None
