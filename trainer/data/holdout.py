"""Settle which questions train, which choose and which report."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from trainer.data.leaks import MAX_LEAKED_SHARE, Leaks, asks_the_same, borrows_from, find_leaks
from trainer.data.loading import Data, Loader
from trainer.data.questions import Questions
from trainer.errors import TrainerError

_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 500


@dataclass(frozen=True)
class Split:
    train: Questions
    val: Questions
    test: Questions | None
    leaks: Leaks
    # All validation and test questions, even where only a sample of them is scored.
    held_out: Questions

    @classmethod
    def load(
        cls, train: Data, val: Data | None, test: Data | None, seed: int, loader: Loader | None = None
    ) -> "Split":
        loader = loader or Loader()
        questions = loader.labelled(train, "training")
        testing = None if test is None else loader.held_out(test, "testing")
        given = [
            part for part in (None if val is None else loader.held_out(val, "validation"), testing) if part
        ]
        leaks = Leaks()
        if given:
            leaking, leaks = find_leaks(questions, given, remedy=_REMEDY)
            questions = questions[~leaking]
            if not questions:
                raise TrainerError(f"All of the training data is held out. {_REMEDY}")
        questions, validating = hold_out_passages(questions, seed) if val is None else (questions, given[0])
        if not testing:
            return cls(questions, validating, None, leaks, validating)
        shared = asks_the_same(validating, testing)
        if shared.all() or shared.sum() > MAX_LEAKED_SHARE * len(testing):
            raise TrainerError(
                f"--val and --test share questions, so the test would not be a fresh one. {_REMEDY}"
            )
        return cls(questions, validating[~shared], testing, leaks, validating + testing)


_REMEDY = "Divide the data with `qa-aug split`."


def hold_out_passages(questions: Questions, seed: int) -> tuple[Questions, Questions]:
    """Training and validation questions. Rows that were made from a held-out passage go to neither."""
    index = questions.index
    trusted = index["original"] & ~index["model_labelled"]
    # Passages are chosen by their text, ignoring case and spacing. Their copies follow by the passage's id.
    on_text = np.isin(index["passage_text"], _texts_to_hold_out(index[trusted], seed))
    held = on_text | np.isin(index["passage"], index["passage"][on_text & index["original"]])
    if held.all():
        raise TrainerError(
            "All training questions come from one passage, so none can be held out. Give --val."
        )
    val = questions[on_text & trusted]
    return questions[~held & ~borrows_from(questions, val)], val


def _texts_to_hold_out(index: np.ndarray, seed: int) -> list[np.uint64]:
    """The same share of every domain, as nearly as whole passages allow. No domain loses its last."""
    texts, first, sizes = np.unique(index["passage_text"], return_index=True, return_counts=True)
    if len(texts) < 2:
        raise TrainerError(
            "The training data has original questions on fewer than two passages, so none can be held out. "
            "Give --val."
        )
    domains, totals = index["domain"][first], Counter(index["domain"])
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(index))
    chosen = []
    taken: Counter[str] = Counter()
    for number in np.random.default_rng(seed).permutation(len(texts)):
        domain, size = domains[number], sizes[number]
        if taken[domain] + size / 2 <= share * totals[domain]:
            chosen.append(texts[number])
            taken[domain] += size
    is_alone = sizes >= [totals[domain] for domain in domains]
    return chosen or [texts[np.lexsort([sizes, is_alone])[0]]]
