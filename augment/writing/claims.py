"""Decide whether a run may write to a folder. It replaces only what qa-aug wrote, and never an input."""

from typing import TYPE_CHECKING

from augment.base.errors import AugmentError
from augment.corpus.schema import DATA_DIR, MANIFEST, REJECTED, UNFINISHED_DIR
from augment.writing import manifest
from augment.writing.manifest import PLAN, PRODUCT, Json
from augment.writing.shards import SHARD_NAME, is_our_shard
from augment.writing.stores import Store

if TYPE_CHECKING:
    from augment.reading import ReadReport

# Stands in for the plan of a corpus whose manifest is gone or damaged. It equals no other.
_LOST_PLAN: Json = {"made_by": {"name": PRODUCT}, "lost": True, "rejected_count": 1}


def check_claim(
    store: Store, plan: Json, report: "ReadReport", *, overwrite: bool, resume: bool
) -> Json | None:
    """Refuse a folder that is not this run's to write. Return the plan of the run that was here before."""
    earlier = manifest.read_ours(store, PLAN) or manifest.read_ours(store, MANIFEST) or _lost_plan(store)
    _check_inputs_are_safe(store, report)
    _check_nothing_in_the_way(store, earlier)
    if overwrite:
        return earlier
    if earlier is None:
        if set(store.names()) - {UNFINISHED_DIR}:
            raise AugmentError(
                f"{store} is not empty and is not a corpus. Choose another --out, or pass --overwrite "
                "to write beside its files, which will be left as they are."
            )
    elif earlier.get("lost"):
        raise AugmentError(
            f"{store} holds shards whose {MANIFEST} is missing or damaged. Pass --overwrite to replace them."
        )
    elif changes := manifest.differences(earlier, plan):
        raise AugmentError(
            f"{store} holds another run's corpus: {'; '.join(changes)}. "
            "Choose another --out, or pass --overwrite to replace it."
        )
    elif not resume and UNFINISHED_DIR not in store.names():
        raise AugmentError(f"{store} already holds a corpus. Pass --overwrite to replace it.")
    return earlier


def _lost_plan(store: Store) -> Json | None:
    names = store.names(DATA_DIR)
    for name in names:
        if not SHARD_NAME.fullmatch(name):
            return None
        with store.open(f"{DATA_DIR}/{name}") as file:
            if not is_our_shard(file):
                return None
    return _LOST_PLAN if names else None


def _check_inputs_are_safe(store: Store, report: "ReadReport") -> None:
    urls = [file.path for file in report.inputs if "://" in file.path]
    for path in [*map(str, report.local_paths), *urls]:
        if any(store.holds(path, name) for name in (DATA_DIR, MANIFEST, REJECTED, UNFINISHED_DIR)):
            raise AugmentError(f"The input {path} lies where {store} would be written. Choose another --out.")


def _check_nothing_in_the_way(store: Store, earlier: Json | None) -> None:
    foreign = set(store.names()) & {DATA_DIR, MANIFEST, REJECTED}
    if "run.json" in store.names(UNFINISHED_DIR):
        foreign.add("an unfinished run of qa-train")
    if earlier:
        foreign -= {DATA_DIR, MANIFEST, REJECTED} if earlier.get("rejected_count") else {DATA_DIR, MANIFEST}
        foreign |= {f"{DATA_DIR}/{name}" for name in store.names(DATA_DIR) if not SHARD_NAME.fullmatch(name)}
    if foreign:
        raise AugmentError(
            f"{store} holds {', '.join(sorted(foreign)[:5])}, which qa-aug did not write and will not "
            "replace. Move that away, or choose another --out."
        )
