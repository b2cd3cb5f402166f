"""Tell a caller now and then how many records have been read, over all of the files."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

RECORDS_PER_REPORT = 5000


class Progress:
    def __init__(self, report: Callable[[int], None] | None) -> None:
        self._report = report
        self._records = 0

    def counting(self, records: Iterable[T]) -> Iterator[T]:
        for record in records:
            self._records += 1
            if self._report and self._records % RECORDS_PER_REPORT == 0:
                self._report(self._records)
            yield record
