"""Make Arrow columns from rows that were checked one by one."""

from collections.abc import Collection
from itertools import chain
from typing import TypeAlias

import pyarrow as pa

from augment.base.arrays import (
    expand,
    flags,
    integer_lists,
    lengths_of,
    objects,
    short_strings,
    string_lists,
    strings,
    take_shared,
)
from augment.corpus.schema import ANSWERS, SHARED_CONTEXTS, passage_id

# A table that reading gives holds no more than this, unless it is one passage.
TABLE_ROWS = 4096
TABLE_CHARACTERS = 8_000_000

# id, title, question, answer texts, answer starts, labelled, aliases, source_id, passage_id, op, meta.
# A plain tuple, since there can be millions. The passage_id is empty where it is that of the context.
Row: TypeAlias = tuple[str, str, str, tuple[str, ...], tuple[int, ...], bool, list[str], str, str, str, str]


def to_chunk(passages: Collection[tuple[tuple[str, str], list[Row]]]) -> pa.RecordBatch:
    """Lay out the rows of each domain and context in the schema `SHARED_CONTEXTS`.

    The columns are built from buffers, because `pyarrow.array` imports pandas, which takes longer than
    reading most inputs does.
    """
    ids, titles, questions, texts, starts, labelled, aliases, source_ids, given_ids, ops, metas = zip(
        *chain.from_iterable(rows for _, rows in passages), strict=True
    )
    domains, contexts = zip(*(key for key, _ in passages), strict=True)
    passage_of_row, _ = expand(lengths_of([rows for _, rows in passages]))
    own_ids = objects(list(map(passage_id, contexts)))[passage_of_row].tolist()
    passage_ids = [given or own for given, own in zip(given_ids, own_ids, strict=True)]
    columns = [
        short_strings(ids),
        short_strings(titles),
        take_shared(strings(contexts), passage_of_row),
        short_strings(questions),
        pa.StructArray.from_arrays([string_lists(texts), integer_lists(starts)], fields=list(ANSWERS)),
        flags(labelled),
        string_lists(aliases),
        *map(short_strings, (objects(domains)[passage_of_row].tolist(), source_ids, passage_ids, ops, metas)),
    ]
    return pa.record_batch(columns, schema=SHARED_CONTEXTS)
