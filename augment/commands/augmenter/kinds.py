"""Build the result as the kind of thing that the user gave, with their columns in their own types."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from augment.base.arrays import integers
from augment.commands.augmenter.own_columns import Column, Result
from augment.reading.frames import is_a, is_columns, named_levels, plain
from augment.reading.sound_rows import kind_of


def rebuilt(data: Any, result: Result) -> Any:
    if isinstance(data, pa.Table):
        return _table(data, result)
    if isinstance(data, pa.RecordBatch):
        table = _table(pa.table(data), result)
        return pa.record_batch([column.combine_chunks() for column in table.columns], table.schema)
    if is_a(data, "polars", "DataFrame"):
        return _polars_frame(data, result)
    if is_a(data, "datasets", "Dataset"):
        return _dataset(data, result)
    if is_a(data, "pandas", "DataFrame"):
        return _pandas_frame(data, result)
    if isinstance(data, Mapping) and is_columns(data):
        return _repeated(data, result) | _as_lists(result)
    return _dicts([data] if isinstance(data, Mapping) else data, result)


def _dicts(rows: list[Mapping[Any, Any]], result: Result) -> list[dict[Any, Any]]:
    columns = _as_lists(result)
    made = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    if result.origins is None:
        return made
    return [{**rows[origin], **new} for origin, new in zip(result.origins, made, strict=True)]


def _table(table: pa.Table, result: Result) -> pa.Table:
    own = _repeated(dict(zip(table.column_names, table.columns, strict=True)), result)
    return pa.table(own | _as_arrow(result, table.schema))


def _polars_frame(frame: Any, result: Result) -> Any:
    polars = sys.modules["polars"]
    own = {} if result.origins is None else frame[np.array(result.origins, int)].to_dict()
    made = polars.from_arrow(pa.table(_as_arrow(result, frame.head(0).to_arrow().schema)))
    return polars.DataFrame(list((own | made.to_dict()).values()))


def _dataset(dataset: Any, result: Result) -> Any:
    datasets = sys.modules["datasets"]
    table = _table(dataset.with_format("arrow")[:], result)
    features = datasets.Features.from_arrow_schema(table.schema)
    features.update({name: dataset.features[name] for name in features if name not in result.columns})
    return datasets.Dataset(table, datasets.DatasetInfo(features=features), dataset.split)


def _pandas_frame(frame: Any, result: Result) -> Any:
    pandas = sys.modules["pandas"]
    levels = named_levels(frame)
    own = {name: column.array for name, column in (frame.reset_index(levels) if levels else frame).items()}
    columns = _repeated(own, result)
    for name, values in _as_lists(result).items():
        columns[name] = values
        # An id that was a number is text now, and pandas would force "007" back into 7.
        if name in own and _types_of(values) <= _types_of(plain(own[name])):
            dtype = "category" if own[name].dtype == "category" else own[name].dtype
            with suppress(ValueError, TypeError, OverflowError):
                columns[name] = pandas.Series(values, dtype=dtype).array
    made = pandas.DataFrame(columns, copy=False)
    return made.set_index(levels) if levels and result.origins is not None else made


def _repeated(columns: Mapping[Any, Any], result: Result) -> dict[Any, Any]:
    """The user's columns, with a value for each row that was made. Those that change only keep a place."""
    if result.origins is None:
        return {}
    return {
        name: None if name in result.columns else _take(columns[name], result.origins) for name in columns
    }


def _take(column: Any, rows: list[int]) -> Any:
    if isinstance(column, pa.Array | pa.ChunkedArray):
        try:
            return column.take(integers(np.array(rows)))
        except pa.ArrowException:
            # Arrow cannot take from views of strings, nor put more than 2 GiB of text in one array.
            return pa.array(_take(column.to_pylist(), rows), column.type)
    if is_a(column, "pandas", "Series"):
        return column.iloc[rows].reset_index(drop=True)
    if hasattr(column, "shape"):
        return column[rows]
    return list(map(list(column).__getitem__, rows))


def _as_lists(result: Result) -> dict[str, list[Any]]:
    return {
        name: each if isinstance(each, list) else each.to_pylist() for name, each in result.columns.items()
    }


def _as_arrow(result: Result, own: pa.Schema) -> dict[str, pa.Array | pa.ChunkedArray]:
    """Each column in the type that the user's had, where that is of the same kind and holds the values."""
    columns = {name: _to_arrow(column) for name, column in result.columns.items()}
    for field in own:
        if field.name in columns:
            kinds = {kind_of(columns[field.name].type), kind_of(field.type)} - {pa.null()}
            if len(kinds) == 1 or (int in kinds and pa.types.is_floating(field.type)):
                with suppress(pa.ArrowException):
                    columns[field.name] = columns[field.name].cast(field.type)
    return columns


def _to_arrow(column: Column) -> pa.Array | pa.ChunkedArray:
    if not isinstance(column, list):
        return column
    # An offset that fills a blank cell is a number, also where the column's others are text.
    if str in _types_of(column):
        column = [value if value is None else str(value) for value in column]
    return pa.array(column)


def _types_of(values: list[Any]) -> set[type]:
    return {int if kind is float else kind for kind in set(map(type, values))} - {type(None)}
