"""Draw the rows of one training run: the user's questions alone, or as many tokens with copies among them."""

import math
from collections.abc import Iterable, Iterator
from itertools import cycle

import numpy as np
import pyarrow as pa

from trainer.adaptation.excerpts import excerpt
from trainer.adaptation.speed import SAMPLED_ROWS, mean_training_tokens, training_tokens
from trainer.data.copies import augmented
from trainer.data.questions import Question, Questions
from trainer.model.windows import Windower
from trainer.training.teacher_scores import TeacherScores

# The most that each may take of a run's tokens: one pass over the questions, then their copies without an
# answer, then those with one. Repeats of the questions fill what is left.
_ORIGINAL_SHARE, _UNANSWERABLE_SHARE, _ANSWERABLE_SHARE = 0.5, 0.45, 0.35


def repeated(questions: Questions, count: int, rng: np.random.Generator) -> Questions:
    """`count` rows, in passes over the questions. Where a pass is cut short, originals come before copies."""
    order = rng.permutation(len(questions))
    order = order[np.argsort(~questions.index["original"][order], kind="stable")]
    return questions[np.resize(order, count)]


def with_copies(
    given: Questions, count: int, windower: Windower, seed: int, lang: str | None, unlabelled: pa.Table | None
) -> Questions:
    """Excerpts of the questions and of their robust copies, with as many tokens as `count` whole rows."""
    rng = np.random.default_rng(seed)

    def shortened(rows: Iterable[Question]) -> Iterator[Question]:
        # An excerpt might leave out the decoy, and a teacher's scores hold only for the whole text.
        return (row if row.op == "decoy" or TeacherScores.of(row) else excerpt(row, rng) for row in rows)

    sample = given.sample(SAMPLED_ROWS)
    tokens = count * mean_training_tokens(sample, windower)
    most_rows = math.ceil(tokens / mean_training_tokens(shortened(sample), windower))
    originals = given.originals_or_all
    originals = originals[rng.permutation(len(originals))[:most_rows]]
    n_aug = math.ceil(most_rows / len(originals))
    copies = augmented(originals, lang, preset="robust", n_aug=n_aug, seed=seed, unlabelled=unlabelled)
    copies = copies[rng.permutation(len(copies))]
    answerable = copies.index["answerable"]

    rows, left = [], tokens
    for offered, share in (
        (originals, _ORIGINAL_SHARE),
        (copies[~answerable], _UNANSWERABLE_SHARE),
        (copies[answerable], _ANSWERABLE_SHARE),
        (cycle(repeated(given, min(len(given), most_rows), rng)), 1),
    ):
        floor = max(0, left - share * tokens)
        for row in shortened(offered):
            if left <= floor:
                break
            rows.append(row)
            left -= training_tokens(row, windower)
    return Questions.spool(rows)
