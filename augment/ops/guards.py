"""What keeps a change of English text from spoiling a label, whichever rule it comes from."""

import numpy as np

from augment.base.arrays import offsets_of
from augment.ops.rewriting import Rewrites
from augment.text.stream import Stream
from augment.text.words import Words

# A longer stretch of tokens than this is no aside.
_LONGEST_ASIDE = 16
# Passages are laid this many words apart, so that an answer is never near a change in the next one.
_BETWEEN_PASSAGES = 100


class Guards:
    """`kept` has the starts and ends of the answers and protected terms, in the stream's characters."""

    def __init__(
        self, stream: Stream, words: Words, kept: tuple[np.ndarray, np.ndarray], english: np.ndarray
    ) -> None:
        self._stream, self._english = stream, english
        self._kept = _Ranges(*kept)
        shift = words.answer_passage * _BETWEEN_PASSAGES
        self._answers = _Ranges(words.answer_first_word + shift, words.answer_stop_word + shift)
        self._asked = np.zeros(len(stream.kind), bool)
        self._asked[stream.of_word[words.held]] = True
        self._asked &= ~stream.are("GRAMMAR")
        self._asked_before = offsets_of(self._asked)
        self._marks = np.flatnonzero(~stream.is_word)
        self._scopes = np.append(-1, np.flatnonzero(stream.are("SCOPE")))
        self._keeps_order = np.zeros(len(english), bool)
        self._keeps_order[stream.passage_of(np.flatnonzero(stream.are("ORDER")))] = True

    def allow(self, op: str, bounds: np.ndarray) -> np.ndarray:
        """Tell which matches of an operation's rules leave the questions' evidence as it was."""
        first, stop = bounds[:2]
        passage = self._stream.passage_of(first)
        if op == "rs":
            return self._english[passage] & ~self._keeps_order[passage]
        # A word that a question uses is not replaced or dropped, and gets no modifier.
        stop_or_modified = np.where(first == stop, stop + self._stream.are("NOMINAL", first), stop)
        allowed = self._english[passage] & (self._asked_before[stop_or_modified] == self._asked_before[first])
        if op != "sr":
            allowed &= ~self._in_scope(first)
        return allowed & (stop - first <= _LONGEST_ASIDE)

    def room(self, rewrites: Rewrites) -> np.ndarray:
        """Count the words between each rewrite and the nearest answer. Below 0, it cannot be made at all."""
        stream, first, stop = self._stream, rewrites.first_token, rewrites.stop_token
        shift = stream.passage_of(first) * _BETWEEN_PASSAGES
        room = self._answers.distance(stream.words_before[first] + shift, stream.words_before[stop] + shift)
        is_clear = self._kept.distance(np.minimum(rewrites.start, stream.start[first]), rewrites.end) >= 0
        return np.where(is_clear & rewrites.is_sound, room, -1)

    def clause_end(self, tokens: np.ndarray) -> np.ndarray:
        return self._marks[np.searchsorted(self._marks, tokens)]

    def _in_scope(self, tokens: np.ndarray) -> np.ndarray:
        """Tell whether a negation, a condition or a quantifier comes earlier in the clause."""
        clause_start = self._marks[np.searchsorted(self._marks, tokens) - 1]
        return self._scopes[np.searchsorted(self._scopes, tokens) - 1] > clause_start


class _Ranges:
    def __init__(self, starts: np.ndarray, ends: np.ndarray) -> None:
        order, far = np.argsort(starts), 1 << 40
        self._starts = np.append(starts[order], far)
        self._furthest_end = np.maximum.accumulate(np.append(-far, ends[order]))

    def distance(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Measure from each given range to the nearest of these. Where they overlap, it is below 0."""
        earlier = np.searchsorted(self._starts, ends)
        return np.minimum(starts - self._furthest_end[earlier], self._starts[earlier] - ends)
