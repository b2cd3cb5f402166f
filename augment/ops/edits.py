"""What an operation can ask for. Every offset is one of the original passage, and every index too."""

from collections.abc import Sequence
from dataclasses import dataclass


class Edit:
    """Any one of the edits below."""


@dataclass(frozen=True)
class Replace(Edit):
    """`text` takes the place of `passage.text[start:end]`. An empty range inserts; an empty text deletes.

    It may not reach into an answer, unless `answers_follow`: then it may be a whole answer or a part of one,
    and the answer changes with it. What is inserted at one place comes in the order of the edits.
    """

    start: int
    end: int
    text: str
    answers_follow: bool = False


@dataclass(frozen=True)
class Move(Edit):
    """`passage.text[start:end]` goes to the offset `to`, with its answers. No other edit may lie inside."""

    start: int
    end: int
    to: int


@dataclass(frozen=True)
class EditQuestion(Edit):
    """Change `passage.questions[index]`. What is None stays, but for aliases of an answer that changed."""

    index: int
    text: str | None = None
    answers: Sequence[tuple[int, int]] | None = None
    aliases: Sequence[str] | None = None


@dataclass(frozen=True)
class DropQuestion(Edit):
    """Leave `passage.questions[index]` out of this copy. Its answers are then text like any other."""

    index: int


@dataclass(frozen=True)
class AddQuestion(Edit):
    """A new question, with the (start, end) of each answer. With none, it is unanswerable."""

    text: str
    answers: Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Borrow(Edit):
    """Says that the other edits hold something of this passage. A user's function is traced instead."""

    passage_id: str
