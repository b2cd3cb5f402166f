"""Draw the rows of one training run: the user's questions alone, or as many tokens with copies among them."""

import math
from collections.abc import Iterable
from itertools import cycle

import numpy as np
import pyarrow as pa

from trainer.adaptation.excerpts import excerpt
from trainer.adaptation.speed import SAMPLED_ROWS, mean_training_tokens, training_tokens
from trainer.data.copies import augmented, overlaid
from trainer.data.questions import Question, Questions
from trainer.model.windows import Windower
from trainer.training.teacher_scores import TeacherScores

# The most that each may take of a run's tokens: one pass over the questions as they are, and then their
# copies without an answer. Repeats of the questions fill what is left.
_ORIGINAL_SHARE, _ABSENT_SHARE = 0.5, 0.35
_DECOY_CHANCE = 0.7


def repeated(questions: Questions, count: int, rng: np.random.Generator) -> Questions:
    """`count` rows, in passes over the questions. Where a pass is cut short, originals come before copies."""
    order = rng.permutation(len(questions))
    order = order[np.argsort(~questions.index["original"][order], kind="stable")]
    return questions[np.resize(order, count)]


def with_copies(
    given: Questions,
    count: int,
    windower: Windower,
    seed: int,
    *,
    spoken_chance: float,
    lang: str | None = None,
    unlabelled: pa.Table | None = None,
) -> Questions:
    """Excerpts of the questions and of their robust copies, with as many tokens as `count` whole rows.

    The operations are stacked, so that one row teaches several things at the price of one. Rows with and
    without an answer are spoken alike, or a garbled question would tell that there is an answer.
    """
    rng = np.random.default_rng(seed)

    # A teacher's scores hold only for the text that it read, so a row that has them stays as it is.
    def shortened(rows: Iterable[Question]) -> list[Question]:
        return [row if TeacherScores.of(row) else excerpt(row, rng) for row in rows]

    def some(rows: list[Question], op: str, chance: float) -> list[Question]:
        chosen = [rng.random() < chance and not TeacherScores.of(row) for row in rows]
        return overlaid(rows, op, chosen, lang, seed)

    sample = given.sample(SAMPLED_ROWS)
    tokens = count * mean_training_tokens(sample, windower)
    most_rows = math.ceil(tokens / mean_training_tokens(shortened(sample), windower))
    originals = given.originals_or_all
    originals = originals[rng.permutation(len(originals))[:most_rows]]
    n_aug = math.ceil(_ABSENT_SHARE * most_rows / len(originals)) + 1
    absent = augmented(originals, lang, ops=["absent"], n_aug=n_aug, seed=seed, unlabelled=unlabelled)
    absent = absent[rng.permutation(len(absent))]
    repeats = some(shortened(repeated(given, most_rows, rng)), "decoy", _DECOY_CHANCE)

    rows, left = [], tokens
    for offered, share in (
        (shortened(originals), _ORIGINAL_SHARE),
        (some(shortened(absent), "spoken", spoken_chance), _ABSENT_SHARE),
        (cycle(some(repeats, "spoken", spoken_chance)), 1),
    ):
        floor = max(0, left - share * tokens)
        for row in offered:
            if left <= floor:
                break
            rows.append(row)
            left -= training_tokens(row, windower)
    return Questions.spool(rows)
