"""Keep Python's garbage collector out of the way of work that makes many objects and few cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 500_000


@contextmanager
def rare_cycle_collection() -> Iterator[None]:
    thresholds = gc.get_threshold()
    # An inner call, or one in another thread, must not take the raised threshold for the one to put back.
    if not 0 < thresholds[0] < _RARELY:
        yield
        return
    gc.set_threshold(_RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
