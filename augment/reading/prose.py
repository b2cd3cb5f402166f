"""Cut plain text and Markdown into passages."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

import regex

from augment.reading import limits
from augment.reading.containers.lines import read_lines

if TYPE_CHECKING:
    from markdown_it.token import Token

# Nobody wraps lines this wide, so such a line is a paragraph even with no blank line after it.
_UNWRAPPED_LINE = 200
# A file with no blank lines is cut at the end of a sentence, or failing that of any line.
_LONG_PARAGRAPH, _LONGEST_PARAGRAPH = 4_000, 20_000
_ENDS_SENTENCE = re.compile(r"[.!?。！？][\"'”’)\]]?$")
_INVISIBLE = str.maketrans({"\0": None, "\ufeff": None, "\u00a0": " "})
_CHINESE_OR_JAPANESE = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\u3001-\u303f\uff01-\uff60]"
_WRAP_WITHOUT_SPACE = regex.compile(rf"(?<={_CHINESE_OR_JAPANESE})\n(?={_CHINESE_OR_JAPANESE})")
_LINE_BREAK_TAG = re.compile(r"<br\b", re.I)
_FRONT_MATTER = re.compile(r"\A---\s*\n\w+:.*?\n---\s*\n", re.S)


def read_plain_text(text: TextIO) -> Iterator[str]:
    """Paragraphs, with their wrapped lines joined."""
    lines: list[str] = []
    size = 0
    for line in map(_tidy, read_lines("", text)):
        if line:
            lines.append(line)
            size += len(line)
        is_long = len(line) > _UNWRAPPED_LINE or size > _LONG_PARAGRAPH
        if lines and (
            not line or size > _LONGEST_PARAGRAPH or (is_long and _ENDS_SENTENCE.search(line[-2:]))
        ):
            yield _unwrapped("\n".join(lines))
            lines, size = [], 0
    if lines:
        yield _unwrapped("\n".join(lines))


def _unwrapped(paragraph: str) -> str:
    return _WRAP_WITHOUT_SPACE.sub("", paragraph).replace("\n", " ")


def _tidy(line: str) -> str:
    # UTF-16 without a byte-order mark decodes as UTF-8, and shows only by its NULs.
    if line.count("\0") > max(1, len(line) / 3) and line.strip("\0\r\n"):
        raise UnicodeError
    return line.translate(_INVISIBLE).strip()


def read_markdown(text: TextIO) -> Iterator[tuple[str, str]]:
    """Each paragraph or whole list, as plain text, with the heading above it. No code and no tables."""
    from markdown_it import MarkdownIt

    source = text.read(limits.MAX_RECORD_CHARACTERS + 1)
    if len(source) > limits.MAX_RECORD_CHARACTERS:
        raise limits.record_too_large("the document")
    if "\0" in source[:4]:
        raise UnicodeError
    tokens = MarkdownIt().enable("table").parse(_FRONT_MATTER.sub("", source.translate(_INVISIBLE)))
    heading, lines = "", []
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = _without_markup(tokens[number + 1].children or ())
        elif token.type == "paragraph_open":
            lines.append(_without_markup(tokens[number + 1].children or ()))
        elif token.level == 0 and token.nesting < 0:
            if passage := "\n".join(filter(None, lines)):
                yield heading, passage
            lines = []


def _without_markup(inline: Iterable["Token"]) -> str:
    return _unwrapped("".join(map(_shown, inline))).strip()


def _shown(token: "Token") -> str:
    if token.type in ("text", "code_inline"):
        return token.content
    return "\n" if token.type.endswith("break") or _LINE_BREAK_TAG.match(token.content) else ""
