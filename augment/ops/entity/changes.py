"""Find what can change at every mention in a passage, and which of its questions could follow."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from augment.lexicon.english import is_number_word
from augment.lexicon.word_classes import word_set
from augment.ops.entity import names, numbers
from augment.ops.entity.mentions import Mention, find_mentions, lowered
from augment.ops.entity.variable import Variable
from augment.ops.passage import Passage
from augment.text.entities import MONTHS, WEEKDAYS, Entity, is_ordinary

_VARIABLES: dict[str, Callable[[Passage, list[Entity]], Iterator[Variable]]] = {
    "person": names.people,
    "organisation": names.organisations,
    "place": names.places,
    "code": names.codes,
    "date": numbers.months_and_weekdays,
    "number": numbers.amounts,
}
# These kinds are too broad for one name to stand for another: a film is no painting.
_BROAD_KINDS = word_set("name term acronym nationality product event work_of_art misc")
_CHANGED_BY_WORD = ("person", "organisation", "year", "date", "number")
_WORD = re.compile(r"\w+")
_CALENDAR = frozenset(name.lower() for name in (*MONTHS, *WEEKDAYS) if name != "May")


class Change(NamedTuple):
    """A variable and its mentions. For a question that could not follow it, `in_questions` has None."""

    variable: Variable
    mentions: list[Mention]
    in_questions: list[list[Mention] | None]
    is_in_answer: list[bool]
    follows_article: bool


def possible_changes(passage: Passage) -> tuple[list[Change], list[Change]]:
    """What can change everywhere: that which an answer or a question has, and the rest."""
    checker = _Checker(passage)
    asked_about: list[Change] = []
    rest: list[Change] = []
    for variable in _variables(passage):
        change = checker.check(variable)
        if change and any(mentions is not None for mentions in change.in_questions):
            matters = any(change.is_in_answer) or any(change.in_questions)
            (asked_about if matters else rest).append(change)
    return asked_about, rest


def _variables(passage: Passage) -> Iterator[Variable]:
    by_kind: dict[str, list[Entity]] = {}
    for entity in passage.entities:
        by_kind.setdefault(entity.kind, []).append(entity)
    yield from numbers.years(passage)
    for kind in by_kind:
        if kind not in _BROAD_KINDS:
            yield from _VARIABLES.get(kind, names.users_own)(passage, by_kind[kind])


class _Checker:
    """Tells whether a variable can change at every mention. One that kept its value might be the evidence."""

    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        self._lower = lowered(passage.text)
        self._entity_ends = [entity.end for entity in passage.entities]
        self._answer_edges = sorted(edge for answer in passage.answers for edge in answer)
        self._claimed: set[int] = set()
        self._questions = [(each.text, lowered(each.text)) for each in passage.questions]
        self._own_words = [
            [word for word in _WORD.findall(lower) if word not in self._lower] for _, lower in self._questions
        ]

    def check(self, variable: Variable) -> Change | None:
        text = self._passage.text
        mentions = find_mentions(variable, text, self._lower)
        if not mentions or not all(self._may_change(mention, variable.kind) for mention in mentions):
            return None
        # A tagger's entities can lie in one another, and a character can change only once.
        places = {place for start, end, _ in mentions for place in range(start, end)}
        if not self._claimed.isdisjoint(places):
            return None
        self._claimed |= places
        in_questions = [self._in_question(variable, index, mentions) for index in range(len(self._questions))]
        is_in_answer = [
            any(
                start < answer.end and answer.start < end
                for answer in each.answers
                for start, end, _ in mentions
            )
            for each in self._passage.questions
        ]
        follows_article = any(self._lower.endswith((" a ", " an "), 0, each.start) for each in mentions)
        return Change(variable, mentions, in_questions, is_in_answer, follows_article)

    def _may_change(self, mention: Mention, kind: str) -> bool:
        start, end, value = mention
        # An answer that holds only a part of a mention could not follow it.
        edges = self._answer_edges
        if bisect_right(edges, start) != bisect_left(edges, end) or self._passage.protected.overlap(
            start, end
        ):
            return False
        entities, at = self._passage.entities, bisect_right(self._entity_ends, start)
        if at == len(entities) or entities[at].start >= end:
            return kind not in ("number", "date")
        # "Boston" is no city in "Boston Market", nor "April" a month in "April Smith".
        entity = entities[at]
        is_whole = entity.end - entity.start == len(value)
        return entity.kind == {"year": "date"}.get(kind, kind) and (is_whole or kind in _CHANGED_BY_WORD)

    def _in_question(self, variable: Variable, index: int, in_passage: list[Mention]) -> list[Mention] | None:
        text, lower = self._questions[index]
        if any(_may_stand_for(word, variable) for word in self._own_words[index]):
            return None
        mentions = find_mentions(variable, text, lower)
        if mentions and variable.kind == "number":
            # The 2 of "the number 2 reason" is not that of "2 hours".
            units = {self._lower[end : end + 4] for _, end, _ in in_passage}
            if any(lower[end : end + 4] not in units for _, end, _ in mentions):
                return None
        protected = self._passage.analyser.protected_in(text) if mentions else None
        return (
            None if protected and any(protected.overlap(*each[:2]) for each in mentions or ()) else mentions
        )


def _may_stand_for(word: str, variable: Variable) -> bool:
    """Whether a word that only the question has may be the old value, misspelt or worked out from it."""
    if variable.kind == "year":
        return sum(map(str.isdigit, word)) > 2 or word.startswith("decade")
    if variable.kind == "number":
        is_number = word[0].isdigit() or (is_number_word(word) and word not in ("one", "first"))
        return is_number or word.startswith(("decade", "centur"))
    if variable.kind == "date":
        return word in _CALENDAR
    name = lowered(variable.values[0].text)
    # In a script without spaces, what looks like one word may have the name in it.
    return word[0] == name[0] and name not in word and not is_ordinary(word)
