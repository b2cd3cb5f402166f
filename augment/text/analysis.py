"""Analyse passages once for all their copies, and decide what each preset protects."""

from dataclasses import dataclass

import numpy as np

from augment.arrays import covered, expand, offsets_of, preceding
from augment.edits import Edits, Passages, apply_edits
from augment.options import AugmentOptions
from augment.text import vocabulary as trait
from augment.text.characters import UNSPACED, Characters
from augment.text.cleaning import cleaning_edits
from augment.text.terms import TermFinder, UserTerms
from augment.text.tokens import Tokens
from augment.text.vocabulary import Forms, Vocabulary
from augment.text.words import Words

# A quotation in another language is told from the English around it by this many words on each side.
_LANGUAGE_WINDOW = 4


@dataclass(frozen=True)
class Analysis:
    """`passages` is what the operations edit: the originals, after the paper's `cleaning` if there is any."""

    passages: Passages
    cleaning: Edits | None
    words: Words
    # Passages that were expected to be English, and do not look it.
    foreign: np.ndarray


class Analyser:
    def __init__(self, options: AugmentOptions, terms: UserTerms) -> None:
        self.vocabulary = Vocabulary(options, terms)
        self._natural = options.preset == "default"
        self._phrases = TermFinder(terms.synonyms)
        self._protected = TermFinder(terms.protected)

    def analyse(self, passages: Passages, questions: list[str]) -> Analysis:
        """`questions` has one string for each passage, with all of its questions."""
        text = self._read(passages.texts)
        # Judged before any cleaning, which would turn names into unknown words.
        lean = text.sum_by_passage(text.evidence)
        foreign = lean < 0
        english = np.zeros(len(passages), bool) if self.vocabulary.language else lean > 0
        if self._natural:
            words = self._words(text, passages, english, foreign, self._tokenise(questions))
            return Analysis(passages, None, words, foreign)
        characters = text.tokens.characters
        cleaning = cleaning_edits(
            characters, covered(len(characters.text), *self._spans(characters, passages))
        )
        cleaned = apply_edits(passages, cleaning)
        return Analysis(
            cleaned, cleaning, self._words(self._read(cleaned.texts), cleaned, english, foreign), foreign
        )

    def _tokenise(self, texts: list[str]) -> Tokens:
        return Tokens(texts, self.vocabulary.language, self._phrases)

    def _read(self, texts: list[str]) -> "_Text":
        tokens = self._tokenise(texts)
        return _Text(tokens, Forms(tokens.spellings, self.vocabulary.describe))

    def _spans(self, characters: Characters, passages: Passages) -> tuple[np.ndarray, np.ndarray]:
        """Locate the answers, and after them the protected terms."""
        base = np.repeat(characters.offsets[:-1], passages.span_counts)
        term_starts, term_ends = self._protected.find(characters)
        return np.append(base + passages.span_start, term_starts), np.append(
            base + passages.span_end, term_ends
        )

    def _words(
        self,
        text: "_Text",
        passages: Passages,
        english: np.ndarray,
        foreign: np.ndarray,
        questions: Tokens | None = None,
    ) -> Words:
        tokens, characters = text.tokens, text.tokens.characters
        span_starts, span_ends = self._spans(characters, passages)
        first, stop = tokens.touching(span_starts, span_ends)
        held = covered(len(tokens), first, stop)
        inside_span = covered(len(characters.text) + 1, span_starts + 1, span_ends)
        in_span = covered(len(characters.text), span_starts, span_ends)

        before = tokens.start - 1
        space_before = (
            (characters.codes[before] == ord(" ")) & characters.starts_cluster[before] & ~in_span[before]
        )
        unspaced = characters.are(UNSPACED)[tokens.start]
        gap = tokens.start - preceding(tokens.end)
        joins_previous = np.where(space_before, gap == 1, (gap == 0) & unspaced & preceding(unspaced))
        joins_previous &= tokens.passage == preceding(tokens.passage)

        in_english, ordinary, article = (
            english[tokens.passage],
            np.ones(len(tokens), bool),
            np.zeros(len(tokens), bool),
        )
        if questions is not None:
            held |= tokens.used_in(questions)
            ordinary = (
                ~text.names & ~text.have(trait.FIXED) & (in_english | ~text.have(trait.FOREIGN_NEGATION))
            )
            article = text.have(trait.ARTICLE) & in_english
            in_english &= text.sum_nearby(text.evidence) >= 0
        may_replace = np.where(text.have(trait.LISTED), ~foreign[tokens.passage], ordinary & in_english)

        base = characters.offsets[tokens.passage]
        answers = len(passages.span_start)
        return Words(
            first_word=tokens.first_word,
            start=tokens.start - base,
            end=tokens.end - base,
            form=tokens.form,
            forms=text.forms,
            held=held,
            ordinary=ordinary,
            has_synonyms=may_replace & (text.forms.synonym_counts > 0)[tokens.form],
            article=article,
            after_article=preceding(article) & joins_previous,
            unspaced=unspaced,
            space_before=space_before,
            joins_previous=joins_previous,
            starts_inside_span=inside_span[tokens.start],
            answer_passage=expand(passages.span_counts)[0],
            answer_first_word=first[:answers],
            answer_stop_word=stop[:answers],
        )


class _Text:
    """Words with their traits."""

    def __init__(self, tokens: Tokens, forms: Forms) -> None:
        self.tokens = tokens
        self.forms = forms
        self._traits = forms.traits[tokens.form]
        # In a passage written all in capitals, a capital says nothing.
        mixed_case = self.sum_by_passage(self.have(trait.LOWER_CASE)) > 0
        self.names = self.have(trait.CAPITALISED) & mixed_case[tokens.passage]
        # A vote from each word: for English, against it, or neither. Names are the same in any language.
        self.evidence = (
            self.have(trait.ENGLISH_WORD).astype(np.int64) - self.have(trait.UNKNOWN_WORD)
        ) * ~self.names

    def have(self, traits: int) -> np.ndarray:
        return self._traits & traits != 0

    def sum_by_passage(self, values: np.ndarray) -> np.ndarray:
        return np.diff(offsets_of(values)[self.tokens.first_word])

    def sum_nearby(self, values: np.ndarray) -> np.ndarray:
        totals, word = offsets_of(values), np.arange(len(values))
        first = np.maximum(word - _LANGUAGE_WINDOW, self.tokens.first_word[self.tokens.passage])
        stop = np.minimum(word + _LANGUAGE_WINDOW + 1, self.tokens.first_word[self.tokens.passage + 1])
        return totals[stop] - totals[first]
