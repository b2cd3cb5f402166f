"""`qa-aug generate`: read the data, copy its passages, and write a corpus."""

import hashlib
import json
import os
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from typing import Any

from augment.base.errors import AugmentError
from augment.commands.run_options import check_run, open_unlabelled
from augment.commands.summary import GenerateResult
from augment.copying.copier import Copier
from augment.copying.fingerprint import fingerprint
from augment.copying.pool import gather_pool
from augment.ops.passage import Operation
from augment.options import AugmentOptions
from augment.parallel.tasks import Job, Task, cut_tasks, versions_of
from augment.parallel.workers import LocalReaders, Save, ray_connection, run_locally, run_on_ray
from augment.reading import Data, ReadOptions, Source, open_source
from augment.reading.options import DEFAULT_OPTIONS
from augment.text.terms import UserTerms, missing_terms
from augment.writing import CorpusFolder, Shard

__all__ = ["GenerateResult", "check_options", "generate"]


def generate(
    data: Data,
    out: str | os.PathLike,
    *,
    n_aug: int = AugmentOptions.n_aug,
    ops: Sequence[str | Operation] | None = AugmentOptions.ops,
    alpha: float | Mapping[str, float] = AugmentOptions.alpha,
    preset: str = AugmentOptions.preset,
    seed: int = AugmentOptions.seed,
    lang: str = AugmentOptions.lang,
    synonyms: str | os.PathLike | None = None,
    protect: str | os.PathLike | None = None,
    tagger: str | os.PathLike | None = None,
    unlabelled: Data | None = None,
    originals: bool = True,
    workers: int | None = None,
    ray: str | None = None,
    overwrite: bool = False,
    read: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
) -> GenerateResult:
    """Write a corpus at `out` with `n_aug` copies of each passage in `data`, every answer intact.

    >>> result = generate("train.json", "out/train", n_aug=8, alpha={"sr": 0.3})
    >>> result.rows, result.copies_made

    `AugmentOptions` describes the options from `n_aug` to `tagger`. `unlabelled` is further text, with or
    without questions, from which the operation `absent` may take passages.

    The same inputs and options give the same bytes, whatever `workers` (by default, up to one a core) or
    `ray` (a cluster's address) is. So calling again finishes an interrupted run, mends a damaged shard, and
    leaves a sound corpus alone. Another run's corpus is replaced only with `overwrite`.
    """
    options = AugmentOptions(n_aug, ops, alpha, preset, seed, lang, synonyms, protect, tagger)
    check_run(options, unlabelled, originals)
    _check_workers(workers)
    terms = UserTerms.read(options)
    versions = versions_of(Copier(options, terms))

    with ExitStack() as stack:
        # Connect first: a wrong address should not wait for the reading.
        stack.enter_context(ray_connection(ray))
        show = stack.enter_context(_progress_bar(progress))
        with LocalReaders(workers) as readers:
            source = stack.enter_context(
                open_source(data, read, bare_passages=options.makes_questions, map_parts=readers)
            )
        with open_unlabelled(unlabelled, read) as further:
            pool = gather_pool(options, source.batches(), further.batches() if further else ())
        unseen = missing_terms(terms.protected, source.batches())
        job = Job(uuid.uuid4().hex, options, terms, pool, source.first_copy_number, originals, versions)
        recorded = _recorded_options(job, read)
        if further:
            # These files are inputs too, which the output must not replace.
            source.report.sources += further.report.sources
            source.report.notes += further.report.notes
            recorded["unlabelled"] = _digest([(file.domain, file.sha256) for file in further.report.inputs])
        with CorpusFolder(out, source.report, recorded, engine=versions, overwrite=overwrite) as folder:
            kept = len(folder.shards)
            run = run_on_ray if ray else partial(run_locally, workers=workers)
            _make_shards(job, source, folder, run, show)
            manifest = folder.publish()
    return GenerateResult(
        os.fspath(out), options, source.report, manifest, kept, tuple(folder.damaged), unseen
    )


def check_options(
    *,
    n_aug: int = AugmentOptions.n_aug,
    ops: Sequence[str | Operation] | None = AugmentOptions.ops,
    alpha: float | Mapping[str, float] = AugmentOptions.alpha,
    preset: str = AugmentOptions.preset,
    seed: int = AugmentOptions.seed,
    lang: str = AugmentOptions.lang,
    synonyms: str | os.PathLike | None = None,
    protect: str | os.PathLike | None = None,
    tagger: str | os.PathLike | None = None,
    unlabelled: Data | None = None,
    originals: bool = True,
    workers: int | None = None,
    ray: str | None = None,
) -> AugmentOptions:
    """Raise `AugmentError` where `generate` would refuse these options, without reading anything.

    Return the options that decide the copies, with the defaults filled in.
    """
    options = AugmentOptions(n_aug, ops, alpha, preset, seed, lang, synonyms, protect, tagger)
    check_run(options, unlabelled, originals)
    _check_workers(workers)
    return options


def _check_workers(workers: int | None) -> None:
    if workers is not None and not (isinstance(workers, int) and workers >= 1):
        raise AugmentError(f"--workers must be 1 or more, not {workers!r}.")


def _recorded_options(job: Job, read: ReadOptions) -> dict[str, Any]:
    options = job.options
    functions = {name: fingerprint(function) for name, function in options.functions.items()}
    return {
        "command": "generate",
        "n_aug": options.n_aug,
        "ops": options.op_names,
        "alpha": {op: options.alpha_of(op) for op in options.op_names},
        "preset": options.preset,
        "seed": options.seed,
        "lang": options.lang,
        # By content: a file that was moved is the same list, and one that was edited is not.
        "synonyms": _digest(job.terms.synonyms) if options.synonyms else None,
        "protect": _digest(job.terms.protected) if options.protect else None,
        **({"tagger": os.fspath(options.tagger)} if options.tagger else {}),
        **({"functions": functions} if functions else {}),
        "originals": job.originals,
        **asdict(read),
    }


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _make_shards(
    job: Job,
    source: Source,
    folder: CorpusFolder,
    run: Callable[[Job, Iterator[Task], Save], None],
    show: Callable[[int, int], None],
) -> None:
    """Make the shards that the folder lacks."""
    passages = source.report.passages
    finished = sum(entry["tally"]["passages"] for entry in folder.shards.values())

    def save(number: int, shard: Shard) -> None:
        nonlocal finished
        folder.add(number, shard)
        finished += shard.tally["passages"]
        show(finished, passages)

    if folder.published:
        return
    show(finished, passages)
    pending = (task for task in cut_tasks(source, job.options) if task.number not in folder.shards)
    run(job, pending, save)


@contextmanager
def _progress_bar(wanted: bool) -> Iterator[Callable[[int, int], None]]:
    """Give a function that shows how many passages are finished, of how many."""
    if not wanted or not sys.stderr.isatty():
        yield lambda finished, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda finished, total: bar.update(
            task, description="Augmenting", completed=finished, total=total
        )
