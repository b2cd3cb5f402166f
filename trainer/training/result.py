"""What a finished run tells its user, in the terminal and on the model card."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Group
from rich.jupyter import JupyterMixin

from trainer.display import markdown_table, plain, table
from trainer.model.folder import METRICS_FILE, TRAINING_FILE, read_record
from trainer.training.summary import Record, notes, score_tables

_CARD_HEAD = """\
---
library_name: {library}
pipeline_tag: question-answering
---

# Extractive question-answering model
"""


@dataclass(frozen=True)
class TrainResult(JupyterMixin):
    """A model folder. `record` is its training.json.

    `f1` and `em` are on the test questions where `adapt` had any, and otherwise on validation.
    """

    path: Path
    record: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "TrainResult":
        return cls(path, read_record(path / TRAINING_FILE))

    @property
    def f1(self) -> float:
        return self._scores["f1"]

    @property
    def em(self) -> float:
        return self._scores["em"]

    @property
    def log(self) -> list[dict[str, Any]]:
        """The losses and validations of a single run. `adapt` and `average` keep none."""
        path = self.path / METRICS_FILE
        return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []

    def to_dict(self) -> dict[str, Any]:
        internal = ("files", "fingerprint", "selection_keys", "training_keys")
        return {key: value for key, value in self.record.items() if key not in internal}

    def __rich__(self) -> Group:
        tables = [part for each in score_tables(self.record) for part in (table(*each), "")]
        return Group(*tables, *map(plain, [*notes(self.record), f"Saved in {self.path}."]))

    @property
    def _scores(self) -> Record:
        if self.record["stage"] == "adapt":
            return self.record["models"]["adapt"]
        return self.record["validation"] or {"f1": float("nan"), "em": float("nan")}


def model_card(record: Record) -> str:
    sections = [
        _CARD_HEAD.format(library="onnx" if record["stage"] == "export" else "transformers"),
        f"Made by `qa-train {record['stage']}` {record['version']}. `trainer.Reader` answers with it, using "
        "the settings in `reader.json`.\n",
        "## Results\n",
        *(markdown_table(*each) for each in score_tables(record)),
        markdown_table(["notes"], [[note] for note in notes(record)]),
    ]
    if "train" in record:
        rows = [(name, f"{count:,}") for name, count in record["train"].items()]
        options = [(name, str(value)) for name, value in record["options"].items()]
        sections += ["## Training data\n", markdown_table(("domain", "rows"), rows)]
        sections += ["## Options\n", markdown_table(("option", "value"), options)]
    return "\n".join(sections)
