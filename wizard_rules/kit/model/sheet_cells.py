"""The wrong cells of a score sheet file."""

from attrs import frozen

from wizard_rules import RuleSet
from wizard_rules.kit.protocol.sheet_files.games import ParsedGame


@frozen
class CellViolation:
    """A value in a sheet that the rules do not allow."""

    clause: str
    field: str
    """The field of the wrong column, such as `total`."""
    round_index: int
    seat: int
    """The seat of the row that has the wrong value, or of the round's first row."""
    actual: int
    """The value in the sheet. It is a seat for `dealer`, and a sum for a complete round."""
    expected: tuple[int, ...]
    """The values that the rules allow in place of `actual`."""
    is_about_round: bool = False
    """Whether the value belongs to the complete round, and so to no player."""
    operands: tuple[tuple[str, int], ...] = ()
    """The labelled values from which `expected` is calculated."""
    alternative_clause: str | None = None
    """The scoring clause that a wrong total may violate, if the sheet does not give the points."""


@frozen
class CheckedGame:
    """A game of a sheet, with the result of checking it."""

    game: ParsedGame
    rules: RuleSet
    violations: tuple[CellViolation, ...]
    expected_totals: tuple[tuple[int | None, ...], ...]
    """The totals that the rules give, by round and seat, or None where the sheet has too little."""
    is_finished: bool
