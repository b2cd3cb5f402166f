"""Classify every character of a batch of texts, and find words from that, without a loop over either."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from augment.base.arrays import (
    following,
    integers,
    lengths_of,
    offsets_of,
    preceding,
    scratch_memory,
    to_numpy,
)

LETTER = 1
# A letter of a script that puts no spaces between words.
UNSPACED = 2
# Joins the letters on its two sides into one word, as in "don't", "3.5" and "well-known".
JOINER = 4
CAPITAL = 8
PUNCTUATION = 16
WHITESPACE = 32
# Can share a grapheme cluster, what a reader sees as one character, with its neighbour.
_CLUSTERING = 64
_CLASSIFIED = 128

_PATTERNS = {
    LETTER: r"[\p{L}\p{N}_]",
    UNSPACED: r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]",
    JOINER: r"['’.,:/@&\-‐‑\u00ad]",
    CAPITAL: r"\p{Changes_When_Lowercased}",
    PUNCTUATION: r"[\p{P}$+<=>^`|~]",
    WHITESPACE: r"\s",
    _CLUSTERING: r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=Prepend}\p{GCB=L}\p{GCB=V}\p{GCB=T}]",
}


class Characters:
    """Texts laid end to end, a line break after each. Positions count from the start of the first.

    Every character of a grapheme cluster has the kind of its first, so no word ever ends inside one.
    """

    def __init__(self, texts: list[str]) -> None:
        self.text = "\n".join(texts) + "\n"
        self.offsets = offsets_of(lengths_of(texts) + 1)
        self.codes = np.frombuffer(self.text.encode("utf-32-le"), "<u4")
        self._kinds = _classify(self.codes)
        self.starts_cluster = np.ones(len(self.codes), bool)
        clustering = np.flatnonzero(self.are(_CLUSTERING))
        if len(clustering):
            self._find_clusters(texts, np.flatnonzero(np.bincount(self.passage_at(clustering))))

    def are(self, kind: int) -> np.ndarray:
        return self._kinds & kind != 0

    def passage_at(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def spaced_letters(self) -> np.ndarray:
        return self._kinds & (LETTER | UNSPACED) == LETTER

    def find_words(self) -> tuple[np.ndarray, np.ndarray]:
        """Return where words start and end. In a script without spaces, each cluster counts as a word."""
        letter = self.spaced_letters()
        spaced = letter | (self.are(JOINER) & preceding(letter) & following(letter))
        unspaced = self.are(LETTER) & ~letter
        starts = (spaced & ~preceding(spaced)) | (unspaced & self.starts_cluster)
        lasts = (spaced & ~following(spaced)) | (unspaced & following(self.starts_cluster))
        return np.flatnonzero(starts), np.flatnonzero(lasts) + 1

    def slices(self, starts: np.ndarray, ends: np.ndarray) -> list[str]:
        text = self.text
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def number_spellings(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Give each word the number of its spelling, and list the spellings. Only those become strings."""
        # Seen as an Arrow array, the text is a gap, a word, a gap, a word and so on.
        cuts = np.append(0, np.column_stack([starts, ends])) * self.codes.itemsize
        buffers = [None, pa.py_buffer(cuts), pa.py_buffer(self.codes)]
        pieces = pa.Array.from_buffers(pa.large_binary(), len(cuts) - 1, buffers)
        pool = scratch_memory()
        words = pc.take(pieces, integers(np.arange(1, len(pieces), 2)), memory_pool=pool)
        encoded = pc.dictionary_encode(words, memory_pool=pool)
        numbers = to_numpy(encoded.indices).astype(np.int64)
        example = np.empty(len(encoded.dictionary), np.int64)
        example[numbers] = np.arange(len(numbers))
        return numbers, self.slices(starts[example], ends[example])

    def _find_clusters(self, texts: list[str], passages: np.ndarray) -> None:
        for passage in passages.tolist():
            sizes = lengths_of(regex.findall(r"\X", texts[passage]))
            start, end = self.offsets[passage], self.offsets[passage + 1] - 1
            firsts = start + offsets_of(sizes)[:-1]
            self.starts_cluster[start:end] = False
            self.starts_cluster[firsts] = True
            self._kinds[start:end] = np.repeat(self._kinds[firsts], sizes)


def _classify(codes: np.ndarray) -> np.ndarray:
    table, patterns = _kinds_by_code()
    kinds = table.take(codes)
    if kinds.all():
        return kinds
    for code in np.flatnonzero(np.bincount(codes[kinds == 0])).tolist():
        table[code] = _CLASSIFIED + sum(kind for kind, pattern in patterns if pattern.match(chr(code)))
    return table.take(codes)


@cache
def _kinds_by_code() -> tuple[np.ndarray, list[tuple[int, regex.Pattern]]]:
    """A table that is filled as characters are met: classifying all of Unicode would take seconds."""
    return np.zeros(0x110000, np.uint8), [(kind, regex.compile(text)) for kind, text in _PATTERNS.items()]
