"""Read a command's inputs into questions, and keep its output off them."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa

from trainer.data.plugin import plugin
from trainer.data.questions import Question, Questions
from trainer.display import show
from trainer.errors import TrainerError
from trainer.files import AnyPath

# A path, URL or NAME=PATH; rows in memory, such as a table or a data frame; or a list of any of these.
Data: TypeAlias = Any
# `augment.ReadOptions`, which this package only passes on.
ReadOptions: TypeAlias = Any


@dataclass
class Loader:
    """Reads all the inputs of one command by the same options, and remembers the files behind them.

    With `progress`, it shows what reading repaired or left out.
    """

    read: ReadOptions | None = None
    progress: bool = False
    files: list[Path] = field(default_factory=list)

    def questions(self, data: Data) -> Questions:
        opened: list[Questions] = []
        # Inputs are read together, so that their ids and domains come out distinct.
        for is_loaded, group in groupby(_parts(data), lambda part: isinstance(part, Questions)):
            parts = list(group)
            opened += parts if is_loaded else [Questions.spool(self._read(parts))]
        if not any(map(len, opened)):
            raise TrainerError("The data holds no questions. Give a corpus or a file with at least one.")
        return reduce(Questions.__add__, opened)

    def labelled(self, data: Data, purpose: str) -> Questions:
        questions = self.questions(data)
        if not len(questions.labelled):
            names = ", ".join(questions.domains)
            raise TrainerError(f"The data for {purpose} ({names}) has no answers. Give labelled questions.")
        return questions.labelled

    def held_out(self, data: Data, purpose: str) -> Questions:
        """Labelled questions to judge a model by. Agreeing with another model's labels proves nothing."""
        questions = self.labelled(data, purpose)
        if questions.index["model_labelled"].all():
            raise TrainerError(
                f"The data for {purpose} ({', '.join(questions.domains)}) is all model-labelled. "
                "Give questions with answers that you trust."
            )
        return questions[~questions.index["model_labelled"]]

    def passages(self, data: Data) -> pa.Table:
        """Text without questions, as a table with at least a `context` column."""
        if isinstance(data, pa.Table) and "context" in data.column_names:
            return data
        with plugin() as reader:
            options = (self.read or reader.ReadOptions()).for_passages
            with reader.open_source(data, options, bare_passages=True) as source:
                self._note(source.report)
                return reader.passages_of(source)

    def refuse_to_replace(self, out: AnyPath) -> None:
        """Refuse an output that is one of the inputs read so far, holds one, or is a part of a corpus."""
        with plugin() as reader:
            target = reader.local_path(out)
            if target and any(file.is_relative_to(target) for file in self.files):
                raise TrainerError(
                    f"{out} is an input or holds one, which is never replaced. Choose another name."
                )
            reader.refuse_inside_corpus(out)

    def _read(self, parts: list[Any]) -> Iterator[Question]:
        with plugin() as reader, reader.open_source(parts, self.read or reader.ReadOptions()) as source:
            self._note(source.report)
            for table in source.batches():
                yield from _questions(table.to_pylist())

    def _note(self, report: Any) -> None:
        self.files += report.local_paths
        if self.progress and report.has_findings:
            show(report)


def load(data: Data) -> Questions:
    """Read `data` with the usual options."""
    return Loader().questions(data)


def _parts(data: Data) -> list[Any]:
    is_list_of_inputs = isinstance(data, list | tuple) and not (data and isinstance(data[0], dict))
    return list(data) if is_list_of_inputs else [data]


def _questions(rows: Iterable[dict[str, Any]]) -> Iterator[Question]:
    for row in rows:
        answers = row.pop("answers")
        pairs = zip(answers["text"], answers["answer_start"], strict=True)
        row["domain"] = sys.intern(row["domain"])
        yield Question(**row, spans=[(start, start + len(text)) for text, start in pairs])
