"""The manifest, and the plan: the part of it that says which run a folder belongs to."""

import json
from collections import Counter
from collections.abc import Mapping
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from augment.corpus.schema import FORMAT_VERSION, UNFINISHED_DIR
from augment.writing.stores import Store

if TYPE_CHECKING:
    from augment.reading import ReadReport

PRODUCT = "qa-aug"
PLAN = f"{UNFINISHED_DIR}/plan.json"

Json = dict[str, Any]


def make_plan(report: "ReadReport", options: Mapping[str, Any], engine: Mapping[str, Any]) -> Json:
    """Record all that decides a corpus's bytes. `engine` names whatever else, beside our version, does."""
    plan = {
        "format_version": FORMAT_VERSION,
        "made_by": {"name": PRODUCT, "version": version(PRODUCT), **engine},
        "options": options,
        **report.to_manifest(),
        "rejected_count": report.rejected_count,
    }
    # Through JSON and back, so that it compares equal to a plan that was read from a file.
    return json.loads(json.dumps(plan, default=str))


def make_manifest(plan: Json, shards: list[Json]) -> Json:
    by_op: Counter[str] = Counter()
    by_domain: dict[str, Counter[str]] = {}
    for shard in shards:
        for domain, ops in shard["counts"].items():
            by_op.update(ops)
            by_domain.setdefault(domain, Counter()).update(ops)
    counts = {
        "rows": by_op.total(),
        "by_op": dict(sorted(by_op.items())),
        "by_domain": {domain: dict(sorted(ops.items())) for domain, ops in sorted(by_domain.items())},
    }
    return {**plan, "counts": counts, "shards": shards}


def encode(record: Json) -> bytes:
    return json.dumps(record, indent=2).encode() + b"\n"


def read(store: Store, name: str) -> Json | None:
    """Read a JSON object, unless it is missing or damaged."""
    try:
        with store.open(name) as file:
            record = json.loads(file.read())
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, ValueError):
        return None
    return record if isinstance(record, dict) else None


def read_ours(store: Store, name: str) -> Json | None:
    """Read a manifest or a plan, unless another tool wrote it."""
    record = read(store, name) or {}
    made_by = record.get("made_by")
    return record if isinstance(made_by, dict) and made_by.get("name") == PRODUCT else None


def differences(earlier: Json, plan: Json) -> list[str]:
    """Say, for people, why shards made under these two plans cannot share a folder."""
    found = []
    for section in ("made_by", "options"):
        before, now = earlier.get(section, {}), plan[section]
        found += [
            f"{key} was {json.dumps(before.get(key))} and is now {json.dumps(now.get(key))}"
            for key in sorted(before.keys() | now.keys())
            if before.get(key) != now.get(key)
        ]
    if _contents(earlier) != _contents(plan):
        found.append("the inputs have changed")
    return found


def _contents(plan: Json) -> list[tuple[str, str]]:
    # Not their paths: the same files, named from another working directory, are the same inputs.
    return [(file["domain"], file["sha256"]) for file in plan.get("inputs", [])]
