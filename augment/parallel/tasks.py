"""Cut the input into shard tasks, and make a shard from a task. Any process on any machine can do that."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from augment.base.arrays import batch_bounds, offsets_of, to_numpy, trim_shared
from augment.base.errors import AugmentError
from augment.copying.copier import Copier
from augment.copying.pool import Pool
from augment.corpus.passages import passage_bounds
from augment.corpus.schema import PRODUCT, SHARED_CONTEXTS
from augment.options import AugmentOptions
from augment.reading import Source
from augment.text.terms import UserTerms
from augment.writing import Shard, encode_shard
from augment.writing.shards import decoded_sizes

# Work is counted in characters written. A shard is a second or two of it: all that a kill can lose.
# A block is augmented in one go, and so sets a worker's memory.
SHARD_WORK = 64_000_000
BLOCK_WORK = 12_000_000
_ANALYSIS_IN_COPIES = 8
_ROW_WORK = 100
# Operations that take a passage at a time, and a tagger, need this many times as long for a character.
_SLOW_WORK = 16


@dataclass(frozen=True)
class Task:
    """The input of one shard: an Arrow stream whose batches are blocks of whole passages."""

    number: int
    blocks: bytes


@dataclass(frozen=True)
class Job:
    """What all of a run's tasks share. Its `key` alone tells it from another run's."""

    key: str
    options: AugmentOptions = field(compare=False)
    terms: UserTerms = field(compare=False)
    pool: Pool = field(compare=False)
    first_number: int = field(compare=False)
    originals: bool = field(compare=False)
    versions: dict[str, Any] = field(compare=False)


def versions_of(augmenter: Copier) -> dict[str, Any]:
    return {"version": version(PRODUCT), **augmenter.engine}


def cut_tasks(source: Source, options: AugmentOptions) -> Iterator[Task]:
    """Cut each task when it is asked for, while earlier ones are run. No cut depends on the workers."""
    number, work = 0, 0
    blocks: list[pa.Table] = []
    for block, block_work in cut_blocks(source, options):
        if blocks and work + block_work > SHARD_WORK:
            yield Task(number, _pack(blocks))
            number, work, blocks = number + 1, 0, []
        blocks.append(block)
        work += block_work
    yield Task(number, _pack(blocks))


def cut_blocks(source: Source, options: AugmentOptions) -> Iterator[tuple[pa.Table, int]]:
    """Give blocks of whole passages, each with the work that it takes."""
    for table in source.batches(shared_contexts=True):
        yield from _blocks(table, options)


def make_shard(job: Job, task: Task) -> Shard:
    augmenter = _augmenter(job)
    tally: Counter[str] = Counter()

    def tables() -> Iterator[pa.Table]:
        for block in pa.ipc.open_stream(task.blocks):
            table, block_tally = augmenter.augment(pa.Table.from_batches([block]), originals=job.originals)
            tally.update(block_tally)
            yield table

    shard = encode_shard(tables())
    return Shard(shard.data, shard.counts, tally)


@lru_cache(maxsize=1)
def _augmenter(job: Job) -> Copier:
    """Kept between tasks, with all that it has learnt about words."""
    augmenter = Copier(job.options, job.terms, job.first_number, job.pool)
    if versions_of(augmenter) != job.versions:
        raise AugmentError(
            f"A worker has {versions_of(augmenter)}, and this machine {job.versions}. "
            "Install the same versions everywhere, then run the same command again."
        )
    return augmenter


def _blocks(table: pa.Table, options: AugmentOptions) -> Iterator[tuple[pa.Table, int]]:
    bounds, n_aug = passage_bounds(table), options.n_aug
    lengths = to_numpy(pc.binary_length(table["context"].combine_chunks().dictionary))
    as_read = np.diff(offsets_of(decoded_sizes(table))[bounds])
    work = as_read + lengths * (n_aug + _ANALYSIS_IN_COPIES) + np.diff(bounds) * n_aug * _ROW_WORK
    if options.tagger or not options.is_eda_only:
        work *= _SLOW_WORK
    for first, stop in batch_bounds(work, BLOCK_WORK):
        yield table.slice(bounds[first], bounds[stop] - bounds[first]), int(work[first:stop].sum())


def _pack(blocks: list[pa.Table]) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, SHARED_CONTEXTS) as writer:
        for block in blocks:
            columns = {name: block[name].combine_chunks() for name in block.column_names}
            columns["context"] = trim_shared(columns["context"])
            writer.write_batch(pa.record_batch(columns, SHARED_CONTEXTS))
    return sink.getvalue().to_pybytes()
