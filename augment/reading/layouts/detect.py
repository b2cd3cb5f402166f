"""Tell each value's layout from its fields, and hand it to that layout's reader."""

from collections.abc import Iterable, Iterator
from typing import Any

from augment.reading import limits
from augment.reading.columns import Columns
from augment.reading.layouts import doccano, label_studio, mrqa, squad
from augment.reading.layouts.rows import ColumnProblem, StrayProblem, read_row, to_json
from augment.reading.records import Item, NotADatasetError, Problem, Record, UnreadableFileError

# After this many rows without the needed columns, and no other, the rest is taken to be the same.
_PATIENCE = 100
_MAX_WRAPPERS = 3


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
        if isinstance(value, list) and depth < _MAX_WRAPPERS:
            return self._read_list(place, value, depth)
        if not isinstance(value, dict):
            reason = "it is not a JSON object with a context and a question."
            return [StrayProblem(place, "", reason, to_json(place, value))]

        roles = columns.match(tuple(value))
        if "paragraphs" in value and not roles.question:
            self.name = "SQuAD"
            return squad.read_article(place, value, columns)
        if mrqa.is_passage(value):
            self.name = "MRQA"
            return mrqa.read_passage(place, value, columns)
        if "qas" in value:
            self.name = "SQuAD paragraphs"
            return squad.read_paragraph(place, value, columns)
        if "detected_answers" in value:
            self.name = "MRQA"
            return [mrqa.read_question(place, value, columns)]
        if label_studio.is_task(value):
            self.name = "Label Studio"
            return label_studio.read_task(place, value, columns)
        if label_studio.is_flat_task(value):
            self.name = "Label Studio"
            return [label_studio.read_flat_task(place, value, columns)]
        if "context" not in value and doccano.is_example(value, columns):
            self.name = "doccano"
            return doccano.read_example(place, value, columns)

        if roles.context and roles.question:
            if type(value[roles.context]) in (list, dict) and (rows := _transposed(value)):
                return self._read_list(place, rows, depth) if depth < _MAX_WRAPPERS else []
        elif mrqa.is_header(value):
            return []
        elif not (roles.context or roles.question) and (wrapped := _unwrapped(value)) is not None:
            return self._read_value(place, wrapped, depth + 1)
        return [read_row(place, value, columns)]

    def _read_list(self, place: str, values: list[Any], depth: int) -> Iterator[Record | Problem]:
        for number, value in enumerate(values, 1):
            at = f"{place}, item {number}" if place else f"item {number}"
            yield from self._read_value(at, value, depth + 1)


def _transposed(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Rows from whole columns, which is what `to_json` in pandas and `to_dict` in datasets give."""
    cells = list(table.values())
    if all(isinstance(column, dict) and column.keys() == cells[0].keys() for column in cells):
        return [{name: column[index] for name, column in table.items()} for index in cells[0]]
    if all(isinstance(column, list) and len(column) == len(cells[0]) for column in cells):
        return [dict(zip(table, row, strict=True)) for row in zip(*cells, strict=True)]
    return []


def _unwrapped(wrapper: dict[str, Any]) -> list[Any] | None:
    """The records inside `{"version": ..., "data": [...]}` and the like, or of an object keyed by id."""
    if isinstance(wrapper.get("data"), list):
        return wrapper["data"]
    lists = [
        each for each in wrapper.values() if isinstance(each, list) and each and isinstance(each[0], dict)
    ]
    if len(lists) == 1:
        return lists[0]
    if wrapper and all(isinstance(each, dict) for each in wrapper.values()):
        return [{"id": key} | each for key, each in wrapper.items()]
    return None
