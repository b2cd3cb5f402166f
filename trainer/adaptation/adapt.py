"""Take `adapt` from its inputs to a finished model folder."""

import hashlib
import os
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

import pyarrow as pa

from trainer.adaptation.budget import Run, Sizes, fewest_minutes, reading_seconds
from trainer.adaptation.journal import Journal
from trainer.adaptation.report import side_by_side
from trainer.adaptation.speed import Costs, Scoring, measure
from trainer.adaptation.steps import CandidateModel, Steps
from trainer.adaptation.strategy import Recipe, generator_fits, wants_teacher
from trainer.data.holdout import Split
from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.questions import Questions
from trainer.data.writing import Write
from trainer.errors import TrainerError
from trainer.files import AnyPath
from trainer.keywords import AdaptKeywords
from trainer.model import folder as files
from trainer.model.hardware import Processes
from trainer.model.pretrained import load_pretrained
from trainer.options import BEST_READER, QUICK_READER, AdaptOptions, checked
from trainer.scoring.compare import is_clearly_worse
from trainer.scoring.evaluate import count_met
from trainer.training.checkpoints import RunFolder
from trainer.training.result import TrainResult

# Only this share of --minutes is planned. The remainder covers what no estimate does.
_USABLE_SHARE = 0.95
# The test may run over by this share of --minutes before it is cut to a sample.
_TEST_OVERRUN_SHARE = 0.03
_START_SECONDS = 8
# With time for fewer questions in one fine-tune, the quicker model is the better choice.
_ENOUGH_SEEN = 256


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
    >>> Reader(result.path).answer("When does the ferry leave?", "The ferry leaves at noon.")

    Calling it again resumes the run or, once that is finished, returns its result.
    """
    began = time.monotonic() - _START_SECONDS
    settings = checked(AdaptOptions, options)
    start = None if model is None else os.fspath(model)
    named = [name for name in (start, settings.teacher, settings.generator) if name]
    for name in named:
        files.refuse_as_output(name, out)
    loader = Loader(read, progress)
    inputs = Split.load(train, val, test, settings.seed, loader)
    text = None if unlabelled is None else loader.passages(unlabelled)
    data = [part and part.fingerprint for part in (inputs.train, inputs.val, inputs.test)]
    given = settings.model_dump(exclude={"teacher", "generator", "device"})
    fingerprint = files.fingerprint("adapt", given, data, _digest(text), list(map(files.identity, named)))
    folder = RunFolder(Path(out), fingerprint)
    if not folder.is_finished:
        if Processes(settings.device).num_processes > 1:
            raise TrainerError("adapt runs in one process. Start it without torchrun or accelerate launch.")
        with folder.claimed(overwrite):
            journal = Journal(folder, 60 * settings.minutes * _USABLE_SHARE, began, progress)
            chosen, record = _adapt(inputs, settings, journal, start, text, write)
            folder.publish(load_pretrained(chosen.model), chosen.reader, record)
    return TrainResult.read(folder.path)


def _adapt(
    given: Split,
    options: AdaptOptions,
    journal: Journal,
    model: str | None,
    unlabelled: pa.Table | None,
    write: Write | None,
) -> tuple[CandidateModel, dict[str, Any]]:
    """The model to save, and its record."""
    plan = journal.once("plan", lambda: _plan(Steps(given, options, journal), model, unlabelled is not None))
    model, measured = model or plan["model"], Costs(*plan["costs"])
    sizes = Sizes(plan["val"], plan["test"], Run(*plan["plain"]))
    shop = Steps(replace(given, val=given.val.sample(sizes.val)), options, journal)
    journal.say(f"Adapting {model} to {len(given.train):,} questions, and validating on {sizes.val:,}.")

    seconds = journal.left - sizes.scoring_seconds(measured)
    tuned = shop.train("the plain fine-tune", model, given.train, sizes.plain, seconds)
    plain = shop.validate("the plain fine-tune", tuned.folder)
    start = shop.validate("the starting model", model)
    costs = measured.reading_at(start.seconds_each)
    if tuned.seconds is not None:
        costs = costs.training_at(tuned.seconds, sizes.plain.questions * sizes.plain.epochs)
    recipe = Recipe(shop, model, plain, sizes.plain, costs, sizes.closing_seconds(costs), unlabelled, write)
    own = recipe.make()
    chosen, fallbacks = choose(own, plain, start)

    candidates = {"start": start, "plain": plain, "adapt": chosen}
    if given.test:
        latest, spare = costs.reading_at(own.seconds_each), _TEST_OVERRUN_SHARE * 60 * options.minutes
        test = given.test.sample(
            journal.once("size the test", lambda: sizes.test_within(journal.left + spare, latest))
        )
        scores = {name: shop.test(candidate, test) for name, candidate in candidates.items()}
    else:
        scores = {name: candidate.validation for name, candidate in candidates.items()}
    sources = [model, options.teacher]
    met = {"selection_keys": shop.inputs.val.keys, "training_keys": given.train.keys}
    names = {name: files.public_name(getattr(options, name)) for name in ("teacher", "generator")}
    return chosen, {
        "stage": "adapt",
        "model": files.public_name(model),
        "options": options.model_dump() | names,
        "train": given.train.domains,
        "questions": {"validation": len(given.val), "test": len(given.test or ())},
        "leaks": asdict(given.leaks),
        "met_before": _met_before(sources, shop.inputs),
        "recipe": [f"Plain fine-tune: {tuned.description}.", *recipe.steps],
        "fallbacks": fallbacks,
        "validation": chosen.validation.to_dict() | {"chose_checkpoint": sizes.val},
        "scored_on": "test" if given.test else "validation",
        **side_by_side(scores),
        "seconds": round(journal.spent),
        **files.inherited_keys(sources, met),
    }


def choose(*candidates: CandidateModel) -> tuple[CandidateModel, list[str]]:
    """The first, unless a later and simpler one is clearly better. A small lead would mostly be noise."""
    chosen, reasons = candidates[0], []
    for simpler in candidates[1:]:
        if is_clearly_worse(chosen.validation, simpler.validation):
            reasons.append(
                f"Kept {simpler.name}: on validation its F1 of {simpler.validation.f1:.1f} clearly beat "
                f"the {chosen.validation.f1:.1f} of {chosen.name}."
            )
            chosen = simpler
    return chosen, reasons


def _plan(shop: Steps, model: str | None, has_text: bool) -> dict[str, Any]:
    """Without a `model`, take the best reader where there is time to fit it, and else a quicker one."""
    inputs, journal = shop.inputs, shop.journal
    for name in [model] if model else [BEST_READER, QUICK_READER]:
        val, test = map(Scoring, (inputs.val, inputs.test), reading_seconds(journal.left))
        costs, validated, tested = measure(name, inputs.train, val, test, **shop.reader_options)
        sizes = Sizes.within(journal.left, costs, len(inputs.train), validated, tested)
        if sizes and sizes.plain.questions * sizes.plain.epochs >= min(_ENOUGH_SEEN, 2 * len(inputs.train)):
            break
    if not sizes:
        counts = len(inputs.train), len(inputs.val), len(inputs.test or ())
        needed = fewest_minutes(costs, *counts, _USABLE_SHARE, journal.spent)
        raise TrainerError(
            f"--minutes {shop.options.minutes:g} is too short for {name} and this data on this machine. "
            f"Allow {needed} or more, or give a smaller --model."
        )
    # A wrong name should not wait for the first fine-tune.
    if wants_teacher(shop.options.teacher, name) or has_text:
        generator_fits(shop)
    return {"model": name, "costs": list(costs), **sizes._asdict()}


def _met_before(models: list[str], inputs: Split) -> dict[str, int]:
    """How many held-out questions the given models already know, by their own records."""

    def met(questions: Questions | None, *roles: str) -> int:
        return (
            max(count_met(model, questions, role) for model in models for role in roles) if questions else 0
        )

    return {
        "validation": met(inputs.val, "training_keys"),
        "test": met(inputs.test, "training_keys", "selection_keys"),
    }


def _digest(unlabelled: pa.Table | None) -> str | None:
    if unlabelled is None:
        return None
    digest = hashlib.sha256()
    for context in unlabelled["context"]:
        digest.update(f"{context.as_py()}\0".encode())
    return digest.hexdigest()
