"""The years, months, weekdays and amounts that `entity` can change, and into what."""

import random
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import partial

from augment.lexicon.word_classes import word_class, word_set
from augment.ops.entity.variable import Drawn, Value, Variable
from augment.ops.passage import Passage
from augment.text.entities import MONTHS, SMALL_NUMBERS, WEEKDAYS, Entity

_YEARS = re.compile(r"[12](?<![\d$£€].)(?:(?<=1)\d|0)\d\d(?!\d)")
_BEFORE_YEAR = re.compile(rf"(?:\b(?:[Ii]n|of|since|until|from|{'|'.join(MONTHS)})|\d ?,|\() ?$")
# These find what depends on a year, a month or a weekday and could not follow it. Each choice begins with
# a plain character, which lets the search skip the others.
_PERIOD = re.compile(
    r"centur|millenni|[12](?<=[a-z].)\d{3}|0 ?['’]?s\b|'\d\d\b|’\d\d\b|ties\b(?<=[xnfr]ties)| bce?\b"
    + "".join(rf"|{dash}(?:(?<=\d{{4}}.)|(?<=\d{{4}} .))-? ?\d\d?\b" for dash in "-–/")
)
_SEASON = re.compile(
    r"\W(?:(?:spring|summer|autumn|fall|winter|christmas|easter|halloween|thanksgiving|new year|quarter"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|29|3[01])(?:st|th)?\b|(?<=\d/)\d)"
)
_WEEKEND = re.compile(r"week(?:end|day)|sabbath| (?:mon|tues?|wed|thur?s?|fri)\b")
_NUMERAL = re.compile(rf"\d+(?:,\d{{3}})*(?:\.\d+)?|\b(?:{'|'.join(SMALL_NUMBERS)})\b")
_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_COUNTED = re.compile(r" ([a-z]+)(?: ([a-z]+))?")
_UNITS = word_set("km kg mg ml cm mm mph oz lb lbs feet ft")
# A number in brackets often gives the one before it in another unit.
_RESTATED = re.compile(r"[^.,;()]{0,30}(?:\( ?[^()]{0,12}\d|\))|[^.,;()]{0,12} or \d")
# After one of these, a number is a label or the end of a longer number.
_NAMED_NUMBER = re.compile(
    r"(?:\w [A-Z]\w+|\b(?:number|no\.|season|episode|chapter|type|stage|grade|hundred|ninety|\w+[nrfxh]ty))"
    r" ?-? ?$"
)
_FIXED_AMOUNTS = re.compile(r"24 hours|(?:7|seven|365) days|(?:12|twelve) months|100 ?(?:%|percent)")


def years(passage: Passage) -> Iterator[Variable]:
    """All years move by the same amount, so that their order and "ten years later" stay true."""
    text = passage.text
    found = list(_YEARS.finditer(text))
    is_dated = not passage.is_english or any(
        _BEFORE_YEAR.search(text, max(0, year.start() - 12), year.start()) for year in found
    )
    if found and is_dated and not any(_unit_after(text, year.end()) == "unit" for year in found):
        olds = list(dict.fromkeys(year[0] for year in found))
        yield Variable("year", list(map(Value, olds)), partial(_shift_years, olds), _PERIOD)


def _shift_years(olds: list[str], rng: random.Random) -> Drawn:
    # Most shifts go back, since a report of the past should not move into the future.
    shift = rng.choice([*range(-12, 0), 1, 2, 3])
    return Drawn([str(int(year) + shift) for year in olds])


def months_and_weekdays(passage: Passage, entities: list[Entity]) -> Iterator[Variable]:
    """All months move by the same amount too, and so do all days of the week."""
    dates = " ".join(map(passage.__getitem__, entities))
    for calendar, allusion in ((MONTHS, _SEASON), (WEEKDAYS, _WEEKEND)):
        if any(name in dates for name in calendar):
            places = [place for place, name in enumerate(calendar) if name in passage.text]
            shifts = [shift for shift in range(-places[0], len(calendar) - places[-1]) if shift]
            values = [Value(calendar[place]) for place in places]
            yield Variable("date", values, partial(_shift_calendar, calendar, places, shifts), allusion)


