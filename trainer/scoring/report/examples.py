"""A question as the page shows it, with the label and the reader's answer marked in its passage."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.data.plugin import plugin
from trainer.data.questions import Question
from trainer.model.decoding import Answer
from trainer.scoring.report.outcomes import Outcome
from trainer.scoring.scores import Scores

# A longer passage is cut down to this many characters on either side of each end of an answer.
_WHOLE_CHARACTERS, _AROUND = 1200, 250
_SHOWN_LABELS = 3

# A piece of text, and the CSS classes of the marks that cover it.
Piece = tuple[str, tuple[str, ...]]
_GAP: Piece = (" […] ", ("faint",))


class Excerpt(NamedTuple):
    heading: str
    pieces: list[Piece]


class AnsweredQuestion(NamedTuple):
    """`best` is the reader's best answer, which it held back unless `answered`."""

    question: Question
    labels: list[str]
    best: str
    answered: bool
    score: str
    f1: float
    outcome: Outcome
    excerpts: list[Excerpt]


def examples_of(scores: Scores, outcomes: Sequence[Outcome], rows: Sequence[int]) -> list[AnsweredQuestion]:
    examples = []
    for row, question in zip(rows, scores.questions[np.array(rows, int)], strict=True):
        best, answered = scores.best_answers[row], bool(scores.answered[row])
        examples.append(
            AnsweredQuestion(
                question,
                labels=list(dict.fromkeys(question.golds))[:_SHOWN_LABELS],
                best=best.text,
                answered=answered,
                score="" if math.isnan(best.score) else f"{best.score:.2f}",
                f1=float(scores.per_question[row, 0]),
                outcome=outcomes[row],
                excerpts=_excerpts(question, best, "predicted" if answered else "held-back"),
            )
        )
    return examples


def _excerpts(question: Question, best: Answer, kind: str) -> list[Excerpt]:
    """The passage with the label, and the one that the answer came from if that is another."""
    passages = question.passages
    own = passages.index(question.context)
    labels = [(start, end, "answer") for start, end in question.spans[:_SHOWN_LABELS]]
    marks = {own: labels} if labels else {}
    if best.passage is not None:
        marks.setdefault(best.passage, []).append((best.start, best.end, kind))
    excerpts = []
    for number, its_marks in (marks or {own: []}).items():
        heading = f"passage {number + 1} of {len(passages)}"
        heading += ", the labelled one" if number == own and question.spans else ""
        excerpts.append(Excerpt(heading if len(passages) > 1 else "", _pieces(passages[number], its_marks)))
    return excerpts


def _pieces(text: str, marks: Sequence[tuple[int, int, str]]) -> list[Piece]:
    pieces, shown_until = [], 0
    with plugin() as pages:
        for start, end in _ranges(len(text), [edge for mark in marks for edge in mark[:2]]):
            pieces += [_GAP] * (start > 0) + pages.stretches(text, map(pages.Mark._make, marks), start, end)
            shown_until = end
    return pieces + [_GAP] * (shown_until < len(text))


def _ranges(length: int, edges: Sequence[int]) -> list[tuple[int, int]]:
    if length <= _WHOLE_CHARACTERS or not edges:
        return [(0, min(length, _WHOLE_CHARACTERS))]
    ranges: list[tuple[int, int]] = []
    for edge in sorted(edges):
        start = max(0, edge - _AROUND)
        if ranges and start <= ranges[-1][1]:
            start, _ = ranges.pop()
        ranges.append((start, min(length, edge + _AROUND)))
    return ranges
