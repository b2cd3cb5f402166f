"""Show users' text as text: never as terminal escapes, and never as rich's markup."""

import re

from rich.text import Text

# C0 and C1 controls, the marks that reverse the direction of a line, and halves of UTF-16 pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out every character that a terminal would obey instead of showing."""
    return _UNSAFE.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def quoted(value: object, width: int = 60) -> str:
    """A short, safe quotation for a message."""
    text = str(value)
    return f'"{printable(text[:width])}{"…" if len(text) > width else ""}"'


def plain(value: object, style: str = "") -> Text:
    return Text(printable(str(value)), style=style)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
