"""Settle which questions train, which choose and which report."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from trainer.data.leaks import MAX_LEAKED_SHARE, Leaks, asks_the_same, borrows_from, find_leaks
from trainer.data.loading import Data, Loader
from trainer.data.questions import Questions
from trainer.errors import TrainerError

FOLDS = 5
_MOST_IN_A_FOLD = 500
_REMEDY = "Divide the data with `qa-aug split`."


class Fold(NamedTuple):
    """What one run trains on, and the questions that judge it."""

    train: Questions
    val: Questions


@dataclass(frozen=True)
class Split:
    """With validation data there is one fold. Without, each fold holds out other passages of `train`."""

    train: Questions
    folds: list[Fold]
    test: Questions | None
    leaks: Leaks

    @classmethod
    def load(
        cls, train: Data, val: Data | None, test: Data | None, seed: int, loader: Loader | None = None
    ) -> "Split":
        loader = loader or Loader()
        questions = loader.labelled(train, "training")
        validating = None if val is None else loader.held_out(val, "validation")
        testing = None if test is None else loader.held_out(test, "testing")
        leaks = Leaks()
        if given := [part for part in (validating, testing) if part]:
            leaking, leaks = find_leaks(questions, given, remedy=_REMEDY)
            questions = questions[~leaking]
            if not questions:
                raise TrainerError(f"All of the training data is held out. {_REMEDY}")
        if validating and testing:
            shared = asks_the_same(validating, testing)
            if shared.all() or shared.sum() > MAX_LEAKED_SHARE * len(testing):
                raise TrainerError(
                    f"--val and --test share questions, so the test would not be a fresh one. {_REMEDY}"
                )
            validating = validating[~shared]
        folds = [Fold(questions, validating)] if validating else hold_out_passages(questions, seed)
        return cls(questions, folds, testing, leaks)

    def reduced_to(self, folds: int, questions: int) -> "Split":
        """Only the first folds, and of their validation questions a sample of this size in all."""
        first = replace(self, folds=self.folds[:folds])
        sampled = first.val.sample(questions).index["content"]
        kept = [(fold, np.isin(fold.val.index["content"], sampled)) for fold in first.folds]
        # A fold that the sample misses keeps one question, so that every run is judged by something.
        return replace(self, folds=[Fold(f.train, f.val[rows] or f.val[:1]) for f, rows in kept])

    @property
    def val(self) -> Questions:
        return reduce(Questions.__add__, (fold.val for fold in self.folds))

    @property
    def held_out(self) -> Questions:
        return self.val + self.test if self.test else self.val


def hold_out_passages(questions: Questions, seed: int) -> list[Fold]:
    """Up to five folds that hold out different passages. What was made from those goes to neither side."""
    index, folds = questions.index, []
    trusted = index["original"] & ~index["model_labelled"]
    for texts in _texts_to_hold_out(index[trusted], seed):
        # Passages are chosen by their text, ignoring case and spacing. Their copies follow by their id.
        on_text = np.isin(index["passage_text"], texts)
        held = on_text | np.isin(index["passage"], index["passage"][on_text & index["original"]])
        val = questions[on_text & trusted]
        if train := questions[~held & ~borrows_from(questions, val)]:
            folds.append(Fold(train, val))
    if not folds:
        raise TrainerError(
            "The training data has original questions on fewer than two passages, so none can be held out. "
            "Give --val."
        )
    return folds


def _texts_to_hold_out(index: np.ndarray, seed: int) -> Iterator[list[np.uint64]]:
    """For each fold, the same share of every domain, as nearly as whole passages allow."""
    texts, first, sizes = np.unique(index["passage_text"], return_index=True, return_counts=True)
    if len(texts) < 2:
        return
    domains, totals = index["domain"][first], Counter(index["domain"])
    share = min(1 / FOLDS, _MOST_IN_A_FOLD / len(index))
    left = np.random.default_rng(seed).permutation(len(texts)).tolist()
    # A domain's only passage is held out only where there is no other, or no run would learn that domain.
    left = [number for number in left if sizes[number] < totals[domains[number]]] or left
    for _ in range(FOLDS):
        chosen = []
        taken: Counter[str] = Counter()
        for number in left:
            domain, size = domains[number], sizes[number]
            if taken[domain] + size / 2 <= share * totals[domain]:
                chosen.append(number)
                taken[domain] += size
        if chosen := chosen or sorted(left, key=sizes.__getitem__)[:1]:
            yield list(texts[chosen])
            left = [number for number in left if number not in chosen]
