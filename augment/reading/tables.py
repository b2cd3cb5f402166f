"""Make Arrow tables in the corpus schema from passages."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain

import numpy as np
import pyarrow as pa

from augment.base.arrays import expand, integers, lengths_of, strings, take_shared
from augment.corpus.schema import ANSWERS, SCHEMA, SHARED_CONTEXTS, passage_id
from augment.reading.store import Passage

TABLE_ROWS = 4096
TABLE_CHARACTERS = 8_000_000


def to_tables(passages: Iterable[Passage], *, shared_contexts: bool = False) -> Iterator[pa.Table]:
    """Tables of bounded size, with no passage cut in two."""
    group: list[Passage] = []
    rows = characters = 0
    for passage in passages:
        more_characters = passage.characters
        if group and (
            rows + len(passage.rows) > TABLE_ROWS or characters + more_characters > TABLE_CHARACTERS
        ):
            yield _table(group, shared_contexts)
            group, rows, characters = [], 0, 0
        group.append(passage)
        rows += len(passage.rows)
        characters += more_characters
    if group:
        yield _table(group, shared_contexts)


def _table(passages: list[Passage], shared_contexts: bool) -> pa.Table:
    """Built from buffers, because `pyarrow.array` imports pandas, which takes longer than most inputs do."""
    ids, titles, questions, texts, starts, labelled, aliases, source_ids, _, ops, metas = zip(
        *chain.from_iterable(passage.rows for passage in passages), strict=True
    )
    domains, passage_ids = [], []
    for domain, context, rows in passages:
        domains += [domain] * len(rows)
        own_id = passage_id(context)
        passage_ids += [row[8] or own_id for row in rows]
    answers = [
        _string_lists(texts),
        _lists(starts, integers(np.fromiter(chain.from_iterable(starts), np.int32))),
    ]
    flags = pa.py_buffer(np.packbits(labelled, bitorder="little"))
    columns = [
        _strings(ids),
        _strings(titles),
        _contexts(passages, shared_contexts),
        _strings(questions),
        pa.StructArray.from_arrays(answers, fields=list(ANSWERS)),
        pa.Array.from_buffers(pa.bool_(), len(ids), [None, flags]),
        _string_lists(aliases),
        *map(_strings, (domains, source_ids, passage_ids, ops, metas)),
    ]
    return pa.Table.from_arrays(columns, schema=SHARED_CONTEXTS if shared_contexts else SCHEMA)


def _contexts(passages: list[Passage], shared: bool) -> pa.Array:
    passage_of_row, _ = expand(lengths_of([passage.rows for passage in passages]))
    if shared:
        return take_shared(strings([passage.context for passage in passages]), passage_of_row)
    encoded = [passage.context.encode() for passage in passages]
    return _encoded_strings([encoded[passage] for passage in passage_of_row.tolist()])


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
