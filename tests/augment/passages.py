"""Passages for the augmenter's tests, written for them, and ways to put them in tables and files."""

import hashlib
import io
import json
import random
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rich.console import Console

from augment.commands.generate import generate
from augment.copying.copier import AugmentOptions, Copier
from augment.copying.pool import gather_pool
from augment.corpus.schema import SCHEMA, passage_id
from augment.writing import CorpusFolder

HARBOUR = (
    "The old harbour was a busy place in the early years, and large ships often arrived with timber, salt "
    "and grain. Local merchants quickly built an enormous warehouse beside the river, because they did not "
    "trust the weather. In 1887 a violent storm destroyed the wooden pier, so the council asked Maria Olsen "
    "to design a stronger one. Her plan required twelve stone arches and a small tower, and the workers "
    "finished the difficult job before the following winter. Many visitors still admire the beautiful "
    "structure today."
)
HARBOUR_QUESTIONS = {
    "Who designed the new pier?": ["Maria Olsen"],
    "When did the storm come?": ["1887", "In 1887"],
    "Which painter lived nearby?": [],
}
GERMAN = (
    "Der alte Hafen war in den ersten Jahren ein belebter Ort, und die großen Schiffe kamen oft mit Holz "
    "und Salz. Man baute bald ein riesiges Lager am Fluss, weil man dem Wetter nicht traute. Im Jahr 1887 "
    "hat ein Sturm die hölzerne Brücke zerstört, also bat der Rat die junge Maria Olsen um einen neuen "
    "Plan, der fast alle überzeugte."
)
CHINESE = (
    "老港口在早年非常繁忙，大船经常运来木材和盐。1887年一场风暴摧毁了木码头，"
    "所以议会请玛丽亚设计一座更坚固的码头，工人们不久就完成了工作。"
)


def question_row(name, context, question, spans):
    answers = {"text": [context[start:end] for start, end in spans], "answer_start": [s for s, _ in spans]}
    return {"id": name, "title": "", "context": context, "question": question, "answers": answers}


def spans_of(context, answers):
    return [(context.index(answer), context.index(answer) + len(answer)) for answer in answers]


def passage_rows(context, questions, prefix="q"):
    """Rows for {question: answer texts}; each answer is the first occurrence of its text."""
    return [
        question_row(f"{prefix}{number}", context, question, spans_of(context, answers))
        for number, (question, answers) in enumerate(questions.items())
    ]


def as_table(rows):
    rest = {"labelled": True, "aliases": [], "domain": "test", "op": "original", "meta": "{}"}
    named = [
        {**row, **rest, "source_id": row["id"], "passage_id": passage_id(row["context"])} for row in rows
    ]
    return pa.Table.from_pylist(named, schema=SCHEMA)


def copies_of(context, questions, **options):
    return Copier(AugmentOptions(**options)).copies(as_table(passage_rows(context, questions)))


def made(context, questions, op, others=(), terms=None, changes=None, n_aug=20, **options):
    table = as_table(passage_rows(context, questions))
    table = table.from_pylist([row | (changes or {}) for row in table.to_pylist()], SCHEMA)
    options = AugmentOptions(n_aug=n_aug, ops=[op], **options)
    pool = gather_pool(options, [table, *(as_table(passage_rows(other, {"Why?": []})) for other in others)])
    augmenter = Copier(options, terms, pool=pool)
    return augmenter.augment(table, originals=False)[0].to_pylist()


def answer(row):
    return row["answers"]["text"][0]


def changes(context, copies):
    """Every (old text, new text) among the copies' edits."""
    return {
        (context[edit.start : edit.end].strip(), edit.text.strip()) for copy in copies for edit in copy.edits
    }


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_dataset(path, passages=12):
    """Write different passages, each the harbour's sentences in another order, with its questions."""
    rows, sentences = [], HARBOUR.removesuffix(".").split(". ")
    for number in range(passages):
        shuffled = random.Random(number).sample(sentences, len(sentences))
        rows += passage_rows(f"Page {number}. {'. '.join(shuffled)}.", HARBOUR_QUESTIONS, f"p{number}q")
    return write_rows(path, rows)


def read_rows(corpus):
    return pq.read_table(Path(corpus, "data")).to_pylist()


def broken_spans(rows):
    return [
        row["id"]
        for row in rows
        for text, start in zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
        if row["context"][start : start + len(text)] != text
    ]


def file_hashes(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files
    }


def summary_of(result):
    console = Console(file=io.StringIO(), width=1000)
    console.print(result)
    return console.file.getvalue()


# Settings under which `write_dataset`'s passages make a shard for every two.
SMALL_SHARDS = {"BLOCK_WORK": 1, "SHARD_WORK": 22_000}
# The same, for a script that a test starts.
USE_SMALL_SHARDS = f"from augment.parallel import tasks; vars(tasks).update({SMALL_SHARDS})"


def use_small_shards(monkeypatch):
    for name, value in SMALL_SHARDS.items():
        monkeypatch.setattr(f"augment.parallel.tasks.{name}", value)


def after_two_shards(monkeypatch, action):
    """Call `action` once, when a run has saved its second shard."""
    add, waiting = CorpusFolder.add, [action]

    def add_then_act(folder, *shard):
        add(folder, *shard)
        if len(folder.shards) == 2 and waiting:
            waiting.pop()()

    monkeypatch.setattr(CorpusFolder, "add", add_then_act)


def leave_unfinished(data, out):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        after_two_shards(patch, sys.exit)
        generate(data, out, workers=1)
