"""Converts the text cells of a score sheet to values."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from wizard_rules.errors import WizardError
from wizard_rules.kit.protocol.sheet_files.columns import (
    NUMERIC_FIELDS,
    Columns,
    normalize_name,
    quote_cell,
)
from wizard_rules.kit.protocol.sheet_files.tables import Table

_NEGATIVE_PATTERN = re.compile(r"^[-\u2212\u2013]\s*(.+)|^\((.+)\)$|(.+)-$")
"""A negative number with any minus sign, or in an accounting format: `(10)` or `10-`."""
_MAX_MAGNITUDE = 10**9
"""Far above any score, and small enough for a float to represent every integer exactly."""
_THOUSANDS_PATTERN = re.compile(r"^(\D*\d)[.,'\s](\d{3}(?:[.,]0+)?)$")
"""A number from 1,000 to 9,999 with a thousands separator. Only a total can be that large."""
_PLACEHOLDERS = {"", "-", "\u2013", "\u2014", "n/a", "na", "nan", "null", "none"}
"""The texts that spreadsheets and data frames write for an empty cell."""
_TRUE_WORDS = {"x", "yes", "y", "true", "ja", "j", "wahr"}
_FALSE_WORDS = {"no", "n", "false", "nein", "falsch"} | _PLACEHOLDERS
_SUM_LABELS = {"total", "totals", "grandtotal", "summe", "gesamt", "gesamtergebnis"}
"""The normalized labels of a row that a spreadsheet adds to sum up all players."""
_MAX_NAME_LENGTH = 200
"""The length limit of the id or name of a game or player, which bounds the memory of a row."""
_CACHE_SIZE = 1 << 12
"""More than the distinct numbers of a real sheet, so nearly every cell is a cache hit."""


class SheetRow(NamedTuple):
    """One player's round. A value is None, empty or false if its cell is empty or absent."""

    line_number: int
    display_name: str
    game: str
    round: int | None
    player: str
    """The player's id or name, normalized by `normalize_id`."""
    size: int | None
    dealer: str
    bid: int | None
    tricks: int | None
    points: int | None
    total: int | None
    bomb: bool
    cloud: tuple[int, ...]
    """The possible changes of the bid by the Cloud: none, -1, 1, or both for a plain mark."""


def _parse_name(text: str) -> str:
    if len(text) > _MAX_NAME_LENGTH:
        raise WizardError(f"at most {_MAX_NAME_LENGTH} characters long")
    return " ".join(text.split())


def normalize_id(text: str) -> str:
    """Return `text` without letter case or extra spaces, and `3` for a spreadsheet's `3.0`."""
    name = unicodedata.normalize("NFC", _parse_name(text)).casefold()
    return name.removesuffix(".0") if name.removesuffix(".0").isdigit() else name


def _parse_integer(text: str) -> int | None:
    if (text := text.strip()).casefold() in _PLACEHOLDERS:
        return None
    with suppress(ValueError):
        number = float(_NEGATIVE_PATTERN.sub(r"-\1\2\3", _parse_name(text)).replace(",", "."))
        if number.is_integer() and abs(number) < _MAX_MAGNITUDE:
            return int(number)
    raise WizardError("a whole number")


def _parse_total(text: str) -> int | None:
    return _parse_integer(_THOUSANDS_PATTERN.sub(r"\1\2", text.strip()))


def is_mark(text: str) -> bool:
    """Return whether `text` is a word that marks a cell, such as `x` or `true`."""
    return text.strip().casefold() in _TRUE_WORDS


def is_unmarked(text: str) -> bool:
    """Return whether `text` is empty or a word such as `no`."""
    return text.strip().casefold() in _FALSE_WORDS


def _parse_cloud(text: str) -> tuple[int, ...]:
    if is_mark(text) or is_unmarked(text):
        return (-1, 1) * is_mark(text)
    with suppress(WizardError):
        if (change := _parse_integer(text)) in (-1, 0, 1):
            return (change,) if change else ()
    raise WizardError("-1, 0, 1, yes or no")


