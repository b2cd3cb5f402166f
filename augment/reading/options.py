"""What a caller can say about its inputs."""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

from augment.base.errors import AugmentError
from augment.base.terminal import quoted
from augment.reading.columns import Columns, role_named


class Frame(Protocol):
    """An Arrow table, a polars or pandas frame or a Hugging Face `Dataset`, named without importing any."""

    @property
    def shape(self) -> tuple[int, ...]: ...


# Rows in memory: a frame, a list of dicts, or a dict of columns.
InMemory: TypeAlias = Frame | Sequence[Mapping[str, Any]] | Mapping[str, Any]
Data: TypeAlias = str | os.PathLike[str] | InMemory | Sequence[str | os.PathLike[str] | InMemory]

BLANK_ANSWERS = ("unanswerable", "unlabelled")
OFFSETS = ("characters", "characters-inclusive", "utf16", "words", "words-inclusive")


@dataclass(frozen=True)
class ReadOptions:
    """How to read the inputs.

    Attributes:
        columns: The column that plays each role, as in `{"context": "review"}`. An empty name says that
            no column does.
        encoding: The encoding of text files, where it is not UTF-8.
        skip_invalid: Leave out the records that cannot be used, instead of refusing the input.
        locate_by_question: Where an answer has no offset and occurs more than once, take the occurrence
            whose surroundings share the most with the question.
        blank_answers: Whether a question with a blank answer is "unanswerable" or "unlabelled". By default
            it is unanswerable where its file has answers.
        offsets: What the start and end of an answer count, where its text is not given: one of `OFFSETS`.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    skip_invalid: bool = False
    locate_by_question: bool = False
    blank_answers: str | None = None
    offsets: str | None = None

    def __post_init__(self) -> None:
        for option, value, choices in (
            ("--blank-answers", self.blank_answers, BLANK_ANSWERS),
            ("--offsets", self.offsets, OFFSETS),
        ):
            if value is not None and value not in choices:
                raise AugmentError(f"{option} is {quoted(value)}. Choose one of {', '.join(choices)}.")
        try:
            io.TextIOWrapper(io.BytesIO(), encoding=self.encoding or "utf-8")
        except LookupError:
            raise AugmentError(
                f"--encoding {quoted(self.encoding)} is not a text encoding that Python knows. "
                "Usual ones are cp1252 (Excel on Windows), utf-16 and mac-roman."
            ) from None

    @property
    def column_finder(self) -> Columns:
        return _column_finder(tuple(self.columns.items()))

    @property
    def for_passages(self) -> "ReadOptions":
        """For text that is read beside labelled files: it lacks their other columns."""
        return replace(self, columns={k: v for k, v in self.columns.items() if role_named(k) == "context"})


@lru_cache(maxsize=8)
def _column_finder(given: tuple[tuple[str, str], ...]) -> Columns:
    """Kept from one reading to the next, since matching a header takes longer than a few rows do."""
    return Columns(dict(given))


DEFAULT_OPTIONS = ReadOptions()
