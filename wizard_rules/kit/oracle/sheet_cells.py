"""Checks the cells of a game from a score sheet file.

One mistake is one violation. A wrong value may be a typing error in one cell, or may have been
carried into later cells, so those are accepted if they follow from either the wrong or the
correct value.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from attrs import evolve

from wizard_rules import RuleSet
from wizard_rules.errors import RuleError
from wizard_rules.kit.model.sheet_cells import CellViolation, CheckedGame
from wizard_rules.kit.protocol.sheet_files.games import ParsedGame, ParsedRound
from wizard_rules.kit.protocol.sheet_files.rows import SheetRow
from wizard_rules.rules import sheets
from wizard_rules.rules.dealing import calculate_max_hand_size
from wizard_rules.rules.scoring import select_score_clause
from wizard_rules.rules.seats import get_left_seat, rotate_to_seat

_MAX_CANDIDATE_COUNT = 8
"""Bounds a seat's accepted totals, which double with each wrong round that states no total."""

_find_highest_bid = lru_cache(maxsize=1024)(sheets.find_highest_sheet_bid)


def check_sheet_game(game: ParsedGame, rules: RuleSet, test_counts: Counter[str]) -> CheckedGame:
    """Check `game` under `rules`, and count each tested clause in `test_counts`.

    The clauses are those of the base variant, before house rules replace them.
    """
    player_count = len(game.player_names)
    test_counts["sheet.players"] += 1
    try:
        hand_sizes = sheets.new_sheet(rules, player_count).hand_sizes
    except RuleError as error:
        player_counts = sheets.list_sheet_player_counts(rules)
        violation = CellViolation(error.clause, "player", 0, 0, player_count, player_counts, True)
        unknown_totals = ((None,) * player_count,) * len(game.rounds)
        return CheckedGame(game, rules, (violation,), unknown_totals, is_finished=True)
    checker = _GameChecker(rules, player_count, hand_sizes, test_counts)
    expected_totals = tuple(map(checker.check_round, game.rounds))
    is_finished = len(game.rounds) >= len(hand_sizes) and all(
        row and (row.tricks, row.points, row.total) != (None, None, None)
        for row in game.rounds[len(hand_sizes) - 1].rows
    )
    test_counts["game.end"] += is_finished
    return CheckedGame(game, rules, tuple(checker.violations), expected_totals, is_finished)


