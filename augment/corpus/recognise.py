"""Recognise a corpus that this product wrote, and refuse one that is unfinished, damaged or too new."""

import json
import re
from typing import Any, NamedTuple

from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.base.terminal import quoted
from augment.corpus.schema import DATA_DIR, FORMAT_VERSION, MANIFEST, UNFINISHED_DIR

SHARD_NAME = re.compile(r"train-\d{5,}\.parquet")
REBUILD = "Copy the corpus again, or repeat the command that made it with --overwrite."


class Shard(NamedTuple):
    location: Location
    sha256: str


def is_corpus(folder: Location) -> bool:
    """Whether the folder is a corpus, whole or not. Other programs' manifests do not make it one."""
    if (folder / UNFINISHED_DIR).exists() or _shard_files(folder):
        return True
    return {"format_version", "shards"} <= _parse_manifest(folder).keys()


def is_data_of_corpus(folder: Location) -> bool:
    """Whether this is a corpus's data/ folder, which is then read and checked as the corpus is."""
    marks = (folder.parent / MANIFEST, folder.parent / UNFINISHED_DIR)
    return folder.name == DATA_DIR and any(mark.exists() for mark in marks) and is_corpus(folder.parent)


def read_manifest(folder: Location) -> dict[str, Any]:
    """The manifest of a finished corpus in a format that this version can read."""
    if (folder / UNFINISHED_DIR).exists():
        raise AugmentError(
            f"{folder} is an unfinished corpus. If the command that writes it has stopped, "
            "run it again: it keeps the finished shards."
        )
    if not (folder / MANIFEST).exists():
        raise AugmentError(
            f"{folder} has no {MANIFEST}, so it is an unfinished corpus or none at all. "
            "Run the command that writes it again."
        )
    manifest = _parse_manifest(folder)
    version = manifest.get("format_version")
    if not isinstance(version, int):
        raise AugmentError(f"{folder / MANIFEST} is damaged. {REBUILD}")
    if version > FORMAT_VERSION:
        raise AugmentError(
            f"{folder} is in corpus format {version}, and this version of qa-aug reads format "
            f"{FORMAT_VERSION}. Upgrade qa-aug."
        )
    return manifest


def list_shards(folder: Location) -> list[Shard]:
    """The shards that the manifest lists, each of which is there. Their hashes are checked on opening."""
    try:
        hashes = {entry["path"]: entry["sha256"] for entry in read_manifest(folder)["shards"]}
        listed = {path.removeprefix(f"{DATA_DIR}/"): sha256 for path, sha256 in hashes.items()}
    except (KeyError, TypeError, AttributeError):
        raise AugmentError(f"{folder / MANIFEST} is damaged. {REBUILD}") from None

    present = {shard.name: shard for shard in _shard_files(folder)}
    if missing := sorted(listed.keys() - present.keys()):
        raise AugmentError(f"{folder}: the shard {quoted(missing[0])} is missing. {REBUILD}")
    if foreign := sorted(present.keys() - listed.keys()):
        raise AugmentError(
            f"{folder}: the shard {quoted(foreign[0])} is not in {MANIFEST}. "
            "Move it out of the corpus, and give it as an input of its own if you want it read."
        )
    return [Shard(present[name], sha256) for name, sha256 in listed.items()]


def _shard_files(folder: Location) -> list[Location]:
    data = folder / DATA_DIR
    return [file for file in data.children() if SHARD_NAME.fullmatch(file.name)] if data.is_folder() else []


def _parse_manifest(folder: Location) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        return {}
    with (folder / MANIFEST).open() as file:
        try:
            manifest = json.load(file)
        except (ValueError, RecursionError):
            return {}
    return manifest if isinstance(manifest, dict) else {}
