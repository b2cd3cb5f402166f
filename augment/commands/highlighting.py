"""Cut a text into stretches by the marks that cover them, for the terminal and for the HTML report."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

EXCERPT_CHARACTERS = 2000


class Mark(NamedTuple):
    start: int
    end: int
    kind: str


class Stretch(NamedTuple):
    text: str
    kinds: tuple[str, ...]


def stretches(text: str, marks: Iterable[Mark], start: int, end: int) -> list[Stretch]:
    """The pieces of `text[start:end]`. Marks may nest and cross, as answers do."""
    inside = [mark for mark in set(marks) if mark.start < end and mark.end > start]
    cuts = {start, end} | {cut for mark in inside for cut in mark[:2] if start < cut < end}
    return [
        Stretch(text[left:right], tuple(sorted({m.kind for m in inside if m.start <= left < m.end})))
        for left, right in pairwise(sorted(cuts))
    ]


def excerpt(text: str, answer_starts: Sequence[int]) -> tuple[int, int]:
    """The range to show: all of a short passage, and of a long one the part around its first answer."""
    centre = answer_starts[0] if answer_starts else 0
    start = max(0, min(centre - EXCERPT_CHARACTERS // 2, len(text) - EXCERPT_CHARACTERS))
    return start, min(len(text), start + EXCERPT_CHARACTERS)
