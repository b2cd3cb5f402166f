"""Flat rows, one question each: Hugging Face's layout, spreadsheets and this product's own corpus.

The other layouts flatten their questions and finish here.
"""

import json
from typing import Any

import orjson

from augment.base.terminal import quoted
from augment.corpus.schema import ORIGINAL
from augment.reading import limits
from augment.reading.answers import (
    by_category,
    computed_answer_fault,
    holds_own_offsets,
    in_squad_shape,
    read_answers,
    read_ranges,
)
from augment.reading.cells import as_flag, as_text
from augment.reading.columns import Columns, MissingColumnError, Roles, says_answerable
from augment.reading.literals import parse_literal
from augment.reading.paths import lifted
from augment.reading.records import BLANK, NO_ANSWER, Answer, BadRecordError, Lineage, Problem, Record

_NONE: tuple[list[Answer], ...] = ([], [BLANK])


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


def pool(annotations: list[list[Any]]) -> list[Any]:
    """One list of answers from each annotator's own, where an empty one is a vote for no answer."""
    return [answer for own in annotations for answer in own or [NO_ANSWER]]


def is_impossible(cell: Any, column: str) -> bool | None:
    flag = as_flag(cell, column)
    return flag if flag is None else flag != says_answerable(column)


def _record(place: str, row: dict[Any, Any], roles: Roles, labelled: bool | None) -> Record:
    if roles.paths:
        row = lifted(row, roles.paths)
    context, question = row[roles.context], row[roles.question]
    if type(context) is not str or type(question) is not str:
        if type(context) is int and type(question) is int:
            raise MissingColumnError(
                "it has numbers where a passage and a question are needed", has_none=True
            )
        context, question = as_text(context or "", "context"), as_text(question, "question")
    if not context or context.isspace():
        raise BadRecordError("the context is empty; every question needs its passage beside it")
    if not question or question.isspace():
        raise BadRecordError("the question is empty")

    own_id, title = row.get(roles.id, ""), row.get(roles.title, "")
    record = Record(
        place,
        (own_id if type(own_id) is str else as_text(own_id, "id")).strip(),
        title if type(title) is str else as_text(title, "title"),
        context,
        question,
        in_squad_shape(row.get(roles.answer)),
        is_impossible(row[roles.is_impossible], roles.is_impossible) if roles.is_impossible else None,
        labelled,
        _aliases(row[roles.aliases]) if roles.aliases else [],
        "{}",
        None,
    )
    others = {name: row[name] for name in roles.others if name in row} if roles.others else {}
    if (
        record.answers is None
        or len(roles.answer_fields) != 1
        or roles.paths
        or roles.further_answers
        or "answer_category" in others
    ):
        _read_answer_columns(record, row, roles, others)
    for name in roles.spare_answers:
        if (
            record.answers in _NONE
            and not record.unanswerable
            and read_answers(row[name], None, None, context, []) not in _NONE
        ):
            raise BadRecordError(
                f"its answer is blank but {quoted(name)} is not; name the column that counts with "
                "--column answer=NAME"
            )
    if roles.has_domain and (roles.from_corpus or isinstance(row["domain"], str)):
        record.domain = as_text(row["domain"], "domain")

    if roles.from_corpus:
        source_id, passage, op = (as_text(row.get(name), name) for name in Lineage._fields)
        # A row that has lost its `op` must not pass for an original, which `split` would hold out.
        usual_op = ORIGINAL if source_id in ("", record.id) else "copy"
        record.lineage = Lineage(source_id or record.id, passage, op or usual_op)
        record.labelled = as_flag(row.get("labelled"), "labelled")
        record.meta = _corpus_meta(place, row.get("meta"), others)
    elif others:
        record.meta = to_json(place, others)
        if others.get("labelled") is False:  # These are corpus rows that have lost most of their columns.
            record.labelled = False
    return record


def _read_answer_columns(record: Record, row: dict[Any, Any], roles: Roles, others: dict[str, Any]) -> None:
    if not (roles.answer or roles.answer_start):
        return
    value, start, context = row.get(roles.answer), row.get(roles.answer_start), record.context
    if roles.ranges and (
        annotations := read_ranges(row[roles.ranges], others.get("validated_answers"), context)
    ):
        record.answers, record.annotators = pool(annotations), len(annotations)
        return

    leftovers: list[dict[str, Any]] = []
    answers = read_answers(value, start, row.get(roles.answer_end), context, leftovers)
    for names in roles.further_answers:
        text, further_start, further_end = map(row.get, names)
        answers += read_answers(text, further_start, further_end, context, leftovers)
    if roles.further_answers:
        record.annotators = len(answers) - answers.count(BLANK) if roles.columns_vote else 1
    if others and (verdict := by_category(others.get("answer_category"))):
        answers = [verdict]
    # A path to DROP's spans leaves its numbers and dates behind, and those questions do have answers.
    if not answers and (fault := max(map(computed_answer_fault, others.values()), default="")):
        raise BadRecordError(fault)
    record.answers = answers

    if type(value) is not str and holds_own_offsets(value):
        others.update({name: row[name] for name in (roles.answer_start, roles.answer_end) if name})
    if leftovers:
        others["answer_fields"] = leftovers


def _aliases(value: Any) -> list[str]:
    value = parse_literal(value)
    texts = (as_text(alias, "alias") for alias in (value if isinstance(value, list) else [value]))
    return [text for text in texts if text.strip()]


def _corpus_meta(place: str, meta: Any, others: dict[str, Any]) -> str:
    """A corpus row's own `meta`, with any columns that were added to the row since."""
    if meta == "{}" and not others:
        return meta
    fields = parse_literal(meta)
    if not isinstance(fields, dict):
        fields = {"meta": fields} if fields else {}
    return to_json(place, fields | others)


def to_json(place: str, value: Any) -> str:
    try:
        return orjson.dumps(value, default=str).decode()
    except orjson.JSONEncodeError as error:
        if "Recursion" in str(error):
            raise limits.nested_too_deeply(place) from None
        # orjson will not write integers past 64 bits, nor halves of UTF-16 pairs.
        return json.dumps(value, default=str, separators=(",", ":"))
