"""Words with the traits of their spellings, and what those say about the language of each passage."""

import numpy as np

from augment.base.arrays import offsets_of
from augment.text import vocabulary as trait
from augment.text.tokens import Tokens
from augment.text.vocabulary import Forms, Vocabulary

# A quotation in another language is told from the English around it by this many words on each side.
_LANGUAGE_WINDOW = 4


class DescribedWords:
    def __init__(self, tokens: Tokens, vocabulary: Vocabulary) -> None:
        self.tokens = tokens
        self.forms = Forms(tokens.spellings, vocabulary.describe)
        self._traits = self.forms.traits[tokens.form]
        # In a passage written all in capitals, a capital says nothing.
        self.mixed_case = self.sum_by_passage(self.have(trait.LOWER_CASE)) > 0
        self.names = self.have(trait.CAPITALISED) & self.mixed_case[tokens.passage]
        # Each word votes for English, against it, or not at all. Names are the same in any language.
        self._votes = self.have(trait.ENGLISH_WORD).astype(np.int64) - self.have(trait.UNKNOWN_WORD)
        self._votes[self.names] = 0

    def have(self, traits: int) -> np.ndarray:
        return self._traits & traits != 0

    def votes_for_english(self) -> np.ndarray:
        """For each passage: above 0 where it looks English, and below 0 where it looks foreign."""
        return self.sum_by_passage(self._votes)

    def in_foreign_stretch(self) -> np.ndarray:
        tokens = self.tokens
        totals, word = offsets_of(self._votes), np.arange(len(tokens))
        first = np.maximum(word - _LANGUAGE_WINDOW, tokens.first_word[tokens.passage])
        stop = np.minimum(word + _LANGUAGE_WINDOW + 1, tokens.first_word[tokens.passage + 1])
        # One unknown word among names is more often a rare English one.
        return totals[stop] - totals[first] < -1

    def sum_by_passage(self, values: np.ndarray) -> np.ndarray:
        return np.diff(offsets_of(values)[self.tokens.first_word])
