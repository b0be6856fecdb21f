"""Low-latency reads from a pipe on which data usually arrives within microseconds."""

import os
import select
from collections.abc import Callable
from time import monotonic

_SPIN_SECONDS = 0.0002
"""The duration of the busy-wait, which covers the response time of a fast writer."""
_MAX_BACKOFF_EXPONENT = 9
"""The maximum backoff exponent: at least one in 512 reads still spins."""
_READ_SIZE_BYTES = 1 << 16
"""The default capacity of a Linux pipe."""


def make_spinning_reader(descriptor: int) -> Callable[[], bytes]:
    """Return a function that busy-waits briefly on `descriptor` before a blocking read.

    Waking a blocked process takes longer than a typical reply. Spinning is wasted if the writer is
    slow or has no free core, so it backs off exponentially: after a spin times out, some reads skip
    it. Their number doubles with each timeout and halves with each success.
    """
    if not hasattr(select, "poll"):  # Windows
        return lambda: os.read(descriptor, _READ_SIZE_BYTES)
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    backoff_exponent = remaining_skip_count = 0

    def read_chunk() -> bytes:
        nonlocal backoff_exponent, remaining_skip_count
        if remaining_skip_count:
            remaining_skip_count -= 1
        elif not poller.poll(0):
            deadline = monotonic() + _SPIN_SECONDS
            while not (ready_events := poller.poll(0)) and monotonic() < deadline:
                pass  # sched_yield would cost a whole time slice on a busy machine
            backoff_exponent = (
                max(backoff_exponent - 1, 0)
                if ready_events
                else min(backoff_exponent + 1, _MAX_BACKOFF_EXPONENT)
            )
            remaining_skip_count = 0 if ready_events else 2**backoff_exponent - 1
        return os.read(descriptor, _READ_SIZE_BYTES)

    return read_chunk
