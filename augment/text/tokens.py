"""Split a batch of texts into words, and name each word by its spelling."""

from collections import defaultdict
from itertools import count

import numpy as np

from augment.base.arrays import covered, expand
from augment.text.characters import Characters
from augment.text.languages import SpacyLanguage
from augment.text.terms import TermFinder


class Tokens:
    """The words of some texts. A term that `phrases` finds counts as one word, however many it has."""

    def __init__(self, texts: list[str], language: SpacyLanguage | None, phrases: TermFinder) -> None:
        self.characters = Characters(texts)
        words = language.find_words(self.characters) if language else self.characters.find_words()
        self.start, self.end = _merge_phrases(*words, *phrases.find(self.characters))
        self.first_word = np.searchsorted(self.start, self.characters.offsets)
        self.passage, _ = expand(np.diff(self.first_word))

        self.form, self.spellings = self.characters.number_spellings(self.start, self.end)

    def __len__(self) -> int:
        return len(self.start)

    def touching(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Find the range of words that each range of characters overlaps."""
        return np.searchsorted(self.end, starts, side="right"), np.searchsorted(self.start, ends)

    def used_in(self, other: "Tokens") -> np.ndarray:
        """Mark the words that the text of the same number in `other` has too, in any case."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__)

        def keys(tokens: Tokens) -> np.ndarray:
            lowered = map(numbers.__getitem__, map(str.lower, tokens.spellings))
            return tokens.passage << 32 | np.fromiter(lowered, np.int64, len(tokens.spellings))[tokens.form]

        theirs, ours = np.append(np.sort(keys(other)), np.iinfo(np.int64).max), keys(self)
        return theirs[np.searchsorted(theirs, ours)] == ours


def _merge_phrases(
    starts: np.ndarray, ends: np.ndarray, phrase_starts: np.ndarray, phrase_ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    if not len(phrase_starts) or not len(starts):
        return starts, ends
    # A phrase must cover whole words: "heart" is not to be replaced inside "heart-shaped".
    first, stop = np.searchsorted(ends, phrase_starts, side="right"), np.searchsorted(starts, phrase_ends)
    whole = (
        (first < stop) & (starts.take(first, mode="clip") >= phrase_starts) & (ends[stop - 1] <= phrase_ends)
    )
    chosen, free_from = [], 0
    for phrase in np.flatnonzero(whole).tolist():
        if phrase_starts[phrase] >= free_from:
            chosen.append(phrase)
            free_from = phrase_ends[phrase]
    kept = ~covered(len(starts), first[chosen], stop[chosen])
    return (
        np.sort(np.append(starts[kept], phrase_starts[chosen])),
        np.sort(np.append(ends[kept], phrase_ends[chosen])),
    )
