"""Keep held-out questions out of the training data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trainer.data.questions import Questions
from trainer.errors import TrainerError

MAX_LEAKED_SHARE = 0.05
_REMEDY = "Divide the data with `qa-aug split`, or pass --allow-leaks where the score does not matter."
_SAME_QUESTION = ("wording", "wording_on_text")
_SAME_PASSAGE = ("passage", "passage_text")


@dataclass(frozen=True)
class Leaks:
    questions: int = 0
    dropped_rows: int = 0
    shared_passages: int = 0
    allowed: bool = False

    def __str__(self) -> str:
        fate = f"rows dropped, copies included: {self.dropped_rows}"
        if self.allowed:
            fate = "kept by --allow-leaks, so the scores are too high"
        return (
            f"Held-out questions found in the training data: {self.questions} ({fate}). "
            f"Passages on both sides: {self.shared_passages}."
        )


def find_leaks(
    train: Questions, held_out: Sequence[Questions], allow: bool = False, remedy: str = _REMEDY
) -> tuple[np.ndarray, Leaks]:
    """Mark the rows of `train` to drop: those that ask a held-out question of its passage, and their copies.

    Raises where so much of a held-out set leaks that the split itself must be wrong. `allow` only counts.
    """
    for questions in held_out:
        leaked = questions[asks_the_same(questions, train)]
        if len(leaked) > MAX_LEAKED_SHARE * len(questions) and not allow:
            first = next(iter(leaked))
            raise TrainerError(
                f"The training data leaks: {len(leaked)} of the {len(questions)} held-out questions are also "
                f"in it, first {first.id!r} in {first.domain}. {remedy}"
            )
    held = np.concatenate([questions.index for questions in held_out])
    leaking_sources = train.index["source"][_is_in(train.index, held, _SAME_QUESTION)]
    dropped = np.isin(train.index["source"], leaking_sources) & (not allow)
    found = len(np.unique(held["wording"][_is_in(held, train.index, _SAME_QUESTION)]))
    shared = len(np.unique(held["passage"][_is_in(held, train.index, _SAME_PASSAGE)]))
    return dropped, Leaks(found, int(dropped.sum()), shared, allowed=allow and found > 0)


def asks_the_same(questions: Questions, others: Questions) -> np.ndarray:
    """Mark the questions that are among `others`, whatever their ids, letter case or spacing."""
    return _is_in(questions.index, others.index, _SAME_QUESTION)


def _is_in(rows: np.ndarray, others: np.ndarray, keys: tuple[str, str]) -> np.ndarray:
    return np.any([np.isin(rows[key], others[key]) for key in keys], axis=0)
