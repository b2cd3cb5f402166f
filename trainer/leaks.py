"""Keep held-out questions out of the training data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trainer.errors import TrainerError
from trainer.questions import Questions

MAX_LEAKED_SHARE = 0.05


@dataclass(frozen=True)
class Leaks:
    questions: int = 0
    dropped_rows: int = 0
    shared_passages: int = 0

    def __str__(self) -> str:
        return (
            f"Held-out questions found in the training data: {self.questions} "
            f"(rows dropped, copies included: {self.dropped_rows}). Passages on both sides: "
            f"{self.shared_passages}."
        )


def find_leaks(train: Questions, held_out: Sequence[Questions]) -> tuple[np.ndarray, Leaks]:
    """Mark the rows of `train` that ask a held-out question of the same original passage, and their copies.

    Raises where so much of a held-out set leaks that the split itself must be wrong.
    """
    for questions in held_out:
        leaked = questions[np.isin(questions.index["wording"], train.index["wording"])]
        if len(leaked) > MAX_LEAKED_SHARE * len(questions):
            first = next(iter(leaked))
            raise TrainerError(
                f"The training data leaks: {len(leaked)} of the {len(questions)} held-out questions "
                f"are also in it, first {first.id!r} in {first.domain}. Divide the data with `qa-aug split`, "
                "or pass --allow-leaks where the score does not matter."
            )
    held = np.concatenate([questions.index for questions in held_out])
    asked = np.isin(train.index["wording"], held["wording"])
    leaking = np.isin(train.index["source"], train.index["source"][asked])
    questions_found = len(np.unique(train.index["wording"][asked]))
    shared_passages = len(np.intersect1d(train.index["passage"], held["passage"]))
    return leaking, Leaks(questions_found, int(leaking.sum()), shared_passages)
