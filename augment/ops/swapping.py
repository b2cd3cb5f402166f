"""Find the names and years in an English question, and others like them that its passage does not have."""

import random
import re
import string
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from augment.lexicon import is_english
from augment.lexicon.english import FUNCTION_WORDS, is_negation, is_number_word
from augment.ops.collection import Collection
from augment.ops.passage import Passage
from augment.text.entities import MONTHS, WEEKDAYS, YEAR, kind_by_shape
from augment.text.sentences import WORD, content_stems
from augment.text.spans import Span

DRAWS = 8
_LENDERS_OF_NAMES = 1000
# These names, by their number of words, stand in where the data has too few.
_SPARE_NAMES = {1: ["Okafor", "Lindqvist", "Moreau", "Varga"], 2: ["Amara Okafor", "Tobias Lindqvist"]}
_YEAR = re.compile(rf"(?<![\w.,-]){YEAR}(?![\w-]|[.,]\d)")
# Capitalised words after a word in lower case, which therefore begin no sentence.
NAME_IN_PASSAGE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,}){0,2}(?![\w-]| [A-Z])")
_CALENDAR = frozenset([*MONTHS, *WEEKDAYS])
_DIGITS = re.compile(r"[0-9]+")


def names_in(question: str, passage: Passage) -> Sequence[Span]:
    """Runs of words with capitals. A question typed in lower case takes its capitals from the passage."""
    known = passage.once(_names_by_question)
    if question not in known:
        known[question] = _find_names(question, passage)
    return known[question]


def _names_by_question(_: Passage) -> dict[str, list[Span]]:
    """Every copy of a passage asks for the names in the same questions, so they are kept here."""
    return {}


def _find_names(question: str, passage: Passage) -> list[Span]:
    protected = passage.analyser.protected_in(question)
    has_capitals = question[1:] != question[1:].lower()
    runs: list[Span] = []
    for word in WORD.finditer(question):
        text, (start, end) = word[0], word.span()
        if not is_content_word(text) or not text[0].isalpha():
            continue
        joins = bool(runs) and question[runs[-1].end : start] == " "
        if start and has_capitals:
            # "Kettle" is no name where the passage has "kettle", unless it continues a name.
            is_ordinary = is_english(text.lower()) and f" {text.lower()}" in passage.text
            is_name = not text.islower() and (joins or not is_ordinary)
        else:
            is_open = not start or question.islower() or not is_english(text)
            is_name = is_open and _is_name_in(text.lower(), passage)
        if is_name and len(text) > 1 and text.title() not in _CALENDAR:
            runs.append(Span(runs.pop().start if joins else start, end))
    return [run for run in runs if not protected.overlap(*run)]


def years_in(question: str, passage: Passage) -> list[Span]:
    years = [Span(*year.span()) for year in _YEAR.finditer(question)]
    return years and [year for year in years if not passage.analyser.protected_in(question).overlap(*year)]


@lru_cache(1 << 16)
def is_content_word(word: str) -> bool:
    lowered = word.lower()
    is_contraction = "'" in word.replace("’", "'") and re.split("['’]", lowered)[0] in FUNCTION_WORDS
    return not (
        lowered in FUNCTION_WORDS or is_negation(lowered) or is_number_word(lowered) or is_contraction
    )


def is_new(text: str, passage: Passage) -> bool:
    """Whether the text has words, and none that the passage or its questions have."""
    stems = content_stems(text)
    return bool(stems) and stems.isdisjoint(passage.once(_stems_in_use))


def other_name(old: str, passage: Passage, rng: random.Random) -> tuple[str, str | None]:
    """A name of the same shape, or an empty one if none is found; and the id of the passage that lent it."""
    words = min(len(old.split()), 2)
    names = passage.collection.once(_names).get(words)
    for attempt in range(DRAWS):
        if kind_by_shape(old):
            new, lender = "".join(_like(character, rng) for character in old), None
        elif names and attempt < DRAWS - 2:
            new, lender = rng.choice(names)
        else:
            new, lender = rng.choice(_SPARE_NAMES[words]), None
        if is_new(new, passage):
            return new.lower() if old.islower() else new, lender
    return "", None


def other_number(old: str, passage: Passage, rng: random.Random) -> str:
    """The text with other numbers, which the passage lacks. Empty if none is found."""
    for _ in range(DRAWS):
        new = _DIGITS.sub(lambda digits: _other_digits(digits[0], rng), old)
        numbers = _DIGITS.findall(new)
        if numbers and max(numbers, key=len) not in passage.once(_numbers):
            return new
    return ""


def swapped(text: str, changes: Mapping[Span, str]) -> str:
    for (start, end), new in sorted(changes.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _other_digits(old: str, rng: random.Random) -> str:
    """A year moves far enough to leave any short period that the passage gives."""
    if _YEAR.fullmatch(old):
        return str(int(old) - rng.randint(12, 60))
    if len(old) <= 2 and old != "00":
        return str(rng.randint(2, 9) if len(old) == 1 else rng.randint(10, max(28, int(old))))
    return old if old[0] == "0" else f"{rng.randint(10, 99)}{old[2:]}"


def _like(character: str, rng: random.Random) -> str:
    alphabets = (string.ascii_uppercase, string.digits)
    return next((rng.choice(alphabet) for alphabet in alphabets if character in alphabet), character)


def _is_name_in(word: str, passage: Passage) -> bool:
    """Whether the passage gives a word a capital that beginning a sentence does not explain."""
    if word in passage.text:
        return False
    return any(
        at >= 0 and (passage.text[max(0, at - 2) : max(0, at - 1)].isalpha() or not is_english(word))
        for at in map(passage.text.rfind, (word.title(), word.upper()))
    )


def _numbers(passage: Passage) -> set[str]:
    return set(_DIGITS.findall(" ".join([passage.text, *(each.text for each in passage.questions)])))


def _stems_in_use(passage: Passage) -> frozenset[str]:
    asked = (text for question in passage.questions for text in (question.text, *question.aliases))
    return passage.stems | content_stems(" ".join(asked))


def _names(collection: Collection) -> dict[int, list[tuple[str, str]]]:
    """Names of one word and of more, each with the id of a passage that has it."""
    names: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for lender in collection.lenders[:_LENDERS_OF_NAMES]:
        for name in NAME_IN_PASSAGE.findall(lender.text):
            words = name.split()
            if all(is_content_word(word) and word not in _CALENDAR for word in words) and not all(
                map(is_english, name.lower().split())
            ):
                names[min(len(words), 2)].setdefault(name, lender.id)
    return {words: list(found.items()) for words, found in names.items()}
