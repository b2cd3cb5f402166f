"""From corpus rows to questions, and from copies back to corpus rows, a passage at a time."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from augment.base.arrays import integers, lengths_of, offsets_of, strings, take_shared
from augment.copying.lineage import borrowed_by, own_row, with_lineage
from augment.corpus.schema import ANSWERS, COPY_SUFFIX, NO_QUESTION, SCHEMA
from augment.ops.apply import Copy
from augment.ops.collection import Lender
from augment.ops.passage import Question
from augment.options import EDA_OPERATIONS
from augment.text.spans import Span

Row = dict[str, Any]


def questions_of(rows: list[Row]) -> tuple[Question, ...]:
    return tuple(
        Question(row["question"], _spans(row["answers"]), tuple(row["aliases"]), row["labelled"])
        for row in _with_questions(rows)
    )


def rows_of(
    own: list[Row], copies: Iterable[Copy], lenders: Mapping[str, Lender], *, originals: bool
) -> Iterator[Row]:
    """A passage's own rows, if `originals`, and then those of its copies."""
    asked, first = _with_questions(own), own_row(own)
    if originals:
        yield from asked
    for copy in copies:
        borrowed = [each for name in copy.borrowed for each in (name, *lenders[name].borrowed)]
        for place, (index, question) in enumerate(copy.questions):
            source = _new_row(first, question, copy.number, place) if index is None else asked[index]
            name = f"{source['id']}{COPY_SUFFIX}{copy.number}"
            texts = [copy.context[start:end] for start, end in question.answers]
            inherited = borrowed_by(first["meta"]) if index is None else ()
            is_eda = copy.op in EDA_OPERATIONS
            yield source | {
                "id": name,
                "context": copy.context,
                "question": question.text,
                "answers": {"text": texts, "answer_start": [answer.start for answer in question.answers]},
                "labelled": question.labelled,
                "aliases": [alias for alias in question.aliases if alias not in texts],
                "source_id": name if index is None else source["source_id"],
                "op": copy.op,
                "meta": source["meta"]
                if is_eda
                else with_lineage(source, question.text, [*borrowed, *inherited]),
            }


def to_table(rows: Iterable[Row]) -> pa.Table:
    """Build each column from buffers, since `pa.Table.from_pylist` would import pandas."""
    listed = list(rows)

    def column(name: str) -> list[Any]:
        return [row[name] for row in listed]

    # A passage is stored once, however many questions it has.
    contexts: dict[str, int] = {}
    numbers = np.array([contexts.setdefault(text, len(contexts)) for text in column("context")], np.int64)
    answers = column("answers")
    texts = _lists([each["text"] for each in answers], _short_strings)
    starts = _lists([each["answer_start"] for each in answers], lambda flat: integers(np.array(flat)))
    built = {
        "context": take_shared(strings(contexts), numbers),
        "answers": pa.StructArray.from_arrays([texts, starts], fields=list(ANSWERS)),
        "labelled": integers(np.array(column("labelled"))).cast(pa.bool_()),
        "aliases": _lists(column("aliases"), _short_strings),
    }
    return pa.table(
        {name: built[name] if name in built else _short_strings(column(name)) for name in SCHEMA.names}
    )


def _short_strings(texts: list[str]) -> pa.Array:
    return strings(texts).cast(pa.string())


def _lists(lists: list[list[Any]], to_array: Callable[[list[Any]], pa.Array]) -> pa.Array:
    values = to_array(list(chain.from_iterable(lists)))
    return pa.ListArray.from_arrays(integers(offsets_of(lengths_of(lists))), values)


def _with_questions(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["question"] != NO_QUESTION]


def _spans(answers: Row) -> tuple[Span, ...]:
    pairs = zip(answers["text"], answers["answer_start"], strict=True)
    return tuple(Span(start, start + len(text)) for text, start in pairs)


def _new_row(first: Row, question: Question, number: int, place: int) -> Row:
    """The id of the passage's first row is unique, so one that is made from it is too."""
    key = f"{first['passage_id']}\0{first['id']}\0{number}\0{place}"
    return first | {
        "id": hashlib.sha256(key.encode()).hexdigest()[:24],
        "question": question.text,
        "meta": "{}",
    }
