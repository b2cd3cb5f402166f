"""English passages as one stream of words and punctuation marks, each of a kind that the rules know."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from augment import lexicon
from augment.base.arrays import expand, offsets_of, preceding
from augment.lexicon.english import is_negation, is_number_word
from augment.lexicon.rules import kinds
from augment.lexicon.word_pairs import word_pairs
from augment.text import vocabulary as trait
from augment.text.described import DescribedWords
from augment.text.sentences import ABBREVIATION

_MARKS = {".": ":stop", "!": ":stop", "?": ":question", '"': ":quote", "“": ":quote", "”": ":quote"}
_MARKS |= {"—": ":dash"} | {mark: mark for mark in ",;()"}
_FIGURES = re.compile(r"(?P<year>1\d{3}|20\d\d)|(?P<decade>\d{3}0s)|\d[\d,.]*(?:st|nd|rd|th)?")
_LETTERS = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_CACHED_WORDS = 1 << 17


class Stream:
    """Columns with one entry a token. A token of the kind `:end` comes before and after each passage.

    Offsets count from the start of the batch's text. Words that are `named` count as names, and no rule
    changes one that is `doubtful`.
    """

    def __init__(self, words: DescribedWords, named: np.ndarray, doubtful: np.ndarray) -> None:
        tokens, characters = words.tokens, words.tokens.characters
        self.text, self.offsets = characters.text, characters.offsets
        marks = _marks_between(characters.codes, characters.starts_cluster, tokens.start, tokens.end)
        size = 1 + len(tokens) + len(marks)
        of_mark = 1 + np.arange(len(marks)) + np.searchsorted(tokens.start, marks)
        self.is_word = np.ones(size, bool)
        self.is_word[0] = self.is_word[of_mark] = False
        self.of_word = np.flatnonzero(self.is_word)
        self.words_before = offsets_of(self.is_word)

        def column(for_words: np.ndarray, for_marks: np.ndarray | int) -> np.ndarray:
            values = np.zeros(size, for_words.dtype)
            values[self.of_word], values[of_mark] = for_words, for_marks
            return values

        self.start, self.end = column(tokens.start, marks), column(tokens.end, marks + 1)
        self.capitalised = column(words.names, 0)
        self.in_capitals = ~words.mixed_case
        self.ends = np.append(0, of_mark[np.searchsorted(marks, self.offsets[1:] - 1)])

        # A form that is only ever a name needs no looking up, unless it opens a sentence.
        self._spellings, self._form = words.forms.texts, column(tokens.form, 0)
        plain, capitals = np.flatnonzero(self.is_word & ~self.capitalised), np.flatnonzero(self.capitalised)
        self.kind = np.zeros(size, np.int16)
        self.kind[of_mark] = _kinds_of_marks(characters.codes, characters.starts_cluster, marks)
        self.kind[self.ends] = kinds().numbers[":end"]
        self.kind[plain] = self._look_up(_kind_in_lower_case, plain)
        self.kind[capitals] = self._look_up(_kind_with_capital, capitals)

        self._settle_sentences(capitals)
        self.opens_sentence = preceding(self.are("^"))
        self._read_first_words(capitals)
        self.kind[self.of_word[named]] = kinds().numbers[":name"]
        self.kind[self.of_word[doubtful]] = kinds().numbers[":symbolic"]
        self.kind[self.of_word[words.have(trait.LISTED)]] = kinds().numbers[":listed"]

    def are(self, slot: str, tokens: np.ndarray | slice = slice(None)) -> np.ndarray:
        return kinds().members(slot).take(self.kind[tokens])

    def passage_of(self, tokens: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.ends, tokens) - 1

    def slices(self, first: np.ndarray, stop: np.ndarray) -> list[str]:
        text, bounds = self.text, zip(self.start[first].tolist(), self.end[stop - 1].tolist(), strict=True)
        return [text[start:end] for start, end in bounds]

    def pair_numbers(self, tokens: np.ndarray) -> np.ndarray:
        """Number some tokens as `word_pairs` does."""
        return self._look_up(_pair_number, tokens) * self.is_word[tokens]

    def _look_up(self, read: Callable[[str], int], tokens: np.ndarray) -> np.ndarray:
        """Apply a function to the spellings of some words, once for each spelling."""
        form, values = self._form[tokens], np.zeros(len(self._spellings), np.int64)
        values[form] = 1
        used = np.flatnonzero(values)
        values[used] = np.fromiter(map(read, self._spellings[used].tolist()), np.int64, len(used))
        return values.take(form)

    def _read_first_words(self, capitals: np.ndarray) -> None:
        """Tell the names from the other words that open a sentence, where the passage gives a sign."""
        in_passage, opens = (
            self.passage_of(capitals) << 32 | self._form[capitals],
            self.opens_sentence[capitals],
        )
        first, inside = capitals[opens], np.append(np.sort(in_passage[~opens]), -1)
        is_used_inside = inside[np.searchsorted(inside[:-1], in_passage[opens])] == in_passage[opens]
        self.kind[first] = self._look_up(_kind_of_first_word, first)
        is_unsure = self.are(":capital", first)
        first, is_name = first[is_unsure], (is_used_inside | self.are(":name", first + 1))[is_unsure]
        self.kind[first] = self._look_up(_kind_in_lower_case, first)
        is_adjective = self.are(":J", first) & self.are("NOUN", first + 1)
        is_plural = self.are(":L", first) & self.are("are|were|have|of|MODAL", first + 1)
        self.kind[first[~is_adjective & ~is_plural]] = kinds().numbers[":capital"]
        self.kind[first[is_name]] = kinds().numbers[":name"]

    def _settle_sentences(self, capitals: np.ndarray) -> None:
        """Tell the stops that end a sentence from the rest. Line breaks after one are part of it."""
        is_stop = self.are(":stop|:question")
        stops = np.flatnonzero(is_stop)
        after_word = stops[self.is_word[stops - 1]]
        after_abbreviation = after_word[self._look_up(_is_abbreviation, after_word - 1) > 0]
        has_capitals = np.diff(np.searchsorted(capitals, self.ends)) > 0
        self.is_prose = has_capitals | (np.diff(np.searchsorted(stops, self.ends)) > 0)
        before_lower_case = (
            has_capitals[self.passage_of(stops)] & self.is_word[stops + 1] & ~self.capitalised[stops + 1]
        )
        in_a_row = is_stop[stops - 1] | is_stop[stops + 1]
        is_stop[after_abbreviation] = is_stop[stops[before_lower_case | in_a_row]] = False
        self.kind[stops[~is_stop[stops]]] = kinds().numbers[":mark"]

        reached = np.flatnonzero(is_stop)
        while len(reached := reached[self.are(":break", reached + 1)] + 1):
            self.kind[reached] = self.kind[reached - 1]


def _marks_between(
    codes: np.ndarray, starts_cluster: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """Find every character that is neither part of a word nor a plain space."""
    gap_start, gap_end = np.append(0, ends), np.append(starts, len(codes))
    unusual = np.flatnonzero((gap_end - gap_start != 1) | (codes[gap_start] != ord(" ")))
    gap, rank = expand((gap_end - gap_start)[unusual])
    places = gap_start[unusual][gap] + rank
    return places[(codes[places] != ord(" ")) | _in_cluster(starts_cluster, places)]


def _in_cluster(starts_cluster: np.ndarray, places: np.ndarray) -> np.ndarray:
    return ~starts_cluster[places] | ~starts_cluster.take(places + 1, mode="clip")


def _kinds_of_marks(codes: np.ndarray, starts_cluster: np.ndarray, marks: np.ndarray) -> np.ndarray:
    numbers = kinds().numbers
    by_code = np.full(max(map(ord, _MARKS)) + 2, numbers[":mark"])
    by_code[list(map(ord, _MARKS))] = [numbers[name] for name in _MARKS.values()]
    by_code[list(b"\r\n")] = numbers[":break"]
    return np.where(
        _in_cluster(starts_cluster, marks), numbers[":mark"], by_code.take(codes[marks], mode="clip")
    )


@lru_cache(_CACHED_WORDS)
def _kind_in_lower_case(spelling: str) -> int:
    lowered = spelling.lower().replace("’", "'")
    if lowered.isalpha() or (_LETTERS.fullmatch(lowered) and not _counts_or_negates(lowered)):
        return kinds().of_word(lowered)
    figures = _FIGURES.fullmatch(lowered)
    return kinds().numbers[f":{figures.lastgroup or '#'}" if figures else ":symbolic"]


def _counts_or_negates(lowered: str) -> bool:
    """Tell a compound such as "two-year" or "non-stick", which no deletion may take."""
    return "-" in lowered and (is_number_word(lowered) or is_negation(lowered.partition("-")[0]))


@lru_cache(_CACHED_WORDS)
def _kind_with_capital(spelling: str) -> int:
    """A possessive such as "Ann's" is kept apart from the names, which can change places."""
    numbers = kinds().numbers
    if spelling.isalpha():
        return numbers.get(spelling) or numbers[":name"]
    spelling = spelling.replace("’", "'")
    other = ":symbolic" if not _LETTERS.fullmatch(spelling) else ":'" if "'" in spelling else ":name"
    return numbers.get(spelling) or numbers[other]


@lru_cache(_CACHED_WORDS)
def _kind_of_first_word(spelling: str) -> int:
    as_name, as_word = _kind_with_capital(spelling), _kind_in_lower_case(spelling)
    if spelling != spelling.capitalize() or kinds().members("ALWAYS_CAPITAL!:name")[as_name]:
        return as_name
    if kinds().members("NEVER_A_NAME")[as_word]:
        return as_word
    return kinds().numbers[":capital"] if lexicon.is_english(spelling.lower()) else as_name


@lru_cache(_CACHED_WORDS)
def _is_abbreviation(spelling: str) -> bool:
    return spelling[-2:-1] == "." or ABBREVIATION.fullmatch(spelling) is not None


@lru_cache(_CACHED_WORDS)
def _pair_number(spelling: str) -> int:
    return word_pairs().number(spelling.lower())
