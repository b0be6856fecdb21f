"""The mismatches that only a score keeper can have. `sheet_text` renders them."""

from typing import Any

from attrs import frozen

from wizard_rules.kit.model.mismatches import Mismatch, MismatchedValues, Topic, Wrapper
from wizard_rules.kit.model.transcript import SeatValues
from wizard_rules.kit.protocol.sheet_entries import EditEntry, RoundEntry, SheetEntry, UndoEntry


@frozen
class AcceptedEntry(Mismatch):
    """The score keeper accepts `entry`, which the rules forbid because of `reason`."""

    entry: SheetEntry
    hand_size: int | None
    """The hand size of the entry's round, or None if the game has no such round."""
    reason: str


@frozen
class RefusedEntry(Mismatch):
    """The score keeper refuses the legal `entry`."""

    entry: RoundEntry | EditEntry | UndoEntry
    hand_size: int | None

    @property
    def topic(self) -> Topic:
        return "bids"

    @property
    def mismatched_values(self) -> MismatchedValues:
        highest_bid = None if isinstance(self.entry, UndoEntry) else max(self.entry.bids)
        return frozenset({(False, highest_bid)})


@frozen
class StateMismatch(Mismatch):
    """The field `field_name` of a reported state is incorrect."""

    field_name: str
    expected_value: Any
    actual_value: Any


@frozen
class SeparatedTie(Mismatch):
    """Only some of `identical_seats` are named as winners, though all their rounds are equal."""

    totals: SeatValues
    identical_seats: tuple[int, ...]
    actual_seats: tuple[float | None, ...]


@frozen
class StateCountMismatch(Mismatch):
    """An answer does not have one state for the start and one for each entry."""

    entry_count: int
    actual_count: int


@frozen
class AfterEntry(Wrapper):
    """`inner` occurs only after `entry`: a correction, an interlude or a refused entry."""

    entry: SheetEntry
    is_refused: bool = False
    violated_clause: str | None = None
    """The clause that `inner` violates, if it occurs at a later entry than `entry`."""

    @property
    def topic(self) -> Topic:
        return "other"
