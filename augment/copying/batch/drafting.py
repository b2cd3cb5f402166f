"""Draft copies of analysed passages, and keep those that are new."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from augment.base.arrays import batch_bounds, expand, offsets_of
from augment.ops.draws import Draws, below, derive
from augment.ops.eda import AS_IN_PAPER, NATURAL
from augment.options import EDA_OPERATIONS, OPERATIONS, AugmentOptions
from augment.text.analysis import Analysis
from augment.text.edits import Edits, Passages, apply_edits

MARGIN = 3
# For each round: the words left alone on each side of an answer, and the drafts for each copy still
# missing. A one-sentence passage has too few words outside the full margin, so the last rounds narrow it.
_NATURAL_ROUNDS = ((MARGIN, 1), (MARGIN, 6), (1, 8), (0, 12))
_PAPER_ROUNDS = ((0, 1), (0, 6), (0, 12))
# Drawing takes memory for each word of each draft, so a round is drafted in parts.
WORDS_AT_ONCE = 400_000


@dataclass(frozen=True)
class Drafts:
    """What one operation made in part of a round."""

    op: str
    edits: Edits
    passages: Passages


@dataclass(frozen=True)
class Copies:
    """The copies that could be made, ordered by the passage they came from and then by `rank`."""

    source: np.ndarray
    rank: np.ndarray
    drafts: list[Drafts]
    # The winning draft of each copy: which entry of `drafts`, and which of its passages.
    batch: np.ndarray
    index: np.ndarray
    tally: Counter[str]


class BatchDrafter:
    """Fills `n_aug` slots for each passage by the EDA operations, or only the `wanted` ones.

    `seen` holds, for each passage, the texts that a copy must not equal.
    """

    def __init__(
        self,
        options: AugmentOptions,
        analysis: Analysis,
        seeds: np.ndarray,
        first_number: int,
        seen: list[set[str]],
        wanted: np.ndarray | None = None,
    ) -> None:
        self._ops = [op for op in options.usable_ops if op in EDA_OPERATIONS]
        self._options = options
        self._is_paper = options.preset == "paper"
        self._analysis = analysis
        self._seen = seen
        self._source, self._rank = expand(np.full(len(seeds), options.n_aug))
        if wanted is not None:
            self._source, self._rank = self._source[wanted], self._rank[wanted]
        self._seeds = derive(seeds[self._source], self._rank + first_number)
        self._drafts: list[Drafts] = []
        self._batch = np.full(len(self._source), -1)
        self._index = np.zeros(len(self._source), np.int64)
        self._had_edits = np.zeros(len(self._source), bool)

    def run(self) -> Copies:
        tally: Counter[str] = Counter()
        words = self._analysis.words
        word_counts = np.diff(words.first_word)[self._source]
        for number, (margin, tries) in enumerate(_PAPER_ROUNDS if self._is_paper else _NATURAL_ROUNDS):
            missing = np.flatnonzero(self._batch < 0)
            if not len(missing):
                break
            free = words.free(margin)
            for first, stop in batch_bounds(word_counts[missing] * tries, WORDS_AT_ONCE):
                slots = np.repeat(missing[first:stop], tries)
                seeds = derive(derive(self._seeds[slots], number), np.tile(np.arange(tries), stop - first))
                self._fill(slots, seeds, free)
            if not self._is_paper and margin < MARGIN:
                tally["copies_near_answers"] += int((self._batch[missing] >= 0).sum())
        made = self._batch >= 0
        tally["missing_nothing_to_change"] = int((~made & ~self._had_edits).sum())
        tally["missing_only_repeats"] = int((~made & self._had_edits).sum())
        for drafts, count in zip(self._drafts, np.bincount(self._batch[made]).tolist(), strict=False):
            tally[f"copies_{drafts.op}"] += count
        return Copies(
            self._source[made], self._rank[made], self._drafts, self._batch[made], self._index[made], tally
        )

    def _fill(self, slots: np.ndarray, seeds: np.ndarray, free: np.ndarray) -> None:
        drawn = self._draw_operations(self._source[slots], derive(seeds, -1))
        batch, index = np.zeros(len(slots), np.int64), np.zeros(len(slots), np.int64)
        for number, op in enumerate(self._ops):
            mine = np.flatnonzero(drawn == number)
            batch[mine], index[mine] = len(self._drafts), np.arange(len(mine))
            self._drafts.append(self._draft(op, slots[mine], seeds[mine], free))
        self._keep_new(slots, batch, index)

    def _draw_operations(self, source: np.ndarray, luck: np.ndarray) -> np.ndarray:
        """Draw evenly from the operations, less the synonym ones for a passage that has no synonyms."""
        ops, words = self._ops, self._analysis.words
        # The synonym operations come first in `ops`. Where there are no others, they are drawn, and fail.
        needing_synonyms = sum(OPERATIONS[op].needs_synonyms for op in ops) % len(ops)
        skipped = np.where(words.count_by_passage(words.has_synonyms) == 0, needing_synonyms, 0)[source]
        return skipped + below(luck, len(ops) - skipped)

    def _draft(self, op: str, slots: np.ndarray, seeds: np.ndarray, free: np.ndarray) -> Drafts:
        words, source = self._analysis.words, self._source[slots]
        first, stop = words.first_word[source], words.first_word[source + 1]
        # The small addition keeps 0.29 * 100, which is 28.999... in floating point, from losing a word.
        changes = np.maximum(1, (self._options.alpha_of(op) * (stop - first) + 1e-9).astype(np.int64))
        operation = (AS_IN_PAPER if self._is_paper else NATURAL)[op]
        edits = operation(words, free, Draws(seeds, first, stop, changes))
        self._had_edits[slots[edits.passage]] = True
        return Drafts(op, edits, apply_edits(self._analysis.passages.take(source), edits))

    def _keep_new(self, slots: np.ndarray, batch: np.ndarray, index: np.ndarray) -> None:
        texts = [drafts.passages.texts for drafts in self._drafts]
        kept, last_filled = [], -1
        columns = zip(
            slots.tolist(), self._source[slots].tolist(), batch.tolist(), index.tolist(), strict=True
        )
        for draft, (slot, source, its_batch, its_index) in enumerate(columns):
            text, seen = texts[its_batch][its_index], self._seen[source]
            if slot != last_filled and text not in seen:
                seen.add(text)
                kept.append(draft)
                last_filled = slot
        self._batch[slots[kept]], self._index[slots[kept]] = batch[kept], index[kept]


def gather(copies: Copies, originals: Passages) -> tuple[Passages, np.ndarray]:
    """Lay the originals and all drafts end to end, and say where each copy is among them."""
    parts = [originals, *(drafts.passages for drafts in copies.drafts)]
    first = offsets_of(np.array([len(part) for part in parts]))
    return Passages.join(parts), first[copies.batch + 1] + copies.index
