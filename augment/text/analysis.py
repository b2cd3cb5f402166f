"""Analyse passages once for all their copies, and decide what each preset protects."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from augment import lexicon
from augment.base.arrays import covered, expand, preceding
from augment.options import AugmentOptions
from augment.text import vocabulary as trait
from augment.text.characters import UNSPACED, Characters
from augment.text.cleaning import cleaning_edits
from augment.text.described import DescribedWords
from augment.text.edits import Edits, Passages, apply_edits
from augment.text.spans import Ranges, Span
from augment.text.tagger import Tagger, Tags
from augment.text.terms import TermFinder, UserTerms
from augment.text.tokens import Tokens
from augment.text.vocabulary import Vocabulary
from augment.text.words import Words


@dataclass(frozen=True)
class Analysis:
    """`passages` is what operations edit: the originals, after the paper's `cleaning` if there is any."""

    passages: Passages
    cleaning: Edits | None
    words: Words
    # Passages that were expected to be English, and do not look it.
    foreign: np.ndarray


class Analyser:
    def __init__(self, options: AugmentOptions, terms: UserTerms) -> None:
        self.vocabulary = Vocabulary(options, terms)
        self._preset = options.preset
        self._phrases = TermFinder(terms.synonyms)
        self._protected = TermFinder(terms.protected)
        self._has_protected, self._has_listed = bool(terms.protected), bool(terms.synonyms)
        self.tagger = Tagger(os.fspath(options.tagger), options.lang) if options.tagger else None
        # Tags are kept by text until the next batch is analysed.
        self._tags: dict[str, Tags] = {}

    def tags(self, text: str) -> Tags:
        if self.tagger is None:
            return Tags({}, [])
        if text not in self._tags:
            self._tags[text] = self.tagger.tag(text)
        return self._tags[text]

    def protected_in(self, text: str) -> Ranges:
        """Where the terms of --protect are."""
        if not self._has_protected:
            return Ranges(())
        starts, ends = self._protected.find(Characters([text]))
        return Ranges(zip(starts.tolist(), ends.tolist(), strict=True))

    def listed_synonyms_in(self, text: str) -> Iterator[tuple[Span, tuple[str, ...]]]:
        """Where the terms of --synonyms are in a short text, and their synonyms."""
        if not self._has_listed:
            return
        tokens = self._tokenise([text])
        for span in map(Span, tokens.start.tolist(), tokens.end.tolist()):
            traits, synonyms = self.vocabulary.describe(text[span.start : span.end])
            if traits & trait.LISTED:
                yield span, synonyms

    def analyse(self, passages: Passages, questions: list[str]) -> Analysis:
        """`questions` has one string for each passage, with all of its questions."""
        self._tags.clear()
        text = self._describe(passages.texts)
        # The language is judged before any cleaning, which would turn names into unknown words.
        votes = text.votes_for_english()
        if self._preset == "paper":
            characters = text.tokens.characters
            held = covered(len(characters.text), *self._spans(characters, passages))
            cleaning = cleaning_edits(characters, held)
            cleaned = apply_edits(passages, cleaning)
            words = self._words(self._describe(cleaned.texts), cleaned, votes)
            return Analysis(cleaned, cleaning, words, foreign=votes < 0)
        words = _keep_natural(self._words(text, passages, votes), text, self._tokenise(questions), votes)
        if self.tagger:
            words = self._heed_tags(words, passages.texts, text.have(trait.LISTED))
        return Analysis(passages, None, words, foreign=votes < 0)

    def _heed_tags(self, words: Words, texts: list[str], listed: np.ndarray) -> Words:
        """Leave entities alone, and words whose synonyms are of another part of speech."""
        named, suited = np.zeros(len(listed), bool), np.ones(len(listed), bool)
        starts, ends = words.start.tolist(), words.end.tolist()
        for text, (first, stop) in zip(texts, pairwise(words.first_word.tolist()), strict=True):
            parts, entities = self.tags(text)
            in_entity = Ranges(entity[:2] for entity in entities)
            for word in range(first, stop):
                start, end = starts[word], ends[word]
                named[word] = in_entity.overlap(start, end)
                suited[word] = not words.has_synonyms[word] or _suits(text[start:end], parts.get(start))
        has_synonyms = words.has_synonyms & (listed | (suited & ~named))
        return replace(words, ordinary=words.ordinary & ~named, has_synonyms=has_synonyms)

    def _tokenise(self, texts: list[str]) -> Tokens:
        return Tokens(texts, self.vocabulary.language, self._phrases)

    def _describe(self, texts: list[str]) -> DescribedWords:
        return DescribedWords(self._tokenise(texts), self.vocabulary)

    def _spans(self, characters: Characters, passages: Passages) -> tuple[np.ndarray, np.ndarray]:
        """Locate the answers, and after them the protected terms."""
        base = np.repeat(characters.offsets[:-1], passages.span_counts)
        starts, ends = self._protected.find(characters)
        return np.append(base + passages.span_start, starts), np.append(base + passages.span_end, ends)

    def _words(self, text: DescribedWords, passages: Passages, votes: np.ndarray) -> Words:
        """Protect what both presets do: the answers, the user's terms, and other languages from English."""
        tokens, characters = text.tokens, text.tokens.characters
        span_starts, span_ends = self._spans(characters, passages)
        first, stop = tokens.touching(span_starts, span_ends)
        in_span = covered(len(characters.text), span_starts, span_ends)
        loose_space = (characters.codes == ord(" ")) & characters.starts_cluster & ~in_span
        space_before, unspaced = loose_space[tokens.start - 1], characters.are(UNSPACED)[tokens.start]
        gap = tokens.start - preceding(tokens.end)

        # The user's synonyms need only a passage that is not foreign. Under --lang, no word votes.
        votes_needed = np.where(text.have(trait.LISTED), 0, 1)
        has_synonyms = (text.forms.synonym_counts > 0)[tokens.form] & (votes[tokens.passage] >= votes_needed)
        base, answers = characters.offsets[tokens.passage], len(passages.span_start)
        return Words(
            first_word=tokens.first_word,
            start=tokens.start - base,
            end=tokens.end - base,
            form=tokens.form,
            forms=text.forms,
            held=covered(len(tokens), first, stop),
            ordinary=np.ones(len(tokens), bool),
            has_synonyms=has_synonyms,
            article=np.zeros(len(tokens), bool),
            unspaced=unspaced,
            space_before=space_before,
            joins_previous=np.where(space_before, gap == 1, (gap == 0) & unspaced & preceding(unspaced)),
            starts_inside_span=covered(len(characters.text), span_starts + 1, span_ends)[tokens.start],
            answer_passage=expand(passages.span_counts)[0],
            answer_first_word=first[:answers],
            answer_stop_word=stop[:answers],
        )


def _suits(word: str, tag: str | None) -> bool:
    return tag is None or lexicon.suits_part_of_speech(word.lower(), tag)


def _keep_natural(words: Words, text: DescribedWords, questions: Tokens, votes: np.ndarray) -> Words:
    """Add the default preset's protections."""
    in_english = (votes > 0)[text.tokens.passage]
    foreign_negation = text.have(trait.FOREIGN_NEGATION) & ~in_english
    ordinary = ~(text.names | text.have(trait.FIXED) | foreign_negation)
    replaceable = text.have(trait.LISTED) | (ordinary & ~text.in_foreign_stretch())
    article = text.have(trait.ARTICLE) & in_english
    return replace(
        words,
        held=words.held | text.tokens.used_in(questions),
        ordinary=ordinary,
        has_synonyms=words.has_synonyms & replaceable & ~article,
        article=article,
    )
