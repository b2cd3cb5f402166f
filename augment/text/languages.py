"""Words and stop words of languages other than English, from spaCy."""

import logging
from importlib.metadata import version
from importlib.util import find_spec
from itertools import chain, pairwise
from typing import Any

import numpy as np

from augment.base.arrays import expand, following, lengths_of, offsets_of, preceding
from augment.base.errors import AugmentError
from augment.text.characters import LETTER, UNSPACED, WHITESPACE, Characters

_SEGMENTER_PACKAGES = {"ja": "sudachipy sudachidict_core", "th": "pythainlp", "vi": "pyvi"}
# Sudachi refuses a text of more than 48 KB.
_CHUNK_CHARACTERS = 10_000
_CACHED_RUNS = 1 << 17

_NEGATIONS_BY_LANGUAGE = {
    "ar": "لا لم لن ليس ليست بدون",
    "de": "nicht kein keine keinen keinem keiner keines nie niemals nichts niemand weder ohne",
    "el": "δεν μη μην όχι ποτέ χωρίς",
    "es": "no nunca jamás nada nadie ningún ninguna ninguno ni sin tampoco",
    "fr": "ne pas non jamais rien aucun aucune ni sans",
    "hi": "नहीं न मत बिना",
    "it": "non mai niente nulla nessuno nessuna né senza",
    "ja": "ない なかっ ず ぬ",
    "nl": "niet geen nooit niets niemand zonder",
    "pl": "nie nigdy nic nikt bez",
    "pt": "não nunca nada ninguém nenhum nenhuma nem sem",
    "ro": "nu niciodată nimic nimeni fără",
    "ru": "не нет ни никогда ничего никто без",
    "sv": "inte ingen inget inga aldrig utan",
    "th": "ไม่",
    "tr": "değil yok hiç asla",
    "vi": "không chưa chẳng",
}
_NEGATIONS = frozenset(" ".join(_NEGATIONS_BY_LANGUAGE.values()).split())
# In Chinese and Japanese these negate whatever word they are part of.
_NEGATING_CHARACTERS = frozenset("不没沒无無未非别別否勿")


def is_foreign_negation(lowered: str) -> bool:
    """All languages are checked at once, since the user may not have said which one this is."""
    return (
        lowered in _NEGATIONS
        or lowered.startswith(("n'", "n’"))
        or not _NEGATING_CHARACTERS.isdisjoint(lowered)
    )


def chinese_segmenter() -> str:
    """spaCy splits Chinese into characters unless it is given a segmenter."""
    return "jieba" if find_spec("jieba") else "char"


