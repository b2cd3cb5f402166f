"""Check each part of a large file by itself, in any process, and make Arrow of it if it needs no repair.

A part goes through the layouts and checks that a small file does. One with anything to repair, reject or
remark on is read again in its place, record by record. So the outcome is the same wherever a file is cut.
"""

import marshal
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from typing import TypeAlias

import numpy as np

from augment.base.memory import rare_cycle_collection
from augment.reading.checks.checker import FileChecker
from augment.reading.checks.sound_part import Finding, PartRecords
from augment.reading.collector import domain_of, id_of, row_of
from augment.reading.containers.parts import Part
from augment.reading.inputs import Input
from augment.reading.layouts.detect import ROWS, LayoutReader
from augment.reading.options import ReadOptions
from augment.reading.passage_files import refuse_file_names
from augment.reading.records import Checked, Item, UnreadableFileError, pack
from augment.reading.store import Store
from augment.reading.tables import to_chunk

# This version of the format does not look for objects that occur twice, which halves its time.
_UNSHARED = 2
# A part that is not sound is read twice. So the checking ends once such parts outnumber the others by this.
_PATIENCE = 2


# This calls a function on each part, perhaps in other processes, and gives parts and results in order.
MapParts: TypeAlias = Callable[
    [Callable[[Part], Finding | None], Iterator[Part]], Iterable[tuple[Part, Finding | None]]
]


def map_here(
    check: Callable[[Part], Finding | None], parts: Iterator[Part]
) -> Iterator[tuple[Part, Finding | None]]:
    return ((part, check(part)) for part in parts)


def pass_sound_parts(
    stream: Iterable[Item | Part],
    source: Input,
    options: ReadOptions,
    layout: LayoutReader,
    checker: FileChecker,
    map_parts: MapParts,
) -> Iterator[Item]:
    """Hand the sound parts straight to the checker, and yield all other items, each in its turn."""
    remaining = iter(stream)
    for first in remaining:
        if isinstance(first, Part):
            break
        yield first
    else:
        return
    failures: list[Exception] = []
    parts = _until_failure(chain([first], remaining), failures)
    check = partial(_check, options=options, domain=source.domain, domain_is_given=source.domain_is_given)
    patience = _PATIENCE

    def while_worth_checking() -> Iterator[Part]:
        while patience > 0 and (part := next(parts, None)):
            yield part

    for part, found in map_parts(check, while_worth_checking()):
        patience += 1 if found else -1
        if not (found and found.layout in (ROWS, layout.name) and checker.add_part(found)):
            yield from part
    yield from chain.from_iterable(parts)
    if failures:
        raise failures[0]


def _until_failure(stream: Iterator[Item | Part], failures: list[Exception]) -> Iterator[Part]:
    """Workers read ahead, so a fault in the file has to wait until the parts before it have been taken."""
    try:
        yield from (part for part in stream if isinstance(part, Part))
    except (UnreadableFileError, OSError) as error:
        failures.append(error)


@rare_cycle_collection()
def _check(part: Part, options: ReadOptions, domain: str, domain_is_given: bool) -> Finding | None:
    layout, checker = LayoutReader(options.column_finder), FileChecker(options, refuse_file_names, Store())
    try:
        for result in layout.read(part):
            checker.add(result)
            if not checker.is_sound:
                return None
        outcomes = list(checker)
    except UnreadableFileError:
        return None
    questions = [outcome for outcome in outcomes if isinstance(outcome, Checked)]
    has_answer = np.array([bool(question.answers) for question in questions])
    # What a lack of answers means depends on whether the file has any, which only a part with one can tell.
    if len(questions) < len(outcomes) or any(checker.notes) or not has_answer.any():
        return None

    runs = groupby(
        questions, lambda each: (domain_of(each.record, domain, domain_is_given), each.record.context)
    )
    chunk = to_chunk([(key, [row_of(each, id_of(each.record)) for each in run]) for key, run in runs])
    records = [question.record for question in questions]
    for record in records:
        record.context = ""
    rows = PartRecords(
        marshal.dumps(list(map(pack, records)), _UNSHARED),
        bytes(checker.fit),
        np.array([question.labelled for question in questions]),
        has_answer,
        made_ids=sum(not record.id for record in records),
    )
    names = (
        [each.question.strip() for each in records],
        [each.domain for each in records],
        [each.id for each in records],
    )
    return Finding(chunk, rows, layout.name, names)
