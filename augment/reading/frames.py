"""Rows in memory, of whichever kind: a list of dicts, a dict of columns, a table, a frame or a `Dataset`.

pandas, polars and datasets are never imported here. An object can be theirs only if the user has done so.
"""

import hashlib
import math
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from augment.base.errors import AugmentError
from augment.base.terminal import quoted
from augment.reading.containers.arrow import rows_of
from augment.reading.layouts.rows import to_json
from augment.reading.options import Data

KINDS = "a list of dicts, a dict of columns, an Arrow table, a polars or pandas frame or a `Dataset`"
_BATCH_ROWS = 16_384
_ALREADY_PLAIN = frozenset({str, int, bool, type(None)})


@dataclass(frozen=True)
class GivenRows:
    """`name` stands for the rows in messages. They are an Arrow table, or values such as JSON gives."""

    name: str
    content: pa.Table | list[Any]

    def batches(self) -> list[pa.RecordBatch]:
        assert isinstance(self.content, pa.Table)
        return self.content.to_batches(_BATCH_ROWS)

    def items(self) -> Iterator[tuple[str, Any]]:
        if isinstance(self.content, pa.Table):
            return rows_of(self.batches())
        return ((f"row {number}", row) for number, row in enumerate(self.content, 1))

    def fingerprint(self) -> tuple[str, int]:
        """A hash and a size of the content, by which `generate` knows a run that it has begun before."""
        sink = _Digest()
        if isinstance(self.content, pa.Table):
            with pa.ipc.new_stream(sink, self.content.schema) as writer:
                writer.write_table(self.content, _BATCH_ROWS)
        else:
            for place, row in self.items():
                sink.write(to_json(place, row).encode())
        return sink.sha256.hexdigest(), sink.size


def parts_of(data: Data | GivenRows) -> list[str | os.PathLike[str] | GivenRows]:
    """The paths and the rows in memory that `data` is, or is a list of."""
    if isinstance(data, str | os.PathLike):
        return [data]
    is_one = isinstance(data, Mapping | bytes) or is_table(data) or _is_from_frame_library(data)
    if is_one or not isinstance(data, Iterable):
        return [as_rows(data)]
    parts: list[Any] = list(data)
    if parts and isinstance(parts[0], Mapping) and not is_columns(parts[0]):
        return [as_rows(parts)]
    return [part if isinstance(part, str | os.PathLike) else as_rows(part) for part in parts]


def as_rows(data: Any) -> GivenRows:
    if isinstance(data, GivenRows):
        return data
    if is_table(data):
        # `pa.table` would import pandas, which takes as long as copying a small table does.
        return GivenRows("the table", data if isinstance(data, pa.Table) else pa.table(data))
    if is_a(data, "polars", "DataFrame"):
        return GivenRows("the frame", data.to_arrow())
    if is_a(data, "datasets", "Dataset"):
        return GivenRows("the dataset", data.with_format("arrow")[:])
    if is_a(data, "pandas", "DataFrame"):
        return GivenRows("the frame", _pandas_rows(data))
    if isinstance(data, Mapping) and data and all(map(_is_frame, data.values())):
        raise AugmentError(
            f"The data has the splits {', '.join(map(quoted, data))}. Choose one, as in data['train']."
        )
    if isinstance(data, Mapping):
        return GivenRows("the dict", _transposed(data.items()) if is_columns(data) else [plain(data)])
    if isinstance(data, list | tuple) and (not data or isinstance(data[0], Mapping)):
        return GivenRows("the list", list(map(plain, data)))
    items = f" of {type(data[0]).__name__}" if isinstance(data, list | tuple) else ""
    raise AugmentError(f"The data is of type {type(data).__name__}{items}. Rows in memory must be {KINDS}.")


def is_a(value: object, library: str, name: str) -> bool:
    # The checkout's own `datasets/` folder may stand in `sys.modules`, and has no classes.
    return isinstance(value, getattr(sys.modules.get(library), name, ()))


def is_table(value: object) -> bool:
    return isinstance(value, pa.Table | pa.RecordBatch)


def is_columns(data: Mapping[Any, Any]) -> bool:
    """Whether the dict holds columns, and is neither one row nor a document such as SQuAD's."""
    columns = list(data.values())
    if not all(map(_is_column, columns)):
        return False
    return not all(isinstance(next(iter(column), None), Mapping) for column in columns)


def plain(value: Any) -> Any:
    """The value as JSON would give it: lists for arrays and tuples, and None for each library's "missing"."""
    if type(value) in _ALREADY_PLAIN:
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    for method in ("tolist", "to_list", "to_pylist", "as_py"):
        if hasattr(value, method):
            return plain(getattr(value, method)())
    pandas = sys.modules.get("pandas")
    return None if pandas and (value is pandas.NA or value is pandas.NaT) else value


def named_levels(frame: Any) -> list[Any]:
    """The levels of a pandas frame's index that count as columns."""
    return [name for name in frame.index.names if name is not None and name not in frame.columns]


def _is_frame(value: object) -> bool:
    classes = (("polars", "DataFrame"), ("pandas", "DataFrame"), ("datasets", "Dataset"))
    return is_table(value) or any(is_a(value, *each) for each in classes)


def _is_from_frame_library(value: object) -> bool:
    return type(value).__module__.partition(".")[0] in ("pandas", "polars", "datasets")


def _is_column(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return False
    return isinstance(value, Sequence | pa.Array | pa.ChunkedArray) or bool(getattr(value, "shape", ()))


def _transposed(columns: Iterable[tuple[Any, Any]]) -> list[dict[str, Any]]:
    values: dict[str, list[Any]] = {}
    for name, column in columns:
        if str(name) in values:
            raise AugmentError(f"Two of the data's columns are called {quoted(name)}. Rename one.")
        values[str(name)] = plain(list(column) if isinstance(column, Sequence) else column)
    if len(set(map(len, values.values()))) > 1:
        lengths = ", ".join(f"{quoted(name)} has {len(column):,}" for name, column in values.items())
        raise AugmentError(
            f"The data's columns differ in length: {lengths}. Give each a value for every row."
        )
    return [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]


def _pandas_rows(frame: Any) -> list[dict[str, Any]]:
    """Not through Arrow, which refuses a column of mixed types."""
    levels = [(name, frame.index.get_level_values(name)) for name in named_levels(frame)]
    return _transposed([*levels, *frame.items()])


class _Digest:
    """A file that keeps only the hash and the size of what is written to it."""

    closed = False

    def __init__(self) -> None:
        self.sha256, self.size = hashlib.sha256(), 0

    def write(self, data: bytes) -> None:
        self.sha256.update(data)
        self.size += len(data)
