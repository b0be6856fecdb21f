"""Locates and describes the wrong cells of a score sheet file."""

from collections.abc import Sequence

from wizard_rules.kit.model.report import SheetCell
from wizard_rules.kit.model.sheet_cells import CellViolation
from wizard_rules.kit.protocol.sheet_files.games import ParsedGame

_MAX_LISTED_VALUE_COUNT = 2
"""More consecutive values than this are written as a range."""


def locate_cell(game: ParsedGame, violation: CellViolation) -> tuple[int, SheetCell]:
    """Return the line number and the report fields of `violation` in `game`."""
    parsed_round = game.rounds[violation.round_index]
    row = parsed_round.rows[violation.seat]
    assert row

    def convert_value(value: int) -> int | str:
        return game.player_names[value] if violation.field == "dealer" else value

    return row.line_number, SheetCell(
        game=game.name,
        round=parsed_round.number,
        player=None if violation.is_about_round else game.player_names[violation.seat],
        field=violation.field,
        expected=tuple(map(convert_value, violation.expected)),
        actual=convert_value(violation.actual),
    )


def _format_alternatives(values: Sequence[int | str]) -> str:
    numbers = [value for value in values if isinstance(value, int)]
    if len(numbers) > _MAX_LISTED_VALUE_COUNT and numbers == [*range(numbers[0], numbers[-1] + 1)]:
        return f"from {numbers[0]} to {numbers[-1]}"
    return " or ".join(filter(None, [", ".join(map(str, values[:-1])), str(values[-1])]))


def format_cell_summary(cell: SheetCell) -> str:
    """Return the sentence that states the actual and the expected value of `cell`."""
    if not cell.expected:
        return f"The bids add up to {cell.actual}, and the rules forbid the last of them."
    expected = _format_alternatives(cell.expected)
    if cell.player is not None:
        verb = "are" if cell.field in ("points", "tricks") else "is"
        return f"{cell.player}'s {cell.field} {verb} {cell.actual} and must be {expected}."
    match cell.field:
        case "tricks":
            return f"The tricks add up to {cell.actual} and must add up to {expected}."
        case "round":
            return f"The sheet has a round {cell.actual} and must end after round {expected}."
    subject = {"size": "hand size", "player": "number of players"}.get(cell.field, cell.field)
    return f"The {subject} is {cell.actual} and must be {expected}."


def format_cell_location(cell: SheetCell) -> str:
    """Return the game, the round and the player of `cell`."""
    player_text = "" if cell.player is None else f", player {cell.player}"
    return f"game {cell.game}, round {cell.round}{player_text}"
