"""Hold checked rows as Arrow, in memory or on disk, and give them back passage by passage."""

import mmap
import tempfile
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from augment.base.arrays import expand, integers, lengths_of, offsets_of, take_shared, to_numpy, trim_shared
from augment.base.errors import AugmentError
from augment.corpus.schema import SCHEMA, SHARED_CONTEXTS
from augment.reading import tables
from augment.reading.tables import Row, to_chunk

MEMORY_CHARACTERS = 24_000_000
ROW_OVERHEAD = 800
# Where passages are scattered, a pass visits every chunk, so each pass fetches several tables' rows.
_TABLES_PER_PASS = 4
_CONTEXT = SCHEMA.get_field_index("context")

# A run is a stretch of adjacent rows that share a passage. Its `key` is the hash of the domain and the
# context, `length` is the context's, and `characters` is its rows' text once each has the context.
RUN = np.dtype([("key", np.int64), ("length", np.int32), ("rows", np.int32), ("characters", np.int64)])


class HeldChunk(NamedTuple):
    """Rows that a store holds. It serves them only once they are added, and in the order of adding."""

    number: int
    runs: np.ndarray


class Store:
    """Takes rows one by one or a chunk at a time, then `finish`, and then serves them any number of times.

    Beyond `MEMORY_CHARACTERS` the chunks go to a file that has no name, so that no run can leave it behind.
    Only a hash of each id and an entry for each run stay in memory.
    """

    def __init__(self) -> None:
        self._recent: dict[tuple[str, str], list[Row]] = {}
        self._recent_ids: set[str] = set()
        self._recent_size = 0
        self._ids = _Hashes()
        self._chunks = _Chunks()
        self._added: list[HeldChunk] = []

    @property
    def is_on_disk(self) -> bool:
        return self._chunks.file is not None

    def has_id(self, question_id: str) -> bool:
        return question_id in self._recent_ids or question_id in self._ids

    def add(self, domain: str, context: str, row: Row) -> None:
        self._recent_ids.add(row[0])
        rows = self._recent.setdefault((domain, context), [])
        self._recent_size += ROW_OVERHEAD + len(row[2]) + len(row[10]) + (0 if rows else len(context))
        rows.append(row)
        if self._recent_size > MEMORY_CHARACTERS:
            self._flush()

    def hold(self, chunk: pa.RecordBatch, contexts: list[str]) -> HeldChunk:
        """Take rows in the schema `SHARED_CONTEXTS`, whose dictionary has these contexts."""
        return HeldChunk(self._chunks.append(chunk), _runs_of(chunk, contexts))

    def read(self, held: HeldChunk) -> pa.RecordBatch:
        return self._chunks.read(held.number)

    def add_chunk(self, held: HeldChunk, ids: list[str]) -> bool:
        """Add the rows, unless one of their ids repeats. Return whether they were added."""
        self._flush()
        hashes = _Hashes.of(ids)
        if (hashes[1:] == hashes[:-1]).any() or self._ids.holds_any(hashes):
            return False
        self._ids.add(hashes)
        self._added.append(held)
        return True

    def finish(self) -> None:
        """Put the runs in the order of their passages, and the passages in that of their first rows."""
        self._flush()
        self._ids = _Hashes()
        runs = np.concatenate([np.empty(0, RUN), *(held.runs for held in self._added)])
        starts = [
            self._chunks.first_rows[number] + offsets_of(own["rows"])[:-1] for number, own in self._added
        ]
        self._added = []
        order, self._first_run = _by_passage(runs)
        self._run_start, self._run_rows = (
            np.concatenate([np.empty(0, np.int64), *starts])[order],
            runs["rows"][order],
        )
        self.context_lengths = runs["length"][order[self._first_run[:-1]]]
        self.question_counts = np.diff(offsets_of(self._run_rows)[self._first_run])
        characters = offsets_of(runs["characters"][order])[self._first_run]
        self._cuts = _table_cuts(offsets_of(self.question_counts), characters)

    def first_id(self, passage: int) -> str:
        return self._chunks.take(self._run_start[self._first_run[[passage]]], ["id"])["id"][0].as_py()

    def batches(self, *, shared_contexts: bool) -> Iterator[pa.Table]:
        """Tables of bounded size, with no passage cut in two, and its rows in the order of the input."""
        for first in range(0, len(self._cuts) - 1, _TABLES_PER_PASS):
            cuts = np.array(self._cuts[first : first + _TABLES_PER_PASS + 1])
            if self.is_on_disk:
                # Arrow's allocator would otherwise keep the memory of reading and of earlier passes.
                pa.default_memory_pool().release_unused()
            rows, contexts = self._gather(cuts[0], cuts[-1])
            bounds = offsets_of(self.question_counts[cuts[0] : cuts[-1]])[cuts - cuts[0]]
            for start, stop in pairwise(bounds.tolist()):
                shared = trim_shared(contexts[start:stop])
                if shared_contexts:
                    yield rows[start:stop].add_column(_CONTEXT, SHARED_CONTEXTS.field(_CONTEXT), shared)
                else:
                    texts = shared.dictionary_decode().cast(pa.string())
                    yield rows[start:stop].add_column(_CONTEXT, SCHEMA.field(_CONTEXT), texts)

    def close(self) -> None:
        self._recent = {}
        self._chunks.close()

    def _flush(self) -> None:
        if not self._recent:
            return
        runs = [
            (hash(key), len(key[1]), len(rows), _characters(key[1], rows))
            for key, rows in self._recent.items()
        ]
        self._added.append(
            HeldChunk(self._chunks.append(to_chunk(self._recent.items())), np.array(runs, RUN))
        )
        self._ids.add(_Hashes.of(list(self._recent_ids)))
        self._recent, self._recent_ids, self._recent_size = {}, set(), 0

    def _gather(self, first: int, stop: int) -> tuple[pa.Table, pa.DictionaryArray]:
        """These passages' rows without their contexts, and the contexts with one entry for each passage."""
        runs = slice(self._first_run[first], self._first_run[stop])
        run, rank = expand(self._run_rows[runs])
        others = [name for name in SCHEMA.names if name != "context"]
        rows = self._chunks.take(self._run_start[runs][run] + rank, others)
        texts = self._chunks.take(self._run_start[self._first_run[first:stop]], ["context"])["context"]
        return rows, take_shared(texts.combine_chunks(), expand(self.question_counts[first:stop])[0])


