"""What `stress` found, as a table and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.console import Group
from rich.jupyter import JupyterMixin

from trainer.display import plain, table
from trainer.scoring.coverage import Setting
from trainer.scoring.intervals import Estimate
from trainer.scoring.scores import Scores

_COUNTED_TWICE = "In the last table, a question with wrong passages counts twice: with its own, and without."


@dataclass(frozen=True, eq=False)
class Change:
    """The scores on one operation's copies, and the F1 on each copy's original."""

    description: str
    copies: Scores
    original_f1: np.ndarray
    difference: Estimate

    def to_dict(self) -> dict[str, Any]:
        figures = {"original_f1": float(self.original_f1.mean()), "f1": self.copies.f1}
        return figures | {"difference": self.difference._asdict()}


@dataclass(frozen=True, eq=False)
class Robustness(JupyterMixin):
    """Every figure is in percent. `sampled` of the data's `total` questions were used."""

    sampled: int
    total: int
    threshold: float | None
    # Whether `f1` and `operations` are those of a reader that may not abstain.
    made_to_answer: bool
    f1: Estimate
    operations: dict[str, Change]
    # The operations that gave no figure, each with the reason.
    skipped: dict[str, str]
    # The search score and its two parts, as "score", "f1" and "silent". Empty where there were no lists.
    search: dict[str, Estimate]
    # How often the reader answers where there is no answer, by the kind of case.
    false_answers: dict[str, Estimate]
    precision: list[Setting]
    notes: tuple[str, ...] = ()

    @property
    def conditions(self) -> str:
        """What the figures rest on."""
        part = f"A sample of {self.sampled:,} of the" if self.sampled < self.total else "All"
        rule = "--no-answer never" if self.threshold is None else f"--no-answer {self.threshold:.3g}"
        how = (
            f"For F1 on originals and copies the reader is made to answer; the rest is at {rule}."
            if self.made_to_answer
            else f"The data has unanswerable questions, so every figure is at {rule}."
        )
        return f"{part} {self.total:,} questions. {how}"

    @property
    def abstaining(self) -> dict[str, Estimate]:
        """The figures on giving no answer, by the names that a table shows."""
        names = {"score": "search score", "f1": "F1 among wrong passages"}
        search = {name: self.search[key] for key, name in names.items() if self.search}
        return search | {f"false answers: {kind}": each for kind, each in self.false_answers.items()}

    @property
    def skipped_lines(self) -> list[str]:
        return [
            f"Skipped {', '.join(op for op, its in self.skipped.items() if its == reason)}: {reason}."
            for reason in dict.fromkeys(self.skipped.values())
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "sampled": self.sampled,
            "total": self.total,
            "threshold": self.threshold,
            "made_to_answer": self.made_to_answer,
            "f1": self.f1._asdict(),
            "operations": {op: change.to_dict() for op, change in self.operations.items()},
            "skipped": self.skipped,
            "search": {name: each._asdict() for name, each in self.search.items()},
            "false_answers": {kind: each._asdict() for kind, each in self.false_answers.items()},
            "precision": [
                each._asdict() | {"precision": each.precision._asdict()} for each in self.precision
            ],
            "notes": list(self.notes),
        }

    def __rich__(self) -> Group:
        changes = [
            (
                op,
                f"{each.copies.count:,}",
                f"{each.original_f1.mean():.1f}",
                f"{each.copies.f1:.1f}",
                f"{each.difference:+.1f}",
            )
            for op, each in self.operations.items()
        ]
        figures = {"F1 on the originals": self.f1} | self.abstaining
        overall = [(name, f"{each.questions:,}", f"{each:.1f}") for name, each in figures.items()]
        settings = [(each.label, f"{each.coverage:.1f}", f"{each.precision:.1f}") for each in self.precision]
        tables: list[tuple[Sequence[str], Sequence[Sequence[str]]]] = [
            (("", "questions", "%"), overall),
            (("operation", "questions", "F1 before", "F1 after", "change"), changes),
            (("--no-answer", "% answered", "% of those right"), settings),
        ]
        parts = [part for header, rows in tables if rows for part in (table(header, rows), plain(""))]
        lines = (f"{self.conditions} Brackets hold 95% intervals.", *self.skipped_lines, *self.notes)
        return Group(*parts, *map(plain, [*lines, _COUNTED_TWICE] if self.search else lines))
