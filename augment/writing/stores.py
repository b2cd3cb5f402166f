"""The few file operations that a corpus folder needs, on a local disk and behind an fsspec URL."""

import io
import os
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Protocol

from augment.base.errors import AugmentError
from augment.corpus.schema import DATA_DIR, UNFINISHED_DIR

LOCK = f"{UNFINISHED_DIR}/lock"
PARTIAL = f"{UNFINISHED_DIR}/partial"


class Store(Protocol):
    """Names are relative to the corpus folder, with forward slashes."""

    # Where shards wait until all of them are there.
    staging: str

    def names(self, folder: str = "") -> list[str]:
        """List a folder; one that does not exist is empty."""

    def open(self, name: str) -> IO[bytes]: ...

    def create(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """Write a file that appears whole or not at all."""

    def remove(self, name: str) -> None:
        """Remove a file or an empty folder, if it is there."""

    def move_folder(self, source: str, target: str) -> None: ...

    def holds(self, path: str | os.PathLike, name: str) -> bool:
        """Tell whether `path` is the file or folder `name`, or lies inside it."""

    def lock(self) -> AbstractContextManager[None]:
        """Keep two runs from writing here at once. A killed run's lock never blocks the next."""


def open_store(location: str | os.PathLike) -> Store:
    location = _without_local_scheme(location)
    return RemoteStore(location) if "://" in location else LocalStore(Path(location).expanduser())


def _without_local_scheme(location: str | os.PathLike) -> str:
    return os.fspath(location).removeprefix("file://").removeprefix("local://")


class LocalStore:
    staging = f"{UNFINISHED_DIR}/{DATA_DIR}"

    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise AugmentError(f"{root} is a file, and a corpus is a folder. Choose another --out.")
        self.root = root

    def __str__(self) -> str:
        return str(self.root)

    def names(self, folder: str = "") -> list[str]:
        path = self.root / folder
        return sorted(child.name for child in path.iterdir()) if path.is_dir() else []

    def open(self, name: str) -> IO[bytes]:
        return (self.root / name).open("rb")

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        partial, target = self.root / PARTIAL, self.root / name
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            target.parent.mkdir(exist_ok=True)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        path = self.root / name
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink(missing_ok=True)

    def move_folder(self, source: str, target: str) -> None:
        if (self.root / source).exists():
            (self.root / source).rename(self.root / target)

    def holds(self, path: str | os.PathLike, name: str) -> bool:
        return Path(_without_local_scheme(path)).resolve().is_relative_to((self.root / name).resolve())

    @contextmanager
    def lock(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        (self.root / UNFINISHED_DIR).mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / LOCK)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise AugmentError(
                f"Another run is writing to {self.root}. Wait for it to end, or choose another --out."
            ) from None
        try:
            yield
        finally:
            lock.release()


class RemoteStore:
    """An object store has no atomic rename, so shards go straight to data/ and the manifest comes last.

    Nor does it release a dead run's lock. So the newest run always takes the folder, and an older one
    that is still alive finds that out before its next write, and stops.
    """

    staging = DATA_DIR

    def __init__(self, url: str) -> None:
        from fsspec.core import url_to_fs

        try:
            self.files, root = url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            package = {"s3": "s3fs", "gs": "gcsfs", "gcs": "gcsfs"}.get(url.partition("://")[0])
            remedy = f"Install its driver with: pip install {package}" if package else str(error)
            raise AugmentError(f"Cannot write to {url}. {remedy}") from error
        self.url = url.rstrip("/")
        self.root = root.rstrip("/")
        self._token = uuid.uuid4().hex.encode()

    def __str__(self) -> str:
        return self.url

    def names(self, folder: str = "") -> list[str]:
        path = f"{self.root}/{folder}".rstrip("/")
        try:
            children = {child.rstrip("/") for child in self.files.ls(path, detail=False)} - {path}
        except FileNotFoundError:
            return []
        return sorted(child.rpartition("/")[2] for child in children)

    def open(self, name: str) -> IO[bytes]:
        return self.files.open(f"{self.root}/{name}", "rb")

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        # fsspec uploads what it has when a file is closed, even after an error, so gather it all first.
        gathered = io.BytesIO()
        yield gathered
        self._check_owner()
        self._put(name, gathered.getvalue())

    def remove(self, name: str) -> None:
        path = f"{self.root}/{name}"
        if self.files.isfile(path):
            self._check_owner()
            self.files.rm_file(path)
        elif self.files.isdir(path):
            self.files.rmdir(path)

    def move_folder(self, source: str, target: str) -> None:
        """Nothing to do: shards wait where they will stay."""

    def holds(self, path: str | os.PathLike, name: str) -> bool:
        given, inner = os.fspath(path).rstrip("/"), f"{self.url}/{name}"
        return given == inner or given.startswith(f"{inner}/")

    @contextmanager
    def lock(self) -> Iterator[None]:
        self._put(LOCK, self._token)
        yield

    def _put(self, name: str, data: bytes) -> None:
        path = f"{self.root}/{name}"
        try:
            self.files.pipe_file(path, data)
        except FileNotFoundError:
            # Some file systems, such as SFTP, have real folders. A missing bucket is not ours to create.
            if "s3" in self.files.protocol:
                raise
            self.files.makedirs(path.rpartition("/")[0], exist_ok=True)
            self.files.pipe_file(path, data)

    def _check_owner(self) -> None:
        with suppress(FileNotFoundError):
            if self.files.cat_file(f"{self.root}/{LOCK}") == self._token:
                return
        raise AugmentError(
            f"Another run has taken over {self.url}, so this one stopped. Let that one finish."
        )
