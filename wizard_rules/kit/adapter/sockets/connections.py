"""A client's connection, which reads only when it is told to, and counts its bytes.

The protocols come from `websockets` and `python-socketio`. Their clients read on threads of their
own, which would leave no way to know that all that has arrived has been dispatched.
"""

import socket
import ssl
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import msgspec
from websockets.client import ClientProtocol
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import State
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

_READ_SIZE_BYTES = 1 << 16

MessageHandler = Callable[[Any], None]
SocketWaiter = Callable[[socket.socket], None]
"""Blocks until the socket is readable, or raises an error if the server has ended."""


class WebSocketConnection:
    """A plain WebSocket to `url`. Each message is passed to `on_message`."""

    def __init__(
        self,
        url: str,
        on_message: MessageHandler,
        wait_readable: SocketWaiter,
        *,
        headers: Mapping[str, str] = {},
        protocols: Sequence[Subprotocol] | None = None,
    ) -> None:
        uri = parse_uri(url)
        self._on_message, self._wait_readable = on_message, wait_readable
        self._protocol = ClientProtocol(uri, subprotocols=protocols, max_size=None)
        self._fragments: list[Frame] = []
        self._has_pong = False
        self.has_sent = True
        """Whether a message was sent since the barrier last cleared this flag."""
        self.sent_count = self.received_count = 0
        self.socket = socket.create_connection((uri.host, uri.port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if uri.secure:
            context = ssl.create_default_context()
            self.socket = context.wrap_socket(self.socket, server_hostname=uri.host)
        self.port: int = self.socket.getsockname()[1]
        self.is_open = True
        request = self._protocol.connect()
        request.headers.update(headers)
        self._protocol.send_request(request)
        self._flush()
        self.receive_until(lambda: self._protocol.state is not State.CONNECTING)
        if self._protocol.handshake_exc:
            raise ConnectionError(self._protocol.handshake_exc)

    def send(self, message: Any) -> None:
        """Send `message`: a string or bytes unchanged, and any other value as JSON."""
        self.has_sent = True
        if isinstance(message, bytes):
            self._protocol.send_binary(message)
        else:
            is_text = isinstance(message, str)
            self._protocol.send_text(message.encode() if is_text else msgspec.json.encode(message))
        self._flush()

    def _flush(self) -> None:
        if data := b"".join(self._protocol.data_to_send()):
            self.sent_count += len(data)
            with suppress(ConnectionError):  # the next read finds that the connection is closed
                self.socket.sendall(data)

    def receive_until(self, is_done: Callable[[], object]) -> None:
        """Read and dispatch until `is_done()` or the connection closes."""
        while self.is_open and not is_done():
            self._wait_readable(self.socket)
            self.receive()

    def receive(self) -> None:
        """Read once, blocking if nothing has arrived, and dispatch the complete messages."""
        data = b""
        with suppress(ConnectionError):
            data = self.socket.recv(_READ_SIZE_BYTES)
        self.received_count += len(data)
        if data:
            self._protocol.receive_data(data)
        else:
            self._protocol.receive_eof()
        for event in self._protocol.events_received():
            if isinstance(event, Frame):
                self._handle_frame(event)
        self._flush()
        if not data or self._protocol.close_rcvd or self._protocol.handshake_exc:
            self.is_open = False
            self.socket.close()

    def _handle_frame(self, frame: Frame) -> None:
        if frame.opcode is Opcode.PONG:
            self._has_pong = True
        elif frame.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
            self._fragments.append(frame)
            if frame.fin:
                fragments, self._fragments = self._fragments, []
                data = b"".join([fragment.data for fragment in fragments])
                self._handle_data(data.decode() if fragments[0].opcode is Opcode.TEXT else data)

    def _handle_data(self, data: str | bytes) -> None:
        message: Any = data
        if isinstance(data, str):
            with suppress(msgspec.DecodeError):
                message = msgspec.json.decode(data)
        self._on_message(message)

    def ping(self) -> None:
        """Send a ping, and read until its pong arrives."""
        self._has_pong = False
        self._protocol.send_ping(b"")
        self._flush()
        self.receive_until(lambda: self._has_pong)

    def close(self) -> None:
        """Close the connection as a browser does that reloads its page."""
        if self.is_open and self._protocol.state is State.OPEN:
            self._protocol.send_close(CloseCode.GOING_AWAY)
            self._flush()
        self.receive_until(lambda: False)


class SocketIoConnection(WebSocketConnection):
    """A socket.io client of protocol 5. The path of `url` is the namespace."""

    # The packet types of Engine.IO, which prefix each text frame.
    _OPEN, _PING, _PONG, _MESSAGE = "0234"

    def __init__(
        self,
        url: str,
        on_message: MessageHandler,
        wait_readable: SocketWaiter,
        *,
        auth: object = None,
        socketio_path: str = "socket.io",
        headers: Mapping[str, str] = {},
    ) -> None:
        from socketio import packet  # type: ignore[import-untyped]

        parts = urlsplit(url)
        self._packets, self._namespace, self._auth = packet, parts.path or "/", auth
        self._ack_ids = count()
        self._ack_handlers: dict[int, tuple[str, Callable[..., object]]] = {}
        self._partial_packet: Any = None
        self._is_connected = False
        endpoint = parts._replace(
            path=f"/{socketio_path.strip('/')}/",
            query=f"EIO=4&transport=websocket&{parts.query}".rstrip("&"),
        )
        super().__init__(endpoint.geturl(), on_message, wait_readable, headers=headers)
        self.receive_until(lambda: self._is_connected)
        if not self._is_connected:
            raise ConnectionError("the server closed the connection")

    def send(self, message: Any, *args: Any) -> None:
        """Emit the event `message`. A function that ends `args` receives the acknowledgement."""
        ack_id = None
        if args and callable(args[-1]):
            ack_id = next(self._ack_ids)
            self._ack_handlers[ack_id], args = (message, args[-1]), args[:-1]
        self._send_packet(self._packets.EVENT, [message, *args], ack_id)

    def _send_packet(self, packet_type: int, data: object, ack_id: int | None = None) -> None:
        encoded = self._packets.Packet(packet_type, data, self._namespace, ack_id).encode()
        text, *attachments = encoded if isinstance(encoded, list) else [encoded]
        for frame_data in (self._MESSAGE + text, *attachments):
            super().send(frame_data)

    def _handle_data(self, data: str | bytes) -> None:
        if isinstance(data, bytes):
            if self._partial_packet.add_attachment(data):
                self._handle_packet(self._partial_packet)
        elif data[0] == self._OPEN:
            self._send_packet(self._packets.CONNECT, self._auth)
        elif data[0] == self._PING:
            super().send(self._PONG)
        elif data[0] == self._MESSAGE:
            self._partial_packet = self._packets.Packet(encoded_packet=data[1:])
            if not self._partial_packet.attachment_count:
                self._handle_packet(self._partial_packet)

    def _handle_packet(self, packet: Any) -> None:
        match packet.packet_type:
            case self._packets.CONNECT:
                self._is_connected = True
            case self._packets.CONNECT_ERROR:
                raise ConnectionError(packet.data)
            case self._packets.EVENT | self._packets.BINARY_EVENT:
                self._on_message(packet.data)
            case self._packets.ACK | self._packets.BINARY_ACK:
                name, on_ack = self._ack_handlers.pop(packet.id)
                self._on_message(["ack", name, *packet.data])
                on_ack(*packet.data)
