"""Keeps an asyncio server on loopback, and executes the commands of a control connection.

A launcher imports this module too, so a process is controlled only once it serves the game's port.
"""

import asyncio
import json
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from types import SimpleNamespace
from typing import Any

from wizard_server_clock import Clock, RandomSource  # type: ignore[import-not-found]

_LOOPBACK_BY_FAMILY = {socket.AF_INET: "127.0.0.1", socket.AF_INET6: "::1"}
_POLL_SECONDS = 0.001
_BACKEND_TIMEOUT_SECONDS = 1
"""A backend that is silent for this long is taken to send no replies."""
_READ_SIZE_BYTES = 1 << 16


@dataclass
class _Traffic:
    """The bytes that a socket has transferred."""

    received_count: int = 0
    sent_count: int = 0
    is_blocked: bool = False
    """Whether asyncio holds data that the last call could not send."""
    unanswered_since: float | None = None
    """The monotonic time of the first send after the last receive."""


class _CountingSocket(socket.socket):
    """A socket that records its traffic. An existing socket is converted by setting its class."""

    __slots__ = ()

    def recv(self, *args: Any) -> bytes:
        data = super().recv(*args)
        _record_receive(self, len(data))
        return data

    def recv_into(self, *args: Any, **kwargs: Any) -> int:
        byte_count = super().recv_into(*args, **kwargs)
        _record_receive(self, byte_count)
        return byte_count

    def send(self, data: Any, *args: Any) -> int:
        traffic = _traffic_by_socket[self]
        traffic.is_blocked = True
        return _record_send(traffic, super().send(data, *args), len(data))

    def sendmsg(self, buffers: Any, *args: Any) -> int:
        traffic, buffers = _traffic_by_socket[self], list(buffers)
        traffic.is_blocked = True
        return _record_send(traffic, super().sendmsg(buffers, *args), sum(map(len, buffers)))

    def close(self) -> None:
        _traffic_by_socket.pop(self, None)
        _backend_sockets.discard(self)
        self.__class__ = socket.socket  # type: ignore[assignment]
        self.close()


_traffic_by_socket: dict[socket.socket, _Traffic] = {}
_client_sockets_by_port: dict[int, socket.socket] = {}
_backend_sockets: set[socket.socket] = set()
"""The outgoing connections, such as to a database."""


def _record_receive(connection: socket.socket, byte_count: int) -> None:
    traffic = _traffic_by_socket[connection]
    traffic.received_count += byte_count
    traffic.unanswered_since = None


def _record_send(traffic: _Traffic, sent_count: int, requested_count: int) -> int:
    traffic.sent_count += sent_count
    traffic.is_blocked = sent_count < requested_count
    traffic.unanswered_since = traffic.unanswered_since or monotonic()
    return sent_count


def _start_counting(connection: socket.socket) -> None:
    connection.__class__ = _CountingSocket
    _traffic_by_socket[connection] = _Traffic()


def _get_client_traffic(port: int) -> _Traffic | None:
    """Return the traffic of the client at `port`, or None if its connection is closed."""
    return _traffic_by_socket.get(_client_sockets_by_port.get(port))  # type: ignore[arg-type]


