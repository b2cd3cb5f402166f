"""What `entity` can replace, and by what."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

import regex

from augment import lexicon
from augment.lexicon.english import FUNCTION_WORDS, indefinite_article
from augment.ops.passage import Others, Passage
from augment.text.entities import MONTHS, SMALL_NUMBERS, WEEKDAYS, YEAR, Entity
from augment.text.sentences import WORD

_DRAWS = 12
_MADE_UP = ("calendar", "year", "number")
# These names stand in where the data has too few of a kind.
_SPARE_NAMES = {
    ("person", 1): ["Amara", "Tobias", "Ingrid", "Mateo", "Priya", "Kenji"],
    ("person", 2): ["Amara Okafor", "Tobias Lindqvist", "Ingrid Moreau", "Mateo Varga", "Priya Nair"],
    ("place", 1): ["Lisbon", "Nairobi", "Osaka", "Toronto", "Bergen", "Adelaide"],
}
_SPARE_NAMES |= {("name", words): _SPARE_NAMES["person", words] for words in (1, 2)}
_NUMERAL = regex.compile(r"[0-9]{1,3}(?:,[0-9]{3}){1,3}(?:\.[0-9]{1,6})?|[0-9]{1,9}(?:\.[0-9]{1,6})?")
_LONG_MONTHS = [month for number, month in enumerate(MONTHS, 1) if number in (1, 3, 7, 8, 10, 12)]
_LOOKS_LIKE_NAME = regex.compile(r"(?!.*\p{Ll}\.\S)[\w .&'’-]{2,60}")
# A part of a name such as "Olsen", "McDonald" or "Li" can be used alone, unlike "F.", "II" or "Jr".
_SHORT_FORM = regex.compile(r"(?!(?:Jr|Sr|St)\b)\p{Lu}.*\p{Ll}\p{M}*")
_AFTER_ARTICLE = regex.compile(r"\b[Aa]n? (\w+)")


def replaceable(passage: Passage) -> Iterator[Entity]:
    """Names whole. Dates and numbers word by word, since a question may give only the year."""
    for entity in passage.entities:
        if entity.kind in ("date", "number"):
            for word in WORD.finditer(passage.text, entity.start, entity.end):
                if entity.kind == "date" and regex.fullmatch(YEAR, word[0]):
                    yield Entity(word.start(), word.end(), "year")
                elif word[0] in (*MONTHS, *WEEKDAYS) and word[0] != "May":
                    yield Entity(word.start(), word.end(), "calendar")
                elif (_value(word[0]) or 0) > 1:
                    yield Entity(word.start(), word.end(), "number")
        # A single character would be found in other words, where the script has no spaces.
        elif (
            entity.kind != "term" and len(name := passage[entity]) > 1 and name.lower() not in FUNCTION_WORDS
        ):
            yield entity


def has_any_case(old: str) -> bool:
    """Whether it is the same name however it is written, as "FOXP2" is and "WHO" and "Bill" are not."""
    return len(old) > 3 and not all(
        word in FUNCTION_WORDS or _is_ordinary(word) for word in old.lower().split()
    )


def other_spellings(old: str) -> Iterator[str]:
    """Patterns for the same value in a form that is not renamed: "Two", "mid-1887", "U.K.", "the Olsens"."""
    if (value := _value(old)) is not None:
        digits = "|".join(regex.escape(f"{value:{commas}.15g}") for commas in ("", ","))
        yield rf"(?<![A-Za-z0-9.,])(?:{digits})(?![0-9]|[.,][0-9])"
        if value in range(2, 13):
            yield rf"(?i)\b{SMALL_NUMBERS[int(value) - 2]}\b"
    elif old in (*MONTHS, *WEEKDAYS):
        yield rf"\b(?:{old[:3]}|{old[:4]}|{old}s|{old.upper()})\b"
    elif old.isupper() and old.isalpha():
        yield r"\b" + r"\.?".join(old) + r"s?\b"
    else:
        for word in WORD.findall(old) if old.lower() != old.upper() else ():
            if " " not in old and not has_any_case(word):
                yield rf"\b(?:{regex.escape(word)}|{regex.escape(word.upper())})s?\b"
            elif has_any_case(word):
                yield rf"(?i)\b{regex.escape(word)}s?\b"
        # Scripts that have no capitals join particles to a name, or have no spaces at all.
        yield from regex.findall(r"\p{Lo}[\p{Lo}\p{Lm}\p{M}]+", old)


def allusions(old: str) -> Iterator[str]:
    """Patterns for lower-case text that alludes to a value without spelling it: "Norwegian" for "Norway"."""
    if regex.fullmatch(YEAR, old):
        yield rf"\b{old[:3]}0['’]?s|\bcentury|\bdecade"
    if _value(old) is not None:
        return
    for word in regex.findall(r"\p{L}{3,}", old):
        if word.lower() not in FUNCTION_WORDS:
            is_ordinary = _is_ordinary(word) or word.isupper()
            yield rf"\b{word.lower()}s?\b" if is_ordinary else rf"\b{word.lower()[: max(4, len(word) - 2)]}"


def lenders_of(values: Iterable[str], kind: str, others: Others) -> list[str]:
    """The id of the passage that lent a name. `values` has that name, and then its short forms."""
    name = next(iter(values))
    lender = others.once(_lenders).get(_key(name, kind), {}).get(name)
    return [lender] if lender and kind not in _MADE_UP else []


class Values:
    """Draws substitutes that are new to one passage and its questions."""

    def __init__(self, passage: Passage) -> None:
        self._others = passage.others
        text = " ".join([passage.text, *(question.text for question in passage.questions)])
        words = WORD.findall(text)
        self._words = {word.lower() for word in words}
        self._calendar = set(words) & {*MONTHS, *WEEKDAYS}
        self._lower_case = set(WORD.findall(passage.text)) & self._words
        self._after_article = set(_AFTER_ARTICLE.findall(text))
        self._numbers = sorted({value for value in map(_value, words) if value is not None})
        self._full_names = {
            part: name
            for name in (passage[entity] for entity in passage.entities if entity.kind in ("person", "name"))
            for part in name.split()
            if " " in name
        }

    def draw(self, old: str, kind: str, taken: dict[str, str], rng: random.Random) -> dict[str, str]:
        """New values by old: for `old`, and for the short forms of a person's name. Empty where none fits."""
        if kind in ("person", "name"):
            old = self._full_names.get(old, old)
        in_use = {word.lower() for pair in taken.items() for value in pair for word in value.split()}
        # A name that is also written in lower case would be left half replaced.
        is_also_a_word = old != old.lower() and old.lower() in self._lower_case and not has_any_case(old)
        if is_also_a_word or in_use.intersection(old.lower().split()):
            return {}
        for attempt in range(_DRAWS):
            new = self._candidate(old, kind, rng, spare=attempt >= _DRAWS - 3)
            words = set(WORD.findall(new.lower())) - FUNCTION_WORDS
            if not words or words & self._words or words & in_use:
                continue
            if old.split()[0] in self._after_article and indefinite_article(new) != indefinite_article(old):
                continue
            if kind in ("year", "number") and not self._keeps_order(old, new, taken):
                continue
            if kind == "calendar" and not self._keeps_calendar_order(old, new, taken):
                continue
            parts = zip(old.split(), new.split(), strict=False) if kind in ("person", "name") else ()
            return {old: new} | {part: other for part, other in parts if _is_short_form(part)}
        return {}

    def _candidate(self, old: str, kind: str, rng: random.Random, *, spare: bool) -> str:
        if kind == "calendar":
            return rng.choice(WEEKDAYS if old in WEEKDAYS else _LONG_MONTHS)
        if kind == "year":
            return str(int(old) + rng.choice((-1, 1)) * rng.randint(1, rng.choice((3, 15))))
        if kind == "number":
            return _similar_number(old, rng)
        key = _key(old, kind)
        names = self._others.once(_names).get(key, [])
        return rng.choice((_SPARE_NAMES.get(key) if spare else names) or names or [""])

    def _keeps_order(self, old: str, new: str, taken: dict[str, str]) -> bool:
        """So that "the earlier" and "the largest" still mean the same one."""
        low, high = sorted((_value(old) or 0, _value(new) or 0))
        crossed = bisect_right(self._numbers, high) - bisect_left(self._numbers, low)
        return crossed <= 1 and not any(low <= (_value(other) or -1) <= high for other in taken.values())

    def _keeps_calendar_order(self, old: str, new: str, taken: dict[str, str]) -> bool:
        names = WEEKDAYS if old in WEEKDAYS else MONTHS
        low, high = sorted((names.index(old), names.index(new)))
        return {*self._calendar, *taken.values()}.isdisjoint(names[low + 1 : high])


