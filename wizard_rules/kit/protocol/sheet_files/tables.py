"""Splits a CSV file, a TSV file or a JSON array of objects into rows of text cells."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from wizard_rules.errors import WizardError
from wizard_rules.kit.protocol.decoding import MAX_LINE_BYTES
from wizard_rules.kit.protocol.sheet_files.columns import (
    ColumnOverrides,
    count_known_names,
    format_names,
)

_SHEET_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".ods"}
"""Workbooks are included so that they get the error that says how to convert them."""
_RECORD_SUFFIXES = {".jsonl", ".ndjson"}
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LEGACY_ENCODINGS = ("cp1252", "mac_roman", "cp850")
"""The encodings of Excel's three CSV formats in English and German locales."""
_DELIMITERS = ",;\t|"
MAX_HEADER_LINE_NUMBER = 50
"""The header must be among this many first lines. Titles and notes take far fewer."""
_MIN_KNOWN_NAME_COUNT = 2
"""A header has a player and a number, whereas a title may be one known word, such as `Game`."""
_MAX_HEADER_LENGTH = 10_000
"""The characters of a line that are searched for header names, which bounds the time to reject."""
_MAX_KEY_COUNT = 1_000
"""The number of keys that are read from a JSON object, which bounds the memory of a row."""
_KEY_SAMPLE_ROW_COUNT = 1_000
"""The JSON rows whose keys form the header. A row may omit an empty value, such as `bomb`."""
_JSON_CHUNK_LENGTH = 1 << 13

TextRow = tuple[int, Sequence[str]]
"""The number of the line on which a row starts, and its cells."""


class Table(NamedTuple):
    """The header of a sheet, and a lazy iterator over the rows after it."""

    header_line_number: int
    header: Sequence[str]
    rows: Iterator[TextRow]


def _detect_encoding(file: io.BufferedReader) -> str:
    """Return the text encoding of `file`, from its first buffer, without consuming it."""
    import chardet

    encoding = chardet.detect(file.peek(), include_encodings=_ENCODINGS + _LEGACY_ENCODINGS)[
        "encoding"
    ]
    if not encoding:
        raise WizardError("it is not a text file: save a spreadsheet as CSV")
    return "utf-8" if encoding == "ascii" else encoding


