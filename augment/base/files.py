"""A file or folder, on the local disk or behind an fsspec URL."""

import hashlib
import json
import os
import posixpath
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from augment.base.errors import AugmentError
from augment.base.terminal import printable

URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+(://|::)")
# What Finder, Explorer, Dolphin and Jupyter leave in a folder that someone looked at.
_FILE_MANAGERS = re.compile(
    r"\.DS_Store|\._.*|\.localized|Icon\r|(eh)?thumbs\.db|desktop\.ini|\.directory|\.ipynb_checkpoints", re.I
)


@dataclass(frozen=True)
class Location:
    """`shown` is the path as the user would write it; `path` is the absolute one within `remote`."""

    shown: str
    path: str
    remote: Any = None
    # A pipe can be read only once, so `reopenable` keeps a copy of what it gave here.
    content: BinaryIO | None = field(default=None, compare=False)

    @classmethod
    def parse(cls, given: "str | os.PathLike[str] | Location") -> "Location":
        if isinstance(given, Location):
            return given
        text = os.fspath(given)
        if not URL.match(text):
            return cls(str(Path(text)), Path(text).expanduser().absolute().as_posix())

        import fsspec
        from fsspec.implementations.cached import CachingFileSystem
        from fsspec.implementations.local import LocalFileSystem

        # A signed URL's query and a password must not reach the manifest.
        shown = re.sub(r"(?<=://)[^/@]*@|\?.*", "", text).rstrip("/")
        try:
            remote, path = fsspec.url_to_fs(text, skip_instance_cache=True)
        except (ImportError, ValueError) as error:
            raise AugmentError(printable(f"{shown}: this URL cannot be opened. {error}")) from None
        # A cache such as simplecache:: would give stale files, and hide that an output is one of the inputs.
        while isinstance(remote, CachingFileSystem):
            remote = remote.fs
        if isinstance(remote, LocalFileSystem):
            return cls(shown, path)
        # Another process may rewrite a folder at any time, so no listing is remembered.
        remote.dircache.use_listings_cache = False
        return cls(shown, path.rstrip("/"), remote)

    def __str__(self) -> str:
        return printable(self.shown)

    def __truediv__(self, name: str) -> "Location":
        return Location(posixpath.join(self.shown, name), posixpath.join(self.path, name), self.remote)

    @property
    def parts(self) -> list[str]:
        return posixpath.normpath(self.shown if self.remote else self.path).strip("/").split("/")

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def parent(self) -> "Location":
        shown = posixpath.dirname(self.shown) or "."
        return Location(shown, posixpath.dirname(self.path), self.remote)

    @property
    def local_path(self) -> Path | None:
        return None if self.remote else Path(self.path).resolve()

    def followed(self) -> "Location":
        """What this is a symbolic link to, if it is one."""
        is_link = not self.remote and Path(self.path).is_symlink()
        return Location.parse(os.path.realpath(self.path)) if is_link else self

    def holds(self, other: "Location") -> bool:
        """Whether `other` is this file or folder or lies inside it, however the two are spelled."""
        if self.remote or other.remote:
            same_store = type(self.remote) is type(other.remote) and self._host == other._host
            return same_store and f"{posixpath.normpath(other.path)}/".startswith(f"{self.path}/")
        # A disk may ignore case or be mounted twice, so files are compared and not their names.
        inner = Path(os.path.realpath(other.path))
        return self.exists() and any(p.exists() and p.samefile(self.path) for p in (inner, *inner.parents))

    @property
    def _host(self) -> str | None:
        return self.remote.storage_options.get("host")

    def exists(self) -> bool:
        with self.explaining_errors():
            return self.remote.exists(self.path) if self.remote else Path(self.path).exists()

    def is_file(self) -> bool:
        with self.explaining_errors():
            return self.remote.isfile(self.path) if self.remote else Path(self.path).is_file()

    def is_folder(self) -> bool:
        with self.explaining_errors():
            # Over HTTP every address passes for a folder, so a file is ruled out first.
            if self.remote:
                return not self.remote.isfile(self.path) and self.remote.isdir(self.path)
            return Path(self.path).is_dir()

    def children(self) -> list["Location"]:
        """What a folder holds, but for a file manager's files. Anything else holds nothing."""
        if not self.is_folder():
            return []
        with self.explaining_errors():
            if self.remote:
                paths = {path.rstrip("/") for path in self.remote.ls(self.path, detail=False)} - {self.path}
                names = [posixpath.basename(path) for path in paths]
            else:
                names = [child.name for child in Path(self.path).iterdir()]
        return [self / name for name in sorted(names) if not _FILE_MANAGERS.fullmatch(name)]

    def read_json(self) -> dict[str, Any]:
        """The JSON object in this file, which is empty where the file is missing or holds anything else."""
        if self.exists() and not self.is_folder():
            with self.open() as file, suppress(ValueError, RecursionError):
                if isinstance(record := json.load(file), dict):
                    return record
        return {}

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """A file that can be read more than once: a download or a pipe is first copied to a nameless one."""
        with ExitStack() as stack:
            with self.explaining_errors():
                file = opened = stack.enter_context(self._open())
                if self.remote or not file.seekable():
                    file = stack.enter_context(tempfile.TemporaryFile())
                    shutil.copyfileobj(opened, file)
                    file.seek(0)
            yield file

    @contextmanager
    def reopenable(self) -> Iterator["Location"]:
        """Give a location that may be opened again. A pipe would then be empty, or wait for ever."""
        if self.remote or self.is_file():
            yield self
            return
        with self.open() as content:
            yield replace(self, content=content)

    def _open(self) -> BinaryIO:
        if self.content:
            # A reader may close what it is given.
            file = os.fdopen(os.dup(self.content.fileno()), "rb")
            file.seek(0)
            return file
        return self.remote.open(self.path, "rb") if self.remote else Path(self.path).open("rb")

    def make_parent(self) -> None:
        if not self.remote:
            Path(self.path).parent.mkdir(parents=True, exist_ok=True)
        elif "s3" not in self.remote.protocol:
            # SFTP has real folders. On S3 this would create a missing bucket, which is not ours to create.
            self.remote.makedirs(self.parent.path, exist_ok=True)

    def move(self, target: "Location") -> None:
        target.make_parent()
        if not self.remote:
            Path(self.path).replace(target.path)
            return
        # fsspec's own move and remove take brackets in a name for a pattern.
        try:
            self.remote.cp_file(self.path, target.path)
        except NotImplementedError:
            self.remote.mv(self.path, target.path)
        else:
            self.remote.rm_file(self.path)

    def remove(self) -> None:
        """Remove this file, or this folder with all that it holds, if it is there."""
        if self.remote:
            for path in self.remote.find(self.path):
                self.remote.rm_file(path)
            for path in sorted(self.remote.find(self.path, withdirs=True), reverse=True):
                self.remote.rmdir(path)
        elif self.is_folder():
            shutil.rmtree(self.path)
        elif self.exists():
            Path(self.path).unlink()

    def is_fault(self, error: Exception) -> bool:
        """Each remote file system has error classes of its own, for a missing credential and the like."""
        return isinstance(error, OSError) or (bool(self.remote) and not isinstance(error, AugmentError))

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self.is_fault(error):
                raise
            raise AugmentError(
                f"{self} cannot be reached ({reason_of(error)}). Check the path and your access to it."
            ) from None


def reason_of(error: Exception) -> str:
    return printable(getattr(error, "strerror", None) or str(error) or type(error).__name__)


def fingerprint(file: Any) -> tuple[str, int]:
    """The SHA-256 and size of an open file, which is left at its start."""
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    size = file.seek(0, 2)
    file.seek(0)
    return digest, size
