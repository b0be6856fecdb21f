"""Merges what the seats' messages say into one sequence of statements and one pending turn."""

from collections import Counter
from typing import Any, NamedTuple

from wizard_rules.kit.adapter.driving import Turn
from wizard_rules.kit.adapter.table import Table

PAUSE = Turn("pause")


class _Announcement(NamedTuple):
    """A turn, and the first and the last batch in which a seat was told of it."""

    turn: Turn
    first_batch_index: int
    batch_index: int


class EventMerger:
    """Reports events to `table`. A batch holds the messages between two barriers."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._reported_keys: set[str] = set()
        self._batch_counts: Counter[str] = Counter()  # the occurrences reported in this batch
        self._seat_counts: Counter[str] = Counter()  # those in the current seat's messages
        self._seat, self._is_replay = 0, False
        self._announcements_by_seat: list[_Announcement | None] = [None] * table.players
        self.batch_index = self.statement_count = 0

    def start_batch(self) -> None:
        self.batch_index += 1
        self._batch_counts.clear()

    def start_seat(self, seat: int, is_replay: bool) -> None:
        """Attribute the following calls to `seat`. If `is_replay`, it may be sent old events."""
        self._seat, self._is_replay = seat, is_replay
        self._seat_counts.clear()

    def record_statement(self, method_name: str, *args: Any, **kwargs: Any) -> None:
        """Call the table's method, unless another seat has already received this event."""
        key = repr((method_name, args, kwargs))
        self._seat_counts[key] += 1
        if self._seat_counts[key] <= self._batch_counts[key] or (
            self._is_replay and key in self._reported_keys
        ):
            return
        self._batch_counts[key] += 1
        self._reported_keys.add(key)
        self.statement_count += 1
        getattr(self._table, method_name)(*args, **kwargs)

    def record_turn(self, turn: Turn) -> None:
        previous = self._announcements_by_seat[self._seat]
        is_repeated = previous and previous.turn[:2] == turn[:2]
        first_index = previous.first_batch_index if previous and is_repeated else self.batch_index
        self._announcements_by_seat[self._seat] = _Announcement(turn, first_index, self.batch_index)

    def discard_turns(self, seat: int, batch_index: int) -> None:
        """Forget the turns of `seat` announced up to `batch_index`, because it has moved."""
        for index, announcement in enumerate(self._announcements_by_seat):
            if announcement and (
                announcement.turn.seat == seat and announcement.batch_index <= batch_index
            ):
                self._announcements_by_seat[index] = None

    def find_pending_turn(self) -> Turn:
        """Return the newest turn that a seat was told is its own, or any other, or else `PAUSE`."""
        pending_turn, best_rank = PAUSE, (False, -1)
        for seat, announcement in enumerate(self._announcements_by_seat):
            if announcement and announcement.turn.kind != "pause":
                rank = (announcement.turn.seat == seat, announcement.first_batch_index)
                if rank > best_rank:
                    pending_turn, best_rank = announcement.turn, rank
        return pending_turn