def _is_short_form(part: str) -> bool:
    return _SHORT_FORM.fullmatch(part) is not None and part.lower() not in FUNCTION_WORDS


def _key(name: str, kind: str) -> tuple[str, int]:
    return kind, len(name.split()) if kind in ("person", "name") else 1


def _names(others: Others) -> dict[tuple[str, int], list[str]]:
    return {key: list(names) for key, names in others.once(_lenders).items()}


def _lenders(others: Others) -> dict[tuple[str, int], dict[str, str]]:
    """By kind and length, each name and the first passage that has it."""
    names: dict[tuple[str, int], dict[str, str]] = {}
    for other in others.passages:
        for entity in other.entities:
            name = other[entity]
            # An ordinary word with a capital is too often no name at all.
            if _LOOKS_LIKE_NAME.fullmatch(name) and not (
                name.istitle() and " " not in name and _is_ordinary(name)
            ):
                names.setdefault(_key(name, entity.kind), {}).setdefault(name, other.id)
    return names


def _is_ordinary(word: str) -> bool:
    return lexicon.is_english(word.lower())


def _value(word: str) -> float | None:
    if word in SMALL_NUMBERS:
        return SMALL_NUMBERS.index(word) + 2
    return float(word.replace(",", "")) if _NUMERAL.fullmatch(word) else None


def _similar_number(old: str, rng: random.Random) -> str:
    """As round as the old one, and still a day of any month or a percentage if that may have been."""
    if old in SMALL_NUMBERS:
        return rng.choice(SMALL_NUMBERS)
    value, decimals = _value(old) or 0, len(old.partition(".")[2])
    whole = old.replace(",", "")
    step = 10.0**-decimals if decimals else 10 ** max(0, len(whole) - max(2, len(whole.rstrip("0"))))
    reach = max(3, int(value / step * 0.3))
    new = value + step * rng.randint(-reach, reach)
    if new <= 1 or (value <= 31 and new > 28) or value <= 100 < new:
        return ""
    return f"{new:{',' * (',' in old)}.{decimals}f}"
