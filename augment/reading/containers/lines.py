"""A text file's lines, within the limits on their length and on a run of blank ones."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import TextIO

from augment.reading import limits

# A spreadsheet saves an empty row as its separators.
_BLANK = ' \t\r\n,;|"\ufeff'


def read_lines(head: str, text: TextIO) -> Iterator[str]:
    """Every line with its line end. `head` is the start of the file, which has been read already."""
    most = limits.MAX_RECORD_CHARACTERS
    first_lines = io.StringIO(head + text.readline(most + 1), newline="")
    blank_lines = 0
    for number, line in enumerate(chain(first_lines, iter(lambda: text.readline(most + 1), "")), 1):
        if len(line) > most:
            raise limits.record_too_large(f"line {number}")
        blank_lines = blank_lines + 1 if not line.lstrip(_BLANK) else 0
        if blank_lines > limits.MAX_BLANK_LINES:
            raise limits.too_many_empty(limits.MAX_BLANK_LINES, "blank lines")
        yield line
