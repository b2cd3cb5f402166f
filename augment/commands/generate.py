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
from augment.commands.summary import GenerateResult
from augment.copying.copier import Copier
from augment.copying.fingerprint import fingerprint
from augment.copying.pool import gather_pool
from augment.ops.passage import Operation
from augment.options import DEFAULT_ALPHA, ENGLISH, AugmentOptions
from augment.parallel.tasks import Job, Task, cut_tasks, versions_of
from augment.parallel.workers import Save, ray_connection, run_locally, run_on_ray
from augment.reading import Data, ReadOptions, Source, open_source
from augment.reading.options import DEFAULT_OPTIONS
from augment.text.terms import UserTerms
from augment.writing import CorpusFolder, Shard

__all__ = ["GenerateResult", "generate"]


def generate(
    data: Data,
    out: str | os.PathLike,
    *,
    n_aug: int = 4,
    ops: Sequence[str | Operation] | None = None,
    alpha: float | Mapping[str, float] = DEFAULT_ALPHA,
    preset: str = "default",
    seed: int = 0,
    lang: str = ENGLISH,
    synonyms: str | os.PathLike | None = None,
    protect: str | os.PathLike | None = None,
    tagger: str | os.PathLike | None = None,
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

    `AugmentOptions` describes the options from `n_aug` to `tagger`. The same inputs and options give the
    same bytes, whatever `workers` (by default, up to one a core) or `ray` (a cluster's address) is. So
    calling again finishes an interrupted run, mends a damaged shard, and leaves a sound corpus alone.
    Another run's corpus is replaced only with `overwrite`.
    """
    options = AugmentOptions(n_aug, ops, alpha, preset, seed, lang, synonyms, protect, tagger)
    _check_run(options, originals, workers)
    terms = UserTerms.read(options)
    versions = versions_of(Copier(options, terms))

    with ExitStack() as stack:
        # Connect first: a wrong address should not wait for the reading.
        stack.enter_context(ray_connection(ray))
        show = stack.enter_context(_progress_bar(progress))
        source = stack.enter_context(open_source(data, read, bare_passages=options.makes_questions))
        pool = gather_pool(options, source.batches())
        job = Job(uuid.uuid4().hex, options, terms, pool, source.first_copy_number, originals, versions)
        recorded = _recorded_options(job, read)
        with CorpusFolder(out, source.report, recorded, engine=versions, overwrite=overwrite) as folder:
            kept = len(folder.shards)
            run = run_on_ray if ray else partial(run_locally, workers=workers)
            _make_shards(job, source, folder, run, show)
            manifest = folder.publish()
    return GenerateResult(os.fspath(out), options, source.report, manifest, kept, tuple(folder.damaged))


def check_options(
    *, originals: bool = True, workers: int | None = None, ray: str | None = None, **options: Any
) -> None:
    """Raise `AugmentError` where `generate` would refuse these options, without reading anything."""
    _check_run(AugmentOptions(**options), originals, workers)


def _check_run(options: AugmentOptions, originals: bool, workers: int | None) -> None:
    if not isinstance(originals, bool):
        raise AugmentError(f"originals is true or false, not {originals!r}.")
    if not originals and not options.n_aug:
        raise AugmentError("--no-originals with --n-aug 0 leaves nothing to write. Drop one of them.")
    if workers is not None and workers < 1:
        raise AugmentError(f"--workers must be 1 or more, not {workers}.")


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


def _digest(terms: object) -> str:
    return hashlib.sha256(json.dumps(terms).encode()).hexdigest()[:16]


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
