"""CSV and TSV, with whichever separator the header uses. Every cell stays text."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

from augment.reading import limits
from augment.reading.columns import Columns
from augment.reading.containers.grid import HEADER_SEARCH_ROWS, header_score, read_grid
from augment.reading.containers.lines import read_lines
from augment.reading.containers.parts import Part, in_parts
from augment.reading.records import BrokenFileError, Item, Problem

_SEPARATORS = ",\t;|"
_LONGEST_HEADER = 20_000


def read_delimited(head: str, text: TextIO, columns: Columns) -> Iterator[Item | Part]:
    # The csv module has one limit for the whole process, so it is never lowered here.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_CHARACTERS))
    lines = read_lines(head, text)
    sample = list(_take_characters(lines, limits.MEBIBYTE))
    items = read_grid(_rows(chain(sample, lines), _dialect(sample, columns)), columns)
    return in_parts((item, _characters(item)) for item in items)


def _characters(item: Item) -> int:
    return len(item.record) if isinstance(item, Problem) else sum(map(len, filter(None, item[1].values())))


def _take_characters(lines: Iterator[str], characters: int) -> Iterator[str]:
    for line in lines:
        yield line
        characters -= len(line)
        if characters <= 0:
            return


def _dialect(sample: list[str], columns: Columns) -> dict[str, Any]:
    """Go by the header alone: passages are full of commas and semicolons, which mislead `csv.Sniffer`."""
    top = islice((line[:_LONGEST_HEADER] for line in sample if line.strip()), HEADER_SEARCH_ROWS)
    splits = [
        (separator, line, next(csv.reader([line], delimiter=separator)))
        for line in top
        for separator in _SEPARATORS
    ]
    if not splits:
        return {}
    separator, header, _ = max(splits, key=lambda split: header_score(split[2], columns))
    # Spaces after a separator are padding only where the header has them too.
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": f"{separator} " in header}
    if separator == "\t" and not _quotes_are_syntax(sample):
        dialect["quoting"] = csv.QUOTE_NONE
    return dialect


def _quotes_are_syntax(sample: list[str]) -> bool:
    """Spreadsheets quote TSV cells as in CSV. Plain TSV has no quoting, and a cell may start with a quote."""
    try:
        for _ in csv.reader(sample, delimiter="\t", strict=True):
            pass
    except csv.Error as error:
        return "expected after" not in str(error)
    return True


def _rows(lines: Iterator[str], dialect: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    first_line, row_characters = 1, 0

    def measured() -> Iterator[str]:
        nonlocal row_characters
        for line in lines:
            row_characters += len(line)
            if row_characters > limits.MAX_RECORD_CHARACTERS:
                raise limits.record_too_large(f"the row at line {first_line}")
            yield line

    reader = csv.reader(measured(), strict=True, **dialect)
    try:
        for cells in reader:
            yield f"line {first_line}", cells
            first_line, row_characters = reader.line_num + 1, 0
    except csv.Error as error:
        raise BrokenFileError(
            f"the row at line {first_line} is cut off or has a stray quote ({error}). "
            "Export the file again, or double each quote inside a quoted cell."
        ) from None
