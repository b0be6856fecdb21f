"""The objects that the functions of a socket adapter receive."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from msgspec import UNSET

from wizard_rules.kit.adapter.driving import Turn
from wizard_rules.kit.adapter.sockets.events import EventMerger
from wizard_rules.kit.adapter.table import Table

if TYPE_CHECKING:
    from wizard_rules.kit.adapter.sockets.connections import WebSocketConnection


class Client:
    """One seat's client. An adapter may set attributes of its own, which survive a rejoin."""

    connection: WebSocketConnection

    def __init__(self, game: Game, seat: int) -> None:
        self.game, self.seat = game, seat
        self.inbox: list[Any] = []
        """The messages that have arrived since the last barrier."""

    def send(self, *args: Any) -> None:
        """Send a WebSocket message, or a socket.io event's name and arguments."""
        if not self.connection.is_open:
            raise ConnectionError(f"The server closed the connection of seat {self.seat}")
        self.connection.send(*args)
        self.game._has_unsettled_message = True

    def wait_for(self, is_expected: Callable[[Any], object]) -> None:
        """Read until a message satisfies `is_expected`. For use in a `barrier` function."""
        start_index = len(self.inbox)
        self.connection.receive_until(lambda: any(map(is_expected, self.inbox[start_index:])))


class Game:
    """What the server has said about one game. An adapter may set attributes of its own."""

    def __init__(self, table: Table, url: str, settle: Callable[[], object]) -> None:
        self.players, self.rules, self.url = table.players, table.rules, url
        self.id = os.urandom(4).hex().upper()
        """Unique among all games, for use as the name of a room."""
        self.clients = [Client(self, seat) for seat in range(table.players)]
        self.hands: list[Any] = [[] for _ in self.clients]
        """Each seat's current hand. With the next three, it is reported before the first bid."""
        self.dealer: Any = None
        self.turned: Any = UNSET
        self.trump: Any = UNSET
        self.settle = settle
        """Runs the barrier and reads the messages. For use between the steps of a `join`."""
        self._events = EventMerger(table)
        self._seen_keys: set[Hashable] = set()
        self._has_unsettled_message = self._is_over = self._is_refused = False
        self._refusal_reason: object = None
        self._winners: Iterable[int] | None = None
        self._accepted_count = 0

    def turn(
        self,
        kind: str,
        seat: Any = None,
        offered: Iterable[Any] | None = None,
        sees: Mapping[str, object] | None = None,
    ) -> None:
        """Report that the server waits for `seat`'s move of `kind`, or for none if `"pause"`."""
        self._events.record_turn(Turn(kind, seat, offered, sees))

    def trick(self, *args: Any, **kwargs: Any) -> None:
        """As `Table.trick`."""
        self._events.record_statement("trick", *args, **kwargs)

    def scored(self, *args: Any, **kwargs: Any) -> None:
        """As `Table.scored`."""
        self._events.record_statement("scored", *args, **kwargs)

    def moved(self, seat: int, kind: str, value: object) -> None:
        """As `Table.moved`."""
        self._events.record_statement("moved", seat, kind, value)

    def over(self, winners: Iterable[int] | None = None) -> None:
        """Report that the game has ended. Omit `winners` if the server names none."""
        self._is_over, self._winners = True, winners

    def refused(self, reason: object = None) -> None:
        """Report that the server says that it refused the move."""
        self._is_refused, self._refusal_reason = True, reason

    def accepted(self) -> None:
        """Report that the server says that it took the move."""
        self._accepted_count += 1

    def once(self, key: Hashable) -> bool:
        """Return True only the first time that `key` is given."""
        is_new = key not in self._seen_keys
        self._seen_keys.add(key)
        return is_new

    def _take_snapshot(self) -> object:
        """Return a value that changes when the game does, but not when a message repeats it."""
        return (
            self._events.find_pending_turn()[:2],
            [len(hand or ()) for hand in self.hands],
            (self._events.statement_count, self._accepted_count, self._is_over),
        )
