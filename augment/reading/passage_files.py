"""Cells that name a passage's file instead of holding its text."""

import io
import re
from dataclasses import replace
from functools import lru_cache

from augment.base.files import Location, fingerprint
from augment.base.terminal import quoted
from augment.reading import limits
from augment.reading.containers.detect import decoding
from augment.reading.inputs import Input
from augment.reading.records import BadRecordError, UnreadableFileError
from augment.reading.report import InputFile, ReadReport

LONGEST_NAME = 300
_TEXT = "txt|text|md|markdown|rst"
_TEXT_FILE = re.compile(rf"[^\n\0]+\.({_TEXT})", re.I)
# A sentence may end with a file's name too, so without a folder only a few words count as one.
_PATH = re.compile(
    rf"\w+://\S+|(?a:[\w.:-]*([/\\][\w.-]{{3,}})+)|"
    rf"(\S*[/\\].*|(\S+ ){{0,2}}\S+)\.({_TEXT}|pdf|docx?|odt|rtf|html?|xml|json|story)",
    re.I,
)
# A sentence may also begin with a path or an address, and Chinese puts no space after one.
_SENTENCE = re.compile(r"[，。！？；]|( \S+){8}")


def refuse_file_names(cell: str) -> str:
    """Stand in for `PassageFiles.text_of` in a process that cannot see the input's folder."""
    name = cell.strip()
    if not _is_prose(name) and (_TEXT_FILE.fullmatch(name) or _is_path(name)):
        raise BadRecordError("its passage may be a file")
    return cell


def _is_prose(cell: str) -> bool:
    """A quick test, which nearly every passage passes."""
    return "." not in cell[-9:-1] and " " in cell


def _is_path(cell: str) -> bool:
    return bool(_PATH.fullmatch(cell)) and not _SENTENCE.search(cell)


class PassageFiles:
    """Reads the text files that one input names, which must lie in its folder or below it."""

    def __init__(self, source: Input, encoding: str | None) -> None:
        self._source, self._encoding = source, encoding
        self._read: dict[Location, tuple[str, int]] = {}
        self._text = lru_cache(maxsize=8)(self._read_text)

    def text_of(self, cell: str) -> str:
        """The text of the file that the cell names, or the cell itself where it is a passage."""
        name = cell.strip()
        if _is_prose(name):
            return cell
        if _TEXT_FILE.fullmatch(name) and (location := self._beside(name)):
            return self._text(location)
        if _is_path(name):
            raise BadRecordError(
                f"its passage is only the path {quoted(name, 100)}, and no such .txt or .md file lies in "
                "this input's folder; put it there, or name the column of texts with --column context=NAME"
            )
        return cell

    def add_to(self, report: ReadReport) -> None:
        """The files count as inputs, so that no output replaces one and a change to one is noticed."""
        for location, (sha256, size) in self._read.items():
            report.inputs.append(InputFile(str(location), self._source.domain, "passage file", sha256, size))
            report.sources.append(replace(self._source, location=location))

    def _beside(self, name: str) -> Location | None:
        """A dataset from elsewhere must not be able to draw the user's other files into a corpus."""
        folder, steps = self._source.location.parent, re.split(r"[/\\]", name)
        if (
            not self._source.location.path
            or not steps[0]
            or ".." in steps
            or max(map(len, map(str.encode, steps))) > 255
        ):
            return None
        location = folder / "/".join(step for step in steps if step != ".")
        is_inside = not location.local_path or location.local_path.is_relative_to(folder.local_path or "")
        return location if is_inside and location.is_file() else None

    def _read_text(self, location: Location) -> str:
        try:
            with location.open() as stream, decoding(self._encoding):
                self._read[location] = fingerprint(stream)
                file = io.TextIOWrapper(stream, encoding=self._encoding or "utf-8", newline="")
                text = file.read(limits.MAX_RECORD_CHARACTERS + 1).removeprefix("\ufeff")
        except UnreadableFileError as error:
            raise BadRecordError(f"its passage is the file {location}, but {error}") from None
        if not text.strip():
            raise BadRecordError(f"its passage is the file {location}, which is empty")
        return text
