"""F1 on parts of the data: by domain, question word, answer length and passage length."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from trainer.data.metrics import words_of
from trainer.data.questions import Question
from trainer.scoring.intervals import Estimate
from trainer.scoring.scores import Scores

_QUESTION_WORD = regex.compile(
    r"\b(?:how (?:many|much)|how|what|when|where|which|who|whom|whose|why)\b"
    r"|为什么|什么|多少|怎么|如何|何时|谁|哪|几"
)
_FIRST_WORD = regex.compile(r"\w{1,20}")
# The least number of words in each band of length.
_ANSWER_BANDS = (0, 1, 2, 4, 8, 16)
_PASSAGE_BANDS = (0, 100, 200, 400, 1000)
_MOST_DOMAINS, _MOST_WORDS = 30, 9
_REST = "all others"


class Slice(NamedTuple):
    name: str
    f1: Estimate


def slices_of(scores: Scores) -> dict[str, list[Slice]]:
    """Each way to divide the questions, by its title."""
    words, answers, passages = zip(*map(_traits, scores.questions), strict=True)
    answer_names = ["no answer", *_band_names(_ANSWER_BANDS)[1:]]
    divisions = {
        "domain": _commonest(scores.questions.index["domain"].tolist(), _MOST_DOMAINS),
        "passage length": (_band_names(_PASSAGE_BANDS), passages),
        "question word": _commonest(words, _MOST_WORDS),
        "answer length": (answer_names, answers),
    }
    return {title: _slices(scores, names, np.array(parts)) for title, (names, parts) in divisions.items()}


def question_word(question: str) -> str:
    """Where it has no English or Chinese question word, the first word, which in many languages is one."""
    folded = question.lower()
    match = _QUESTION_WORD.search(folded) or _FIRST_WORD.search(folded)
    return match[0] if match else "no word"


def _traits(question: Question) -> tuple[str, int, int]:
    answer = max(1, _length(question.golds[0])) if question.spans else 0
    return (
        question_word(question.question),
        bisect_right(_ANSWER_BANDS, answer) - 1,
        bisect_right(_PASSAGE_BANDS, _length(question.context)) - 1,
    )


@lru_cache(maxsize=2)
def _length(text: str) -> int:
    """Chinese rules count each character of an unspaced script as a word, and drop no articles."""
    return len(words_of(text, "zh"))


def _band_names(bands: Sequence[int]) -> list[str]:
    names = ["1 word" if high == 2 else f"{low} to {high - 1} words" for low, high in pairwise(bands)]
    return [*names, f"{bands[-1]:,} words or more"]


def _commonest(labels: Sequence[str], most: int) -> tuple[list[str], list[int]]:
    """The names of the largest groups and of the rest, and each label's number among those names."""
    numbers = {label: number for number, (label, _) in enumerate(Counter(labels).most_common(most))}
    return [*numbers, _REST], [numbers.get(label, len(numbers)) for label in labels]


def _slices(scores: Scores, names: Sequence[str], parts: np.ndarray) -> list[Slice]:
    f1, passages = scores.per_question[:, 0], scores.questions.index["passage"]
    return [Slice(names[n], Estimate.of(f1[parts == n], passages[parts == n])) for n in np.unique(parts)]
