"""Read corpora, Parquet files and Arrow tables into questions, checking every label on the way."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from trainer.data.corpus import MANIFEST, is_corpus, parquet_files, passage_id
from trainer.data.questions import ORIGINAL, Question, Questions
from trainer.errors import TrainerError

Part: TypeAlias = str | os.PathLike[str] | pa.Table | Questions
Data: TypeAlias = Part | Sequence[Part]

_REQUIRED = ("id", "context", "question", "answers")
_USED = (*_REQUIRED, "aliases", "labelled", "domain", "source_id", "passage_id", "title", "op", "meta")
_BATCH_ROWS = 512
_REMEDY = "`qa-aug convert` makes a checked corpus from it."


def load(data: Data) -> Questions:
    """Open a corpus, a Parquet file, a folder of them or an Arrow table, or a list of any of these."""
    opened = [part if isinstance(part, Questions) else Questions.spool(_read(part)) for part in _parts(data)]
    if not any(map(len, opened)):
        raise TrainerError("The data holds no questions. Give a corpus or a file with at least one.")
    return reduce(Questions.__add__, opened)


def load_labelled(data: Data, purpose: str) -> Questions:
    questions = load(data)
    if not len(questions.labelled):
        names = ", ".join(questions.domains)
        raise TrainerError(f"The data for {purpose} ({names}) has no answers. Give labelled questions.")
    return questions.labelled


def load_held_out(data: Data, purpose: str) -> Questions:
    """Labelled questions to judge a model by. Agreeing with another model's labels proves nothing."""
    questions = load_labelled(data, purpose)
    if questions.index["model_labelled"].all():
        raise TrainerError(
            f"The data for {purpose} ({', '.join(questions.domains)}) is all model-labelled. "
            "Give questions with answers that you trust."
        )
    return questions[~questions.index["model_labelled"]]


def files_behind(data: Data) -> list[Path]:
    """The files that `load` reads, as resolved paths; a corpus counts as its manifest and its data folder."""
    paths = [Path(part).resolve() for part in _parts(data) if isinstance(part, str | os.PathLike)]
    return [
        file
        for path in paths
        for file in ([path / MANIFEST, path / "data"] if is_corpus(path) else parquet_files(path))
    ]


def _parts(data: Data) -> list[Part]:
    return [data] if isinstance(data, str | os.PathLike | pa.Table | Questions) else list(data)


def _read(part: str | os.PathLike[str] | pa.Table) -> Iterator[Question]:
    if isinstance(part, pa.Table):
        yield from _questions(part.to_batches(_BATCH_ROWS), "the table", "data")
        return
    for path in parquet_files(Path(part)):
        try:
            with pq.ParquetFile(path) as file:
                columns = [name for name in _USED if name in file.schema_arrow.names]
                batches = file.iter_batches(_BATCH_ROWS, columns=columns)
                yield from _questions(batches, str(path), path.name.partition(".")[0])
        except pa.ArrowInvalid as error:
            raise TrainerError(
                f"{path} is not a whole Parquet file ({error}). Read other formats with `augment.read_table`."
            ) from None


def _questions(batches: Iterable[pa.RecordBatch], origin: str, domain: str) -> Iterator[Question]:
    for batch in batches:
        if missing := [name for name in _REQUIRED if name not in batch.schema.names]:
            raise TrainerError(f"{origin} has no column {missing[0]!r}. {_REMEDY}")
        for row in batch.select([name for name in _USED if name in batch.schema.names]).to_pylist():
            try:
                yield _question(row, domain)
            except ValueError as error:
                raise TrainerError(f"{origin}, question {row['id']!r}: {error}. {_REMEDY}") from None


def _question(row: dict[str, Any], domain: str) -> Question:
    context, question, answers = row["context"], row["question"], row["answers"]
    if not (isinstance(context, str) and isinstance(question, str)):
        raise ValueError("its context or question is not text")
    return Question(
        id=str(row["id"]),
        context=context,
        question=question,
        spans=[] if answers is None else _spans(context, answers),
        aliases=row.get("aliases") or [],
        labelled=answers is not None and row.get("labelled") is not False,
        domain=sys.intern(str(row.get("domain") or domain)),
        source_id=row.get("source_id") or str(row["id"]),
        passage_id=row.get("passage_id") or passage_id(context),
        title=_text(row.get("title"), ""),
        op=_text(row.get("op"), ORIGINAL),
        # In another tool's Parquet, a column of this name may hold anything.
        meta=_text(row.get("meta"), "{}") if "source_id" in row else "{}",
    )


def _text(value: object, default: str) -> str:
    return value if value and isinstance(value, str) else default


def _spans(context: str, answers: object) -> list[tuple[int, int]]:
    match answers:
        case {"text": list(texts), "answer_start": list(starts)} if len(texts) == len(starts):
            for text, start in zip(texts, starts, strict=True):
                if not (text and isinstance(start, int) and start >= 0 and context.startswith(text, start)):
                    raise ValueError(f"the answer {text!r} is not at offset {start}")
            return [(start, start + len(text)) for text, start in zip(texts, starts, strict=True)]
    raise ValueError("its answers are not equally long lists `text` and `answer_start`")