class _GameChecker:
    """The state that is carried from each round of one game to the next."""

    def __init__(
        self,
        rules: RuleSet,
        player_count: int,
        hand_sizes: Sequence[int],
        test_counts: Counter[str],
    ) -> None:
        self._rules, self._player_count = rules, player_count
        self._hand_sizes, self._test_counts = hand_sizes, test_counts
        self.violations: list[CellViolation] = []
        self._round_index = -1
        self._is_off_schedule = False
        self._accepted_dealers: list[int] = []
        """The seats that may have dealt the latest round, with the sheet's own value first."""
        self._accepted_totals: list[tuple[int, ...]] = [(0,)] * player_count
        """For each seat, the totals from which the next round may continue, in the same order."""
        self._expected_totals: list[int | None] = [0] * player_count

    def _add_violation(
        self, clause: str, field: str, seat: int, actual: int, expected: Sequence[int], **rest: Any
    ) -> None:
        self.violations.append(
            CellViolation(clause, field, self._round_index, seat, actual, tuple(expected), **rest)
        )

    def check_round(self, parsed_round: ParsedRound) -> tuple[int | None, ...]:
        """Check the next round, and return the totals that the rules give after it."""
        self._round_index += 1
        rows = list(parsed_round.rows)
        dealer = self._check_dealer(parsed_round.dealers)
        if (hand_size := self._check_size(parsed_round)) is not None:
            rows = self._check_tricks(self._check_bids(rows, hand_size, dealer), hand_size)
        for seat, row in enumerate(rows):
            if row and (row.tricks is not None or row.bid is None or _has_any_score(rows)):
                self._check_score(seat, row)
            else:
                self._expected_totals[seat] = None
        return tuple(self._expected_totals)

    def _check_size(self, parsed_round: ParsedRound) -> int | None:
        """Check the round's place in the schedule, and return its hand size if that is known."""
        rows = {seat: row for seat, row in enumerate(parsed_round.rows) if row}
        sizes = {seat: row.size for seat, row in rows.items() if row.size is not None}
        if (excess_count := self._round_index - len(self._hand_sizes)) >= 0:
            if excess_count == 0:
                number = parsed_round.number
                self._add_violation(
                    "game.end", "round", min(rows), number, [number - 1], is_about_round=True
                )
            return None
        expected_size = self._hand_sizes[self._round_index]
        self._test_counts["game.schedule"] += bool(sizes)
        wrong_seats = [seat for seat, size in sizes.items() if size != expected_size]
        was_off_schedule, self._is_off_schedule = self._is_off_schedule, False
        if not wrong_seats:
            return expected_size
        size = sizes[wrong_seats[0]]
        trick_count = sum(row.tricks or 0 for row in rows.values())
        self._is_off_schedule = len(wrong_seats) == len(sizes) and trick_count != expected_size
        if not (was_off_schedule and self._is_off_schedule):
            self._add_violation(
                "game.schedule", "size", wrong_seats[0], size, [expected_size], is_about_round=True
            )
        if not self._is_off_schedule:
            return expected_size
        return size if 0 < size <= calculate_max_hand_size(self._player_count) else None

    def _check_dealer(self, dealers: Sequence[int | None]) -> int | None:
        """Check the dealer that each row names, and return the dealer if that is certain."""
        accepted = [get_left_seat(seat, self._player_count) for seat in self._accepted_dealers]
        named = {seat: dealer for seat, dealer in enumerate(dealers) if dealer is not None}
        if named:
            self._test_counts["deal.passes-left"] += bool(accepted)
            values = list(named.values())
            is_possible = [dealer in accepted for dealer in values]
            if True in is_possible:
                accepted = [values[is_possible.index(True)]]
            accepted = accepted or [max(values, key=values.count)]
            if wrong_seats := [seat for seat, dealer in named.items() if dealer not in accepted]:
                seat = wrong_seats[0]
                self._add_violation(
                    "deal.passes-left",
                    "dealer",
                    seat,
                    named[seat],
                    accepted[:1],
                    is_about_round=True,
                )
                accepted = [named[seat], accepted[-1]]
        self._accepted_dealers = accepted
        return accepted[0] if len(accepted) == 1 else None

    def _check_bids(
        self, rows: list[SheetRow | None], hand_size: int, dealer: int | None
    ) -> list[SheetRow | None]:
        """Check the bids of `rows`, and return `rows` without the bids that are out of range."""
        rules, rows = self._rules, list(rows)
        range_clause = rules.variant.clause_selectors.bid_range_clause
        bid_range = range(_find_highest_bid(rules, self._player_count, hand_size) + 1)
        bids = []
        for seat, row in enumerate(rows):
            if row and row.bid is not None:
                if row.bid in bid_range:
                    bids.append(row.bid)
                else:
                    self._add_violation(range_clause, "bid", seat, row.bid, bid_range)
                    rows[seat] = row._replace(bid=None)
        self._test_counts[range_clause] += len(bids)
        if len(bids) == self._player_count:
            self._test_counts["bid.total"] += 1
            totals = [accepted[0] if accepted else 0 for accepted in self._accepted_totals]
            if not _are_bids_legal(rules, hand_size, bids, totals, dealer):
                self._add_forbidden_bid(bids, bid_range, hand_size, totals, dealer)
        return rows

    def _add_forbidden_bid(
        self,
        bids: list[int],
        bid_range: range,
        hand_size: int,
        totals: list[int],
        dealer: int | None,
    ) -> None:
        """Add the violation for `bids`, at the last bidder whose bid alone can make them legal."""
        seats = range(self._player_count)
        first_bidder = self._rules.first_to_bid(dealer or 0, self._player_count)
        operands = (("sum of the bids", sum(bids)), ("hand size", hand_size))
        for seat in reversed(rotate_to_seat(first_bidder, seats) if dealer is not None else ()):
            if legal_bids := [
                bid
                for bid in bid_range
                if _are_bids_legal(
                    self._rules, hand_size, [*bids[:seat], bid, *bids[seat + 1 :]], totals, dealer
                )
            ]:
                self._add_violation(
                    "bid.total", "bid", seat, bids[seat], legal_bids, operands=operands
                )
                return
        self._add_violation(
            "bid.total", "bid", 0, sum(bids), (), is_about_round=True, operands=operands[1:]
        )

    def _check_tricks(self, rows: list[SheetRow | None], hand_size: int) -> list[SheetRow | None]:
        """Check the tricks of `rows`, and return `rows` with a mistyped count corrected."""
        complete_rows = [row for row in rows if row and row.tricks is not None]
        if len(complete_rows) < len(rows):
            return rows
        tricks = [row.tricks or 0 for row in complete_rows]
        rules, has_bomb = self._rules, any(row.bomb for row in complete_rows)
        if has_bomb:  # then the round is short, and not merely allowed to be
            rules = evolve(rules, bomb="no")
        trick_count = hand_size - has_bomb
        self._test_counts["sheet.trick-count"] += 1
        try:
            sheets.check_credits(rules, trick_count, tricks)
        except RuleError as error:
            clause = error.clause
        else:
            return rows
        operands = (("hand size", hand_size), *[("taken by the Bomb", 1)] * has_bomb)
        for seat, row in enumerate(complete_rows):
            corrected_row = row._replace(tricks=trick_count - sum(tricks) + tricks[seat])
            if (
                (corrected_row.tricks or 0) >= 0
                and self._is_score_consistent(seat, corrected_row)
                and not self._is_score_consistent(seat, row)
            ):
                expected = [corrected_row.tricks or 0]
                self._add_violation(
                    clause, "tricks", seat, tricks[seat], expected, operands=operands
                )
                return [*rows[:seat], corrected_row, *rows[seat + 1 :]]
        if min(tricks) < 0:
            seat, expected_range = tricks.index(min(tricks)), range(trick_count + 1)
            self._add_violation(clause, "tricks", seat, min(tricks), expected_range)
        else:
            trick_counts = sheets.list_trick_counts(rules, trick_count)
            self._add_violation(
                clause,
                "tricks",
                0,
                sum(tricks),
                trick_counts,
                is_about_round=True,
                operands=operands,
            )
        return rows

    def _calculate_points(self, row: SheetRow) -> list[tuple[int, int]]:
        """Return each bid that `row` may be scored on with its points, or none if unknown."""
        if row.bid is None or row.tricks is None:
            return []
        bids = [row.bid + change for change in row.cloud or (0,)]
        return [(bid, self._rules.score(bid, row.tricks)) for bid in bids if bid >= 0] or [
            (row.bid, self._rules.score(row.bid, row.tricks))
        ]

    def _is_score_consistent(self, seat: int, row: SheetRow) -> bool:
        """Return whether `row` states points, or else a total, that its bid and tricks give."""
        return any(
            row.points == points
            if row.points is not None
            else row.total is not None and row.total - points in self._accepted_totals[seat]
            for _, points in self._calculate_points(row)
        )

    def _check_score(self, seat: int, row: SheetRow) -> None:
        """Check the points and the total of `row`."""
        scores = self._calculate_points(row)
        if len(scores) > 1:
            scores = [
                (bid, points)
                for bid, points in scores
                if self._is_score_consistent(seat, row._replace(bid=bid, cloud=()))
            ] or scores
        accepted_points = list(dict.fromkeys(points for _, points in scores))
        score_clause = None
        operands: tuple[tuple[str, int], ...] = ()
        if scores and row.tricks is not None:
            bid = scores[0][0]
            score_clause = select_score_clause(bid, row.tricks)
            bid_label = "bid" if bid == row.bid else "bid after the Cloud"
            operands = ((bid_label, bid), ("tricks won", row.tricks))
            self._test_counts[score_clause] += row.points is not None or (
                row.total is not None and bool(self._accepted_totals[seat])
            )
        if row.points is not None and row.points not in accepted_points:
            if score_clause:
                self._add_violation(
                    score_clause, "points", seat, row.points, accepted_points, operands=operands
                )
            accepted_points.append(row.points)

        previous_totals, expected_total = self._accepted_totals[seat], self._expected_totals[seat]
        totals = [total + points for total in previous_totals for points in accepted_points]
        expected_total = self._expected_totals[seat] = (
            expected_total + accepted_points[0]
            if expected_total is not None and accepted_points
            else None
        )
        if row.total is not None:
            self._test_counts["score.totals"] += bool(totals)
            if totals and row.total not in totals:
                is_inferred = row.points is None
                self._add_violation(
                    "score.totals",
                    "total",
                    seat,
                    row.total,
                    totals[:1],
                    operands=(
                        ("previous total", previous_totals[0]),
                        *(operands if is_inferred else ()),
                        ("points", accepted_points[0]),
                    ),
                    alternative_clause=score_clause if is_inferred else None,
                )
            else:
                totals = []
            totals.insert(0, row.total)
        if expected_total is not None:
            totals = [*totals[: _MAX_CANDIDATE_COUNT - 1], expected_total]
        self._accepted_totals[seat] = tuple(dict.fromkeys(totals))[:_MAX_CANDIDATE_COUNT]


def _has_any_score(rows: Sequence[SheetRow | None]) -> bool:
    """Return whether the round of `rows` has been scored, as opposed to only bid."""
    return any(row and row.points for row in rows)


def _are_bids_legal(
    rules: RuleSet, hand_size: int, bids: Sequence[int], totals: Sequence[int], dealer: int | None
) -> bool:
    try:
        sheets.check_bids(rules, hand_size, bids, totals, dealer)
    except RuleError:
        return False
    return True
