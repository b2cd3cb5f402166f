"""How strongly English words attract each other as neighbours. benchmarks/lexicon_pairs.py measures it."""

from functools import cache

import numpy as np

from augment.lexicon import MEASURED

PAIRS_TABLE = MEASURED / "pairs.npz"
# The table counts attraction in these steps, from this lowest value up. Both are in nats.
STEP, LOWEST = 0.5, -1.0


class WordPairs:
    """Attraction is pointwise mutual information: the log of how much likelier a pair is than by chance."""

    def __init__(self) -> None:
        with np.load(PAIRS_TABLE) as table:
            words = table["words"].tobytes().decode().split("\n")
            # A key is the numbers of its two words. The table holds the gaps between keys, which pack better.
            self._keys = np.cumsum(table["key_gaps"], dtype=np.uint32)
            self._steps = table["steps"]
        self._numbers = {word: number for number, word in enumerate(words, 1)}

    def number(self, lowered: str) -> int:
        """Number a word, or give 0 for one that is in no pair."""
        return self._numbers.get(lowered, 0)

    def attraction(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Look up pairs of numbered words. A pair that was never seen gets the lowest value."""
        keys = (first << 16 | second).astype(np.uint32)
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return LOWEST + STEP * np.where(self._keys[places] == keys, self._steps[places], 0)


@cache
def word_pairs() -> WordPairs:
    return WordPairs()
