"""A question with a list of passages: those that a retriever found, or DPR's `positive_ctxs`."""

import json
from typing import Any

from augment.base.terminal import quoted
from augment.reading.cells import as_offset, as_text
from augment.reading.columns import Columns, Roles
from augment.reading.layouts.nested import transposed
from augment.reading.layouts.rows import read_row, row_problem, to_json
from augment.reading.literals import parse_literal
from augment.reading.records import NO_ANSWER, BadRecordError, Problem, Record
from augment.reading.spelling import whole_words


def is_list_of_passages(roles: Roles, context: Any) -> bool:
    """The name must be a plural, since a list under `context` is more likely one passage's sentences."""
    if type(context) is str and not context.startswith("["):
        return False
    return bool(
        roles.context and roles.context[-1] in "sS" and roles.context not in roles.paths and _entries(context)
    )


def read_question(place: str, row: dict[Any, Any], columns: Columns) -> Record | Problem:
    """The passage is the `gold` one, or else the first that holds an answer, or else the first."""
    column = columns.match(tuple(row)).context or ""
    try:
        titles, passages = zip(
            *(_title_and_text(entry, columns) for entry in _entries(row[column])), strict=True
        )
        gold = as_offset(row["gold"]) if str(row.get("gold")).removesuffix(".0").isdecimal() else None
        if gold is not None and gold >= len(passages):
            raise BadRecordError(f"gold is {gold}, but its {len(passages)} passages are counted from 0")
    except BadRecordError as error:
        return row_problem(place, row, columns, error)
    if gold is not None or row.get("gold") is None:
        # Without answers beside it, a column called `gold` would be suspected of holding them.
        row = {name: value for name, value in row.items() if name != "gold"}
    record = read_row(place, row | {column: passages[gold or 0]}, columns)
    if isinstance(record, Problem):
        return record

    texts = [answer.text for answer in record.answers or () if answer.text and not answer.fault]
    holders = (
        index for index, passage in enumerate(passages) if any(whole_words(passage, text) for text in texts)
    )
    holder = next(holders, None)
    chosen = (holder or 0) if gold is None else gold
    record.context, record.title = passages[chosen], record.title or titles[chosen]
    absent = [text for text in texts if text not in record.context and not whole_words(record.context, text)]
    extra: dict[str, Any] = {"passages": passages} if gold is None else {"passages": passages, "gold": gold}
    record.retrieved = not column.lower().startswith("positive")
    if record.retrieved and texts and holder is None and (gold is None or absent == texts):
        record.answers, extra["missed_answers"] = [NO_ANSWER], texts
    elif record.answers and absent != texts:
        record.answers = [answer for answer in record.answers if answer.text not in absent]
        record.aliases += absent
    if record.retrieved:
        record.meta = to_json(place, json.loads(record.meta) | extra)
    return record


def _entries(cell: Any) -> list[Any]:
    value = parse_literal(cell)
    if isinstance(value, dict):
        return transposed(value)
    return value if isinstance(value, list) and all(isinstance(each, str | dict) for each in value) else []


def _title_and_text(entry: str | dict[Any, Any], columns: Columns) -> tuple[str, str]:
    if isinstance(entry, str):
        return "", entry
    roles = columns.match(tuple(entry))
    if roles.context not in entry:
        raise BadRecordError(f"one of its passages has the fields {quoted(', '.join(entry))}, and no text")
    return as_text(entry.get(roles.title), "title"), as_text(entry[roles.context], "context")
