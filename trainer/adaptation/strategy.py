"""Fit a reader: several short runs, their mean, and perhaps half of the way back. docs/adapt.md has why."""

import math
import time
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from trainer.adaptation.budget import Sizes
from trainer.adaptation.steps import CandidateModel, Steps
from trainer.adaptation.tuning import merit
from trainer.data.copies import augmented
from trainer.data.questions import Questions
from trainer.training.occurrences import Place, likeliest_occurrences, with_spans

# Copies with an answer may take this share of a robust run's rows, and so may copies without one.
_COPIES_SHARE = 1 / 3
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
            f"{self.sizes.rows:,} rows",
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
        folds, count, rng = self.steps.split.folds, self.sizes.rows, np.random.default_rng(seed)
        given = with_spans(folds[number % len(folds)].train, moved)
        copies = given[:0]
        if robust:
            originals, wanted = given.originals_or_all, int(_COPIES_SHARE * count)
            if len(originals) > count:
                originals = originals[np.sort(rng.permutation(len(originals))[:count])]
            n_aug = max(1, math.ceil(2 * wanted / len(originals)))
            copies = augmented(
                originals,
                self.steps.options.lang,
                preset="robust",
                n_aug=n_aug,
                seed=seed,
                unlabelled=self.unlabelled,
            )
            copies = copies[rng.permutation(len(copies))]
            answerable = copies.index["answerable"]
            copies = copies[answerable][:wanted] + copies[~answerable][:wanted]
        return copies + repeated(given, count - len(copies), rng)

    @cached_property
    def _occurrences(self) -> dict[int, list[Place]]:
        def choose() -> list[tuple[int, list[Place]]]:
            deadline = time.monotonic() + _CHOOSING_SHARE * self.training_seconds
            originals = self.steps.split.train.originals_or_all
            return list(likeliest_occurrences(originals, self.steps.reader(self.start), deadline).items())

        return dict(self.steps.journal.once("choose occurrences", choose))


def repeated(questions: Questions, count: int, rng: np.random.Generator) -> Questions:
    """`count` rows, in passes over the questions. Where a pass is cut short, originals come before copies."""
    order = rng.permutation(len(questions))
    order = order[np.argsort(~questions.index["original"][order], kind="stable")]
    return questions[np.resize(order, count)]
