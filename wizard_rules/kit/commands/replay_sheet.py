"""Checks one score sheet file against the rules."""

import io
from collections.abc import Callable

from wizard_rules import RuleSet
from wizard_rules.errors import WizardError
from wizard_rules.kit.analysis.sheet_file_results import SheetFileResults
from wizard_rules.kit.model.report import Outcome
from wizard_rules.kit.protocol.sheet_files.columns import (
    NUMERIC_FIELDS,
    ColumnOverrides,
    Columns,
    format_names,
    resolve_columns,
)
from wizard_rules.kit.protocol.sheet_files.games import iter_games
from wizard_rules.kit.protocol.sheet_files.rows import iter_sheet_rows
from wizard_rules.kit.protocol.sheet_files.tables import read_table
from wizard_rules.kit.reporting.playback import Playlist

_MAX_ERROR_COUNT = 3
"""The errors reported per file, since a wrong layout recurs in every game."""


def replay_sheet(
    file: io.BufferedReader,
    file_name: str,
    rules: RuleSet,
    overrides: ColumnOverrides,
    playlist: Playlist | None,
    on_error: Callable[[str], None],
) -> Outcome:
    """Check the sheet in `file`, and offer each game to `playlist`.

    Raise `WizardError` if its header cannot be used. `on_error` gets any other reason why the sheet
    cannot pass.
    """
    table = read_table(file, overrides)
    try:
        columns = resolve_columns(table.header, overrides)
    except WizardError as error:
        raise WizardError(f"line {table.header_line_number}: {error}") from None
    error_count = 0

    def handle_error(message: str) -> None:
        nonlocal error_count
        error_count += 1
        if error_count <= _MAX_ERROR_COUNT:
            on_error(message)

    results = SheetFileResults(file_name, rules, columns)
    for game in iter_games(iter_sheet_rows(table, columns), columns, handle_error):
        checked_game, has_listed_finding = results.check_game(game)
        if playlist:
            playlist.add_sheet_game(file_name, checked_game, has_listed_finding)
    if error_count > _MAX_ERROR_COUNT:
        on_error(f"{error_count - _MAX_ERROR_COUNT:,} more errors are not listed")
    if not error_count and (reason := _explain_insufficient_check(results, columns)):
        on_error(reason)
    return results.build_outcome()


def _explain_insufficient_check(results: SheetFileResults, columns: Columns) -> str | None:
    """Return why `results` are too little for a pass, or None if they suffice."""
    unidentified_fields = [
        field for field in NUMERIC_FIELDS if field in columns.unidentified_fields
    ]
    if not results.has_tested_scoring and unidentified_fields and columns.ignored_names:
        field = unidentified_fields[0]
        return (
            f"no score was checked, and no column is recognised as `{field}`. If it is among "
            f"{format_names(columns.ignored_names)}, add --column {field}=NAME. If the sheet has "
            f"none, add --column {field}="
        )
    if not results.has_tested_values:
        return "nothing to check: no row has a bid, tricks, or a total with its points"
    return None
