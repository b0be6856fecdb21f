"""Typed reasons why a clause was not tested. `str(reason)` is the text that a report stores."""

from enum import StrEnum

from msgspec import Struct


class MissingRequirement(Struct, frozen=True, tag=True):
    """The adapter lacks a capability, a message or a field."""

    description: str
    """What to add to the adapter, with code in backticks."""

    def __str__(self) -> str:
        return f"it takes {self.description}"


class MaskedByFailure(Struct, frozen=True, tag=True):
    """The failure of one of `clauses` prevents the test."""

    clauses: tuple[str, ...]

    def format_clauses(self) -> str:
        """Return `clauses` as alternatives, each in backticks."""
        return " or ".join(f"`{clause}`" for clause in self.clauses)

    def __str__(self) -> str:
        return f"hidden by {self.format_clauses()}"


class ReplacedByHouseRule(Struct, frozen=True, tag=True):
    """The house rule `clause` applies instead."""

    clause: str

    def __str__(self) -> str:
        return f"by {self.clause}"


class TooManyPlayers(Struct, frozen=True, tag=True):
    """The clause cannot apply with `min_player_count` or more players."""

    min_player_count: int

    def __str__(self) -> str:
        return f"it cannot come up with {self.min_player_count} or more players"


class LeftOut(Struct, frozen=True, tag=True):
    """The command-line `option`, or its setting, narrows the run. This gap cannot be accepted."""

    option: str

    def __str__(self) -> str:
        return f"left out by {self.option}"


class OtherReason(Struct, frozen=True, tag=True):
    """A reason that is only displayed, and on which no decision depends."""

    text: str

    def __str__(self) -> str:
        return self.text


class NotReached(StrEnum):
    """The input contained no situation in which the clause applies."""

    IN_RECORDS = "no record shows it"
    OUTSIDE_LIVE_PLAY = "only live play shows it"
    IN_SINGLE_CASE = "no case shows it"
    IN_GENERATED_CASES = "no case reached it"


Reason = (
    MissingRequirement
    | MaskedByFailure
    | ReplacedByHouseRule
    | TooManyPlayers
    | LeftOut
    | OtherReason
    | NotReached
)
