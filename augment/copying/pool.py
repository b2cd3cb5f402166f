"""A bounded sample of the input's passages, from which operations borrow names and sentences."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import pyarrow as pa

from augment.base.arrays import integers
from augment.copying.lineage import borrowed_by
from augment.corpus.passages import passage_bounds
from augment.corpus.schema import ORIGINAL
from augment.options import AugmentOptions

PASSAGES_PER_DOMAIN = 200
DOMAINS = 16
EXCERPT_CHARACTERS = 2000


class Lender(NamedTuple):
    """A passage to borrow from. Where it is a copy, `borrowed` names the passages that it drew on itself."""

    text: str
    borrowed: tuple[str, ...]


# By domain, each sampled passage by its id.
Pool: TypeAlias = dict[str, dict[str, Lender]]


def gather_pool(
    options: AugmentOptions, tables: Iterable[pa.Table], unlabelled: Iterable[pa.Table] = ()
) -> Pool:
    """Keep the lowest passage ids. They are hashes, so that is a fair sample, and the same every time."""
    pool: Pool = {}
    for table in tables if options.borrows else ():
        firsts = table.select(["domain", "passage_id", "op", "context", "meta"]).take(
            integers(passage_bounds(table)[:-1])
        )
        columns = (column.to_pylist() for column in firsts.columns)
        for domain, name, op, context, meta in zip(*columns, strict=True):
            if domain not in pool and len(pool) == DOMAINS:
                domain = ""  # the rest share a sample
            sample = pool.setdefault(domain, {})
            if name not in sample or op == ORIGINAL:
                sample[name] = Lender(_excerpt(context), borrowed_by(meta))
        pool = {domain: dict(sorted(sample.items())[:PASSAGES_PER_DOMAIN]) for domain, sample in pool.items()}
    return pool


def _excerpt(context: str) -> str:
    if len(context) <= EXCERPT_CHARACTERS:
        return context
    return context[: context.rfind(". ", 0, EXCERPT_CHARACTERS) + 1 or EXCERPT_CHARACTERS]
