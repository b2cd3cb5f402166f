"""Make copies of passages: as corpus rows for `generate`, or one by one, with their edits, to look at."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import copy as shallow_copy
from functools import cached_property, partial
from itertools import accumulate, chain

import numpy as np
import pyarrow as pa

from augment import lexicon
from augment.base.memory import rare_cycle_collection
from augment.copying.batch.drafting import MARGIN, BatchDrafter
from augment.copying.batch.rows import Rows
from augment.copying.lineage import own_row
from augment.copying.pool import Pool, sample_of
from augment.copying.single.drafting import PassageDrafter, Seen
from augment.copying.single.rows import Row, questions_of, rows_of, to_table
from augment.ops.apply import Copy, apply
from augment.ops.collection import Collection
from augment.ops.draws import seed_passages
from augment.ops.edits import Replace
from augment.ops.passage import Others, Passage
from augment.options import ENGLISH, AugmentOptions
from augment.text.analysis import Analyser, Analysis
from augment.text.edits import Edits
from augment.text.terms import UserTerms

__all__ = ["AugmentOptions", "Copier", "Copy"]

# Raise this whenever the same inputs and options come to give other rows, or cut them into other shards,
# so that a run begun before the change is not finished after it.
REVISION = 4


class Copier:
    """Copies passages. A copy depends on the options, its own passage and questions, and the `pool`.

    >>> with open_source("train.json") as source:
    ...     rows = next(source.batches())
    >>> for copy in Copier(AugmentOptions(n_aug=2)).copies(rows.slice(0, 1)):
    ...     print(copy.op, copy.edits)

    `terms` stands in for the files that the options name. Copies are numbered from `first_number`, which is
    above 1 where the input already holds copies.
    """

    def __init__(
        self,
        options: AugmentOptions,
        terms: UserTerms | None = None,
        first_number: int = 1,
        pool: Pool | None = None,
    ) -> None:
        self.options = options
        self._analyser = Analyser(options, UserTerms.read(options) if terms is None else terms)
        self._first_number = first_number
        self._take_pool(pool or {})

    def again(self, *, seed: int, first_number: int, pool: Pool | None) -> "Copier":
        """A copier for other rows, which keeps what this one has learnt about words, and its tagger."""
        other = shallow_copy(self)
        other.options, other._first_number = self.options.with_seed(seed), first_number
        if (pool or {}) != self._pool:
            other._take_pool(pool or {})
        return other

    def _take_pool(self, pool: Pool) -> None:
        is_english = self.options.lang == ENGLISH
        self._pool = pool
        self._others = {
            domain: Others(
                Passage(text, name, self._analyser, (), is_english) for name, text in sample_of(lenders)
            )
            for domain, lenders in self._pool.items()
        }
        self._collections = {domain: Collection(lenders.values()) for domain, lenders in self._pool.items()}

    @property
    def engine(self) -> dict[str, object]:
        """The versions of whatever decides the copies, beside the inputs and the options."""
        language, tagger = self._analyser.vocabulary.language, self._analyser.tagger
        return {
            "revision": REVISION,
            **(language.versions if language else {"lexicon": lexicon.fingerprint()}),
            **(tagger.versions if tagger else {}),
        }

    def copies(self, rows: pa.Table) -> list[Copy]:
        """Return the copies that `generate` would write of the passage that these rows share."""
        _, made, _ = self._one_by_one(Rows(rows))
        return [copy for copies in made for copy in copies]

    @rare_cycle_collection()
    def augment(self, rows: pa.Table, *, originals: bool = True) -> tuple[pa.Table, Counter[str]]:
        """Return the rows of these passages' copies, and a tally of what was made and what could not be."""
        grouped = Rows(rows)
        if self.options.is_eda_only:
            analysis, seen, tally = self._analyse(grouped)
            eda = self._eda_drafter(grouped, analysis, seen).run()
            return grouped.with_copies(eda, self._first_number, originals=originals), eda.tally + tally
        records, made, tally = self._one_by_one(grouped)
        written = (
            rows_of(own, copies, self._pool.get(self._domain(own), {}), originals=originals)
            for own, copies in zip(records, made, strict=True)
        )
        return to_table(chain.from_iterable(written)), tally

    def _analyse(self, rows: Rows) -> tuple[Analysis, list[Seen], Counter[str]]:
        analysis = self._analyser.analyse(rows.passages, rows.questions())
        by_family: defaultdict[tuple[str, str], Seen] = defaultdict(Seen)
        seen = [by_family[family] for family in rows.families()]
        for each, original, cleaned in zip(seen, rows.passages.texts, analysis.passages.texts, strict=True):
            each.contexts.update((original, cleaned))
        return analysis, seen, Counter(passages=len(rows.passages), not_english=int(analysis.foreign.sum()))

    def _eda_drafter(
        self, rows: Rows, analysis: Analysis, seen: list[Seen], wanted: np.ndarray | None = None
    ) -> BatchDrafter:
        seeds = seed_passages(self.options.seed, rows.passages.texts)
        contexts = [each.contexts for each in seen]
        return BatchDrafter(self.options, analysis, seeds, self._first_number, contexts, wanted)

    def _one_by_one(self, rows: Rows) -> tuple[list[list[Row]], list[list[Copy]], Counter[str]]:
        """For each passage, its rows and its copies in order; and the tally."""
        analysis, seen, tally = self._analyse(rows)
        records = rows.records()
        passages = list(self._passages(records, analysis))
        # Every drafter notes its passage before any runs, so that no copy repeats a later input row.
        drafters = [
            PassageDrafter(self.options, passage, self._first_number, its_seen)
            for passage, its_seen in zip(passages, seen, strict=True)
        ]
        left_to_batch = np.zeros((len(passages), self.options.n_aug), bool)
        for source, drafter in enumerate(drafters):
            drafter.run()
            tally.update(drafter.tally)
            left_to_batch[source, drafter.left_to_batch] = True
        made = [drafter.copies for drafter in drafters]
        if not left_to_batch.any():
            return records, made, tally
        eda = self._eda_drafter(rows, analysis, seen, left_to_batch.ravel()).run()
        tally.update(eda.tally)
        places = np.column_stack([eda.source, eda.rank + self._first_number, eda.batch, eda.index])
        for source, number, batch, index in places.tolist():
            drafts = eda.drafts[batch]
            edits = _edits_of(drafts.edits, index)
            if analysis.cleaning is not None:
                edits = _compose(_edits_of(analysis.cleaning, source), edits)
            made[source].append(apply(drafts.op, number, passages[source], edits))
        return records, [sorted(copies, key=lambda copy: copy.number) for copies in made], tally

    def _passages(self, records: list[list[Row]], analysis: Analysis) -> Iterator[Passage]:
        free_words = _FreeWords(analysis)
        for number, (rows, is_foreign) in enumerate(zip(records, analysis.foreign.tolist(), strict=True)):
            yield Passage(
                rows[0]["context"],
                own_row(rows)["passage_id"],
                self._analyser,
                questions_of(rows),
                is_english=self.options.lang == ENGLISH and not is_foreign,
                find_free_words=partial(free_words.of, number),
                collection=self._collections.get(self._domain(rows)) or Collection(),
                sample=self._others.get(self._domain(rows)) or Others(),
            )

    def _domain(self, rows: list[Row]) -> str:
        """Domains past the pool's limit share the sample that has no name."""
        return rows[0]["domain"] if rows[0]["domain"] in self._pool else ""


