"""A corpus that is written a shard at a time, by as many runs as it takes. A kill loses no finished shard.

The work folder holds the run's plan, and a receipt for each finished shard. The next run keeps every shard
that matches its receipt, provided that the plan is the same. So the plan must decide every byte.
"""

import hashlib
import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, Self

from augment.base.files import Location
from augment.corpus.recognise import find_manifest
from augment.corpus.schema import DATA_DIR, REJECTED
from augment.reading import ReadReport
from augment.writing.claims import PLAN, check_place
from augment.writing.folder import claimed, corpus_output, publish_corpus, stage_manifest
from augment.writing.manifest import Json, differences, encode, make_plan
from augment.writing.shards import Shard, shard_path


class CorpusFolder:
    """Use it as a context manager, `add` what is not in `shards`, and `publish`."""

    def __init__(
        self,
        out: str | os.PathLike[str],
        report: ReadReport,
        options: Mapping[str, Any],
        *,
        engine: Mapping[str, Any],
        overwrite: bool,
    ) -> None:
        self._output = corpus_output(Location.parse(out))
        self._report = report
        self._plan = make_plan(report, options, engine)
        self._overwrite = overwrite
        self._claim = ExitStack()
        # These are the manifest's entries for the finished shards, by number.
        self.shards: dict[int, Json] = {}
        # An earlier run finished these shards, and they have since been changed or lost.
        self.damaged: list[str] = []
        self.published: Json | None = None

    def __enter__(self) -> Self:
        output, folder = self._output, self._output.root
        check_place(folder, self._report)
        if not output.was_left_unfinished and self._is_published():
            return self
        with ExitStack() as claim:
            claim.enter_context(
                claimed(
                    output, [folder], self._plan, self._report, overwrite=self._overwrite, may_repeat=True
                )
            )
            if self._is_published():
                output.clear()
            else:
                self._begin()
                self._claim = claim.pop_all()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._claim.__exit__(*failure)

    def add(self, number: int, shard: Shard) -> None:
        self._keep(number, shard.entry(shard_path(number)), shard.data)

    def publish(self) -> Json:
        """Make the corpus visible, and return its manifest."""
        if not self.published:
            entries = [self.shards[number] for number in range(len(self.shards))]
            manifest = stage_manifest(self._output, self._output.new, self._plan, entries, self._report)
            publish_corpus(self._output)
            self.published = manifest
        return self.published

    def _is_published(self) -> bool:
        """Whether this plan's corpus is there and sound. If so, its shards count as finished."""
        folder = self._output.root
        manifest = find_manifest(folder)
        if (
            self._is_this_run(manifest)
            and (not self._report.rejected_count or (folder / REJECTED).exists())
            and len((folder / DATA_DIR).children()) == len(manifest["shards"])
            and all(_sound_shard(folder, number, entry) for number, entry in enumerate(manifest["shards"]))
        ):
            self.published, self.shards = manifest, dict(enumerate(manifest["shards"]))
        return self.published is not None

    def _begin(self) -> None:
        """Take over the sound shards of this plan: those of a run that stopped, and of a damaged corpus."""
        output, receipts = self._output, self._output.work / "receipts"
        if self._is_this_run((output.work / PLAN).read_json()):
            output.keep_work = True
        else:
            output.clear()
            output.write(output.work / PLAN, encode(self._plan))
        for receipt in (file for file in receipts.children() if file.name.isdecimal()):
            number, entry = int(receipt.name), receipt.read_json()
            if _sound_shard(output.new, number, entry):
                self.shards[number] = entry
            else:
                self.damaged.append(shard_path(number))
        manifest = find_manifest(output.root)
        for number, entry in enumerate(manifest["shards"] if self._is_this_run(manifest) else []):
            if number not in self.shards:
                if data := _sound_shard(output.root, number, entry):
                    self._keep(number, entry, data)
                else:
                    self.damaged.append(shard_path(number))

    def _keep(self, number: int, entry: Json, data: bytes) -> None:
        output = self._output
        output.write(output.new / shard_path(number), data)
        output.write(output.work / "receipts" / str(number), encode(entry))
        self.shards[number] = entry
        output.keep_work = True

    def _is_this_run(self, earlier: Json) -> bool:
        return bool(earlier) and not differences(earlier, self._plan)


def _sound_shard(folder: Location, number: int, entry: Json) -> bytes | None:
    """The shard's bytes, unless it is missing or has changed."""
    shard = folder / shard_path(number)
    if not shard.is_file():
        return None
    with shard.open() as file:
        data = file.read()
    return data if hashlib.sha256(data).hexdigest() == entry.get("sha256") else None
