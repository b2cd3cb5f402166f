"""Where a teacher believes that an answer lies, kept by character so that any tokenizer can use it."""

import hashlib
import json
from typing import NamedTuple

import numpy as np

from trainer.data.questions import TEACHER_SCORES, Question
from trainer.model.decoding import Scored, trimmed
from trainer.model.windows import Window

_PLACES_KEPT = 16

# A character's offset, and its probability.
Places = list[tuple[int, float]]


class TeacherScores(NamedTuple):
    """The answer's first and its last character. What each list lacks of 1 is the chance of no answer."""

    first: Places
    last: Places

    @classmethod
    def from_logits(
        cls, context: str, windows: Scored, answerable: float, temperature: float
    ) -> "TeacherScores":
        passage = windows[0][0].passage
        logits = np.full((2, len(passage.ids)), -np.inf)
        for window, its_logits in windows:
            part = logits[:, window.first : window.stop]
            np.maximum(part, window.passage_logits(its_logits), out=part)
        sides: list[Places] = []
        for side, scores in enumerate(logits):
            tokens = np.argsort(-scores, kind="stable")[: min(_PLACES_KEPT, np.isfinite(scores).sum())]
            weights = np.exp((scores[tokens] - scores.max(initial=-1e9)) / temperature)
            spans = (trimmed(context, int(passage.starts[t]), int(passage.ends[t])) for t in tokens)
            shares = (answerable * weights / weights.sum()).round(4).tolist()
            sides.append([(span[side] - side, p) for span, p in zip(spans, shares, strict=True) if p])
        return cls(*sides)

    @classmethod
    def of(cls, question: Question) -> "TeacherScores | None":
        """None too for a copy that has inherited scores which were given to another text."""
        if TEACHER_SCORES not in question.meta:
            return None
        stored = json.loads(question.meta).get(TEACHER_SCORES)
        if not isinstance(stored, dict) or stored.get("text") != _text_hash(question):
            return None
        return cls(stored["first"], stored["last"])

    def attached_to(self, question: Question) -> Question:
        return question.with_meta(**{TEACHER_SCORES: {"text": _text_hash(question), **self._asdict()}})

    def in_window(self, window: Window) -> np.ndarray:
        """Probabilities of shape (2, len(window)). Whatever lies outside the window counts as no answer."""
        target = np.zeros((2, len(window)), np.float32)
        for side, places in enumerate(self):
            for character, probability in places:
                tokens = window.passage.tokens_of(character, character + 1)
                if tokens and window.first <= tokens[side] < window.stop:
                    target[side, len(window.head) + tokens[side] - window.first] += probability
        target[:, 0] = np.maximum(0, 1 - target.sum(axis=1))
        return target


def _text_hash(question: Question) -> str:
    return hashlib.sha256(json.dumps([question.question, question.context]).encode()).hexdigest()[:16]
