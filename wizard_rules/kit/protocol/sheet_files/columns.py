"""Maps the header names of a score sheet to fields."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from attrs import frozen

from wizard_rules.errors import MAX_QUOTED_INPUT_LENGTH, WizardError

HEADER_NAMES_BY_FIELD = {
    "game": ("game", "game_id", "spiel"),
    "round": ("round", "round_index", "round_number", "runde"),
    "player": ("player", "player_id", "spieler"),
    "size": ("size", "hand_size", "cards", "cards_per_player", "karten"),
    "dealer": ("dealer", "dealer_id", "geber"),
    "bid": ("bid", "bids", "ansage"),
    "tricks": ("tricks", "tricks_won", "stiche"),
    "points": ("points", "round_delta", "round_score", "punkte"),
    "total": ("total", "total_score", "stand", "gesamt"),
    "bomb": ("bomb", "bombe"),
    "cloud": ("cloud", "wolke"),
}
_DISPLAY_NAME_HEADERS = ("player_name", "name")
"""These label the ids of the `player` column, and are that column if the sheet has no other."""
_AMBIGUOUS_HEADERS = ("score",)
"""Apps use these for `points` and for `total`."""
NUMERIC_FIELDS = ("bid", "tricks", "points", "total")

ColumnOverrides = Mapping[str, str]
"""The header name that `--column` gives for a field. An empty name disables the field."""


@frozen
class Columns:
    """The layout of one sheet."""

    header: Sequence[str]
    indices_by_field: Mapping[str, int]
    display_name_index: int
    """The index of the column that gives the name under which a player is reported."""
    unidentified_fields: frozenset[str]
    """The fields without a column that may be in one of the ignored columns."""

    @property
    def ignored_names(self) -> list[str]:
        """The names of the columns that are not read."""
        used_indices = {*self.indices_by_field.values(), self.display_name_index}
        return [
            name for index, name in enumerate(self.header) if name and index not in used_indices
        ]

    def get_name(self, field: str) -> str:
        """Return the header name of `field`."""
        return self.header[self.indices_by_field[field]]


def quote_cell(text: str) -> str:
    """Return `text` in quotes, truncated for an error message."""
    return repr(text[:MAX_QUOTED_INPUT_LENGTH])


def normalize_name(name: str) -> str:
    """Return `name` without letter case or word separators: `Game ID` and `gameId` are equal."""
    return re.sub(r"[\s_.:\ufeff-]", "", unicodedata.normalize("NFKC", name).casefold())


def parse_column_overrides(assignments: Iterable[str]) -> dict[str, str]:
    """Return the header name by field for `assignments` of the form `FIELD=NAME`."""
    overrides: dict[str, str] = {}
    for assignment in assignments:
        field, separator, name = assignment.partition("=")
        field = field.strip().lower()
        if not separator or field not in HEADER_NAMES_BY_FIELD:
            raise WizardError(
                f"--column takes FIELD=NAME, not {quote_cell(assignment)}. "
                f"The fields are {', '.join(HEADER_NAMES_BY_FIELD)}."
            )
        if overrides.setdefault(field, name.strip()) != name.strip():
            raise WizardError(f"--column gives two names for {field}.")
    return overrides


def _find_indices(header: Sequence[str], names: Iterable[str]) -> list[int]:
    normalized_names = set(map(normalize_name, filter(None, names)))
    return [index for index, name in enumerate(header) if normalize_name(name) in normalized_names]


def count_known_names(cells: Sequence[str], overrides: ColumnOverrides) -> int:
    """Return the number of `cells` that are the header name of some field."""
    names = [name for names in HEADER_NAMES_BY_FIELD.values() for name in names]
    names += [*_DISPLAY_NAME_HEADERS, *_AMBIGUOUS_HEADERS, *overrides.values()]
    return len(_find_indices(cells, names))


def resolve_columns(header: Sequence[str], overrides: ColumnOverrides) -> Columns:
    """Return the layout of `header`, or raise `WizardError` if it is ambiguous or insufficient."""
    overridden_indices = _find_indices(header, overrides.values())

    def find_unassigned_indices(names: Iterable[str]) -> list[int]:
        return [index for index in _find_indices(header, names) if index not in overridden_indices]

    candidates = {
        field: _find_indices(header, [overrides[field]])
        if field in overrides
        else find_unassigned_indices(names)
        for field, names in HEADER_NAMES_BY_FIELD.items()
    }
    display_name_indices = find_unassigned_indices(_DISPLAY_NAME_HEADERS)
    candidates["player"] = candidates["player"] or (
        [] if "player" in overrides else display_name_indices
    )
    open_fields = [
        field for field in ("points", "total") if not candidates[field] and field not in overrides
    ]
    if open_fields and (ambiguous_indices := find_unassigned_indices(_AMBIGUOUS_HEADERS)):
        if len(open_fields) > 1:
            name = header[ambiguous_indices[0]]
            raise WizardError(
                f"the column {quote_cell(name)} is ambiguous: add --column total={name} if it is "
                f"the running total, or --column points={name} if it is the round's points"
            )
        candidates[open_fields[0]] = ambiguous_indices
    for field, indices in candidates.items():
        _validate_candidates(field, [header[index] for index in indices], header, overrides)

    indices_by_field = {field: indices[0] for field, indices in candidates.items() if indices}
    if len(set(indices_by_field.values())) < len(indices_by_field):
        raise WizardError("--column gives the same column to two fields")
    if "player" not in indices_by_field:
        raise WizardError(
            f"no column names the player, among {format_names(header)}. A sheet has one row for "
            "each player and round. To name the column, add --column player=NAME"
        )
    if indices_by_field.keys().isdisjoint(NUMERIC_FIELDS):
        raise WizardError(
            "nothing to check: no column holds bids, tricks, points or totals, among "
            f"{format_names(header)}. To name one, add --column FIELD=NAME"
        )
    display_name_index = (display_name_indices or candidates["player"])[0]
    unidentified_fields = candidates.keys() - indices_by_field.keys() - overrides.keys()
    return Columns(header, indices_by_field, display_name_index, frozenset(unidentified_fields))


def _validate_candidates(
    field: str, names: Sequence[str], header: Sequence[str], overrides: ColumnOverrides
) -> None:
    """Raise `WizardError` if several `names` match `field`, or none matches its override."""
    if len(names) > 1:
        is_repeated = len(set(map(normalize_name, names))) == 1
        suggestion = (
            "a sheet has one row for each player and round, and one column for each field"
            if is_repeated
            else f"choose one with --column {field}=NAME"
        )
        raise WizardError(
            f"the columns {format_names(names)} could each be `{field}`: {suggestion}"
        )
    if overrides.get(field) and not names:
        raise WizardError(
            f"--column {field}: no column is named {quote_cell(overrides[field])}, "
            f"among {format_names(header)}"
        )


_MAX_LISTED_NAME_COUNT = 20
"""The widest known export has 13 columns."""


def format_names(names: Sequence[str]) -> str:
    """Return the non-empty `names` as a quoted list for a message."""
    quoted_names = [quote_cell(name) for name in names if name]
    ellipsis = ", ..." * (len(quoted_names) > _MAX_LISTED_NAME_COUNT)
    return ", ".join(quoted_names[:_MAX_LISTED_NAME_COUNT]) + ellipsis
