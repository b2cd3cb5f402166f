"""Work out what the user's own columns hold for each row that was made."""

import re
from dataclasses import dataclass
from typing import Any, TypeAlias

import pyarrow as pa

from augment.corpus.schema import COPY_SUFFIX
from augment.reading import ReadOptions, Source
from augment.reading.answers import holds_own_offsets
from augment.reading.cells import as_text
from augment.reading.columns import CORPUS_COLUMNS, USUAL_NAMES, says_answerable
from augment.reading.layouts.rows import is_impossible

Column: TypeAlias = pa.ChunkedArray | list[Any]

_WHOLE_ROW = re.compile(r"row (\d+)")


@dataclass(frozen=True)
class Result:
    """The rows that were made, as columns to lay over the user's own.

    origins: for each row, the index of the user's row that it comes from. None where the user's columns
        describe no single question, and are left out.
    columns: those of the user's that follow the copy, and then those of a corpus that the user lacks.
    """

    origins: list[int] | None
    columns: dict[str, Column]


class OwnColumns:
    """A column that has a role, such as the passage or an offset, follows the copy. The rest are repeated."""

    def __init__(self, rows: list[Any], read: ReadOptions) -> None:
        columns = read.column_finder
        self._offsets = read.offsets
        self._rows = [row if isinstance(row, dict) else {} for row in rows]
        shapes = dict.fromkeys(map(tuple, self._rows))
        self._names = tuple({name: None for shape in shapes for name in shape})
        self._roles = columns.match(self._names)
        # Rows are not flat where a field inside a column plays a role, or another column in each row does.
        self._is_flat = all(
            getattr(columns.match(shape), role) in {None, getattr(self._roles, role)} & {None, *shape}
            for shape in shapes
            for role in USUAL_NAMES
        )
        self._row_of_id: dict[str, int] = {}
        self._row_of_passage: dict[str, int] = {}

    def find_questions(self, source: Source, places: dict[str, str]) -> None:
        self._is_flat &= source.report.inputs[0].format.startswith(("rows", "passages"))
        for question_id, place in places.items():
            if match := _WHOLE_ROW.fullmatch(place):
                self._row_of_id[question_id] = int(match[1]) - 1
        self._is_flat &= len(self._row_of_id) == len(places)

    def find_passages(self, source: Source) -> None:
        """A question that an operation adds has no row of its own, and takes its passage's first."""
        texts = self._old(self._roles.context)
        row_of_text = {str(text): index for index, text in reversed(list(enumerate(texts)))}
        for table in source.batches():
            for row in table.select(["id", "passage_id", "context"]).to_pylist():
                index = self._row_of_id.get(row["id"], row_of_text.get(row["context"]))
                self._is_flat &= index is not None
                self._row_of_passage.setdefault(row["passage_id"], index or 0)

    def result(self, made: pa.Table) -> Result:
        corpus: dict[str, Column] = dict(zip(made.column_names, made.columns, strict=True))
        if not self._is_flat:
            return Result(None, corpus)
        roles = self._roles
        origins = list(map(self._origin, made["id"].to_pylist(), made["passage_id"].to_pylist()))
        own = {getattr(roles, role): corpus[role] for role in ("id", "context", "question", "aliases")}
        if roles.from_corpus:
            own |= {name: corpus[name] for name in CORPUS_COLUMNS}
        if roles.title:
            titles = [as_text(title, "title") for title in self._old(roles.title, origins)]
            own |= {} if titles == made["title"].to_pylist() else {roles.title: corpus["title"]}
        if roles.is_impossible:
            answers, labelled = made["answers"].to_pylist(), made["labelled"].to_pylist()
            flags = [
                is_labelled and not each["text"] for each, is_labelled in zip(answers, labelled, strict=True)
            ]
            cells = zip(self._old(roles.is_impossible, origins), flags, strict=True)
            own[roles.is_impossible] = [_flag(roles.is_impossible, *cell) for cell in cells]
        own |= self._answer_columns(made["answers"], origins)
        lacking = {name: column for name, column in corpus.items() if name not in self._names}
        return Result(origins, {name: own[name] for name in self._names if name in own} | lacking)

    def _old(self, name: Any, origins: list[int] | None = None) -> list[Any]:
        return [
            row.get(name) for row in (self._rows if origins is None else map(self._rows.__getitem__, origins))
        ]

    def _origin(self, row_id: str, passage: str) -> int:
        index = self._row_of_id.get(row_id, self._row_of_id.get(row_id.rpartition(COPY_SUFFIX)[0]))
        return self._row_of_passage[passage] if index is None else index

    def _answer_columns(self, answers: pa.ChunkedArray, origins: list[int]) -> dict[str | None, Column]:
        roles = self._roles
        if any(map(holds_own_offsets, self._old(roles.answer))):
            return {roles.answer: answers}
        texts, starts = (part.to_pylist() for part in answers.flatten())
        past_end = self._ends_are_exclusive()
        ends = [
            [start + len(text) - 1 + past_end for text, start in zip(*row, strict=True)]
            for row in zip(texts, starts, strict=True)
        ]
        names = [(roles.answer, roles.answer_start, roles.answer_end), *roles.further_answers]
        columns: dict[str | None, Column] = {}
        for rank, its_names in enumerate(names):
            for name, parts, blank in zip(its_names, (texts, starts, ends), ("", -1, -1), strict=True):
                if name:
                    cells = zip(self._old(name, origins), parts, strict=True)
                    columns[name] = [_cell(old, each[rank:], blank) for old, each in cells]
        # No other column could give the offset of every answer, so this one always has the corpus's shape.
        return columns | {"answers": answers} if roles.answer == "answers" else columns

    def _ends_are_exclusive(self) -> bool:
        """Whether the user's ends name the character after an answer, and not its last."""
        if self._offsets:
            return not self._offsets.endswith("inclusive")
        names = (self._roles.answer, self._roles.answer_start, self._roles.answer_end)
        firsts = zip(*(map(_first, self._old(name)) for name in names), strict=True)
        overhangs = [
            int(end) - int(start) - len(text)
            for text, start, end in firsts
            if text and start.isdecimal() and end.isdecimal()
        ]
        return overhangs.count(0) >= overhangs.count(-1)


def _first(cell: Any) -> str:
    value = cell[0] if isinstance(cell, list) and cell else cell
    return "" if isinstance(value, list | dict | bytes) else as_text(value, "answer")


def _cell(old: Any, parts: list[Any], blank: Any) -> Any:
    """A list holds a part of every answer, and any other cell the first's. A blank cell stays as it was."""
    if isinstance(old, list):
        return parts
    if isinstance(old, str):
        return str(parts[0]) if parts else ""
    if parts:
        return parts[0]
    return None if old is None else blank


def _flag(column: str, old: Any, is_unanswerable: bool) -> Any:
    if bool(is_impossible(old, column)) == is_unanswerable:
        return old
    is_set = is_unanswerable != says_answerable(column)
    return is_set if old is None else type(old)(is_set)
