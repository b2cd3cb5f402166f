"""Write corpora. Every command that writes one goes through `encode_shard` and `CorpusFolder`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from augment.writing.folder import CorpusFolder
from augment.writing.shards import Shard, encode_shard

if TYPE_CHECKING:
    from augment.reading import ReadReport

__all__ = ["CorpusFolder", "Shard", "encode_shard", "encode_shards", "publish_shards", "write_corpus"]

SHARD_BYTES = 128 << 20


def write_corpus(
    tables: Iterable[pa.Table],
    out: str | os.PathLike,
    *,
    report: "ReadReport",
    options: Mapping[str, Any],
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write tables that have the corpus's columns as a corpus at `out`, and return its manifest.

    `report` describes the inputs that the rows came from, and `options` is recorded beside it. A span that
    does not match its context raises `AugmentError`, and nothing is published.
    """
    return publish_shards(encode_shards(tables), CorpusFolder(out, report, options, overwrite=overwrite))


def encode_shards(tables: Iterable[pa.Table]) -> Iterator[Shard]:
    remaining = (table for table in tables if table.num_rows)
    while (first := next(remaining, None)) is not None:
        yield encode_shard(_one_shard(first, remaining))


def publish_shards(shards: Iterable[Shard], folder: CorpusFolder) -> dict[str, Any]:
    with folder:
        for number, shard in enumerate(shards):
            folder.add(number, shard)
        if not folder.shards:
            # Readers take the columns from a shard, so even an empty corpus has one.
            folder.add(0, encode_shard([]))
        return folder.publish()


def _one_shard(first: pa.Table, remaining: Iterator[pa.Table]) -> Iterator[pa.Table]:
    yield first
    size = first.nbytes
    while size < SHARD_BYTES and (table := next(remaining, None)) is not None:
        yield table
        size += table.nbytes
