"""Prodigy's `db-out`: a task for each annotator, where `answer` is the verdict and `spans` has the answer."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from augment.reading.columns import Columns
from augment.reading.layouts.annotations import read_annotated, with_imported_fields
from augment.reading.literals import as_list
from augment.reading.records import Answer, Problem, Record

OWN_FIELDS = ("_task_hash", "_input_hash", "_view_id", "spans")
_NO_SPANS = (
    "it was accepted in an interface that marks no spans; name the field that holds the answer with "
    "--column answer=NAME"
)


def is_task(value: dict[str, Any], _: Columns) -> bool:
    return _verdict(value) in ("accept", "reject", "ignore") and not value.keys().isdisjoint(OWN_FIELDS)


def read_task(place: str, task: dict[str, Any], columns: Columns) -> Iterator[Record | Problem]:
    """A rejected or ignored task says nothing about where the answer is, so it is unlabelled."""
    # Tokens are derived from the text, and would be wrong for every copy of it.
    row = with_imported_fields(
        {name: task[name] for name in task if name not in ("answer", "spans", "tokens")}
    )
    row["verdict"] = _verdict(task)
    roles = columns.match(tuple(row))
    if row["verdict"] != "accept":
        if roles.question:
            if roles.answer and columns.is_given("answer", roles.answer):
                del row[roles.answer_fields[0]]
            yield read_annotated(place, row, columns, [])
        return

    questions: dict[str | None, list[Any]] = defaultdict(list)
    for span in as_list(task.get("spans")) or ():
        questions[None if roles.question or not isinstance(span, dict) else str(span.get("label"))].append(
            span
        )
    if not questions:
        questions[None] = _without_spans(task)
    for question, spans in questions.items():
        yield read_annotated(place, row, columns, [spans], question)


def _verdict(task: dict[str, Any]) -> str:
    return str(task.get("answer")).strip().lower()


def _without_spans(task: dict[str, Any]) -> list[Any]:
    if task.get("user_input"):
        return [{"text": task["user_input"]}]
    could_mark = "spans" in task or "tokens" in task or str(task.get("_view_id")).endswith("manual")
    return [] if could_mark and not task.get("accept") else [Answer(None, None, fault=_NO_SPANS)]
