"""What reading found: the inputs, their counts, and every repair and rejection."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from rich.console import Group, RenderableType
from rich.jupyter import JupyterMixin
from rich.table import Table

from augment.base.errors import AugmentError
from augment.base.terminal import counted, plain, printable, quoted
from augment.reading.inputs import Input
from augment.reading.records import Problem
from augment.reading.spool import Spool

SHOWN_PROBLEMS = 5


@dataclass
class InputFile:
    path: str
    domain: str
    format: str
    sha256: str
    bytes: int
    questions: int = 0
    unanswerable: int = 0
    unlabelled: int = 0
    repaired: int = 0
    rejected: int = 0


class Repair(NamedTuple):
    file: str
    place: str
    id: str
    kind: str
    given_text: str | None
    given_start: int | None
    text: str
    answer_start: int


class RenamedId(NamedTuple):
    file: str
    given_id: str
    id: str


class Rejection(NamedTuple):
    file: str
    problem: Problem

    def to_dict(self) -> dict[str, str]:
        place, question_id, reason, _ = self.problem
        return {"file": self.file, "place": place, "id": question_id, "reason": reason}

    def __str__(self) -> str:
        place, question_id, reason, _ = self.problem
        where = filter(None, (self.file, place, f"id {quoted(question_id)}" if question_id else ""))
        return printable(f"{', '.join(where)}: {reason}")


@dataclass
class ReadReport(JupyterMixin):
    inputs: list[InputFile] = field(default_factory=list)
    sources: list[Input] = field(default_factory=list)
    passages: int = 0
    characters: int = 0  # the total length of the distinct passages
    made_ids: int = 0
    repair_counts: Counter[str] = field(default_factory=Counter)
    repairs: Spool[Repair] = field(default_factory=Spool)
    renamed_ids: Spool[RenamedId] = field(default_factory=Spool)
    rejections: Spool[Rejection] = field(default_factory=Spool)
    # What else the user should know, such as files that were passed over. The manifest leaves these out.
    notes: list[str] = field(default_factory=list)

    @property
    def local_paths(self) -> list[Path]:
        """The files on this machine that were read, which no output may replace."""
        return [path for source in self.sources for file in source.files if (path := file.local_path)]

    @property
    def questions(self) -> int:
        return sum(file.questions for file in self.inputs)

    @property
    def rejected_count(self) -> int:
        return len(self.rejections)

    @property
    def has_findings(self) -> bool:
        """Whether anything was repaired, renamed, left out or noted."""
        return bool(self.repairs or self.renamed_ids or self.rejections or self.notes)

    def to_manifest(self) -> dict[str, Any]:
        return {
            "inputs": [asdict(file) for file in self.inputs],
            "reading": {
                "questions": self.questions,
                "passages": self.passages,
                "unanswerable": sum(file.unanswerable for file in self.inputs),
                "unlabelled": sum(file.unlabelled for file in self.inputs),
                "repaired": sum(file.repaired for file in self.inputs),
                "rejected": self.rejected_count,
                "made_ids": self.made_ids,
                "repair_counts": dict(self.repair_counts),
            },
            "repairs": [repair._asdict() for repair in self.repairs],
            "renamed_ids": [renamed._asdict() for renamed in self.renamed_ids],
        }

    def write_rejected(self, file: IO[bytes]) -> None:
        """One JSON line for each record that was left out: where it was, why, and the record itself."""
        for rejection in self.rejections:
            entry = rejection.to_dict() | {"record": json.loads(rejection.problem.record)}
            # A rejected record may hold half of a UTF-16 pair, which only a JSON escape can spell.
            file.write(json.dumps(entry, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")

    def first_rejections(self, most: int = SHOWN_PROBLEMS) -> list[str]:
        lines = [f"  {rejection}" for rejection in islice(self.rejections, most)]
        return [*lines, f"  and {self.rejected_count - most:,} more"] if self.rejected_count > most else lines

    def __rich__(self) -> RenderableType:
        return self.summary(SHOWN_PROBLEMS)

    def summary(self, problems: int) -> RenderableType:
        lines = [f"Read {counted(self.questions, 'question')} on {counted(self.passages, 'passage')}."]
        for kind, count in self.repair_counts.most_common():
            example = next(repair for repair in self.repairs if repair.kind == kind)
            where = ", ".join(filter(None, (example.place, f"id {quoted(example.id)}")))
            lines.append(f"Repaired {counted(count, 'answer')}: {kind} (first: {where}).")
        if renamed := next(iter(self.renamed_ids), None):
            lines.append(
                f"Renamed {counted(len(self.renamed_ids), 'repeated id')} "
                f"(first: {quoted(renamed.given_id)} to {quoted(renamed.id)})."
            )
        if self.made_ids:
            lines.append(f"Made ids for {counted(self.made_ids, 'question')} that had none.")
        if unlabelled := sum(file.unlabelled for file in self.inputs):
            lines.append(f"Unlabelled: {counted(unlabelled, 'question')}, kept but not trained on or scored.")
        if self.rejections:
            lines += [
                f"Cannot use {counted(self.rejected_count, 'record')}:",
                *self.first_rejections(problems),
            ]
        return Group(self._inputs_table(), *map(plain, lines + self.notes))

    def _inputs_table(self) -> Table:
        counts = ("questions", "unanswerable", "repaired", "rejected")
        table = Table(box=None, pad_edge=False)
        table.add_column("input", overflow="fold")
        table.add_column("format")
        for name in counts:
            table.add_column(name, justify="right", no_wrap=True)
        # A corpus or a sharded dataset takes one line, not one for each part.
        parts: dict[tuple[str, str], list[InputFile]] = {}
        for file in self.inputs:
            parts.setdefault((file.domain, file.format), []).append(file)
        for (domain, file_format), files in parts.items():
            totals = (f"{sum(getattr(file, name) for file in files):,}" for name in counts)
            table.add_row(plain(domain), file_format, *totals)
        return table


class InvalidDataError(AugmentError):
    """Some records cannot be used. `report` lists them all."""

    def __init__(self, report: ReadReport, remedy: str) -> None:
        heading = f"{counted(report.rejected_count, 'record')} cannot be used:"
        super().__init__("\n".join([heading, *report.first_rejections(), remedy]))
        self.report = report
