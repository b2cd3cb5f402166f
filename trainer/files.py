"""Write outputs so that one run at a time does, and a file appears whole or not at all."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock, Timeout

from trainer.errors import TrainerError

AnyPath: TypeAlias = str | os.PathLike[str]


def local_output(out: AnyPath) -> Path:
    """`Path` would take s3://bucket/model for a local folder called "s3:"."""
    if "://" in str(out):
        raise TrainerError(f"{out} is a URL. Give a path on this machine.")
    return Path(out).expanduser()


@contextmanager
def locked(out: Path, lock_file: Path) -> Iterator[None]:
    """Refuse a second run on `out` at once. The system releases the lock of a run that was killed."""
    lock = FileLock(lock_file)
    with explaining_failure(out):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise TrainerError(f"Another run is writing {out}. Wait, or choose another name.") from None
    try:
        yield
    finally:
        # Removed while it is still held, or else a run that had just taken it would lose it.
        with suppress(OSError):
            lock_file.unlink()
        lock.release()


@contextmanager
def claimed_file(out: Path, overwrite: bool) -> Iterator[None]:
    """Hold the one file that a command writes, from before its work until after it."""
    with locked(out, out.with_name(f".{out.name}.lock")):
        if out.is_dir():
            raise TrainerError(f"{out} is a folder, and a file is to be written. Choose another name.")
        if out.exists() and not overwrite:
            raise TrainerError(f"{out} exists. Choose another name, or pass --overwrite.")
        yield


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` once it is whole. Hold the output's lock."""
    # The draft keeps the suffix, by which some libraries choose their format.
    draft = path.with_name(f".draft-{path.name}")
    with explaining_failure(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def move_together(moves: Sequence[tuple[Path, Path]]) -> None:
    """Move each file to its new place or, if one move fails, put all of them back."""
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.replace(source)
        raise


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


@contextmanager
def explaining_failure(path: Path, *others: type[Exception]) -> Iterator[None]:
    """`others` are the errors by which a library reports a full disk in its own way."""
    failures: tuple[type[Exception], ...] = (OSError, *others)
    try:
        yield
    except failures as error:
        raise TrainerError(
            f"Cannot write {path}: {error}. If the disk is full, make room. Then repeat the command, "
            "which goes on from what it has saved."
        ) from error
