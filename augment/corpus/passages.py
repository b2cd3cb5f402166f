"""Find the passages in a table of corpus rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from augment.base.arrays import to_numpy
from augment.corpus.schema import SHARED_TEXT


def passage_bounds(table: pa.Table) -> np.ndarray:
    """Find the first row of each passage, and the number of rows. A passage's rows are adjacent."""
    if table.num_rows < 2:
        return np.arange(table.num_rows + 1)
    contexts = table["context"]
    if contexts.type == SHARED_TEXT:
        contexts = contexts.combine_chunks().indices
    differs = [pc.not_equal(column[1:], column[:-1]) for column in (table["domain"], contexts)]
    later_starts = to_numpy(pc.indices_nonzero(pc.or_(*differs))).astype(np.int64) + 1
    return np.concatenate([[0], later_starts, [table.num_rows]])
