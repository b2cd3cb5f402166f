"""Tell which of a row's columns plays which role."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from string import digits
from typing import NamedTuple

from augment.base.errors import AugmentError
from augment.base.terminal import quoted
from augment.reading.records import BadRecordError, Lineage

# Likeliest first, and compared without regard to case, spaces or punctuation.
USUAL_NAMES = {
    "id": "id qid question_id qa_id qas_id example_id uid uuid",
    "title": "title document_title doc_title article_title",
    "context": "context passage paragraph context_text passage_text paragraph_text document_text text "
    "content document article story",
    "question": "question question_text query",
    "answer": "answers answer answer_text answers.text answer_texts",
    "answer_start": "answer_start answers.answer_start answer_starts answers_start answer_start_index "
    "answer_offset start start_offset start_char char_start start_index start_idx start_position offset",
    "answer_end": "answer_end answers.answer_end answer_ends answer_end_index end end_offset end_char "
    "char_end end_index end_idx end_position",
    "is_impossible": "is_impossible impossible unanswerable is_unanswerable no_answer",
    "aliases": "aliases",
}
CORPUS_COLUMNS = (*Lineage._fields, "labelled", "meta")
_LOOKS_LIKE_ANSWERS = re.compile(
    r"answer(?!able)|(?<![a-z])(ans|a|label|gold|target|span|response|reply|output|solution)s?(?![a-z])", re.I
)


class Roles(NamedTuple):
    """The column for each role, or None."""

    id: str | None
    title: str | None
    context: str | None
    question: str | None
    answer: str | None
    answer_start: str | None
    answer_end: str | None
    is_impossible: str | None
    aliases: str | None
    others: tuple[str, ...]
    # Those of `others` that are named like the answer column, such as "answer 2".
    further_answers: tuple[str, ...]
    from_corpus: bool


class MissingColumnError(BadRecordError):
    def __init__(self, message: str, *, has_none: bool = False) -> None:
        super().__init__(message)
        self.has_none = has_none


def simplified(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


_ROLE_OF_NAME = {simplified(name): role for role, names in USUAL_NAMES.items() for name in names.split()}


def role_named(name: str) -> str | None:
    """A role may be called by any of its usual column names."""
    return _ROLE_OF_NAME.get(simplified(name))


class Columns:
    """The usual column names, together with those that `--column ROLE=NAME` gives."""

    def __init__(self, given: Mapping[str, str], *, needs_questions: bool = True) -> None:
        self._needed = ("context", "question") if needs_questions else ("context",)
        self._given: dict[str, str] = {}
        for role, name in given.items():
            if not (known := role_named(role)):
                raise AugmentError(
                    f"--column: {quoted(role)} is not a role. Write --column ROLE=NAME, "
                    f"where ROLE is one of {', '.join(USUAL_NAMES)}."
                )
            self._given[known] = name
        # Nearly every row of a file has the same names, so each set of them is worked out once.
        self.match = lru_cache(maxsize=256)(self._match)
        self.require = lru_cache(maxsize=256)(self._require)

    def _match(self, names: tuple[str, ...]) -> Roles:
        from_corpus = set(CORPUS_COLUMNS) <= set(names)
        free = [name for name in names if not (from_corpus and name in CORPUS_COLUMNS)]
        found: dict[str, str | None] = {role: None for role, name in self._given.items() if not name}
        for role, name in self._given.items():
            if name and (column := name if name in free else _first_of([name], free)):
                found[role] = column
                free.remove(column)
        for role, usual in USUAL_NAMES.items():
            if role not in found:
                candidates = usual.split()
                if role == "answer" and _first_of(USUAL_NAMES["answer_start"].split(), free):
                    candidates.append("text")  # as in Haystack's tables, where `context` is the passage
                found[role] = column = _first_of(candidates, free)
                if column:
                    free.remove(column)
        further = [name for name in free if _ROLE_OF_NAME.get(simplified(name).rstrip(digits)) == "answer"]
        further = [] if "answer" in self._given else further
        return Roles(**found, others=tuple(free), further_answers=tuple(further), from_corpus=from_corpus)

    def _require(self, names: tuple[str, ...]) -> Roles:
        """The roles of a row that has the columns that a question needs."""
        roles = self.match(names)
        listing = f"The columns are {_listed(names)}."
        has_none = roles.question is None and not _first_of(
            ["context", "passage", "paragraph", "answer_start"], names
        )
        for role in (*self._needed, *(role for role, name in self._given.items() if name)):
            if getattr(roles, role) is None:
                asked = f" named {quoted(self._given[role])}" if self._given.get(role) else ""
                raise MissingColumnError(
                    f"there is no {role} column{asked}. {listing} If one of them holds the {role}, "
                    f"name it with --column {role}=NAME.",
                    has_none=has_none,
                )
        for role in ("context", "question", "answer", "answer_start"):
            chosen = getattr(roles, role)
            twins = [name for name in names if chosen and simplified(name) == simplified(chosen)]
            if len(twins) > 1 and twins.count(self._given.get(role, "")) != 1:
                raise MissingColumnError(f"{_listed(twins)} could each be the {role} column. Rename one.")
        # Reading labelled data as unlabelled, because of a column's name, would lose every answer.
        if roles.question and not (roles.answer or "answer" in self._given):
            suspects = [
                name
                for name in roles.others
                if _LOOKS_LIKE_ANSWERS.search(name) and name != "plausible_answers"
            ]
            if suspects:
                raise MissingColumnError(
                    f"there is no answer column, but {_listed(suspects)} may hold answers. Say which with "
                    "--column answer=NAME and --column answer_start=NAME, or none with --column answer=."
                )
        return roles

    def suffice(self, names: Sequence[str]) -> bool:
        roles = self.match(tuple(names))
        return all(getattr(roles, role) for role in self._needed)

    def recognised(self, names: Sequence[str]) -> int:
        """How many of these names have a role: a measure of how much a row looks like a header."""
        given = {simplified(name) for name in self._given.values() if name}
        return len({simplified(name) for name in names} & (given | _ROLE_OF_NAME.keys()))


def _first_of(candidates: Iterable[str], names: Sequence[str]) -> str | None:
    by_simple_name = {simplified(name): name for name in reversed(names)}
    return next((by_simple_name[key] for key in map(simplified, candidates) if key in by_simple_name), None)


def _listed(names: Sequence[str], most: int = 25) -> str:
    shown = ", ".join(quoted(name, 40) for name in names[:most]) or "none"
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
