"""A bounded sample of the input's passages, from which operations borrow names and sentences."""

from collections.abc import Iterable
from typing import TypeAlias

import pyarrow as pa

from augment.base.arrays import integers
from augment.corpus.passages import passage_bounds
from augment.corpus.schema import ORIGINAL

PASSAGES_PER_DOMAIN = 200
DOMAINS = 16
EXCERPT_CHARACTERS = 2000

# By domain, each sampled passage's text by its id.
Pool: TypeAlias = dict[str, dict[str, str]]


def sample_pool(tables: Iterable[pa.Table]) -> Pool:
    """Keep the lowest passage ids. They are hashes, so that is a fair sample, and the same every time."""
    pool: Pool = {}
    for table in tables:
        firsts = table.select(["domain", "passage_id", "op", "context"]).take(
            integers(passage_bounds(table)[:-1])
        )
        for domain, name, op, context in zip(*(column.to_pylist() for column in firsts.columns), strict=True):
            if domain not in pool and len(pool) == DOMAINS:
                domain = ""  # the rest share a sample
            sample = pool.setdefault(domain, {})
            if name not in sample or op == ORIGINAL:
                sample[name] = _excerpt(context)
        pool = {domain: dict(sorted(sample.items())[:PASSAGES_PER_DOMAIN]) for domain, sample in pool.items()}
    return pool


def _excerpt(context: str) -> str:
    if len(context) <= EXCERPT_CHARACTERS:
        return context
    return context[: context.rfind(". ", 0, EXCERPT_CHARACTERS) + 1 or EXCERPT_CHARACTERS]
