"""Move each answer to the occurrence of its text that a reader finds likeliest.

An offset is often just one match of the answer's text, found by a search. Learning it teaches a reader to
pass over the sentence that answers the question.
"""

import math
import re
import time
from collections import defaultdict
from collections.abc import Mapping
from itertools import tee

from trainer.data.questions import Question, Questions
from trainer.model.decoding import Scored
from trainer.model.reader import Reader
from trainer.model.windows import NO_ANSWER

Place = tuple[int, int]


def likeliest_occurrences(
    questions: Questions, reader: Reader, deadline: float | None
) -> dict[int, list[Place]]:
    """New spans for the questions that are in doubt, by their `content` hash, until `deadline` has passed."""
    keyed = zip(questions.index["content"].tolist(), questions, strict=True)
    asked, kept = tee((key, q, doubts) for key, q in keyed if (doubts := _doubts(q)))
    read = reader.logits((question.question, question.context) for _, question, _ in asked)
    moved = {}
    for (key, question, doubts), (_, windows) in zip(kept, read, strict=True):
        moved[key] = [
            _likeliest(doubts.get((start, end), [(start, end)]), windows) for start, end in question.spans
        ]
        if deadline is not None and time.monotonic() > deadline:
            break
    return moved


def with_spans(questions: Questions, moved: Mapping[int, list[Place]]) -> Questions:
    """The same questions in the same order, with the spans that `likeliest_occurrences` chose."""
    keyed = zip(questions.index["content"].tolist(), questions, strict=True)
    return Questions.spool(q._replace(spans=moved.get(key, q.spans)) for key, q in keyed)


def _doubts(question: Question) -> dict[Place, list[Place]]:
    """For each label whose text stands elsewhere too, all of its places, with the label's own first."""
    labels: dict[str, set[Place]] = defaultdict(set)
    for start, end in question.spans:
        labels[question.context[start:end].lower()].add((start, end))
    doubts = {}
    for (start, end), *others in labels.values():
        # Labels at several places were not made by taking any one match.
        if not others:
            as_words = rf"(?<!\w){re.escape(question.context[start:end])}(?!\w)"
            found = (match.span() for match in re.finditer(as_words, question.context, re.IGNORECASE))
            if elsewhere := [span for span in found if span != (start, end)]:
                doubts[start, end] = [(start, end), *elsewhere]
    return doubts


def _likeliest(places: list[Place], windows: Scored) -> Place:
    def logit(place: Place) -> float:
        tokens = windows[0][0].passage.tokens_of(*place)
        held = (
            logits[0, first] + logits[1, last]
            for window, logits in windows
            for first, last in window.labels([tokens] if tokens else [])
            if (first, last) != NO_ANSWER
        )
        return max(held, default=-math.inf)

    return max(places, key=logit)
