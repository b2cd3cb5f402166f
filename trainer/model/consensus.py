"""Choose the answer with the highest expected F1, where the likeliest one would be all or nothing."""

from collections.abc import Sequence

import numpy as np

from trainer.data.metrics import is_unspaced, words_of

RIVALS = 64


def consensus(texts: Sequence[str], logits: np.ndarray) -> int:
    """The rival answer that shares most words with the others, each weighted by its probability.

    So the same words at several places pool their votes, and an unsure boundary is drawn in between.
    """
    if len(texts) == 1:
        return 0
    weights = np.exp(logits - logits.max())
    return int((mutual_f1(texts) @ weights).argmax())


def mutual_f1(texts: Sequence[str]) -> np.ndarray:
    lang = "zh" if is_unspaced("".join(texts)) else None
    # Numbering a word's repeats turns the overlap of two bags into that of two sets.
    columns: dict[tuple[str, int], int] = {}
    cells = []
    for row, text in enumerate(texts):
        repeats: dict[str, int] = {}
        # Scoring ignores articles and punctuation, but "A" or "%" can be the answer.
        for word in words_of(text, lang) or [text]:
            repeats[word] = repeats.get(word, 0) + 1
            cells.append((row, columns.setdefault((word, repeats[word]), len(columns))))
    holds = np.zeros((len(texts), len(columns)))
    holds[tuple(np.transpose(cells))] = 1
    sizes = holds.sum(axis=1)
    return 2 * (holds @ holds.T) / (sizes[:, None] + sizes)
