"""From corpus rows to passages, and from copies back to corpus rows, a column at a time."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from augment.base.arrays import expand, integers, offsets_of, strings, take_shared, to_numpy
from augment.copying.batch.drafting import Copies, gather
from augment.copying.lineage import own_row
from augment.corpus.passages import passage_bounds
from augment.corpus.schema import ANSWERS, COPY_SUFFIX, SCHEMA
from augment.text.edits import Passages


class Rows:
    """Rows of whole passages, grouped by passage."""

    def __init__(self, table: pa.Table) -> None:
        self._columns = {name: table[name].combine_chunks() for name in SCHEMA.names}
        self._bounds = passage_bounds(table)
        self._first_rows = integers(self._bounds[:-1])
        self._answer_texts, starts = self._columns["answers"].flatten()
        self._answer_counts = to_numpy(pc.list_value_length(starts))

        start = to_numpy(starts.flatten()).astype(np.int64)
        end = start + to_numpy(pc.utf8_length(self._answer_texts.flatten()))
        span_counts = np.diff(offsets_of(self._answer_counts)[self._bounds])
        self.passages = Passages(self._by_passage("context"), span_counts, start, end)

    def questions(self) -> list[str]:
        """Join each passage's questions."""
        grouped = pa.ListArray.from_arrays(integers(self._bounds), self._columns["question"])
        return ["\n".join(questions) for questions in grouped.to_pylist()]

    def records(self) -> list[list[dict[str, Any]]]:
        """Each passage's rows, which share one string as their context."""
        rows = pa.table(
            {name: column for name, column in self._columns.items() if name != "context"}
        ).to_pylist()
        return [
            [row | {"context": context} for row in rows[first:stop]]
            for context, (first, stop) in zip(
                self.passages.texts, pairwise(self._bounds.tolist()), strict=True
            )
        ]

    def families(self) -> list[tuple[str, str]]:
        """Name each passage's original. Where the input is a corpus, its copies share that name."""
        names, ids = self._by_passage("passage_id"), self._columns["passage_id"]
        owner, _ = expand(np.diff(self._bounds))
        strangers = pc.indices_nonzero(pc.not_equal(ids, ids.take(integers(self._bounds[owner]))))
        for passage in set(owner[to_numpy(strangers)].tolist()):
            first, stop = self._bounds[passage : passage + 2]
            rows = pa.table({name: self._columns[name][first:stop] for name in ("passage_id", "meta")})
            names[passage] = own_row(rows.to_pylist())["passage_id"]
        return list(zip(self._by_passage("domain"), names, strict=True))

    def with_copies(self, copies: Copies, first_number: int, *, originals: bool) -> pa.Table:
        """Build the rows to write: each passage's own, if `originals`, and then those of each copy."""
        kept = np.arange(len(self.passages) if originals else 0)
        everything, places = gather(copies, self.passages)
        # A version is an original or a copy. Rank 0 is the original.
        source = np.append(kept, copies.source)
        order = np.argsort(source, kind="stable")
        source, rank = source[order], np.append(np.zeros_like(kept), copies.rank + 1)[order]
        versions = everything.take(np.append(kept, places)[order])
        batch = np.append(np.zeros_like(kept), copies.batch)[order]

        version, question = expand(np.diff(self._bounds)[source])
        row = self._bounds[source][version] + question
        columns = {
            "id": self._ids(row, rank[version], first_number),
            "context": take_shared(strings(versions.texts), version),
            "answers": self._answers(row, versions),
            "op": self._ops(row, rank[version] > 0, batch[version], copies),
        }
        return pa.table(
            {name: columns[name] if name in columns else self._take(name, row) for name in SCHEMA.names}
        )

    def _by_passage(self, name: str) -> list[str]:
        return self._columns[name].take(self._first_rows).cast(pa.large_string()).to_pylist()

    def _take(self, name: str, row: np.ndarray) -> pa.Array:
        column = self._columns[name]
        if column.type != pa.string():
            return column.take(integers(row))
        return column.dictionary_encode().take(integers(row))

    def _ids(self, row: np.ndarray, rank: np.ndarray, first_number: int) -> pa.Array:
        numbers = range(first_number, first_number + rank.max(initial=0))
        suffixes = strings(["", *(f"{COPY_SUFFIX}{number}" for number in numbers)]).cast(pa.string())
        parts = self._columns["id"].take(integers(row)), suffixes.take(integers(rank))
        return pc.binary_join_element_wise(*parts, suffixes[0])

    def _answers(self, row: np.ndarray, versions: Passages) -> pa.Array:
        starts = pa.ListArray.from_arrays(
            integers(offsets_of(self._answer_counts[row])), integers(versions.span_start)
        )
        return pa.StructArray.from_arrays(
            [self._answer_texts.take(integers(row)), starts], fields=list(ANSWERS)
        )

    def _ops(self, row: np.ndarray, is_copy: np.ndarray, batch: np.ndarray, copies: Copies) -> pa.Array:
        own = self._columns["op"].dictionary_encode()
        names = strings(
            [*own.dictionary.to_pylist(), *(drafts.op for drafts in copies.drafts)]
        ).dictionary_encode()
        return names.take(
            integers(np.where(is_copy, len(own.dictionary) + batch, to_numpy(own.indices)[row]))
        )
