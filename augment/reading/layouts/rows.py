"""Flat rows, one question each: Hugging Face's layout, spreadsheets and this product's own corpus.

The other layouts flatten their questions and finish here.
"""

import json
from typing import Any

import orjson

from augment.base.terminal import quoted
from augment.corpus.schema import NO_ANSWER_MARKERS
from augment.reading import limits
from augment.reading.answers import YES_OR_NO, holds_own_offsets, read_answers
from augment.reading.cells import as_flag, as_text
from augment.reading.columns import Columns, MissingColumnError, Roles
from augment.reading.literals import parse_literal
from augment.reading.records import Answer, BadRecordError, Lineage, Problem, Record


class ColumnProblem(Problem):
    """A row that lacks a column. Where every row does, the fault is the file's."""


class StrayProblem(ColumnProblem):
    """A row with neither a question nor a passage."""


def read_row(
    place: str, row: dict[Any, Any], columns: Columns, labelled: bool | None = None
) -> Record | Problem:
    try:
        return _record(place, row, columns.require(tuple(row)), labelled)
    except BadRecordError as error:
        return row_problem(place, row, columns, error)


def row_problem(place: str, row: dict[Any, Any], columns: Columns, error: BadRecordError) -> Problem:
    given_id = row.get(columns.match(tuple(row)).id)
    kind = Problem
    if isinstance(error, MissingColumnError):
        kind = StrayProblem if error.has_none else ColumnProblem
    return kind(
        place, str(given_id) if isinstance(given_id, str | int) else "", str(error), to_json(place, row)
    )


def _record(place: str, row: dict[Any, Any], roles: Roles, labelled: bool | None) -> Record:
    context = as_text(row[roles.context], "context")
    question = as_text(row[roles.question], "question")
    if not context or context.isspace():
        raise BadRecordError("the context is empty; every question needs its passage beside it")
    if not question or question.isspace():
        raise BadRecordError("the question is empty")

    others = {name: row[name] for name in roles.others} if roles.others else {}
    unanswerable = as_flag(row[roles.is_impossible], "is_impossible") if roles.is_impossible else None
    answers = _answers(row, roles, context, others)
    if answers and context.endswith(NO_ANSWER_MARKERS):
        answers = [answer for answer in answers if answer.text not in NO_ANSWER_MARKERS]
        unanswerable = unanswerable if answers else True

    if others and others.get("labelled") is False:  # corpus rows that have lost some of their columns
        labelled = False

    lineage, meta = None, to_json(place, others) if others else "{}"
    if roles.from_corpus:
        lineage = Lineage(*[as_text(row[name], name) for name in Lineage._fields])
        labelled = as_flag(row["labelled"], "labelled")
        meta = _corpus_meta(place, row["meta"], others)
    return Record(
        place,
        as_text(row.get(roles.id), "id").strip(),
        as_text(row.get(roles.title), "title"),
        context,
        question,
        answers,
        unanswerable,
        labelled,
        _aliases(row[roles.aliases]) if roles.aliases else [],
        meta,
        lineage,
    )


def _answers(row: dict[Any, Any], roles: Roles, context: str, others: dict[str, Any]) -> list[Answer] | None:
    if not (roles.answer or roles.answer_start):
        return None
    if others and others.get("answer_category") in ("YES", "NO"):
        raise BadRecordError(YES_OR_NO)
    value = row.get(roles.answer)
    leftovers: list[dict[str, Any]] = []
    answers = read_answers(value, row.get(roles.answer_start), row.get(roles.answer_end), context, leftovers)
    if (roles.answer_start or roles.answer_end) and holds_own_offsets(value):
        others.update({name: row[name] for name in (roles.answer_start, roles.answer_end) if name})
    for name in () if answers else roles.further_answers:
        if read_answers(row[name], None, None, context, []):
            raise BadRecordError(
                f"its answer is blank but {quoted(name)} is not; move that answer, or name the one column "
                "that counts with --column answer=NAME"
            )
    if leftovers:
        others["answer_fields"] = leftovers
    return answers


def _aliases(value: Any) -> list[str]:
    value = parse_literal(value) if isinstance(value, str) else value
    texts = (as_text(alias, "alias") for alias in (value if isinstance(value, list) else [value]))
    return [text for text in texts if text.strip()]


def _corpus_meta(place: str, meta: Any, others: dict[str, Any]) -> str:
    """A corpus row's own `meta`, with any columns that were added to the row since."""
    if meta == "{}" and not others:
        return meta
    fields = parse_literal(meta) if isinstance(meta, str) else meta
    if not isinstance(fields, dict):
        fields = {"meta": fields} if fields else {}
    return to_json(place, fields | others)


def to_json(place: str, value: Any) -> str:
    try:
        return orjson.dumps(value, default=str).decode()
    except orjson.JSONEncodeError as error:
        if "Recursion" in str(error):
            raise limits.nested_too_deeply(place) from None
        # Integers past 64 bits and halves of UTF-16 pairs, which orjson will not write.
        return json.dumps(value, default=str, separators=(",", ":"))
