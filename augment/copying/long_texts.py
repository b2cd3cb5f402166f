"""Stand-ins for the copies of a long passage, so that their texts are never all in memory."""

import numpy as np

from augment.base.arrays import lengths_of
from augment.text.edits import Edits, Passages, splice

LONG_CHARACTERS = 200_000


class LongText:
    """An edited text that `str` makes again when it is needed. In a set, it counts as that text."""

    def __init__(self, text: str, original: str, edits: Edits) -> None:
        self._hash = hash(text)
        self._original = original
        self._edits = edits

    def __str__(self) -> str:
        return splice([self._original], self._edits)[0]

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str | LongText) and str(self) == str(other)


def forget_long(edited: Passages[str], originals: list[str], edits: Edits) -> Passages[str | LongText]:
    """Put stand-ins in the place of the long texts among those that `edits` made of `originals`."""
    texts: list[str | LongText] = list(edited.texts)
    for index in np.flatnonzero(lengths_of(edited.texts) > LONG_CHARACTERS).tolist():
        texts[index] = LongText(edited.texts[index], originals[index], edits.of_passage(index))
    return Passages(texts, edited.span_counts, edited.span_start, edited.span_end)
