"""Recognise a corpus that this product wrote, and refuse one that is unfinished, damaged or too new."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.base.output import STAGING
from augment.base.swap import Swap
from augment.base.terminal import quoted
from augment.corpus.schema import (
    DATA_DIR,
    FORMAT_VERSION,
    MANIFEST,
    PARTS,
    SHARD_MARK,
    SHARD_NAME,
    UNFINISHED_DIR,
)

REBUILD = "Copy the corpus again, or repeat the command that made it with --overwrite."


class ListedShard(NamedTuple):
    location: Location
    sha256: str


def is_corpus(path: str | os.PathLike[str] | Location) -> bool:
    """Whether this is a corpus, whole or not. Other programs' manifests and shards do not make it one."""
    folder = Location.parse(path)
    if not folder.is_folder():
        return False
    if (folder / UNFINISHED_DIR).exists():
        return not is_training_run(folder)
    return bool(find_manifest(folder)) or has_our_shards(folder) or _swap_under_way(folder) is not None


def is_finished(path: str | os.PathLike[str] | Location) -> bool:
    """Whether this is a corpus that has been written to its end."""
    folder = Location.parse(path)
    return not (folder / UNFINISHED_DIR).exists() and bool(find_manifest(folder))


def is_training_run(folder: Location) -> bool:
    """qa-train keeps its own work in progress in a folder of the same name as ours."""
    return (folder / UNFINISHED_DIR / "run.json").exists()


def is_data_of_corpus(folder: Location) -> bool:
    """Whether this is a corpus's data/ folder, which is then read and checked as the corpus is."""
    marks = (folder.parent / name for name in (MANIFEST, UNFINISHED_DIR, STAGING))
    return folder.name == DATA_DIR and any(mark.exists() for mark in marks) and is_corpus(folder.parent)


def refuse_inside_corpus(out: str | os.PathLike[str] | Location) -> None:
    """An output in place of a corpus's manifest, or among its shards, would spoil that corpus."""
    target = Location.parse(out)
    place = Location.parse(target.local_path or target)
    owners = [place.parent] if place.name == MANIFEST else []
    while place.path != place.parent.path:
        owners += [place.parent] if place.name == DATA_DIR else []
        place = place.parent
    if any(map(_is_visible_corpus, owners)):
        raise AugmentError(f"{target} belongs to a corpus, and would spoil it. Choose another name.")


def _is_visible_corpus(folder: Location) -> bool:
    """Someone who may write to a folder need not be allowed to look at those above it."""
    with suppress(AugmentError):
        return is_corpus(folder)
    return False


def has_our_shards(folder: Location) -> bool:
    shards = _shard_files(folder)
    return bool(shards) and all(map(_has_our_mark, shards))


def find_manifest(folder: Location) -> dict[str, Any]:
    """The folder's manifest, which is empty where it is missing, damaged or another program's."""
    manifest = _locator(folder)(MANIFEST).read_json()
    return manifest if {"format_version", "shards"} <= manifest.keys() else {}


def read_manifest(folder: Location) -> dict[str, Any]:
    """The manifest of a finished corpus in a format that this version can read."""
    if (folder / UNFINISHED_DIR).exists() or not _locator(folder)(MANIFEST).exists():
        raise unfinished(folder)
    manifest = _locator(folder)(MANIFEST).read_json()
    version = manifest.get("format_version")
    if not isinstance(version, int):
        raise AugmentError(f"{folder / MANIFEST} is damaged. {REBUILD}")
    if version > FORMAT_VERSION:
        raise AugmentError(
            f"{folder} is in corpus format {version}, and this version of qa-aug reads format "
            f"{FORMAT_VERSION}. Upgrade qa-aug."
        )
    return manifest


def unfinished(folder: Location) -> AugmentError:
    return AugmentError(
        f"{folder} is an unfinished corpus, or has lost its {MANIFEST}. If the command that writes it has "
        "stopped, run it again."
    )


def list_shards(folder: Location) -> list[ListedShard]:
    """The shards that the manifest lists, each of which is there. Their hashes are checked on opening."""
    try:
        hashes = {entry["path"]: entry["sha256"] for entry in read_manifest(folder)["shards"]}
        listed = {path.removeprefix(f"{DATA_DIR}/"): sha256 for path, sha256 in hashes.items()}
    except (KeyError, TypeError, AttributeError):
        raise AugmentError(f"{folder / MANIFEST} is damaged. {REBUILD}") from None

    if previous := _swap_under_way(folder):
        present = {name: previous(f"{DATA_DIR}/{name}") for name in filter(SHARD_NAME.fullmatch, listed)}
    else:
        present = {shard.name: shard for shard in _shard_files(folder)}
    if missing := sorted(listed.keys() - present.keys()):
        raise AugmentError(f"{folder}: the shard {quoted(missing[0])} is missing. {REBUILD}")
    if foreign := sorted(present.keys() - listed.keys()):
        raise AugmentError(
            f"{folder}: the shard {quoted(foreign[0])} is not in {MANIFEST}. "
            "Move it out of the corpus, and give it as an input of its own if you want it read."
        )
    return [ListedShard(present[name], sha256) for name, sha256 in listed.items()]


def _locator(folder: Location) -> Callable[[str], Location]:
    return _swap_under_way(folder) or folder.__truediv__


def _swap_under_way(folder: Location) -> Callable[[str], Location] | None:
    """While a corpus, or the split that it is a part of, is being swapped, this finds its old files."""
    if (swap := Swap(folder, folder / STAGING)).is_under_way and MANIFEST in swap.arriving:
        return swap.previous
    part = folder.followed()
    # Someone who may read one part need not be allowed to look at the folder above it.
    with suppress(AugmentError):
        if part.name in PARTS:
            swap = Swap(part.parent, part.parent / STAGING)
            if swap.is_under_way and f"{part.name}/{MANIFEST}" in swap.arriving:
                return lambda name: swap.previous(f"{part.name}/{name}")
    return None


def _shard_files(folder: Location) -> list[Location]:
    return [file for file in (folder / DATA_DIR).children() if SHARD_NAME.fullmatch(file.name)]


def _has_our_mark(shard: Location) -> bool:
    with shard.open() as file:
        try:
            return pq.read_metadata(file).metadata == SHARD_MARK
        except (pa.ArrowInvalid, OSError):
            return False
