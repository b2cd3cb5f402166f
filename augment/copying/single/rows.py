"""From corpus rows to questions, and from copies back to corpus rows, a passage at a time."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa

from augment.base.arrays import strings, take_shared
from augment.copying.lineage import borrowed_by, own_row, with_lineage
from augment.corpus.columns import to_batch
from augment.corpus.schema import COPY_SUFFIX, NO_QUESTION, SCHEMA
from augment.ops.apply import Copy
from augment.ops.collection import Lender
from augment.ops.passage import Question
from augment.options import EDA_OPERATIONS
from augment.text.spans import Span

Row = dict[str, Any]
# A row to write has the corpus's columns in order, with its answers' texts and starts as two.
Written = tuple[Any, ...]
_BEFORE_ANSWERS = itemgetter(*SCHEMA.names[: SCHEMA.get_field_index("answers")])
_AFTER_ANSWERS = itemgetter(*SCHEMA.names[SCHEMA.get_field_index("answers") + 1 :])


def questions_of(rows: list[Row]) -> tuple[Question, ...]:
    return tuple(
        Question(row["question"], _spans(row["answers"]), tuple(row["aliases"]), row["labelled"])
        for row in _with_questions(rows)
    )


def rows_of(
    own: list[Row], copies: Iterable[Copy], lenders: Mapping[str, Lender], *, originals: bool
) -> Iterator[Written]:
    """A passage's own rows, if `originals`, and then those of its copies."""
    asked, first = _with_questions(own), own_row(own)
    for row in asked if originals else ():
        yield (*_BEFORE_ANSWERS(row), *row["answers"].values(), *_AFTER_ANSWERS(row))
    for copy in copies:
        context, suffix, is_eda = copy.context, f"{COPY_SUFFIX}{copy.number}", copy.op in EDA_OPERATIONS
        borrowed = [each for name in copy.borrowed for each in (name, *lenders[name].borrowed)]
        for place, (index, question) in enumerate(copy.questions):
            source = _new_row(first, question, copy.number, place) if index is None else asked[index]
            name = source["id"] + suffix
            texts = [context[start:end] for start, end in question.answers]
            lent = [*borrowed, *borrowed_by(first["meta"])] if index is None else borrowed
            yield (
                name,
                source["title"],
                context,
                question.text,
                texts,
                [start for start, _ in question.answers],
                question.labelled,
                question.aliases and [alias for alias in question.aliases if alias not in texts],
                source["domain"],
                name if index is None else source["source_id"],
                source["passage_id"],
                copy.op,
                source["meta"] if is_eda else with_lineage(source, question.text, lent),
            )


def to_table(rows: Iterable[Written]) -> pa.Table:
    ids, titles, contexts, *others = list(zip(*rows, strict=True)) or [()] * (len(SCHEMA) + 1)
    # A passage is stored once, however many questions it has.
    distinct: defaultdict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(distinct.__getitem__, contexts), np.int64, len(contexts))
    return pa.Table.from_batches([to_batch([ids, titles, take_shared(strings(distinct), numbers), *others])])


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
