"""Read bare passages, which have no questions: text files, and tables that have only a passage column."""

import io
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

from augment.reading import limits
from augment.reading.cells import as_text
from augment.reading.columns import Columns
from augment.reading.containers.detect import ContainerReader, decoding, unpacked
from augment.reading.inputs import MARKDOWN, PLAIN_TEXT, Input
from augment.reading.layouts.detect import LayoutReader
from augment.reading.layouts.nested import question_keys
from augment.reading.layouts.rows import to_json
from augment.reading.options import ReadOptions
from augment.reading.paths import lifted
from augment.reading.prose import read_markdown, read_plain_text
from augment.reading.records import BadRecordError, Problem, Record, UnreadableFileError

_PROBED_RECORDS = 100
# Lists and objects are searched for passages down to the depth of SQuAD's paragraphs.
_MAX_DEPTH = 6

# A title and a passage.
Bare = tuple[str, str]


class NotBareError(Exception):
    """The file is no table of bare passages. Reading it as questions will say what is wrong."""


def holds_questions(source: Input, options: ReadOptions) -> bool:
    """Judged by content, since questions may be saved as .txt too."""
    if source.sha256 or MARKDOWN.search(source.location.name):
        return bool(source.sha256)
    columns = Columns(options.columns)
    with source.location.open() as stream:
        size = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        try:
            results = LayoutReader(columns).read(
                ContainerReader(columns, options.encoding).read(stream, size)
            )
            return any(isinstance(result, Record) for result in islice(results, _PROBED_RECORDS))
        except (UnreadableFileError, OSError):
            return False


class BareReader:
    """Reads one file's passages. Afterwards `name` is the kind of file that it was."""

    def __init__(self, options: ReadOptions) -> None:
        self._columns = Columns(options.columns, needs_questions=False)
        self._encoding = options.encoding
        self.name = ""

    def read(self, file_name: str, stream: BinaryIO, size: int) -> Iterator[Bare | Problem]:
        suffix = PLAIN_TEXT.search(file_name) or MARKDOWN.search(file_name)
        if not suffix:
            yield from self._read_table(stream, size)
            return
        title = file_name[: suffix.start()].encode(errors="replace").decode()
        with decoding(self._encoding):
            text = io.TextIOWrapper(unpacked(stream, size), encoding=self._encoding or "utf-8")
            if suffix.re is MARKDOWN:
                self.name, passages = "Markdown", read_markdown(text)
            else:
                self.name, passages = "text", (("", passage) for passage in read_plain_text(text))
            for heading, passage in passages:
                yield heading or title, passage

    def _read_table(self, stream: BinaryIO, size: int) -> Iterator[Bare | Problem]:
        container = ContainerReader(self._columns, self._encoding)
        found, unusable = False, 0
        try:
            for item in container.read(stream, size):
                self.name = f"passages ({container.name})"
                for result in [item] if isinstance(item, Problem) else self.read_value(*item):
                    is_problem = isinstance(result, Problem)
                    found, unusable = found or not is_problem, unusable + 1 if is_problem else 0
                    if unusable > limits.MAX_UNUSABLE_RECORDS:
                        raise limits.too_many_empty(limits.MAX_UNUSABLE_RECORDS, "unusable records")
                    yield result
        except UnreadableFileError:
            if found:
                raise
        if not found:
            raise NotBareError

    def read_value(self, place: str, value: Any, title: Any = "", depth: int = 0) -> Iterator[Bare | Problem]:
        if isinstance(value, list) and depth < _MAX_DEPTH:
            for number, each in enumerate(value, 1):
                yield from self.read_value(f"{place}, item {number}".lstrip(", "), each, title, depth + 1)
            return
        row = value if isinstance(value, dict) else {}
        roles = self._columns.match(tuple(row))
        # Taking only the passages of labelled data would lose its labels without a word.
        if roles.question or roles.answer or any(map(row.get, question_keys(row, roles, self._columns))):
            raise NotBareError
        title = row.get(roles.title, title)
        if isinstance(inner := row.get(roles.context or "data"), list) and isinstance(
            next(iter(inner), {}), dict | list
        ):
            yield from self.read_value(place, inner, title, depth + 1)
            return
        try:
            row = lifted(row, roles.paths)
            if not roles.context:
                raise BadRecordError("it has no context or text column; name one with --column context=NAME")
            bare = as_text(title, "title"), as_text(row[roles.context], "context")
            "".join(bare).encode()
        except BadRecordError as error:
            yield Problem(place, "", str(error), to_json(place, value))
        except UnicodeEncodeError:
            yield Problem(place, "", "its text holds half of a UTF-16 pair", to_json(place, value))
        else:
            if bare[1].strip():
                yield bare
