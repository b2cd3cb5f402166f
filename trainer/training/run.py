"""Take a stage from its inputs to a finished model folder."""

import math
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file

from trainer.data.leaks import Leaks
from trainer.data.questions import Questions
from trainer.display import progress_bar
from trainer.errors import TrainerError
from trainer.files import AnyPath
from trainer.model import folder as files
from trainer.model.hardware import Processes
from trainer.model.memory import release_memory
from trainer.model.pretrained import (
    Pretrained,
    freeze_first_blocks,
    load_pretrained,
    reinitialise_last_blocks,
)
from trainer.model.reader import Reader
from trainer.options import FEWEST_EPOCHS, MAX_ANSWER_TOKENS, MOST_EPOCHS, AdversarialOptions, TrainOptions
from trainer.training.adversarial import Domains
from trainer.training.checkpoints import RunFolder
from trainer.training.loop import History, Loop, json_lines
from trainer.training.monitor import Monitor
from trainer.training.objective import AdversarialObjective, QAObjective
from trainer.training.occurrences import likeliest_occurrences, with_spans
from trainer.training.result import TrainResult
from trainer.training.sampling import Plan, Sampler
from trainer.training.validation import ScheduledValidator

# A few hundred questions need several epochs; the number of steps is what counts.
_QUESTIONS_TO_SEE = 1024


@dataclass(frozen=True)
class Stage:
    name: str
    model: str
    train: Questions
    val: Questions
    options: TrainOptions
    leaks: Leaks
    domains: Domains | None = None
    # When the last step must be over, on time.monotonic's clock.
    deadline: float | None = None
    # A part of a longer run shows its progress bar, and no messages.
    quiet: bool = False

    @property
    def epochs(self) -> int:
        return self.options.epochs or usual_epochs(len(self.train.labelled))

    @cached_property
    def fingerprint(self) -> str:
        classes = self.domains and np.bincount(self.domains.classes).tolist()
        inputs = [files.identity(self.model), self.train.fingerprint, self.val.fingerprint, classes]
        return files.fingerprint(self.name, self.options.decisive, inputs)


def usual_epochs(questions: int) -> int:
    return int(np.clip(round(_QUESTIONS_TO_SEE / questions), FEWEST_EPOCHS, MOST_EPOCHS))


def run_stage(stage: Stage, out: AnyPath, overwrite: bool, progress: bool) -> TrainResult:
    files.refuse_as_output(stage.model, out)
    folder = RunFolder(out, stage.fingerprint)
    if not folder.is_finished:
        processes = Processes(stage.options.device)
        # The seed also decides a new QA head, re-initialised blocks and the discriminator.
        torch.manual_seed(stage.options.seed)
        pretrained = load_pretrained(stage.model)
        reinitialise_last_blocks(pretrained.model, stage.options.reinit_layers)
        freeze_first_blocks(pretrained.model, stage.options.freeze_layers)
        _train(stage, pretrained, processes, folder, overwrite, progress and processes.is_main_process)
        processes.wait_for_everyone()
        del pretrained
        release_memory(processes.device)
    return TrainResult.read(folder.path)


