"""Write a corpus, or the parts of a split together. Whatever was there stays until the new one is whole."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pyarrow as pa

from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.base.output import STAGING, Output
from augment.base.swap import Swap
from augment.corpus.recognise import is_corpus
from augment.corpus.schema import MANIFEST, PARTS, REJECTED, UNFINISHED_DIR
from augment.reading import ReadReport
from augment.writing.claims import CORPUS_NAMES, check_claim, check_place
from augment.writing.manifest import Json, encode, make_manifest, make_plan
from augment.writing.shards import encode_shards, shard_path


def write_corpus(
    tables: Iterable[pa.Table],
    out: str | os.PathLike[str],
    *,
    report: ReadReport,
    options: Mapping[str, Any],
    overwrite: bool = False,
) -> Json:
    """Write tables that have the corpus's columns as a corpus at `out`, and return its manifest.

    `report` describes the inputs that the rows came from, and `options` is recorded beside it. A span that
    does not match its context raises `AugmentError`, and nothing is published.
    """
    output, plan = corpus_output(Location.parse(out)), make_plan(report, options, {})
    with claimed(output, [output.root], plan, report, overwrite=overwrite):
        output.clear()
        manifest = _stage(output, output.new, tables, plan, report)
        publish_corpus(output)
    return manifest


def write_parts(
    parts: Mapping[str, Iterable[pa.Table]],
    out: Location,
    *,
    report: ReadReport,
    options: Mapping[str, Any],
    overwrite: bool,
) -> None:
    """Write a corpus for each part of a split. They change together, as parts of two splits would overlap."""
    output, plan = Output(out), make_plan(report, options, {})
    folders = [out / name for name in parts]
    with claimed(output, folders, plan, report, overwrite=overwrite), ExitStack() as locks:
        for folder in (out / name for name in PARTS if name not in parts):
            if any(not child.name.startswith(".") for child in folder.children()):
                raise AugmentError(
                    f"{folder} is left from another split and would overlap this one. "
                    "Remove it, or choose another --out."
                )
        for folder in folders:
            locks.enter_context(Output(folder))
        output.clear()
        for part, tables in parts.items():
            _stage(output, output.new / part, tables, plan, report)
        output.publish([f"{part}/{name}" for part in parts for name in (UNFINISHED_DIR, *CORPUS_NAMES)])


def corpus_output(folder: Location) -> Output:
    """A first corpus is built in .unfinished/, which keeps readers away. A replacement must not do that."""
    is_replacement = not (folder / UNFINISHED_DIR).exists() and is_corpus(folder)
    return Output(folder, work=STAGING if is_replacement else UNFINISHED_DIR)


@contextmanager
def claimed(
    output: Output,
    folders: Sequence[Location],
    plan: Json,
    report: ReadReport,
    *,
    overwrite: bool,
    may_repeat: bool = False,
) -> Iterator[None]:
    """Lock the output, provided that this run may write a corpus to each of the folders."""
    # A run that was killed as it tidied up may be repeated. Without inputs, though, its plan does not tell
    # that the rows are the same, so it may then replace no finished corpus.
    if output.was_left_unfinished and (report.inputs or output.work.name == UNFINISHED_DIR):
        may_repeat = True
    # A run that will be refused must not take over an object store's lock, so it looks before it locks.
    is_settled = not Swap(output.root, output.work).is_under_way
    for folder in folders:
        check_place(folder, report)
        if is_settled:
            check_claim(folder, plan, overwrite=overwrite, may_repeat=may_repeat)
    with output:
        for folder in folders:
            check_claim(folder, plan, overwrite=overwrite, may_repeat=may_repeat)
        yield


def stage_manifest(
    output: Output, folder: Location, plan: Json, shards: list[Json], report: ReadReport
) -> Json:
    if report.rejected_count:
        with output.create(folder / REJECTED) as file:
            report.write_rejected(file)
    manifest = make_manifest(plan, shards)
    output.write(folder / MANIFEST, encode(manifest))
    return manifest


def publish_corpus(output: Output) -> None:
    output.publish(CORPUS_NAMES)
    if output.work.name == UNFINISHED_DIR:
        output.clear()


def _stage(
    output: Output, folder: Location, tables: Iterable[pa.Table], plan: Json, report: ReadReport
) -> Json:
    entries = []
    for number, shard in enumerate(encode_shards(tables)):
        output.write(folder / shard_path(number), shard.data)
        entries.append(shard.entry(shard_path(number)))
    return stage_manifest(output, folder, plan, entries, report)
