"""The MRQA 2019 shared task's JSON Lines: a header, then one passage a line."""

from collections.abc import Iterator
from typing import Any

from augment.base.terminal import quoted
from augment.reading.cells import as_offset
from augment.reading.columns import Columns
from augment.reading.layouts.nested import read_children
from augment.reading.layouts.rows import read_row, row_problem
from augment.reading.records import Answer, BadRecordError, Problem, Record


def is_header(value: dict[str, Any]) -> bool:
    return value.keys() == {"header"}


def is_question(value: dict[str, Any], _: Columns) -> bool:
    return "detected_answers" in value


def is_passage(value: dict[str, Any], _: Columns) -> bool:
    questions = value.get("qas")
    return isinstance(questions, list) and (
        "context_tokens" in value
        or any(isinstance(qa, dict) and "detected_answers" in qa for qa in questions)
    )


def read_passage(place: str, passage: dict[str, Any], columns: Columns) -> Iterator[Record | Problem]:
    # Tokens are derived from the text, and would be wrong for every copy of it.
    passage = {name: value for name, value in passage.items() if name != "context_tokens"}
    return read_children(place, passage, ["qas"], "question", columns, read_question)


def read_question(place: str, row: dict[str, Any], columns: Columns) -> list[Record | Problem]:
    row = {name: value for name, value in row.items() if name not in ("question_tokens", "context_tokens")}
    if "qid" in row:  # MRQA's scorer goes by `qid`. `id` names the question in the set that it came from.
        if "id" in row:
            row["dataset_id"] = row["id"]
        row["id"] = row.pop("qid")
    try:
        spans = _spans(row.get("detected_answers") or [], row.get("context"))
    except BadRecordError as error:
        return [row_problem(place, row, columns, error)]
    row.pop("detected_answers", None)
    if spans:
        row["aliases"] = row.get("answers")
        row["answers"] = spans
    return [read_row(place, row, columns)]


def _spans(detected: Any, context: Any) -> list[Answer]:
    """The offsets decide, since `text` can differ from the passage, in case or by a few letters."""
    if isinstance(detected, dict):  # Hugging Face's copy of MRQA has a dict of lists here.
        detected = [{"char_spans": spans} for spans in _list(detected.get("char_spans"))]
    answers = []
    for answer in _list(detected):
        spans = answer.get("char_spans") if isinstance(answer, dict) else None
        if isinstance(spans, dict):
            spans = [
                list(pair) for pair in zip(_list(spans.get("start")), _list(spans.get("end")), strict=False)
            ]
        spans = _list(spans)
        if spans and not isinstance(spans[0], list):
            spans = [spans]
        for span in spans:
            offsets = [as_offset(offset) for offset in _list(span)]
            if len(offsets) != 2 or offsets[0] is None or offsets[1] is None:
                raise BadRecordError(f"the char span {quoted(span)} is not a start and an end")
            start, end = offsets[0], offsets[1] + 1  # MRQA's ends are inclusive.
            text = answer.get("text")
            agrees = isinstance(context, str) and context[start:end] == text and text.strip()
            answers.append(Answer(text if agrees else None, start, end))
    return answers


def _list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise BadRecordError("detected_answers is not a list of objects with char_spans")
    return value
