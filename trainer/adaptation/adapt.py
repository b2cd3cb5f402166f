"""Take `adapt` from its inputs to a finished model folder."""

import hashlib
import os
import time
from dataclasses import asdict, replace
from typing import Any, Unpack

import pyarrow as pa

from trainer.adaptation.budget import Sizes
from trainer.adaptation.distillation import Distillation
from trainer.adaptation.journal import Journal
from trainer.adaptation.planning import USABLE_SHARE, make_plan, with_searches
from trainer.adaptation.report import report_page, side_by_side
from trainer.adaptation.speed import Costs
from trainer.adaptation.steps import CandidateModel, Steps
from trainer.adaptation.strategy import Strategy
from trainer.adaptation.tuning import clean_scores, merit, with_users_rule
from trainer.data.holdout import Split
from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.passages import without_held_out
from trainer.data.questions import Questions
from trainer.data.writing import Write
from trainer.errors import TrainerError
from trainer.files import AnyPath, write_text
from trainer.keywords import AdaptKeywords
from trainer.model import folder as files
from trainer.model.hardware import Processes
from trainer.model.pretrained import load_pretrained
from trainer.options import AdaptOptions, checked
from trainer.scoring.compare import is_clearly_worse
from trainer.scoring.evaluate import count_met
from trainer.scoring.readings import Readings
from trainer.training.checkpoints import RunFolder
from trainer.training.result import TrainResult

# The test may run over by this share of --minutes before it is cut to a sample.
_TEST_OVERRUN_SHARE = 0.03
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
    fingerprint = files.fingerprint("adapt", given, data, _digest(text), list(map(files.identity, named)))
    folder = RunFolder(out, fingerprint)
    if not folder.is_finished:
        if Processes(settings.device).num_processes > 1:
            raise TrainerError("adapt runs in one process. Start it without torchrun or accelerate launch.")
        with folder.claimed(overwrite):
            journal = Journal(folder, 60 * settings.minutes * USABLE_SHARE, began, progress)
            chosen, readings, record = _adapt(split, settings, journal, start, text, write)
            page = report_page(readings, record)
            folder.publish(
                load_pretrained(chosen.model),
                chosen.settings,
                record,
                lambda staging: write_text(staging / files.REPORT_FILE, page),
            )
    return TrainResult.read(folder.path)


def _adapt(
    given: Split,
    options: AdaptOptions,
    journal: Journal,
    model: str | None,
    unlabelled: pa.Table | None,
    write: Write | None,
) -> tuple[CandidateModel, Readings, dict[str, Any]]:
    """The model to save, the answers that it was scored by, and its record."""
    text = without_held_out(unlabelled, given.held_out)
    whole = Steps(with_searches(given, text), options, journal, given.held_out)
    plan = journal.once("plan", lambda: make_plan(whole, model))
    model, costs, sizes = model or plan["model"], Costs(*plan["costs"]), Sizes(*plan["sizes"])
    steps = replace(whole, split=whole.split.reduced_to(sizes.runs, sizes.val))
    journal.say(f"Adapting {model} to {len(given.train):,} questions.")

    start = steps.validate("the starting model", model)
    costs = costs.reading_at(start.seconds_a_question)
    # Each of the two fine-tunes is validated twice, and then comes the test.
    validating, testing = 2 * sizes.validation_seconds(costs), sizes.test_seconds(costs)
    half = journal.once("divide the time", lambda: (journal.left - testing) / 2 - validating)
    strategy, base = Strategy(steps, model, sizes, text, 2 * half), model
    if options.teaching_model:
        distillation = Distillation(steps, options.teaching_model, start, costs, sizes.rows, text, write)
        base = distillation.run(
            journal.left - testing - 2 * (validating + sizes.runs * sizes.run_seconds(costs))
        )
        strategy.notes += distillation.notes
        half = (journal.left - testing) / 2 - validating
    own = strategy.fit("adapt", base, min(half, journal.left - testing - 2 * validating), robust=True)
    # The machine may have slowed down since it was measured.
    costs = costs.reading_at(own.seconds_a_question)
    left = journal.left - sizes.closing_seconds(costs, testing)
    plain = strategy.fit("the plain fine-tune", model, left, robust=False)
    best, fallbacks = choose(own, plain, start)

    candidates = {
        name: candidate._replace(validation=with_users_rule(candidate.validation, options))
        for name, candidate in {"start": start, "plain": plain, "adapt": best}.items()
    }
    readings = {name: candidate.validation for name, candidate in candidates.items()}
    if whole.split.test:
        latest = costs.reading_at(plain.seconds_a_question)
        seconds = journal.left + _TEST_OVERRUN_SHARE * 60 * options.minutes
        test = whole.split.test.sample(
            journal.once("size the test", lambda: sizes.test_within(seconds, latest))
        )
        readings = {name: steps.test(candidate, test) for name, candidate in candidates.items()}
    chosen = candidates["adapt"]
    sources = [name for name in (model, options.teaching_model) if name]
    met = {"selection_keys": steps.split.val.keys, "training_keys": given.train.keys}
    names = {name: files.public_name(getattr(options, name)) for name in ("teacher", "generator")}
    record = {
        "stage": "adapt",
        "model": files.public_name(model),
        "options": options.model_dump() | names,
        "train": given.train.domains,
        "questions": {"validation": len(given.val), "test": len(given.test or ())},
        "leaks": asdict(given.leaks),
        "met_before": _met_before(sources, steps.split),
        "recipe": [*strategy.notes, *_about_abstaining(chosen, options)],
        "fallbacks": fallbacks,
        "validation": clean_scores(chosen.validation).to_dict() | {"chose_checkpoint": len(steps.split.val)},
        "scored_on": "test" if given.test else "validation",
        "folds": len(steps.split.folds),
        **side_by_side(readings),
        "seconds": round(journal.spent),
        **files.inherited_keys(sources, met),
    }
    return chosen, readings["adapt"], record


def choose(*candidates: CandidateModel) -> tuple[CandidateModel, list[str]]:
    """The first, unless a later and simpler one is clearly better. A small lead would mostly be noise."""
    chosen, reasons = candidates[0], []
    for simpler in candidates[1:]:
        if is_clearly_worse(merit(chosen.validation), merit(simpler.validation)):
            reasons.append(f"Kept {simpler.name}, which validated clearly better than {chosen.name}.")
            chosen = simpler
    return chosen, reasons


def _about_abstaining(chosen: CandidateModel, options: AdaptOptions) -> list[str]:
    reached = max((precision for precision, _ in chosen.settings["precisions"]), default=0)
    if options.precision_target and options.precision_target > reached:
        return [f"The precision target was out of reach: validation gave {reached:g} at most."]
    if chosen.validation.threshold is None and options.no_answer is None:
        return [
            "It never abstains: no wrong passages were found, or it could not tell them from the right ones."
        ]
    return []


def _met_before(models: list[str], split: Split) -> dict[str, int]:
    """How many held-out questions the given models already know, by their own records."""

    def met(questions: Questions | None, *roles: str) -> int:
        return (
            max(count_met(model, questions, role) for model in models for role in roles) if questions else 0
        )

    return {
        "validation": met(split.val, "training_keys"),
        "test": met(split.test, "training_keys", "selection_keys"),
    }


def _digest(unlabelled: pa.Table | None) -> str | None:
    if unlabelled is None:
        return None
    digest = hashlib.sha256()
    for context in unlabelled["context"]:
        digest.update(f"{context.as_py()}\0".encode())
    return digest.hexdigest()
