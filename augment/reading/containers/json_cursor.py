"""Step through a JSON text that is too large to parse at once. Python's own decoder does the parsing."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from augment.reading import limits
from augment.reading.records import BrokenFileError, UnreadableFileError

# Python and pandas write NaN for a missing value, and people paste raw line breaks into strings.
DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
# A number, a word or an escape that stops this near the end of the buffer may go on in the file.
_MARGIN = 32


class ValueTooLargeError(UnreadableFileError):
    """The value at the cursor is past the limit for one record. The cursor has not moved."""


class JsonCursor:
    def __init__(self, head: str, text: TextIO) -> None:
        self._text = text
        self._buffer = head
        self._position = 0
        self._at_end = False
        self._line = 1
        self._counted_to = 0
        self.last_length = 0
        # Reading ahead finds the end of a small file, which then needs parsing only once.
        self._read_more()

    @property
    def line(self) -> int:
        self._line += self._buffer.count("\n", self._counted_to, self._position)
        self._counted_to = self._position
        return self._line

    def peek(self) -> str:
        """Move past white space and return the next character, or "" at the end."""
        skipped = 0
        while True:
            start = self._position
            self._position = _SPACE.match(self._buffer, start).end()  # type: ignore[union-attr]
            if self._position < len(self._buffer) or self._at_end:
                return self._buffer[self._position : self._position + 1]
            skipped += self._position - start
            if skipped > limits.MAX_RECORD_CHARACTERS:
                raise limits.record_too_large(f"the white space before line {self.line}")
            self._read_more()

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                runs_out = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - _MARGIN
                if self._at_end or not runs_out:
                    self._position = error.pos
                    raise self._broken(error.msg.removesuffix(" at")) from None
            except RecursionError:
                raise limits.nested_too_deeply(f"the value at line {self.line}") from None
            except ValueError:
                raise self._broken("A number has thousands of digits") from None
            else:
                if self._at_end or end <= len(self._buffer) - _MARGIN:
                    self.last_length, self._position = end - self._position, end
                    return value
            if len(self._buffer) - self._position > limits.MAX_RECORD_CHARACTERS + _MARGIN:
                raise ValueTooLargeError(limits.record_too_large(f"the value at line {self.line}"))
            self._read_more()

    def elements(self) -> Iterator[int]:
        """Stop before each element of an array, giving its number. The caller reads the element."""
        return self._parts("[", "]")

    def members(self) -> Iterator[str]:
        """Stop before each value of an object, giving its key. The caller reads the value."""
        for _ in self._parts("{", "}"):
            if self.peek() != '"':
                raise self._broken("Expecting a name in double quotes")
            key = self.value()
            self._expect(":")
            yield key

    def _parts(self, opener: str, closer: str) -> Iterator[int]:
        self._expect(opener)
        number = 0
        while self.peek() != closer:
            if number:
                self._expect(",")
            number += 1
            yield number
        self._expect(closer)

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._broken(f"Expecting '{character}'")
        self._position += 1

    def _read_more(self) -> None:
        """Make the unread part several times longer, so that a large value is not parsed often."""
        self._line = self.line
        unread = self._buffer[self._position :]
        room = limits.MAX_RECORD_CHARACTERS + 2 * _MARGIN - len(unread)
        wanted = max(_MARGIN, min(max(4 * limits.MEBIBYTE, 3 * len(unread)), room))
        more = self._text.read(wanted)
        self._at_end = len(more) < wanted
        self._buffer, self._position, self._counted_to = unread + more, 0, 0

    def _broken(self, why: str) -> BrokenFileError:
        return BrokenFileError(
            f"the JSON is cut off or invalid at line {self.line} ({why}). "
            "Download or export the file again, or mend that line."
        )
