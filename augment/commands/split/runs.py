"""Sum up the rows as runs of neighbours that go to one part, and find the copies of unknown sources."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import orjson
import polars as pl
import pyarrow as pa

from augment.corpus.schema import COPY_SUFFIX, MADE_FROM, ORIGINAL, passage_id
from augment.options import EDA_OPERATIONS

# These operations use no other passage, so their rows need no record to say so.
_NEVER_BORROW = frozenset({ORIGINAL, *EDA_OPERATIONS, "crop", "move", "reword", "typo"})


class Run(NamedTuple):
    """Adjacent rows that agree in all of these fields, as the questions of one copy do."""

    rows: int
    domain: str
    title: str
    passage_id: str
    op: str
    # These are the copy numbers in the ids, one for each generation, such as "-aug1-aug5".
    descent: str
    is_added_question: bool
    # A passage that was pasted twice, with other spacing or case, has the same digest.
    text_digest: str
    has_original_text: bool
    # These are the other passages that the rows record, or None where they have no record.
    borrowed: tuple[str, ...] | None


def find_runs(tables: Iterable[pa.Table]) -> Iterator[Run]:
    """The tables have shared contexts, so a passage's text is looked at once however many rows it has."""
    fields = pl.struct(
        "domain",
        "title",
        "passage_id",
        "op",
        descent=pl.col("id").str.extract_all(rf"{COPY_SUFFIX}\d+").list.join(""),
        is_added=(pl.col("id") == pl.col("source_id")) & pl.col("id").str.contains(COPY_SUFFIX),
        context="context",
        borrowed=pl.col("meta").str.json_path_match(f"$['{MADE_FROM}'].passages"),
    )
    for table in tables:
        contexts = table["context"].combine_chunks()
        texts = contexts.dictionary.to_pylist()
        columns = table.select(["id", "source_id", "domain", "title", "passage_id", "op", "meta"])
        frame = pl.DataFrame(columns.append_column("context", contexts.indices))
        runs = frame.select(run=fields.rle()).unnest("run").unnest("value")
        for rows, domain, title, passage, op, descent, is_added, number, borrowed in runs.iter_rows():
            text = texts[number]
            text_digest = digest("".join(text.casefold().split()))
            is_unchanged = is_added and passage_id(text) == passage
            yield Run(
                rows, domain, title, passage, op, descent, is_added, text_digest, is_unchanged, _ids(borrowed)
            )


def find_untraceable(runs: list[Run]) -> set[Run]:
    """The copies that may hold text of any passage: those with no record, and those that descend from one."""
    found = {run for run in runs if not _tells_its_sources(run)}
    # An added question's id does not tell on which of the passage's copies it was asked.
    passages = {run.passage_id for run in found}
    found.update(
        r for r in runs if r.is_added_question and not r.has_original_text and r.passage_id in passages
    )

    later_generations = [run for run in runs if run.op != ORIGINAL and run.descent.count(COPY_SUFFIX) > 1]
    if later_generations:
        traced = {(run.passage_id, run.descent) for run in runs}
        traced -= {(run.passage_id, run.descent) for run in found}
        for run in sorted(later_generations, key=lambda run: len(run.descent)):
            if (run.passage_id, run.descent.rpartition(COPY_SUFFIX)[0]) not in traced:
                found.add(run)
                traced.discard((run.passage_id, run.descent))
    return found


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _tells_its_sources(run: Run) -> bool:
    if run.borrowed is not None or run.op in _NEVER_BORROW:
        return True
    # These two only add questions or answers, so they are as safe as the text that they were given.
    return (run.op == "cloze" and run.has_original_text) or (run.op == "model-labelled" and not run.descent)


def _ids(record: str | None) -> tuple[str, ...] | None:
    return tuple(map(str, orjson.loads(record))) if record and record.startswith("[") else None
