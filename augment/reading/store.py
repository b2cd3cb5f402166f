"""Hold checked rows and give them back passage by passage: in memory, or on disk once there are many."""

import marshal
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from augment.corpus.schema import passage_id

MEMORY_CHARACTERS = 48_000_000
ROW_OVERHEAD = 800
_ID_MARKS = 1 << 23

# id, title, question, answer texts, answer starts, labelled, aliases, source_id, passage_id, op, meta.
# A plain tuple, since there can be millions. The passage_id is empty where it is that of the context.
Row: TypeAlias = tuple[str, str, str, tuple[str, ...], tuple[int, ...], bool, list[str], str, str, str, str]


class Passage(NamedTuple):
    domain: str
    context: str
    rows: list[Row]

    @property
    def characters(self) -> int:
        """About how much text its rows hold once each has the context."""
        return sum(len(self.context) + len(row[1]) + len(row[2]) + len(row[10]) for row in self.rows)


class MemoryStore:
    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._rows: dict[tuple[str, str], list[Row]] = {}
        self._size = 0

    @property
    def is_full(self) -> bool:
        return self._size > MEMORY_CHARACTERS

    def has_id(self, question_id: str) -> bool:
        return question_id in self._ids

    def add(self, domain: str, context: str, row: Row) -> None:
        self._ids.add(row[0])
        rows = self._rows.setdefault((domain, context), [])
        self._size += ROW_OVERHEAD + len(row[2]) + len(row[10]) + (0 if rows else len(context))
        rows.append(row)

    def sizes(self) -> Iterator[tuple[str, int, int]]:
        """For each passage: the id of its first question, its length, and its number of questions."""
        return ((rows[0][0], len(context), len(rows)) for (_, context), rows in self._rows.items())

    def passages(self) -> Iterator[Passage]:
        """In the order in which they first appeared, each with its rows in the order of the input."""
        return (Passage(domain, context, rows) for (domain, context), rows in self._rows.items())

    def close(self) -> None:
        self._ids, self._rows = set(), {}


class DiskStore:
    """The same, in a temporary SQLite database. SQLite unlinks its file at once, so no run can leave it.

    A statement costs more than all the checks of a row. So rows gather in memory and go to disk together,
    as one part for each of their passages.
    """

    is_full = False

    def __init__(self, earlier: MemoryStore) -> None:
        # A pool of workers may draw the batches from a thread of its own.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA page_size = 8192;
            PRAGMA cache_size = -32000;
            CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE passages (
                number INTEGER PRIMARY KEY, key TEXT UNIQUE, domain TEXT, length INTEGER, context TEXT
            );
            CREATE TABLE parts (
                part INTEGER PRIMARY KEY, passage INTEGER, first_id TEXT, questions INTEGER, rows BLOB
            );
            """
        )
        # Marks the hash of each id on disk, so that few new ids need looking up there.
        self._id_marks = bytearray(_ID_MARKS)
        self._recent = earlier
        self._flush()

    def has_id(self, question_id: str) -> bool:
        if self._recent.has_id(question_id):
            return True
        if not self._id_marks[hash(question_id) % _ID_MARKS]:
            return False
        query = self._database.execute("SELECT 1 FROM ids WHERE id = ?", (question_id,))
        return query.fetchone() is not None

    def add(self, domain: str, context: str, row: Row) -> None:
        self._recent.add(domain, context, row)
        if self._recent.is_full:
            self._flush()

    def _flush(self) -> None:
        passages, parts, ids = [], [], []
        for domain, context, rows in self._recent.passages():
            key = f"{passage_id(context)} {len(context)} {domain}"
            passages.append((key, domain, len(context), context))
            parts.append((rows[0][0], len(rows), marshal.dumps(rows), key))
            ids += [row[0] for row in rows]
        for question_id in ids:
            self._id_marks[hash(question_id) % _ID_MARKS] = True
        insert = self._database.executemany
        insert("INSERT OR IGNORE INTO passages VALUES (NULL, ?, ?, ?, ?)", passages)
        insert("INSERT INTO parts SELECT NULL, number, ?, ?, ? FROM passages WHERE key = ?", parts)
        insert("INSERT INTO ids VALUES (?)", zip(sorted(ids)))
        self._recent = MemoryStore()

    def sizes(self) -> Iterator[tuple[str, int, int]]:
        self._finish()
        # SQLite takes a bare column from the row that holds the minimum.
        query = """SELECT first_id, length, sum(questions), min(part)
                   FROM passages CROSS JOIN parts ON passage = number GROUP BY number"""
        return (row[:3] for row in self._database.execute(query))

    def passages(self) -> Iterator[Passage]:
        self._finish()
        passages = self._database.execute("SELECT domain, context FROM passages ORDER BY number")
        parts = self._database.execute("SELECT passage, rows FROM parts ORDER BY passage, part")
        for (domain, context), (_, its_parts) in zip(passages, groupby(parts, itemgetter(0)), strict=True):
            yield Passage(domain, context, [row for _, rows in its_parts for row in marshal.loads(rows)])

    def _finish(self) -> None:
        self._flush()
        # Sorting once at the end costs far less than keeping an index in order.
        self._database.execute("CREATE INDEX IF NOT EXISTS by_passage ON parts (passage, part, questions)")

    def close(self) -> None:
        self._database.close()
