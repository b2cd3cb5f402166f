"""The names that `entity` can change, and into what. A name of no sure kind is left alone."""

import random
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from augment.lexicon import names
from augment.ops.entity.variable import Drawn, Value, Variable
from augment.ops.passage import Others, Passage
from augment.text.entities import GENDERS, SURNAME_TITLES, TRADES, Entity, is_ordinary

_PLACE_ROWS = {name: row for row in (*names.COUNTRIES_AND_STATES, *names.CITIES) for name in row}
_GIVEN_NAMES = {"man": names.MEN, "woman": names.WOMEN}
_ENOUGH_SURNAMES = 10
_CODE = re.compile(r"([A-Za-z]{3,})(\d\d?)([A-Za-z]?)")


def people(passage: Passage, entities: list[Entity]) -> Iterator[Variable]:
    """A name changes word by word, so that "Mrs Olsen" and "Ivo Olsen" follow "Maria Olsen"."""
    given: dict[str, str] = {}
    surnames: dict[str, None] = {}
    for entity in entities:
        words = passage[entity].split()
        before = passage.text[max(0, entity.start - 12) : entity.start].split()[-1:]
        if words[0] in GENDERS:
            given[words[0]] = GENDERS[words[0]]
        if surname := _surname(words, has_title="".join(before).rstrip(".") in SURNAME_TITLES):
            surnames[surname] = None
    for surname in surnames:
        # The spare surnames are of no use in a script that has no capitals.
        spare = () if surname.lower() == surname else names.SURNAMES
        yield Variable("person", [Value(surname)], partial(_borrow, passage.others, "person", spare))
    for name, gender in given.items():
        if name not in surnames:
            # A pet name begins as the name does: "Tom", "Tommy".
            yield Variable(
                "person", [Value(name, [name[:4].lower()])], partial(_choose, _GIVEN_NAMES[gender])
            )


def _surname(words: list[str], *, has_title: bool = False) -> str | None:
    last = words[-1]
    if last.lower() == last.upper():
        return last if len(last) > 1 else None
    is_name = last[0].isupper() and last[-1].islower() and last not in ("Jr", "Sr")
    return last if is_name and (has_title or len(words) > 1) else None


def organisations(passage: Passage, entities: list[Entity]) -> Iterator[Variable]:
    """Only the owner's name in "Kaleida Records" changes, so a firm stays a firm and a college a college."""
    owners: dict[str, bool] = {}
    for entity in entities:
        owner, _, trade = passage[entity].partition(" ")
        if trade in TRADES and not is_ordinary(owner):
            # Its initials, in brackets after it, would not follow.
            owners[owner] = owners.get(owner, True) and not passage.text.startswith(" (", entity.end)
    for owner in filter(owners.get, owners):
        yield Variable("organisation", [Value(owner)], partial(_choose, names.SURNAMES))


def places(passage: Passage, entities: list[Entity]) -> Iterator[Variable]:
    for name in dict.fromkeys(map(passage.__getitem__, entities)):
        if name in _PLACE_ROWS:
            # The stem "norw" finds "Norwegian".
            value = Value(name, [name[: max(4, len(name) - 3)].lower()])
            yield Variable("place", [value], partial(_choose, _PLACE_ROWS[name]), _other_words_for(name))


@cache
def _other_words_for(place: str) -> re.Pattern[str] | None:
    """Such as "French" for France, and "Vegas" with no "Las" before it."""
    first, *rest = place.lower().split()
    words = [*names.OTHER_WORDS.get(place, ()), *rest[:1]]
    starts = (re.escape(word) + r"\b" * (len(word) < 4) for word in words)
    return re.compile(rf"(?<!{first} )\b(?:{'|'.join(starts)})") if words else None


def codes(passage: Passage, entities: list[Entity]) -> Iterator[Variable]:
    """Only a code's number changes, so a gene stays a gene. One in brackets repeats a name that would not."""
    for code in dict.fromkeys(map(passage.__getitem__, entities)):
        parts = _CODE.fullmatch(code)
        if parts and not any(each in passage.text for each in (f"({code}", f"( {code}", f"{code} (")):
            numbers = range(1, 10) if len(parts[2]) == 1 else range(10, 100)
            others = [f"{parts[1]}{number}{parts[3]}" for number in numbers]
            yield Variable("code", [Value(code, [parts[1].lower()])], partial(_choose, others))


def users_own(passage: Passage, entities: list[Entity]) -> Iterator[Variable]:
    """A name with a label of the user's own tagger, such as DRUG, gets another with that label."""
    kind = entities[0].kind
    for name in dict.fromkeys(map(passage.__getitem__, entities)):
        # A single character would be found in other words, where the script has no spaces.
        if len(name) > 1:
            yield Variable(kind, [Value(name)], partial(_borrow, passage.others, kind, ()))


def _choose(texts: Sequence[str], rng: random.Random) -> Drawn:
    return Drawn([rng.choice(texts)])


def _borrow(others: Others, kind: str, spare: Sequence[str], rng: random.Random) -> Drawn | None:
    """Take a name from another passage. The fewer the data has, the likelier is a spare one."""
    lent = others.once(_lent_names).get(kind, [])
    if spare and rng.randrange(_ENOUGH_SURNAMES) >= len(lent):
        return _choose(spare, rng)
    return rng.choice(lent) if lent else None


def _lent_names(others: Others) -> dict[str, list[Drawn]]:
    """By kind, each name with the first passage that has it. Of a person, only the surname is lent."""
    lenders: dict[str, dict[str, str]] = {}
    for other in others.passages:
        for entity in other.entities:
            name: str | None = other[entity]
            if entity.kind == "person":
                name = _surname(other[entity].split())
                name = name if name and not is_ordinary(name) and name not in GENDERS else None
            if name:
                lenders.setdefault(entity.kind, {}).setdefault(name, other.id)
    return {kind: [Drawn([name], id) for name, id in found.items()] for kind, found in lenders.items()}