class _FreeWords:
    """The words that no answer depends on. Few operations ask for them, so they are found on demand."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis

    def of(self, passage: int) -> Iterator[tuple[int, int]]:
        starts, ends, bounds = self._found
        own = slice(bounds[passage], bounds[passage + 1])
        return zip(starts[own].tolist(), ends[own].tolist(), strict=True)

    @cached_property
    def _found(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        words = self._analysis.words
        free = np.flatnonzero(words.free(MARGIN) & words.ordinary)
        return words.start[free], words.end[free], np.searchsorted(free, words.first_word)


def _edits_of(edits: Edits, passage: int) -> list[Replace]:
    mine = edits.of_passage(passage)
    return list(map(Replace, mine.start.tolist(), mine.end.tolist(), mine.text))


def _compose(cleaning: list[Replace], later: list[Replace]) -> list[Replace]:
    """Express edits of the cleaned text in the original's offsets, with the cleaning that they leave.

    A cleaning edit makes one grapheme at most, so a later edit holds all of it or none.
    """
    growth = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in cleaning)]
    cleaned_ends = [edit.end + grown for edit, grown in zip(cleaning, growth[1:], strict=True)]
    composed: list[Replace] = []
    taken = 0
    for edit in later:
        before, through = bisect_right(cleaned_ends, edit.start), bisect_right(cleaned_ends, edit.end)
        composed += cleaning[taken:before]
        composed.append(Replace(edit.start - growth[before], edit.end - growth[through], edit.text))
        taken = through
    return composed + cleaning[taken:]
