"""Choose a question's answer from the logits of its windows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trainer.model.consensus import RIVALS, consensus
from trainer.model.windows import Window
from trainer.options import DECODER, Decoder

# A question's windows, each with its logits, start then end, in an array of shape (2, len(window)).
Scored = Sequence[tuple[Window, np.ndarray]]

# A long answer has hundreds of overlapping versions, and they all rank above the next separate one.
_SPANS_CONSIDERED = 1000


@dataclass(frozen=True)
class Answer:
    """`passages[passage][start:end] == text`. `score` is the chance that it is right, from 0 to 1.

    Where the reader abstains, the text is empty, the offsets and the score are 0, and `passage` is None.
    """

    text: str
    start: int
    end: int
    score: float
    passage: int | None = 0


ABSTENTION = Answer("", 0, 0, 0.0, None)


class Candidate(NamedTuple):
    """A span of one passage, and the evidence for it, before any choice between passages."""

    text: str
    start: int
    end: int
    # By how many logits the model prefers this span to giving no answer.
    lead: float


NO_CANDIDATE = Candidate("", 0, 0, -math.inf)


class ScoredSpan(NamedTuple):
    """A possible answer, in characters."""

    logit: float
    start: int
    end: int


def decode(
    context: str, windows: Scored, min_tokens: int, max_tokens: int, decoder: Decoder = DECODER
) -> Candidate:
    """The passage's best answer. The decoder may move its boundaries, and leaves the evidence as it is."""
    spans = best_spans(windows, min_tokens, max_tokens, RIVALS if decoder == "consensus" else 1)
    if not spans:
        return NO_CANDIDATE
    rivals = _candidates(context, windows, spans)
    chosen = rivals[consensus([rival.text for rival in rivals], np.array([span.logit for span in spans]))]
    return chosen._replace(lead=rivals[0].lead)


def separate_candidates(
    context: str, windows: Scored, min_tokens: int, max_tokens: int, taken: Sequence[Candidate] = ()
) -> Iterator[Candidate]:
    """The likeliest spans that overlap neither one another nor those `taken`, best first."""
    kept = list(taken)
    for rival in _candidates(
        context, windows, best_spans(windows, min_tokens, max_tokens, _SPANS_CONSIDERED)
    ):
        if all(rival.end <= other.start or other.end <= rival.start for other in kept):
            kept.append(rival)
            yield rival


def best_spans(windows: Scored, min_tokens: int, max_tokens: int, count: int) -> list[ScoredSpan]:
    """The likeliest spans, best first. One that lies in two windows counts once, at its best."""
    spans = [span for scored in windows for span in _best_in_window(*scored, min_tokens, max_tokens, count)]
    distinct: dict[tuple[int, int], ScoredSpan] = {}
    for span in sorted(spans, key=lambda span: -span.logit):
        distinct.setdefault((span.start, span.end), span)
    return list(distinct.values())[:count]


def trimmed(context: str, start: int, end: int) -> tuple[int, int]:
    """Some tokenizers count the space before a word as part of it."""
    text = context[start:end].lstrip()
    return end - len(text), end - len(text) + len(text.rstrip())


def _candidates(context: str, windows: Scored, spans: Sequence[ScoredSpan]) -> list[Candidate]:
    # Windows without the answer rightly say "none", so the least sure one speaks for the passage.
    no_answer = min(float(logits[:, 0].sum()) for _, logits in windows)
    places = (trimmed(context, span.start, span.end) for span in spans)
    return [
        Candidate(context[start:end], start, end, span.logit - no_answer)
        for span, (start, end) in zip(spans, places, strict=True)
    ]


def _best_in_window(
    window: Window, logits: np.ndarray, min_tokens: int, max_tokens: int, count: int
) -> list[ScoredSpan]:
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
    return list(map(ScoredSpan, flat[best].tolist(), *characters))
