"""Settle which questions train, which choose and which report."""

from dataclasses import dataclass

import numpy as np

from trainer.errors import TrainerError
from trainer.leaks import MAX_LEAKED_SHARE, Leaks, find_leaks
from trainer.loading import Data, load_held_out, load_labelled
from trainer.questions import Questions

_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 500


@dataclass(frozen=True)
class Inputs:
    train: Questions
    val: Questions
    test: Questions | None
    leaks: Leaks

    @classmethod
    def load(cls, train: Data, val: Data | None, test: Data | None, seed: int) -> "Inputs":
        questions = load_labelled(train, "training")
        testing = None if test is None else load_held_out(test, "testing")
        given = [
            part for part in (None if val is None else load_held_out(val, "validation"), testing) if part
        ]
        leaks = Leaks()
        if given:
            leaking, leaks = find_leaks(questions, given, remedy=_REMEDY)
            questions = questions[~leaking]
            if not questions:
                raise TrainerError(f"All of the training data is held out. {_REMEDY}")
        if val is None:
            return cls(*hold_out_passages(questions, seed), testing, leaks)
        if testing and find_leaks(given[0], [testing], allow=True)[1].questions > MAX_LEAKED_SHARE * len(
            testing
        ):
            raise TrainerError(
                f"--val and --test share questions, so the test would not be a fresh one. {_REMEDY}"
            )
        return cls(questions, given[0], testing, leaks)

    @property
    def held_out(self) -> Questions:
        return self.val + self.test if self.test else self.val


_REMEDY = "Divide the data with `qa-aug split`."


def hold_out_passages(questions: Questions, seed: int) -> tuple[Questions, Questions]:
    """Training and validation questions. Rows that were made from a held-out passage go to neither."""
    index = questions.index
    trusted = index["original"] & ~index["model_labelled"]
    # By text, which ignores case and spacing. A copy has another text, and follows by its passage's id.
    texts, sizes = np.unique(index["passage_text"][trusted], return_counts=True)
    if len(texts) < 2:
        raise TrainerError(
            "The training data has original questions on fewer than two passages, so none can be held out. "
            "Give --val."
        )
    order = np.random.default_rng(seed).permutation(len(texts))
    wanted = min(_MOST_HELD_OUT, _HELD_OUT_SHARE * sizes.sum())
    chosen, count = [], 0
    for number in order:
        # A passage that would take half of the questions with it stays in training.
        if count < wanted and count + sizes[number] <= max(sizes.sum() / 2, sizes.min()):
            chosen.append(texts[number])
            count += sizes[number]
    on_text = np.isin(index["passage_text"], chosen)
    held = on_text | np.isin(index["passage"], index["passage"][on_text])
    if held.all():
        raise TrainerError(
            "All training questions come from one passage, so none can be held out. Give --val."
        )
    return questions[~held], questions[on_text & trusted]
