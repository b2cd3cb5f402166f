"""Measure what a model's work costs on this machine."""

import time
from itertools import cycle, islice
from statistics import fmean
from typing import NamedTuple, Unpack

import torch

from trainer.data.questions import Questions
from trainer.keywords import ReaderKeywords
from trainer.model.reader import Reader
from trainer.model.windows import Windower

# Backward passes, dropout and the optimiser, beside a reading of the same tokens.
_TRAINING_COST = 3.4
_TIMED_SECONDS = 1.5
_TIMED_WINDOWS = {"cpu": 4, "cuda": 32}
_SAMPLE = 200
FEWEST_SCORED = 10


class Costs(NamedTuple):
    """Seconds for one question of each kind, and to load or save the model."""

    training: float
    validation: float
    test: float
    handling: float

    def training_at(self, seconds: float, questions: int) -> "Costs":
        """Corrected by a whole run, which says more than the first measurement did."""
        return self._replace(training=max(seconds - self.handling, seconds / 2) / questions)

    def reading_at(self, validation: float) -> "Costs":
        """Corrected by a round of validation."""
        return self._replace(validation=validation, test=self.test * validation / self.validation)

    def times(self, factor: float) -> "Costs":
        return Costs(*(cost * factor for cost in self))


class Scoring(NamedTuple):
    """Held-out questions, and the seconds that one reading of them may take."""

    questions: Questions | None
    seconds: float


def measure(
    model: str, train: Questions, val: Scoring, test: Scoring, **options: Unpack[ReaderKeywords]
) -> tuple[Costs, int, int]:
    """The costs, and the sizes of the validation and test samples that they hold for."""
    Reader(model, **options)  # the first load may be a download
    began = time.monotonic()
    reader = Reader(model, **options)
    # Each run loads its model, hashes it and saves it.
    handling = 1 + 4 * (time.monotonic() - began)

    cut = [reader.windower.cut(q.question, q.context) for q in train.sample(_SAMPLE)]
    windows, network = cycle(its_windows[0] for its_windows in cut), reader.network

    @torch.no_grad()
    def read_some() -> int:
        some = list(islice(windows, _TIMED_WINDOWS.get(network.device.type, 4)))
        network(some).start_logits.cpu()
        return sum(map(len, some))

    read_some()
    began, tokens = time.monotonic(), 0
    while (seconds := time.monotonic() - began) < _TIMED_SECONDS:
        tokens += read_some()
    each = seconds / tokens
    # An epoch sees the window with the answer, and two others.
    trained = fmean(sum(map(len, its_windows[:3])) for its_windows in cut)
    val_count, val_cost = _sample_within(val, reader.windower, each)
    test_count, test_cost = _sample_within(test, reader.windower, each)
    return Costs(_TRAINING_COST * trained * each, val_cost, test_cost, handling), val_count, test_count


def _sample_within(scoring: Scoring, windower: Windower, a_token: float) -> tuple[int, float]:
    """A sample's size, and its own mean cost: a few long documents can outweigh all the others."""
    count, total = 0, 0.0
    for question in scoring.questions.sample(len(scoring.questions)) if scoring.questions else ():
        seconds = a_token * sum(map(len, windower.cut(question.question, question.context)))
        if count >= FEWEST_SCORED and total + seconds > scoring.seconds:
            break
        count, total = count + 1, total + seconds
    return count, total / max(count, 1)
