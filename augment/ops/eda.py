"""The four operations without any knowledge of grammar: as in the paper, and gently for other languages.

Each looks at analysed words and the draws for some copies, and returns edits. `free` marks the words that
may be touched. What it leaves out, answers first of all, is decided in `augment.text.analysis`, so an
operation need only keep to it. `augment.ops.natural` has the default preset's operations for English.
"""

from collections.abc import Callable

import numpy as np

from augment.base.arrays import following
from augment.ops.draws import Draws, Picks, below
from augment.text.edits import Edits
from augment.text.words import Words

BatchOperation = Callable[[Words, np.ndarray, Draws], Edits]


def replace_with_synonyms(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    picks = draws.sample(free & words.has_synonyms)
    return _replace(words, picks.copy, picks.word, _draw_synonyms(words, picks))


def insert_before_ordinary_words(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    """Insert only before an ordinary word, so as not to split a name."""
    places = free & words.ordinary & words.detachable
    return _insert_synonyms(words, places, free & words.has_synonyms, draws)


def insert_synonyms_anywhere(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    return _insert_synonyms(words, ~words.starts_inside_span, words.has_synonyms, draws)


def swap_neighbours(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    movable = free & words.ordinary
    differs_from_next = words.form != following(words.form)
    picks = draws.sample(movable & following(movable & words.joins_previous) & differs_from_next, apart=True)
    word = np.column_stack([picks.word, picks.word + 1])
    return _replace(words, np.repeat(picks.copy, 2), word.ravel(), words.text_of(word[:, ::-1].ravel()))


def swap_any_two(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    picks = draws.limited_to(2 * np.minimum(draws.changes, draws.available(free) // 2)).sample(free)
    # Shuffle each copy's picks, and pair them off in that order.
    shuffled = np.lexsort((picks.luck, picks.copy))
    partner = np.empty_like(shuffled)
    partner[shuffled] = shuffled.reshape(-1, 2)[:, ::-1].ravel()
    return _replace(words, picks.copy, picks.word, words.text_of(picks.word[partner]))


def delete_ordinary_words(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    return delete_any(words, free & words.ordinary & words.detachable, draws)


def delete_any(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    all_but_one_word = draws.stop_word - draws.first_word - 1
    picks = draws.limited_to(np.clip(all_but_one_word, 0, draws.changes)).sample(free)
    # A word takes the space before it along.
    start = words.start[picks.word] - words.space_before[picks.word]
    return Edits(picks.copy, start, words.end[picks.word], np.full(len(start), "", object))


IN_OTHER_LANGUAGES: dict[str, BatchOperation] = {
    "sr": replace_with_synonyms,
    "ri": insert_before_ordinary_words,
    "rs": swap_neighbours,
    "rd": delete_ordinary_words,
}
AS_IN_PAPER: dict[str, BatchOperation] = {
    "sr": replace_with_synonyms,
    "ri": insert_synonyms_anywhere,
    "rs": swap_any_two,
    "rd": delete_any,
}


def _replace(words: Words, copy: np.ndarray, word: np.ndarray, text: np.ndarray) -> Edits:
    return Edits(copy, words.start[word], words.end[word], text)


def _draw_synonyms(words: Words, picks: Picks) -> np.ndarray:
    form = words.form[picks.word]
    return words.forms.synonym(form, below(picks.luck, words.forms.synonym_counts[form]))


def _insert_synonyms(words: Words, places: np.ndarray, sources: np.ndarray, draws: Draws) -> Edits:
    picks = draws.limited_to(draws.changes * (draws.available(sources) > 0)).sample(places)
    text = _draw_synonyms(words, draws.one_for_each(picks, sources))
    text[~words.unspaced[picks.word]] += " "
    start = words.start[picks.word]
    return Edits(picks.copy, start, start, text)
