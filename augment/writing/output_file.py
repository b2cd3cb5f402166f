"""Write one file so that it appears whole or not at all, and never in place of an input."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.base.terminal import printable
from augment.reading import ReadReport


def check_target(target: Location, report: ReadReport, overwrite: bool) -> None:
    if target.local_path in report.local_paths or any(str(target) == file.path for file in report.inputs):
        raise AugmentError(f"Writing to {target} would replace an input. Choose another --out.")
    if target.exists() and not target.is_file():
        raise AugmentError(f"{target} is not a file, and a file is to be written. Choose another --out.")
    if target.exists() and not overwrite:
        raise AugmentError(
            f"{target} already exists. Choose another --out, or pass --overwrite to replace it."
        )


@contextmanager
def create_file(target: Location) -> Iterator[IO[bytes]]:
    try:
        with _create_local(target.local_path) if target.local_path else _create_remote(target) as file:
            yield file
    except OSError as error:
        raise AugmentError(
            f"{target} cannot be written ({printable(error.strerror or str(error))}). "
            "Check the folder's space and permissions, or choose another --out."
        ) from None


@contextmanager
def _create_local(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _create_remote(target: Location) -> Iterator[IO[bytes]]:
    # fsspec uploads what it has when a file is closed, even after an error, so it gets only a whole one.
    with tempfile.TemporaryFile() as file:
        yield file
        file.seek(0)
        with target.explaining_errors(), target.remote.open(target.path, "wb") as remote:
            shutil.copyfileobj(file, remote)
