"""A corpus folder's life: claim it, add shards, publish it. A kill between any two steps loses nothing.

While a run is in progress, .unfinished/ holds its plan, and a receipt for each finished shard. The next
run keeps every shard that matches its receipt, provided that the plan is the same.
"""

import errno
import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from augment.base.errors import AugmentError
from augment.corpus.schema import DATA_DIR, MANIFEST, REJECTED, UNFINISHED_DIR
from augment.writing import manifest
from augment.writing.claims import check_claim
from augment.writing.manifest import PLAN, Json
from augment.writing.shards import SHARD_NAME, Shard, shard_name
from augment.writing.stores import LOCK, PARTIAL, open_store

if TYPE_CHECKING:
    from augment.reading import ReadReport

_RECEIPT_NAME = re.compile(r"receipt-(\d{5,})\.json")


class CorpusFolder:
    """The one writer of corpora. Use it as a context manager, `add` what is not in `shards`, `publish`.

    With `resume`, shards of an earlier run with the same plan are kept. Pass it only where the plan
    decides every byte.
    """

    def __init__(
        self,
        out: str | os.PathLike,
        report: "ReadReport",
        options: Mapping[str, Any],
        *,
        engine: Mapping[str, Any] | None = None,
        overwrite: bool = False,
        resume: bool = False,
    ) -> None:
        self._store = open_store(out)
        self._report = report
        self._plan = manifest.make_plan(report, options, engine or {})
        self._overwrite = overwrite
        self._resume = resume
        self._lock = ExitStack()
        # The manifest's entries for the finished shards, by number.
        self.shards: dict[int, Json] = {}
        # Shards that an earlier run finished, and that have since been changed or lost.
        self.damaged: list[str] = []
        self.published: Json | None = None

    def __enter__(self) -> "CorpusFolder":
        with self._explained(), ExitStack() as lock:
            # Look before locking: taking the lock marks the folder as unfinished.
            self._check_claim()
            self.published = self._intact_corpus()
            if self.published:
                self.shards = dict(enumerate(self.published["shards"]))
            else:
                lock.enter_context(self._store.lock())
                self._begin(self._check_claim())
                self._lock = lock.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.close()

    def check(self) -> None:
        """Refuse now what entering would refuse, and change nothing."""
        with self._explained():
            self._check_claim()

    def add(self, number: int, shard: Shard) -> None:
        entry = shard.entry(f"{DATA_DIR}/{shard_name(number)}")
        with self._explained():
            self._write(f"{self._store.staging}/{shard_name(number)}", shard.data)
            self._write(_receipt(number), manifest.encode(entry))
        self.shards[number] = entry

    def publish(self) -> Json:
        """Make the corpus visible, and return its manifest."""
        if self.published:
            return self.published
        finished = manifest.make_manifest(self._plan, [self.shards[n] for n in range(len(self.shards))])
        with self._explained():
            if self._report.rejected_count:
                with self._store.create(REJECTED) as file:
                    self._report.write_rejected(file)
            self._store.move_folder(self._store.staging, DATA_DIR)
            self._write(MANIFEST, manifest.encode(finished))
            for name in [*map(_receipt, self.shards), PLAN, PARTIAL]:
                self._store.remove(name)
            if os.name == "nt":  # which cannot remove a file that is still open
                self._lock.close()
            self._store.remove(LOCK)
            self._store.remove(UNFINISHED_DIR)
        self.published = finished
        return finished

    def _check_claim(self) -> Json | None:
        return check_claim(
            self._store, self._plan, self._report, overwrite=self._overwrite, resume=self._resume
        )

    def _continues(self, earlier: Json | None) -> bool:
        return self._resume and earlier is not None and not manifest.differences(earlier, self._plan)

    def _intact_corpus(self) -> Json | None:
        finished = manifest.read_ours(self._store, MANIFEST)
        present = self._store.names()
        if finished is None or not self._continues(finished) or UNFINISHED_DIR in present:
            return None
        if self._report.rejected_count and REJECTED not in present:
            return None
        if len(self._store.names(DATA_DIR)) != len(finished["shards"]):
            return None
        intact = all(self._is_intact(entry["path"], entry) for entry in finished["shards"])
        return finished if intact else None

    def _begin(self, earlier: Json | None) -> None:
        if earlier:
            self._unpublish(earlier)
        receipts = self._numbers(UNFINISHED_DIR, _RECEIPT_NAME)
        for number in receipts if self._continues(earlier) else []:
            entry = manifest.read(self._store, _receipt(number))
            if entry and self._is_intact(f"{self._store.staging}/{shard_name(number)}", entry):
                self.shards[number] = entry
            else:
                self.damaged.append(f"{DATA_DIR}/{shard_name(number)}")
        for number in set(receipts) - self.shards.keys():
            self._store.remove(_receipt(number))
        for number in set(self._numbers(self._store.staging, SHARD_NAME)) - self.shards.keys():
            self._store.remove(f"{self._store.staging}/{shard_name(number)}")
        # Last, so that no shard of the earlier run can be taken for one of this plan's.
        self._write(PLAN, manifest.encode(self._plan))

    def _unpublish(self, earlier: Json) -> None:
        """Turn whatever the earlier run published back into work in progress."""
        self._write(PLAN, manifest.encode(earlier))
        finished = manifest.read_ours(self._store, MANIFEST)
        if finished and self._continues(finished):
            for number, entry in enumerate(finished["shards"]):
                self._write(_receipt(number), manifest.encode(entry))
        self._store.remove(MANIFEST)
        self._store.move_folder(DATA_DIR, self._store.staging)
        self._store.remove(REJECTED)

    def _is_intact(self, name: str, entry: Json) -> bool:
        try:
            with self._store.open(name) as file:
                return hashlib.sha256(file.read()).hexdigest() == entry.get("sha256")
        except FileNotFoundError:
            return False

    def _numbers(self, folder: str, pattern: re.Pattern[str]) -> list[int]:
        return [int(match[1]) for name in self._store.names(folder) if (match := pattern.fullmatch(name))]

    def _write(self, name: str, data: bytes) -> None:
        with self._store.create(name) as file:
            file.write(data)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # The AWS client reports missing credentials and unreachable servers with errors of its own.
            if not isinstance(error, OSError) and not type(error).__module__.startswith("botocore"):
                raise
            kept = " The finished shards are kept." if self._resume and self.shards else ""
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                problem = f"The disk is full at {self._store}. Free some space"
            else:
                problem = f"Cannot write to {self._store}: {error}. Put that right"
            raise AugmentError(f"{problem}, then run the same command again.{kept}") from error


def _receipt(number: int) -> str:
    return f"{UNFINISHED_DIR}/receipt-{number:05d}.json"
