"""Tell a file's kind from its first bytes, never from its name."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from augment.reading import limits
from augment.reading.columns import Columns
from augment.reading.containers import arrow, delimited, json_text
from augment.reading.containers.parts import Part
from augment.reading.records import BrokenFileError, Item, NotADatasetError, UnreadableFileError

_HEAD_SIZE = 2**16
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "it is an old or password-protected Office file. Save it as plain .xlsx.",
    b"\xfd7zXZ": "it is compressed with xz. Unpack it, or compress it with gzip.",
    b"\x28\xb5\x2f\xfd": "it is compressed with Zstandard. Unpack it, or compress it with gzip.",
    b"BZh91AY&SY": "it is compressed with bzip2. Unpack it, or compress it with gzip.",
}


class NotTextError(UnreadableFileError):
    """The bytes are not text in the expected encoding."""


class ContainerReader:
    """Reads one file's values. Afterwards `name` is the kind of file that it was."""

    def __init__(self, columns: Columns, encoding: str | None) -> None:
        self._columns = columns
        self._encoding = encoding
        self.name = ""

    def read(self, file: BinaryIO, size: int) -> Iterator[Item]:
        for each in self.read_in_parts(file, size):
            yield from each if isinstance(each, Part) else [each]

    def read_in_parts(self, file: BinaryIO, size: int) -> Iterator[Item | Part]:
        """Give items at first, and then only parts, if the file is large and of a kind that can be cut."""
        with decoding(self._encoding):
            yield from self._read_unpacked(unpacked(file, size), size)

    def _read_unpacked(self, file: BinaryIO, size: int) -> Iterable[Item | Part]:
        head = _peek(file)
        if head.startswith(b"PAR1"):
            self.name = "Parquet"
            return arrow.read_parquet(file, size)
        if head.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
            self.name = "Arrow"
            return arrow.read_ipc(file, size, has_footer=head.startswith(b"ARROW1"))
        if head.startswith(b"PK\x03\x04"):
            from augment.reading.containers import xlsx

            self.name = "xlsx"
            return xlsx.read_workbook(file, size, self._columns)
        for signature, remedy in _UNSUPPORTED.items():
            if head.startswith(signature):
                raise UnreadableFileError(remedy)
        return self._read_text(io.TextIOWrapper(file, encoding=self._encoding or "utf-8", newline=""))

    def _read_text(self, text: io.TextIOWrapper) -> Iterable[Item | Part]:
        head = text.read(_HEAD_SIZE).removeprefix("\ufeff")
        # UTF-16 without a byte-order mark decodes as UTF-8, and shows only by its NULs.
        if "\0" in head[:4]:
            raise UnicodeError
        if not head.strip() and len(head) < _HEAD_SIZE - 1:
            raise NotADatasetError("it is empty. Check that it was saved or downloaded in full.")
        if json_text.looks_like_json(head):
            self.name = "JSON"
            return json_text.read_json(head, text)
        if json_text.has_json_below_text(head):
            raise UnreadableFileError("its JSON has a comment or a ``` fence above it. Remove those lines.")
        self.name = "CSV"
        return delimited.read_delimited(head, text, self._columns)


def unpacked(file: BinaryIO, size: int) -> BinaryIO:
    is_gzip = _peek(file).startswith(b"\x1f\x8b")
    return io.BufferedReader(_LimitedGzip(file, size), _HEAD_SIZE) if is_gzip else file


@contextmanager
def decoding(encoding: str | None) -> Iterator[None]:
    """Explain what can go wrong between a file's bytes and its text."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise BrokenFileError("the gzip file is cut off or damaged. Download or copy it again.") from None
    except UnicodeError:
        raise NotTextError(
            f"it is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding with "
            "--encoding: cp1252 for Excel's plain CSV on Western Windows, utf-16 for its Unicode text."
        ) from None


def _peek(file: BinaryIO) -> bytes:
    head = file.read(16)
    file.seek(0)
    return head


class _LimitedGzip(gzip.GzipFile):
    """Stops at the limit on expansion, which nothing in a gzip file's header can be trusted to tell."""

    def __init__(self, file: BinaryIO, packed_bytes: int) -> None:
        super().__init__(fileobj=file, mode="rb")
        self._packed_bytes = packed_bytes

    def read(self, size: Any = -1) -> bytes:
        data = super().read(size)
        limits.check_expansion(self._packed_bytes, self.tell())
        return data
