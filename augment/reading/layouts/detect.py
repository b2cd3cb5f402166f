"""Tell each value's layout from its fields, and hand it to that layout's reader."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from augment.reading import limits
from augment.reading.columns import Columns
from augment.reading.layouts import argilla, doccano, label_studio, mrqa, prodigy, retrieved
from augment.reading.layouts.nested import (
    Reader,
    question_keys,
    read_children,
    read_question,
    transposed,
    unwrapped,
)
from augment.reading.layouts.rows import ColumnProblem, StrayProblem, read_row, to_json
from augment.reading.records import Item, NotADatasetError, Problem, Record, UnreadableFileError

# After this many rows without the needed columns, and no other, the rest is taken to be the same.
_PATIENCE = 100
_MAX_DEPTH = 6

# Each tool's name, how to tell its records, and how to read them. The first that matches is taken.
_EXPORTS: list[tuple[str, Callable[[dict[str, Any], Columns], bool], Reader]] = [
    ("MRQA", mrqa.is_passage, mrqa.read_passage),
    ("MRQA", mrqa.is_question, mrqa.read_question),
    ("Label Studio", label_studio.is_task, label_studio.read_task),
    ("Label Studio", label_studio.is_flat_task, label_studio.read_flat_task),
    ("Prodigy", prodigy.is_task, prodigy.read_task),
    ("Argilla", argilla.is_record, argilla.read_record),
    ("doccano", doccano.is_example, doccano.read_example),
]
# Every record of those tools has one of these.
_FIELDS_OF_EXPORTS = {
    *("qas", "detected_answers", "completions", "annotation_id", "responses", "external_id"),
    *prodigy.OWN_FIELDS,
    *doccano.SPAN_FIELDS,
}


class LayoutReader:
    """Reads one file's values. Afterwards `name` is the layout that they had."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self.name = "rows"

    def read(self, items: Iterable[Item]) -> Iterator[Record | Problem]:
        results = self._read_items(items)
        leading: list[Record | Problem] = []
        for result in results:
            leading.append(result)
            if not isinstance(result, ColumnProblem) or len(leading) == _PATIENCE:
                break
        if (
            leading
            and isinstance(first := leading[0], ColumnProblem)
            and isinstance(leading[-1], ColumnProblem)
        ):
            is_stray = all(isinstance(problem, StrayProblem) for problem in leading)
            raise (NotADatasetError if is_stray else UnreadableFileError)(first.reason)
        yield from leading
        yield from results

    def _read_items(self, items: Iterable[Item]) -> Iterator[Record | Problem]:
        unusable = 0
        for item in items:
            unusable += 1
            if unusable > limits.MAX_UNUSABLE_RECORDS:
                raise limits.too_many_empty(limits.MAX_UNUSABLE_RECORDS, "unusable records")
            try:
                for result in [item] if isinstance(item, Problem) else self._read_value(*item, depth=0):
                    if isinstance(result, Record):
                        unusable = 0
                    yield result
            except RecursionError:
                raise limits.nested_too_deeply(item[0]) from None

    def _read_value(self, place: str, value: Any, depth: int) -> Iterable[Record | Problem]:
        columns = self._columns
        if isinstance(value, list) and depth < _MAX_DEPTH:
            return self._read_list(place, value, depth)
        if not isinstance(value, dict):
            reason = "it is not a JSON object with a context and a question."
            return [StrayProblem(place, "", reason, to_json(place, value))]

        names = tuple(value)
        if _may_be_export(names):
            for name, matches, read in _EXPORTS:
                if matches(value, columns):
                    self.name = name
                    return read(place, value, columns)

        roles = columns.match(names)
        context, question = (value.get(roles.field_of(column)) for column in (roles.context, roles.question))
        if type(question) is str:
            if retrieved.is_list_of_passages(roles, context):
                self.name = "passage lists"
                return [retrieved.read_question(place, value, columns)]
        elif depth < _MAX_DEPTH:
            if (
                isinstance(context, list | dict)
                and roles.question
                and not roles.paths
                and (rows := transposed(value))
            ):
                return self._read_list(place, rows, depth)
            if keys := question_keys(value, roles, columns):
                self.name = (
                    "SQuAD" if self.name == "SQuAD" else "SQuAD paragraphs" if "qas" in value else "nested"
                )
                return read_children(place, value, keys, "question", columns, read_question)
            if (
                roles.context
                and not roles.question
                and (roles.context == "paragraphs" or _holds_objects(context))
            ):
                self.name = "SQuAD"
                read_paragraph = lambda at, paragraph, _: self._read_value(at, paragraph, depth + 1)  # noqa: E731
                return read_children(
                    place, value, [roles.field_of(roles.context)], "paragraph", columns, read_paragraph
                )
            if mrqa.is_header(value):
                return []
            if not isinstance(context, str) and (wrapped := unwrapped(value)) is not None:
                return self._read_value(place, wrapped, depth + 1)
        return [read_row(place, value, columns)]

    def _read_list(self, place: str, values: list[Any], depth: int) -> Iterator[Record | Problem]:
        for number, value in enumerate(values, 1):
            at = f"{place}, item {number}" if place else f"item {number}"
            yield from self._read_value(at, value, depth + 1)


@lru_cache(maxsize=256)
def _may_be_export(names: tuple[str, ...]) -> bool:
    """Nearly every row of a file has the same names, so most rows skip the tests for each tool."""
    return any(name in _FIELDS_OF_EXPORTS or name.endswith(".responses") for name in names)


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)
