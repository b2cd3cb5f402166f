"""Measure what a model's work costs on this machine."""

import time
from collections.abc import Iterable
from itertools import cycle, islice
from statistics import fmean
from typing import NamedTuple, Unpack

import torch

from trainer.data.questions import Question, Questions
from trainer.keywords import ReaderKeywords
from trainer.model.reader import Reader
from trainer.model.windows import Windower

# With its backward pass, dropout and the optimiser, a token costs this many times as much as to read it.
_TRAINING_COST = 3.4
_TIMED_SECONDS = 1.5
_TIMED_WINDOWS = {"cpu": 4, "cuda": 32}
SAMPLED_ROWS = 200
FEWEST_SCORED = 10


class Costs(NamedTuple):
    """Seconds to train on one row, to validate or test one question, and to load and save the model."""

    training: float
    validation: float
    test: float
    handling: float

    def reading_at(self, validation: float) -> "Costs":
        """The costs, scaled to what a validation question really took."""
        return self.times(validation / self.validation)._replace(handling=self.handling)

    def times(self, factor: float) -> "Costs":
        return Costs(*(cost * factor for cost in self))


class Scoring(NamedTuple):
    """Held-out questions, and the seconds that one reading of them may take."""

    questions: Questions | None
    seconds: float


class Measured(NamedTuple):
    """The costs, the mean length of a training row, and the sizes of the samples that the costs hold for."""

    costs: Costs
    row_tokens: float
    val: int
    test: int


def training_tokens(row: Question, windower: Windower) -> int:
    """An epoch sees the window with the answer, and two others."""
    return sum(map(len, windower.cut(row.question, row.context)[:3]))


def mean_training_tokens(rows: Iterable[Question], windower: Windower) -> float:
    return fmean(training_tokens(row, windower) for row in rows)


def measure(
    model: str, train: Questions, val: Scoring, test: Scoring, **options: Unpack[ReaderKeywords]
) -> Measured:
    Reader(model, **options)  # the first load may be a download
    began = time.monotonic()
    reader = Reader(model, **options)
    # Each run loads its model, hashes it and saves it.
    handling = 1 + 4 * (time.monotonic() - began)

    sample, network = train.sample(SAMPLED_ROWS), reader.network
    windows = cycle([reader.windower.cut(q.question, q.context)[0] for q in sample])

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
    row_tokens = mean_training_tokens(sample, reader.windower)
    val_count, val_cost = _sample_within(val, reader.windower, each)
    test_count, test_cost = _sample_within(test, reader.windower, each)
    costs = Costs(_TRAINING_COST * row_tokens * each, val_cost, test_cost, handling)
    return Measured(costs, row_tokens, val_count, test_count)


def _sample_within(scoring: Scoring, windower: Windower, a_token: float) -> tuple[int, float]:
    """A sample's size, and its own mean cost: a few long documents can outweigh all the others."""
    count, total = 0, 0.0
    for question in scoring.questions.sample(len(scoring.questions)) if scoring.questions else ():
        seconds = a_token * sum(
            len(w) for text in question.passages for w in windower.cut(question.question, text)
        )
        if count >= FEWEST_SCORED and total + seconds > scoring.seconds:
            break
        count, total = count + 1, total + seconds
    return count, total / max(count, 1)
