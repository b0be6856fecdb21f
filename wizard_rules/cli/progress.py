"""Displays the phase of a running check, and an estimate of the time left."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread
from time import monotonic

import click

CLEAR_LINE = "\r\x1b[K"
_TERMINAL_INTERVAL_SECONDS = 0.25
_LOG_INTERVAL_SECONDS = 30.0
"""The time between two lines without a terminal. A usual check ends before the first."""
_MIN_SAMPLE_SECONDS = 2
"""The time before the first estimate, since start-up makes an earlier one far too long."""
_SLOW_RUN_SECONDS = 300
"""With more time left than this, the options that shorten a run are suggested once."""
_SLOW_RUN_HINT = "For a shorter run, add --effort quick, --players 3 or --max-rounds 3."


def format_duration(seconds: float) -> str:
    """Return `seconds` in the largest unit of which it has at least two."""
    if seconds < 120:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


class ProgressState:
    """The phase and the done fraction of a check. `clock` returns the time in seconds."""

    def __init__(self, label: str, clock: Callable[[], float] = monotonic) -> None:
        self._label, self._clock = label, clock
        self._phase, self._fraction = "starting the engine", 0.0
        self._start_time = self._advance_time = clock()
        self._sample_start: tuple[float, float] | None = None
        """The time and the fraction from which the speed is measured."""

    def set_phase(self, phase: str) -> None:
        self._phase = phase

    def set_fraction(self, fraction: float) -> None:
        """Set the done `fraction`. It decreases if a rule set is checked a second time."""
        if fraction != self._fraction or self._sample_start is None:
            self._advance_time = self._clock()
        if self._sample_start is None or fraction < self._fraction:
            self._sample_start = self._advance_time, fraction
        self._fraction = fraction

    def estimate_seconds_left(self) -> float | None:
        """Return the time left at the speed so far, or None if it is unknown or overdue."""
        if self._sample_start is None:
            return None
        start_time, start_fraction = self._sample_start
        sample_seconds = self._advance_time - start_time
        if sample_seconds < _MIN_SAMPLE_SECONDS or self._fraction <= start_fraction:
            return None
        seconds_left = sample_seconds * (1 - self._fraction) / (self._fraction - start_fraction)
        seconds_left -= self._clock() - self._advance_time
        return seconds_left if seconds_left > 0 else None

    def format_line(self) -> str:
        """Return the label, the percentage, the phase, and the time spent and left."""
        elapsed_text = format_duration(self._clock() - self._start_time)
        line = f"{self._label} {int(100 * self._fraction)}%: {self._phase}, {elapsed_text} so far"
        seconds_left = self.estimate_seconds_left()
        return f"{line}, about {format_duration(seconds_left)} left" if seconds_left else line


_output_lock = Lock()


def print_notice(text: str) -> None:
    """Print `text` to standard error, in place of the progress line if that is a terminal."""
    with _output_lock:
        click.echo(CLEAR_LINE * sys.stderr.isatty() + text, err=True)


@contextmanager
def display_progress(state: ProgressState, can_be_shortened: bool) -> Iterator[None]:
    """Display `state` on standard error from a thread, since one message may take long.

    If `can_be_shortened`, a slow run gets a hint about the options that shorten it.
    """
    is_terminal, stop_event = sys.stderr.isatty(), Event()

    def display_until_stopped() -> None:
        is_hint_due = can_be_shortened
        interval_seconds = _TERMINAL_INTERVAL_SECONDS if is_terminal else _LOG_INTERVAL_SECONDS
        with suppress(OSError):  # a closed standard error must not affect the check
            while not stop_event.wait(interval_seconds):
                if is_hint_due and (state.estimate_seconds_left() or 0) > _SLOW_RUN_SECONDS:
                    is_hint_due = False
                    print_notice(_SLOW_RUN_HINT)
                line = state.format_line()
                if is_terminal:  # a wrapped line could not be overwritten
                    line = CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1]
                with _output_lock:
                    click.echo(line, err=True, nl=not is_terminal)

    thread = Thread(target=display_until_stopped, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop_event.set()
        thread.join()
        if is_terminal:
            click.echo(CLEAR_LINE, err=True, nl=False)
