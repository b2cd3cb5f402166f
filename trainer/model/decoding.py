"""Choose a question's answer from the logits of its windows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from trainer.model.consensus import RIVALS, consensus
from trainer.model.windows import Window
from trainer.options import Decoder

# A question's windows, each with its logits, start then end, in an array of shape (2, len(window)).
Scored = Sequence[tuple[Window, np.ndarray]]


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


class Span(NamedTuple):
    """A possible answer, in characters. `normaliser` turns its logit into a probability in its window."""

    logit: float
    normaliser: float
    start: int
    end: int


def decode(
    context: str, windows: Scored, min_tokens: int, max_tokens: int, decoder: Decoder = "likeliest"
) -> Candidate:
    # Windows without the answer rightly say "none", so the least sure one speaks for the question.
    least_sure = min((logits for _, logits in windows), key=lambda logits: logits[:, 0].sum())
    null_logit = float(least_sure[:, 0].sum())
    abstention = Answer("", 0, 0, math.exp(null_logit - _normaliser(least_sure)))
    spans = best_spans(windows, min_tokens, max_tokens, RIVALS if decoder == "consensus" else 1)
    if not spans:
        return Candidate(Answer("", 0, 0, 0.0), abstention, math.inf)
    answers = [_answer(context, span) for span in spans]
    chosen = consensus([answer.text for answer in answers], np.array([span.logit for span in spans]))
    return Candidate(answers[chosen], abstention, null_logit - spans[0].logit)


def best_spans(windows: Scored, min_tokens: int, max_tokens: int, count: int) -> list[Span]:
    """The likeliest spans, best first. One that lies in two windows counts once, at its best."""
    spans = [span for scored in windows for span in _best_in_window(*scored, min_tokens, max_tokens, count)]
    distinct: dict[tuple[int, int], Span] = {}
    for span in sorted(spans, key=lambda span: -span.logit):
        distinct.setdefault((span.start, span.end), span)
    return list(distinct.values())[:count]


def trimmed(context: str, start: int, end: int) -> tuple[int, int]:
    """Some tokenizers count the space before a word as part of it."""
    text = context[start:end].lstrip()
    return end - len(text), end - len(text) + len(text.rstrip())


def _answer(context: str, span: Span) -> Answer:
    start, end = trimmed(context, span.start, span.end)
    return Answer(context[start:end], start, end, math.exp(span.logit - span.normaliser))


def _normaliser(logits: np.ndarray) -> float:
    return float(np.logaddexp.reduce(logits, axis=1).sum())


def _best_in_window(
    window: Window, logits: np.ndarray, min_tokens: int, max_tokens: int, count: int
) -> list[Span]:
    longest = min(max_tokens, window.stop - window.first)
    if longest < min_tokens:
        return []
    starts, ends = window.passage_logits(logits)
    ends = np.concatenate([ends, np.full(longest - 1, -np.inf)])
    # Row: the first token. Column: the tokens beyond the shortest answer allowed.
    totals = starts[:, None] + np.lib.stride_tricks.sliding_window_view(ends, longest)[:, min_tokens - 1 :]
    flat = totals.ravel()
    best = flat.argmax(keepdims=True) if count == 1 else np.argpartition(-flat, min(count, len(flat)) - 1)
    best = np.sort(best[:count])
    best = best[np.isfinite(flat[best])]
    first, extra = np.divmod(best, totals.shape[1])
    first += window.first
    characters = (
        window.passage.starts[first].tolist(),
        window.passage.ends[first + min_tokens - 1 + extra].tolist(),
    )
    return list(map(Span, flat[best].tolist(), repeat(_normaliser(logits)), *characters))
