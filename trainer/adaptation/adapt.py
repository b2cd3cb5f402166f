"""Take `adapt` from its inputs to a finished model folder."""

import hashlib
import os
import time
from dataclasses import replace
from typing import Unpack

import pyarrow as pa

from trainer.adaptation.contest import hold_contest
from trainer.adaptation.courses import FAMILIAR, NEW
from trainer.adaptation.journal import Journal
from trainer.adaptation.planning import USABLE_SHARE
from trainer.adaptation.report import record_of, report_page
from trainer.data.holdout import Split
from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.writing import Write
from trainer.errors import TrainerError
from trainer.files import AnyPath, write_text
from trainer.keywords import AdaptKeywords
from trainer.model import folder as files
from trainer.model.hardware import Processes
from trainer.model.pretrained import load_pretrained
from trainer.options import AdaptOptions, checked
from trainer.training.checkpoints import RunFolder
from trainer.training.result import TrainResult

# Python takes about this long to start and to import torch, before the clock can be read.
_START_SECONDS = 8


def adapt(
    train: Data,
    *,
    out: AnyPath,
    val: Data | None = None,
    test: Data | None = None,
    unlabelled: Data | None = None,
    model: AnyPath | None = None,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    write: Write | None = None,
    progress: bool = False,
    **options: Unpack[AdaptKeywords],
) -> TrainResult:
    """Make the best reader that fits in `minutes`, and compare it with its start and a plain fine-tune.

    >>> result = adapt("labelled.csv", out="reader", minutes=20)
    >>> Reader(result.path).answer("When does the ferry leave?", passages)

    Calling it again resumes the run or, once that is finished, returns its result.
    """
    began = time.monotonic() - _START_SECONDS
    settings = checked(AdaptOptions, options)
    start = None if model is None else os.fspath(model)
    named = [name for name in (start, settings.teaching_model, settings.generator) if name]
    for name in named:
        files.refuse_as_output(name, out)
    loader = Loader(read, progress)
    split = Split.load(train, val, test, settings.seed, loader)
    if settings.teaching_model:
        # What a teacher has learnt passes to every run, so all of them must hold out the same fold.
        split = replace(split, folds=split.folds[:1])
    text = None if unlabelled is None else loader.passages(unlabelled)
    data = [part and part.fingerprint for part in (split.train, split.val, split.test)]
    given = settings.model_dump(exclude={"teacher", "generator", "device"})
    models = list(map(files.identity, named))
    fingerprint = files.fingerprint("adapt", given, data, _digest(text), models, [FAMILIAR, NEW])
    folder = RunFolder(out, fingerprint)
    if not folder.is_finished:
        if Processes(settings.device).num_processes > 1:
            raise TrainerError("adapt runs in one process. Start it without torchrun or accelerate launch.")
        with folder.claimed(overwrite):
            journal = Journal(folder, 60 * settings.minutes * USABLE_SHARE, began, progress)
            contest = hold_contest(split, settings, journal, start, text, write)
            record = record_of(contest, split, settings, journal.spent)
            page = report_page(contest.readings["adapt"], record)
            folder.publish(
                load_pretrained(contest.winner.model),
                contest.winner.settings,
                record,
                lambda staging: write_text(staging / files.REPORT_FILE, page),
            )
    return TrainResult.read(folder.path)


def _digest(unlabelled: pa.Table | None) -> str | None:
    if unlabelled is None:
        return None
    digest = hashlib.sha256()
    for context in unlabelled["context"]:
        digest.update(f"{context.as_py()}\0".encode())
    return digest.hexdigest()
