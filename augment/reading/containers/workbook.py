"""The parts of an .xlsx archive, as ECMA-376 lays them out: its sheets, its strings and its number formats.

The compiled readers do not give a cell's number format, and openpyxl takes ten times as long as parsing
the XML does. So the few parts that hold cells are read here, with the standard library's parser.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, fromstring
from zipfile import ZipFile

_BLOCK_BYTES = 2**16
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")
_MERGED_RANGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")


class Sheet(NamedTuple):
    name: str
    path: str


class Workbook:
    """`formats` has each style's number format: its code, or the number of one that Excel has built in."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        (path,) = self._related("", "officeDocument").values()
        book = fromstring(archive.read(path))
        self.namespace = book.tag.removesuffix("workbook")
        self._plain_text, self._run = f"{self.namespace}t", f"{self.namespace}r"
        self.counts_from_1904 = any(
            settings.get("date1904") in ("1", "true") for settings in book.iterfind("{*}workbookPr")
        )
        paths = self._related(path, "worksheet")
        self.visible_sheets = [
            Sheet(sheet.attrib["name"], paths[relation])
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, relation in sheet.items()
            if key.endswith("}id") and relation in paths and sheet.get("state", "visible") == "visible"
        ]
        self.strings = [
            self.text_of(item)
            for part in self._related(path, "sharedStrings").values()
            for item in _children(archive.read(part), "{*}sst")
        ]
        self.formats = [
            each for part in self._related(path, "styles").values() for each in self._formats(part)
        ]

    def read(self, sheet: Sheet) -> tuple[Iterator[Element], dict[int, list[tuple[int, int]]]]:
        """A sheet's rows; and, by its first row, the column and the last row of each merged cell."""
        xml = self._archive.read(sheet.path)
        # Merged cells are listed after the rows, so they are searched for and not waited for.
        merges = defaultdict(list)
        for letters, first, last in _MERGED_RANGE.findall(xml, max(0, xml.rfind(b"sheetData>"))):
            merges[int(first)].append((column_index(letters.decode()), int(last)))
        return _children(xml, "*/{*}sheetData"), merges

    def text_of(self, item: Element) -> str:
        """A string's text, whether plain or in runs of several styles, without any phonetic guide."""
        text = item.findtext(self._plain_text, "")
        if len(item) > 1 or not text:
            text += "".join(run.findtext(self._plain_text, "") for run in item.findall(self._run))
        return unescaped(text) if "_" in text else text

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """The paths of the parts of this kind that a part refers to, by the ids that it uses."""
        folder, name = posixpath.split(part)
        return {
            each.attrib["Id"]: posixpath.normpath(posixpath.join(folder, each.attrib["Target"])).lstrip("/")
            for each in fromstring(self._archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
            if each.attrib["Type"].endswith(f"/{kind}")
        }

    def _formats(self, part: str) -> list[str | int]:
        styles = fromstring(self._archive.read(part))
        codes = {
            int(each.attrib["numFmtId"]): each.attrib["formatCode"]
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        numbers = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf"))
        return [codes.get(number, number) for number in numbers]


def _children(xml: bytes, path: str) -> Iterator[Element]:
    """The children of the element at `path`, each as soon as it is whole.

    `iterparse` would be slower, since it goes back into Python for every element.
    """
    builder = TreeBuilder()
    document = builder.start("document", {})
    parser, parent = XMLParser(target=builder), None
    for start in range(0, len(xml), _BLOCK_BYTES):
        parser.feed(xml[start : start + _BLOCK_BYTES])
        parent = document.find(path) if parent is None else parent
        if parent is not None:
            yield from parent[:-1]
            del parent[:-1]
    parser.close()
    yield from document.iterfind(f"{path}/*")


def unescaped(text: str) -> str:
    """XML cannot hold control characters, so Excel writes a carriage return as `_x000D_`."""
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)


@cache
def column_index(letters: str) -> int:
    """0 for A, and 26 for AA."""
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError("not a column")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
