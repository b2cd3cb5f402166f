"""Write rows that were made elsewhere as a corpus."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from augment.base.errors import AugmentError
from augment.base.terminal import quoted
from augment.corpus.schema import SCHEMA
from augment.reading import ReadReport
from augment.reading.tables import TABLE_ROWS
from augment.writing import write_corpus


def write_table(
    table: pa.Table | Iterable[pa.Table],
    out: str | os.PathLike,
    *,
    options: Mapping[str, Any],
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write a table that has the corpus's columns, or several, as a corpus. Return its manifest.

    >>> rows, _ = read_table("train.json")
    >>> write_table(rows.slice(0, 100), "first", options={"command": "first", "rows": 100})

    `options` is recorded in the manifest, and other columns are left out. A missing column, a repeated id,
    a blank text or a wrong offset raises `AugmentError`, and nothing is published or overwritten. `out` is
    locked before the first table is asked for, and an old corpus there can be read until the last is written.
    """
    is_one = isinstance(table, pa.Table) or not isinstance(table, Iterable)
    tables = _checked([table] if is_one else table)
    return write_corpus(tables, out, report=ReadReport(), options=dict(options), overwrite=overwrite)


def _checked(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    ids: set[str] = set()
    for table in tables:
        if not isinstance(table, pa.Table):
            raise AugmentError(
                f"write_table takes Arrow tables, not {type(table).__name__}. Convert it first."
            )
        if missing := [name for name in SCHEMA.names if name not in table.column_names]:
            raise AugmentError(f"The table lacks columns that a corpus has: {', '.join(missing)}. Add them.")
        for start in range(0, table.num_rows, TABLE_ROWS):
            part = table.slice(start, TABLE_ROWS)
            part = pa.table([_cast(part, column) for column in SCHEMA], schema=SCHEMA)
            for name in part["id"].to_pylist():
                if name in ids and name is not None:
                    raise AugmentError(
                        f"Refusing to write the id {quoted(name)} twice. Give each row its own."
                    )
                ids.add(name)
            _check_not_blank(part)
            yield part


def _check_not_blank(table: pa.Table) -> None:
    """Reading the corpus would reject such a row."""
    answers = pc.list_flatten(pc.struct_field(table["answers"], "text"))
    for name, texts in (("context", table["context"]), ("question", table["question"]), ("answer", answers)):
        if pc.any(pc.or_(pc.utf8_is_space(texts), pc.equal(pc.binary_length(texts), 0))).as_py():
            raise AugmentError(f"Refusing to write rows whose {name} is blank. Leave them out.")


def _cast(table: pa.Table, column: pa.Field) -> pa.ChunkedArray:
    values = table[column.name]
    try:
        values = values.cast(column.type)
    except (pa.ArrowException, TypeError):
        raise AugmentError(f"The column {column.name} is {values.type}. Make it {column.type}.") from None
    if column.name == "answers":
        for chunk in values.chunks:
            if any(part.null_count or part.flatten().null_count for part in chunk.flatten()):
                raise AugmentError(
                    "Some answers lack their text or answer_start. For no answer, use empty lists."
                )
    return values
