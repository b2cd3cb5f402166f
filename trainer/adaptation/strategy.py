"""Fit a reader: several short runs, their mean, and perhaps half of the way back. docs/adapt.md has why."""

import time
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from trainer.adaptation.planning import Plan
from trainer.adaptation.rows import repeated, with_copies
from trainer.adaptation.steps import CandidateModel, Steps
from trainer.adaptation.tuning import clean_scores
from trainer.data.questions import Questions
from trainer.model.windows import Windower
from trainer.training.occurrences import Place, likeliest_occurrences, with_spans

# Choosing among each answer's occurrences may take this share of the time for training.
_CHOOSING_SHARE = 0.1


@dataclass
class Strategy:
    """`unlabelled` holds no held-out text."""

    steps: Steps
    plan: Plan
    start: CandidateModel
    unlabelled: pa.Table | None
    training_seconds: float
    # What was done, in words.
    notes: list[str] = field(default_factory=list)

    def fit(self, name: str, base: str, seconds: float, *, robust: bool) -> CandidateModel:
        """Train from `base` for at most `seconds`, with the augmenter's robust copies or with none."""
        steps, deadline = self.steps, time.monotonic() + seconds
        course, sizes = self.plan.course, self.plan.sizes
        # This is done before the time is divided, or the first run alone would pay for it.
        moved, trained = self._occurrences, []
        for number in range(sizes.runs):
            seed = (steps.options.seed + number) % 2**63
            rows = partial(self._rows, number, seed, moved, robust)
            its_share = (deadline - time.monotonic()) / (sizes.runs - number)
            options = course.training_options | {"seed": seed}
            trained.append(steps.train(f"{name}, run {number + 1}", base, rows, its_share, **options))
        runs = [run.folder for run in trained]

        by_fold = runs if len(steps.split.folds) > 1 else []
        mean = steps.validate(name, steps.average(name, runs), by_fold)
        # A hundred questions cannot choose between two near models, so the way back is not put to a vote.
        has_lost = clean_scores(mean.validation).f1 < clean_scores(self.start.validation).f1
        chosen = self._halfway_back(mean, by_fold) if has_lost else mean
        steps.discard(runs)

        how = [
            f"the mean of {len(runs)} runs of" if runs[1:] else "one run of",
            f"{sizes.rows:,} rows" + "' worth of excerpts" * robust,
            "(cut short for time)" * any(run.was_cut_short for run in trained),
            f"at a rate of {course.learning_rate:g}",
            "with absent, decoy and spoken copies" * robust,
        ]
        afterwards = ", taken halfway back to the starting weights" * has_lost
        self.notes.append(
            f"{name.capitalize()}: {' '.join(filter(None, how))}{afterwards}; "
            f"{chosen.options['decoder']} decoder."
        )
        return chosen._replace(name=name)

    def _halfway_back(self, mean: CandidateModel, by_fold: list[str]) -> CandidateModel:
        """In a field that the starting model already knows, fine-tuning may lose more than it gains."""

        def halfway(name: str, model: str) -> str:
            return self.steps.average(name, [model, self.start.model])

        name = f"{mean.name}, halfway back"
        parts = [halfway(f"{name}, run {number}", run) for number, run in enumerate(by_fold, 1)]
        candidate = self.steps.validate(name, halfway(name, mean.model), parts)
        self.steps.discard(parts)
        return candidate

    def _rows(self, number: int, seed: int, moved: dict[int, list[Place]], robust: bool) -> Questions:
        steps, folds = self.steps, self.steps.split.folds
        given = with_spans(folds[number % len(folds)].train, moved)
        count = self.plan.sizes.rows
        if not robust:
            return repeated(given, count, np.random.default_rng(seed))
        return with_copies(
            given,
            count,
            self._windower,
            seed,
            spoken_chance=self.plan.course.spoken_chance,
            lang=steps.options.lang,
            unlabelled=self.unlabelled,
        )

    @cached_property
    def _windower(self) -> Windower:
        return self.steps.reader(self.start.model).windower

    @cached_property
    def _occurrences(self) -> dict[int, list[Place]]:
        def choose() -> list[tuple[int, list[Place]]]:
            deadline = time.monotonic() + _CHOOSING_SHARE * self.training_seconds
            originals = self.steps.split.train.originals_or_all
            return list(
                likeliest_occurrences(originals, self.steps.reader(self.start.model), deadline).items()
            )

        return dict(self.steps.journal.once("choose occurrences", choose))
