"""The manifest, and the plan: the part of it that says which run a folder belongs to."""

import json
from collections import Counter
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from augment.corpus.recognise import read_manifest
from augment.corpus.schema import FORMAT_VERSION, PRODUCT
from augment.reading import ReadReport

Json = dict[str, Any]


def make_plan(report: ReadReport, options: Mapping[str, Any], engine: Mapping[str, Any]) -> Json:
    """Record all that decides a corpus's bytes. `engine` names whatever else, beside our version, does."""
    plan = {
        "format_version": FORMAT_VERSION,
        "made_by": {"name": PRODUCT, "version": version(PRODUCT), **engine},
        "options": options,
        **report.to_manifest(),
        "rejected_count": report.rejected_count,
    }
    # An answer that was repaired on its way into an input corpus stays on record.
    corpora = dict.fromkeys(source.named_after for source in report.sources if source.sha256)
    if earlier := [repair for corpus in corpora for repair in all_repairs(read_manifest(corpus))]:
        plan["earlier_repairs"] = earlier
    # The plan goes through JSON and back, so that it compares equal to one that was read from a file.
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


def all_repairs(manifest: Json) -> list[Json]:
    return [*manifest.get("earlier_repairs", []), *manifest.get("repairs", [])]


def encode(record: Json) -> bytes:
    return json.dumps(record, indent=2).encode() + b"\n"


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
    # Paths are left out, since the same files are the same inputs from any working directory.
    return [(file["domain"], file["sha256"]) for file in plan.get("inputs", [])]
