"""Label Studio's exports: full JSON tasks, and the flat rows of JSON-MIN and CSV."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from augment.base.terminal import quoted
from augment.reading.answers import YES_OR_NO
from augment.reading.columns import Columns
from augment.reading.layouts.annotations import read_annotated
from augment.reading.layouts.rows import read_row, row_problem
from augment.reading.literals import parse_literal
from augment.reading.records import Answer, BadRecordError, Problem, Record

_SAYS_NO_ANSWER = re.compile(r"unanswerable|impossible|no[t ]?[ _-]?answer", re.I)


def is_task(value: dict[str, Any], _: Columns) -> bool:
    return isinstance(value.get("data"), dict) and not value.keys().isdisjoint(("annotations", "completions"))


def is_flat_task(row: dict[str, Any], _: Columns) -> bool:
    return "annotation_id" in row and "annotator" in row


def read_flat_task(place: str, row: dict[str, Any], columns: Columns) -> Iterator[Record | Problem]:
    """A row with no span may be a task that nobody opened, or one answered in another control."""
    answer_column = columns.match(tuple(row)).answer
    controls = [name for name in (answer_column, *row) if name and _spans(row.get(name))]
    control = next(iter(controls), "label" if "label" in row else answer_column)
    if columns.is_given("answer", answer_column) or (control == answer_column and not controls):
        yield _with_line_breaks(read_row(place, row, columns, labelled=False))
        return
    spans = _spans(row.get(control)) if control else []
    task = {name: value for name, value in row.items() if name != control}
    yield _with_line_breaks(read_annotated(place, task, columns, [spans] if spans else []))


def read_task(place: str, task: dict[str, Any], columns: Columns) -> Iterator[Record | Problem]:
    """A task's questions. Its `predictions` and `drafts` are nobody's verdict, and are never answers."""
    row = dict(task["data"])
    roles = columns.match(tuple(row))
    row["task_id" if roles.id else "id"] = task.get("id")
    if task.get("meta"):
        row["task_meta"] = task["meta"]

    questions: dict[str | None, list[list[Any]]] = defaultdict(list, {None: []} if roles.question else {})
    try:
        annotations = _objects(task.get("annotations") or task.get("completions"))
    except BadRecordError as error:
        yield row_problem(place, row, columns, error)
        return
    for annotation in annotations:
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            continue
        try:
            for question, answers in _answers_by_question(annotation, roles.question is not None).items():
                questions[question].append(answers)
        except BadRecordError as error:
            if roles.question:
                questions[None].append([Answer(None, None, fault=str(error))])
            else:
                yield row_problem(place, row, columns, error)

    for question, own in questions.items():
        if roles.question or question is not None:
            yield _with_line_breaks(read_annotated(place, row, columns, own, question))


def _spans(cell: Any) -> list[dict[str, Any]]:
    value = parse_literal(cell) if isinstance(cell, str) and cell.startswith("[{") else cell
    is_spans = isinstance(value, list) and all(isinstance(each, dict) and "start" in each for each in value)
    return value if is_spans else []


def _with_line_breaks(record: Record | Problem) -> Record | Problem:
    """The editor stores each line break of a selection as a backslash and an n."""
    if isinstance(record, Record) and record.answers:
        record.answers = [
            answer._replace(text=answer.text.replace("\\n", "\n"))
            if answer.text and answer.text not in record.context
            else answer
            for answer in record.answers
        ]
    return record


def _answers_by_question(
    annotation: dict[str, Any], task_has_question: bool
) -> dict[str | None, list[dict[str, Any]]]:
    """Where the task brings no question, it is the one typed in, or else the label of each span."""
    spans, typed_answers, typed_questions, choices = [], [], {}, []
    other_controls = []
    for result in _objects(annotation.get("result")):
        value = result.get("value")
        if not isinstance(value, dict):
            continue  # A relation between two regions has no value.
        if result.get("type") == "textarea":
            name = str(result.get("from_name")).lower()
            if "question" in name:
                typed_questions[str(result.get("id"))] = " ".join(_strings(value.get("text")))
            elif "answer" in name:
                typed_answers += [{"text": text} for text in _strings(value.get("text"))]
            else:
                other_controls.append(name)
        elif result.get("type") == "choices":
            choices += _strings(value.get("choices"))
        elif "start" in value:
            spans.append((str(result.get("id")), value))
        else:
            other_controls.append(str(result.get("from_name")))

    if any(choice.strip().lower() in ("yes", "no") for choice in choices) and not spans:
        raise BadRecordError(YES_OR_NO)
    if not (spans or typed_answers or any(map(_SAYS_NO_ANSWER.search, choices))):
        if choices:
            raise BadRecordError(f"the annotator chose {quoted(choices[0])} and marked no span")
        if other_controls:
            raise BadRecordError(
                f"the annotator filled in {quoted(other_controls[0])} and marked no span; "
                "a text area is read as the answer only if its name contains 'answer'"
            )

    only_typed = next(iter(typed_questions.values())) if len(typed_questions) == 1 else None
    grouped: dict[str | None, list[dict[str, Any]]] = defaultdict(list)
    for region, value in spans:
        labels = " ".join(_strings(value.get("labels")))
        question = None if task_has_question else typed_questions.get(region) or only_typed or labels
        grouped[question].append(value)
    if not spans:
        grouped[None if task_has_question else only_typed] = typed_answers
    return grouped


def _objects(value: Any) -> list[dict[str, Any]]:
    if not isinstance(value or [], list) or not all(isinstance(each, dict) for each in value or []):
        raise BadRecordError("its annotations are not in Label Studio's format; export the project as JSON")
    return value or []


def _strings(value: Any) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
