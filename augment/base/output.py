"""The one way to write: hold a lock on the whole output, build beside the old one, and swap when it is whole.

A disk releases the lock of a run that died, so there a second run is refused. An object store cannot tell a
dead run from a live one, so there the newer run takes over, and the older stops before its next write.
"""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Self

from augment.base.errors import AugmentError
from augment.base.files import Location, reason_of
from augment.base.swap import Swap

LOCK, STAGING = ".qa-aug.lock", ".qa-aug.staging"


class Output:
    """Some names in the folder `target`. Enter it, `create` the new files, and `publish` them together.

    With `is_file`, `target` is a file, and the names are in its folder. `work` names the folder in which
    the new files wait. A run that fails takes away what it put there, unless it has set `keep_work`.
    """

    def __init__(self, target: Location, *, is_file: bool = False, work: str = STAGING) -> None:
        self.target = target = target.followed() if is_file else target
        self._file = target.name if is_file else ""
        prefix = f".{self._file}" if is_file else ""
        self.root = target.parent if is_file else target
        self.work, self._lock = self.root / f"{prefix}{work}", self.root / f"{prefix}{LOCK}"
        self.new = self.work / "new"
        self.keep_work = self._has_cleared = False
        self._token = uuid.uuid4().hex.encode()
        self._held = ExitStack()

    @property
    def was_left_unfinished(self) -> bool:
        return self.work.exists() or self._lock.exists()

    def __enter__(self) -> Self:
        with self.explaining_errors(), ExitStack() as held:
            if self._lock.remote:
                self._lock.make_parent()
                self._lock.remote.pipe_file(self._lock.path, self._token)
            else:
                held.enter_context(self._locked(Path(self._lock.path)))
            Swap(self.root, self.work).undo()
            self._held = held.pop_all()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        # What cannot be tidied now is left to the next run, and must not hide the error that ended this one.
        with self._held, suppress(AugmentError), self.explaining_errors():
            self._check_owner()
            abandoned = self._has_cleared and not (self.keep_work or Swap(self.root, self.work).is_under_way)
            if not failure or abandoned:
                self.work.remove()
            if self._lock.remote:
                self._lock.remove()

    def clear(self) -> None:
        """Discard whatever waits in the work folder."""
        with self.explaining_errors():
            self._check_owner()
            self._has_cleared = True
            self.work.remove()

    @contextmanager
    def create(self, file: Location) -> Iterator[IO[bytes]]:
        """Write a file of the work folder, which appears there whole or not at all."""
        with self.explaining_errors():
            file.make_parent()
            if file.remote:
                # fsspec uploads what it has when a file is closed, even after an error.
                with tempfile.TemporaryFile() as whole:
                    yield whole
                    whole.seek(0)
                    self._check_owner()
                    with file.remote.open(file.path, "wb") as upload:
                        shutil.copyfileobj(whole, upload)
            else:
                partial = self.work / "partial"
                with Path(partial.path).open("wb") as stream:
                    yield stream
                    stream.flush()
                    os.fsync(stream.fileno())
                partial.move(file)

    def write(self, file: Location, data: bytes) -> None:
        with self.create(file) as stream:
            stream.write(data)

    def publish(self, names: Sequence[str]) -> None:
        """Replace each name by its version in `new`, or remove it if there is none. The last one decides."""
        with self.explaining_errors():
            swap = Swap(self.root, self.work)
            self.write(swap.journal, swap.plan(names))
            try:
                for source, target in swap.moves(staying=self._file):
                    self._check_owner()
                    source.move(target)
            except BaseException:
                self._check_owner()
                swap.undo()
                raise

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self.target.is_fault(error):
                raise
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                problem = f"The disk is full at {self.target} ({reason_of(error)}). Free some space"
            else:
                problem = f"Cannot write to {self.target} ({reason_of(error)}). Put that right"
            kept = " The finished shards are kept." if self.keep_work else ""
            raise AugmentError(f"{problem}, then run the same command again.{kept}") from error

    @contextmanager
    def _locked(self, path: Path) -> Iterator[None]:
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            for folder in reversed([folder for folder in path.parents if not folder.exists()]):
                folder.mkdir(exist_ok=True)
                stack.callback(_remove_if_empty, folder)
            try:
                stack.enter_context(FileLock(path).acquire(blocking=False))
            except Timeout:
                raise AugmentError(
                    f"Another run is writing to {self.target}. Wait for it to end, or choose another --out."
                ) from None
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()

    def _check_owner(self) -> None:
        with suppress(FileNotFoundError):
            if not self._lock.remote or self._lock.remote.cat_file(self._lock.path) == self._token:
                return
        raise AugmentError(
            f"Another run has taken over {self.target}, so this one stopped. Let that one finish."
        )


def refuse_to_replace(targets: Iterable[Location], inputs: Iterable[Location]) -> None:
    present = [target for target in targets if target.exists()]
    for source in inputs if present else ():
        for target in present:
            if target.holds(source):
                raise AugmentError(
                    f"The input {source} lies where {target} would be written, and no command may replace "
                    "an input. Choose another --out."
                )


@contextmanager
def replacing_file(
    target: Location, inputs: Sequence[Location], *, overwrite: bool, beside: Sequence[str] = ()
) -> Iterator[Output]:
    """Publish `target` when the block ends, with the files that add a suffix of `beside` to its name."""
    output = Output(target, is_file=True)
    names = [output.target.name + suffix for suffix in (*beside, "")]

    def check() -> None:
        files = [output.root / name for name in reversed(names)]
        refuse_to_replace(filter(Location.is_file, files), inputs)
        for file in filter(Location.exists, files):
            if not file.is_file():
                raise AugmentError(f"{file} is not a file, and one is to be written. Choose another --out.")
            if not overwrite:
                raise AugmentError(
                    f"{file} already exists. Choose another --out, or pass --overwrite to replace it."
                )

    # Locking tidies up after a killed run, which may have put a file beside `target` that is not yet its own.
    if not Swap(output.root, output.work).is_under_way:
        check()
    with output:
        check()
        output.clear()
        yield output
        output.publish(names)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
