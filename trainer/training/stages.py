"""The three stages. Each is its data and its defaults; they share one loop.

All three keep the checkpoint that validates best, and write it to `out` as a Hugging Face model folder.
Training questions that are also in `val` or `held_out` are dropped. Calling one again resumes its run or,
once that is finished, returns its result.
"""

import os
from typing import Any, Literal

from trainer.data.leaks import Leaks, find_leaks
from trainer.data.loading import Data, load, load_held_out, load_labelled
from trainer.data.questions import Questions
from trainer.errors import TrainerError
from trainer.options import PAPER_MODEL, AdversarialOptions, FinetuneOptions, TrainOptions, checked
from trainer.training.adversarial import Domains
from trainer.training.card import TrainResult
from trainer.training.run import Stage, run_stage

Folder = str | os.PathLike[str]


def baseline(
    train: Data,
    val: Data,
    *,
    out: Folder,
    model: Folder = PAPER_MODEL,
    held_out: Data | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **options: Any,
) -> TrainResult:
    """Train a reader on a large source dataset. `options` are the fields of `TrainOptions`."""
    stage = _supervised("baseline", train, val, held_out, model, checked(TrainOptions, options))
    return run_stage(stage, out, overwrite, progress)


def finetune(
    train: Data,
    val: Data,
    *,
    out: Folder,
    model: Folder,
    held_out: Data | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **options: Any,
) -> TrainResult:
    """Fit a reader to a small dataset, for more epochs the smaller it is."""
    stage = _supervised("finetune", train, val, held_out, model, checked(FinetuneOptions, options))
    return run_stage(stage, out, overwrite, progress)


def adversarial(
    source: Data,
    target: Data,
    val: Data,
    *,
    out: Folder,
    mode: Literal["binary", "multi"] = "binary",
    model: Folder = PAPER_MODEL,
    held_out: Data | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **options: Any,
) -> TrainResult:
    """Train on both sides while hiding the domain from a discriminator. The target needs no answers.

    `options` are the fields of `AdversarialOptions`.
    """
    settings = checked(AdversarialOptions, options | {"mode": mode})
    sides = [load_labelled(source, "the source"), load(target)]
    validation = load_held_out(val, "validation")
    sides, leaks = _without_leaks(sides, validation, held_out, settings)
    domains = Domains.of(sides[0], sides[1], mode)
    stage = Stage("adversarial", os.fspath(model), sides[0] + sides[1], validation, settings, leaks, domains)
    return run_stage(stage, out, overwrite, progress)


def _supervised(
    name: str, train: Data, val: Data, held_out: Data | None, model: Folder, options: TrainOptions
) -> Stage:
    validation = load_held_out(val, "validation")
    (questions,), leaks = _without_leaks([load_labelled(train, "training")], validation, held_out, options)
    return Stage(name, os.fspath(model), questions, validation, options, leaks)


def _without_leaks(
    sets: list[Questions], val: Questions, held_out: Data | None, options: TrainOptions
) -> tuple[list[Questions], Leaks]:
    held = [val] if held_out is None else [val, load(held_out)]
    leaking, leaks = find_leaks(sum(sets[1:], sets[0]), held, options.allow_leaks)
    kept = []
    for questions in sets:
        kept.append(questions[~leaking[: len(questions)]])
        leaking = leaking[len(questions) :]
        if not len(kept[-1]):
            raise TrainerError(
                f"All of {', '.join(questions.domains)} is held out. Give other training data."
            )
    return kept, leaks