class SpacyLanguage:
    """A blank spaCy pipeline: rules and word lists, with no model to download."""

    def __init__(self, code: str) -> None:
        import spacy

        try:
            spacy.util.get_lang_class(code)
        except (ImportError, ValueError):
            raise AugmentError(
                f"spaCy has no language {code!r}. Give --lang a code such as de or zh, or xx for any other."
            ) from None
        try:
            self._pipeline: Any = spacy.blank(code, config=_tokenizer_config(code))
        except ImportError as error:
            package = _SEGMENTER_PACKAGES.get(code)
            remedy = f"Install it with: pip install {package}" if package else str(error)
            raise AugmentError(f"--lang {code} needs a word segmenter. {remedy}") from error
        self.stop_words: set[str] = self._pipeline.Defaults.stop_words
        tokenizer = self._pipeline.tokenizer
        vocabulary: Any = self._pipeline.vocab
        self._is_number = vocabulary.lex_attr_getters[spacy.attrs.LIKE_NUM]
        # spaCy would work out a score of attributes for each new word, and none of them is used.
        vocabulary.lex_attr_getters = {}
        # A tokenizer of rules looks across a space only for an exception that has one, such as "EE. UU.".
        self._splits_at_spaces = isinstance(tokenizer, spacy.tokenizer.Tokenizer) and not any(
            len(exception.split()) > 1 for exception in tokenizer.rules
        )
        self._runs: dict[str, list[tuple[int, int]]] = {}
        self.versions = {"spacy": version("spacy")}
        if code == "zh":
            self.versions["segmenter"] = chinese_segmenter()

    def is_number(self, word: str) -> bool:
        return bool(self._is_number(word))

    def find_words(self, characters: Characters) -> tuple[np.ndarray, np.ndarray]:
        starts, ends = self._tokens_by_run(characters) if self._splits_at_spaces else self._tokens(characters)
        aligned = characters.starts_cluster[starts] & characters.starts_cluster[ends]
        is_word = aligned & characters.are(LETTER)[starts]
        starts, ends = starts[is_word], ends[is_word]
        # spaCy parts "l'eau" in two, and moving one half would glue the other to a stranger.
        spaced = ~characters.are(UNSPACED)[starts]
        glued = (starts == preceding(ends)) & spaced & preceding(spaced)
        return starts[~glued], ends[~following(glued)]

    def _tokens(self, characters: Characters) -> np.ndarray:
        """Find the tokens' starts and ends, a passage at a time."""
        bounds = pairwise(characters.offsets.tolist())
        # Outside a memory zone spaCy remembers every word that it has ever seen.
        with self._pipeline.memory_zone():
            spans = [span for start, stop in bounds for span in self._split(characters.text, start, stop - 1)]
        return np.array(spans, np.int64).reshape(-1, 2).T

    def _tokens_by_run(self, characters: Characters) -> np.ndarray:
        """Find the same tokens, but split each distinct run of characters between spaces only once."""
        filled = ~characters.are(WHITESPACE)
        starts, ends = (
            np.flatnonzero(filled & ~preceding(filled)),
            np.flatnonzero(filled & ~following(filled)) + 1,
        )
        spelling, runs = characters.number_spellings(starts, ends)
        if len(self._runs) > _CACHED_RUNS:
            self._runs.clear()
        with self._pipeline.memory_zone():
            self._runs.update({run: self._split_run(run) for run in runs if run not in self._runs})
        splits = list(map(self._runs.__getitem__, runs))
        sizes = lengths_of(splits)
        spans = np.fromiter(chain.from_iterable(chain.from_iterable(splits)), np.int64).reshape(-1, 2)
        run, rank = expand(sizes[spelling])
        return spans[offsets_of(sizes)[spelling[run]] + rank].T + starts[run]

    def _split_run(self, run: str) -> list[tuple[int, int]]:
        tokenizer = self._pipeline.tokenizer
        # Most runs are one word, which these tell far sooner than making a document does.
        if (
            run in tokenizer.rules
            or tokenizer.find_suffix(run)
            or tokenizer.find_prefix(run)
            or tokenizer.find_infix(run)
        ):
            return self._split(run, 0, len(run))
        return [(0, len(run))]

    def _split(self, text: str, start: int, stop: int) -> list[tuple[int, int]]:
        spans = []
        while start < stop:
            end = min(stop, start + _CHUNK_CHARACTERS)
            if end < stop:
                end = max(text.rfind(mark, start, end) for mark in " \n。") + 1 or end
            position = start
            for token in self._pipeline.tokenizer(text[start:end]):
                # Some segmenters alter the whitespace, so token.idx cannot be trusted.
                word = token.text
                found = -1 if word.isspace() else text.find(word, position, end)
                if found >= 0:
                    position = found + len(word)
                    spans.append((found, position))
            start = end
        return spans


def _tokenizer_config(code: str) -> dict[str, Any]:
    if code == "zh" and chinese_segmenter() == "jieba":
        import jieba

        jieba.setLogLevel(logging.WARNING)
        return {"nlp": {"tokenizer": {"segmenter": "jieba"}}}
    if code == "ko":
        # Korean has spaces, and spaCy's default for it needs a MeCab that pip cannot install.
        return {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}
    return {}