def _shift_calendar(
    calendar: Sequence[str], places: list[int], shifts: list[int], rng: random.Random
) -> Drawn | None:
    shift = rng.choice(shifts or [0])
    return Drawn([calendar[place + shift] for place in places]) if shift else None


def amounts(passage: Passage, entities: list[Entity]) -> Iterator[Variable]:
    """A number changes if it is an amount wherever it occurs, and not a label as in "Apollo 11"."""
    verdicts: dict[str, bool] = {}
    for entity in entities:
        if numeral := _NUMERAL.search(passage.text, entity.start, entity.end):
            verdicts[numeral[0]] = verdicts.get(numeral[0], True) and _is_amount(
                passage.text, entity, numeral[0]
            )
    for old in (old for old, is_amount in verdicts.items() if is_amount):
        value = _value(old)
        spellings = [old, old.replace(",", ""), f"{value:,.15g}"]
        if value in range(2, 13):
            spellings += [SMALL_NUMBERS[int(value) - 2], _ORDINALS[int(value) - 2]]
        yield Variable("number", [Value(old, list(dict.fromkeys(spellings)))], partial(_nearby, passage, old))


def _is_amount(text: str, entity: Entity, numeral: str) -> bool:
    start, end, _ = entity
    if _value(numeral) <= 1 or numeral[0] == "0":
        return False
    unit = "unit" if end - start > len(numeral) else _unit_after(text, end)
    # A small count is often borne out by a list, or by "both".
    if not unit or (unit != "unit" and _value(numeral) <= 12):
        return False
    return not (
        _RESTATED.match(text, end)
        or _FIXED_AMOUNTS.match(text, start)
        or _NAMED_NUMBER.search(text, max(0, start - 16), start)
    )


def _unit_after(text: str, place: int) -> str:
    """Say whether a "unit" follows, or other "things" that are counted, or neither."""
    words = _COUNTED.match(text, place)
    for word in filter(None, words.groups() if words else ()):
        letter, _, category = word_class(word)
        if word in _UNITS or (letter in "Lz" and category in ("time", "measure")):
            return "unit"
        if letter not in "JjN":
            return "things" if letter in "Lz" else ""
    return ""


def _nearby(passage: Passage, old: str, rng: random.Random) -> Drawn | None:
    """The number stays as round as it was, and keeps its rank, so that "the largest" is the same one."""
    value, decimals = _value(old), len(old.partition(".")[2])
    whole = old.replace(",", "")
    step = 1.0 if old in SMALL_NUMBERS else 10.0**-decimals
    if not decimals and old not in SMALL_NUMBERS:
        step = 10 ** max(0, len(whole) - max(2, len(whole.rstrip("0"))))
    numbers = passage.once(_all_numbers)
    # Each number keeps to its own half of the gap to its neighbour, since that one may change as well.
    below, above = bisect_left(numbers, value) - 1, bisect_right(numbers, value)
    reach = max(3 * step, 0.3 * value)
    low = max(value - reach, 1, (numbers[below] + value) / 2 if below >= 0 else 0)
    high = min(value + reach, (numbers[above] + value) / 2 if above < len(numbers) else 2 * value + 3)
    high = min(high, 13 if old in SMALL_NUMBERS else 100 if value < 100 else high)
    new = value + step * round(rng.uniform(low - value, high - value) / step)
    if not low < new < high or new == value:
        return None
    if old in SMALL_NUMBERS:
        return Drawn([SMALL_NUMBERS[int(new) - 2]])
    return Drawn([f"{new:{',' * (',' in old)}.{decimals}f}"])


def _all_numbers(passage: Passage) -> list[float]:
    text = " ".join([passage.text, *(question.text for question in passage.questions)])
    return sorted(set(map(_value, _NUMERAL.findall(text))))


def _value(numeral: str) -> float:
    return SMALL_NUMBERS.index(numeral) + 2 if numeral in SMALL_NUMBERS else float(numeral.replace(",", ""))
