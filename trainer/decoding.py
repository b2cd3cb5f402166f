"""Choose a question's answer from the logits of its windows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from trainer.windows import Window


@dataclass(frozen=True)
class Answer:
    """`context[start:end] == text`. Where the reader abstains, the text is empty and both offsets are 0.

    `score` is the model's probability for this answer, from 0 to 1.
    """

    text: str
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class Candidate:
    """A question's best span, and by how many logits the model prefers to give no answer."""

    span: Answer
    abstention: Answer
    no_answer_margin: float

    def decide(self, threshold: float | None) -> Answer:
        abstains = threshold is not None and self.no_answer_margin > threshold
        return self.abstention if abstains else self.span


def decode(
    context: str, windows: Iterable[tuple[Window, np.ndarray]], min_tokens: int, max_tokens: int
) -> Candidate:
    """Each window comes with its logits, start then end, in an array of shape (2, len(window))."""
    best_logit, null_logit = -math.inf, math.inf
    span = abstention = Answer("", 0, 0, 0.0)
    for window, logits in windows:
        normaliser = float(np.logaddexp.reduce(logits, axis=1).sum())
        # Windows without the answer rightly say "none", so the least sure one speaks for the question.
        if (logit := float(logits[:, 0].sum())) < null_logit:
            null_logit, abstention = logit, Answer("", 0, 0, math.exp(logit - normaliser))
        logit, first, last = _best_span(window, logits, min_tokens, max_tokens)
        if logit > best_logit:
            start, end = int(window.passage.starts[first]), int(window.passage.ends[last])
            # Some tokenizers count the space before a word as part of it.
            text = context[start:end].lstrip()
            start = end - len(text)
            text = text.rstrip()
            best_logit, span = logit, Answer(text, start, start + len(text), math.exp(logit - normaliser))
    return Candidate(span, abstention, null_logit - best_logit)


def _best_span(
    window: Window, logits: np.ndarray, min_tokens: int, max_tokens: int
) -> tuple[float, int, int]:
    count = window.stop - window.first
    longest = min(max_tokens, count)
    if longest < min_tokens:
        return -math.inf, 0, 0
    blank = window.passage.blank[window.first : window.stop]
    starts, ends = np.where(blank, -np.inf, logits[:, len(window.head) : len(window.head) + count])
    ends = np.concatenate([ends, np.full(longest - 1, -np.inf)])
    # Row: the first token. Column: the tokens beyond the shortest answer allowed.
    totals = starts[:, None] + np.lib.stride_tricks.sliding_window_view(ends, longest)[:, min_tokens - 1 :]
    first, extra = divmod(int(totals.argmax()), totals.shape[1])
    return float(totals[first, extra]), window.first + first, window.first + first + min_tokens - 1 + extra
