"""Make Arrow columns from rows that were checked one by one."""

from collections.abc import Collection
from itertools import chain
from typing import TypeAlias

import pyarrow as pa

from augment.base.arrays import (
    expand,
    lengths_of,
    objects,
    strings,
    take_shared,
)
from augment.corpus.columns import to_batch
from augment.corpus.schema import passage_id

# A table that reading gives holds no more than this, unless it is one passage.
TABLE_ROWS = 4096
TABLE_CHARACTERS = 8_000_000

# id, title, question, answer texts, answer starts, labelled, aliases, source_id, passage_id, op, meta.
# A plain tuple, since there can be millions. The passage_id is empty where it is that of the context.
Row: TypeAlias = tuple[str, str, str, tuple[str, ...], tuple[int, ...], bool, list[str], str, str, str, str]


def to_chunk(passages: Collection[tuple[tuple[str, str], list[Row]]]) -> pa.RecordBatch:
    """Lay out the rows of each domain and context in the schema `SHARED_CONTEXTS`."""
    ids, titles, *asked, source_ids, given_ids, ops, metas = zip(
        *chain.from_iterable(rows for _, rows in passages), strict=True
    )
    domains, contexts = zip(*(key for key, _ in passages), strict=True)
    passage_of_row, _ = expand(lengths_of([rows for _, rows in passages]))
    own_ids = objects(list(map(passage_id, contexts)))[passage_of_row].tolist()
    passage_ids = [given or own for given, own in zip(given_ids, own_ids, strict=True)]
    shared, row_domains = (
        take_shared(strings(contexts), passage_of_row),
        objects(domains)[passage_of_row].tolist(),
    )
    return to_batch([ids, titles, shared, *asked, row_domains, source_ids, passage_ids, ops, metas])
