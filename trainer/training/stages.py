"""The three stages. Each is its data and its defaults; they share one loop.

All three keep the checkpoint that validates best, and write it to `out` as a Hugging Face model folder.
Training questions that are also in `val` or `held_out` are dropped. Calling one again resumes its run or,
once that is finished, returns its result.
"""

import os
from typing import Unpack

from trainer.data.leaks import Leaks, find_leaks
from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.questions import Questions
from trainer.errors import TrainerError
from trainer.files import AnyPath
from trainer.keywords import AdversarialKeywords, TrainKeywords
from trainer.options import PAPER_MODEL, AdversarialOptions, FinetuneOptions, TrainOptions, checked
from trainer.training.adversarial import Domains
from trainer.training.result import TrainResult
from trainer.training.run import Stage, run_stage


def baseline(
    train: Data,
    val: Data,
    *,
    out: AnyPath,
    model: AnyPath = PAPER_MODEL,
    held_out: Data | None = None,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    progress: bool = False,
    **options: Unpack[TrainKeywords],
) -> TrainResult:
    """Train a reader on a large source dataset.

    >>> baseline("squad.json", "dev.json", out="base").f1
    """
    settings, loader = checked(TrainOptions, options), Loader(read, progress)
    stage = _supervised("baseline", train, val, held_out, model, settings, loader)
    return run_stage(stage, out, overwrite, progress)


def finetune(
    train: Data,
    val: Data,
    *,
    out: AnyPath,
    model: AnyPath,
    held_out: Data | None = None,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    progress: bool = False,
    **options: Unpack[TrainKeywords],
) -> TrainResult:
    """Fit a reader to a small dataset, for more epochs the smaller it is.

    >>> finetune("corpus", "val.json", model="base", out="tuned").f1
    """
    settings, loader = checked(FinetuneOptions, options), Loader(read, progress)
    stage = _supervised("finetune", train, val, held_out, model, settings, loader)
    return run_stage(stage, out, overwrite, progress)


def adversarial(
    source: Data,
    target: Data,
    val: Data,
    *,
    out: AnyPath,
    model: AnyPath = PAPER_MODEL,
    held_out: Data | None = None,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    progress: bool = False,
    **options: Unpack[AdversarialKeywords],
) -> TrainResult:
    """Train on both sides while hiding the domain from a discriminator. The target needs no answers.

    >>> adversarial("squad.json", "corpus", "val.json", mode="multi", out="aligned").f1
    """
    settings, loader = checked(AdversarialOptions, options), Loader(read, progress)
    sides = [loader.labelled(source, "the source"), loader.questions(target)]
    held = _held_out(val, held_out, loader)
    sides, leaks = _without_leaks(sides, held, settings)
    domains = Domains.of(sides[0], sides[1], settings.mode)
    stage = Stage("adversarial", os.fspath(model), sides[0] + sides[1], held[0], settings, leaks, domains)
    return run_stage(stage, out, overwrite, progress)


def _supervised(
    name: str,
    train: Data,
    val: Data,
    held_out: Data | None,
    model: AnyPath,
    options: TrainOptions,
    loader: Loader,
) -> Stage:
    held = _held_out(val, held_out, loader)
    (questions,), leaks = _without_leaks([loader.labelled(train, "training")], held, options)
    return Stage(name, os.fspath(model), questions, held[0], options, leaks)


def _held_out(val: Data, others: Data | None, loader: Loader) -> list[Questions]:
    """The validation questions, and then any others that must not be trained on."""
    return [loader.held_out(val, "validation"), *([] if others is None else [loader.questions(others)])]


def _without_leaks(
    sets: list[Questions], held: list[Questions], options: TrainOptions
) -> tuple[list[Questions], Leaks]:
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
