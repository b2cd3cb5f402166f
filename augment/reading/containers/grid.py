"""Turn a grid of cells, from CSV or a worksheet, into rows that are named by its header."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from augment.reading.columns import Columns, MissingColumnError, Roles
from augment.reading.records import Item, NotADatasetError, Problem, UnreadableFileError

# The header is sought among this many filled rows, since a title and notes may stand above it.
HEADER_SEARCH_ROWS = 50
_WIDEST_HEADER = 1000
_DITTO = frozenset(
    {'"', "''", "”", "〃", "^", "↑", "ditto", "same", "same as above", "as above", "see above"}
)


def header_score(cells: Sequence[str], columns: Columns) -> tuple[bool, int, bool]:
    """The header is the first row of several cells that has the needed columns.

    Failing that, it is the first with the most known names, and a row of one cell is taken for a title.
    """
    names, is_wide = cells[:_WIDEST_HEADER], sum(map(bool, cells)) > 1
    if is_wide and columns.suffice(names):
        return True, 0, True
    return False, columns.recognised(names), is_wide


def read_grid(
    rows: Iterable[tuple[str, list[str]]], columns: Columns, *, is_workbook: bool = False
) -> Iterator[Item]:
    filled = ((place, cells) for place, cells in rows if any(map(str.strip, cells)))
    top = []
    for place, cells in islice(filled, HEADER_SEARCH_ROWS):
        top.append((place, cells))
        if header_score(cells, columns)[0]:
            break
    if not top:
        raise NotADatasetError("it has no rows. Check that it was saved in full.")
    index = max(range(len(top)), key=lambda number: header_score(top[number][1], columns))
    header = top[index][1]
    names = _column_names(header, columns)
    items = _named_rows(chain(top[index + 1 :], filled), header, names, is_workbook)
    roles = columns.match(tuple(names))
    yield from _with_passages_from_above(items, roles) if roles.question and roles.context in names else items


def _named_rows(
    rows: Iterable[tuple[str, list[str]]], header: list[str], names: list[str], is_workbook: bool
) -> Iterator[Item]:
    named = max((position for position, cell in enumerate(header, 1) if cell.strip()), default=0)

    for place, cells in rows:
        if is_workbook and len(cells) > len(header):
            # No stray separator can shift a workbook's cells, so these are columns with no header.
            names = names + [f"column ({position + 1})" for position in range(len(header), len(cells))]
            header = header + [""] * (len(cells) - len(header))
        if cells == header:  # Files that were joined end to end repeat their header.
            continue
        if len(cells) < named or any(map(str.strip, cells[len(names) :])):
            reason = (
                f"the row has {len(cells)} cells and the header {named}: the file is cut off, "
                "or a cell that holds a separator or a line break is not in quotes"
            )
            yield Problem(place, "", reason, json.dumps(cells))
        else:
            row = dict(zip(names, cells, strict=False))
            # Unnamed columns are kept only where they hold something.
            yield place, row if all(header) else _without_blank_unnamed(row, header)


def _with_passages_from_above(items: Iterable[Item], roles: Roles) -> Iterator[Item]:
    """People write a passage once, on the first row of its questions or on a row of its own above them."""
    above: dict[Any, str] = {}
    heading: list[Item] = []
    repeats_passages = False
    for item in items:
        row: dict[Any, str] = {} if isinstance(item, Problem) else item[1]
        passage, answer = row.get(roles.context, ""), row.get(roles.answer, "").strip()
        if not row:
            above = {}  # A row that cannot be read may have begun a new passage.
        elif passage.strip() and not (len(passage) < 20 and passage.strip().lower() in _DITTO):
            repeats_passages |= passage == above.get(roles.context)
            above = row
            if not (answer or row.get(roles.question, "?").strip()):
                yield from heading
                heading = [item]
                continue
        # Where other rows repeat their passage, a blank one is a slip unless an answer can confirm it.
        elif above and (answer or not repeats_passages):
            title = above.get(roles.title, "")
            if row.get(roles.title, "").strip() in ("", title.strip()):
                row |= {name: above[name] for name in (roles.context, roles.title) if name in above}
                heading = []
        if heading:
            yield heading.pop()
        yield item
    yield from heading


def _column_names(header: list[str], columns: Columns) -> list[str]:
    names = [cell.strip() for cell in header]
    try:
        columns.require(tuple(filter(None, names)))
    except MissingColumnError as error:
        raise (NotADatasetError if error.has_none else UnreadableFileError)(str(error)) from None
    unique: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        unique[name if name and name not in unique else f"{name or 'column'} ({position})"] = None
    return list(unique)


def _without_blank_unnamed(row: dict[str, str], header: list[str]) -> dict[str, str]:
    return {name: cell for (name, cell), title in zip(row.items(), header, strict=False) if title or cell}
