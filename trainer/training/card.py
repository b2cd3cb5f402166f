"""What a finished run tells its user: a summary for the terminal, and a model card."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Group
from rich.table import Table

from trainer.data.leaks import Leaks
from trainer.display import markdown_table, plain, table
from trainer.model.folder import METRICS_FILE, TRAINING_FILE, read_record

CARD_HEAD = """\
---
library_name: transformers
pipeline_tag: question-answering
---

# Extractive question-answering model
"""
_OPTIMISTIC = "These questions chose the checkpoint, so the score is optimistic."


@dataclass(frozen=True)
class TrainResult:
    """`record` is the folder's training.json; `f1` and `em` are the kept checkpoint's on validation."""

    path: Path
    record: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "TrainResult":
        return cls(path, read_record(path / TRAINING_FILE))

    @property
    def f1(self) -> float:
        return self.record["validation"]["f1"]

    @property
    def em(self) -> float:
        return self.record["validation"]["em"]

    @property
    def log(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in (self.path / METRICS_FILE).read_bytes().splitlines()]

    def __rich__(self) -> Group:
        record = self.record
        notes = [_OPTIMISTIC, f"Saved step {record['best_step']} of {record['steps']} in {self.path}."]
        if record["start"] and record["start"]["f1"] > self.f1:
            notes.insert(0, "The starting model scored higher: this training did not help on validation.")
        return Group(validation_table(record), *map(plain, notes))


def model_card(record: Mapping[str, Any]) -> str:
    settings = {"starting model": record["model"], **record["options"]}
    sections = [
        CARD_HEAD,
        f"Made by `qa-train {record['stage']}` {record['version']}: step {record['best_step']} of "
        f"{record['steps']}. `trainer.Reader` answers with it, using the settings in `reader.json`.\n",
        "## Scores\n",
        markdown_table(*_score_table(record)),
        f"{_OPTIMISTIC}\n",
        "## Training data\n",
        markdown_table(("domain", "rows"), [(name, f"{rows:,}") for name, rows in record["train"].items()]),
        f"{Leaks(**record['leaks'])}\n",
        "## Options\n",
        markdown_table(("option", "value"), [(name, str(value)) for name, value in settings.items()]),
    ]
    return "\n".join(sections)


def average_card(record: Mapping[str, Any]) -> str:
    sections = [
        CARD_HEAD,
        f"Made by `qa-train average` {record['version']}. `trainer.Reader` answers with it, using the "
        "settings in `reader.json`.\n",
        markdown_table(["the mean of"], [[name] for name in record["models"]]),
    ]
    if record["validation"]:
        sections += ["## Scores\n", markdown_table(*_score_table(record))]
    return "\n".join(sections)


def validation_table(record: Mapping[str, Any]) -> Table:
    return table(*_score_table(record))


def _score_table(record: Mapping[str, Any]) -> tuple[list[str], list[list[str]]]:
    columns = {" before": _parts(record["start"])} if record.get("start") else {}
    columns[""] = _parts(record["validation"])
    header = ["validation", "questions", *(metric + when for when in columns for metric in ("F1", "EM"))]
    rows = []
    for number, (name, part) in enumerate(columns[""]):
        figures = [f"{parts[number][1][metric]:.2f}" for parts in columns.values() for metric in ("f1", "em")]
        rows.append([name, f"{part['count']:,}", *figures])
    return header, rows


def _parts(scores: Mapping[str, Any]) -> list[tuple[str, Mapping[str, Any]]]:
    kinds = [(kind, scores[kind]) for kind in ("answerable", "unanswerable") if kind in scores]
    return [*scores["by_domain"].items(), *kinds, ("all", scores)]
