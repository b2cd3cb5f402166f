"""Take rows that are already in the corpus schema a column at a time, where reading would change none.

The first batch that holds anything to repair, rename or reject goes row by row, with all that follow it.
So the rules themselves live in the layouts and the checks, and this file only knows what needs none.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from augment.base.arrays import integers, list_lengths, strings, take_shared, to_flags, to_numpy
from augment.corpus.schema import ORIGINAL, SCHEMA, SHARED_CONTEXTS
from augment.reading import limits
from augment.reading.collector import Collector
from augment.reading.columns import Columns
from augment.reading.containers.arrow import rows_of
from augment.reading.inputs import Input
from augment.reading.layouts.rows import to_json
from augment.reading.literals import parse_literal
from augment.reading.options import DEFAULT_OPTIONS
from augment.reading.records import Item
from augment.reading.report import InputFile, ReadReport


def pass_sound_rows(
    batches: Iterable[pa.RecordBatch],
    source: Input,
    file: InputFile,
    columns: Columns,
    collector: Collector,
    report: ReadReport,
) -> Iterator[Item]:
    """Hand the leading sound batches straight to the store, and yield the rows of the rest."""
    names = tuple(SCHEMA.names)
    has_usual_roles = columns.match(names) == DEFAULT_OPTIONS.column_finder.match(names)
    remaining = filter(len, batches)
    for batch in remaining:
        chunk = _as_chunk(batch) if has_usual_roles else None
        if chunk is None or not _add(chunk, source, file, collector, report):
            yield from rows_of(chain([batch], remaining), file.questions + 1)
            return


def _as_chunk(batch: pa.RecordBatch) -> pa.RecordBatch | None:
    """The batch in the schema `SHARED_CONTEXTS`, if it has those columns alone and no value is missing."""
    if sorted(batch.schema.names) != sorted(SCHEMA.names):
        return None
    columns = []
    for field in SHARED_CONTEXTS:
        column = batch[field.name]
        if kind_of(column.type) != kind_of(field.type):
            return None
        try:
            shared = column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column
            columns.append(
                (shared.dictionary_encode() if field.name == "context" else column).cast(field.type)
            )
            columns[-1].validate(full=True)
        except pa.ArrowException:
            return None
    return None if any(map(_has_nulls, columns)) else pa.record_batch(columns, schema=SHARED_CONTEXTS)


def kind_of(type: pa.DataType) -> object:
    """A type without its widths, which each library chooses for itself. Arrow would also cast 1 to "1"."""
    if pa.types.is_dictionary(type):
        return kind_of(type.value_type)
    if pa.types.is_struct(type):
        return tuple((field.name, kind_of(field.type)) for field in type)
    if pa.types.is_list(type) or pa.types.is_large_list(type):
        return (kind_of(type.value_type),)
    if type in (pa.string(), pa.large_string(), pa.string_view()):
        return str
    return int if pa.types.is_integer(type) else type


def _has_nulls(column: pa.Array) -> bool:
    if column.null_count:
        return True
    if pa.types.is_dictionary(column.type):
        return _has_nulls(column.dictionary)
    if pa.types.is_struct(column.type):
        return any(map(_has_nulls, column.flatten()))
    return pa.types.is_list(column.type) and _has_nulls(column.flatten())


def _add(
    chunk: pa.RecordBatch, source: Input, file: InputFile, collector: Collector, report: ReadReport
) -> bool:
    ids, contexts = chunk["id"].to_pylist(), chunk["context"].dictionary.to_pylist()
    labelled = to_flags(chunk["labelled"])
    answer_counts = list_lengths(chunk["answers"].field("text"))
    is_sound = (
        all(ids)
        and ids == list(map(str.strip, ids))
        and _are_filled(contexts)
        and max(map(len, contexts)) <= limits.MAX_RECORD_CHARACTERS
        and _are_filled(chunk["question"].to_pylist())
        and labelled[answer_counts > 0].all()
        and _has_sound_answers(chunk, contexts, answer_counts)
        and _has_whole_lineage(chunk)
    )
    if not is_sound or (meta := _compact_meta(chunk["meta"])) is None:
        return False
    chunk = _replaced(chunk, "meta", meta)
    if source.domain_is_given:
        chunk = _replaced(chunk, "domain", take_shared(strings([source.domain]), np.zeros(len(chunk))))
    if report.renamed_ids:
        lineages = zip(
            *(chunk[name].to_pylist() for name in ("source_id", "domain", "passage_id")), strict=True
        )
        if any(collector.follows_renamed(*lineage) for lineage in set(lineages)):
            return False
    return collector.add_chunk(collector.store.hold(chunk, contexts), file)


def _are_filled(texts: list[str]) -> bool:
    return all(texts) and not any(map(str.isspace, texts))


def _has_sound_answers(chunk: pa.RecordBatch, contexts: list[str], counts: np.ndarray) -> bool:
    text_lists, start_lists = chunk["answers"].flatten()
    if (counts != list_lengths(start_lists)).any():
        return False
    texts, starts = text_lists.flatten().to_pylist(), to_numpy(start_lists.flatten())
    context_of_answer = map(contexts.__getitem__, to_numpy(chunk["context"].indices).repeat(counts).tolist())
    with_aliases = integers(np.flatnonzero(list_lengths(chunk["aliases"])))
    aliased = zip(
        *(each.take(with_aliases).to_pylist() for each in (text_lists, chunk["aliases"])), strict=True
    )
    return (
        _are_filled(texts)
        and not (starts < 0).any()
        and all(map(str.startswith, context_of_answer, texts, starts.tolist()))
        and all(own and _are_filled(more) and len(set(more) - set(own)) == len(more) for own, more in aliased)
    )


def _has_whole_lineage(chunk: pa.RecordBatch) -> bool:
    originals = chunk.select(["id", "source_id"]).filter(pc.equal(chunk["op"], strings([ORIGINAL])[0]))
    lengths = (
        to_numpy(pc.binary_length(chunk[name])) for name in ("domain", "source_id", "passage_id", "op")
    )
    return originals["id"].equals(originals["source_id"]) and all(each.all() for each in lengths)


def _compact_meta(column: pa.Array) -> pa.Array | None:
    """Each `meta` as reading spells it, if all are JSON objects."""
    encoded = column.dictionary_encode()
    texts = encoded.dictionary.to_pylist()
    compact = []
    for text in texts:
        if not isinstance(fields := parse_literal(text), dict):
            return None
        compact.append(to_json("a row's meta", fields))
    return column if compact == texts else strings(compact).take(encoded.indices)


def _replaced(chunk: pa.RecordBatch, name: str, column: pa.Array) -> pa.RecordBatch:
    return chunk.set_column(SCHEMA.get_field_index(name), name, column.cast(pa.string()))
