"""Count values into bins, and lay the bins out as the bars of a small SVG chart."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

CHART_WIDTH, CHART_HEIGHT = 480, 130
# Lengths run from a word to a book, so their bins grow as they go.
LENGTH_EDGES = [0, *(step * 10**power for power in range(9) for step in (1, 2, 3, 5, 7))]
PERCENT_EDGES = list(range(0, 101, 10))


class Bar(NamedTuple):
    x: float
    width: float
    height: float
    series: str
    label: str


class Chart(NamedTuple):
    title: str
    bars: list[Bar]
    ticks: list[tuple[float, str]]
    # A bar of full height stands for this share of its series.
    tallest: float


@dataclass
class Histogram:
    """Each series is drawn as shares of its own total, so that originals and copies can be compared."""

    title: str
    edges: list[int]
    series: dict[str, Counter[int]] = field(default_factory=dict)

    def add(self, frame: pl.DataFrame) -> None:
        """Count the frame's `value` column, by its `series` column."""
        bins = pl.Series(self.edges[1:-1]).search_sorted(frame["value"].cast(int), side="right")
        for series, index, count in frame.with_columns(value=bins).group_by("series", "value").len().rows():
            self.series.setdefault(series, Counter())[index] += count

    def chart(self) -> Chart:
        used = [index for counts in self.series.values() for index in counts]
        whole_range = self.edges is PERCENT_EDGES
        bins = range(len(self.edges) - 1) if whole_range else range(min(used), max(used) + 1)
        tallest = max(max(counts.values()) / counts.total() for counts in self.series.values())
        slot = CHART_WIDTH / len(bins)
        width = slot * 0.84 / len(self.series)
        bars = []
        for number, (name, counts) in enumerate(sorted(self.series.items(), reverse=True)):
            for index, count in sorted(counts.items()):
                share = count / counts.total()
                x = slot * (index - bins.start + 0.08) + number * width
                low, high = self.edges[index : index + 2]
                label = f"{name}, {low:,} to under {high:,}: {count:,} ({share:.1%})"
                bars.append(Bar(x, width, CHART_HEIGHT * share / tallest, name, label))
        step = 1 + len(bins) // 12
        ticks = [(slot * n, _short(self.edges[bins.start + n])) for n in range(0, len(bins) + 1, step)]
        return Chart(self.title, bars, ticks, tallest)


def _short(number: int) -> str:
    for size, letter in ((10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number // size}{letter}"
    return str(number)
