"""Sort each answer by how it went wrong, and choose the ones that are worth reading."""

import math
import re
from collections.abc import Iterator
from enum import StrEnum

import numpy as np
import polars as pl

from trainer.data.questions import Question
from trainer.model.decoding import Answer
from trainer.scoring.scores import RIGHT_F1, Scores

SHOWN_QUESTIONS = 500
SHOWN_LABEL_ERRORS = 30
# However unsure a reader is of its right answers, one that is likelier wrong than right accuses no label.
_LEAST_SURE = 0.5
NO_PREDICTION = Answer("", 0, 0, math.nan, None)


class Outcome(StrEnum):
    WRONG_PLACE = "wrong place"
    FALSE_ANSWER = "answered where there was no answer"
    MISSED = "missed"
    NO_PREDICTION = "no prediction"
    WRONG_BOUNDARY = "wrong boundary"
    EXACT = "exactly right"
    SILENT = "rightly silent"

    @property
    def is_right(self) -> bool:
        return self in (Outcome.EXACT, Outcome.SILENT)


def located(text: str | None, question: Question) -> Answer:
    """Place a prediction that has only its text: on the label if it occurs there, or where it first does."""
    if text is None:
        return NO_PREDICTION
    places = list(_occurrences(text.strip(), question)) if text.strip() else []
    on_label = (place for place in places if _overlaps_label(place, question))
    return next(on_label, places[0] if places else Answer(text, 0, 0, math.nan, None))


def outcomes_of(scores: Scores) -> list[Outcome]:
    rows = zip(scores.questions, scores.best_answers, scores.answered, scores.per_question, strict=True)
    return [_outcome(question, answer, answered, *figures) for question, answer, answered, figures in rows]


def worst_first(scores: Scores, outcomes: list[Outcome]) -> list[int]:
    """The rows to show. Where there are too many, each outcome of each domain gives its worst in turn."""
    frame = pl.DataFrame(
        {
            "f1": scores.per_question[:, 0],
            "em": scores.per_question[:, 1],
            "score": [answer.score for answer in scores.best_answers],
            "outcome": list(map(str, outcomes)),
            "domain": scores.questions.index["domain"].tolist(),
        }
    )
    # A sure answer is the worst of the wrong ones, and the best of the right ones.
    doubt = pl.when(pl.col("em") > 0).then("score").otherwise(-pl.col("score"))
    ranked = frame.with_row_index("row").sort("f1", "em", doubt, "row").with_row_index("rank")
    turn = pl.int_range(pl.len()).over("outcome", "domain")
    return ranked.sort(turn, "rank").head(SHOWN_QUESTIONS).sort("rank")["row"].to_list()


def likely_label_errors(scores: Scores, outcomes: list[Outcome], held_out: np.ndarray) -> list[int]:
    """The rows where the label disagrees with an answer that is as sure as half of the right ones are.

    The bar comes from the reader's own scores, so it needs no calibration. The surest row is first.
    """
    chances = np.array([answer.score for answer in scores.best_answers])
    is_right = held_out & scores.answered & (scores.per_question[:, 0] >= RIGHT_F1)
    bar = max(_LEAST_SURE, float(np.median(chances[is_right]))) if is_right.any() else math.inf
    disagrees = np.isin(outcomes, [Outcome.WRONG_PLACE, Outcome.FALSE_ANSWER])
    rows = np.flatnonzero(held_out & disagrees & (chances >= bar))
    rows = rows[np.argsort(-chances[rows], kind="stable")]
    # A copy has its original's label, so one row of each is enough.
    by_wording: dict[int, int] = {}
    for row, question in zip(rows.tolist(), scores.questions[rows], strict=True):
        if _is_in_own_passage(scores.best_answers[row], question):
            by_wording.setdefault(scores.questions.index["wording"][row], row)
    return list(by_wording.values())


def _outcome(question: Question, answer: Answer, answered: bool, f1: float, em: float) -> Outcome:
    if em:
        return Outcome.EXACT if question.spans else Outcome.SILENT
    if answer is NO_PREDICTION:
        return Outcome.NO_PREDICTION
    if not question.spans:
        return Outcome.FALSE_ANSWER
    if not answered:
        return Outcome.MISSED
    is_near = f1 >= RIGHT_F1 or _overlaps_label(answer, question)
    return Outcome.WRONG_BOUNDARY if is_near else Outcome.WRONG_PLACE


def _occurrences(text: str, question: Question) -> Iterator[Answer]:
    for number, passage in enumerate(question.passages):
        for match in re.finditer(re.escape(text), passage):
            yield Answer(text, *match.span(), math.nan, number)


def _is_in_own_passage(answer: Answer, question: Question) -> bool:
    return answer.passage is not None and question.passages[answer.passage] == question.context


def _overlaps_label(answer: Answer, question: Question) -> bool:
    overlaps = any(answer.start < end and start < answer.end for start, end in question.spans)
    return overlaps and _is_in_own_passage(answer, question)
