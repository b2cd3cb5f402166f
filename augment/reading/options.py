"""What a caller can say about its inputs."""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from augment.base.errors import AugmentError
from augment.base.terminal import quoted
from augment.reading.columns import role_named

Data: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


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
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    skip_invalid: bool = False
    locate_by_question: bool = False

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding=self.encoding or "utf-8")
        except LookupError:
            raise AugmentError(
                f"--encoding {quoted(self.encoding)} is not a text encoding that Python knows. "
                "Usual ones are cp1252 (Excel on Windows), utf-16 and mac-roman."
            ) from None

    @property
    def for_passages(self) -> "ReadOptions":
        """For text that is read beside labelled files: it lacks their other columns."""
        return replace(self, columns={k: v for k, v in self.columns.items() if role_named(k) == "context"})


DEFAULT_OPTIONS = ReadOptions()
