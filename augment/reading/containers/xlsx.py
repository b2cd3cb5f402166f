"""Excel workbooks: every visible sheet that has the needed columns."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from string import digits
from typing import BinaryIO
from xml.etree.ElementTree import Element, ParseError

from augment.base.terminal import quoted
from augment.reading import limits
from augment.reading.columns import Columns
from augment.reading.containers.grid import read_grid
from augment.reading.containers.number_formats import shown
from augment.reading.containers.workbook import Sheet, Workbook, column_index, unescaped
from augment.reading.records import BrokenFileError, Item, NotADatasetError, UnreadableFileError

# What zipfile and the XML parser raise, and what a part or a value that is missing or out of place does.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ParseError,
    LookupError,
    ValueError,
)


def read_workbook(file: BinaryIO, size: int, columns: Columns) -> Iterator[Item]:
    with _explaining_damage():
        archive = zipfile.ZipFile(file)
        _check_archive(archive.infolist(), size)
        book = Workbook(archive)
    strays: list[NotADatasetError] = []
    for sheet in book.visible_sheets:
        try:
            yield from read_grid(_rows(book, sheet), columns, is_workbook=True)
        except NotADatasetError as error:
            strays.append(error)
        except UnreadableFileError as error:
            raise type(error)(f"in sheet {quoted(sheet.name)}, {error}") from None
    if strays and len(strays) == len(book.visible_sheets):
        raise strays[0]


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise BrokenFileError(
            "the workbook is cut off or damaged. Open it in a spreadsheet program and save it again."
        ) from error


def _check_archive(members: list[zipfile.ZipInfo], size: int) -> None:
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


def _rows(book: Workbook, sheet: Sheet) -> Iterator[tuple[str, list[str]]]:
    name, number, width = quoted(sheet.name), 0, 0
    cells = _CellReader(book)
    merged: dict[int, tuple[int, str]] = {}  # by column: the last row of a merged cell, and its text
    with _explaining_damage():
        rows, merges = book.read(sheet)
        for row in rows:
            number = int(row.get("r") or number + 1)
            if number > limits.MAX_BLANK_LINES:
                raise ValueError("more rows than a sheet can have")
            texts = cells.read(row)
            # People merge a passage's cell down beside its questions. Only the top one holds the text.
            for column, last in merges.get(number, ()):
                merged[column] = last, texts.get(column, "")
            if not texts:
                continue
            for column, (last, text) in merged.items():
                if number <= last:
                    texts[column] = text
            # A sheet does not store blank cells.
            width = max(width, max(texts) + 1)
            filled = [""] * width
            for column, text in texts.items():
                filled[column] = text
            yield f"sheet {name}, row {number}", filled


class _CellReader:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._value, self._formula, self._inline = (book.namespace + tag for tag in ("v", "f", "is"))
        # The last text in each column, since a passage may stand on its first question's row alone.
        self._nearby: dict[int, str] = {}

    def read(self, row: Element) -> dict[int, str]:
        """The text of each cell that is not blank, by its column."""
        book, column = self._book, -1
        texts: dict[int, str] = {}
        numbers: list[tuple[int, float | datetime, str | int]] = []
        for cell in row:
            reference = cell.get("r")
            column = column_index(reference.rstrip(digits)) if reference else column + 1
            kind = cell.get("t", "n")
            if kind == "inlineStr" and (inline := cell.find(self._inline)) is not None:
                text = book.text_of(inline)
            elif not (value := cell.findtext(self._value)):
                # Programs that write a text such as "=1+1" store it as a formula that has no value yet.
                # A formula that gave "" has the type of a string, and is a blank cell.
                formula = cell.findtext(self._formula)
                text = "" if formula is None or kind == "str" else f"={formula}"
            elif kind == "s":
                text = book.strings[int(value)]
            elif kind in ("n", "d"):
                style = book.formats[int(cell.get("s", 0))] if book.formats else 0
                if style or not value.isdigit():
                    numbers.append(
                        (column, float(value) if kind == "n" else datetime.fromisoformat(value), style)
                    )
                    continue
                text = value
            else:
                text = str(bool(int(value))).upper() if kind == "b" else unescaped(value)
            if text:
                texts[column] = text
        self._nearby |= texts
        for column, number, style in numbers:
            texts[column] = shown(number, style, book.counts_from_1904, self._nearby.values())
        return texts
