"""A list that moves to disk as it grows, so that memory does not depend on the size of the input."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterator
from typing import IO, Any, Generic, TypeVar

T = TypeVar("T")

MEMORY_CHARACTERS = 24_000_000
# After its first spill, a spool writes chunks of this size, which fit the processor's cache.
CHUNK_CHARACTERS = 250_000
# Each item counts for this much besides its text, so that many tiny items spill too.
ITEM_OVERHEAD = 500


def _as_it_is(item: Any) -> Any:
    return item


class Spool(Generic[T]):
    """Append, then iterate any number of times. The file has no name, so it cannot outlive the process.

    On disk an item takes the form that `pack` gives it, and that `unpack` undoes.
    """

    def __init__(self, pack: Callable[[T], Any] = _as_it_is, unpack: Callable[[Any], T] = _as_it_is) -> None:
        self._pack, self._unpack = pack, unpack
        self._recent: list[T] = []
        self._recent_size = 0
        self._file: IO[bytes] | None = None
        self._chunk_offsets: list[int] = []
        self._length = 0

    def append(self, item: T, characters: int = 0) -> None:
        self._recent.append(item)
        self._length += 1
        self._recent_size += characters + ITEM_OVERHEAD
        if self._recent_size > (MEMORY_CHARACTERS if self._file is None else CHUNK_CHARACTERS):
            self._spill()

    def _spill(self) -> None:
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed by the finalizer
            weakref.finalize(self, self._file.close)
        self._chunk_offsets.append(self._file.seek(0, os.SEEK_END))
        pickle.dump(list(map(self._pack, self._recent)), self._file, pickle.HIGHEST_PROTOCOL)
        self._recent, self._recent_size = [], 0

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        if self._file is not None:
            for offset in self._chunk_offsets:
                self._file.seek(offset)
                yield from map(self._unpack, pickle.load(self._file))
        yield from self._recent
