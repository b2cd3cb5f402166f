"""What a word is, whatever its place: looked up once for each distinct spelling."""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain

import numpy as np

from augment import lexicon
from augment.base.arrays import lengths_of, objects, offsets_of
from augment.lexicon import english
from augment.options import ENGLISH, OPERATIONS, AugmentOptions
from augment.text.languages import SpacyLanguage, is_foreign_negation
from augment.text.terms import UserTerms, fold, spellings

CAPITALISED = 1
LOWER_CASE = 2
# A number or a negation, or a word that is more than letters, such as an address.
FIXED = 4
FOREIGN_NEGATION = 8
# The word is in the user's synonym file.
LISTED = 16
# Evidence of the language. A word that English shares with another language is neither.
ENGLISH_WORD = 32
UNKNOWN_WORD = 64

_CACHED_WORDS = 1 << 17

Description = tuple[int, tuple[str, ...]]


class Forms:
    """The distinct spellings in a batch of passages, with their traits and synonyms as columns."""

    def __init__(self, texts: list[str], describe: Callable[[str], Description]) -> None:
        self.texts = objects(texts)
        traits, synonyms = zip(*map(describe, texts), strict=True) if texts else ((), ())
        self.traits = np.frombuffer(bytes(traits), np.uint8)
        self.synonym_counts = lengths_of(synonyms)
        self.synonyms = objects(list(chain.from_iterable(filter(None, synonyms))))
        self.first_synonym = offsets_of(self.synonym_counts)

    def synonym(self, form: np.ndarray, choice: np.ndarray) -> np.ndarray:
        return self.synonyms[self.first_synonym[form] + choice]


class Vocabulary:
    def __init__(self, options: AugmentOptions, terms: UserTerms) -> None:
        self.language = None if options.lang == ENGLISH else SpacyLanguage(options.lang)
        self._english_synonyms = (
            lexicon.paper_synonyms if options.preset == "paper" else lexicon.default_synonyms
        )
        self._draws_synonyms = any(
            OPERATIONS[op].needs_synonyms for op in options.op_names if op in OPERATIONS
        )
        self._listed: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
        for term, synonyms in terms.synonyms.items():
            for spelling in spellings(term):
                self._listed.setdefault(spelling, []).append((term, synonyms))
        self.describe = lru_cache(_CACHED_WORDS)(self._describe)

    def _describe(self, word: str) -> Description:
        lowered = word.lower()
        traits = CAPITALISED if lowered != word else 0
        if word != word.upper():
            traits |= LOWER_CASE
        if word.isnumeric() or (not word.isalpha() and _is_more_than_letters(word)):
            traits |= FIXED
        if is_foreign_negation(lowered):
            traits |= FOREIGN_NEGATION
        if self._listed and (synonyms := self._listed_synonyms(word)):
            return traits | LISTED, synonyms
        if self.language:
            return traits | FIXED * self.language.is_number(word), ()
        return self._describe_english(word, lowered, traits)

    def _describe_english(self, word: str, lowered: str, traits: int) -> Description:
        # A name needs no looking up. A word all in capitals does, since its whole passage may be so.
        if traits & CAPITALISED and traits & LOWER_CASE:
            return traits, ()
        if not traits & FIXED and lowered not in lexicon.shared_words():
            traits |= ENGLISH_WORD if lexicon.is_english(lowered) else UNKNOWN_WORD
        if english.is_negation(lowered) or english.is_number_word(lowered):
            traits |= FIXED
        if not self._draws_synonyms or lowered in english.FUNCTION_WORDS:
            return traits, ()
        synonyms = self._english_synonyms(lowered)
        return traits, tuple(map(str.upper, synonyms)) if traits & CAPITALISED else synonyms

    def _listed_synonyms(self, word: str) -> tuple[str, ...]:
        if self.language and word.lower() in self.language.stop_words:
            return ()
        found: list[str] = []
        for term, synonyms in self._listed.get(fold(word), ()):
            # A term in capitals matches only in capitals, since "US" is not "us".
            if word == term or not term.isupper():
                found += [_cased_to_fit(synonym, word, term) for synonym in synonyms]
        return tuple(dict.fromkeys(found))


def _is_more_than_letters(word: str) -> bool:
    return any(character.isnumeric() or character in ".,:/@&_" for character in word)


def _cased_to_fit(synonym: str, word: str, term: str) -> str:
    """Give a synonym whatever capitals the passage's `word` adds to the file's `term`, or takes from it."""
    if word == term:
        return synonym
    if word.isupper() and len(word) > 1:
        return synonym.upper()
    if word[0].isupper():
        return synonym[0].upper() + synonym[1:]
    return synonym.lower() if word.islower() and not synonym.isupper() else synonym
