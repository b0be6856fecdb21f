"""Fake timers and seeded random numbers for an asyncio server."""

import asyncio
import random
import sys
from collections.abc import Callable
from contextvars import Context
from types import FrameType
from typing import Any

_TRANSPORT_PACKAGES = {"aiohttp", "engineio", "hypercorn", "socketio", "uvicorn", "websockets"}
"""The packages whose timers stay real, because a fake heartbeat would drop the clients."""
_EPOCH_SECONDS = 1_767_225_600  # 1 January 2026
_START_TIME_RANGE_SECONDS = 30 * 24 * 60 * 60


def _is_transport_caller(frame: FrameType | None) -> bool:
    """Return whether the code that starts a timer at `frame` belongs to a transport package."""
    while frame:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package != "asyncio" and frame.f_code.co_name != "sleep":  # socketio wraps `sleep`
            return package in _TRANSPORT_PACKAGES
        frame = frame.f_back
    return True


class Clock:
    """Replaces the timers of `loop` and the wall clock. Durations are in milliseconds."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        import time_machine

        self._loop, self._call_real_at = loop, loop.call_at
        self._traveller = time_machine.travel(_EPOCH_SECONDS, tick=False).start()
        self._now = 0
        self._timers: list[tuple[int, int, asyncio.TimerHandle]] = []  # due time, id and handle
        self.last_timer_id = 0
        loop.call_at = self._call_at  # type: ignore[assignment,method-assign]

    def call_real_later(self, seconds: float, callback: Callable[[], object]) -> None:
        self._call_real_at(self._loop.time() + seconds, callback)

    def _call_at(
        self, when: float, callback: Any, *args: Any, context: Context | None = None
    ) -> asyncio.TimerHandle:
        if _is_transport_caller(sys._getframe(1)):
            return self._call_real_at(when, callback, *args, context=context)
        handle = asyncio.TimerHandle(when, callback, args, self._loop, context)
        # Rounded to 10 ms, so that the real time since `when` was computed does not reorder timers.
        delay = max(0, 10 * round(100 * (when - self._loop.time())))
        self.last_timer_id += 1
        self._timers.append((self._now + delay, self.last_timer_id, handle))
        return handle

    def seed_date(self, seed: int) -> None:
        """Set the wall clock to a time that depends only on `seed`."""
        offset = random.Random(f"date {seed}").uniform(0, _START_TIME_RANGE_SECONDS)
        self._traveller.move_to(_EPOCH_SECONDS + offset)

    def fire_next(self) -> int | None:
        """Advance to the earliest timer and fire it. Return its delay, or None if there is none."""
        delay = self.fire_early(0, float("inf"))
        if delay:
            self._now += delay
            self._traveller.shift(delay / 1000)
        return delay

    def fire_early(self, after_id: int, max_delay: float) -> int | None:
        """Fire the earliest timer newer than `after_id` that is due within `max_delay`.

        The clock does not advance. Return the timer's delay, or None if there is none.
        """
        self._timers = [timer for timer in self._timers if not timer[2].cancelled()]
        timer = min((timer for timer in self._timers if timer[1] > after_id), default=None)
        if timer is None or timer[0] - self._now > max_delay:
            return None
        self._timers.remove(timer)
        self._loop.call_soon(timer[2]._run)
        return timer[0] - self._now


class RandomSource:
    """Replaces the entropy of the `random` module and of `secrets.choice` and `randbelow`.

    Random bytes and UUIDs stay random, because ids must be unique when a seed is used again.
    """

    def __init__(self) -> None:
        source = self._source = random.Random()
        self._seed_global = random.seed
        self._has_server_seed = False
        seed_instance = random.Random.seed

        def seed_with_default(instance: random.Random, a: Any = None, version: int = 2) -> None:
            seed_instance(instance, source.getrandbits(128) if a is None else a, version)

        def record_global_seed(a: Any = None, version: int = 2) -> None:
            self._has_server_seed = a is not None
            self._seed_global(source.getrandbits(128) if a is None else a, version)

        random.seed = record_global_seed
        random.Random.seed = seed_with_default  # type: ignore[assignment,method-assign]
        random.SystemRandom.random = source.random  # type: ignore[assignment,method-assign]
        random.SystemRandom.getrandbits = source.getrandbits  # type: ignore[assignment,method-assign]

    def seed(self, seed: str) -> None:
        """Seed the generators. A seed that the server chose stays, so that a constant one shows."""
        self._source.seed(seed)
        if not self._has_server_seed:
            self._seed_global(self._source.getrandbits(128))
