"""Answers a `score_sheet` request with a score keeper's own functions."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec.json import decode as decode_json

from wizard_rules.kit.adapter.driving import RefusalTypes
from wizard_rules.kit.adapter.responder import encode_message
from wizard_rules.kit.adapter.table import JsonObject


def drive_sheet(
    entries: Iterable[JsonObject],
    state: Callable[[], Mapping[str, object]],
    add_round: Callable[[list[int], list[int]], object],
    edit_round: Callable[[int, list[int], list[int]], object] | None = None,
    undo_round: Callable[[], object] | None = None,
    *,
    refusals: RefusalTypes = (),
    interludes: Mapping[str, Callable[[], object]] | None = None,
) -> list[JsonObject]:
    """Make each of `entries`, and return `state()` at the start and after each entry.

    `add_round` takes the bids and the tricks by seat, and `edit_round` takes the round's index
    before them. An entry counts as refused if its function raises one of `refusals`, returns
    False, or leaves `state()` unchanged.
    """

    def take_snapshot() -> Any:
        """Return a copy of the state, since the score keeper may change its lists in place."""
        return decode_json(encode_message(state()))

    def make_entry(entry: JsonObject) -> object:
        if entry["kind"] == "round":
            return add_round(entry["bids"], entry["credits"])
        if entry["kind"] == "edit":
            edit = _require_callback(edit_round, "`edit_round`")
            return edit(entry["round"], entry["bids"], entry["credits"])
        return _require_callback(undo_round, "`undo_round`")()

    snapshot = take_snapshot()
    states = [snapshot]
    for entry in entries:
        previous_snapshot = snapshot
        if entry["kind"] == "interlude":
            name = entry["name"]
            _require_callback((interludes or {}).get(name), f"interlude {name!r}")()
            states.append(snapshot := take_snapshot())
            continue
        try:
            is_refused = make_entry(entry) is False
        except refusals:
            is_refused = True
        snapshot = take_snapshot()
        is_refused = is_refused or snapshot == previous_snapshot
        states.append(snapshot | {"refused": True} if is_refused else snapshot)
    return states


def _require_callback(
    callback: Callable[..., object] | None, description: str
) -> Callable[..., object]:
    """Return `callback`, or raise a `LookupError` that includes `description` if it is None."""
    if callback is None:
        raise LookupError(f"drive_sheet was given no {description}")
    return callback
