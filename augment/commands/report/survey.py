"""One pass over a corpus: its counts, its histograms and a sample, in memory that does not grow with it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, groupby, zip_longest
from operator import itemgetter
from typing import Any, TypeAlias

import pyarrow as pa

from augment.commands.report.histograms import LENGTH_EDGES, PERCENT_EDGES, Histogram
from augment.corpus.schema import ORIGINAL

SAMPLED_PASSAGES = 60
SAMPLED_COPIES = 8

Row: TypeAlias = dict[str, Any]
# A passage's original and its copies: the rows of each.
Family: TypeAlias = list[list[Row]]


class Survey:
    def __init__(self, tables: Iterable[pa.Table]) -> None:
        self.rows: dict[str, Counter[str]] = defaultdict(Counter)  # by domain, then by operation
        self.totals: Counter[str] = Counter()
        self._passage_lengths = Histogram("Passage length, in characters", LENGTH_EDGES)
        self._question_lengths = Histogram("Question length, in characters", LENGTH_EDGES)
        self._answer_lengths = Histogram("Answer length, in characters", LENGTH_EDGES)
        self._positions = Histogram("Where the answer starts, in % of its passage", PERCENT_EDGES)
        self._sampled: dict[str, dict[str, Family]] = defaultdict(dict)
        for table in tables:
            for _, rows in groupby(table.to_pylist(), itemgetter("domain", "context", "passage_id", "op")):
                self._add_passage(list(rows))

    @property
    def histograms(self) -> list[Histogram]:
        all_four = (self._passage_lengths, self._question_lengths, self._answer_lengths, self._positions)
        return [histogram for histogram in all_four if histogram.series]

    @property
    def sample(self) -> list[Family]:
        """The domains take turns, so that a small one is seen too."""
        by_domain = [
            [families[key] for key in sorted(families)] for _, families in sorted(self._sampled.items())
        ]
        return list(filter(None, chain.from_iterable(zip_longest(*by_domain))))[:SAMPLED_PASSAGES]

    def _add_passage(self, rows: list[Row]) -> None:
        context, is_original = rows[0]["context"], rows[0]["op"] == ORIGINAL
        series = "originals" if is_original else "copies"
        self.rows[rows[0]["domain"]][rows[0]["op"]] += len(rows)
        self.totals[series] += len(rows)
        self.totals["passages"] += is_original
        self._passage_lengths.add(series, len(context))
        for row in rows:
            row["context"] = context  # a sampled passage is then held once
            self._question_lengths.add(series, len(row["question"]))
            if texts := row["answers"]["text"]:
                self._answer_lengths.add(series, len(texts[0]))
                self._positions.add(series, 100 * row["answers"]["answer_start"][0] / len(context))
            else:
                self.totals["unanswerable" if row["labelled"] else "unlabelled"] += 1
        self._offer(rows, is_original)

    def _offer(self, rows: list[Row], is_original: bool) -> None:
        """Keep the lowest passage ids. They are hashes, so that is a fair sample, and the same every time."""
        families = self._sampled[rows[0]["domain"]]
        family = families.setdefault(rows[0]["passage_id"], [])
        if is_original:
            family.insert(0, rows)
        elif len(family) <= SAMPLED_COPIES:
            family.append(rows)
        if len(families) > SAMPLED_PASSAGES:
            del families[max(families)]
