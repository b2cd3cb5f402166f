"""Follow a `--column` path, such as `document.text` or `passages[0].text`, into a row's nested fields."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from augment.base.terminal import quoted
from augment.reading.literals import parse_literal
from augment.reading.records import BadRecordError


def steps_of(path: str) -> list[str]:
    return re.findall(r"[^.\[\]]+", path)


def lifted(row: dict[Any, Any], paths: Iterable[str]) -> dict[Any, Any]:
    """The row with each path's value moved out to a field of its own, named by the path."""
    for path in paths:
        value, rest = _take(row, steps_of(path))
        row = (rest or {}) | {path: value}
    return row


def _take(value: Any, steps: Sequence[str]) -> tuple[Any, Any]:
    """What the steps lead to, and what is left without it. A name is looked up in each item of a list."""
    if not steps:
        return value, None
    step, later = steps[0], steps[1:]
    value = parse_literal(value)
    if value in (None, "", [], {}):
        return value or None if not isinstance(value, list) or step.isdecimal() else [], value
    if isinstance(value, dict) and step in value:
        found, rest = _take(value[step], later)
        return found, {name: each for name, each in (value | {step: rest}).items() if name != step or rest}
    if isinstance(value, list) and step.isdecimal():
        index = int(step)
        if index >= len(value):
            return None, value
        found, rest = _take(value[index], later)
        return found, [*value[:index], rest, *value[index + 1 :]]
    if isinstance(value, list):
        taken = [_take(each, steps) for each in value]
        found = [item for each, _ in taken for item in (each if isinstance(each, list) else [each])]
        return found, [rest for _, rest in taken]
    fields = f"the fields {quoted(', '.join(value))}" if isinstance(value, dict) else quoted(value)
    raise BadRecordError(f"a --column path asks for {quoted(step)} where the record has {fields}")
