"""Fit a reader: several short runs, their mean, and perhaps half of the way back. docs/adapt.md has why."""

import time
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from trainer.adaptation.budget import Sizes
from trainer.adaptation.rows import repeated, with_copies
from trainer.adaptation.steps import CandidateModel, Steps
from trainer.adaptation.tuning import merit
from trainer.data.questions import Questions
from trainer.model.windows import Windower
from trainer.training.occurrences import Place, likeliest_occurrences, with_spans

# Choosing among each answer's occurrences may take this share of the time for training.
_CHOOSING_SHARE = 0.1


@dataclass
class Strategy:
    """`unlabelled` holds no held-out text."""

    steps: Steps
    start: str
    sizes: Sizes
    unlabelled: pa.Table | None
    training_seconds: float
    # What was done, in words.
    notes: list[str] = field(default_factory=list)

    def fit(self, name: str, base: str, seconds: float, *, robust: bool) -> CandidateModel:
        """Train from `base` for at most `seconds`, with the augmenter's robust copies or with none."""
        steps, deadline = self.steps, time.monotonic() + seconds
        # This is done before the time is divided, or the first run alone would pay for it.
        moved, trained = self._occurrences, []
        for number in range(self.sizes.runs):
            seed = (steps.options.seed + number) % 2**63
            rows = partial(self._rows, number, seed, moved, robust)
            its_share = (deadline - time.monotonic()) / (self.sizes.runs - number)
            trained.append(steps.train(f"{name}, run {number + 1}", base, rows, its_share, seed=seed))
        runs = [run.folder for run in trained]

        by_fold = runs if len(steps.split.folds) > 1 else []
        mean = steps.validate(name, steps.average(name, runs), by_fold)
        # In a field that the starting model already knows, fine-tuning loses more than it gains.
        back = [steps.average(f"{name}, half of {n}", [run, self.start]) for n, run in enumerate(by_fold)]
        halfway_name = f"{name}, halfway back"
        halfway = steps.validate(halfway_name, steps.average(halfway_name, [mean.model, self.start]), back)
        steps.discard([*runs, *back])

        goes_back = merit(halfway.validation).f1 > merit(mean.validation).f1
        chosen = halfway._replace(name=name) if goes_back else mean
        how = [
            f"the mean of {len(runs)} runs of" if runs[1:] else "one run of",
            f"{self.sizes.rows:,} rows" + "' worth of excerpts" * robust,
            "(cut short for time)" * any(run.was_cut_short for run in trained),
            "with copies by --preset robust" * robust,
        ]
        afterwards = ", taken halfway back to the starting weights" * goes_back
        self.notes.append(
            f"{name.capitalize()}: {' '.join(filter(None, how))}{afterwards}; "
            f"{chosen.options['decoder']} decoder."
        )
        return chosen

    def _rows(self, number: int, seed: int, moved: dict[int, list[Place]], robust: bool) -> Questions:
        steps, folds = self.steps, self.steps.split.folds
        given = with_spans(folds[number % len(folds)].train, moved)
        if not robust:
            return repeated(given, self.sizes.rows, np.random.default_rng(seed))
        return with_copies(given, self.sizes.rows, self._windower, seed, steps.options.lang, self.unlabelled)

    @cached_property
    def _windower(self) -> Windower:
        return self.steps.reader(self.start).windower

    @cached_property
    def _occurrences(self) -> dict[int, list[Place]]:
        def choose() -> list[tuple[int, list[Place]]]:
            deadline = time.monotonic() + _CHOOSING_SHARE * self.training_seconds
            originals = self.steps.split.train.originals_or_all
            return list(likeliest_occurrences(originals, self.steps.reader(self.start), deadline).items())

        return dict(self.steps.journal.once("choose occurrences", choose))
