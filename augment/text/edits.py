"""Passages, edits, and the one function that applies edits and carries the answers through them.

Operations never build a passage. They return edits, so text outside those stays as it was, and no
operation can break an offset. Both types hold many passages as columns: NumPy then does for a thousand
copies at once what a loop would do for each.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from augment.base.arrays import expand, lengths_of, objects, offsets_of


@dataclass(frozen=True)
class Passages:
    """Texts and their spans. Each passage's spans follow the last one's; they may nest or repeat."""

    texts: list[str]
    span_counts: np.ndarray
    span_start: np.ndarray
    span_end: np.ndarray

    def __len__(self) -> int:
        return len(self.texts)

    def spans_of(self, passages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """List the spans of these passages: each one's place in `passages`, and its index here."""
        owner, rank = expand(self.span_counts[passages])
        return owner, offsets_of(self.span_counts)[passages][owner] + rank

    def take(self, passages: np.ndarray) -> "Passages":
        _, spans = self.spans_of(passages)
        texts = [self.texts[index] for index in passages.tolist()]
        return Passages(texts, self.span_counts[passages], self.span_start[spans], self.span_end[spans])

    @staticmethod
    def join(parts: Sequence["Passages"]) -> "Passages":
        return Passages(
            list(chain.from_iterable(part.texts for part in parts)),
            np.concatenate([part.span_counts for part in parts]),
            np.concatenate([part.span_start for part in parts]),
            np.concatenate([part.span_end for part in parts]),
        )


@dataclass(frozen=True)
class Edits:
    """Edit i replaces `start[i]:end[i]` of passage `passage[i]` with `text[i]`.

    An insertion has an empty range, and a deletion an empty text. They are ordered by passage and then by
    position, and do not overlap.
    """

    passage: np.ndarray
    start: np.ndarray
    end: np.ndarray
    text: np.ndarray

    @staticmethod
    def none() -> "Edits":
        nowhere = np.zeros(0, np.int64)
        return Edits(nowhere, nowhere, nowhere, objects([]))

    def of_passage(self, passage: int) -> "Edits":
        """One passage's edits, as if it were the only one."""
        mine = slice(*np.searchsorted(self.passage, [passage, passage + 1]))
        first = np.broadcast_to(0, self.passage[mine].shape)
        return Edits(first, self.start[mine], self.end[mine], self.text[mine])

    def merged_with(self, other: "Edits") -> "Edits":
        passage, start = np.append(self.passage, other.passage), np.append(self.start, other.start)
        order = np.argsort(_place(passage, start), kind="stable")
        end, text = np.append(self.end, other.end), np.append(self.text, other.text)
        return Edits(passage[order], start[order], end[order], text[order])


def apply_edits(passages: Passages, edits: Edits) -> Passages:
    """Return the edited passages, with every span on the same occurrence of the same text.

    Edits that overlap one another or reach into a span are a bug in an operation, and raise ValueError.
    """
    starts, ends = _place(edits.passage, edits.start), _place(edits.passage, edits.end)
    if (starts > ends).any() or (starts[1:] < ends[:-1]).any():
        raise ValueError("edits must be in order and must not overlap")

    owner, _ = expand(passages.span_counts)
    edits_before = np.searchsorted(ends, _place(owner, passages.span_start), side="right")
    next_edit_start = np.append(starts, np.iinfo(np.int64).max)[edits_before]
    if (next_edit_start < _place(owner, passages.span_end)).any():
        raise ValueError("an edit must not reach into a span")

    first_edit = _first_edits(edits, len(passages))
    growth = offsets_of(lengths_of(edits.text.tolist()) - (edits.end - edits.start))
    shift = growth[edits_before] - growth[first_edit[owner]]
    texts = _splice(passages.texts, edits)
    return Passages(texts, passages.span_counts, passages.span_start + shift, passages.span_end + shift)


def _place(passage: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """One number that sorts by passage and then by offset."""
    return (passage.astype(np.int64) << 32) + offset


def _first_edits(edits: Edits, passages: int) -> np.ndarray:
    return np.searchsorted(edits.passage, np.arange(passages + 1))


def _splice(texts: list[str], edits: Edits) -> list[str]:
    first_edit = _first_edits(edits, len(texts))
    # Each edit keeps the text between the edit before it and itself; after the last comes the tail.
    edited = first_edit[1:] > first_edit[:-1]
    kept_from = np.roll(edits.end, 1)
    kept_from[first_edit[:-1][edited]] = 0
    tail_from = np.zeros(len(texts), np.int64)
    tail_from[edited] = edits.end[first_edit[1:][edited] - 1]

    sources = objects(texts)[edits.passage].tolist()
    kept = zip(sources, kept_from.tolist(), edits.start.tolist(), strict=True)
    pieces = [""] * (2 * len(sources))
    pieces[0::2] = [text[start:end] for text, start, end in kept]
    pieces[1::2] = edits.text.tolist()
    bounds = pairwise((2 * first_edit).tolist())
    return [
        "".join(pieces[first:last]) + text[tail:]
        for text, (first, last), tail in zip(texts, bounds, tail_from.tolist(), strict=True)
    ]
