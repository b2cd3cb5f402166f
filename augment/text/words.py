"""A batch of passages as columns with one entry a word: all that the operations need to know."""

from dataclasses import dataclass

import numpy as np

from augment.base.arrays import covered
from augment.text.vocabulary import Forms


@dataclass(frozen=True)
class Words:
    """The words of passage p are those from `first_word[p]` up to `first_word[p + 1]`."""

    first_word: np.ndarray
    # Offsets in the word's own passage.
    start: np.ndarray
    end: np.ndarray
    # The word's spelling, as an index into `forms`.
    form: np.ndarray
    forms: Forms

    # Part of an answer or of a protected term, or used by a question.
    held: np.ndarray
    # Not a name, a number or a negation.
    ordinary: np.ndarray
    has_synonyms: np.ndarray

    # The word is in a script that puts no spaces between words.
    unspaced: np.ndarray
    # A plain space, itself no part of an answer, comes right before the word.
    space_before: np.ndarray
    # One plain space parts it from the word before, or nothing does in a script without spaces.
    joins_previous: np.ndarray
    # The word begins in the middle of an answer or of a protected term.
    starts_inside_span: np.ndarray

    # For each answer: its passage, and the range of words that it touches.
    answer_passage: np.ndarray
    answer_first_word: np.ndarray
    answer_stop_word: np.ndarray

    @property
    def detachable(self) -> np.ndarray:
        """Words that can go, or get a new neighbour, without leaving a bracket or a quote hanging."""
        return self.space_before | self.unspaced

    def text_of(self, word: np.ndarray) -> np.ndarray:
        return self.forms.texts[self.form[word]]

    def free(self, margin: int) -> np.ndarray:
        """Mark the words that are not held, and are more than `margin` words from every answer."""
        starts = np.maximum(self.answer_first_word - margin, self.first_word[self.answer_passage])
        stops = np.minimum(self.answer_stop_word + margin, self.first_word[self.answer_passage + 1])
        return ~self.held & ~covered(len(self.start), starts, stops)

    def count_by_passage(self, marked: np.ndarray) -> np.ndarray:
        return np.diff(np.searchsorted(np.flatnonzero(marked), self.first_word))
