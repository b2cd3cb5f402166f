"""Write questions as a corpus, through the plugin's writer."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from rich.console import Group
from rich.jupyter import JupyterMixin

from trainer.data.plugin import plugin
from trainer.data.questions import Question
from trainer.display import plain, table
from trainer.errors import TrainerError
from trainer.files import AnyPath

# A function like `augment.write_table`, to use in its place.
Write = Callable[..., object]

_ROWS_AT_ONCE = 1024


class NothingToWriteError(TrainerError):
    pass


@dataclass(frozen=True)
class Written(JupyterMixin):
    """A new corpus: its rows by `op`, and those that were left out of it."""

    path: Path
    kept: Counter[str]
    dropped: Counter[str]

    def __rich__(self) -> Group:
        rows = [(op, f"{self.kept[op]:,}", f"{self.dropped[op]:,}") for op in self.kept + self.dropped]
        total = plain(f"Wrote {self.kept.total():,} rows to {self.path}.")
        return Group(table(("op", "kept", "dropped"), rows), total)


def write_questions(
    judged: Iterable[tuple[Question, bool]],
    out: AnyPath,
    write: Write | None,
    options: Mapping[str, Any],
    overwrite: bool,
) -> Written:
    """Write each question that comes with True."""
    result = Written(Path(out), Counter(), Counter())

    def kept() -> Iterator[Question]:
        for question, keep in judged:
            (result.kept if keep else result.dropped)[question.op] += 1
            if keep:
                yield question
        if not result.kept:
            raise NothingToWriteError(
                f"None of {result.dropped.total():,} questions was kept, so nothing was written."
                + " Try a lower --min-f1." * bool(result.dropped)
            )

    def tables(questions: Iterator[Question]) -> Iterator[pa.Table]:
        while block := list(islice(questions, _ROWS_AT_ONCE)):
            yield to_table(block)

    with plugin() as writer:
        (write or writer.write_table)(tables(kept()), out, options=options, overwrite=overwrite)
    return result


def to_table(questions: Iterable[Question]) -> pa.Table:
    """The questions as rows in the corpus format."""
    with plugin() as corpus:
        return pa.Table.from_pylist(list(map(_row, questions)), corpus.SCHEMA)


def _row(question: Question) -> dict[str, Any]:
    row = question._asdict()
    spans = row.pop("spans")
    texts = [question.context[start:end] for start, end in spans]
    return row | {"answers": {"text": texts, "answer_start": [start for start, _ in spans]}}
