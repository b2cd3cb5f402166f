"""Turn a change of tokens into an edit of characters, with the spaces, capitals and articles put right."""

import numpy as np

from augment.base.arrays import objects
from augment.lexicon.english import indefinite_article
from augment.text.stream import Stream

_KEEPS_CAPITAL = "ALWAYS_CAPITAL|:symbolic"


class Rewrites:
    """The tokens from each `first` up to its `stop`, ready to be replaced by a phrase like its `example`.

    An empty range is an insertion, and an empty phrase a deletion. `first_token` and `stop_token` take in the
    neighbours that may have to change too: "a" or "an", and the word that gains or loses a capital.
    """

    def __init__(self, stream: Stream, first: np.ndarray, stop: np.ndarray, example: np.ndarray) -> None:
        self._stream, self._first, self._stop = stream, first, stop
        inserts, deletes, opens = first == stop, example == "", stream.opens_sentence[first]
        self._capital = opens & stream.capitalised[first]
        self._after_article = stream.are("a|an", first - 1)
        takes_next_word = opens & (deletes | (inserts & ~stream.are(_KEEPS_CAPITAL, first)))
        self.first_token, self.stop_token = first - self._after_article, stop + takes_next_word

        # Inside a sentence, a phrase comes and goes with the space before it.
        with_space = (inserts | deletes) & ~opens
        self.start = np.where(with_space, stream.end[first - 1], stream.start[first])
        self.end = np.maximum(stream.end[self.stop_token - 1], self.start)
        self._before, self._after = np.full(len(first), "", object), np.full(len(first), "", object)
        spaced = np.flatnonzero(with_space & inserts)
        self._before[spaced] = [" " * (text[0] != ",") for text in example[spaced]]
        pushed, promoted = (np.flatnonzero(takes_next_word & which) for which in (inserts, deletes))
        self._after[opens & inserts] = " "
        self._after[pushed] += _inside_a_sentence(stream, stop[pushed], stop[pushed] + 1)
        self._after[promoted] = stream.slices(stop[promoted], stop[promoted] + 1)

        # Brackets and quotation marks hug their words, so that no space lies where one is expected.
        follows_space = stream.is_word[first - 1] | stream.are(",|)", first - 1)
        leaves_space = ~stream.is_word[stop] | (stream.start[stop] > stream.end[stop - 1])
        self.is_sound = np.where(
            with_space, follows_space & leaves_space, ~takes_next_word | stream.is_word[stop]
        )

    def edits(self, chosen: np.ndarray, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the start, end and text of the edit that writes each phrase in a chosen range."""
        start, text = self.start[chosen], self._before[chosen] + phrases + self._after[chosen]
        opening = np.flatnonzero(self._capital[chosen])
        text[opening] = [_with_capital(each) for each in text[opening]]

        stream, following = self._stream, np.flatnonzero(self._after_article[chosen])
        article, stop = self._first[chosen[following]] - 1, self._stop[chosen[following]]
        is_deletion = phrases[following] == ""
        word = phrases[following]
        word[is_deletion] = stream.slices(stop[is_deletion], stop[is_deletion] + 1)
        needed = objects(list(map(indefinite_article, word)))
        wrong = (needed == "an") != stream.are("an", article)
        for edit, token, new in zip(following[wrong], article[wrong], needed[wrong], strict=True):
            gap = stream.text[stream.end[token] : start[edit]]
            text[edit] = (new.capitalize() if stream.capitalised[token] else new) + gap + text[edit]
            start[edit] = stream.start[token]
        return start, self.end[chosen], text


def moved_texts(templates: list[str], bounds: np.ndarray, stream: Stream) -> tuple[np.ndarray, np.ndarray]:
    """Fill each template, such as "\\2 / \\1", with what its brackets hold, less any outer commas."""
    held = [_inside_a_sentence(stream, *bracket) for bracket in (bounds[:2], bounds[2:])]
    filled = [
        [
            side.strip().replace("\\1", one.strip(", ")).replace("\\2", other.strip(", "))
            for side in template.split("/")
        ]
        for template, one, other in zip(templates, *held, strict=True)
    ]
    return objects([first for first, _ in filled]), objects([second for _, second in filled])


def _inside_a_sentence(stream: Stream, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """Give the text of some tokens, without a capital that they have only for opening a sentence."""
    texts = objects(stream.slices(first, stop))
    lowered = np.flatnonzero(stream.opens_sentence[first] & ~stream.are(_KEEPS_CAPITAL, first))
    texts[lowered] = [text[:1].lower() + text[1:] for text in texts[lowered]]
    return texts


def _with_capital(text: str) -> str:
    """A name such as "eBay" stays as it is."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
