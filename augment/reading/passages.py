"""The passages of any input, with or without questions."""

import pyarrow as pa

from augment.base.arrays import integers
from augment.corpus.passages import passage_bounds
from augment.reading.options import DEFAULT_OPTIONS, Data, ReadOptions
from augment.reading.source import Source, open_source

PASSAGE_COLUMNS = ["domain", "title", "context", "passage_id"]


def read_passages(data: Data, read: ReadOptions = DEFAULT_OPTIONS) -> pa.Table:
    """The distinct passages of each domain in `data`, which may also be text files or folders of them.

    >>> read_passages(["train.json", "manuals"])["context"]
    """
    with open_source(data, read, bare_passages=True) as source:
        return passages_of(source)


def passages_of(source: Source) -> pa.Table:
    return pa.concat_tables(
        table.select(PASSAGE_COLUMNS).take(integers(passage_bounds(table)[:-1])) for table in source.batches()
    )
