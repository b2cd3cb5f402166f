"""Small model-written inputs, and short ways to save and read them."""

import csv
import json

import pytest

from augment.base.errors import AugmentError
from augment.reading import ReadOptions, read_table

FERRY = "The ferry leaves at dawn, and the ferry returns at dusk."
HEADER = ["id", "context", "question", "answer_text", "answer_start"]


def question(id="q1", context=FERRY, answer="at dawn", start=17, question="When does it leave?", **others):
    answers = {"text": [answer] if answer else [], "answer_start": [start] if answer else []}
    return {"id": id, "context": context, "question": question, "answers": answers, **others}


def save_json(path, value, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, **options), encoding="utf-8")
    return path


def save_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def save_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def read_rows(data, **options):
    table, _ = read_table(data, ReadOptions(**options))
    table.validate(full=True)
    return table.to_pylist()


def spans(row):
    return list(zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True))


def read_spans(data, **options):
    return {row["id"]: spans(row) for row in read_rows(data, **options)}


def refusal(data, **options):
    with pytest.raises(AugmentError) as caught:
        read_table(data, ReadOptions(**options))
    return str(caught.value)


def by_question(data, **options):
    """Each question's answer texts, or None where it is unlabelled."""
    rows = read_rows(data, **options)
    assert len({row["question"] for row in rows}) == len(rows)
    assert all(row["context"].startswith(*span) for row in rows for span in spans(row))
    return {row["question"]: row["answers"]["text"] if row["labelled"] else None for row in rows}


def notes(data, **options):
    return "\n".join(read_table(data, ReadOptions(**options))[1].notes)
