"""Tell each value's layout from its fields, and hand it to that layout's reader."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from augment.reading import limits
from augment.reading.columns import Columns, Roles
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
from augment.reading.paths import steps_of
from augment.reading.records import Item, NotADatasetError, Problem, Record, UnreadableFileError

# A file whose first rows all lack the needed columns is refused whole, once there are this many.
_PATIENCE = 100
_MAX_DEPTH = 6
# A file has this layout until one of its values shows another.
ROWS = "rows"


class _Export(NamedTuple):
    tool: str
    # Each of its records has a field whose name ends with one of these.
    fields: tuple[str, ...]
    matches: Callable[[dict[str, Any], Columns], bool]
    read: Reader


# The first that matches a value reads it.
_EXPORTS = (
    _Export("MRQA", ("qas",), mrqa.is_passage, mrqa.read_passage),
    _Export("MRQA", ("detected_answers",), mrqa.is_question, mrqa.read_question),
    _Export("Label Studio", ("data",), label_studio.is_task, label_studio.read_task),
    _Export("Label Studio", ("annotation_id",), label_studio.is_flat_task, label_studio.read_flat_task),
    _Export("Prodigy", prodigy.OWN_FIELDS, prodigy.is_task, prodigy.read_task),
    _Export("Argilla", ("responses", "-suggestion"), argilla.is_record, argilla.read_record),
    _Export("doccano", doccano.SPAN_FIELDS, doccano.is_example, doccano.read_example),
)


class LayoutReader:
    """Reads one file's values. Afterwards `name` is the layout that they had."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self.name = ROWS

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
        return chain(leading, results)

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
        for export in _possible_exports(names):
            if export.matches(value, columns):
                self.name = export.tool
                return export.read(place, value, columns)

        roles = columns.match(names)
        context = value.get(roles.context_field)
        if type(question := value.get(roles.question_field)) is not str and not _is_one_question(
            roles, question
        ):
            if depth < _MAX_DEPTH and (nested := self._read_nested(place, value, roles, depth)) is not None:
                return nested
        elif (type(context) is not str or context[:1] == "[") and retrieved.is_list_of_passages(
            roles, context
        ):
            self.name = "passage lists"
            return (retrieved.read_question(place, value, columns),)
        return (read_row(place, value, columns),)

    def _read_nested(
        self, place: str, value: dict[Any, Any], roles: Roles, depth: int
    ) -> Iterable[Record | Problem] | None:
        """The questions inside an object that is not one itself, or None where it shows none."""
        columns, context = self._columns, value.get(roles.context_field)
        if (
            roles.question
            and isinstance(context, list | dict)
            and not roles.paths
            and (rows := transposed(value))
        ):
            return self._read_list(place, rows, depth)
        if keys := question_keys(value, roles, columns):
            if self.name != "SQuAD":
                self.name = "SQuAD paragraphs" if "qas" in value else "nested questions"
            return read_children(place, value, keys, "question", columns, read_question)
        holds_paragraphs = isinstance(context, list) and all(isinstance(each, dict) for each in context)
        if not roles.question and (holds_paragraphs or roles.context == "paragraphs"):

            def read_paragraph(at: str, paragraph: dict[str, Any], _: Columns) -> Iterable[Record | Problem]:
                return self._read_value(at, paragraph, depth + 1)

            self.name = "SQuAD" if roles.context == "paragraphs" else self.name
            return read_children(place, value, [roles.context_field], "paragraph", columns, read_paragraph)
        if mrqa.is_header(value):
            return ()
        if not isinstance(context, str) and (wrapped := unwrapped(value)) is not None:
            return self._read_value(place, wrapped, depth + 1)
        return None

    def _read_list(self, place: str, values: list[Any], depth: int) -> Iterator[Record | Problem]:
        for number, value in enumerate(values, 1):
            at = f"{place}, item {number}" if place else f"item {number}"
            yield from self._read_value(at, value, depth + 1)


def _is_one_question(roles: Roles, field: Any) -> bool:
    """Whether `--column` gives a path to a single question inside this field."""
    if not roles.question or roles.question not in roles.paths:
        return False
    return not isinstance(field, list) or steps_of(roles.question)[1].isdecimal()


@lru_cache(maxsize=256)
def _possible_exports(names: tuple[str, ...]) -> list[_Export]:
    """Nearly every row of a file has the same names, so most rows skip the tests for each tool."""
    return [export for export in _EXPORTS if any(name.endswith(export.fields) for name in names)]
