"""Keep held-out questions out of the training data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from trainer.data.overlap import Overlap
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
    """Mark the rows of `train` to drop, and count what leaks. With `allow`, only count.

    A row is dropped where it or its original asks a held-out question, or where it borrowed from a held-out
    passage. Raises where so much of a held-out set leaks that the split itself must be wrong.
    """
    for questions in held_out:
        leaked = questions[asks_the_same(questions, train)]
        if len(leaked) > MAX_LEAKED_SHARE * len(questions) and not allow:
            first = next(iter(leaked))
            raise TrainerError(
                f"The training data leaks: {len(leaked)} of the {len(questions)} held-out questions are also "
                f"in it, first {first.id!r} in {first.domain}. {remedy}"
            )
    held = reduce(Questions.__add__, held_out)
    sources = train.index["source"]
    leaking = np.isin(sources, sources[asks_the_same(train, held)]) | borrows_from(train, held)
    found = len(np.unique(held.index["wording"][asks_the_same(held, train)]))
    shared = len(np.unique(held.index["passage"][_is_in(held.index, train.index, _SAME_PASSAGE)]))
    dropped = leaking & (not allow)
    return dropped, Leaks(found, int(dropped.sum()), shared, allowed=allow and bool(leaking.any()))


def asks_the_same(questions: Questions, others: Questions) -> np.ndarray:
    """Mark the questions that are among `others`, whatever their ids, letter case or spacing.

    A copy asks what its original did. Where it has no record of that wording, the original's id stands in.
    """
    mine, theirs = questions.index, others.index
    same_source = np.isin(mine["source"], theirs["source"][theirs["unrecorded"]])
    same_source |= mine["unrecorded"] & np.isin(mine["source"], theirs["source"])
    return _is_in(mine, theirs, _SAME_QUESTION) | same_source


def borrows_from(questions: Questions, held_out: Questions) -> np.ndarray:
    """Mark the copies that took text from a held-out passage, by their record or else by their text."""
    index = questions.index
    # The same text with other spacing or case has another id, and a copy may have borrowed from that one.
    twins = index["passage"][
        np.isin(index["passage_text"], held_out.index["passage_text"]) & index["original"]
    ]
    passages = {*held_out.index["passage"].tolist(), *twins.tolist()}
    borrows = np.fromiter((not passages.isdisjoint(each) for each in index["borrowed"]), bool, len(index))
    if index["unrecorded"].any():
        overlap = Overlap({question.context for question in held_out})
        borrows[index["unrecorded"]] = [
            overlap.shares_a_run(copy.context) or overlap.shares_a_sentence(copy.context)
            for copy in questions[index["unrecorded"]]
        ]
    return borrows


def _is_in(rows: np.ndarray, others: np.ndarray, keys: tuple[str, str]) -> np.ndarray:
    return np.any([np.isin(rows[key], others[key]) for key in keys], axis=0)
