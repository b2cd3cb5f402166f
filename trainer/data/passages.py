"""The passages that new questions are written for: short enough to read quickly, and never held out."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from trainer.data.overlap import Overlap
from trainer.data.plugin import plugin
from trainer.data.questions import Questions

# A longer document is cut into pieces, since each question would cost a reading of all of it.
LONGEST_PIECE = 1500


class Piece(NamedTuple):
    """A passage, or a part of a long one, whose `passage_id` it keeps."""

    context: str
    passage_id: str
    domain: str
    title: str


def pieces_to_ask_about(
    train: Questions, unlabelled: pa.Table | None, held_out: Questions | None, most: int, seed: int
) -> list[Piece]:
    """Up to `most` pieces, drawn at random, that share no run of text with a held-out passage."""
    passages = dict.fromkeys(chain(_from_questions(train), _from_table(unlabelled)))
    pieces = list({piece.context: piece for passage in passages for piece in _cut(passage)}.values())
    held = {q.context: q.passage_id for q in held_out or ()}
    # A copy keeps its original's id, however much of its text has changed.
    quotes_held_out, held_ids = Overlap(held).shares_a_run, set(held.values())
    chosen = []
    for number in np.random.default_rng(seed).permutation(len(pieces)):
        if pieces[number].passage_id not in held_ids and not quotes_held_out(pieces[number].context):
            chosen.append(pieces[number])
            if len(chosen) == most:
                break
    return chosen


def without_held_out(unlabelled: pa.Table | None, held_out: Questions) -> pa.Table | None:
    """The unlabelled passages that share no run of text with a held-out one, if any are left."""
    if unlabelled is None:
        return None
    overlap = Overlap(question.context for question in held_out)
    texts = (context.as_py() for context in unlabelled["context"])
    kept = unlabelled.filter([bool(text) and not overlap.shares_a_run(text) for text in texts])
    return kept if len(kept) else None


def passages_of(questions: Questions) -> pa.Table:
    """The table that `unlabelled` takes, without the questions and their answers."""
    distinct = dict.fromkeys(_from_questions(questions))
    return pa.table({name: [getattr(piece, name) for piece in distinct] for name in Piece._fields})


def _from_questions(questions: Questions) -> Iterator[Piece]:
    return (Piece(q.context, q.passage_id, q.domain, q.title) for q in questions.originals_or_all)


def _from_table(table: pa.Table | None) -> Iterator[Piece]:
    if table is None:
        return
    with plugin() as reader:
        passage_id = reader.passage_id
    for row in (row for batch in table.to_batches(1024) for row in batch.to_pylist()):
        if context := row["context"]:
            name = row.get("passage_id") or passage_id(context)
            yield Piece(context, name, row.get("domain") or "unlabelled", row.get("title") or "")


def _cut(passage: Piece) -> Iterator[Piece]:
    """Even parts, cut at the ends of sentences where there are any."""
    text, start = passage.context, 0
    while (left := len(text) - start) > LONGEST_PIECE:
        size = left // -(-left // LONGEST_PIECE)
        ends = (text.rfind(mark, start + size // 2, start + size) for mark in ("\n", ". ", "。", " "))
        cut = next((end + 1 for end in ends if end >= 0), start + size)
        if part := text[start:cut].strip():
            yield passage._replace(context=part)
        start = cut
    if text[start:].strip():
        yield passage._replace(context=text[start:].strip() if start else text)
