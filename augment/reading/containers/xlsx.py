"""Excel workbooks: every visible sheet that has the needed columns."""

import datetime
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any, BinaryIO

import openpyxl
from openpyxl.utils import range_boundaries

from augment.base.terminal import quoted
from augment.reading import limits
from augment.reading.columns import Columns
from augment.reading.containers.grid import read_grid
from augment.reading.records import BrokenFileError, Item, NotADatasetError, UnreadableFileError

_DAMAGED = "the workbook is cut off or damaged. Open it in a spreadsheet program and save it again."
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_PERCENT_FORMAT = re.compile(r"0(?:\.(0+))?%")


def read_workbook(file: BinaryIO, size: int, columns: Columns) -> Iterator[Item]:
    _check_archive(file, size)
    # One view has the values that formulas last gave. The other has the formulas, for cells with no such
    # value: programs that write a text such as "=1+1" store it as one.
    with closing(_open(file, data_only=True)) as values, closing(_open(file, data_only=False)) as formulas:
        sheets = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
        strays: list[NotADatasetError] = []
        for sheet in sheets:
            try:
                yield from read_grid(_rows(sheet, formulas[sheet.title]), columns)
            except NotADatasetError as error:
                strays.append(error)
            except UnreadableFileError as error:
                raise type(error)(f"in sheet {quoted(sheet.title)}, {error}") from None
        if strays and len(strays) == len(sheets):
            raise strays[0]


def _check_archive(file: BinaryIO, size: int) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise BrokenFileError(_DAMAGED) from None
    if not any(member.filename.startswith("xl/") for member in members):
        raise NotADatasetError(
            "it is a zip archive and not an .xlsx workbook. Unpack it, or save it as .xlsx."
        )
    unpacked = sum(member.file_size for member in members)
    limits.check_expansion(size, unpacked)
    if unpacked > limits.MAX_WORKBOOK_BYTES:
        raise UnreadableFileError(
            f"it expands past the limit of {limits.MAX_WORKBOOK_BYTES // limits.MEBIBYTE:,} MiB "
            "for a workbook. Save it as CSV."
        )


def _open(file: BinaryIO, *, data_only: bool) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            return openpyxl.load_workbook(file, read_only=True, data_only=data_only, keep_links=False)
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise BrokenFileError(_DAMAGED) from error


def _rows(sheet: Any, formula_sheet: Any) -> Iterator[tuple[str, list[str]]]:
    # Some programs state the wrong size for a sheet, and openpyxl would stop there.
    sheet.reset_dimensions()
    formula_sheet.reset_dimensions()
    name, width = quoted(sheet.title), 0
    rows = zip(sheet.iter_rows(), formula_sheet.iter_rows(values_only=True), strict=True)
    try:
        merges = _merges(sheet)
        merged: dict[int, tuple[int, str]] = {}  # by column: the last row of a merged cell, and its text
        for number, (cells, formulas) in enumerate(rows, 1):
            if number > limits.MAX_BLANK_LINES:
                raise ValueError("more rows than a sheet can have")
            texts = [_shown(cell, formula) for cell, formula in zip(cells, formulas, strict=True)]
            # A sheet does not store the blank cells that end a row.
            width = max(width, len(texts))
            texts += [""] * (width - len(texts))
            # People merge a passage's cell down beside its questions. Only the top one holds the text.
            merged |= {
                column: (last, texts[column]) for column, last in merges.get(number, []) if column < width
            }
            for column, (last, text) in merged.items():
                if number <= last:
                    texts[column] = text
            yield f"sheet {name}, row {number}", texts
    except Exception as error:
        raise BrokenFileError(_DAMAGED) from error


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """The column and last row of each merged cell, by its first row. Streaming, openpyxl does not tell."""
    merges = defaultdict(list)
    with sheet._get_source() as xml:
        overlap = b""
        while chunk := xml.read(limits.MEBIBYTE):
            for match in _MERGED_RANGE.finditer(overlap + chunk):
                column, first, _, last = range_boundaries(match[1].decode())
                merges[first].append((column - 1, last))
            overlap = chunk[-100:]
    return merges


def _shown(cell: Any, formula: Any) -> str:
    """The cell as its author saw it: 007 and 45% are stored as 7 and 0.45, with a format."""
    value = cell.value
    if value is None:
        # A formula that gave "" has the type of a string, and is a blank cell.
        return formula if isinstance(formula, str) and cell.data_type != "str" else ""
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, int | float):
        return _shown_number(value, cell.number_format or "")
    return str(value)


def _shown_number(value: float, number_format: str) -> str:
    if percent := _PERCENT_FORMAT.fullmatch(number_format):
        return f"{value:.{len(percent[1] or '')}%}"
    if plain := re.fullmatch(r"(#,##)?(0+)(?:\.(0+))?", number_format):
        grouping, digits, decimals = "," if plain[1] else "", len(plain[2]), len(plain[3] or "")
        return f"{value:0{digits}{grouping}.{decimals}f}"
    return str(int(value)) if value == int(value) else str(value)
