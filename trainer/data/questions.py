"""A set of questions: their text stays on disk, and a small index of them is kept in memory."""

import hashlib
import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa

ORIGINAL = "original"
# The `op` of a row whose answer a model chose. It is a key of `meta` too, which the row's copies keep.
MODEL_LABELLED = "model-labelled"
TEACHER_SCORES = "teacher-scores"
PASSAGES = "passages"
# Where those were found here, and not given: the number of passages that were searched for them.
SEARCHED = "searched-passages"
# The key of `meta` under which a copy lists the passages that it borrowed from, and its question's first
# wording. The four operations that neither borrow nor reword need no such record.
MADE_FROM = "made-from"
_NEED_NO_RECORD = (ORIGINAL, MODEL_LABELLED, "sr", "ri", "rs", "rd")

# Blocks are small, since reading one random row means reading its whole block.
_BLOCK_ROWS = 64
# A model remembers at most this many questions: a sample is enough to notice an overlap.
MOST_KEYS = 20_000
_SPOOL_SCHEMA = pa.schema([("question", pa.large_binary())])
_INDEX = np.dtype(
    [
        ("spool", "O"),
        ("row", "i8"),
        ("domain", "O"),
        ("labelled", "?"),
        ("answerable", "?"),
        ("original", "?"),
        ("model_labelled", "?"),
        # True for a copy that may have borrowed text or changed its question, and does not say.
        ("unrecorded", "?"),
        # The `passage` hashes of the other passages that a copy borrowed from.
        ("borrowed", "O"),
        # A hash of the passage's id, which its copies share.
        ("passage", "u8"),
        # A hash of the passage's text, without case or spaces.
        ("passage_text", "u8"),
        # A hash of the passage's id with the original question's wording.
        ("wording", "u8"),
        # A hash of the passage's text with this question's wording.
        ("wording_on_text", "u8"),
        # A hash that an original question shares with its copies.
        ("source", "u8"),
        # A hash of all that training and scoring see of the row.
        ("content", "u8"),
    ]
)


class Question(NamedTuple):
    id: str
    context: str
    question: str
    spans: list[tuple[int, int]]
    aliases: list[str]
    labelled: bool
    domain: str
    source_id: str
    passage_id: str
    title: str = ""
    op: str = ORIGINAL
    meta: str = "{}"

    @property
    def is_model_labelled(self) -> bool:
        return self.op == MODEL_LABELLED or f'"{MODEL_LABELLED}":' in self.meta

    @property
    def made_from(self) -> dict[str, Any] | None:
        record = orjson.loads(self.meta).get(MADE_FROM) if f'"{MADE_FROM}":' in self.meta else None
        return record if isinstance(record, dict) else None

    @property
    def passages(self) -> list[str]:
        """The passages that a retriever gave for this question, `context` among them; or only that."""
        listed = orjson.loads(self.meta).get(PASSAGES) if f'"{PASSAGES}":' in self.meta else None
        is_list = isinstance(listed, list) and all(isinstance(each, str) for each in listed)
        return listed if is_list and listed and self.context in listed else [self.context]

    def with_meta(self, **entries: object) -> "Question":
        return self._replace(meta=json.dumps(json.loads(self.meta) | entries, ensure_ascii=False))

    @property
    def golds(self) -> list[str]:
        """Every string that counts as right; none for an unanswerable question."""
        return [self.context[start:end] for start, end in self.spans] + self.aliases if self.spans else []


@dataclass(frozen=True, eq=False)
class Questions:
    index: np.ndarray

    @classmethod
    def spool(cls, questions: Iterable[Question]) -> "Questions":
        # The file has no name, so it goes with the process however that ends.
        file = tempfile.TemporaryFile()  # noqa: SIM115
        parts, remaining = [np.empty(0, _INDEX)], iter(questions)
        with pa.ipc.new_file(file, _SPOOL_SCHEMA, options=pa.ipc.IpcWriteOptions(compression="lz4")) as out:
            while block := list(islice(remaining, _BLOCK_ROWS)):
                out.write_batch(pa.record_batch([[orjson.dumps(tuple(q)) for q in block]], _SPOOL_SCHEMA))
                parts.append(np.array([_index_entry(question) for question in block], _INDEX))
        index = np.concatenate(parts)
        index["row"] = np.arange(len(index))
        index["spool"].fill(pa.ipc.open_file(file))
        return cls(index)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: slice | np.ndarray) -> "Questions":
        return Questions(self.index[rows])

    def __add__(self, other: "Questions") -> "Questions":
        return Questions(np.concatenate([self.index, other.index]))

    def __iter__(self) -> Iterator[Question]:
        loaded = None
        for spool, row in zip(self.index["spool"], self.index["row"], strict=True):
            number, position = divmod(int(row), _BLOCK_ROWS)
            if loaded != (spool, number):
                block, loaded = spool.get_batch(number).column(0), (spool, number)
            yield Question(*orjson.loads(block[position].as_py()))

    @property
    def labelled(self) -> "Questions":
        return self[self.index["labelled"]]

    @property
    def originals_or_all(self) -> "Questions":
        """Without copies and model-made rows, unless there is nothing else."""
        return self[self.index["original"]] or self

    @property
    def has_unanswerable(self) -> bool:
        return bool((self.index["labelled"] & ~self.index["answerable"]).any())

    @property
    def domains(self) -> dict[str, int]:
        return dict(sorted(Counter(self.index["domain"]).items()))

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.index["content"].tobytes()).hexdigest()

    @property
    def keys(self) -> list[int]:
        """Hashes of the questions, for a model to remember them by."""
        return np.unique(self.index["wording"])[:MOST_KEYS].tolist()

    def sample(self, count: int) -> "Questions":
        """A fixed random sample, the same whatever the order of the rows."""
        return self[np.argsort(self.index["content"], kind="stable")[:count]]


def _index_entry(q: Question) -> tuple[object, ...]:
    made_from = q.made_from or {}
    is_copy_of_copy = q.op != ORIGINAL and q.id.removeprefix(q.source_id).count("-aug") > 1
    unrecorded = not made_from and (q.op not in _NEED_NO_RECORD or is_copy_of_copy)
    content: tuple[object, ...] = (q.id, q.context, q.question, q.spans, q.aliases, q.labelled, q.domain)
    if f'"{TEACHER_SCORES}":' in q.meta:
        content += (q.meta,)
    text = _text_hash(q.context)
    keys = (
        q.passage_id,
        text,
        (q.passage_id, _wording(made_from.get("question", q.question))),
        (text, _wording(q.question)),
        (q.passage_id, q.source_id),
        content,
    )
    kind = (q.labelled, bool(q.spans), q.op == ORIGINAL, q.is_model_labelled, unrecorded)
    borrowed = tuple(map(_hash, made_from.get("passages", ())))
    return (None, 0, q.domain, *kind, borrowed, *map(_hash, keys))


def _wording(question: str) -> str:
    return " ".join(question.casefold().split()).rstrip("?？. ")


@lru_cache(maxsize=1)
def _text_hash(context: str) -> int:
    return _hash("".join(context.casefold().split()))


def _hash(value: object) -> int:
    return int.from_bytes(hashlib.sha256(orjson.dumps(value)).digest()[:8])
