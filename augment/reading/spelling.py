"""Find an answer in its passage as a person would: whatever its case, quotes, dashes, spacing and accents."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import accumulate, islice

from augment.base.terminal import quoted

MOST_OCCURRENCES = 10_000
# The Latin, Greek and Cyrillic alphabets lie in this range. Excluding the rest would be slow to compile.
_EUROPEAN = r"(?=[\0-\u052f])"
_WITHIN_A_WORD = re.compile(rf"(?<={_EUROPEAN}\w)(?={_EUROPEAN}\w)")
# Other combining marks, such as Hindi's vowel signs, are letters to their readers.
_ACCENTS = re.compile(r"[\u0300-\u036f\u05b0-\u05bc\u064b-\u0652\ufe0f]*")
_QUOTES = "\"'`´‘’‚‛“”„‟«»‹›′″ʼ「」『』"
_FULL_STOPS = (".", "。", "।")
_GRAM = 4
_WITHIN_A_NUMBER = re.compile(r"(?<=\d)(?=[.,]?\d)|(?<=\d[.,])(?=\d)")
_WITHIN_LETTERS = re.compile(rf"(?<={_EUROPEAN}[^\W\d])(?:{_EUROPEAN}[^\W\d])+")
_LONGEST_ENDING = 3
# A dash beside a letter joins words. Between digits it is a range, and after a space it may be a minus sign.
_JOINING_DASH = re.compile(r"(?<=[^\W\d])[-‐‑–—]+(?=\w)|(?<=\d)[-‐‑–—]+(?=[^\W\d])")


@cache
def _normal_character(character: str) -> str:
    category = unicodedata.category(character)
    if character in _QUOTES:
        return "'"
    if category == "Pd" or character == "−":
        return "-"
    if category == "Cf":  # invisible, as a soft hyphen is
        return ""
    return "".join(_ACCENTS.sub("", unicodedata.normalize("NFKD", character.casefold())).lower().split())


def normal(text: str) -> str:
    return "".join(map(_normal_character, text))


@lru_cache(maxsize=2)
def _normal_passage(context: str) -> tuple[str, list[int]]:
    """The passage's normal form, and where in that form each of its characters starts."""
    characters = list(map(_normal_character, context))
    return "".join(characters), list(accumulate(map(len, characters), initial=0))


def occurrences(context: str, text: str) -> Iterator[int]:
    place = context.find(text)
    while place >= 0:
        yield place
        place = context.find(text, place + 1)


def find_retyped(context: str, text: str) -> dict[int, int]:
    """The start and end of each span that has the text's normal form, with or without a closing full stop."""
    text, wanted = text.strip(), normal(text)
    has_stop = len(wanted) > 1 and wanted.endswith(_FULL_STOPS) and not wanted.endswith("...")
    passage, starts = _normal_passage(context)
    spans = {}
    wanted = wanted[:-1] if has_stop else wanted
    for place in islice(occurrences(passage, wanted), MOST_OCCURRENCES if wanted else 0):
        after = place + len(wanted)
        start, end = bisect_right(starts, place) - 1, bisect_left(starts, after)
        if starts[start] == place and starts[end] == after:
            # Someone who capitalised the answer was writing a sentence, and the stop is theirs too.
            if (
                has_stop
                and passage.startswith(_FULL_STOPS, after)
                and text[0].isupper() <= context[start].isupper()
            ):
                end = bisect_left(starts, after + 1)
            spans[start] = _ACCENTS.match(context, end).end()  # type: ignore[union-attr]
    if not spans and len(wanted) > 2 and text[0] in _QUOTES and wanted[-1] == "'":
        return find_retyped(context, text.rstrip("".join(_FULL_STOPS)).strip(_QUOTES))
    if not spans and (unjoined := (_unjoined(context), _unjoined(text))) != (context, text):
        return find_retyped(*unjoined)
    return spans


def _unjoined(text: str) -> str:
    """The text with a space for each dash that joins words, so that "well known" finds "well-known"."""
    return _JOINING_DASH.sub(lambda dashes: " " * len(dashes[0]), text)


def cuts_a_word(context: str, start: int, end: int) -> bool:
    return bool(_WITHIN_A_WORD.match(context, start) or _WITHIN_A_WORD.match(context, end))


def is_part_of_another(context: str, start: int, end: int) -> bool:
    """Whether the span is a piece of another word or number, as "legal" is of "illegal" and 5 is of 2.5.

    A word without its short ending, or a number without its unit, still means the same.
    """
    if _WITHIN_A_NUMBER.match(context, start) or _WITHIN_A_NUMBER.match(context, end):
        return True
    ending = _WITHIN_LETTERS.match(context, end)
    is_stem = not ending or len(ending[0]) <= min(_LONGEST_ENDING, end - start - 1)
    return not is_stem or bool(_WITHIN_LETTERS.match(context, start))


def whole_words(context: str, text: str) -> dict[int, int]:
    """The spans of `find_retyped` that neither start nor end inside a word."""
    return {
        start: end
        for start, end in find_retyped(context, text).items()
        if not cuts_a_word(context, start, end)
    }


def describe_nearest(context: str, text: str) -> str:
    """A clause for a message: the passage's most similar words, and the first place where they differ."""
    text, lowered = " ".join(text[:300].split()), context.lower()
    grams = [text[index : index + _GRAM].lower() for index in range(max(1, len(text) - _GRAM + 1))]
    # Each short piece of the answer votes for the place where the answer would start.
    votes = Counter(
        place - index for index, gram in enumerate(grams) for place in islice(occurrences(lowered, gram), 50)
    )
    if not votes:
        return ""
    start, typed = votes.most_common(1)[0][0], text.split()
    around = context[max(0, start - 40) : start + len(text) + 40].split()
    windows = (around[first : first + len(typed)] for first in range(len(around)))
    matcher = SequenceMatcher(None, b=text.lower(), autojunk=False)
    found = max(windows, key=lambda words: _shared(" ".join(words).lower(), grams), default=[])
    matcher.set_seq1(" ".join(found).lower())
    if matcher.ratio() < 0.5:
        return ""
    return f"; the nearest text is {quoted(' '.join(found), 120)}{difference(' '.join(found), text)}"


def difference(found: str, text: str) -> str:
    """A clause for a message: the first word in which the passage's text differs from the answer."""
    for theirs, own in zip(found.split(), text.split(), strict=False):
        if normal(own).strip(".,") != normal(theirs).strip(".,"):
            return f", which has {quoted(theirs)} where the answer has {quoted(own)}"
    return ""


def _shared(window: str, grams: list[str]) -> tuple[int, bool]:
    return sum(gram in window for gram in grams), window.startswith(grams[0])
