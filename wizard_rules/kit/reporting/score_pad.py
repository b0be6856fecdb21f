"""Lays out a game of a score sheet file as a score pad and a chart, for score_pad.html."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from wizard_rules.kit.model.report import Finding, SheetCell
from wizard_rules.kit.model.sheet_cell_text import format_cell_summary, locate_cell
from wizard_rules.kit.model.sheet_cells import CheckedGame
from wizard_rules.kit.protocol.sheet_files.columns import NUMERIC_FIELDS
from wizard_rules.kit.protocol.sheet_files.games import ParsedRound
from wizard_rules.kit.protocol.sheet_files.rows import SheetRow

CHART_WIDTH, CHART_HEIGHT = 520, 220
"""The size of the chart's plot area, in SVG units."""
_MAX_TICK_COUNT = 7
"""The approximate number of labels on the axis of totals."""
_MAX_ROUND_LABEL_COUNT = 20
"""The labels that fit on the axis of rounds. A three-player game has this many rounds."""

FindingKey = tuple[str | None, int | None, SheetCell | None]
"""The file, line and cell of a finding."""


class Mark(NamedTuple):
    """The explanation of a wrong cell."""

    summary: str
    expected: int | str | None
    """The correct value of the cell, if there is exactly one."""
    finding_number: int | None
    """The position of the finding in the report, or None if the report only counts it."""


class Cell(NamedTuple):
    """A cell of the score pad."""

    field: str
    text: str
    mark: Mark | None
    is_anchor: bool = True
    """Whether the finding links to this cell, which may be one of several that share `mark`."""


class Point(NamedTuple):
    """A total in the chart."""

    x: float
    y: float
    label: str
    is_wrong: bool


class Chart(NamedTuple):
    """The running totals of a game, in SVG coordinates."""

    points_by_seat: list[list[Point]]
    round_ticks: list[tuple[float, int]]
    total_ticks: list[tuple[float, int]]


class ScorePad(NamedTuple):
    """Everything that the page shows of one game."""

    title: str
    wrong_value_count: int
    player_names: Sequence[str]
    round_fields: list[str]
    player_fields: list[str]
    rows: list[list[Cell]]
    chart: Chart | None


def assign_finding_numbers(findings: Sequence[Finding]) -> dict[FindingKey, int]:
    """Return the position of each of `findings`, counted from 1."""
    return {
        (finding.file, finding.line, finding.cell): number
        for number, finding in enumerate(findings, 1)
    }


def build_score_pad(
    file_name: str, checked_game: CheckedGame, finding_numbers: Mapping[FindingKey, int]
) -> ScorePad:
    """Return the pad of `checked_game`, whose wrong cells link to their `finding_numbers`."""
    game = checked_game.game
    marks: dict[tuple[int, int | None, str], Mark] = {}
    for violation in checked_game.violations:
        line_number, cell = locate_cell(game, violation)
        is_sum = violation.is_about_round and violation.field in NUMERIC_FIELDS
        is_correctable = len(cell.expected) == 1 and not is_sum and cell.field != "round"
        seat = None if violation.is_about_round else violation.seat
        marks[violation.round_index, seat, "round" if cell.field == "player" else cell.field] = (
            Mark(
                format_cell_summary(cell),
                cell.expected[0] if is_correctable else None,
                finding_numbers.get((file_name, line_number, cell)),
            )
        )

    def has_values(field: str) -> bool:
        rows = (row for parsed_round in game.rounds for row in parsed_round.rows)
        return any(_format_value(row, field) for row in rows)

    round_fields = ["round", *filter(has_values, ["size", "dealer", "bomb"])]
    player_fields = list(filter(has_values, NUMERIC_FIELDS))

    def iter_cells(round_index: int, parsed_round: ParsedRound) -> Iterator[Cell]:
        for field in round_fields:
            mark = marks.get((round_index, None, field))
            yield Cell(field, _format_round_value(parsed_round, field, game.player_names), mark)
        for seat, row in enumerate(parsed_round.rows):
            for field in player_fields:
                own_mark = marks.get((round_index, seat, field))
                mark = own_mark or marks.get((round_index, None, field))
                yield Cell(field, _format_value(row, field), mark, bool(own_mark) or seat == 0)

    return ScorePad(
        f"{file_name}, line {game.line_number}: game {game.name}",
        len(checked_game.violations),
        game.player_names,
        round_fields,
        player_fields,
        [list(iter_cells(*item)) for item in enumerate(game.rounds)],
        _build_chart(checked_game),
    )


def _format_value(row: SheetRow | None, field: str) -> str:
    if not row or (value := getattr(row, field)) is None or value is False:
        return ""
    if field == "bid" and row.cloud:
        change_text = f"{row.cloud[0]:+}" if len(row.cloud) == 1 else "±1"
        return f"{value}\N{NO-BREAK SPACE}({change_text})"
    return "yes" if value is True else str(value)


def _format_round_value(parsed_round: ParsedRound, field: str, names: Sequence[str]) -> str:
    """Return the distinct values that the rows of `parsed_round` give for `field`."""
    if field == "round":
        return str(parsed_round.number)
    texts = (
        [names[dealer] for dealer in parsed_round.dealers if dealer is not None]
        if field == "dealer"
        else [_format_value(row, field) for row in parsed_round.rows]
    )
    return ", ".join(dict.fromkeys(filter(None, texts)))


def _choose_tick_step(span: int) -> int:
    """Return the smallest of 10, 20, 50, 100 and so on that divides `span` into few ticks."""
    steps = (factor * 10**exponent for exponent in count(1) for factor in (1, 2, 5))
    return int(next(step for step in steps if span < step * _MAX_TICK_COUNT))


def _build_chart(checked_game: CheckedGame) -> Chart | None:
    """Return the chart of the sheet's totals, or of the calculated ones where it has none."""
    game = checked_game.game
    totals = {
        (round_index, seat): total
        for round_index, parsed_round in enumerate(game.rounds)
        for seat, row in enumerate(parsed_round.rows)
        for expected_total in [checked_game.expected_totals[round_index][seat]]
        if row and (total := expected_total if row.total is None else row.total) is not None
    }
    if not totals:
        return None
    lowest, highest = min(0, *totals.values()), max(1, *totals.values())
    step = _choose_tick_step(highest - lowest)
    bottom, top = lowest - lowest % step, highest + -highest % step

    def calculate_x(round_index: int) -> float:
        return round(CHART_WIDTH * (round_index + 1) / len(game.rounds), 1)

    def calculate_y(total: int) -> float:
        return round(CHART_HEIGHT * (top - total) / (top - bottom), 1)

    wrong_scores = {
        (violation.round_index, violation.seat)
        for violation in checked_game.violations
        if violation.field in ("points", "total")
    }
    points_by_seat = [[Point(0, calculate_y(0), "", False)] for _ in game.player_names]
    for (round_index, seat), total in totals.items():
        label = f"{game.player_names[seat]}, round {game.rounds[round_index].number}: {total}"
        is_wrong = (round_index, seat) in wrong_scores
        points_by_seat[seat].append(
            Point(calculate_x(round_index), calculate_y(total), label, is_wrong)
        )
    round_step = -(-len(game.rounds) // _MAX_ROUND_LABEL_COUNT)
    return Chart(
        points_by_seat,
        [
            (calculate_x(index), game.rounds[index].number)
            for index in range(0, len(game.rounds), round_step)
        ],
        [(calculate_y(total), total) for total in range(bottom, top + 1, step)],
    )