class _Controller:
    """Executes the commands that arrive from `control_port`, on the server's `loop`."""

    def __init__(self, loop: Any, control_port: int, random_source: RandomSource) -> None:
        self._loop, self._clock = loop, Clock(loop)
        self._actions: dict[str, Callable[..., object]] = {
            "seed_random": random_source.seed,
            "seed_date": self._clock.seed_date,
            "fire_next": self._clock.fire_next,
            "fire_early": self._clock.fire_early,
        }
        self._pending_futures: set[asyncio.Future[Any]] = set()
        self._run_in_executor, self._connect_socket = loop.run_in_executor, loop.sock_connect
        loop.run_in_executor, loop.sock_connect = self._track_executor_job, self._track_backend
        self._control = socket.create_connection(("127.0.0.1", control_port))
        self._control.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        loop.add_reader(self._control, self._execute_command)

    def _track_future(self, future: asyncio.Future[Any]) -> asyncio.Future[Any]:
        self._pending_futures.add(future)
        future.add_done_callback(self._pending_futures.discard)
        return future

    def _track_executor_job(self, *args: Any) -> asyncio.Future[Any]:
        return self._track_future(self._run_in_executor(*args))

    async def _track_backend(self, connection: socket.socket, address: Any) -> None:
        _start_counting(connection)
        _backend_sockets.add(connection)
        await self._track_future(self._loop.create_task(self._connect_socket(connection, address)))

    def _execute_command(self) -> None:
        line = b""
        with suppress(ConnectionError):
            line = self._control.recv(_READ_SIZE_BYTES)  # one small command is sent at a time
        if not line:
            os._exit(0)  # the adapter has ended
        action, sent_byte_counts = json.loads(line)
        result = self._actions[action[0]](*action[1:]) if action else None
        self._reply_when_idle(result, sent_byte_counts)

    def _reply_when_idle(self, result: object, sent_byte_counts: list[Any]) -> None:
        """Reply once the clients' bytes are handled. A count of None is a closed connection."""

        def retry() -> None:
            self._reply_when_idle(result, sent_byte_counts)

        traffics = [_get_client_traffic(port) for port, _ in sent_byte_counts]
        if self._loop._ready or any(
            traffic and (count is None or traffic.received_count < count or traffic.is_blocked)
            for traffic, (_, count) in zip(traffics, sent_byte_counts, strict=True)
        ):
            self._loop.call_soon(retry)
        elif self._pending_futures or self._has_unanswered_backend():
            self._clock.call_real_later(_POLL_SECONDS, retry)
        else:
            byte_counts = [traffic and traffic.sent_count for traffic in traffics]
            reply = [result, byte_counts, self._clock.last_timer_id]
            self._control.sendall(json.dumps(reply).encode() + b"\n")

    def _has_unanswered_backend(self) -> bool:
        for backend in list(_backend_sockets):
            if start_time := _traffic_by_socket[backend].unanswered_since:
                if monotonic() - start_time < _BACKEND_TIMEOUT_SECONDS:
                    return True
                _backend_sockets.discard(backend)
        return False


def install_hooks() -> None:
    """Patch `socket`, `asyncio` and `random`, as the variable WIZARD_RULES_SERVER specifies."""
    control_port, port, fixed_port = json.loads(os.environ["WIZARD_RULES_SERVER"])
    bind, accept = socket.socket.bind, socket.socket.accept
    create_server = asyncio.BaseEventLoop.create_server
    random_source = RandomSource()
    controllers: list[_Controller] = []

    def bind_to_loopback(listener: socket.socket, address: Any) -> None:
        if host := _LOOPBACK_BY_FAMILY.get(listener.family):
            address = (host, port if address[1] == fixed_port else address[1])
        bind(listener, address)

    def is_game_listener(listener: Any) -> bool:
        return listener.family in _LOOPBACK_BY_FAMILY and listener.getsockname()[1] == port

    def accept_and_count(listener: socket.socket) -> tuple[socket.socket, Any]:
        connection, address = accept(listener)
        if controllers and is_game_listener(listener):
            _start_counting(connection)
            _client_sockets_by_port[address[1]] = connection
        return connection, address

    async def create_and_control(loop: Any, *args: Any, **kwargs: Any) -> asyncio.Server:
        server: asyncio.Server = await create_server(loop, *args, **kwargs)
        is_selector_loop = isinstance(loop, asyncio.SelectorEventLoop)
        if is_selector_loop and not controllers and any(map(is_game_listener, server.sockets)):
            controllers.append(_Controller(loop, control_port, random_source))
        return server

    socket.socket.bind = bind_to_loopback  # type: ignore[assignment,method-assign]
    socket.socket.accept = accept_and_count  # type: ignore[assignment,method-assign]
    asyncio.BaseEventLoop.create_server = create_and_control  # type: ignore[assignment,method-assign]
    # uvloop is compiled and cannot be patched, so the standard loop replaces it.
    sys.modules["uvloop"] = SimpleNamespace(  # type: ignore[assignment]
        run=asyncio.run, new_event_loop=asyncio.new_event_loop, install=lambda: None
    )
