"""Hold checked rows and give them back passage by passage: in memory, or on disk once there are many."""

import marshal
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from augment.schema import passage_id

MEMORY_CHARACTERS = 48_000_000
ROW_OVERHEAD = 800

# id, title, question, answer texts, answer starts, labelled, aliases, source_id, passage_id, op, meta.
# A plain tuple, since there can be millions.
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
    """The same, in a temporary SQLite database. SQLite unlinks its file at once, so no run can leave it."""

    is_full = False

    def __init__(self, earlier: MemoryStore) -> None:
        # A pool of workers may draw the batches from a thread of its own.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA page_size = 8192;
            PRAGMA cache_size = -64000;
            CREATE TABLE passages (number INTEGER PRIMARY KEY, domain TEXT, length INTEGER, context TEXT);
            CREATE TABLE passage_keys (key TEXT PRIMARY KEY, number INTEGER) WITHOUT ROWID;
            CREATE TABLE questions (passage INTEGER, id TEXT UNIQUE, row BLOB);
            """
        )
        self._last_passage, self._last_number = ("", ""), 0
        for domain, context, rows in earlier.passages():
            for row in rows:
                self.add(domain, context, row)

    def has_id(self, question_id: str) -> bool:
        query = self._database.execute("SELECT 1 FROM questions WHERE id = ?", (question_id,))
        return query.fetchone() is not None

    def add(self, domain: str, context: str, row: Row) -> None:
        if (domain, context) != self._last_passage:
            self._last_passage, self._last_number = (domain, context), self._number(domain, context)
        values = (self._last_number, row[0], marshal.dumps(row))
        self._database.execute("INSERT INTO questions VALUES (?, ?, ?)", values)

    def _number(self, domain: str, context: str) -> int:
        execute, key = self._database.execute, f"{passage_id(context)} {len(context)} {domain}"
        if known := execute("SELECT number FROM passage_keys WHERE key = ?", (key,)).fetchone():
            return known[0]
        added = execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", (domain, len(context), context))
        execute("INSERT INTO passage_keys VALUES (?, ?)", (key, added.lastrowid))
        return added.lastrowid or 0

    def sizes(self) -> Iterator[tuple[str, int, int]]:
        self._index()
        # SQLite takes a bare column from the row that holds the minimum.
        query = """SELECT id, length, count(*), min(questions.rowid)
                   FROM passages CROSS JOIN questions ON passage = number GROUP BY number"""
        return (row[:3] for row in self._database.execute(query))

    def passages(self) -> Iterator[Passage]:
        self._index()
        passages = self._database.execute("SELECT domain, context FROM passages ORDER BY number")
        questions = self._database.execute("SELECT passage, row FROM questions ORDER BY passage, rowid")
        for (domain, context), (_, rows) in zip(passages, groupby(questions, itemgetter(0)), strict=True):
            yield Passage(domain, context, [marshal.loads(row) for _, row in rows])

    def _index(self) -> None:
        """Sorting once at the end costs far less than keeping an index in order."""
        self._database.execute("CREATE INDEX IF NOT EXISTS by_passage ON questions (passage)")

    def close(self) -> None:
        self._database.close()
