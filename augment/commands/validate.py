"""`qa-aug validate`: read and check the data, and write nothing."""

from dataclasses import dataclass
from typing import Any

from rich.console import Group, RenderableType
from rich.jupyter import JupyterMixin

from augment.base.errors import AugmentError
from augment.base.terminal import plain
from augment.reading import Data, InvalidDataError, ReadOptions, ReadReport, open_source
from augment.reading.options import DEFAULT_OPTIONS

SHOWN_PROBLEMS = 20


@dataclass(frozen=True)
class Validation(JupyterMixin):
    """`ok` says whether the other commands would take this data, with these options.

    `error` is set where an input could not be read at all, and `report` is then empty.
    """

    ok: bool
    report: ReadReport
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        manifest = self.report.to_manifest()
        return {
            "ok": self.ok,
            "error": self.error,
            **manifest.pop("reading"),
            **manifest,
            "problems": [rejection.to_dict() for rejection in self.report.rejections],
            "notes": self.report.notes,
        }

    def __rich__(self) -> RenderableType:
        if self.error:
            return Group(*map(plain, self.error.splitlines()), plain("The data cannot be read.", "bold red"))
        if self.ok:
            verdict = plain("The data is ready to use.", "bold green")
        elif self.report.questions:
            verdict = plain("Correct these records, or add --skip-invalid to go on without them.", "bold red")
        else:
            verdict = plain("Correct these records: no question is left without them.", "bold red")
        return Group(self.report.summary(SHOWN_PROBLEMS), verdict)


def validate(data: Data, *, read: ReadOptions = DEFAULT_OPTIONS) -> Validation:
    """Count the questions, repairs and problems in `data`. Bad data is a result here, not an exception.

    Unlike the other commands, it takes a folder that holds several splits.

    >>> result = validate("questions.csv")
    >>> result.ok, result.to_dict()["problems"]
    """
    try:
        with open_source(data, read, every_split=True) as source:
            return Validation(True, source.report)
    except InvalidDataError as error:
        return Validation(False, error.report)
    except AugmentError as error:
        return Validation(False, ReadReport(), str(error))
