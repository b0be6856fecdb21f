"""Converts termination signals to `KeyboardInterrupt`, so that a run can clean up."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def handle_termination_signals() -> Iterator[None]:
    """Raise `KeyboardInterrupt` on a termination signal for the duration of the context.

    The caller can then stop its engines and write its reports. A signal that is ignored, as under
    `nohup`, remains ignored.
    """
    with ExitStack() as exit_stack:
        for signal_name in ("SIGTERM", "SIGHUP", "SIGBREAK"):  # each platform defines two of these
            signal_number = getattr(signal, signal_name, None)
            if signal_number and signal.getsignal(signal_number) is not signal.SIG_IGN:
                previous_handler = signal.signal(signal_number, signal.default_int_handler)
                exit_stack.callback(signal.signal, signal_number, previous_handler)
        yield
