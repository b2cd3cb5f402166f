"""A part of a file that was checked by itself, and in which nothing needed repair."""

import marshal
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa

from augment.base.arrays import to_numpy
from augment.reading.records import Checked, Record, unpack
from augment.reading.store import HeldChunk, Store


class PartRecords(NamedTuple):
    """A part's records, packed without their passages.

    The rest of the file may yet repeat one of their questions or ids, or show that offsets are counted in
    another way. Only then are they unpacked.
    """

    packed: bytes
    # These say for each record whether it is right as it stands, has a label, and has an answer.
    fit: bytes
    labelled: np.ndarray
    has_answer: np.ndarray
    made_ids: int


class Finding(NamedTuple):
    """What checking a part gives. Its `chunk` has a row for each record, ready for the store."""

    chunk: pa.RecordBatch
    rows: PartRecords
    layout: str
    # These are the records' questions, domains and ids, as the file gives them.
    names: tuple[list[str], list[str], list[str]]


@dataclass
class SoundPart:
    """A part whose chunk waits in the store until the whole file has been seen."""

    held: HeldChunk
    rows: PartRecords

    def __len__(self) -> int:
        return len(self.rows.fit)

    def records(self, store: Store) -> Iterator[Record]:
        column = store.read(self.held)["context"]
        contexts, numbers = column.dictionary.to_pylist(), to_numpy(column.indices).tolist()
        for packed, number in zip(marshal.loads(self.rows.packed), numbers, strict=True):
            record = cast(Record, unpack(packed))
            record.context = contexts[number]
            yield record

    def questions(self, store: Store) -> Iterator[Checked]:
        for record, labelled in zip(self.records(store), self.rows.labelled.tolist(), strict=True):
            yield Checked(record, record.answers or [], labelled)
