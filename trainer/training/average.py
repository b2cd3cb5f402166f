"""`qa-train average`: one model whose weights are the mean of several runs'."""

import os
from collections.abc import Sequence
from statistics import fmean
from typing import Any, Unpack

import torch

from trainer.data.loading import Data, Loader, ReadOptions
from trainer.display import say
from trainer.errors import TrainerError
from trainer.files import AnyPath
from trainer.keywords import ValidationKeywords
from trainer.model import folder as files
from trainer.model.hardware import Processes
from trainer.model.pretrained import Pretrained
from trainer.model.reader import Reader, load_trained, stored_options
from trainer.options import ValidationOptions, checked
from trainer.training.checkpoints import RunFolder
from trainer.training.result import TrainResult
from trainer.training.validation import Validator

# Runs from one start agree almost wholly; unrelated weights have a cosine near 0.
_LEAST_COSINE = 0.5


def average(
    models: Sequence[AnyPath],
    *,
    out: AnyPath,
    val: Data | None = None,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    progress: bool = False,
    **options: Unpack[ValidationKeywords],
) -> TrainResult:
    """Average models that were fine-tuned from the same one.

    `val` scores the result and tunes its no-answer threshold, which is otherwise the mean of the models'.
    """
    settings = checked(ValidationOptions, options)
    names = [os.fspath(model) for model in models]
    if not names:
        raise TrainerError("Give the models to average.")
    for name in names:
        files.refuse_as_output(name, out)
    questions = None if val is None else Loader(read, progress).held_out(val, "validation")
    inputs = [[files.identity(name) for name in names], questions and questions.fingerprint]
    folder = RunFolder(out, files.fingerprint("average", settings.decisive, inputs))
    if not folder.is_finished:
        mean, processes = _mean_of(names, progress), Processes(settings.device)
        stored = [stored_options(name) for name in names]
        reader = Reader(mean, **settings.reader_options)
        reader.max_answer_tokens = settings.max_answer_tokens or max(
            reader.max_answer_tokens, *(options.max_answer_tokens or 0 for options in stored)
        )
        thresholds = [options.no_answer for options in stored if isinstance(options.no_answer, float)]
        threshold = fmean(thresholds) if thresholds else None
        if settings.no_answer is not None:
            threshold = None if settings.no_answer == "never" else settings.no_answer
        record: dict[str, Any] = {"stage": "average", "models": [files.public_name(name) for name in names]}
        tuned_on = questions.keys if questions and thresholds and settings.no_answer is None else []
        record |= {"validation": None, **files.inherited_keys(names, {"selection_keys": tuned_on})}
        with folder.claimed(overwrite):
            if questions:
                validator = Validator(reader, questions, settings, may_abstain=bool(thresholds))
                scores, threshold = validator(processes)
                record["validation"] = scores.to_dict()
            folder.publish(mean, reader.settings(threshold), record)
    return TrainResult.read(folder.path)


def _mean_of(names: Sequence[str], progress: bool) -> Pretrained:
    first = load_trained(names[0])
    totals = first.model.state_dict()
    for name in names[1:]:
        if progress:
            say(f"Adding {name}.")
        other = load_trained(name)
        weights = other.model.state_dict()
        same_shapes = {k: v.shape for k, v in weights.items()} == {k: v.shape for k, v in totals.items()}
        if not same_shapes or other.tokenizer.get_vocab() != first.tokenizer.get_vocab():
            raise TrainerError(
                f"{name!r} and {first.name!r} differ in architecture or vocabulary, so they cannot be "
                "averaged. Give runs that began from the same model."
            )
        for key, total in totals.items():
            if total.ndim > 1 and _unrelated(total, weights[key]):
                raise TrainerError(
                    f"{name!r} and {first.name!r} have unrelated weights in {key}, so their mean would "
                    "answer badly. Give runs that began from the same trained reader."
                )
            if total.is_floating_point():
                total += weights[key]
    for total in totals.values():
        if total.is_floating_point():
            total /= len(names)
    return first


def _unrelated(a: torch.Tensor, b: torch.Tensor) -> bool:
    a, b = a.flatten().float(), b.flatten().float()
    return bool(a @ b < _LEAST_COSINE * a.norm() * b.norm())
