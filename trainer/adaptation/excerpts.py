"""Cut a training row down to the sentences that matter, so that the same time trains on more rows."""

import re
from bisect import bisect_right
from itertools import pairwise

import numpy as np

from trainer.data.metrics import words_of
from trainer.data.questions import Question

# Excerpts of 300 characters lost F1 on reviews, whose answers lean on earlier sentences.
_FEWEST_CHARACTERS, _MOST_CHARACTERS = 275, 660
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？\n]\s*")
# Shorter words are mostly function words, and the same beginning is mostly the same word.
_SHORTEST_WORD, _STEM_LETTERS = 4, 5
# Chance may outweigh about one shared word, so that repeats of a row differ.
_JITTER = 1.5


def excerpt(row: Question, rng: np.random.Generator) -> Question:
    """A run of sentences around an answer or, with none, around the sentence most like the question."""
    text = row.context
    if len(text) <= _MOST_CHARACTERS:
        return row
    bounds = [0, *(end.end() for end in _SENTENCE_END.finditer(text.rstrip()[:-1])), len(text)]
    asked = _stems(row.question)
    likeness = [len(asked & _stems(text[a:b])) + _JITTER * rng.random() for a, b in pairwise(bounds)]
    around_answers = [(bisect_right(bounds, a) - 1, bisect_right(bounds, b - 1) - 1) for a, b in row.spans]
    runs = around_answers or [(number, number) for number in range(len(likeness))]
    first, last = max(runs, key=lambda run: likeness[run[0]])

    wanted = rng.uniform(_FEWEST_CHARACTERS, _MOST_CHARACTERS)
    while bounds[last + 1] - bounds[first] < wanted:
        if last + 1 == len(likeness) or (first and likeness[first - 1] > likeness[last + 1]):
            first -= 1
        else:
            last += 1
    start, end = bounds[first], bounds[last + 1]
    spans = [(a - start, b - start) for a, b in row.spans if start <= a and b <= end]
    return row if text[start:end].isspace() else row._replace(context=text[start:end], spans=spans)


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in words_of(text, None) if len(word) >= _SHORTEST_WORD}
