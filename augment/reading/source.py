"""Read and check all of the inputs, then serve their rows."""

import mmap
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import numpy as np
import pyarrow as pa

from augment.base.errors import AugmentError
from augment.base.memory import rare_cycle_collection
from augment.base.terminal import quoted
from augment.corpus.schema import SCHEMA
from augment.reading import limits
from augment.reading.bare import holds_questions
from augment.reading.collector import Collector
from augment.reading.frames import GivenRows, parts_of
from augment.reading.in_memory import read_in_memory
from augment.reading.inputs import Input, find_inputs, named_after_argument
from augment.reading.one_file import read_bare, read_questions
from augment.reading.options import DEFAULT_OPTIONS, Data, ReadOptions
from augment.reading.report import InvalidDataError, ReadReport
from augment.reading.sound_parts import MapParts, map_here
from augment.reading.store import Store, no_room


class Source:
    """Checked rows with unique ids, ready to be read any number of times.

    Copies that are numbered from `first_copy_number` get ids that no row has.
    """

    def __init__(self, store: Store, report: ReadReport, first_copy_number: int) -> None:
        self._store = store
        self.report = report
        self.first_copy_number = first_copy_number
        self.is_large = store.is_on_disk

    def batches(self, *, shared_contexts: bool = False) -> Iterator[pa.Table]:
        """Tables in the corpus schema. A passage's rows are adjacent, and are never cut in two.

        With `shared_contexts`, that column is a dictionary with one entry for each passage.
        """
        return self._store.batches(shared_contexts=shared_contexts)


@contextmanager
def open_source(
    data: Data | GivenRows,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    bare_passages: bool = False,
    places: dict[str, str] | None = None,
    every_split: bool = False,
    map_parts: MapParts = map_here,
) -> Iterator[Source]:
    """Read and check all of `data`, so that any `AugmentError` comes before anything is written.

    `data` is a path, a URL, `NAME=PATH` or rows in memory, or a list of these.
    With `bare_passages`, a file or folder that holds no questions gives a row with `NO_QUESTION` for each
    of its passages.
    `places` is filled with the place, such as "row 3", of each question that is read by itself, by its id.
    `map_parts` may give the parts of a large file to other processes, which changes no result.

    >>> with open_source("questions.csv", ReadOptions(columns={"context": "review"})) as source:
    ...     rows = sum(len(table) for table in source.batches())
    """
    report = ReadReport()
    collector = Collector(report)
    collector.places = places
    columns = options.column_finder
    try:
        with rare_cycle_collection(), ExitStack() as pipes:
            for argument in _arguments(data, report.notes, bare_passages, every_split):
                if isinstance(argument, GivenRows):
                    read_in_memory(argument, bare_passages, columns, options, collector, report)
                    continue
                files = [_reopenable(each, pipes) if bare_passages else each for each in argument]
                is_bare = bare_passages and not any(holds_questions(each, options) for each in files)
                for each in files:
                    if is_bare and read_bare(named_after_argument(each), options, collector, report):
                        continue
                    if not each.is_markdown_in_folder:
                        read_questions(each, columns, options, collector, report, map_parts)
            collector.store.finish()
        _measure(collector.store, report)
        _check_outcome(report, options, "questions or passages" if bare_passages else "questions")
        yield Source(collector.store, report, collector.highest_copy_number + 1)
    finally:
        collector.store.close()


def read_table(data: Data, options: ReadOptions = DEFAULT_OPTIONS) -> tuple[pa.Table, ReadReport]:
    """All of `data` as one table in the corpus schema, memory-mapped where it is large."""
    with open_source(data, options) as source:
        if not source.is_large:
            return pa.concat_tables(source.batches()), source.report
        try:
            with tempfile.TemporaryFile() as file:
                with pa.ipc.new_stream(file, SCHEMA) as writer:
                    for table in source.batches():
                        writer.write_table(table)
                file.flush()
                mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise no_room(error) from None
        return pa.ipc.open_stream(pa.py_buffer(mapped)).read_all(), source.report


def _arguments(
    data: Data | GivenRows, notes: list[str], prose: bool, every_split: bool
) -> list[GivenRows | list[Input]]:
    """What each argument holds, in their order: its rows, or its files."""
    parts = parts_of(data)

    def files(stop: int, notes: list[str]) -> list[list[Input]]:
        paths = [part for part in parts[:stop] if not isinstance(part, GivenRows)]
        inputs = find_inputs(paths, notes, prose=prose, every_split=every_split) if paths or not parts else []
        return [list(group) for _, group in groupby(inputs, attrgetter("argument"))]

    # The files are found together, since one that is named twice is read once and namesakes are told apart.
    arguments: list[GivenRows | list[Input]] = [*files(len(parts), notes)]
    for position, part in reversed(list(enumerate(parts))):
        if isinstance(part, GivenRows):
            arguments.insert(len(files(position, [])), part)
    return arguments


def _reopenable(source: Input, pipes: ExitStack) -> Input:
    """Telling questions from bare passages takes a look at a file before it is read."""
    return replace(source, location=pipes.enter_context(source.location.reopenable()))


def _measure(store: Store, report: ReadReport) -> None:
    lengths = store.context_lengths
    report.passages, report.characters = len(lengths), int(lengths.sum())
    too_large = np.flatnonzero(lengths * store.question_counts > limits.MAX_PASSAGE_TIMES_QUESTIONS)
    if len(too_large):
        first_id = store.first_id(too_large[0])
        raise AugmentError(str(limits.too_many_questions(f"The passage of id {quoted(first_id)}")))


def _check_outcome(report: ReadReport, options: ReadOptions, wanted: str) -> None:
    if report.rejections and not options.skip_invalid:
        raise InvalidDataError(
            report,
            "Correct them, or add --skip-invalid to go on without them. "
            "`qa-aug validate --json` lists every one.",
        )
    if report.rejections and not report.passages:
        raise InvalidDataError(report, "No question is left without them, so correct the input.")
    if not report.passages:
        empty = [f"{file.path} holds no {wanted}. Check that it is the right file." for file in report.inputs]
        raise AugmentError("\n".join([f"No {wanted} were found.", *empty[:5], *report.notes[:5]]))
