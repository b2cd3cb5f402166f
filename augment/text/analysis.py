"""Analyse passages once for all their copies, and decide what each preset protects."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from augment.base.arrays import covered, expand, preceding
from augment.lexicon.word_classes import word_class
from augment.options import AugmentOptions
from augment.text import vocabulary as trait
from augment.text.characters import UNSPACED, Characters
from augment.text.cleaning import cleaning_edits
from augment.text.described import DescribedWords
from augment.text.edits import Edits, Passages, apply_edits
from augment.text.spans import Ranges, Span
from augment.text.stream import Stream
from augment.text.tagger import Tagger, Tags
from augment.text.terms import TermFinder, UserTerms
from augment.text.tokens import Tokens
from augment.text.vocabulary import Vocabulary
from augment.text.words import Words

# The classes of words that each of a tagger's universal parts of speech agrees with.
_AGREES_WITH = {"NOUN": "NnLzG", "VERB": "VZDEKGnzj", "ADJ": "JjDKG", "ADV": "AJ"}


class Analysis:
    """`passages` is what operations edit: the originals, after the paper's `cleaning` if there is any.

    Many operations never look at single words, so those are analysed only when they are asked for.
    """

    def __init__(self, analyser: "Analyser", originals: Passages, questions: list[str]) -> None:
        self._analyser, self._questions = analyser, questions
        self._text = analyser.describe(originals.texts)
        # The language is judged before any cleaning, which would turn names into unknown words.
        self._votes = self._text.votes_for_english()
        # Passages that were expected to be English, and do not look it.
        self.foreign = self._votes < 0
        self.passages = originals
        self.cleaning: Edits | None = None
        if analyser.preset == "paper":
            characters = self._text.tokens.characters
            held = covered(len(characters.text), *analyser.kept_spans(characters, originals))
            self.cleaning = cleaning_edits(characters, held)
            self.passages = apply_edits(originals, self.cleaning)
            self._text = analyser.describe(self.passages.texts)
        # Passages that the rules for English edit.
        self.follows_rules = (self._votes > 0) & (self.cleaning is None)

    @cached_property
    def kept_spans(self) -> tuple[np.ndarray, np.ndarray]:
        return self._analyser.kept_spans(self._text.tokens.characters, self.passages)

    @cached_property
    def words(self) -> Words:
        text = self._text
        words = _words(text, self.passages, self.kept_spans, self._votes)
        if self.cleaning is not None:
            return words
        # The default preset also leaves alone names, numbers, negations and the words of the questions.
        named, doubtful = self._named_and_doubtful
        foreign_negation = text.have(trait.FOREIGN_NEGATION) & ~self.follows_rules[text.tokens.passage]
        ordinary = ~(text.names | named | text.have(trait.FIXED) | foreign_negation)
        return replace(
            words,
            held=words.held | text.tokens.used_in(self._analyser.tokenise(self._questions)),
            ordinary=ordinary,
            has_synonyms=words.has_synonyms & (text.have(trait.LISTED) | (ordinary & ~doubtful)),
        )

    @cached_property
    def stream(self) -> Stream:
        return Stream(self._text, *self._named_and_doubtful)

    @cached_property
    def _named_and_doubtful(self) -> tuple[np.ndarray, np.ndarray]:
        """Mark a tagger's entities; and words in a foreign quotation, or that it gives an unusual class."""
        tokens = self._text.tokens
        named, doubtful = np.zeros(len(tokens), bool), self._text.in_foreign_stretch()
        if not self._analyser.tagger:
            return named, doubtful
        base = tokens.characters.offsets[tokens.passage]
        starts, ends = (tokens.start - base).tolist(), (tokens.end - base).tolist()
        is_english = self.follows_rules.tolist()
        for passage, (first, stop) in enumerate(pairwise(tokens.first_word.tolist())):
            text = self.passages.texts[passage]
            parts, entities = self._analyser.tags(text)
            in_entity = Ranges(entity[:2] for entity in entities)
            for word in range(first, stop):
                start, end = starts[word], ends[word]
                named[word] = in_entity.overlap(start, end)
                doubtful[word] |= is_english[passage] and _disagrees(text[start:end], parts.get(start))
        return named, doubtful


class Analyser:
    def __init__(self, options: AugmentOptions, terms: UserTerms) -> None:
        self.vocabulary = Vocabulary(options, terms)
        self.preset = options.preset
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
        tokens = self.tokenise([text])
        for span in map(Span, tokens.start.tolist(), tokens.end.tolist()):
            traits, synonyms = self.vocabulary.describe(text[span.start : span.end])
            if traits & trait.LISTED:
                yield span, synonyms

    def analyse(self, passages: Passages, questions: list[str]) -> Analysis:
        """`questions` has one string for each passage, with all of its questions."""
        self._tags.clear()
        return Analysis(self, passages, questions)

    def tokenise(self, texts: list[str]) -> Tokens:
        return Tokens(texts, self.vocabulary.language, self._phrases)

    def describe(self, texts: list[str]) -> DescribedWords:
        return DescribedWords(self.tokenise(texts), self.vocabulary)

    def kept_spans(self, characters: Characters, passages: Passages) -> tuple[np.ndarray, np.ndarray]:
        """Locate the answers, and after them the protected terms."""
        base = np.repeat(characters.offsets[:-1], passages.span_counts)
        starts, ends = self._protected.find(characters)
        return np.append(base + passages.span_start, starts), np.append(base + passages.span_end, ends)


def _words(
    text: DescribedWords, passages: Passages, kept_spans: tuple[np.ndarray, np.ndarray], votes: np.ndarray
) -> Words:
    """Protect what both presets do: the answers, the user's terms, and other languages from English."""
    tokens, characters = text.tokens, text.tokens.characters
    span_starts, span_ends = kept_spans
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
        unspaced=unspaced,
        space_before=space_before,
        joins_previous=np.where(space_before, gap == 1, (gap == 0) & unspaced & preceding(unspaced)),
        starts_inside_span=covered(len(characters.text), span_starts + 1, span_ends)[tokens.start],
        answer_passage=expand(passages.span_counts)[0],
        answer_first_word=first[:answers],
        answer_stop_word=stop[:answers],
    )


def _disagrees(word: str, tag: str | None) -> bool:
    """Tell whether a tagger takes a content word for another part of speech than the lexicon does."""
    letter = word_class(word.lower()).letter
    return (
        tag in _AGREES_WITH and letter in "".join(_AGREES_WITH.values()) and letter not in _AGREES_WITH[tag]
    )
