"""Read the lists and dicts that pandas, NumPy and JSON writers leave in table cells, running nothing."""

import json
import re
from typing import Any

_TOKEN = re.compile(
    r"""[\s,]*+(?:
        (?P<string>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")
      | (?P<number>-?\d{1,18}(?:\.\d*)?(?!\d))
      | (?P<dtype>dtype=(?:\w+|'[^']*'))
      | (?P<open>[\[({]|(?:array|np\.\w+)\()
      | (?P<close>[\])}])
      | (?P<colon>:)
      | (?P<name>None|nan|True|False)
    )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ESCAPE = re.compile(r"""\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5}|U0010[0-9a-f]{4}|[nrt\\'"])""")
_NAMES = {"None": None, "nan": None, "True": True, "False": False}
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_COLON = object()
_MAX_DEPTH = 8


def parse_literal(cell: Any) -> Any:
    """The value that a cell spells, or the cell itself where it spells none or is not text.

    Commas are optional, since NumPy prints `['a' 'b']`; Python's own parser would read that as `['ab']`.
    """
    if not isinstance(cell, str) or not (text := cell.strip()).startswith(("[", "(", "{", "array(")):
        return cell
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    try:
        return _parse_repr(text)
    except ValueError:
        return cell


def _parse_repr(text: str) -> Any:
    openers: list[str] = []
    values: list[list[Any]] = [[]]
    position = 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None or match.lastgroup is None or len(openers) > _MAX_DEPTH:
            raise ValueError("not a literal")
        kind, token, position = match.lastgroup, match[match.lastgroup], match.end()
        if kind == "open":
            openers.append(token)
            values.append([])
        elif kind == "close":
            if not openers or _CLOSERS[openers[-1][-1]] != token:
                raise ValueError("unbalanced brackets")
            value = _collection(openers.pop(), values.pop())
            values[-1].append(value)
        elif kind != "dtype":
            values[-1].append(_scalar(kind, token))
    if openers or len(values[0]) != 1:
        raise ValueError("not one value")
    return values[0][0]


def _scalar(kind: str, token: str) -> Any:
    if kind == "string":
        return _ESCAPE.sub(lambda escape: escape.group().encode().decode("unicode_escape"), token[1:-1])
    if kind == "number":
        return float(token) if "." in token else int(token)
    return _COLON if kind == "colon" else _NAMES[token]


def _collection(opener: str, items: list[Any]) -> Any:
    if opener == "{":
        keys, colons, items = items[0::3], items[1::3], items[2::3]
        if _COLON in items or colons != [_COLON] * len(keys) or not all(isinstance(k, str) for k in keys):
            raise ValueError("not a dict")
        return dict(zip(keys, items, strict=True))
    if _COLON in items:
        raise ValueError("a colon in a list")
    if opener in _CLOSERS:
        return items
    (wrapped,) = items  # array(...) and np.int32(...) each wrap one value.
    return wrapped


def as_list(cell: Any) -> list[Any] | None:
    """The cell's list, which is text where an export has passed through a CSV file."""
    value = parse_literal(cell)
    return value if isinstance(value, list) else None
