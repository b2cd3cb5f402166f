"""The corpus format's columns and file names. docs/corpus-format.md describes them."""

import hashlib
import re

import pyarrow as pa

FORMAT_VERSION = 1
PRODUCT = "qa-aug"

DATA_DIR = "data"
MANIFEST = "manifest.json"
REJECTED = "rejected.jsonl"
# Holds the shards of a corpus that is written for the first time. While it exists, there is none to read.
UNFINISHED_DIR = ".unfinished"
SHARD_NAME = re.compile(r"train-\d{5,}\.parquet")
# In each shard's footer, so that a corpus that has lost its manifest can be told from other people's files.
SHARD_MARK = {b"made_by": PRODUCT.encode()}
# The corpora that `split` writes side by side.
PARTS = TRAIN, VAL, TEST = "train", "val", "test"

ORIGINAL = "original"
COPY_SUFFIX = "-aug"
# The key in a copy's `meta` that names the other passages it borrowed from, and its original question.
MADE_FROM = "made-from"
# The question of a row that only carries a passage from reading to augmenting. It is never written.
NO_QUESTION = ""
# SubjQA and QuAC end every passage with a word for unanswerable questions to point at.
NO_ANSWER_MARKERS = ("ANSWERNOTFOUND", "CANNOTANSWER")

ANSWERS = pa.struct([("text", pa.list_(pa.string())), ("answer_start", pa.list_(pa.int32()))])
SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("title", pa.string()),
        ("context", pa.string()),
        ("question", pa.string()),
        ("answers", ANSWERS),
        ("labelled", pa.bool_()),
        ("aliases", pa.list_(pa.string())),
        ("domain", pa.string()),
        ("source_id", pa.string()),
        ("passage_id", pa.string()),
        ("op", pa.string()),
        ("meta", pa.string()),
    ]
)
SHARED_TEXT = pa.dictionary(pa.int32(), pa.large_string())
# The same columns, with a passage held once however many questions it has.
SHARED_CONTEXTS = SCHEMA.set(SCHEMA.get_field_index("context"), pa.field("context", SHARED_TEXT))


def passage_id(context: str) -> str:
    """Name a passage by its content, so that the same text has the same id in every corpus."""
    return hashlib.sha256(context.encode()).hexdigest()[:16]


def copy_number(question_id: str) -> int:
    """Read the number in an id that looks like a copy's. Any other id has 0."""
    _, suffix, number = question_id.rpartition(COPY_SUFFIX)
    # No run counts to ten digits, so a longer number cannot clash.
    return int(number) if suffix and number.isdecimal() and len(number) < 10 else 0
