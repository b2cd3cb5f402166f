"""The ways in which tools count offsets, each turned into Python's count of code points."""

import re
from bisect import bisect_left
from functools import lru_cache
from itertools import product
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n|\n")
_ENCODINGS = {"UTF-16 units": ("utf-16-le", 2), "UTF-8 bytes": ("utf-8", 1)}
_PIECES = {"words": r"\S+", "words and punctuation marks": r"\w+|[^\w\s]", "graphemes": r"\X"}


class Counting(NamedTuple):
    unit: str = "characters"
    # Whether the text had LF where it now has CRLF, or the reverse, when it was counted.
    other_line_ends: bool = False
    first: int = 0

    def __str__(self) -> str:
        """The name of the repair in reports."""
        ways = (
            f"in {self.unit}" * (self.unit != "characters"),
            "with other line ends" * self.other_line_ends,
            "from 1" * self.first,
        )
        return f"counted {', '.join(filter(None, ways))}"

    @property
    def strangeness(self) -> int:
        """How many ways it departs from Python's. Words weigh double, as they put an answer anywhere."""
        return (self.unit != "characters") + self.unit.startswith("words") + self.other_line_ends + self.first

    def place(self, context: str, offset: int) -> int | None:
        """The code point that the offset stands for, if it stands for any."""
        unit, other_line_ends, first = self
        if offset < first:
            return None
        if not other_line_ends or "\n" not in context:
            return _from_units(context, offset - first, unit)
        counted, line_ends, shifts = _with_other_line_ends(context)
        place = _from_units(counted, offset - first, unit)
        return None if place is None else place + shifts[bisect_left(line_ends, place)]


PLAIN = Counting()
# Every other way of counting, the most ordinary first.
COUNTINGS = sorted(
    (
        *map(Counting._make, product(("characters", *_ENCODINGS), (False, True), (0, 1))),
        *map(Counting._make, product(("words", "words and punctuation marks"), (False,), (0, 1))),
    ),
    key=lambda counting: (counting.strangeness, counting.unit == "characters"),
)[1:]


def _from_units(text: str, offset: int, unit: str) -> int | None:
    if unit in _PIECES:
        starts = _piece_starts(text, unit)
        return starts[offset] if offset < len(starts) else None
    if unit == "characters" or text.isascii():
        return offset
    encoding, width = _ENCODINGS[unit]
    encoded = _encoded(text, encoding)
    if len(encoded) == width * len(text):
        return offset
    try:
        return len(encoded[: offset * width].decode(encoding)) if offset * width <= len(encoded) else None
    except UnicodeDecodeError:  # The offset falls inside a character.
        return None


# A passage's answers come one after another, so the work on its text is done once.
@lru_cache(maxsize=6)
def _encoded(text: str, encoding: str) -> bytes:
    return text.encode(encoding, "surrogatepass")


@lru_cache(maxsize=3)
def _piece_starts(text: str, unit: str) -> list[int]:
    import regex

    return [*(match.start() for match in regex.finditer(_PIECES[unit], text)), len(text)]


@lru_cache(maxsize=1)
def _with_other_line_ends(context: str) -> tuple[str, list[int], list[int]]:
    """The text as it was counted, where its lines ended, and how far each line has moved since."""
    line_end = "\n" if "\r\n" in context else "\r\n"
    line_ends, shifts = [], [0]
    for match in _LINE_END.finditer(context):
        line_ends.append(match.start() - shifts[-1])
        shifts.append(shifts[-1] + len(match[0]) - len(line_end))
    return _LINE_END.sub(line_end, context), line_ends, shifts
