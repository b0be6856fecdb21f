"""Plays one game on a server through its socket, with one client for each seat."""

from collections.abc import Callable, Mapping
from time import monotonic
from typing import Any

from attrs import define, field

from wizard_rules.kit.adapter.card_translation import Cards
from wizard_rules.kit.adapter.driving import Turn, drive
from wizard_rules.kit.adapter.sockets.events import PAUSE
from wizard_rules.kit.adapter.sockets.game import Client, Game
from wizard_rules.kit.adapter.sockets.server import Server
from wizard_rules.kit.adapter.table import Table

_MAX_DEFERRAL_MILLISECONDS = 2000
"""Longer than a debounce, and shorter than a limit on a player's turn."""
_MAX_PAUSE_MILLISECONDS = 10 * 60 * 1000
"""On the server's clock, longer than any animation."""
_MAX_CLEANUP_MILLISECONDS = 24 * 60 * 60 * 1000
"""On the server's clock, long enough for an empty room to expire."""
_MAX_CLEANUP_TIMER_COUNT = 20
"""Stops a timer that always starts another."""
_REAL_EVENT_TIMEOUT_SECONDS = 3
"""The wait for an event when a controlled server has no fake timer."""
_REAL_EVENT_POLL_SECONDS = 0.1

ClientCallback = Callable[[Client], object]


def _do_nothing(_: object) -> None:
    """The default for an optional callback."""


def drive_socket(
    table: Table,
    server: Server,
    *,
    move: Callable[[Client, str, Any], object],
    read: Callable[[Client, Any], object],
    cards: Cards | None = None,
    create: Callable[[Game], object] = _do_nothing,
    connect: Callable[[Client], Mapping[str, Any] | None] = _do_nothing,
    join: ClientCallback = _do_nothing,
    start: ClientCallback = _do_nothing,
    rejoin: ClientCallback | None = None,
    resume: Callable[[Game], object] = _do_nothing,
) -> None:
    """Play one game on `server`. The barrier follows each callback but `read`.

    `create` runs first. Then, for each seat, `connect` returns the connection's `path` and options,
    and `join` runs. `start` runs for seat 0. `move` sends a move, and `read` reports to
    `client.game` what a message says. `rejoin` replaces `join` on a seat's new connection, and
    `resume` ends a pause that no timer ends. With `cards`, cards and suits are the server's own.
    """
    server.ensure_running()
    if cards:
        table = cards.translate(table, lambda seat: session.game.hands[seat])
    session: _Session = _Session(table, server, move, read, connect, resume)
    game = session.game
    try:
        session.start_game(create, join, start)
        drive(
            table,
            session.find_turn,
            session.submit_move,
            resume=session.end_pause,
            dealt=lambda: (game.dealer, game.hands, game.turned, game.trump),
            interludes=rejoin and {"rejoin": lambda seat: session.reconnect_seat(seat, rejoin)},
        )
        if game._winners is not None:
            table.over(game._winners)
    finally:
        session.close()