def no_room(error: Exception) -> AugmentError:
    return AugmentError(
        f"Large inputs are sorted in {tempfile.gettempdir()}, which cannot be written ({error}). "
        "Free some space there, or set TMPDIR to another folder."
    )


def _characters(context: str, rows: list[Row]) -> int:
    return sum(len(context) + len(row[1]) + len(row[2]) + len(row[10]) for row in rows)


def _runs_of(chunk: pa.RecordBatch, contexts: list[str]) -> np.ndarray:
    # These take a while to import, and a small file is read without them.
    import pyarrow.compute as pc

    from augment.corpus.passages import passage_bounds

    bounds = passage_bounds(pa.Table.from_batches([chunk]))
    domains = chunk["domain"].take(integers(bounds[:-1])).to_pylist()
    texts = [contexts[index] for index in to_numpy(chunk["context"].indices)[bounds[:-1]].tolist()]
    others = sum(to_numpy(pc.utf8_length(chunk[name])) for name in ("title", "question", "meta"))
    runs = np.empty(len(texts), RUN)
    runs["key"] = list(map(hash, zip(domains, texts, strict=True)))
    runs["length"], runs["rows"] = lengths_of(texts), np.diff(bounds)
    runs["characters"] = lengths_of(texts) * np.diff(bounds) + np.diff(offsets_of(np.asarray(others))[bounds])
    return runs


