"""What the user should know about questions that were kept, counted by kind."""

from collections import Counter
from collections.abc import Iterator

from augment.base.terminal import counted
from augment.reading.records import Record

EXCEL_CELL_UNITS = 32_767

# Each of these follows a number of questions in its note.
MERGED = "had several rows, which were read as its annotations"
OUTVOTED = "had votes both for an answer and for none; the majority decided"
CONTRADICTED = "had no answer, though the same question on the same passage has one under another id"
CUT = (
    f"had a passage of exactly {EXCEL_CELL_UNITS:,} characters, which is where Excel cuts a cell; "
    "save the whole text as a .txt file beside the sheet, and put the file's name in the cell"
)
MISSED = "had answers that are in none of the retrieved passages, and so became unanswerable"


class Notes:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}

    def add(self, kind: str, record: Record, count: int = 1) -> None:
        self._counts[kind] += count
        self._first_places.setdefault(kind, record.place or "its only record")

    def __iter__(self) -> Iterator[str]:
        for kind, count in self._counts.items():
            yield f"{counted(count, 'question')} {kind} (first: {self._first_places[kind]})."