@define
class _Session:
    """The clients of one game, and the functions that `drive` needs."""

    _table: Table
    _server: Server
    _move: Callable[[Client, str, Any], object]
    _read: Callable[[Client, Any], object]
    _get_connection_options: Callable[[Client], Mapping[str, Any] | None]
    _resume: Callable[[Game], object]
    game: Game = field(init=False)
    _connected_count: int = 0
    _message_count: int = 0
    _rejoining_seat: int | None = None

    def __attrs_post_init__(self) -> None:
        self.game = Game(self._table, self._server.url, self._settle_messages)

    @property
    def _connected_clients(self) -> list[Client]:
        return self.game.clients[: self._connected_count]

    def start_game(
        self, create: Callable[[Game], object], join: ClientCallback, start: ClientCallback
    ) -> None:
        # Each step is seeded anew, so that retries for an unused room code do not change the deal.
        def seed_step(step: object) -> None:
            self._settle_messages("seed_random", f"{self._table.seed} {step}")

        self._settle_messages("seed_date", self._table.seed)
        seed_step("create")
        create(self.game)
        for client in self.game.clients:
            seed_step(client.seat)
            self._connect_client(client, join)
        seed_step("start")
        start(self.game.clients[0])
        self._settle_messages()

    def _settle_messages(self, *action: object) -> Any:
        """Run the barrier with `action` and read the messages, until `read` sends nothing more.

        Return the result of `action`.
        """
        game = self.game
        result = self._server.run_barrier(self._connected_clients, action)
        game._has_unsettled_message = False  # only now, because a barrier function sends too
        game._events.start_batch()
        for client in game.clients:
            messages = client.inbox.copy()
            client.inbox.clear()
            self._message_count += len(messages)
            game._events.start_seat(client.seat, client.seat == self._rejoining_seat)
            for message in messages:
                self._table.shown(client.seat, message)
                self._read(client, message)
        if game._has_unsettled_message:
            self._settle_messages()
        return result

    def _perform_action(
        self, action: Callable[[], object], has_responded: Callable[[], bool]
    ) -> bool:
        """Run `action` and the barrier, and return `has_responded()`.

        A server may defer its response, so until then this fires the short timers that `action`
        started. Older timers stay pending, so their events cannot pass for a response.
        """
        last_timer_id, remaining = self._server.last_timer_id, _MAX_DEFERRAL_MILLISECONDS
        action()
        self._settle_messages()
        while not has_responded():
            if remaining <= 0 or self._server.last_timer_id == last_timer_id:
                return False
            delay = self._settle_messages("fire_early", last_timer_id, remaining)
            remaining -= remaining if delay is None else max(delay, 1)
        return True

    def _connect_client(self, client: Client, join: ClientCallback) -> None:
        def connect_and_join() -> None:
            options = self._get_connection_options(client) or {}
            client.connection = self._server.open_connection(client.inbox.append, **options)
            self._connected_count = max(self._connected_count, client.seat + 1)
            self._settle_messages()  # the server may send a greeting that `join` needs
            join(client)

        message_count = self._message_count
        self._perform_action(connect_and_join, lambda: self._message_count > message_count)

    def reconnect_seat(self, seat: int, rejoin: ClientCallback) -> None:
        client = self.game.clients[seat]
        client.connection.close()
        self._settle_messages()
        self._rejoining_seat = seat
        self._connect_client(client, rejoin)
        self._rejoining_seat = None

    def submit_move(self, seat: int, kind: str, value: object) -> None:
        game, client = self.game, self.game.clients[seat]
        snapshot, batch_index = game._take_snapshot(), game._events.batch_index
        game._is_refused, game._refusal_reason = False, None
        has_responded = self._perform_action(
            lambda: self._move(client, kind, value),
            lambda: game._is_refused or game._take_snapshot() != snapshot,
        )
        if not (client.connection.is_open or game._is_over):
            raise ConnectionError(f"The server closed the connection of seat {seat} after its move")
        if game._is_refused or not has_responded:
            self._table.refused(game._refusal_reason)
        else:
            game._events.discard_turns(seat, batch_index)

    def find_turn(self) -> Turn | None:
        # A real timer could end a pause while the kit probes it, so the kit is not told of those.
        while not self.game._is_over:
            turn = self.game._events.find_pending_turn()
            if turn is not PAUSE or self._server.is_controlled:
                return turn
            self.end_pause()
        return None

    def end_pause(self) -> None:
        snapshot, elapsed = self.game._take_snapshot(), 0
        self._resume(self.game)
        if self._resume is not _do_nothing:
            self._settle_messages()
        while self.game._take_snapshot() == snapshot:
            delay = self._settle_messages("fire_next") if self._server.is_controlled else None
            elapsed += delay or 1
            if elapsed > _MAX_PAUSE_MILLISECONDS or (
                delay is None and not self._wait_for_message()
            ):
                raise TimeoutError(
                    "No seat is to move, and no timer of the server changes that. Check that "
                    "`read` calls game.turn and game.over, and give `resume` if the server waits "
                    "for a message."
                )

    def _wait_for_message(self) -> bool:
        """Wait in real time for a message, read it, and return whether one came."""
        deadline = monotonic() + _REAL_EVENT_TIMEOUT_SECONDS
        connections = [client.connection for client in self.game.clients]
        while not any(client.inbox for client in self.game.clients):
            if self._server.is_controlled and monotonic() > deadline:
                return False
            if not any(connection.is_open for connection in connections):
                raise ConnectionError("The server closed every connection")
            self._server.receive_available(connections, _REAL_EVENT_POLL_SECONDS)
        self._settle_messages()
        return True

    def close(self) -> None:
        """Disconnect, and fire the remaining timers, which would otherwise fire in a later game."""
        if not self._server.is_reusable:
            self._server.stop()
        for client in self._connected_clients:
            client.connection.close()
        if self._server.is_reusable:
            self._server.run_barrier(self._connected_clients)
            for _ in range(_MAX_CLEANUP_TIMER_COUNT):
                action = ("fire_early", 0, _MAX_CLEANUP_MILLISECONDS)
                if self._server.run_barrier([], action) is None:
                    break
