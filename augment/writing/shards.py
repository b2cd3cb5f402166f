"""Turn tables into the bytes of one Parquet shard. Every span is checked on the way, with no switch."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from augment.base.arrays import batch_bounds, scratch_memory, to_numpy, trim_shared
from augment.base.errors import AugmentError
from augment.corpus.schema import DATA_DIR, SCHEMA, SHARD_MARK, SHARED_TEXT

SHARD_BYTES = 128 << 20
# Readers decode a row group whole, with a passage for every row, so its decoded size is limited.
ROW_GROUP_BYTES = 32 << 20
_TEXT_COLUMNS = ("title", "context", "question", "meta")


@dataclass
class Shard:
    """A finished shard. `counts` holds its rows by (domain, op), `tally` whatever its maker counted."""

    data: bytes
    counts: Counter[tuple[str, str]]
    tally: Counter[str] = field(default_factory=Counter)

    def entry(self, path: str) -> dict[str, Any]:
        """Describe the shard as the manifest does."""
        counts: dict[str, dict[str, int]] = {}
        for (domain, op), rows in sorted(self.counts.items()):
            counts.setdefault(domain, {})[op] = rows
        return {
            "path": path,
            "rows": self.counts.total(),
            "bytes": len(self.data),
            "sha256": hashlib.sha256(self.data).hexdigest(),
            "counts": counts,
            "tally": dict(sorted((+self.tally).items())),
        }


def shard_path(number: int) -> str:
    return f"{DATA_DIR}/train-{number:05d}.parquet"


def encode_shards(tables: Iterable[pa.Table]) -> Iterator[Shard]:
    """Readers take the columns from a shard, so there is one even where there are no rows."""
    remaining = (table for table in tables if table.num_rows)
    yield encode_shard(_up_to_a_shard(remaining))
    for first in remaining:
        yield encode_shard(_up_to_a_shard(chain([first], remaining)))


def _up_to_a_shard(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    size = 0
    while size < SHARD_BYTES and (table := next(tables, None)) is not None:
        yield table
        size += table.nbytes


def encode_shard(tables: Iterable[pa.Table]) -> Shard:
    """Check and encode tables that have the corpus's columns; string columns may be dictionary-encoded."""
    sink = io.BytesIO()
    counts: Counter[tuple[str, str]] = Counter()
    with _open_writer(sink) as writer:
        writer.add_key_value_metadata(SHARD_MARK)
        for table in tables:
            for rows in _row_groups(table):
                check_spans(rows)
                counts += _count(rows)
                writer.write_batch(rows, row_group_size=rows.num_rows)
    return Shard(sink.getvalue(), counts)


def decoded_sizes(table: pa.Table) -> np.ndarray:
    """Estimate the bytes that each row takes in a reader's memory."""
    sizes = np.full(table.num_rows, 200, np.int64)
    for name in _TEXT_COLUMNS:
        column = table[name].combine_chunks()
        if pa.types.is_dictionary(column.type):
            sizes += to_numpy(pc.binary_length(column.dictionary))[to_numpy(column.indices)]
        else:
            sizes += to_numpy(pc.binary_length(column))
    return sizes


# A passage is stored once however many questions it has, and is never expanded on its way to the file.
_WRITING_SCHEMA = pa.schema(
    column.with_type(SHARED_TEXT) if column.type == pa.string() and column.name != "id" else column
    for column in SCHEMA
)


def _open_writer(sink: IO[bytes]) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        sink,
        _WRITING_SCHEMA,
        # Without Arrow's schema in the footer, readers see plain strings and not dictionaries.
        store_schema=False,
        compression="zstd",
        compression_level=1,
        use_dictionary=[column.name for column in _WRITING_SCHEMA if column.type == SHARED_TEXT],
        dictionary_pagesize_limit=1 << 30,
        write_statistics=False,
        memory_pool=scratch_memory(),
    )


def _row_groups(table: pa.Table) -> Iterator[pa.RecordBatch]:
    for column in SCHEMA.names:
        if table[column].null_count:
            raise AugmentError(f"Refusing to write rows that have no {column}. Fill that column first.")
    for start, stop in batch_bounds(decoded_sizes(table), ROW_GROUP_BYTES):
        rows = table.slice(start, stop - start)
        columns = [_storable(rows[column.name].combine_chunks(), column.type) for column in _WRITING_SCHEMA]
        yield pa.record_batch(columns, schema=_WRITING_SCHEMA)


def _storable(column: pa.Array, wanted: pa.DataType) -> pa.Array:
    if wanted != SHARED_TEXT:
        return column.cast(wanted)
    # Parquet stores the whole dictionary with each row group.
    return trim_shared(column.dictionary_encode()).cast(wanted)


def check_spans(rows: pa.RecordBatch) -> None:
    texts, starts = rows["answers"].flatten()
    answers_per_row = to_numpy(pc.list_value_length(texts))
    unpaired = np.flatnonzero(answers_per_row != to_numpy(pc.list_value_length(starts)))
    if len(unpaired):
        raise _broken_span(rows, unpaired[0], "it has more answers than offsets, or fewer")
    row_of_answer = np.repeat(np.arange(rows.num_rows), answers_per_row)
    passages = rows["context"].dictionary.to_pylist()
    contexts = map(passages.__getitem__, to_numpy(rows["context"].indices)[row_of_answer].tolist())
    answers, offsets = texts.flatten().to_pylist(), to_numpy(starts.flatten())
    holds = np.fromiter(map(str.startswith, contexts, answers, offsets.tolist()), bool, len(answers))
    broken = np.flatnonzero(~holds | (offsets < 0))
    if len(broken):
        first = broken[0]
        problem = f"its answer {answers[first]!r} is not at offset {offsets[first]} of its context"
        raise _broken_span(rows, row_of_answer[first], problem)


def _broken_span(rows: pa.RecordBatch, row: int, problem: str) -> AugmentError:
    return AugmentError(
        f"Refusing to write question {rows['id'][int(row)].as_py()!r}: {problem}. No corpus was published."
    )


def _count(rows: pa.RecordBatch) -> Counter[tuple[str, str]]:
    domain, op = rows["domain"], rows["op"]
    domains, ops = domain.dictionary.to_pylist(), op.dictionary.to_pylist()
    sizes = np.bincount(to_numpy(domain.indices).astype(np.int64) * len(ops) + to_numpy(op.indices))
    pairs = np.flatnonzero(sizes).tolist()
    return Counter({(domains[pair // len(ops)], ops[pair % len(ops)]): int(sizes[pair]) for pair in pairs})
