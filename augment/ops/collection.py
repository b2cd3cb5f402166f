"""The passages of a domain with their questions: how rare each word is, and which are nearest to a query."""

import logging
import math
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from augment.text.sentences import content_stems, stems_in_order

Result = TypeVar("Result")
NEAREST = 64


class Lender(NamedTuple):
    """A passage to borrow from.

    questions: each with its first answer, which is empty where it has none.
    borrowed: where the passage is a copy, the ids of those that it drew on itself.
    is_input: false for a passage of --unlabelled.
    """

    id: str
    text: str
    questions: tuple[tuple[str, str], ...] = ()
    borrowed: tuple[str, ...] = ()
    is_input: bool = True


class Analysed:
    """Keeps what operations work out, so that they need not do so for each copy."""

    @cached_property
    def _results(self) -> dict[object, Any]:
        return {}

    def once(self, analyse: Callable[[Any], Result]) -> Result:
        """`analyse(self)`, which is called only the first time."""
        if analyse not in self._results:
            self._results[analyse] = analyse(self)
        return self._results[analyse]


class Collection(Analysed):
    """Each analysis is made on first use. Words are compared by their `content_stems`."""

    def __init__(self, lenders: Iterable[Lender] = ()) -> None:
        self.lenders = list(lenders)

    @cached_property
    def stems(self) -> list[tuple[str, ...]]:
        """Each passage's words, in order."""
        return [stems_in_order(lender.text) for lender in self.lenders]

    def stems_of(self, text: str) -> frozenset[str]:
        """`content_stems`, which need no working out again where the text is one of these passages."""
        number = self._numbers.get(text)
        return content_stems(text) if number is None else frozenset(self.stems[number])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {lender.text: number for number, lender in enumerate(self.lenders)}

    @cached_property
    def question_stems(self) -> list[list[frozenset[str]]]:
        """The words of each question of each passage."""
        return [[content_stems(question) for question, _ in lender.questions] for lender in self.lenders]

    @cached_property
    def frequency(self) -> Counter[str]:
        """How many passages have each word."""
        return Counter(chain.from_iterable(map(set, self.stems)))

    def weights(self, stems: Iterable[str]) -> dict[str, float]:
        """Each word's inverse document frequency, which is above 0. Sorted, so that sums never vary."""
        size, frequency = len(self.lenders), self.frequency
        return {stem: math.log((size + 1) / (frequency[stem] + 0.5)) for stem in sorted(stems)}

    def nearest(self, question: str) -> list[int]:
        """The numbers of the passages that BM25 ranks highest, best first."""
        if not self.frequency:
            return []
        turn = zlib.crc32(question.encode())
        words = self._index.get_tokens_ids(sorted(content_stems(question)))
        scores = self._index.get_scores_from_ids(words)
        # Most passages score 0, and selecting among so many equals is slow.
        (best,) = (scores > 0).nonzero()
        if len(best) >= NEAREST:
            matching = scores[best]
            best = best[matching >= np.partition(matching, -NEAREST)[-NEAREST]]
        else:
            best = np.union1d(best, (turn + np.arange(NEAREST)) % len(scores))
        # Ties are broken by the question, so that those which match nothing do not all get one passage.
        turns = (best - turn) % len(scores)
        return best[np.lexsort((turns, -scores[best]))[:NEAREST]].tolist()

    @cached_property
    def _index(self) -> Any:
        index = _import_bm25s().BM25()
        index.index(list(map(list, self.stems)), show_progress=False)
        return index


def _import_bm25s() -> Any:
    """Import it with JAX hidden. It would start JAX, which takes most of a GPU's memory for itself."""
    hidden = {name: sys.modules.get(name) for name in ("jax", "jax.lax")}
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import bm25s
    finally:
        for name, module in hidden.items():
            del sys.modules[name]
            if module:
                sys.modules[name] = module
    # It sets its own logger to DEBUG, which would fill the log of any program that keeps one.
    logging.getLogger("bm25s").setLevel(logging.NOTSET)
    return bm25s
