"""The record, in a copy's `meta`, of the other passages and the question that it was made from."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import orjson

from augment.corpus.schema import MADE_FROM

_KEY = json.dumps(MADE_FROM)


def borrowed_by(meta: str) -> tuple[str, ...]:
    """The ids of the other passages that a row holds something of."""
    return tuple(_split(meta)[1].get("passages", ())) if _KEY in meta else ()


def own_row(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Among rows that share a context, one whose `passage_id` names that text or its original.

    The rows that `absent` brought from other passages list it as borrowed, so they have borrowed more.
    """
    if len(rows) == 1 or all(row["passage_id"] == rows[0]["passage_id"] for row in rows):
        return rows[0]
    return min(rows, key=lambda row: len(borrowed_by(row["meta"])))


def with_lineage(source: dict[str, Any], question: str, borrowed: Iterable[str]) -> str:
    """The `meta` for a copy of the row `source`, which asks `question` and has `borrowed` from these ids."""
    opening, inherited = _opened(source["meta"])
    passages = {*inherited.get("passages", ()), *borrowed}
    passages.discard(source["passage_id"])
    record: dict[str, object] = {"passages": sorted(passages)}
    if (original := inherited.get("question", source["question"])) != question:
        record["question"] = original
    return f"{opening}{orjson.dumps(record).decode()}}}"


@lru_cache(maxsize=64)
def _opened(meta: str) -> tuple[str, dict[str, Any]]:
    """A row's `meta` up to where the record goes, and the record that it had."""
    rest, record = _split(meta)
    # The user's own fields are not parsed and written again, so they keep every digit and escape.
    opening = rest.rstrip()[:-1].rstrip()
    return f"{opening}{',' * (opening != '{')}{_KEY}:", record


def _split(meta: str) -> tuple[str, dict[str, Any]]:
    """Part a row's `meta` into the JSON of its other fields, and the record."""
    if _KEY not in meta:
        return meta, {}
    fields = json.loads(meta)
    record = fields.pop(MADE_FROM, None)
    return json.dumps(fields, separators=(",", ":")), record if isinstance(record, dict) else {}
