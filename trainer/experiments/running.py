"""Carry out a recipe's jobs, reusing those that are finished."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.table import Table

from trainer.data.loading import Data, Loader, load
from trainer.data.passages import passages_of
from trainer.data.plugin import plugin
from trainer.data.questions import Questions
from trainer.data.writing import Write
from trainer.display import say, table
from trainer.errors import TrainerError
from trainer.experiments.jobs import Dataset, Job, Planner
from trainer.experiments.kinds import KINDS, MODEL_ROLES, SINGLE_ROLES, TEXT_ROLE
from trainer.experiments.measuring import domain_features, score_model
from trainer.experiments.plots import plot_features, plot_grid, plot_learning_curves
from trainer.experiments.recipe import DataEntry, Recipe, read_recipe
from trainer.experiments.summary import Outcome, Summary
from trainer.files import AnyPath, local_output, locked
from trainer.model.folder import LOCK_FILE, is_whole
from trainer.options import AskOptions
from trainer.scoring.evaluate import unique_ids
from trainer.training.result import TrainResult

Read = Callable[[Sequence[str]], Data]
Augment = Callable[..., object]

_SET_BY_THE_RUNNER = ("data", "out", "seed", "overwrite", "progress", "read")


@dataclass(frozen=True)
class DryRun:
    jobs: list[Job]
    out: Path

    def __rich__(self) -> Table:
        rows = [
            (
                job.label,
                job.do,
                str(job.seed),
                f"{_rows(job):,}",
                "done" if _is_done(job, self.out) else "to do",
            )
            for job in self.jobs
        ]
        return table(("step", "does", "seed", "rows, at most", "state"), rows)


def run(
    recipe: AnyPath,
    *,
    out: AnyPath,
    augment: Augment | None = None,
    check_augment: Augment | None = None,
    write: Write | None = None,
    read: Read | None = None,
    data_dir: AnyPath | None = None,
    model: str | None = None,
    dry_run: bool = False,
    progress: bool = False,
) -> Summary | DryRun:
    """Run a recipe, and write its tables and plots to `out`.

    >>> run("recipes/table2.toml", out="runs/table2", dry_run=True)

    `augment`, `check_augment` and `write` replace `augment.generate`, `check_options` and `write_table`.
    `read` replaces the reading of a list of paths.
    """
    path, out = Path(recipe), local_output(out)
    settings = read_recipe(path)
    if model:
        settings = settings.model_copy(update={"model": model})
    root = Path(data_dir) if data_dir else path.parent / Path(settings.data_dir).expanduser()
    loader = Loader(progress=progress)
    datasets = {name: _open(entry, root, read or list, loader) for name, entry in settings.data.items()}
    if settings.evaluate.data not in datasets:
        raise TrainerError(f"{path}, evaluate: data = {settings.evaluate.data!r} is not an entry of [data].")
    test = loader.labelled(datasets[settings.evaluate.data].questions, "scoring")
    unique_ids(test)
    with plugin() as augmenter:
        if augment is None:
            augment, check_augment = augmenter.generate, check_augment or augmenter.check_options
    augment_options = [
        name for name in inspect.signature(augment).parameters if name not in _SET_BY_THE_RUNNER
    ]
    jobs = Planner(settings, path, root, datasets, augment_options, check_augment or dict).jobs()
    _check_comparisons(settings, jobs, path)
    if dry_run:
        return DryRun(jobs, out)
    with locked(out, out / LOCK_FILE):
        outcomes = []
        for number, job in enumerate(jobs, 1):
            done = _is_done(job, out)
            if progress:
                say(f"[{number}/{len(jobs)}] {job.label}, seed {job.seed}{': reused' if done else ''}")
            if not done:
                _carry_out(job, out, test, augment, write, progress)
            if job.makes_model:
                scores = score_model(job, out, test, settings.evaluate.min_answer_tokens, progress)
                outcomes.append(Outcome(job, TrainResult.read(job.folder(out)), scores))
        summary = Summary(settings, outcomes, out)
        summary.write()
        _plot(summary, out)
    return summary


def _open(entry: DataEntry, root: Path, read: Read, loader: Loader) -> Dataset:
    given = [entry.paths] if isinstance(entry.paths, str) else entry.paths
    paths = []
    for name, equals, path in (text.rpartition("=") for text in given):
        paths.append(name + equals + (path if "://" in path else str(root / path)))
    questions = loader.questions(read(paths))
    return Dataset(questions.sample(entry.sample), None) if entry.sample else Dataset(questions, paths)


def _check_comparisons(recipe: Recipe, jobs: list[Job], path: Path) -> None:
    labels = list(dict.fromkeys(job.label for job in jobs if job.makes_model))
    for name in (recipe.evaluate.reference, *(side for pair in recipe.evaluate.pairs for side in pair)):
        if name not in labels:
            raise TrainerError(
                f"{path}, evaluate: no model is called {name!r}. They are {'; '.join(labels)}."
            )


def _is_done(job: Job, out: Path) -> bool:
    folder = job.folder(out)
    if not job.makes_model:
        with plugin() as corpora:
            return corpora.is_finished(folder)
    return is_whole(folder)


def _carry_out(
    job: Job, out: Path, test: Questions, augment: Augment, write: Write | None, progress: bool
) -> None:
    kind, folder = KINDS[job.do], job.folder(out)
    if kind.function is None:
        paths = [
            p
            for s in job.inputs["data"]
            for p in ((s.paths or []) if isinstance(s, Dataset) else [_resolve(s, out)])
        ]
        with plugin():
            augment(paths, folder, seed=job.seed, progress=progress, **job.options)
        return
    extra: dict[str, Any] = {"seed": job.seed, "held_out": test} if kind.learns else {}
    if kind.writes_corpus:
        # What an interrupted step left there is the runner's own.
        extra |= {"write": write, "overwrite": True}
    kind.function(**_inputs(job, out), out=folder, progress=progress, **extra, **job.options)


def _inputs(job: Job, out: Path) -> dict[str, Any]:
    resolved = {role: [_resolve(source, out) for source in sources] for role, sources in job.inputs.items()}
    inputs = {role: parts[0] if role in SINGLE_ROLES else parts for role, parts in resolved.items()}
    if TEXT_ROLE in inputs:
        inputs[TEXT_ROLE] = passages_of(load(inputs[TEXT_ROLE]))
    return inputs


def _resolve(source: Job | Dataset | str, out: Path) -> Any:
    if isinstance(source, Job):
        return source.folder(out)
    return source.questions if isinstance(source, Dataset) else source


def _rows(source: Job | Dataset | str) -> int:
    """The rows that a job writes or trains on."""
    if not isinstance(source, Job):
        return len(source.questions) if isinstance(source, Dataset) else 0
    if source.do == "ask":
        return AskOptions(**source.options).count
    data = (
        part for role, parts in source.inputs.items() if role not in (*MODEL_ROLES, "val") for part in parts
    )
    read = sum(map(_rows, data))
    if source.do != "augment":
        return read
    with plugin() as augmenter:
        n_aug = source.options.get("n_aug", augmenter.AugmentOptions.n_aug)
    return read * (n_aug + source.options.get("originals", True))


def _plot(summary: Summary, out: Path) -> None:
    plot_learning_curves(summary, out / "learning_curves.png")
    for key in ("alpha", "n_aug"):
        plot_grid(summary, key, out / f"f1_by_{key}.png")
    panels = {}
    for label, (first_seed, *_) in summary.by_label.items():
        if (job := first_seed.job).do == "adversarial":
            inputs = _inputs(job, out)
            panels[label] = domain_features(job, out, inputs["model"], inputs["source"], inputs["target"])
    if panels:
        plot_features(panels, out / "domain_features.png")