def is_sheet_file(path: Path, file: io.BufferedReader, overrides: ColumnOverrides) -> bool:
    """Return whether `file` is a sheet and not a record, by the suffix of `path` or its content."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _SHEET_SUFFIXES | _RECORD_SUFFIXES:
        return suffix in _SHEET_SUFFIXES
    if not file.peek().startswith(b"{"):
        with suppress(WizardError):
            text = file.peek().decode(_detect_encoding(file), "replace")
            if _is_json_array(text):
                return '"protocol"' not in text  # a list of messages is a misformatted record
            if not text.lstrip().startswith("{"):
                return bool(overrides or _find_header(text.splitlines(), overrides))
    return False


def _is_json_array(text: str) -> bool:
    """Return whether `text` starts like a JSON array, as opposed to a title such as `[Club]`."""
    return text.lstrip().startswith("[") and text.lstrip()[1:].lstrip()[:1] in '{["]'


def read_table(file: io.BufferedReader, overrides: ColumnOverrides) -> Table:
    """Return the table in `file`. `overrides` supplies further names that identify its header."""
    encoding = _detect_encoding(file)
    is_json = _is_json_array(start_text := file.peek().decode(encoding, "replace"))
    if not start_text.strip():
        raise WizardError("nothing to check: the file is empty")
    stream = io.TextIOWrapper(file, encoding, errors="backslashreplace")
    return _read_json_table(stream, overrides) if is_json else _read_csv_table(stream, overrides)


# CSV and TSV.


def _split_line(line: str, delimiter: str) -> list[str]:
    cells = csv.reader([line[:_MAX_HEADER_LENGTH]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(cells, [])]


def _find_header(lines: Sequence[str], overrides: ColumnOverrides) -> tuple[int, str] | None:
    """Return the index of the first of `lines` with the most known names, and its delimiter."""
    counts = {
        (index, delimiter): count_known_names(_split_line(line, delimiter), overrides)
        for index, line in enumerate(lines[:MAX_HEADER_LINE_NUMBER])
        for delimiter in _DELIMITERS
        if delimiter in line
    }
    best = max(counts, key=counts.__getitem__, default=None)
    return best if best and counts[best] >= _MIN_KNOWN_NAME_COUNT else None


def _iter_lines(stream: io.TextIOBase) -> Iterator[str]:
    for line_number, line in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES + 1), ""), 1):
        if len(line) > MAX_LINE_BYTES:
            raise WizardError(f"line {line_number}: over {MAX_LINE_BYTES:,} characters long")
        yield line


def _read_csv_table(stream: io.TextIOBase, overrides: ColumnOverrides) -> Table:
    lines = _iter_lines(stream)
    first_lines = list(islice(lines, MAX_HEADER_LINE_NUMBER))
    if not (location := _find_header(first_lines, overrides)):
        first_line = next(filter(str.strip, first_lines))
        cells = max((_split_line(first_line, delimiter) for delimiter in _DELIMITERS), key=len)
        raise WizardError(
            f"no header with columns such as player, bid and tricks is in the first "
            f"{MAX_HEADER_LINE_NUMBER} lines, which start with {format_names(cells)}. A sheet has "
            "one row for each player and round. To name its columns, add --column FIELD=NAME"
        )
    index, delimiter = location
    rows = _iter_csv_rows(chain(first_lines[index + 1 :], lines), delimiter, index + 2)
    return Table(index + 1, _split_line(first_lines[index], delimiter), rows)


def _iter_csv_rows(
    lines: Iterator[str], delimiter: str, first_line_number: int
) -> Iterator[TextRow]:
    # Without `strict`, an unclosed quote would silently swallow the remaining rows.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line_number = first_line_number
    try:
        for cells in reader:
            yield line_number, cells
            line_number = first_line_number + reader.line_num
    except csv.Error as error:
        raise WizardError(f"line {line_number}: invalid CSV, check its quotes: {error}") from None


# JSON.


def _iter_json_events(stream: io.TextIOBase) -> Iterator[tuple[int, list[tuple[str, Any]]]]:
    """Yield each line number of `stream` with the parser events that end on that line."""
    import ijson

    events, line_number = ijson.sendable_list(), 1
    parser = ijson.basic_parse_coro(events)
    try:
        for chunk in iter(partial(stream.readline, _JSON_CHUNK_LENGTH), ""):
            parser.send(chunk.encode())
            yield line_number, events
            events.clear()
            line_number += chunk.endswith("\n")
        parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        yield line_number, events
        reason = str(error).partition("\n")[0]
        raise WizardError(f"line {line_number}: not JSON: {reason}") from None


def _iter_json_objects(stream: io.TextIOBase) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the first line number and the values, as text, of each object in the array."""
    depth, key, start_line_number = 0, "", 0
    values: dict[str, str] = {}
    for line_number, events in _iter_json_events(stream):
        for event, value in events:
            if depth == 2:
                if event == "map_key":
                    if (key := value) in values:
                        raise WizardError(f"line {line_number}: {format_names([key])} is repeated")
                elif event == "end_map":
                    yield start_line_number, values
                elif len(values) < _MAX_KEY_COUNT:
                    nested_text = "{...}" if event == "start_map" else "[...]"
                    values[key] = (
                        str(value) if value is not None else nested_text * (event != "null")
                    )
            elif depth == 1 and event == "start_map":
                start_line_number, values = line_number, {}
            elif depth == 1 and event != "end_array":
                raise WizardError(f"line {line_number}: each row of the array must be an object")
            if value is None and event != "null":
                depth += 1 if event.startswith("start") else -1


def _read_json_table(stream: io.TextIOBase, overrides: ColumnOverrides) -> Table:
    objects = _iter_json_objects(stream)
    first_objects = list(islice(objects, _KEY_SAMPLE_ROW_COUNT))
    if not first_objects:
        raise WizardError("nothing to check: the array has no rows")
    header = list(dict.fromkeys(key for _, values in first_objects for key in values))
    del header[_MAX_KEY_COUNT:]

    def iter_rows() -> Iterator[TextRow]:
        keys = set(header)
        for line_number, values in chain(first_objects, objects):
            for key in values.keys() - keys:
                if count_known_names([key], overrides):
                    raise WizardError(
                        f"line {line_number}: {format_names([key])} is in none of the first "
                        f"{_KEY_SAMPLE_ROW_COUNT:,} rows. Add it to the first, as null"
                    )
            yield line_number, [values.get(key, "") for key in header]

    return Table(first_objects[0][0], header, iter_rows())
