"""The one record type that every format is read into, and the ways in which reading can fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias


class Answer(NamedTuple):
    """An answer as the input gives it, unchecked. Some formats give no offset, and some no text."""

    text: str | None
    start: int | None
    end: int | None = None
    # A broken answer carries the reason, so that its question's other answers can still be read.
    fault: str = ""


# This stands for an annotator's verdict that the passage does not answer the question.
NO_ANSWER = Answer(None, None)
# This stands for an empty cell, which may mean that there is no answer or that nobody has looked yet.
BLANK = Answer("", None)


class Located(NamedTuple):
    """An answer as its passage has it, and the repair that it took to find it there."""

    text: str
    start: int
    repair: str = ""


class Lineage(NamedTuple):
    """What a row that comes from a corpus already knows about itself."""

    source_id: str
    passage_id: str
    op: str


@dataclass(slots=True)
class Record:
    """One question, in a form that no longer depends on its file's format."""

    place: str
    id: str  # empty where the input has none
    title: str
    context: str
    question: str
    answers: list[Answer] | None  # None where the record has no field for them
    unanswerable: bool | None  # None where the record does not say
    labelled: bool | None  # None where only the rest of the file can tell
    aliases: list[str]
    meta: str
    lineage: Lineage | None  # only for a row of a corpus, which is taken as it is
    domain: str = ""  # empty where the row has the domain of its file
    annotators: int = 0  # how many people's verdicts `answers` pools, where the format tells
    counts_utf16: bool = False  # whether the tool that wrote it counts offsets as JavaScript does
    retrieved: bool = False  # whether the passage is one of several that a retriever found


@dataclass(slots=True)
class Checked:
    """A question that has passed the checks."""

    record: Record
    answers: list[Answer]  # each with a text and a start that are right
    labelled: bool
    # Each repaired answer's place in the file, and the answer as it was given and as it was found.
    repairs: Sequence[tuple[str, Answer, Located]] = ()


def at(record: Record) -> str:
    """The record's place as part of a sentence. The only record of a JSON document has none."""
    return f" at {record.place}" if record.place else ""


class Problem(NamedTuple):
    """A record that cannot be used: where it is, why, and what it holds."""

    place: str
    id: str
    reason: str
    record: Any


def pack(result: Record | Problem) -> tuple[Any, ...]:
    """Turn a record into plain tuples, which are several times quicker to pickle than classes are."""
    if isinstance(result, Problem):
        return result
    return (
        result.place,
        result.id,
        result.title,
        result.context,
        result.question,
        result.answers and [answer[:] for answer in result.answers],
        result.unanswerable,
        result.labelled,
        result.aliases,
        result.meta,
        result.lineage and result.lineage[:],
        result.domain,
        result.annotators,
        result.counts_utf16,
        result.retrieved,
    )


def unpack(packed: tuple[Any, ...]) -> Record | Problem:
    if isinstance(packed, Problem):
        return packed
    record = Record(*packed)
    record.answers = record.answers and list(map(Answer._make, record.answers))
    record.lineage = record.lineage and Lineage._make(record.lineage)
    return record


# What a container gives: a place such as "line 3" with the value found there, or a problem.
Item: TypeAlias = tuple[str, Any] | Problem


class BadRecordError(Exception):
    """One record cannot be used; the rest of its file may be sound."""


class UnreadableFileError(Exception):
    """The file cannot be read at all. The message gives the remedy; the catcher adds the file's name."""


class BrokenFileError(UnreadableFileError):
    """The file is cut off or damaged, so nothing past this point can be read."""


class NotADatasetError(UnreadableFileError):
    """The file shows no sign of questions or passages, so in a folder it is passed over."""
