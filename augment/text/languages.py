"""Words and stop words of languages other than English, from spaCy."""

import logging
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import numpy as np

from augment.base.arrays import following, preceding
from augment.base.errors import AugmentError
from augment.text.characters import LETTER, UNSPACED, Characters

_SEGMENTER_PACKAGES = {"ja": "sudachipy sudachidict_core", "th": "pythainlp", "vi": "pyvi"}
# Sudachi refuses a text of more than 48 KB.
_CHUNK_CHARACTERS = 10_000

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
        self.versions = {"spacy": version("spacy")}
        if code == "zh":
            self.versions["segmenter"] = chinese_segmenter()

    def is_number(self, word: str) -> bool:
        from spacy.attrs import LIKE_NUM

        return bool(self._pipeline.vocab.lex_attr_getters[LIKE_NUM](word))

    def find_words(self, characters: Characters) -> tuple[np.ndarray, np.ndarray]:
        spans: list[tuple[int, int]] = []
        # Outside a memory zone spaCy remembers every word that it has ever seen.
        with self._pipeline.memory_zone():
            for start, stop in zip(
                characters.offsets[:-1].tolist(), characters.offsets[1:].tolist(), strict=True
            ):
                spans += self._tokens(characters.text, start, stop - 1)
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        aligned = characters.starts_cluster[starts] & characters.starts_cluster[ends]
        is_word = aligned & characters.are(LETTER)[starts]
        starts, ends = starts[is_word], ends[is_word]
        # spaCy parts "l'eau" in two, and moving one half would glue the other to a stranger.
        spaced = ~characters.are(UNSPACED)[starts]
        glued = (starts == preceding(ends)) & spaced & preceding(spaced)
        return starts[~glued], ends[~following(glued)]

    def _tokens(self, text: str, start: int, stop: int) -> list[tuple[int, int]]:
        spans = []
        while start < stop:
            end = min(stop, start + _CHUNK_CHARACTERS)
            if end < stop:
                end = max(text.rfind(mark, start, end) for mark in " \n。") + 1 or end
            position = start
            for token in self._pipeline.tokenizer(text[start:end]):
                # Some segmenters alter the whitespace, so token.idx cannot be trusted.
                found = -1 if token.is_space else text.find(token.text, position, end)
                if found >= 0:
                    position = found + len(token)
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
