"""The four operations. Each looks at analysed words and the draws for some copies, and returns edits.

`free` marks the words that may be touched. What it leaves out, answers first of all, is decided in
`augment.text.analysis`, so an operation need only keep to it.
"""

from collections.abc import Callable

import numpy as np

from augment.base.arrays import following, objects, preceding
from augment.lexicon.english import indefinite_article
from augment.ops.draws import Draws, Picks, below
from augment.text.edits import Edits
from augment.text.words import Words

BatchOperation = Callable[[Words, np.ndarray, Draws], Edits]


def replace_with_synonyms(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    # A new word may need "an" where "a" stood, so the article has to be free as well.
    article_is_free = ~words.after_article | preceding(free & words.ordinary)
    picks = draws.sample(free & words.has_synonyms & article_is_free)
    synonyms = _draw_synonyms(words, picks)
    edits = _replace(words, picks.copy, picks.word, synonyms)
    return edits.merged_with(_mend_articles(words, picks, synonyms))


def insert_synonyms_naturally(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    """Insert only before an ordinary word, so as not to split a name, or part an article from its noun."""
    places = free & words.ordinary & words.detachable & ~words.after_article
    return _insert_synonyms(words, places, free & words.has_synonyms, draws)


def insert_synonyms_anywhere(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    return _insert_synonyms(words, ~words.starts_inside_span, words.has_synonyms, draws)


def swap_neighbours(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    movable = free & words.ordinary & ~words.after_article & ~words.article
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


def delete_naturally(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    return delete_any(words, free & words.ordinary & words.detachable & ~words.after_article, draws)


def delete_any(words: Words, free: np.ndarray, draws: Draws) -> Edits:
    all_but_one_word = draws.stop_word - draws.first_word - 1
    picks = draws.limited_to(np.clip(all_but_one_word, 0, draws.changes)).sample(free)
    # A word takes the space before it along.
    start = words.start[picks.word] - words.space_before[picks.word]
    return Edits(picks.copy, start, words.end[picks.word], np.full(len(start), "", object))


NATURAL: dict[str, BatchOperation] = {
    "sr": replace_with_synonyms,
    "ri": insert_synonyms_naturally,
    "rs": swap_neighbours,
    "rd": delete_naturally,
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


def _mend_articles(words: Words, picks: Picks, synonyms: np.ndarray) -> Edits:
    after_article = words.after_article[picks.word]
    picks = picks.where(after_article)
    article = picks.word - 1
    old = words.text_of(article)
    new = objects(list(map(indefinite_article, synonyms[after_article], old)))
    wrong = new != old
    return _replace(words, picks.copy[wrong], article[wrong], new[wrong])


def _insert_synonyms(words: Words, places: np.ndarray, sources: np.ndarray, draws: Draws) -> Edits:
    picks = draws.limited_to(draws.changes * (draws.available(sources) > 0)).sample(places)
    text = _draw_synonyms(words, draws.one_for_each(picks, sources))
    text[~words.unspaced[picks.word]] += " "
    start = words.start[picks.word]
    return Edits(picks.copy, start, start, text)
