"""JSON and JSON Lines, a record at a time, so that a file may be far larger than memory."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO, TypeAlias

from augment.reading import limits
from augment.reading.containers.json_cursor import DECODER, JsonCursor, ValueTooLargeError
from augment.reading.containers.lines import read_lines
from augment.reading.containers.parts import Part, in_parts
from augment.reading.records import Item, Problem
from augment.reading.spool import Spool

# An opening bracket alone does not show JSON, since a table's title may be "[draft] questions".
_JSON_START = re.compile(r'\s*(\{\s*(["\'}]|$)|\[\s*([\[\]{"]|\d+\s*,|$)|$)')
_JSON_BELOW_TEXT = re.compile(r"\s*+((```|//|#).*+\s++)++[\[{]\s*+[{\"]")

# An item of a document, and the length of its text.
_SizedItem: TypeAlias = tuple[Item, int]


def looks_like_json(head: str) -> bool:
    return _JSON_START.match(head) is not None


def has_json_below_text(head: str) -> bool:
    """Whether a comment or a Markdown fence stands above JSON, as when it is pasted from a chat."""
    return _JSON_BELOW_TEXT.match(head) is not None


def read_json(head: str, text: TextIO) -> Iterator[Item | Part]:
    head += text.readline(limits.MAX_RECORD_CHARACTERS) + text.read(1024)
    if not _is_json_lines(head):
        return in_parts(_read_document(JsonCursor(head, text)))
    lines = enumerate(read_lines(head, text), 1)
    return in_parts(((numbered, len(numbered[1])) for numbered in lines), _decode_lines)


def _is_json_lines(head: str) -> bool:
    """Whether the first line break could not be inside one JSON object. Either line may be a broken one."""
    first_line, _, rest = head.lstrip().replace("\r", "\n").partition("\n")
    before, after = first_line.rstrip()[-1:], rest.lstrip()[:1]
    if not (first_line.startswith("{") and after):
        return False
    return (after == "{" and before not in "[,:") or (before == "}" and after not in ",]}")


def _decode_lines(lines: Iterable[tuple[int, str]]) -> Iterator[Item]:
    """Read JSON Lines, in which a broken line spoils only itself."""
    for number, line in lines:
        place = f"line {number}"
        # Files that were joined end to end keep a byte-order mark at each seam.
        line = line.lstrip("\ufeff")
        if not line or line.isspace():
            continue
        try:
            yield place, _decode(line)
        except RecursionError:
            raise limits.nested_too_deeply(place) from None
        except ValueError as error:
            yield Problem(
                place, "", f"the line is cut off or is not valid JSON ({_why(error)})", json.dumps(line)
            )


def _decode(line: str) -> Any:
    """A faster `DECODER.decode`, which spends a quarter of its time on white space that few lines have."""
    if line[0] == "{":
        value, end = DECODER.raw_decode(line)
        if not line[end:].strip("\r\n"):
            return value
    return DECODER.decode(line)


def _why(error: ValueError) -> str:
    return (
        f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else "a huge number"
    )


def _read_document(cursor: JsonCursor) -> Iterator[_SizedItem]:
    place = ""
    while cursor.peek():
        yield from _read_value(cursor, place, depth=0)
        cursor.peek()
        place = f"line {cursor.line}"


def _read_value(cursor: JsonCursor, place: str, depth: int) -> Iterator[_SizedItem]:
    """A value whole where it is within the limit for a record, and otherwise its parts."""
    try:
        yield (place, cursor.value()), cursor.last_length
    except ValueTooLargeError:
        if cursor.peek() == "[" and depth == 0:
            yield from _read_array(cursor, depth)
        elif cursor.peek() == "{" and depth <= 1:
            yield from _read_large_object(cursor, place, depth)
        else:
            raise


def _read_array(cursor: JsonCursor, depth: int) -> Iterator[_SizedItem]:
    for number in cursor.elements():
        yield from _read_value(cursor, f"item {number}", depth + 1)


def _read_large_object(cursor: JsonCursor, place: str, depth: int) -> Iterator[_SizedItem]:
    """A whole SQuAD file, or one article that holds all of its paragraphs."""
    too_large = limits.record_too_large(f"the value at line {cursor.line}")
    fields: dict[str, Any] = {}
    field_characters = 0
    # The paragraphs wait, because the title that they inherit may come after them.
    paragraphs: Spool[tuple[str, dict[str, Any], int]] = Spool()
    has_parts = False
    for key in cursor.members():
        if key == "data" and depth == 0 and cursor.peek() == "[":
            has_parts = True
            yield from _read_array(cursor, depth)
        elif key == "paragraphs" and cursor.peek() == "[":
            has_parts = True
            for number in cursor.elements():
                at, paragraph = f"{place}, paragraph {number}".removeprefix(", "), cursor.value()
                if isinstance(paragraph, dict) and paragraph.get("qas"):
                    paragraphs.append((at, paragraph, cursor.last_length), cursor.last_length)
                else:
                    yield (at, paragraph), cursor.last_length
        else:
            fields[key] = cursor.value()
            field_characters += len(key) + cursor.last_length
            if field_characters > limits.MAX_RECORD_CHARACTERS:
                raise too_large
    if not has_parts:
        raise too_large
    for at, paragraph, length in paragraphs:
        yield (at, fields | paragraph), field_characters + length
