"""Make Arrow columns from rows that were checked one by one."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from augment.base.arrays import expand, integers, lengths_of, strings, take_shared
from augment.corpus.schema import ANSWERS, SHARED_CONTEXTS, passage_id

# A table that reading gives holds no more than this, unless it is one passage.
TABLE_ROWS = 4096
TABLE_CHARACTERS = 8_000_000

# id, title, question, answer texts, answer starts, labelled, aliases, source_id, passage_id, op, meta.
# A plain tuple, since there can be millions. The passage_id is empty where it is that of the context.
Row: TypeAlias = tuple[str, str, str, tuple[str, ...], tuple[int, ...], bool, list[str], str, str, str, str]


def to_chunk(passages: Mapping[tuple[str, str], list[Row]]) -> pa.RecordBatch:
    """Lay out the rows of each domain and context in the schema `SHARED_CONTEXTS`.

    The columns are built from buffers, because `pyarrow.array` imports pandas, which takes longer than
    reading most inputs does.
    """
    ids, titles, questions, texts, starts, labelled, aliases, source_ids, _, ops, metas = zip(
        *chain.from_iterable(passages.values()), strict=True
    )
    domains, passage_ids = [], []
    for (domain, context), rows in passages.items():
        domains += [domain] * len(rows)
        own_id = passage_id(context)
        passage_ids += [row[8] or own_id for row in rows]
    answers = [
        _string_lists(texts),
        _lists(starts, integers(np.fromiter(chain.from_iterable(starts), np.int32))),
    ]
    flags = pa.py_buffer(np.packbits(labelled, bitorder="little"))
    passage_of_row, _ = expand(lengths_of(list(passages.values())))
    columns = [
        _strings(ids),
        _strings(titles),
        take_shared(strings(context for _, context in passages), passage_of_row),
        _strings(questions),
        pa.StructArray.from_arrays(answers, fields=list(ANSWERS)),
        pa.Array.from_buffers(pa.bool_(), len(ids), [None, flags]),
        _string_lists(aliases),
        *map(_strings, (domains, source_ids, passage_ids, ops, metas)),
    ]
    return pa.record_batch(columns, schema=SHARED_CONTEXTS)


def _offsets(items: Iterable[Sequence[object]]) -> pa.Buffer:
    return pa.py_buffer(array("i", accumulate(map(len, items), initial=0)))


def _strings(texts: Iterable[str]) -> pa.Array:
    values = list(map(str.encode, texts))
    buffers = [None, _offsets(values), pa.py_buffer(b"".join(values))]
    return pa.Array.from_buffers(pa.string(), len(values), buffers)


def _lists(lists: Sequence[Sequence[object]], items: pa.Array) -> pa.Array:
    return pa.Array.from_buffers(pa.list_(items.type), len(lists), [None, _offsets(lists)], children=[items])


def _string_lists(lists: Sequence[Sequence[str]]) -> pa.Array:
    return _lists(lists, _strings(chain.from_iterable(lists)))