def _by_passage(runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order of the runs that brings each passage's together, and where in it each passage begins."""
    by_key = np.argsort(runs["key"], kind="stable")
    is_first = np.ones(len(runs), bool)
    is_first[1:] = (np.diff(runs["key"][by_key]) != 0) | (np.diff(runs["length"][by_key]) != 0)
    first_of_run = np.empty_like(by_key)
    first_of_run[by_key] = by_key[is_first][np.cumsum(is_first) - 1]
    order = np.argsort(first_of_run, kind="stable")
    return order, np.append(np.flatnonzero(first_of_run[order] == order), len(runs))


def _table_cuts(rows: np.ndarray, characters: np.ndarray) -> list[int]:
    """The passages at which tables begin, given the rows and characters that lie before each passage."""
    cuts = [0]
    while (first := cuts[-1]) < len(rows) - 1:
        by_rows = np.searchsorted(rows, rows[first] + tables.TABLE_ROWS, "right")
        by_characters = np.searchsorted(characters, characters[first] + tables.TABLE_CHARACTERS, "right")
        cuts.append(max(first + 1, int(min(by_rows, by_characters)) - 1))
    return cuts


class _Hashes:
    """A set of strings at eight bytes each: sorted arrays of their hashes, each under half of the last."""

    def __init__(self) -> None:
        self._arrays: list[np.ndarray] = []

    @staticmethod
    def of(texts: list[str]) -> np.ndarray:
        return np.sort(np.fromiter(map(hash, texts), np.int64, len(texts)))

    def add(self, hashes: np.ndarray) -> None:
        while self._arrays and len(self._arrays[-1]) <= 2 * len(hashes):
            hashes = np.concatenate([self._arrays.pop(), hashes])
            hashes.sort(kind="stable")
        self._arrays.append(hashes)

    def __contains__(self, text: str) -> bool:
        wanted = hash(text)
        for array in self._arrays:
            values = array.data
            if values[bisect_left(values, wanted, hi=len(values) - 1)] == wanted:
                return True
        return False

    def holds_any(self, hashes: np.ndarray) -> bool:
        return any(
            (each.take(each.searchsorted(hashes), mode="clip") == hashes).any() for each in self._arrays
        )


class _Chunks:
    """Record batches laid end to end, from which any rows can be taken."""

    def __init__(self) -> None:
        self.file: IO[bytes] | None = None
        self._in_memory: list[pa.RecordBatch] = []
        self._bytes = 0
        self._extents: list[tuple[int, int]] = []
        self.first_rows = [0]

    def append(self, chunk: pa.RecordBatch) -> int:
        """Return the chunk's number."""
        self._in_memory.append(chunk)
        self.first_rows.append(self.first_rows[-1] + len(chunk))
        self._bytes += chunk.nbytes
        if self._bytes > MEMORY_CHARACTERS:
            try:
                self._spill()
            except OSError as error:
                raise no_room(error) from None
        return len(self.first_rows) - 2

    def take(self, rows: np.ndarray, columns: list[str]) -> pa.Table:
        """These rows, each once. A dictionary is decoded, since it would keep its whole chunk alive."""
        order = np.argsort(rows)
        rows = rows[order]
        bounds = np.searchsorted(rows, self.first_rows)
        pieces = []
        for number in np.flatnonzero(np.diff(bounds)).tolist():
            own = rows[bounds[number] : bounds[number + 1]] - self.first_rows[number]
            chunk = self.read(number).select(columns)
            is_whole = len(own) == len(chunk) and not self.file
            taken = (chunk if is_whole else chunk.take(integers(own))).columns
            decoded = [
                each.dictionary_decode() if pa.types.is_dictionary(each.type) else each for each in taken
            ]
            pieces.append(pa.record_batch(decoded, columns))
        table = pa.Table.from_batches(pieces)
        is_in_order = (order[1:] > order[:-1]).all()
        return table.combine_chunks() if is_in_order else table.take(integers(np.argsort(order)))

    def read(self, number: int) -> pa.RecordBatch:
        """A chunk on disk is mapped only while it is in use, so that its pages do not pile up in memory."""
        if not self.file:
            return self._in_memory[number]
        start, size = self._extents[number]
        mapped = mmap.mmap(self.file.fileno(), size, access=mmap.ACCESS_READ, offset=start)
        return pa.ipc.open_stream(pa.py_buffer(mapped)).read_next_batch()

    def close(self) -> None:
        self._in_memory = []
        if self.file:
            # On a full disk, closing tries the write that has already been reported once more.
            with suppress(OSError):
                self.file.close()

    def _spill(self) -> None:
        file = self.file = self.file or tempfile.TemporaryFile()  # noqa: SIM115 - `close` closes it
        for chunk in self._in_memory:
            start = file.seek(-file.tell() % mmap.ALLOCATIONGRANULARITY, 1)
            with pa.ipc.new_stream(file, chunk.schema) as writer:
                writer.write_batch(chunk)
            self._extents.append((start, file.tell() - start))
        file.flush()
        self._in_memory = []
