"""Bring together the rows that annotate one question, wherever they lie in a file of any size."""

import json
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

import numpy as np

from augment.reading.checks.sound_part import SoundPart
from augment.reading.layouts.rows import to_json
from augment.reading.records import Problem, Record, pack, unpack
from augment.reading.store import no_room

Result: TypeAlias = Record | Problem | SoundPart


def identity(record: Record) -> tuple[str, ...]:
    return record.context, record.question.strip(), record.id, record.domain


def with_repeats(
    results: Callable[[np.ndarray], Iterable[tuple[int, Result]]], hashes: np.ndarray
) -> Iterator[tuple[int, Result, Sequence[Record]]]:
    """Each first row of a question, with its number and the later rows that have its `identity`.

    `hashes` has one number for each row, which is the same for rows of one identity. `results` gives the
    rows after their numbers, and opens any part that holds one of those that it is asked for.
    """
    order = np.argsort(hashes, kind="stable")
    is_later = np.zeros(len(hashes), bool)
    is_later[1:] = np.diff(hashes[order]) == 0
    if not is_later.any():
        yield from ((number, result, ()) for number, result in results(is_later))
        return
    import sqlite3

    firsts = np.empty_like(order)
    firsts[order] = order[np.maximum.accumulate(np.where(is_later, 0, np.arange(len(order))))]
    is_repeat = firsts != np.arange(len(firsts))
    is_repeated = is_repeat.copy()
    is_repeated[firsts[is_repeat]] = True
    try:
        # The later rows wait on disk, where SQLite sorts them into the order of their first rows.
        with closing(sqlite3.connect("")) as database:
            database.execute("CREATE TABLE later (first INTEGER, record BLOB)")
            later = (
                (int(firsts[number]), pickle.dumps(pack(result)))
                for number, result in results(is_repeat)
                if is_repeat[number] and not isinstance(result, SoundPart)
            )
            database.executemany("INSERT INTO later VALUES (?, ?)", later)
            groups = groupby(database.execute("SELECT * FROM later ORDER BY first, rowid"), itemgetter(0))
            next_first, rows = next(groups)
            for number, result in results(is_repeated):
                if number == next_first:
                    yield from _by_identity(number, [result, *(unpack(pickle.loads(row[1])) for row in rows)])
                    next_first, rows = next(groups, (-1, rows))
                elif not is_repeat[number]:
                    yield number, result, ()
    except sqlite3.OperationalError as error:
        raise no_room(error) from None


def _by_identity(number: int, results: list[Result]) -> Iterator[tuple[int, Result, Sequence[Record]]]:
    """Different questions share a hash once in a great while."""
    groups: dict[tuple[str, ...], list[Record]] = {}
    for result in results:
        if not isinstance(result, Record):
            yield number, result, ()
        else:
            groups.setdefault(identity(result), []).append(result)
    yield from ((number, first, later) for first, *later in groups.values())


def merged(records: Sequence[Record]) -> Record:
    """The first row, with all of the aliases and with the fields in which the later rows differ from it."""
    first = records[0]
    meta = json.loads(first.meta)
    differences = [
        {name: value for name, value in json.loads(record.meta).items() if value != meta.get(name)}
        for record in records[1:]
    ]
    return replace(
        first,
        aliases=[alias for record in records for alias in record.aliases],
        meta=to_json(first.place, meta | {"other_annotations": differences})
        if any(differences)
        else first.meta,
    )
