"""Find the names, numbers and dates in English text by rule, where there is no tagger."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from augment import lexicon
from augment.lexicon.english import FUNCTION_WORDS, NEGATIONS, NUMBER_WORDS
from augment.text.sentences import WORD
from augment.text.spans import Ranges, Span


class Entity(NamedTuple):
    """`kind` is person, place, organisation, nationality, acronym, code, name, term, date or number.

    A name is of no known kind. A term is ordinary words in capitals, such as "Privacy Policy".
    """

    start: int
    end: int
    kind: str


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


MONTHS = _words("January February March April May June July August September October November December")
WEEKDAYS = _words("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
SMALL_NUMBERS = _words("two three four five six seven eight nine ten eleven twelve")
YEAR = r"(?:1\d|20)\d\d"
_MONTH = "|".join(MONTHS)
_ALONE, _UNTOUCHED = r"(?<![\w.,:/#-])", r"(?![\w/-]|[.,:]\d)"
_DATE = regex.compile(
    rf"{_ALONE}(?:\d\d? (?:{_MONTH})(?:,? {YEAR})?|(?:{_MONTH})(?: \d\d?(?:st|nd|rd|th)?\b)?,? {YEAR}"
    rf"|(?:{_MONTH}) \d\d?|(?<=\b(?:[Ii]n|of|until|since) )(?:{_MONTH})"
    rf"|{'|'.join(WEEKDAYS)}|{YEAR}|Christmas|Easter|Thanksgiving|Halloween){_UNTOUCHED}"
)
_NUMBER = regex.compile(
    rf"{_ALONE}[$£€]?(?:[0-9]{{1,9}}(?:,[0-9]{{3}}){{0,3}}(?:\.[0-9]{{1,6}})?"
    rf"|{'|'.join(SMALL_NUMBERS)}){_UNTOUCHED}"
    # The number of an item in a list is no quantity.
    r"(?!(?<=(?:^|\n|[.:] |\()\d\d?)[.)])"
    r"(?: (?:hundred|thousand|million|billion)\b)?(?: ?%| percent\b)?"
)
TITLES = frozenset(
    _words(
        "Mr Mrs Ms Miss Dr Prof Professor Sir Lady Lord King Queen President Captain Aunt Uncle "
        "Doctor Commissioner Commandant Lieutenant Sergeant Colonel Officer Agent Senator Governor"
    )
)
_PARTICLES = frozenset(_words("of de del da van von der"))
_KIND_BY_WORD = {
    **dict.fromkeys(
        _words(
            "University College School Institute Company Inc Ltd LLC Corporation Group Association Society "
            "Council Commission Department Agency Bank Party Club Records Pictures Studios Organization Army"
        ),
        "organisation",
    ),
    **dict.fromkeys(
        _words(
            "River Lake Sea Ocean Bay Mount Mountains Island Islands City County Province Street Road Park "
            "Valley States Kingdom Republic Hotel San Los New North South East West"
        ),
        "place",
    ),
}
_BEFORE_PLACE = regex.compile(r"\b(?:[Ii]n|near|across|throughout) $")
_BEFORE_PERSON = regex.compile(
    rf"\b(?:(?:{'|'.join(sorted(TITLES))})\.?|wife|husband|son|daughter|brother|sister|father|mother|friend"
    r"|author|director|(?:directed|written) by|tells|asks|asked|told|meets|married),? $"
)
_AFTER_PERSON = regex.compile(
    r",? (?:who|said|says|tells|told|asks|asked|wrote|decides|died|was born|and (?:his|her))\b| \(born"
    r"|['’]s (?:wife|husband|son|daughter|brother|sister|father|mother|friend)"
)
_BEFORE_THING = regex.compile(r"\b(?:[Tt]he|[Aa]n?|our|your|[Tt]his) $")
_OPENS_CLAUSE = regex.compile(r"(?:[:\"“(\n*•-]|\d\.) ?$")
_NATIONALITY = regex.compile(r"\w{2,}(?:ian|ican|pean|ese|ish)|French|German|Dutch|Greek|Swiss")
_COMPOUND_ADJECTIVE = regex.compile(r"-\p{Ll}{4,}$")
_LONGEST_NAME = 5


def find_entities(text: str, sentences: Sequence[Span]) -> list[Entity]:
    """In order, and none overlaps another."""
    dates = [Entity(match.start(), match.end(), "date") for match in _DATE.finditer(text)]
    taken = Ranges(date[:2] for date in dates)
    numbers = [
        Entity(m.start(), m.end(), "number") for m in _NUMBER.finditer(text) if not taken.overlap(*m.span())
    ]
    names = list(_names(text, sentences, Ranges(entity[:2] for entity in dates + numbers)))
    return sorted(dates + numbers + _with_kinds(text, names))


def kind_by_shape(name: str) -> str | None:
    """Such as "SGLT2" and "DNA", which stand only for their like, whatever they name."""
    if " " in name:
        return None
    if any(map(str.isdigit, name)):
        return "code"
    return "acronym" if 2 * sum(map(str.isupper, name)) > len(name) else None


def _names(text: str, sentences: Sequence[Span], taken: Ranges) -> Iterator[Span]:
    words = [list(WORD.finditer(text, *sentence)) for sentence in sentences]
    spellings = {word[0] for sentence in words for word in sentence}
    within = {word[0] for sentence in words for word in sentence[1:] if not _opens_clause(text, word.start())}
    for sentence in words:
        run: list[regex.Match] = []
        for number, word in enumerate(sentence):
            spelling = word[0]
            is_name = _may_name(spelling) and not taken.overlap(*word.span())
            if is_name and not kind_by_shape(spelling) and (not number or _opens_clause(text, word.start())):
                # Any word has a capital at the start of a clause, so a name needs other evidence there.
                after = sentence[number + 1][0] if number + 1 < len(sentence) else ""
                is_name = spelling in within or (
                    spelling.lower() not in spellings
                    and not lexicon.is_english(spelling.lower())
                    and (after.istitle() or _AFTER_PERSON.match(text, word.end()) is not None)
                )
            joins = bool(run) and text[run[-1].end() : word.start()] in (" ", ". " * (len(run[-1][0]) == 1))
            if run and not (joins and (is_name or spelling in _PARTICLES)):
                yield from _trimmed(run)
                run = []
            if is_name or run:
                run.append(word)
        yield from _trimmed(run)


def _opens_clause(text: str, start: int) -> bool:
    return _OPENS_CLAUSE.search(text[max(0, start - 3) : start]) is not None


def _may_name(word: str) -> bool:
    lowered = word.lower()
    if lowered in FUNCTION_WORDS or lowered in NEGATIONS or lowered in NUMBER_WORDS or word in TITLES:
        return False
    if not word[0].isalpha() or word[:2] in ("I'", "I’") or word in MONTHS:
        return False
    if word.isupper() and word.isalpha() and len(word) > 3 and lexicon.is_english(lowered):
        # An ordinary word in capitals is emphasis, and no acronym.
        return False
    return word[0].isupper() or word[-1].isdigit()


def _trimmed(run: list[regex.Match]) -> Iterator[Span]:
    while run and run[-1][0] in _PARTICLES:
        run.pop()
    if 0 < len(run) <= _LONGEST_NAME and run[-1].end() - run[0].start() > 1:
        yield Span(run[0].start(), run[-1].end())


def _with_kinds(text: str, names: list[Span]) -> list[Entity]:
    """Each mention's neighbours vote, and all mentions of a name get the same kind."""
    votes: dict[str, Counter[str]] = {}
    for start, end in names:
        before, tally = text[max(0, start - 16) : start], votes.setdefault(text[start:end], Counter())
        tally["person"] += 2 * bool(_BEFORE_PERSON.search(before) or _AFTER_PERSON.match(text, end))
        tally["place"] += bool(_BEFORE_PLACE.search(before)) and not text.startswith(("'s", "’s"), end)
        tally["term"] += bool(_BEFORE_THING.search(before))
    kinds = {name: _kind(name, +tally) for name, tally in votes.items()}
    people = {part for name, kind in kinds.items() if kind == "person" for part in name.split()}
    for name, kind in kinds.items():
        parts = name.split()
        if kind in ("name", "term") and len(parts) <= 2 and not people.isdisjoint(parts):
            kinds[name] = "person"
    return [Entity(start, end, kinds[text[start:end]]) for start, end in names]


def _kind(name: str, votes: Counter[str]) -> str:
    parts = name.split()
    if _COMPOUND_ADJECTIVE.search(name):
        return "term"
    if shape := kind_by_shape(name):
        return shape
    if len(parts) > 1 and (kind := _KIND_BY_WORD.get(parts[-1]) or _KIND_BY_WORD.get(parts[0])):
        return kind
    if "person" not in votes and _NATIONALITY.fullmatch(name):
        return "nationality"
    is_ordinary = all(lexicon.is_english(part.lower()) for part in parts)
    if any(map(kind_by_shape, parts)) or (is_ordinary and len(parts) > 1 and "person" not in votes):
        return "term"
    if votes:
        return votes.most_common(1)[0][0]
    return "term" if is_ordinary or not _PARTICLES.isdisjoint(parts) else "name"
