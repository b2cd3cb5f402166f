"""Ranges of a text."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int


class Ranges:
    """Spans, merged where they overlap, that can be asked about quickly."""

    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self.spans: list[Span] = []
        for start, end in sorted(spans):
            if self.spans and start < self.spans[-1].end:
                self.spans[-1] = Span(self.spans[-1].start, max(end, self.spans[-1].end))
            else:
                self.spans.append(Span(start, end))
        self._ends = [span.end for span in self.spans]

    def overlap(self, start: int, end: int) -> bool:
        """Whether the range shares a character with a span, or is empty and strictly inside one."""
        index = bisect_right(self._ends, start)
        return index < len(self.spans) and self.spans[index].start < end
