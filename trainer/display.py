"""Messages, progress bars and tables. Users' text is shown as text, never as markup or escapes."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

_stderr = Console(stderr=True, highlight=False)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*<>|&]|(?<=\])\(")


def plain(text: str) -> Text:
    return Text("".join(c if c.isprintable() else ascii(c)[1:-1] for c in text))


def say(message: str) -> None:
    _stderr.print(plain(message), soft_wrap=True)


def show(renderable: RenderableType) -> None:
    _stderr.print(renderable)


def progress_bar(shown: bool) -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=_stderr,
        transient=True,
        disable=not (shown and _stderr.is_terminal),
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A table whose first column names the row, and whose others hold figures."""
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for number, title in enumerate(header):
        result.add_column(plain(title), justify="right" if number else "left", overflow="fold")
    for row in rows:
        result.add_row(*map(plain, row))
    return result


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, *rows]
    cells = [[_MARKDOWN_SYNTAX.sub(r"\\\g<0>", plain(cell).plain) for cell in line] for line in lines]
    cells.insert(1, ["---"] * len(header))
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)
