"""The latest requests of a run, among which a fault's history is searched."""

from collections import deque
from collections.abc import Iterator

from wizard_rules.kit.protocol.messages import Record

_MAX_MESSAGE_COUNT = 40_000
"""About 40 games. The search replays them several times, and a stale value is rarely older."""


class RequestLog:
    """The records of the latest requests, from the oldest to the newest."""

    def __init__(self) -> None:
        self._records: deque[Record] = deque()
        self._message_count = 0

    def add_record(self, record: Record) -> None:
        self._records.append(record)
        self._message_count += len(record)
        while self._message_count > _MAX_MESSAGE_COUNT:
            self._message_count -= len(self._records.popleft())

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records)
