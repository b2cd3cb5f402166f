"""Make the corpus's Arrow columns from Python's values.

They are built from buffers, because `pyarrow.array` imports pandas, which takes longer than most runs do.
"""

from collections.abc import Sequence, Sized
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from augment.base.arrays import integers, lengths_of, offsets_of
from augment.corpus.schema import ANSWERS, SHARED_CONTEXTS


def to_batch(columns: Sequence[Any]) -> pa.RecordBatch:
    """Take the columns in their order, with the answers' texts and starts as two.

    The contexts must be a dictionary array already, so that each passage is held once.
    """
    ids, titles, contexts, questions, texts, starts, labelled, aliases, *others = columns
    start_lists = _lists(starts, integers(np.fromiter(chain.from_iterable(starts), np.int32)))
    bits = pa.py_buffer(np.packbits(np.array(labelled, bool), bitorder="little"))
    arrays = [
        _strings(ids),
        _strings(titles),
        contexts,
        _strings(questions),
        pa.StructArray.from_arrays([_string_lists(texts), start_lists], fields=list(ANSWERS)),
        pa.Array.from_buffers(pa.bool_(), len(ids), [None, bits]),
        _string_lists(aliases),
        *map(_strings, others),
    ]
    return pa.record_batch(arrays, schema=SHARED_CONTEXTS)


def _strings(texts: Sequence[str]) -> pa.Array:
    joined = "".join(texts)
    # In ASCII a text has as many bytes as characters, so the texts need not be encoded one by one.
    offsets = _offsets(texts if joined.isascii() else list(map(str.encode, texts)))
    return pa.Array.from_buffers(pa.string(), len(texts), [None, offsets, pa.py_buffer(joined.encode())])


def _string_lists(lists: Sequence[Sequence[str]]) -> pa.Array:
    return _lists(lists, _strings(list(chain.from_iterable(lists))))


def _lists(lists: Sequence[Sized], items: pa.Array) -> pa.Array:
    return pa.Array.from_buffers(pa.list_(items.type), len(lists), [None, _offsets(lists)], children=[items])


def _offsets(items: Sequence[Sized]) -> pa.Buffer:
    return pa.py_buffer(offsets_of(lengths_of(items)).astype(np.int32))
