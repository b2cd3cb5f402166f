"""From corpus rows to questions, and from copies back to corpus rows, a passage at a time."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from augment.base.arrays import strings, take_shared
from augment.copying.lineage import borrowed_by, with_lineage
from augment.copying.pool import Lender
from augment.corpus.schema import COPY_SUFFIX, NO_QUESTION, SCHEMA
from augment.ops.apply import Copy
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
    asked = _with_questions(own)
    if originals:
        yield from asked
    for copy in copies:
        borrowed = [each for name in copy.borrowed for each in (name, *lenders[name].borrowed)]
        for place, (index, question) in enumerate(copy.questions):
            source = _new_row(own[0], question, copy.number, place) if index is None else asked[index]
            name = f"{source['id']}{COPY_SUFFIX}{copy.number}"
            texts = [copy.context[start:end] for start, end in question.answers]
            inherited = borrowed_by(own[0]["meta"]) if index is None else ()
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
    listed = list(rows)
    # A passage is stored once, however many questions it has.
    contexts: dict[str, int] = {}
    numbers = np.array([contexts.setdefault(row["context"], len(contexts)) for row in listed], np.int64)
    place = SCHEMA.get_field_index("context")
    table = pa.Table.from_pylist(listed, SCHEMA.remove(place))
    return table.add_column(place, "context", take_shared(strings(list(contexts)), numbers))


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
