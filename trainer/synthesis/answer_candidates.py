"""Choose the answers that new questions will be written for."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from trainer.data.passages import Piece
from trainer.data.questions import Question
from trainer.model.decoding import separate_candidates
from trainer.model.reader import Reader
from trainer.synthesis.generator import AnswerCandidate

CANDIDATES_PER_READING = 4
_PIECES_AT_ONCE = 16


def choose_candidates(
    pieces: Sequence[Piece], examples: Sequence[Question], reader: Reader, rng: np.random.Generator
) -> Iterator[tuple[Piece, AnswerCandidate]]:
    """Go round the pieces for as long as they give answers, taking a few from each.

    Given only the opening of one of the user's questions ("How long?"), a reader points to the spans that
    could answer one of that kind, with the boundaries that it has learnt from the user's answers.
    """
    openings = [" ".join(example.question.split()[:2])[:20] + "?" for example in examples]
    found = True
    while found:
        found = False
        for numbers in np.array_split(rng.permutation(len(pieces)), math.ceil(len(pieces) / _PIECES_AT_ONCE)):
            group = [pieces[number] for number in numbers]
            pairs = [(openings[rng.integers(len(openings))], piece.context) for piece in group]
            for piece, (context, windows) in zip(group, reader.logits(pairs), strict=True):
                spans = separate_candidates(context, windows, 1, reader.max_answer_tokens)
                for span in islice(spans, CANDIDATES_PER_READING):
                    found = True
                    yield piece, AnswerCandidate(context, span.start, span.end)
