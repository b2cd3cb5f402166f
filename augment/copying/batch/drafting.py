"""Draft copies of analysed passages, and keep those that are new."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from augment.base.arrays import batch_bounds, expand, offsets_of
from augment.ops.changes import Changes, find_changes
from augment.ops.draws import Draws, below, derive
from augment.ops.eda import AS_IN_PAPER, IN_OTHER_LANGUAGES
from augment.ops.guards import Guards
from augment.ops.natural import Sites
from augment.options import EDA_OPERATIONS, OPERATIONS, AugmentOptions
from augment.text.analysis import Analysis
from augment.text.edits import Edits, Passages, apply_edits


class Round(NamedTuple):
    """One go at the copies that are still missing.

    margin: the words left alone on each side of an answer.
    tries: the drafts for each copy.
    share: how many of the possible changes of English text a draft considers.
    sites: the places to change that an operation needs, to be drawn for the first copies of English text.
    rules_for_prose_only: English with no capital and no full stop, such as a list of keywords, is edited
        like another language. It has no grammar to spoil, and the rules find little in it.
    """

    margin: int
    tries: int
    share: float = 1.0
    sites: int = 1
    rules_for_prose_only: bool = False


MARGIN = 3
# A change by rule leaves the sentence sound, so it may come this close to an answer.
_MARGIN_OF_RULES = 1
# A one-sentence passage has too few words outside the full margin, so the last rounds narrow it.
_DEFAULT_ROUNDS = (
    Round(MARGIN, 1),
    Round(MARGIN, 1, share=0.85, sites=2),
    Round(MARGIN, 1, share=0.7, sites=3),
    Round(MARGIN, 2, share=0.7, sites=3),
    Round(1, 3, share=0.6),
    Round(0, 4, share=0.6),
    Round(0, 6, share=0.6, rules_for_prose_only=True),
)
# With this many places to change, an operation seldom repeats itself.
_PLENTY_OF_SITES = 4
# An operation that can change less than this share of a passage's words gives way to the others.
_NEAR_DUPLICATE = 0.02
_PAPER_ROUNDS = (Round(0, 1), Round(0, 6), Round(0, 12))
# Drawing takes memory for each word of each draft, so a round is drafted in parts.
WORDS_AT_ONCE = 400_000


@dataclass(frozen=True)
class Drafts:
    """What one operation made in part of a round."""

    op: str
    edits: Edits
    passages: Passages
    words_changed: np.ndarray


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
        self._sites_by_margin: dict[int, dict[str, Sites]] = {}
        self._free_by_margin: dict[int, np.ndarray] = {}
        self._had_edits = np.zeros(len(self._source), bool)

    def run(self) -> Copies:
        tally: Counter[str] = Counter()
        for number, each in enumerate(_PAPER_ROUNDS if self._is_paper else _DEFAULT_ROUNDS):
            missing = np.flatnonzero(self._batch < 0)
            if not len(missing):
                break
            work = self._word_counts[self._source[missing]] * each.tries
            for first, stop in batch_bounds(work, WORDS_AT_ONCE):
                slots = np.repeat(missing[first:stop], each.tries)
                tries = np.tile(np.arange(each.tries), stop - first)
                self._fill(slots, derive(derive(self._seeds[slots], number), tries), each)
            if not self._is_paper:
                filled = self._source[missing[self._batch[missing] >= 0]]
                usual = np.where(self._analysis.follows_rules[filled], _MARGIN_OF_RULES, MARGIN)
                tally["copies_near_answers"] += int((each.margin < usual).sum())
        made = self._batch >= 0
        tally["missing_nothing_to_change"] = int((~made & ~self._had_edits).sum())
        tally["missing_only_repeats"] = int((~made & self._had_edits).sum())
        copies = Copies(
            self._source[made], self._rank[made], self._drafts, self._batch[made], self._index[made], tally
        )
        for number, drafts in enumerate(self._drafts[: copies.batch.max(initial=-1) + 1]):
            mine = copies.batch == number
            tally[f"copies_{drafts.op}"] += int(mine.sum())
            if not self._is_paper:
                tally[f"words_{drafts.op}"] += int(self._word_counts[copies.source[mine]].sum())
                tally[f"words_changed_{drafts.op}"] += int(drafts.words_changed[copies.index[mine]].sum())
        return copies

    @cached_property
    def _word_counts(self) -> np.ndarray:
        return np.diff(self._analysis.words.first_word)

    @cached_property
    def _usable_without_rules(self) -> np.ndarray:
        """For each passage and operation, whether the passage has any synonyms that the operation needs."""
        words = self._analysis.words
        has_synonyms = words.count_by_passage(words.has_synonyms) > 0
        return np.column_stack([has_synonyms | (not OPERATIONS[op].needs_synonyms) for op in self._ops])

    @cached_property
    def _changes(self) -> dict[str, Changes]:
        analysis = self._analysis
        if not analysis.follows_rules.any():
            return {}
        guards = Guards(analysis.stream, analysis.words, analysis.kept_spans, analysis.follows_rules)
        return {op: find_changes(op, analysis.words, analysis.stream, guards) for op in self._ops}

    def _free(self, margin: int) -> np.ndarray:
        if margin not in self._free_by_margin:
            self._free_by_margin[margin] = self._analysis.words.free(margin)
        return self._free_by_margin[margin]

    def _sites(self, margin: int) -> dict[str, Sites]:
        margin = min(margin, _MARGIN_OF_RULES)
        if margin not in self._sites_by_margin:
            self._sites_by_margin[margin] = {
                op: Sites(changes, self._analysis.stream, margin) for op, changes in self._changes.items()
            }
        return self._sites_by_margin[margin]

    def _follows_rules(self, round_: Round) -> np.ndarray:
        follows_rules = self._analysis.follows_rules
        if round_.rules_for_prose_only and follows_rules.any():
            return follows_rules & self._analysis.stream.is_prose
        return follows_rules

    def _fill(self, slots: np.ndarray, seeds: np.ndarray, round_: Round) -> None:
        drawn = self._draw_operations(slots, derive(seeds, -1), round_)
        batch, index = np.zeros(len(slots), np.int64), np.zeros(len(slots), np.int64)
        for number, op in enumerate(self._ops):
            mine = np.flatnonzero(drawn == number)
            batch[mine], index[mine] = len(self._drafts), np.arange(len(mine))
            source = self._source[slots[mine]]
            edits, words_changed = self._edit(op, source, seeds[mine], round_)
            self._had_edits[slots[mine][edits.passage]] = True
            passages = apply_edits(self._analysis.passages.take(source), edits)
            self._drafts.append(Drafts(op, edits, passages, words_changed))
        self._keep_new(slots, batch, index)

    def _draw_operations(self, slots: np.ndarray, luck: np.ndarray, round_: Round) -> np.ndarray:
        """Draw evenly from the operations that have something to work with, or from all where none has."""
        source, sites = self._source[slots], self._sites(round_.margin)
        usable = self._usable_without_rules[source]
        if sites:
            follows_rules = self._follows_rules(round_)[source, None]
            usable = np.where(follows_rules, self._worth_drawing(slots, sites, round_), usable)
        usable[~usable.any(axis=1)] = True
        so_far = usable.cumsum(axis=1)
        return (so_far <= below(luck, so_far[:, -1])[:, None]).sum(axis=1)

    def _worth_drawing(self, slots: np.ndarray, sites: dict[str, Sites], round_: Round) -> np.ndarray:
        """For each slot, mark the operations whose rules promise a new copy that is no near-duplicate."""
        source = self._source[slots]
        counts = np.column_stack([sites[op].count_by_passage[source] for op in self._ops])
        # The later a copy or a try, the likelier an operation with few sites is to repeat itself.
        needed = np.minimum(round_.sites + self._rank[slots] // len(self._ops), _PLENTY_OF_SITES)
        varied = counts >= np.minimum(needed, counts.max(axis=1))[:, None]
        words = np.column_stack([sites[op].words_by_passage[source] for op in self._ops])
        ample = (
            varied & (words >= _NEAR_DUPLICATE * self._word_counts[source, None]) & (round_.margin == MARGIN)
        )
        return np.where(ample.any(axis=1, keepdims=True), ample, varied)

    def _edit(
        self, op: str, source: np.ndarray, seeds: np.ndarray, round_: Round
    ) -> tuple[Edits, np.ndarray]:
        """Return the edits for a draft of each of these passages, and how many words each draft changes."""
        follows_rules = self._follows_rules(round_)[source]
        # The small addition keeps 0.29 * 100, which is 28.999... in floating point, from losing a word.
        wanted = (self._options.alpha_of(op) * self._word_counts[source] + 1e-9).astype(np.int64).clip(min=1)
        edits, changed = Edits.none(), np.zeros(len(source), np.int64)
        if follows_rules.any():
            sites = self._sites(round_.margin)[op]
            edits, changed = sites.draw(source, seeds, wanted * follows_rules, round_.share)
        if len(others := np.flatnonzero(~follows_rules)):
            words, operation = (
                self._analysis.words,
                (AS_IN_PAPER if self._is_paper else IN_OTHER_LANGUAGES)[op],
            )
            first, stop = words.first_word[source[others]], words.first_word[source[others] + 1]
            plain = operation(
                words, self._free(round_.margin), Draws(seeds[others], first, stop, wanted[others])
            )
            plain = replace(plain, passage=others[plain.passage])
            edits = edits.merged_with(plain) if len(edits.passage) else plain
            changed += np.bincount(plain.passage, minlength=len(source))
        return edits, changed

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
