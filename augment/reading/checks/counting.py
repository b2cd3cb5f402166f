"""The other ways in which tools count offsets, each turned into Python's count of code points."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

_LINE_END = re.compile(r"\r\n|\n")


def _from_encoded(context: str, offset: int, encoding: str, unit_bytes: int) -> list[int]:
    encoded = _encoded(context, encoding)
    if offset * unit_bytes > len(encoded):
        return []
    try:
        return [len(encoded[: offset * unit_bytes].decode(encoding))]
    except UnicodeDecodeError:  # the offset falls inside a character
        return []


def _from_other_line_ends(context: str, offset: int) -> list[int]:
    """Offsets that were counted before CRLF became LF, or the reverse."""
    as_lf, as_crlf, crlf_before, lf_before = _line_ends(context)
    return [
        offset + crlf_before[bisect_left(as_lf, offset)],
        offset - lf_before[bisect_left(as_crlf, offset)],
    ]


# A passage's answers come one after another, so the work on its text is done once.
@lru_cache(maxsize=2)
def _encoded(context: str, encoding: str) -> bytes:
    return context.encode(encoding, "surrogatepass")


@lru_cache(maxsize=1)
def _line_ends(context: str) -> tuple[list[int], list[int], list[int], list[int]]:
    """Where each line end would be if all were LF or all CRLF, and how many of each kind precede it."""
    as_lf, as_crlf, crlf_before, lf_before = [], [], [0], [0]
    for match in _LINE_END.finditer(context):
        as_lf.append(match.start() - crlf_before[-1])
        as_crlf.append(match.start() + lf_before[-1])
        is_crlf = match.group() == "\r\n"
        crlf_before.append(crlf_before[-1] + is_crlf)
        lf_before.append(lf_before[-1] + (not is_crlf))
    return as_lf, as_crlf, crlf_before, lf_before


# Each gives the code-point offsets that an offset may stand for. The names appear in reports.
COUNTINGS: dict[str, Callable[[str, int], list[int]]] = {
    "counted in UTF-16 units": lambda context, offset: _from_encoded(context, offset, "utf-16-le", 2),
    "counted in UTF-8 bytes": lambda context, offset: _from_encoded(context, offset, "utf-8", 1),
    "counted from 1": lambda _, offset: [offset - 1] if offset else [],
    "counted with other line ends": _from_other_line_ends,
}
