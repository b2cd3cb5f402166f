"""A part of a file that was checked by itself, and in which nothing needed repair."""

import marshal
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np
import pyarrow as pa

from augment.base.arrays import to_numpy
from augment.reading.records import Checked, Record, unpack


@dataclass
class SoundPart:
    """Its `chunk` has a row for each record, ready for the store.

    The rest of the file may yet repeat one of its questions or ids, or show that offsets are counted in
    another way. So the records are kept too, packed without their passages, and are opened only then.
    """

    chunk: pa.RecordBatch
    packed_records: bytes
    # These say for each record whether it is right as it stands, has a label, and has an answer.
    fit: bytes
    labelled: np.ndarray
    has_answer: np.ndarray
    made_ids: int

    def __len__(self) -> int:
        return len(self.chunk)

    def contexts(self) -> list[str]:
        """Give each record's passage."""
        column = self.chunk["context"]
        return list(map(column.dictionary.to_pylist().__getitem__, to_numpy(column.indices).tolist()))

    def records(self) -> Iterator[Record]:
        for packed, context in zip(marshal.loads(self.packed_records), self.contexts(), strict=True):
            record = cast(Record, unpack(packed))
            record.context = context
            yield record

    def questions(self) -> Iterator[Checked]:
        for record, labelled in zip(self.records(), self.labelled.tolist(), strict=True):
            yield Checked(record, record.answers or [], labelled)
