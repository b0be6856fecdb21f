"""The entries of a `score_sheet` request, and the states in its answer."""

from typing import Annotated

from msgspec import Meta, Struct, field

MAX_ENTRY_COUNT = 1_000
"""Entries in one request. The longest game has 60 rounds, so this leaves room for corrections."""

_SEAT_LIST_LIMIT = Meta(max_length=100)
"""Far above the 12 seats of a sheet, so that a list of the wrong length gets its own message."""
_Integer = Annotated[int, Meta(ge=-(2**62), le=2**62)]
_Number = _Integer | float
_IntegerList = Annotated[tuple[_Integer, ...], _SEAT_LIST_LIMIT]


class _Entry(Struct, frozen=True, omit_defaults=True, tag_field="kind"):
    """The base class of what a user enters in a score keeper."""


class RoundEntry(_Entry, frozen=True, tag="round"):
    """The bids and credits of the next round, by seat."""

    bids: _IntegerList
    credits: _IntegerList


class EditEntry(_Entry, frozen=True, tag="edit"):
    """New bids and credits for an earlier round. `round` counts from 0."""

    round_index: _Integer = field(name="round")
    bids: _IntegerList
    credits: _IntegerList


class UndoEntry(_Entry, frozen=True, tag="undo"):
    """The removal of the last round."""


class InterludeEntry(_Entry, frozen=True, tag="interlude"):
    """The action `name`, which must not change the state."""

    name: Annotated[str, Meta(min_length=1, max_length=60)]
    seat: int | None = None


SheetEntry = RoundEntry | EditEntry | UndoEntry | InterludeEntry
SheetEntries = Annotated[tuple[SheetEntry, ...], Meta(max_length=MAX_ENTRY_COUNT)]


class SheetState(Struct, frozen=True, omit_defaults=True):
    """A score keeper's state at the start or after an entry. None means not reported."""

    totals: Annotated[tuple[_Number, ...], _SEAT_LIST_LIMIT]
    points: Annotated[tuple[_Number | None, ...], _SEAT_LIST_LIMIT] | None = None
    """The points of the last round, by seat. They are ignored while the sheet has no round."""
    size: _Number | None = None
    """The hand size of the next round. Like the next two fields, it is ignored after the end."""
    dealer: _Number | None = None
    first_bidder: _Number | None = None
    over: bool | None = None
    winners: Annotated[tuple[_Number | None, ...], _SEAT_LIST_LIMIT] | None = None
    """The winning seats. They are ignored before the end."""
    refused: bool = False
    """Whether the entry was rejected, in which case the other fields must not change."""


def get_entry_kind(entry: SheetEntry) -> str:
    """Return the value of the `kind` field that `entry` has in the wire format."""
    return str(entry.__struct_config__.tag)
