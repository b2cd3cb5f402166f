"""One pass over a corpus: its counts, its histograms and a sample, in memory that does not grow with it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import chain, groupby, zip_longest
from operator import itemgetter
from typing import Any, TypeAlias

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from augment.commands.report.histograms import LENGTH_EDGES, PERCENT_EDGES, Histogram
from augment.corpus.schema import ORIGINAL

SAMPLED_PASSAGES = 60
SAMPLED_COPIES = 8

Row: TypeAlias = dict[str, Any]
# A passage's original and its copies: the rows of each.
Family: TypeAlias = list[list[Row]]

_SAME_PASSAGE = ("domain", "context", "passage_id", "op")
_SERIES = pl.when(pl.col("op") == ORIGINAL).then(pl.lit("originals")).otherwise(pl.lit("copies"))
_STARTS_PASSAGE = pl.struct(_SAME_PASSAGE).rle_id().is_first_distinct()
_ANSWER, _START = (pl.col("answers").struct.field(name).list.first() for name in ("text", "answer_start"))
_KIND = (
    pl.when(~pl.col("labelled"))
    .then(pl.lit("unlabelled"))
    .when(_ANSWER.is_null())
    .then(pl.lit("unanswerable"))
    .otherwise(pl.lit("answerable"))
)
# Each histogram has a title, the edges of its bins, and a value, which is null for rows that do not count.
_HISTOGRAMS = (
    ("Passage length, in characters", LENGTH_EDGES, pl.when(_STARTS_PASSAGE).then("length")),
    ("Question length, in characters", LENGTH_EDGES, pl.col("question").str.len_chars()),
    ("Answer length, in characters", LENGTH_EDGES, _ANSWER.str.len_chars()),
    (
        "Where the answer starts, in % of its passage",
        PERCENT_EDGES,
        _START.cast(int) * 100 // pl.col("length"),
    ),
)


class Survey:
    """The tables have shared contexts. `found_ids` are the `wanted_ids` of the rows or their originals."""

    def __init__(self, tables: Iterable[pa.Table], wanted_ids: Collection[str]) -> None:
        self.by_domain_and_op: dict[str, Counter[str]] = defaultdict(Counter)
        self.by_series_and_kind: dict[str, Counter[str]] = defaultdict(Counter)
        self.found_ids: set[str] = set()
        self._histograms = [Histogram(title, edges) for title, edges, _ in _HISTOGRAMS]
        self._sampled: dict[str, dict[str, Family]] = defaultdict(dict)
        for table in tables:
            contexts = table["context"].combine_chunks()
            lengths = pc.utf8_length(contexts.dictionary).take(contexts.indices)
            numbered = table.drop_columns("context").append_column("context", contexts.indices)
            frame = pl.DataFrame(numbered.append_column("length", lengths))
            self._count(frame.with_columns(series=_SERIES, kind=_KIND))
            self._offer(frame, contexts.dictionary)
            if wanted_ids:
                self.found_ids.update(
                    name for name in chain(frame["id"], frame["source_id"]) if name in wanted_ids
                )

    @property
    def original_passages(self) -> int:
        return self._histograms[0].series.get("originals", Counter()).total()

    @property
    def histograms(self) -> list[Histogram]:
        return [histogram for histogram in self._histograms if histogram.series]

    @property
    def sample(self) -> list[Family]:
        """The domains take turns, so that a small one is seen too."""
        by_domain = [
            [families[key] for key in sorted(families)] for _, families in sorted(self._sampled.items())
        ]
        return list(filter(None, chain.from_iterable(zip_longest(*by_domain))))[:SAMPLED_PASSAGES]

    def _count(self, frame: pl.DataFrame) -> None:
        for domain, op, series, kind, rows in frame.group_by("domain", "op", "series", "kind").len().rows():
            self.by_domain_and_op[domain][op] += rows
            self.by_series_and_kind[series][kind] += rows
        for histogram, (*_, value) in zip(self._histograms, _HISTOGRAMS, strict=True):
            histogram.add(frame.select("series", value=value).drop_nulls())

    def _offer(self, frame: pl.DataFrame, contexts: pa.Array) -> None:
        """Keep the lowest passage ids. They are hashes, so that is a fair sample, and the same every time."""
        for (domain,), rows in frame.group_by("domain"):
            families = self._sampled[domain]
            lowest = sorted({*families, *rows["passage_id"].unique()})[:SAMPLED_PASSAGES]
            families = self._sampled[domain] = {name: families.get(name, []) for name in lowest}
            chosen = rows.filter(pl.col("passage_id").is_in(lowest)).iter_rows(named=True)
            for (_, number, name, op), passage in groupby(chosen, itemgetter(*_SAME_PASSAGE)):
                if op == ORIGINAL or len(families[name]) <= SAMPLED_COPIES:
                    text = {"context": contexts[number].as_py()}
                    place = 0 if op == ORIGINAL else len(families[name])
                    families[name].insert(place, [row | text for row in passage])
