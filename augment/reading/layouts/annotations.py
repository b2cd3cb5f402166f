"""What the exports of annotation tools share: a task's imported fields, and what each annotator marked."""

import re
from typing import Any

from augment.reading.columns import Columns
from augment.reading.layouts.rows import pool, read_row
from augment.reading.records import Problem, Record

# A label that is called this marks answers, and is no question itself.
_PLAIN_LABEL = re.compile(
    r"((short|long|correct|gold)[\W_]*)?(ans(wer)?|span|label)s?([\W_]*(span|text))?", re.I
)


def read_annotated(
    place: str, task: dict[str, Any], columns: Columns, annotations: list[list[Any]], label: str | None = None
) -> Record | Problem:
    """`annotations` has each annotator's answers. `label` stands for the question where the task has none.

    An answer that was imported with the task is only a suggestion, unless `--column` names it.
    """
    if label is not None and not _PLAIN_LABEL.fullmatch(label):
        task = task | {"question": label}
    roles = columns.match(tuple(task))
    if columns.is_given("answer", roles.answer):
        return read_row(place, task, columns)
    imported = {roles.answer, roles.answer_start, roles.answer_end, roles.is_impossible, "answer"}
    imported.update(*roles.further_answers)
    row = {f"imported_{name}" if name in imported else name: value for name, value in task.items()}
    record = read_row(place, row | {"answers": pool(annotations)}, columns, labelled=bool(annotations))
    if isinstance(record, Record):
        record.annotators = len(annotations)
        if record.answers is None:  # `--column answer=` said to read no answers.
            record.labelled = False
    return record


def with_imported_fields(task: dict[str, Any]) -> dict[str, Any]:
    """doccano and Prodigy may keep the fields that were imported with a task under `meta`."""
    if not isinstance(task.get("meta"), dict):
        return task
    return task["meta"] | {name: value for name, value in task.items() if name != "meta"}
