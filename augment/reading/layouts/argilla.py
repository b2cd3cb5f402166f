"""Argilla's records: nested as `to_json` writes them, flat as on the Hub, or in version 1's columns."""

import re
from collections.abc import Iterator
from typing import Any

from augment.base.terminal import quoted
from augment.reading.columns import LOOKS_LIKE_ANSWERS, Columns
from augment.reading.layouts.annotations import read_annotated
from augment.reading.layouts.rows import row_problem
from augment.reading.literals import as_list
from augment.reading.records import BadRecordError, Problem, Record

# A suggestion is a model's guess, and a vector is derived from the text.
_LEFT_OUT = re.compile(r"suggestions|vectors|fields|responses|.*[.-](suggestion|responses)([.-].*)?")


def is_record(value: dict[str, Any], _: Columns) -> bool:
    is_nested = isinstance(value.get("fields"), dict) and "responses" in value
    return is_nested or any(name.endswith((".responses", "-suggestion")) for name in value)


def read_record(place: str, record: dict[str, Any], columns: Columns) -> Iterator[Record | Problem]:
    """The answers are the responses that mark spans, or else those to the question named for answers."""
    responses = _responses(record)
    row = {
        name: value for name, value in record.items() if not (_LEFT_OUT.fullmatch(name) or name in responses)
    }
    row |= record["fields"] if isinstance(record.get("fields"), dict) else {}
    # Annotators may write the question as well as its answer.
    typed = columns.match(tuple(responses)).question
    if typed in responses and responses[typed] and not columns.match(tuple(row)).question:
        row[typed] = responses.pop(typed)[0]

    chosen = (
        [name for name in responses if columns.is_given("answer", name)]
        or [name for name, values in responses.items() if any(map(_marks_spans, values))]
        or [name for name, values in responses.items() if [] in values]
        or [name for name, values in responses.items() if values and LOOKS_LIKE_ANSWERS.search(name)]
    )
    if len(chosen) > 1:
        error = BadRecordError(
            f"{quoted(', '.join(chosen))} could each hold the answer; choose with --column answer=NAME"
        )
        yield row_problem(place, row, columns, error)
        return
    values = responses.pop(chosen[0]) if chosen else []
    if any(responses.values()):
        row["other_responses"] = responses
    annotations = [value if isinstance(value, list) else [value] if value else [] for value in values]
    annotations = [[{"text": each} if isinstance(each, str) else each for each in own] for own in annotations]
    yield read_annotated(place, row, columns, annotations)


def _responses(record: dict[str, Any]) -> dict[str, list[Any]]:
    """The submitted values for each of the project's questions. Drafts and discarded ones do not count."""
    given = dict(record["responses"]) if isinstance(record.get("responses"), dict) else {}
    for name, cell in record.items():
        if name.endswith(".responses"):
            statuses = iter(as_list(record.get(f"{name}.status")) or ())
            given[name.removesuffix(".responses")] = [
                {"value": value, "status": next(statuses, None)} for value in as_list(cell) or ()
            ]
        elif f"{name}-suggestion" in record:
            given[name] = cell
    return {
        name: [
            each["value"]
            for each in as_list(own) or ()
            if isinstance(each, dict)
            and each.get("value") is not None
            and each.get("status") in (None, "submitted")
        ]
        for name, own in given.items()
    }


def _marks_spans(value: Any) -> bool:
    return any(
        isinstance(each, dict) and "start" in each for each in (value if isinstance(value, list) else [value])
    )