def _parse_bomb(text: str) -> bool:
    if is_mark(text) or is_unmarked(text):
        return is_mark(text)
    with suppress(WizardError):
        if (bomb_count := _parse_integer(text)) in (0, 1):
            return bool(bomb_count)
    raise WizardError("0, 1, yes or no")


_PARSERS_BY_FIELD: dict[str, Callable[[str], Any]] = {
    "game": _parse_name,
    "round": _parse_integer,
    "player": normalize_id,
    "size": _parse_integer,
    "dealer": normalize_id,
    "bid": _parse_integer,
    "tricks": _parse_integer,
    "points": _parse_integer,
    "total": _parse_total,
    "bomb": _parse_bomb,
    "cloud": _parse_cloud,
}
"""In the order of `SheetRow`. A parser's `WizardError` says what the cell must be."""


def iter_sheet_rows(table: Table, columns: Columns) -> Iterator[SheetRow]:
    """Yield the rows of `table` that have a bid, tricks, points or a total.

    Other rows are titles, sums or unplayed rounds. Raise `WizardError` at an invalid cell.
    """
    width, indices = len(columns.header), columns.indices_by_field
    # An absent field reads the empty cell that is appended to each row.
    cell_parsers: list[tuple[int, Callable[[str], Any]]] = [
        (index, lru_cache(_CACHE_SIZE)(parser))
        for index, parser in [
            (columns.display_name_index, _parse_name),
            *((indices.get(field, width), parser) for field, parser in _PARSERS_BY_FIELD.items()),
        ]
    ]
    for line_number, cells in table.rows:
        if len(cells) > width and "".join(cells[width:]).strip():
            raise WizardError(
                f"line {line_number}: the row has {len(cells)} cells and the header has {width}. "
                "Put a name that contains the delimiter in quotes"
            )
        cells = [*cells[:width], *[""] * (max(width - len(cells), 0) + 1)]
        try:
            row = SheetRow(line_number, *[parse(cells[index]) for index, parse in cell_parsers])
        except WizardError:
            if _is_caption(cells, columns) or _is_sum_row(cells, columns):
                continue
            raise _describe_invalid_cell(line_number, cells, columns, cell_parsers) from None
        if (row.bid, row.tricks, row.points, row.total) == (None,) * len(NUMERIC_FIELDS):
            continue
        if not row.player or row.player in _SUM_LABELS:
            if _is_sum_row(cells, columns):
                continue
            name = quote_cell(columns.get_name("player"))
            raise WizardError(f"line {line_number}: the column {name} is empty")
        yield row


def _is_caption(cells: Sequence[str], columns: Columns) -> bool:
    """Return whether `cells` repeat the header, or have no bid, tricks, points or total."""
    return all(
        normalize_name(cells[index]) in ("", normalize_name(columns.header[index]))
        for field, index in columns.indices_by_field.items()
        if field in NUMERIC_FIELDS
    )


def _is_sum_row(cells: Sequence[str], columns: Columns) -> bool:
    """Return whether `cells` are labelled as a sum, and name no player."""
    label = cells[columns.indices_by_field["player"]].strip() or next(filter(str.strip, cells))
    return normalize_name(label) in _SUM_LABELS


def _describe_invalid_cell(
    line_number: int,
    cells: Sequence[str],
    columns: Columns,
    cell_parsers: Sequence[tuple[int, Callable[[str], Any]]],
) -> WizardError:
    """Return the error for the first of `cells` that its parser in `cell_parsers` rejects."""
    for index, parse in cell_parsers:
        try:
            parse(cells[index])
        except WizardError as requirement:
            return WizardError(
                f"line {line_number}: the column {quote_cell(columns.header[index])} must be "
                f"{requirement}, not {quote_cell(cells[index])}"
            )
    raise AssertionError("every cell is valid")
