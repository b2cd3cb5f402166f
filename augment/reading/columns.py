"""Tell which of a row's columns plays which role."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from augment.base.errors import AugmentError
from augment.base.terminal import quoted
from augment.reading.paths import steps_of
from augment.reading.records import BadRecordError, Lineage

_ANSWERABLE = "answerable is_answerable has_answer"
# Each role's names come likeliest first, and are compared without regard to case, spaces or punctuation.
USUAL_NAMES = {
    "id": "id qid question_id qa_id qas_id query_id example_id uid uuid",
    "title": "title document_title doc_title article_title titles",
    "context": "context passage paragraph context_text passage_text paragraph_text document_text story_text "
    "text content document article story positive_ctxs positive_passages contexts passages paragraphs ctxs "
    "texts documents articles stories",
    "question": "question question_text query query_text questions queries",
    "answer": "answers answer answer_text answers.text answer_texts answers_text",
    "answer_start": "answer_start answers.answer_start answer_starts answers_start answer_start_index "
    "answer_offset start start_offset start_char char_start start_index start_idx start_position offset "
    "span_start answer_char_ranges start_positions",
    "answer_end": "answer_end answers.answer_end answer_ends answer_end_index end end_offset end_char "
    "char_end end_index end_idx end_position span_end end_positions",
    "is_impossible": f"is_impossible impossible unanswerable is_unanswerable no_answer {_ANSWERABLE}",
    "aliases": "aliases",
}
CORPUS_COLUMNS = ("domain", *Lineage._fields, "labelled", "meta")
_HUGGING_FACE_COLUMNS = frozenset({"id", "context", "question", "answers"})
# Reports and manifests use these words for counts, so they do not show that a file is a dataset.
_COUNTED_THINGS = ("questions", "queries")
LOOKS_LIKE_ANSWERS = re.compile(
    r"answer(?!able)|(?<![a-z])(ans|a|label|gold|target|span|response|reply|output|solution)s?(?![a-z])", re.I
)
# What makes "answer 2", "Answer B" or "alternative answer" a further column of its kind.
_ORDINAL = re.compile(
    r"\d+(st|nd|rd|th)?|(?<![a-z])([a-e]|first|second|third|(an)?other|alt(ernat(iv)?e)?|additional|extra|follow.?up|two|three)"
    r"(?![a-z])",
    re.I,
)
_QUALIFIER = re.compile(r"accept(able|ed)|correct|gold|possible|valid", re.I)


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
    # The text, start and end columns of "answer 2" and its like.
    further_answers: tuple[tuple[str, str | None, str | None], ...]
    # Whether the first answer column is numbered too, so that each column is likely one annotator's.
    columns_vote: bool
    # Those of `others` that have another of the answer column's usual names.
    spare_answers: tuple[str, ...]
    # Those of the roles' columns that are paths into a nested field, such as "document.text".
    paths: tuple[str, ...]
    # The column that may hold `start:end` ranges in place of answer texts.
    ranges: str | None
    has_domain: bool
    from_corpus: bool
    # The row's own fields that hold the context, the question and the answers, or that their paths enter.
    context_field: Any
    question_field: Any
    answer_fields: tuple[str, ...]


class MissingColumnError(BadRecordError):
    def __init__(self, message: str, *, has_none: bool = False) -> None:
        super().__init__(message)
        self.has_none = has_none


def simplified(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


_ROLE_OF_NAME = {simplified(name): role for role, names in USUAL_NAMES.items() for name in names.split()}


@lru_cache(maxsize=16)
def says_answerable(name: str) -> bool:
    """Whether this `is_impossible` column says the opposite, so that true means that there is an answer."""
    return _first_of(_ANSWERABLE.split(), [name]) is not None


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

    def is_given(self, role: str, column: str | None) -> bool:
        """Whether `--column` chose this column for the role."""
        name = self._given.get(role)
        return bool(name and column and _column_or_path(name, [column]) == column)

    def _match(self, names: tuple[str, ...]) -> Roles:
        present = set(names)
        is_usual_shape = present >= _HUGGING_FACE_COLUMNS
        from_corpus = present >= set(CORPUS_COLUMNS) or (
            is_usual_shape and ("labelled" in present or present >= {"source_id", "op"})
        )
        free = [name for name in names if not (from_corpus and name in CORPUS_COLUMNS)]
        found: dict[str, str | None] = {role: None for role, name in self._given.items() if not name}
        for role, name in self._given.items():
            if name and (column := _column_or_path(name, free)):
                found[role] = column
                free = [each for each in free if each != column]
        paths = tuple(column for column in found.values() if column and column not in present)
        nested = [name for name in free if any(steps_of(path)[0] == name for path in paths)]
        free = [name for name in free if name not in nested]
        for role, usual in USUAL_NAMES.items():
            if role not in found:
                candidates = usual.split()
                if role == "answer" and _first_of(USUAL_NAMES["answer_start"].split(), free):
                    candidates.append("text")  # In Haystack's tables, `context` is the passage.
                found[role] = column = _first_of(candidates, free)
                if column:
                    free.remove(column)

        further = [] if "answer" in self._given else _further_answers(free)
        free = [name for name in free if not any(name in columns for columns in further)]
        if further and not found["answer"]:
            found["answer"], start, end = further.pop(0)
            found["answer_start"], found["answer_end"] = (
                start or found["answer_start"],
                end or found["answer_end"],
            )
        # An answer column holds ranges only if its name says so, because 10:30 is also a time of day.
        answer = found["answer"]
        fields = {role: steps_of(name)[0] if name and name in paths else name for role, name in found.items()}
        return Roles(
            **found,
            context_field=fields["context"],
            question_field=fields["question"],
            answer_fields=tuple(
                filter(None, (fields["answer"], fields["answer_start"], fields["answer_end"]))
            ),
            others=(*free, *nested),
            further_answers=tuple(further),
            columns_vote=bool(_numbered_role(answer or "")[0]),
            spare_answers=tuple(
                name for name in free if role_named(name) == "answer" and "answer" not in self._given
            ),
            paths=paths,
            ranges=answer
            if answer and "range" in answer.lower()
            else None
            if answer
            else found["answer_start"],
            has_domain="domain" in present and (from_corpus or is_usual_shape),
            from_corpus=from_corpus,
        )

    def _require(self, names: tuple[str, ...]) -> Roles:
        """The roles of a row that has the columns that a question needs."""
        roles = self.match(names)
        listing = f"The columns are {_listed(names)}."
        has_none = roles.question in (None, *_COUNTED_THINGS) and not _first_of(
            ["context", "passage", "paragraph", "answer_start"], names
        )
        if "question" in self._needed and not roles.from_corpus:
            self._check_one_question(names, roles)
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
        has_answers = roles.answer or "answer" in self._given or "range" in (roles.answer_start or "").lower()
        if roles.question and not has_answers:
            suspects = [
                name
                for name in roles.others
                if LOOKS_LIKE_ANSWERS.search(name) and name != "plausible_answers"
            ]
            if suspects:
                raise MissingColumnError(
                    f"there is no answer column, but {_listed(suspects)} may hold answers. Say which with "
                    "--column answer=NAME and --column answer_start=NAME, or none with --column answer=."
                )
        return roles

    def _check_one_question(self, names: tuple[str, ...], roles: Roles) -> None:
        further = [name for name in roles.others if _numbered_role(name)[0] == "question"]
        has_several_answers = roles.further_answers and "answer" not in self._given
        is_one_of_several = len(further) + bool(roles.question) > 1
        if is_one_of_several and roles.context and ("question" not in self._given or has_several_answers):
            raise MissingColumnError(
                f"a row seems to hold more than one question, since it has {_listed(further)}. Give each "
                "question a row of its own, or choose one with --column question=NAME --column answer=NAME. "
                f"The columns are {_listed(names)}."
            )
        if _numbered_role(roles.question or "")[0] and has_several_answers:
            raise MissingColumnError(
                f"it is not clear which column answers {quoted(roles.question)}. "
                f"Name it with --column answer=NAME. The columns are {_listed(names)}."
            )

    def suffice(self, names: Sequence[str]) -> bool:
        roles = self.match(tuple(names))
        return all(getattr(roles, role) for role in self._needed)

    def recognised(self, names: Sequence[str]) -> int:
        """How many of these names have a role: a measure of how much a row looks like a header."""
        given = {simplified(name) for name in self._given.values() if name}
        return len({simplified(name) for name in names} & (given | _ROLE_OF_NAME.keys()))


def _column_or_path(name: str, names: Sequence[str]) -> str | None:
    """A path's first steps may be missing from a row, since nested questions are flattened on their way."""
    if column := name if name in names else _first_of([name], names):
        return column
    head, *rest = steps_of(name) or [""]
    if rest and head in names:
        return name
    return _column_or_path(".".join(rest), names) if rest else None


def _numbered_role(name: str) -> tuple[str | None, str]:
    """The role of a name such as "answer_start 2" once its ordinal is taken out, and that ordinal."""
    if not (ordinal := _ORDINAL.search(name)):
        return None, ""
    return role_named(_QUALIFIER.sub("", _ORDINAL.sub("", name, count=1))), ordinal[0].lower()


def _further_answers(names: Sequence[str]) -> list[tuple[str, str | None, str | None]]:
    numbered = {name: _numbered_role(name) for name in names}
    columns = {kind: name for name, kind in numbered.items()}
    return [
        (name, columns.get(("answer_start", ordinal)), columns.get(("answer_end", ordinal)))
        for name, (role, ordinal) in numbered.items()
        if role == "answer"
    ]


def _first_of(candidates: Iterable[str], names: Sequence[str]) -> str | None:
    by_simple_name = {simplified(name): name for name in reversed(names)}
    return next((by_simple_name[key] for key in map(simplified, candidates) if key in by_simple_name), None)


def _listed(names: Sequence[str], most: int = 25) -> str:
    shown = ", ".join(quoted(name, 40) for name in names[:most]) or "none"
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
