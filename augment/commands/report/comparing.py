"""Set a sampled passage beside its copies. A corpus keeps no edits, so they are found again by comparing."""

import re
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from augment.commands.highlighting import Mark, Stretch, excerpt, stretches
from augment.commands.report.survey import Family, Row
from augment.corpus.schema import ORIGINAL
from augment.reading.checks.overlap import WORD

SHOWN_QUESTIONS = 8
_TOKEN = re.compile(rf"\s*+(?:{WORD.pattern}|\S)|\s+")


class Pair(NamedTuple):
    """Either side is empty where the corpus has no original, or no copy."""

    op: str
    original: list[Stretch]
    copy: list[Stretch]
    # These are the copy's questions that are new, or whose wording or answer has changed.
    questions: list[Row]


class Example(NamedTuple):
    domain: str
    title: str
    questions: list[Row]
    more_questions: int
    pairs: list[Pair]


class _Side:
    """The shown part of one passage, with its marks."""

    def __init__(self, rows: list[Row]) -> None:
        self.context: str = rows[0]["context"]
        self.marks = [
            Mark(start, start + len(text), "answer")
            for row in rows
            for text, start in zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
        ]
        self.start, self.end = excerpt(self.context, [mark.start for mark in self.marks])
        self.tokens: list[str] = _TOKEN.findall(self.context, self.start, self.end)
        self._offsets = list(accumulate(map(len, self.tokens), initial=self.start))

    def mark(self, first: int, stop: int, kind: str) -> None:
        if first < stop:
            spaces = len(self.tokens[first]) - len(self.tokens[first].lstrip())
            self.marks.append(Mark(self._offsets[first] + spaces, self._offsets[stop], kind))

    def shown(self) -> list[Stretch]:
        before = [Stretch("… ", ())] if self.start else []
        after = [Stretch(" …", ())] if self.end < len(self.context) else []
        return before + stretches(self.context, self.marks, self.start, self.end) + after


def make_example(family: Family) -> Example:
    first = family[0]
    copies = [rows for rows in family if rows[0]["op"] != ORIGINAL]
    if not copies:
        pairs = [Pair(ORIGINAL, _Side(first).shown(), [], [])]
    elif first[0]["op"] == ORIGINAL:
        pairs = [_compared(first, rows) for rows in copies]
    else:
        pairs = [Pair(rows[0]["op"], [], _Side(rows).shown(), _changed(first, rows)) for rows in copies]
    more_questions = max(0, len(first) - SHOWN_QUESTIONS)
    return Example(first[0]["domain"], first[0]["title"], first[:SHOWN_QUESTIONS], more_questions, pairs)


def _compared(original_rows: list[Row], copy_rows: list[Row]) -> Pair:
    original, copy = _Side(original_rows), _Side(copy_rows)
    before, after = ([token.strip().casefold() for token in side.tokens] for side in (original, copy))
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    # Two excerpts of a long passage begin and end at different words, which is no edit.
    if original.start or copy.start:
        changes = changes[1:]
    if original.end < len(original.context) or copy.end < len(copy.context):
        changes = changes[:-1]
    for kind, first, stop, copy_first, copy_stop in changes:
        if kind != "equal":
            original.mark(first, stop, "removed")
            copy.mark(copy_first, copy_stop, "added")
    return Pair(copy_rows[0]["op"], original.shown(), copy.shown(), _changed(original_rows, copy_rows))


def _changed(shown_rows: list[Row], copy_rows: list[Row]) -> list[Row]:
    def wording(row: Row) -> tuple[str, ...]:
        return row["question"], *row["answers"]["text"][:1]

    shown = set(map(wording, shown_rows))
    return [row for row in copy_rows if wording(row) not in shown][:SHOWN_QUESTIONS]
