"""Find the Parquet files behind a path, and refuse a corpus that is unfinished or damaged."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from trainer.errors import TrainerError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
UNFINISHED_DIR = ".unfinished"


def is_corpus(path: Path) -> bool:
    return (path / UNFINISHED_DIR).is_dir() or ((path / MANIFEST).is_file() and (path / "data").is_dir())


def passage_id(context: str) -> str:
    """The format's name for a passage, for Parquet files that lack the column."""
    return hashlib.sha256(context.encode()).hexdigest()[:16]


def parquet_files(path: Path) -> list[Path]:
    if is_corpus(path):
        return _verified_shards(path)
    if not path.exists():
        raise TrainerError(f"{path} does not exist. Check the path.")
    files = sorted(path.rglob("*.parquet")) if path.is_dir() else [path]
    if not files:
        raise TrainerError(f"{path} holds no Parquet files. Read it with `augment.read_table` first.")
    return files


def refuse_to_replace(inputs: Iterable[Path], out: str | os.PathLike[str]) -> None:
    if any(path.resolve().is_relative_to(Path(out).resolve()) for path in inputs):
        raise TrainerError(f"{out} is an input or holds one, which is never replaced. Choose another --out.")


def _verified_shards(corpus: Path) -> list[Path]:
    if (corpus / UNFINISHED_DIR).exists():
        raise TrainerError(f"{corpus} is unfinished. Run the command that was writing it again to finish it.")
    remedy = "Restore the corpus from a copy, or make it again with --overwrite."
    try:
        manifest = json.loads((corpus / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise TrainerError(f"{corpus} is in corpus format {manifest['format_version']}. Upgrade qa-aug.")
        hashes = {corpus / shard["path"]: shard["sha256"] for shard in manifest["shards"]}
    except (ValueError, KeyError, TypeError):
        raise TrainerError(f"{corpus / MANIFEST} is damaged. {remedy}") from None
    for shard, expected in hashes.items():
        if not shard.is_file():
            raise TrainerError(f"The shard {shard} is missing. {remedy}")
        with shard.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != expected:
                raise TrainerError(f"The shard {shard} is damaged: its hash has changed. {remedy}")
    return list(hashes)
