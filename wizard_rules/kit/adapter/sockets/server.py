"""A server's process, and the barrier that waits until it has handled the clients' messages."""

import atexit
import os
import select
import socket
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any, Literal

import msgspec
import psutil

from wizard_rules.errors import WizardError

if TYPE_CHECKING:
    from wizard_rules.kit.adapter.sockets.connections import MessageHandler, WebSocketConnection
    from wizard_rules.kit.adapter.sockets.game import Client

_LOOPBACK = "127.0.0.1"
_PRELOAD_DIRECTORY = Path(__file__).with_name("preload")
_MODULES_BY_TRANSPORT = {"websocket": ["websockets"], "socket.io": ["websockets", "socketio"]}
_POLL_SECONDS = 0.02
_CONTROL_TIMEOUT_SECONDS = 3
"""The wait for the control connection, which a controlled server opens as soon as it listens."""
_SLOW_START_SECONDS = 3
"""The delay before a hint is logged. It precedes the kit's timeout, which then shows the log."""
_EXIT_TIMEOUT_SECONDS = 1
"""The wait for the exit status of a server that has closed a connection."""
_READ_SIZE_BYTES = 1 << 16


class Server:
    """A server that `command` starts on a free loopback port, or a running one at `url`.

    The constructor returns when the server listens. The port is in the variable PORT, replaces
    `{port}` in `command`, and replaces a `port` that is fixed in the server's code. `restart` gives
    each game a new process.

    `control` loads fake timers, seeded random numbers and the barrier into an asyncio server. Any
    other server needs `barrier`: `"ping"`, or a function that makes a round trip for a client.
    """

    def __init__(
        self,
        command: Sequence[object] = (),
        *,
        url: str = "",
        transport: Literal["websocket", "socket.io"] = "websocket",
        cwd: str | Path | None = None,
        env: Mapping[str, str] = {},
        port: int | None = None,
        restart: bool = False,
        control: bool | None = None,
        barrier: Literal["ping"] | Callable[[Client], object] | None = None,
    ) -> None:
        self.is_controlled = not url if control is None else control
        if isinstance(command, str) or bool(command) == bool(url) or (url and control):
            raise WizardError(
                'Server takes either a command, such as ["python", "server.py"], '
                "or a url without control"
            )
        if transport not in _MODULES_BY_TRANSPORT:
            raise WizardError(f'transport is "websocket" or "socket.io", not {transport!r}')
        if not (barrier == "ping" or callable(barrier) or (not barrier and self.is_controlled)):
            raise WizardError(
                'barrier is "ping" or a function, and a server without control needs one'
            )
        for name in _MODULES_BY_TRANSPORT[transport]:
            if not find_spec(name):
                raise WizardError(f"{name} is missing. Run: pip install websockets python-socketio")
        self._command, self._cwd, self._env = [str(part) for part in command], cwd, env
        self._transport, self._fixed_port, self._barrier = transport, port, barrier
        self._should_restart, self._parent_pid = restart, os.getppid()
        self._process: psutil.Popen | None = None
        self._control: socket.socket | None = None
        self.url = url
        self.last_timer_id = 0
        """The id of the latest fake timer, as of the last barrier. Ids increase."""
        atexit.register(self.stop)
        self.ensure_running()

    @property
    def is_reusable(self) -> bool:
        """Whether the process will serve the next game too."""
        return not self._command or (self._process is not None and not self._should_restart)

    def ensure_running(self) -> None:
        """Start the process unless it is running, and wait until it listens."""
        if self._process or not self._command:
            return
        with socket.create_server((_LOOPBACK, 0)) as control_listener:
            with socket.create_server((_LOOPBACK, 0)) as port_listener:
                port = port_listener.getsockname()[1]
            self._start_process(port, control_listener.getsockname()[1])
            self._wait_for_port(port)
            self.url, self.last_timer_id = f"http://{_LOOPBACK}:{port}", 0
            if not self.is_controlled:
                return
            if not select.select([control_listener], [], [], _CONTROL_TIMEOUT_SECONDS)[0]:
                self._check_process()
                self.stop()
                raise WizardError(
                    "The server listens, but not on an asyncio loop that can be controlled. "
                    "Pass control=False and a barrier."
                )
            self._control = control_listener.accept()[0]
            self._control.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def _start_process(self, port: int, control_port: int) -> None:
        environment = {**os.environ, "HOST": _LOOPBACK, "PORT": str(port), **self._env}
        if self.is_controlled:
            search_path = filter(None, [str(_PRELOAD_DIRECTORY), environment.get("PYTHONPATH")])
            environment["PYTHONPATH"] = os.pathsep.join(search_path)
            ports = [control_port, port, self._fixed_port]
            environment["WIZARD_RULES_SERVER"] = msgspec.json.encode(ports).decode()
        try:
            # The child stays in this process group, which the kit kills after a hang or Ctrl-C.
            self._process = psutil.Popen(
                [argument.replace("{port}", str(port)) for argument in self._command],
                cwd=self._cwd,
                env={"PYTHONUNBUFFERED": "1"} | environment,
                stdin=subprocess.DEVNULL,
                stdout=2,
            )
        except OSError as error:
            raise WizardError(f"The server ({self._command[0]}) could not start: {error}") from None

    def _wait_for_port(self, port: int) -> None:
        hint_time = monotonic() + _SLOW_START_SECONDS
        while True:
            self._check_process()
            with suppress(ConnectionError), socket.create_connection((_LOOPBACK, port)):
                return
            if monotonic() > hint_time:
                hint_time = float("inf")
                print(
                    f"The server does not listen on port {port} yet. It must read PORT, "
                    "or take {port} in its command, or match the option port.",
                    file=sys.stderr,
                )
            sleep(_POLL_SECONDS)

    def _check_process(self, timeout_seconds: float = 0) -> None:
        """Raise `ChildProcessError` if the process has ended, or ends within `timeout_seconds`."""
        if os.getppid() != self._parent_pid:  # the kit was killed while the server hangs
            self.stop()
            os._exit(1)
        if self._process:
            with suppress(psutil.TimeoutExpired):
                status = self._process.wait(timeout_seconds)
                self.stop()
                raise ChildProcessError(
                    f"The server ({' '.join(self._command)}) ended with exit status {status}"
                )

    def stop(self) -> None:
        """Kill the process and its descendants."""
        process, self._process = self._process, None
        if self._control:
            self._control.close()
        if process:
            with suppress(psutil.Error):
                for member in [*process.children(recursive=True), process]:
                    with suppress(psutil.Error):
                        member.kill()
            process.wait()

    def open_connection(
        self, on_message: MessageHandler, /, path: str = "", **options: Any
    ) -> WebSocketConnection:
        """Open a connection to `path`. Each message is passed to `on_message`."""
        from wizard_rules.kit.adapter.sockets import connections

        if path[:1] not in "/?":
            raise WizardError(f"path must start with / or ?, not {path!r}")
        url = self.url.rstrip("/") + path
        connection_class = (
            connections.SocketIoConnection
            if self._transport == "socket.io"
            else connections.WebSocketConnection
        )
        websocket_url = "ws" + url.removeprefix("http") if url.startswith("http") else url
        try:
            return connection_class(websocket_url, on_message, self._wait_readable, **options)
        except OSError as error:
            self._check_process(_POLL_SECONDS)
            raise ConnectionError(
                f"Cannot connect to {url} with transport {self._transport!r}: {error}"
            ) from None

    def _wait_readable(self, target: socket.socket) -> None:
        while not select.select([target], [], [], _POLL_SECONDS)[0]:
            self._check_process()

    def receive_available(self, connections: Iterable[WebSocketConnection], seconds: float) -> None:
        """Read from each of `connections` that has data, waiting up to `seconds` for the first."""
        by_socket = {
            connection.socket: connection for connection in connections if connection.is_open
        }
        for readable in select.select(by_socket, [], [], seconds)[0]:
            by_socket[readable].receive()
        self._check_process()

    def run_barrier(self, clients: Sequence[Client], action: Sequence[object] = ()) -> Any:
        """Wait until the server has handled what `clients` sent, and they have read its messages.

        A controlled server first executes `action`, a name and arguments. Return its result.
        """
        if self._barrier:
            _run_round_trips(clients, self._barrier if callable(self._barrier) else _ping_client)
        if not self.is_controlled:
            return None
        connections = [client.connection for client in clients]
        sent_counts = [
            (connection.port, connection.sent_count if connection.is_open else None)
            for connection in connections
        ]
        reply = self._send_command([action, sent_counts], connections)
        result, byte_counts, self.last_timer_id = msgspec.json.decode(reply)
        for connection, byte_count in zip(connections, byte_counts, strict=True):
            while connection.is_open and (
                byte_count is None or connection.received_count < byte_count
            ):
                connection.receive()
        return result

    def _send_command(self, command: object, connections: list[WebSocketConnection]) -> bytes:
        """Send `command` on the control connection, and return the reply."""
        assert self._control
        reply = b""
        with suppress(ConnectionError):
            self._control.sendall(msgspec.json.encode(command))
            while not reply.endswith(b"\n"):
                while not select.select([self._control], [], [], _POLL_SECONDS)[0]:
                    self.receive_available(connections, 0)  # the server's buffers may be full
                if not (data := self._control.recv(_READ_SIZE_BYTES)):
                    break
                reply += data
            else:
                return reply
        self._check_process(_EXIT_TIMEOUT_SECONDS)
        self.stop()  # a launcher has outlived the server
        raise ChildProcessError(f"The server ({' '.join(self._command)}) ended")


def _ping_client(client: Client) -> None:
    client.connection.ping()


def _run_round_trips(
    clients: Sequence[Client], make_round_trip: Callable[[Client], object]
) -> None:
    """Make round trips until `clients` have received the response to all that they sent."""

    def run_pass(selected: Iterable[Client], send: Callable[[Client], object]) -> None:
        for client in selected:
            if client.connection.is_open:
                send(client)
            client.connection.has_sent = False

    run_pass([client for client in clients if client.connection.has_sent], make_round_trip)
    if make_round_trip is not _ping_client:
        run_pass(clients, make_round_trip)
    # A real timer may start a broadcast during a pass, so only a pass without a message shows that
    # all seats agree.
    previous_count = None
    while previous_count != (previous_count := sum(len(client.inbox) for client in clients)):
        run_pass(clients, _ping_client)
