"""Make Arrow tables in the corpus schema from passages."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain

import numpy as np
import pyarrow as pa

from augment.arrays import integers
from augment.reading.store import Passage
from augment.schema import ANSWERS, SCHEMA

TABLE_ROWS = 4096
TABLE_CHARACTERS = 8_000_000


def to_tables(passages: Iterable[Passage]) -> Iterator[pa.Table]:
    """Tables of bounded size, with no passage cut in two."""
    group: list[Passage] = []
    rows = characters = 0
    for passage in passages:
        more_characters = passage.characters
        if group and (
            rows + len(passage.rows) > TABLE_ROWS or characters + more_characters > TABLE_CHARACTERS
        ):
            yield _table(group)
            group, rows, characters = [], 0, 0
        group.append(passage)
        rows += len(passage.rows)
        characters += more_characters
    if group:
        yield _table(group)


def _table(passages: list[Passage]) -> pa.Table:
    """Built from buffers, because `pyarrow.array` imports pandas, which takes longer than most inputs do."""
    ids, titles, questions, texts, starts, labelled, aliases, source_ids, passage_ids, ops, metas = zip(
        *chain.from_iterable(passage.rows for passage in passages), strict=True
    )
    contexts, domains = [], []
    for domain, context, rows in passages:
        contexts += [context.encode()] * len(rows)
        domains += [domain] * len(rows)
    answers = [
        _string_lists(texts),
        _lists(starts, integers(np.fromiter(chain.from_iterable(starts), np.int32))),
    ]
    flags = pa.py_buffer(np.packbits(labelled, bitorder="little"))
    columns = [
        _strings(ids),
        _strings(titles),
        _encoded_strings(contexts),
        _strings(questions),
        pa.StructArray.from_arrays(answers, fields=list(ANSWERS)),
        pa.Array.from_buffers(pa.bool_(), len(ids), [None, flags]),
        _string_lists(aliases),
        *map(_strings, (domains, source_ids, passage_ids, ops, metas)),
    ]
    return pa.Table.from_arrays(columns, schema=SCHEMA)


def _offsets(items: Iterable[Sequence[object]]) -> pa.Buffer:
    return pa.py_buffer(array("i", accumulate(map(len, items), initial=0)))


def _encoded_strings(values: Sequence[bytes]) -> pa.Array:
    return pa.Array.from_buffers(
        pa.string(), len(values), [None, _offsets(values), pa.py_buffer(b"".join(values))]
    )


def _strings(values: Iterable[str]) -> pa.Array:
    return _encoded_strings(list(map(str.encode, values)))


def _lists(lists: Sequence[Sequence[object]], items: pa.Array) -> pa.Array:
    return pa.Array.from_buffers(pa.list_(items.type), len(lists), [None, _offsets(lists)], children=[items])


def _string_lists(lists: Sequence[Sequence[str]]) -> pa.Array:
    return _lists(lists, _strings(chain.from_iterable(lists)))
