"""Find the names, numbers and dates in English text by rule, where there is no tagger."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from augment import lexicon
from augment.lexicon import names
from augment.lexicon.word_classes import FUNCTION_CLASSES, word_class, word_set


class Entity(NamedTuple):
    """`kind` is person, place, organisation, code, date or number, or "name" where it is not known."""

    start: int
    end: int
    kind: str


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


MONTHS = _words("January February March April May June July August September October November December")
WEEKDAYS = _words("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
SMALL_NUMBERS = _words("two three four five six seven eight nine ten eleven twelve")
YEAR = r"(?:1\d|20)\d\d"
_MONTH, _DAY = f"(?:{'|'.join(MONTHS)})", r"\d\d?(?:st|nd|rd|th)?"
DATE = rf"{_DAY} {_MONTH}(?:(?: ?,)? {YEAR})?|{_MONTH}(?: {_DAY}\b)?(?: ?,)? {YEAR}|{_MONTH} {_DAY}|{YEAR}"
_ALONE, _UNTOUCHED = r"(?<![\w.,:/#-])", r"(?![\w/-]|[.,:]\d)"
_NUMBER = (
    rf"[$£€]?(?:[0-9]{{1,9}}(?:,[0-9]{{3}}){{0,3}}(?:\.[0-9]{{1,6}})?|{'|'.join(SMALL_NUMBERS)}){_UNTOUCHED}"
    r"(?: (?:hundred|thousand|million|billion)\b)?(?: ?%| percent\b)?"
)
_NAME_WORD = r"(?:[A-Z]\.(?:[A-Z]\.)*(?= ?[A-Z][a-z])|[A-ZÀ-ÖØ-Þ]\w*(?:(?:[-&]|['’](?!s\b))\w+)*)"
_PARTICLES = _words("de del da di du van von der bin al")
_NAME = rf"{_NAME_WORD}(?: (?:(?:{'|'.join(_PARTICLES)}|-|&) )?{_NAME_WORD})*"
# A search that begins with the gap before a word skips most characters, and most words fail the next test.
_ENTITY = re.compile(
    rf"\W(?=[A-ZÀ-Þ0-9$£€]|t(?:w|en|hree)|f(?:our|ive)|s(?:ix|even)|nine|e(?:ight|leven))"
    rf"(?:{_ALONE}(?:(?P<date>{DATE}){_UNTOUCHED}|(?P<number>{_NUMBER}))|(?P<name>{_NAME}))"
)

SURNAME_TITLES = word_set(
    "Mr Mrs Ms Miss Dr Prof Professor President Senator Sen Rep Governor Gov Mayor Judge Captain Capt "
    "Lieutenant Lt Sergeant Sgt Colonel Col Gen Detective Inspector Minister Chancellor"
)
_ROLES = SURNAME_TITLES | word_set(
    "wife husband son daughter brother sister father mother aunt uncle cousin girlfriend boyfriend actor "
    "actress singer songwriter author writer novelist poet composer director architect spokesman "
    "spokeswoman historian journalist scientist physicist philosopher professor president coach attorney"
)
TRADES = word_set(
    "Inc Ltd LLC Corp Corporation Company Group Holdings Industries Motors Records Pictures Studios "
    "Airlines Airways Bank Health Hospital Foundation Institute University College Laboratories"
)
_AFTER_PERSON = re.compile(r" ?\( ?born| was born| ?, \d\d ?,|['’]s (?:wife|husband|son|daughter)\b")
# These follow the name of a firm or a team as well, so they count only after a known given name.
_AFTER_SPEAKER = re.compile(r"(?: ?,)? (?:who|said|says|told|tells|asked|asks|wrote|died|and)\b")
_BEFORE_THING = word_set("the a an at in near this these my your our")
_BEFORE_CITY = word_set("in near outside from to")
_BEFORE_COUNTRY = _BEFORE_CITY | word_set("of across throughout into and with between")
_PRONOUNS = {"man": re.compile(r" [Hh](?:e|is|im)\b"), "woman": re.compile(r" (?:[Ss]he|[Hh]er)\b")}
GENDERS = dict.fromkeys(names.MEN, "man") | dict.fromkeys(names.WOMEN, "woman")
_CITIES = frozenset(chain.from_iterable(names.CITIES))
_PLACES = _CITIES | frozenset(chain.from_iterable(names.COUNTRIES_AND_STATES))
_CALENDAR = frozenset([*MONTHS, *WEEKDAYS])
_CODE = re.compile(r"[A-Z][A-Za-z]{2,5}\d\d?[A-Za-z]?")
_PART_OF_NAME = re.compile(r"[A-Z]\w+ of $")
_LONGEST_PERSON = 4


def find_entities(text: str) -> list[Entity]:
    """In order, and none overlaps another. All mentions of a person or a place have the same kind."""
    found: list[tuple[int, int, str]] = []
    kinds: dict[str, str] = {}
    for match in _ENTITY.finditer(f" {text}"):
        start, end, kind = match.start(), match.end() - 1, match.lastgroup or ""
        if kind != "name":
            found.append((start, end, kind))
        elif run := _read(match["name"]):
            name, skipped, kind, may_be = run
            found.append((start + skipped, end, kind))
            if may_be and name not in kinds and _is_borne_out(run, text, start + skipped, end):
                kinds[name] = may_be
    for name, kind in list(kinds.items()):
        if kind != "place":
            kinds |= dict.fromkeys(name.split()[: 1 if kind == "organisation" else None], kind)
    return list(_with_kinds(text, found, kinds))


def kind_by_shape(name: str) -> str | None:
    """Such as "SGLT2" and "DNA", which stand only for their like, whatever they name."""
    if " " in name:
        return None
    if any(map(str.isdigit, name)):
        return "code"
    return "acronym" if 2 * sum(map(str.isupper, name)) > len(name) else None


@lru_cache(1 << 16)
def is_ordinary(word: str) -> bool:
    """Whether a word with a capital is also an everyday word, as "Bill" and "Turkey" are."""
    return lexicon.is_english(word.lower())


class _Run(NamedTuple):
    """What words with capitals say by themselves. The `name` begins after `skipped` characters.

    may_be: the kind that the name has if the words around it agree.
    """

    name: str
    skipped: int
    kind: str
    may_be: str = ""


@lru_cache(1 << 16)
def _read(run: str) -> _Run | None:
    words = run.split()
    # Any word has a capital at the start of a sentence.
    first = int(
        words[0].istitle() and FUNCTION_CLASSES.get(words[0].lower(), "J") not in "Ju" and run != "May"
    )
    # A title or an office is no part of the name: "Senate Leader Harry Reid".
    for place, word in enumerate(words[first:-1], first):
        is_office = words[place + 1] in GENDERS and word_class(word.lower()).category == "person"
        if word in SURNAME_TITLES or (is_office and word not in GENDERS):
            first = place + 1
    name = " ".join(words[first:])
    if len(name) < 2 or name.startswith(("I'", "I’", "- ", "& ")) or name in SURNAME_TITLES:
        return None
    skipped = len(run) - len(name)
    if name in _CALENDAR:
        return _Run(name, skipped, "date")
    if name in _PLACES:
        return _Run(name, skipped, "name", "place")
    if _CODE.fullmatch(name) and not _is_numbered_word(name):
        return _Run(name, skipped, "code")
    owner, _, trade = name.partition(" ")
    if trade in TRADES and owner.istitle() and owner not in _PLACES and not is_ordinary(owner):
        return _Run(name, skipped, "name", "organisation")
    return _Run(name, skipped, "name", "person" if _has_shape_of_person(words[first:]) else "")


def _is_numbered_word(name: str) -> bool:
    """A list that has lost its line breaks gives "Good2" and "SIZES1", but "SET1" is a gene."""
    letters = name.rstrip("0123456789")
    return (name.istitle() or len(letters) > 4) and is_ordinary(letters)


def _has_shape_of_person(words: list[str]) -> bool:
    """An everyday word makes a name something else, such as "Victoria Station"."""
    return len(words) <= _LONGEST_PERSON and all(
        word in GENDERS
        or word in names.WORDLIKE_SURNAMES
        or word in _PARTICLES
        or word.endswith(".")
        or not (is_ordinary(word) or kind_by_shape(word) or word in "-&")
        for word in words
    )


def _is_borne_out(run: _Run, text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 16) : start].rstrip(" ").rpartition(" ")[2]
    if run.may_be == "organisation":
        return True
    if run.may_be == "place":
        is_in_address = before.endswith(",") and text[end : end + 2].strip()[:1] in ",.)"
        prepositions = _BEFORE_CITY if run.name in _CITIES else _BEFORE_COUNTRY
        return before.lower() in prepositions or (is_in_address and run.name not in _CITIES)
    if before.removesuffix(".") in _ROLES or _AFTER_PERSON.match(text, end):
        return before.lower() not in _BEFORE_THING
    gender = GENDERS.get(run.name.partition(" ")[0])
    if not gender or before.lower() in _BEFORE_THING:
        return False
    # Shops and brands have people's names too: "Sara Lee cake", "Wendy's".
    after = text[end : end + 20].split(" ", 2)
    if after[0].startswith(("'", "’")) or (not after[0] and after[1:] and _is_noun(after[1])):
        return False
    is_full = " " in run.name
    if is_full and (before == "by" or _AFTER_SPEAKER.match(text, end)):
        return True
    may_be_word = not is_full and is_ordinary(run.name) and _opens_sentence(text, start)
    return not may_be_word and _PRONOUNS[gender].search(text) is not None


def _is_noun(word: str) -> bool:
    return word.isalpha() and word_class(word).letter in "NLn"


def _opens_sentence(text: str, start: int) -> bool:
    last = text[max(0, start - 2) : start].rstrip(" ")[-1:]
    return not (last.isalnum() or last == ",")


def _with_kinds(text: str, found: list[tuple[int, int, str]], kinds: dict[str, str]) -> Iterator[Entity]:
    for start, end, kind in found:
        if kind == "name":
            name = text[start:end]
            kind = kinds.get(name, kind)
            if kind == "place" and _PART_OF_NAME.search(text, max(0, start - 24), start):
                kind = "name"
            elif kind == "name" and " " in name:
                kind = "person" if _is_relative(name.split(), kinds) else kind
            elif kind == "name" and _opens_sentence(text, start) and name.istitle() and is_ordinary(name):
                continue
        yield Entity(start, end, kind)


def _is_relative(words: list[str], kinds: dict[str, str]) -> bool:
    """Where "Maria Olsen" is a person, so is "Ivo Olsen"."""
    return words[0] in GENDERS and kinds.get(words[-1]) == "person" and _has_shape_of_person(words)
