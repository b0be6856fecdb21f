"""Reduces the overhead of Python's cyclic garbage collector during a run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

GC_THRESHOLD = 700_000
"""Allocations between collections. A run creates millions of small objects and few cycles."""


@contextmanager
def raise_gc_threshold() -> Iterator[None]:
    """Set the garbage collector's threshold to `GC_THRESHOLD` for the duration of the context."""
    previous_thresholds = gc.get_threshold()
    gc.set_threshold(GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*previous_thresholds)
