"""doccano's sequence-labelling export: a text, its labelled spans and the fields imported with it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from augment.base.terminal import quoted
from augment.reading.columns import Columns
from augment.reading.layouts.annotations import read_annotated, with_imported_fields
from augment.reading.layouts.rows import row_problem
from augment.reading.literals import as_list
from augment.reading.records import BadRecordError, Problem, Record

# `label` holds [start, end, name]; `entities` (projects with relations) and `annotations` (before
# version 1.3) hold objects. Versions 1.3 to 1.6 call the text `data`.
SPAN_FIELDS = ("label", "labels", "entities", "annotations")


def is_example(value: dict[str, Any], columns: Columns) -> bool:
    field, spans = _spans(value)
    if not field or "context" in value or not isinstance(value.get("text", value.get("data")), str):
        return False
    # Lists by these names also hold classes, BIO tags, nested questions and other tools' spans.
    if not all(_is_span(each, columns) for each in spans):
        return False
    if columns.match(tuple(value)).answer is None or "Comments" in value or "relations" in value:
        return True
    # Beside an answer column, other datasets have lists of tags and of entities too.
    return all(isinstance(span, list) for span in spans) and (field == "label" or bool(spans))


def _is_span(item: Any, columns: Columns) -> bool:
    if isinstance(item, dict):
        return "start_offset" in item and not columns.match(tuple(item)).question
    return isinstance(item, list) and len(item) == 3


def read_example(place: str, example: dict[str, Any], columns: Columns) -> Iterator[Record | Problem]:
    """The question is an imported field, or else each label's name is a question."""
    span_field, marked = _spans(example)
    row = with_imported_fields({name: value for name, value in example.items() if name != span_field})
    if "text" not in row:
        row["text"] = row.pop("data")

    has_question = columns.match(tuple(row)).question is not None
    questions: dict[str | None, list[Any]] = defaultdict(list, {None: []} if has_question else {})
    for span in marked:
        if isinstance(span, dict):
            span = [span.get("start_offset"), span.get("end_offset"), span.get("label")]
        if None in span[:2]:
            error = BadRecordError(f"the label {quoted(span)} is not a span of the text")
            yield row_problem(place, example, columns, error)
            return
        questions[None if has_question else str(span[2])].append({"start": span[0], "end": span[1]})

    for question, spans in questions.items():
        # The export does not tell a text that nobody has opened from one with no answer.
        record = read_annotated(place, row, columns, [spans] if spans else [], question)
        if isinstance(record, Record):
            record.counts_utf16 = True
        yield record


def _spans(value: dict[str, Any]) -> tuple[str | None, list[Any]]:
    """The field with the spans, and its items. A project that also classifies its texts has several lists."""
    lists = [(name, items) for name in SPAN_FIELDS if (items := as_list(value.get(name))) is not None]
    return max(
        lists, key=lambda field: any(isinstance(each, list | dict) for each in field[1]), default=(None, [])
    )
