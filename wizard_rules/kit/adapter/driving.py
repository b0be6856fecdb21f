"""The game loop for an engine that receives moves: a server, a reducer or an environment."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec

from wizard_rules.kit.adapter.table import Interlude, JsonObject, Stray, Table

RefusalTypes = type[Exception] | tuple[type[Exception], ...]


class Turn(NamedTuple):
    """The move that the engine is waiting for."""

    kind: str
    """`"trump"`, `"bid"` or `"card"`, or `"pause"` if no seat is to move."""
    seat: Any = None
    offered: Iterable[Any] | None = None
    sees: Mapping[str, object] | None = None


def drive(
    table: Table,
    turn: Callable[[], Turn | None],
    move: Callable[[int, str, Any], object],
    *,
    refusals: RefusalTypes = (),
    state: Callable[[], object] | None = None,
    resume: Callable[[], object] | None = None,
    settle: Callable[[], object] | None = None,
    dealt: Callable[[], Iterable[Any]] | None = None,
    interludes: Mapping[str, Callable[[int], object]] | None = None,
) -> None:
    """Request a move for each `turn()` until it is None, and call `move(seat, kind, value)`.

    A move counts as refused if `move` raises one of `refusals`, returns False, or leaves `state()`
    unchanged. `resume` ends a pause, `settle` waits for asynchronous events, and `dealt` returns
    the arguments of `table.dealt` before each round's first bid.
    """
    sent_types = _track_statement_types(table)

    def submit_move(seat: int, kind: str, value: object) -> None:
        previous_snapshot = state and _serialize_state(state())
        sent_types.discard("refused")
        try:
            is_refused, reason = move(seat, kind, value) is False, None
        except refusals as error:
            is_refused, reason = True, error
        wait_for_engine()
        if (
            is_refused or (state and _serialize_state(state()) == previous_snapshot)
        ) and "refused" not in sent_types:
            table.refused(reason)

    def wait_for_engine() -> None:
        if settle:
            settle()
        if thread_errors:
            raise thread_errors[0]

    with _capture_thread_errors() as thread_errors:
        wait_for_engine()
        while (pending_turn := turn()) is not None:
            if dealt and pending_turn.kind == "bid" and "dealt" not in sent_types:
                table.dealt(*dealt())
            reply = _request_move(table, pending_turn)
            if isinstance(reply, Interlude):
                _require_callback((interludes or {}).get(reply.name), f"interlude {reply.name!r}")(
                    reply.seat
                )
                wait_for_engine()
            elif isinstance(reply, Stray):
                submit_move(reply.seat, reply.kind, reply.value)
            elif pending_turn.kind == "pause":
                _require_callback(resume, "`resume`, to end the pause")()
                wait_for_engine()
            else:
                submit_move(pending_turn.seat, pending_turn.kind, reply)


def _request_move(table: Table, pending_turn: Turn) -> Any:
    """Send the question for `pending_turn` through `table`, and return the kit's reply."""
    match pending_turn.kind:
        case "trump":
            return table.trump(pending_turn.seat)
        case "bid":
            return table.bid(pending_turn.seat, pending_turn.offered, pending_turn.sees)
        case "card":
            return table.card(pending_turn.seat, pending_turn.offered, pending_turn.sees)
        case "pause":
            return table.pause()
    raise ValueError(f"A turn's kind is trump, bid, card or pause, not {pending_turn.kind!r}")


def _serialize_state(state: object) -> bytes:
    """Serialize `state` for comparison. `repr` truncates arrays and may omit an object's data."""
    return msgspec.msgpack.encode(state, enc_hook=_convert_to_builtin)


def _convert_to_builtin(value: Any) -> object:
    """Convert the NumPy-like `value` to built-in types, or raise `TypeError`."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"`state` must give plain data, such as a counter, and not {value!r}")
    return value.tolist()


def _require_callback(
    callback: Callable[..., object] | None, description: str
) -> Callable[..., object]:
    """Return `callback`, or raise a `LookupError` that includes `description` if it is None."""
    if callback is None:
        raise LookupError(f"drive was given no {description}")
    return callback


def _track_statement_types(table: Table) -> set[str]:
    """Return a set that tracks the statement types sent through `table` since the last `scored`."""
    sent_types: set[str] = set()
    send_statement = table._send_statement

    def record_and_send(message: JsonObject) -> None:
        sent_types.add(message["type"])
        if message["type"] == "scored":
            sent_types.clear()
        send_statement(message)

    table._send_statement = record_and_send
    return sent_types


@contextmanager
def _capture_thread_errors() -> Iterator[list[BaseException]]:
    """Yield a list that collects the uncaught exceptions of other threads.

    A thread that crashes during a move leaves the state unchanged, which would resemble a refusal.
    """
    thread_errors: list[BaseException] = []
    previous_hook = threading.excepthook
    threading.excepthook = lambda hook_args: thread_errors.append(
        hook_args.exc_value or hook_args.exc_type()
    )
    try:
        yield thread_errors
    finally:
        threading.excepthook = previous_hook
