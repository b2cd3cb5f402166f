"""Parquet files, and the Arrow files that Hugging Face `datasets` saves."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, BinaryIO

import pyarrow as pa

from augment.base.terminal import printable
from augment.reading import limits
from augment.reading.containers.parts import PIECE_OVERHEAD, Part, in_parts
from augment.reading.records import BrokenFileError, Item, UnreadableFileError

_BATCH_ROWS = 128
_BATCH_BYTES = 16 * limits.MEBIBYTE
# A character takes up to four bytes.
_MAX_RECORD_BYTES = 4 * limits.MAX_RECORD_CHARACTERS
# A damaged length makes Arrow ask for more memory than there is.
_DAMAGE = (pa.ArrowException, OSError, ValueError, OverflowError, MemoryError)


def read_parquet(file: BinaryIO, size: int) -> Iterator[Item | Part]:
    return in_parts(_numbered(_explained(_parquet_batches(file, size), "Parquet")), _rows_of_numbered)


def read_ipc(file: BinaryIO, size: int, *, has_footer: bool) -> Iterator[Item]:
    return rows_of(_explained(_ipc_batches(file, size, has_footer), "Arrow"))


def read_shard(file: BinaryIO, size: int) -> Iterator[pa.RecordBatch]:
    """A corpus's shard, a row group at a time, with each passage once, as it is stored."""
    return _explained(_row_groups(file, size), "Parquet")


def rows_of(batches: Iterable[pa.RecordBatch], first_number: int = 1) -> Iterator[tuple[str, Any]]:
    numbers = count(first_number)
    for batch in batches:
        if len(set(batch.schema.names)) < batch.num_columns:
            raise UnreadableFileError("two of its columns have the same name. Rename one.")
        for start in range(0, len(batch), _BATCH_ROWS):
            try:
                rows = batch.slice(start, _BATCH_ROWS).to_pylist()
            except _DAMAGE as error:
                raise _damaged("data", error) from None
            for row in rows:
                yield f"row {next(numbers)}", row


def _numbered(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[tuple[int, pa.RecordBatch], int]]:
    """Give each batch after the number of its first row, and then its size."""
    number = 1
    for batch in batches:
        yield (number, batch), batch.nbytes + PIECE_OVERHEAD * len(batch)
        number += len(batch)


def _rows_of_numbered(batches: Iterable[tuple[int, pa.RecordBatch]]) -> Iterator[Item]:
    for number, batch in batches:
        yield from rows_of([batch], number)


def _open_parquet(file: BinaryIO, size: int, **settings: Any) -> Any:
    import pyarrow.parquet as pq

    # With these settings a row group is read page by page, however large it is.
    parquet = pq.ParquetFile(file, buffer_size=limits.MEBIBYTE, pre_buffer=False, **settings)
    groups = [parquet.metadata.row_group(index) for index in range(parquet.num_row_groups)]
    # Repeated values take no room even before compression, so each row counts for something too.
    limits.check_expansion(size, sum(group.total_byte_size + 16 * group.num_rows for group in groups))
    for number, group in enumerate(groups, 1):
        if group.total_byte_size > _MAX_RECORD_BYTES * max(group.num_rows, 1):
            raise limits.record_too_large(f"a row in row group {number}")
    return parquet


def _parquet_batches(file: BinaryIO, size: int) -> Iterator[pa.RecordBatch]:
    parquet = _open_parquet(file, size)
    for index in range(parquet.num_row_groups):
        first_row = next(parquet.iter_batches(1, row_groups=[index], use_threads=False), None)
        if first_row is not None:
            rows = min(_BATCH_ROWS, 1 + _BATCH_BYTES // (1 + first_row.nbytes))
            yield from map(_decoded, parquet.iter_batches(rows, row_groups=[index], use_threads=False))


def _decoded(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Each batch of a categorical column holds all of its values, which would go into every part."""
    for place, field in enumerate(batch.schema):
        if pa.types.is_dictionary(field.type):
            batch = batch.set_column(place, field.name, batch[place].dictionary_decode())
    return batch


def _row_groups(file: BinaryIO, size: int) -> Iterator[pa.RecordBatch]:
    parquet = _open_parquet(file, size, read_dictionary=["context"])
    for index in range(parquet.num_row_groups):
        yield from parquet.iter_batches(row_groups=[index], use_threads=False)


def _ipc_batches(file: BinaryIO, size: int, has_footer: bool) -> Iterator[pa.RecordBatch]:
    if has_footer:
        reader = pa.ipc.open_file(file)
        batches: Iterable[pa.RecordBatch] = map(reader.get_batch, range(reader.num_record_batches))
    else:
        batches = pa.ipc.open_stream(file)
    unpacked = 0
    for batch in batches:
        # Nothing else checks an Arrow file's offsets, and a wrong one would crash the process.
        batch.validate(full=True)
        unpacked += batch.nbytes
        limits.check_expansion(size, unpacked)
        yield batch


def _explained(batches: Iterator[pa.RecordBatch], kind: str) -> Iterator[pa.RecordBatch]:
    try:
        yield from batches
    except _DAMAGE as error:
        raise _damaged(f"{kind} file", error) from None


def _damaged(what: str, error: Exception) -> BrokenFileError:
    why = printable(str(error).strip()[:200]) or "an impossible size"
    return BrokenFileError(f"the {what} is cut off or damaged ({why}). Download or export it again.")
