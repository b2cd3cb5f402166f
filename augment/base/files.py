"""A file or folder, on the local disk or behind an fsspec URL."""

import hashlib
import os
import posixpath
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from augment.base.errors import AugmentError
from augment.base.terminal import printable

URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+(://|::)")


@dataclass(frozen=True)
class Location:
    """`shown` is the path as the user would write it; `path` is the absolute one within `remote`."""

    shown: str
    path: str
    remote: Any = None
    # What a pipe gave, while it is `reopenable`.
    content: BinaryIO | None = field(default=None, compare=False)

    @classmethod
    def parse(cls, text: str) -> "Location":
        if not URL.match(text):
            return cls(str(Path(text)), Path(text).expanduser().absolute().as_posix())

        import fsspec

        try:
            remote, path = fsspec.url_to_fs(text)
        except (ImportError, ValueError) as error:
            raise AugmentError(printable(f"{text}: this URL cannot be opened. {error}")) from None
        # A signed URL's query and a password must not reach the manifest.
        shown = re.sub(r"(?<=://)[^/@]*@|\?.*", "", text).rstrip("/")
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
        with self.explaining_errors():
            if self.remote:
                paths = {path.rstrip("/") for path in self.remote.ls(self.path, detail=False)} - {self.path}
                names = [posixpath.basename(path) for path in paths]
            else:
                names = [child.name for child in Path(self.path).iterdir()]
        return [self / name for name in sorted(names)]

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
        """A pipe that is opened a second time is empty, or waits for ever."""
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

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # Each remote file system has error classes of its own, for a missing credential and the like.
            if not (self.remote or isinstance(error, OSError)):
                raise
            why = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise AugmentError(
                f"{self} cannot be reached ({printable(why)}). Check the path and your access to it."
            ) from None


def fingerprint(file: Any) -> tuple[str, int]:
    """The SHA-256 and size of an open file, which is left at its start."""
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    size = file.seek(0, 2)
    file.seek(0)
    return digest, size
