"""Questions nested under their passage, by any key, and the wrappers that JSON documents put around rows.

SQuAD is the best known: articles hold `paragraphs`, which hold `qas`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from augment.base.terminal import quoted
from augment.reading.columns import Columns, Roles
from augment.reading.layouts.rows import read_row, to_json
from augment.reading.records import Problem, Record

Reader: TypeAlias = Callable[[str, dict[str, Any], Columns], Iterable[Record | Problem]]

_NAMED_FOR_QUESTIONS = re.compile(r"qa|question", re.I)


def question_keys(parent: dict[str, Any], roles: Roles, columns: Columns) -> list[str]:
    """The fields that hold questions which need the parent's passage."""
    if "qas" in parent:
        return ["qas"]
    has_passage = isinstance(parent.get(roles.context_field), str | dict)
    keys = []
    for key, value in parent.items():
        if not isinstance(value, list | dict) or key == roles.context_field:
            continue
        first = next(iter(_children(value)), None)
        if isinstance(first, dict) and (own := columns.match(tuple(first))).question:
            is_questions = has_passage or not own.context
        else:
            is_named = key == roles.question_field or (not value and _NAMED_FOR_QUESTIONS.match(key))
            is_questions = has_passage and isinstance(value, list) and bool(is_named)
        if is_questions:
            keys.append(key)
    return keys


def read_question(place: str, row: dict[str, Any], columns: Columns) -> tuple[Record | Problem]:
    return (read_row(place, row, columns),)


def read_children(
    place: str, parent: dict[str, Any], keys: list[str], kind: str, columns: Columns, read: Reader
) -> Iterator[Record | Problem]:
    """Read each paragraph or question under `keys`, together with its parent's other fields."""
    roles, level = columns.match(tuple(parent)), "paragraph" if kind == "question" else "article"
    inherited, children = dict(parent), []
    for key in keys:
        children += _children(inherited.pop(key))
    # The parent's own id must not pass for that of its questions.
    if roles.id in inherited:
        inherited = {
            f"{level}_{name}" if name == roles.id else name: value
            for name, value in inherited.items()
            if name != roles.id or value != ""
        }
    # CoQA and its like list the answers beside the questions, in the same order.
    beside = {}
    for name in roles.answer_fields:
        if own := _children(inherited.get(name)):
            if len(own) != len(children):
                reason = f"it has {len(children)} {kind}s but {len(own)} of {quoted(name)}"
                yield Problem(place, "", reason, to_json(place, parent))
                return
            beside[name] = own
    for index, child in enumerate(children):
        at = f"{place}, {kind} {index + 1}" if place else f"{kind} {index + 1}"
        if beside:
            inherited |= {name: own[index] for name, own in beside.items()}
        if isinstance(child, dict):
            row = inherited | child
            if len(row) < len(inherited) + len(child):
                # A field of the parent's that the child has too is kept under another name.
                row |= {f"{level}_{name}": value for name, value in inherited.items() if row[name] != value}
            yield from read(at, row, columns)
        elif isinstance(child, str) and roles.question in keys:
            yield from read(at, inherited | {roles.question: child}, columns)
        else:
            yield Problem(at, "", f"the {kind} is not a JSON object", to_json(at, child))


def _children(value: Any) -> list[Any]:
    """The items of a list, also where it is stored as columns or by id, or where a lone item has no list."""
    if isinstance(value, list):
        return value
    if isinstance(value, dict):
        is_keyed_by_id = all(isinstance(each, dict) for each in value.values())
        return (is_keyed_by_id and unwrapped(value)) or transposed(value) or [value]
    return [] if value is None else [value]


def transposed(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Rows from whole columns, which is what `to_json` in pandas and `to_dict` in datasets give."""
    cells = list(table.values())
    if cells and all(isinstance(column, dict) and column.keys() == cells[0].keys() for column in cells):
        return [{name: column[index] for name, column in table.items()} for index in cells[0]]
    if all(isinstance(column, list) and len(column) == len(cells[0]) for column in cells):
        return [dict(zip(table, row, strict=True)) for row in zip(*cells, strict=True)]
    return []


def unwrapped(wrapper: dict[str, Any]) -> list[Any] | None:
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