def _train(
    stage: Stage,
    pretrained: Pretrained,
    processes: Processes,
    folder: RunFolder,
    overwrite: bool,
    shown: bool,
) -> None:
    options = stage.options
    on_device = options.model_copy(update={"device": str(processes.device)})
    reader = Reader(pretrained, **on_device.reader_options)
    if isinstance(options, AdversarialOptions) and stage.domains:
        objective: QAObjective = AdversarialObjective(reader.network, options, stage.domains)
        classes = stage.domains.classes
    else:
        objective, classes = QAObjective(reader.network, options), np.zeros(len(stage.train), int)
    sampler = Sampler(
        _with_chosen_occurrences(stage, pretrained, reader), classes, reader.windower, options, stage.epochs
    )
    plan = sampler.plan()
    reader.max_answer_tokens = options.max_answer_tokens or _longest_answer(plan)
    validator = ScheduledValidator.within_budget(
        reader, stage.val, options, stage.train.has_unanswerable, plan.tokens
    )
    score_start = validator.scores_start and pretrained.head_is_trained and not options.reinit_layers

    with folder.claimed(overwrite) if processes.is_main_process else nullcontext():
        processes.wait_for_everyone()
        with progress_bar(shown) as bar:
            work = plan.tokens * (1 + validator.cost * validator.rounds(plan.steps))
            monitor = Monitor(bar, shown and not stage.quiet, work, processes.device)
            for line in _introduction(stage, plan, validator):
                monitor.say(line)
            history = Loop(processes, objective, validator, folder, monitor).run(
                sampler, plan, score_start, stage.deadline
            )
        if processes.is_main_process:
            _publish(stage, pretrained, objective, validator, history, folder)


def _with_chosen_occurrences(stage: Stage, pretrained: Pretrained, reader: Reader) -> Questions:
    if stage.options.answers != "likeliest":
        return stage.train
    if not pretrained.head_is_trained or stage.options.reinit_layers:
        raise TrainerError(
            "--answers likeliest needs a starting model that can already answer, and no --reinit-layers. "
            "Use --answers every."
        )
    reader.network.eval()
    return with_spans(stage.train, likeliest_occurrences(stage.train, reader, None))


def _longest_answer(plan: Plan) -> int:
    """All but the longest hundredth, so that one stray label does not set it."""
    return max(MAX_ANSWER_TOKENS, math.ceil(np.percentile(plan.answer_tokens or [0], 99)))


def _introduction(stage: Stage, plan: Plan, validator: ScheduledValidator) -> list[str]:
    network = validator.reader.network
    lines = [
        f"{stage.name}: {len(stage.train):,} questions, epochs: {stage.epochs}, about {plan.steps:,} steps, "
        f"on {network.device} in {network.precision}."
    ]
    if stage.leaks != Leaks():
        lines.append(str(stage.leaks))
    if plan.unusable_questions:
        lines.append(
            f"Left out, since no window can hold their answer: {plan.unusable_questions} of the first "
            f"{plan.sampled_questions:,} questions. A higher --max-length may bring them in."
        )
    if len(validator.questions) < len(stage.val):
        lines.append(
            f"Validating on a sample of {len(validator.questions):,} of {len(stage.val):,} questions, to "
            "keep it to a fifth of the run. --eval-every uses them all."
        )
    return lines


def _publish(
    stage: Stage,
    pretrained: Pretrained,
    objective: QAObjective,
    validator: ScheduledValidator,
    history: History,
    folder: RunFolder,
) -> None:
    settings = validator.reader.settings(history.best["no_answer_threshold"])
    met = {"selection_keys": validator.questions.keys, "training_keys": stage.train.labelled.keys}
    record: dict[str, Any] = {
        "stage": stage.name,
        "model": files.public_name(stage.model),
        "options": stage.options.model_dump() | settings | {"epochs": stage.epochs},
        "train": stage.train.domains,
        "classes": stage.domains and stage.domains.names,
        "leaks": asdict(stage.leaks),
        "steps": history.step,
        "best_step": history.best["step"],
        "start": history.log[0]["validation"] if history.log[0]["step"] == 0 else None,
        "validation": history.best["validation"] | {"chose_checkpoint": len(validator.questions)},
        **files.inherited_keys([stage.model], met),
    }

    def write_others(staging: Path) -> None:
        (staging / files.METRICS_FILE).write_text(json_lines(history.log), encoding="utf-8")
        if isinstance(objective, AdversarialObjective):
            (staging / files.DISCRIMINATOR_FILE).parent.mkdir()
            save_file(objective.discriminator.state_dict(), staging / files.DISCRIMINATOR_FILE)

    folder.publish(pretrained, settings, record, write_others)
