"""Small array helpers: ragged ranges in NumPy, and the crossings between NumPy and Arrow.

The crossings go through buffers, because `pa.array` and `to_numpy` import pandas wherever it is installed,
and that takes longer than augmenting a small dataset does.
"""

import io
from collections.abc import Iterable, Iterator, Sequence, Sized

import numpy as np
import pyarrow as pa


def offsets_of(sizes: np.ndarray) -> np.ndarray:
    """Say where each of these pieces starts when they lie end to end, and where the last one stops."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def lengths_of(items: Sequence[Sized]) -> np.ndarray:
    return np.fromiter(map(len, items), np.int64, len(items))


def objects(texts: Sequence[str]) -> np.ndarray:
    """Hold strings in an array, so that they can be picked by index without being copied."""
    return np.fromiter(texts, object, len(texts))


def preceding(values: np.ndarray) -> np.ndarray:
    """Give each item the value of the one before it, and the first a zero."""
    shifted = np.zeros_like(values)
    shifted[1:] = values[:-1]
    return shifted


def following(values: np.ndarray) -> np.ndarray:
    """Give each item the value of the one after it, and the last a zero."""
    return preceding(values[::-1])[::-1]


def covered(size: int, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Mark the items that lie in at least one of the ranges."""
    mask = np.zeros(size, bool)
    for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
        mask[start:stop] = True
    return mask


def expand(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List the members of groups of these sizes: each one's group, and its rank inside that group.

    >>> expand(np.array([2, 0, 3]))
    (array([0, 0, 2, 2, 2]), array([0, 1, 0, 1, 2]))
    """
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group, np.arange(len(group)) - offsets_of(sizes)[group]


def batch_bounds(sizes: np.ndarray, limit: int) -> Iterator[tuple[int, int]]:
    """Cut items into runs whose sizes add up to at most `limit`. An item above it gets a run of its own."""
    offsets = offsets_of(sizes)
    start = 0
    while start < len(sizes):
        stop = max(start + 1, int(np.searchsorted(offsets, offsets[start] + limit, side="right")) - 1)
        yield start, stop
        start = stop


def scratch_memory() -> pa.MemoryPool:
    """For large, short-lived buffers. Arrow's own allocator would keep their memory from NumPy."""
    return pa.system_memory_pool()


def to_numpy(numbers: pa.Array) -> np.ndarray:
    return np.from_dlpack(numbers)


def to_flags(booleans: pa.Array) -> np.ndarray:
    return to_numpy(booleans.cast(pa.uint8())).astype(bool)


def list_lengths(lists: pa.Array) -> np.ndarray:
    return np.diff(to_numpy(lists.offsets))


def integers(numbers: np.ndarray) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(numbers, np.int32))
    return pa.Array.from_buffers(pa.int32(), len(numbers), [None, buffer])


def strings(texts: Iterable[str]) -> pa.Array:
    # Each text is encoded straight into the one buffer, so that the texts may come one by one.
    data = io.BytesIO()
    offsets = offsets_of(np.fromiter(map(data.write, map(str.encode, texts)), np.int64))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data.getvalue())]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def take_shared(values: pa.Array, indices: np.ndarray) -> pa.DictionaryArray:
    """Like `values.take(indices)`, but a value that is taken many times is stored once."""
    return pa.DictionaryArray.from_arrays(integers(indices), values, safe=False)


def trim_shared(column: pa.DictionaryArray) -> pa.DictionaryArray:
    """Cut a slice's dictionary down to the stretch that it uses."""
    indices = to_numpy(column.indices)
    first, last = int(indices.min()), int(indices.max())
    return take_shared(column.dictionary.slice(first, last - first + 1), indices - first)
