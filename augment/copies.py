"""Make copies of passages: as corpus rows for `generate`, or one by one, with their edits, to look at."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa

from augment import lexicon
from augment.drafting import Copies, Drafter
from augment.draws import seed_passages
from augment.edits import Edits, Passages
from augment.options import AugmentOptions
from augment.rows import Rows
from augment.text.analysis import Analyser, Analysis
from augment.text.terms import UserTerms

__all__ = ["AugmentOptions", "Augmenter", "Copy", "Edit"]

# Raise this whenever the same inputs and options come to give other rows, or cut them into other shards,
# so that a run begun before the change is not finished after it.
REVISION = 1

Span = tuple[int, int]


@dataclass(frozen=True)
class Edit:
    """`original[start:end]` became `text`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Copy:
    """One copy of a passage. `spans` maps each answer's (start, end) in the original to its place here."""

    op: str
    context: str
    edits: tuple[Edit, ...]
    spans: dict[Span, Span]


class Augmenter:
    """Copies passages. A copy depends on the options and on its own passage and questions, and nothing else.

    >>> with open_source("train.json") as source:
    ...     rows = next(source.batches())
    >>> for copy in Augmenter(AugmentOptions(n_aug=2)).copies(rows.slice(0, 1)):
    ...     print(copy.op, copy.edits)

    `terms` stands in for the files that the options name. Copies are numbered from `first_number`, which is
    above 1 where the input already holds copies.
    """

    def __init__(
        self, options: AugmentOptions, terms: UserTerms | None = None, first_number: int = 1
    ) -> None:
        self.options = options
        self._analyser = Analyser(options, UserTerms.read(options) if terms is None else terms)
        self._first_number = first_number

    @property
    def engine(self) -> dict[str, object]:
        """The versions of whatever decides the copies, beside the inputs and the options."""
        language = self._analyser.vocabulary.language
        return {
            "revision": REVISION,
            **(language.versions if language else {"lexicon": lexicon.fingerprint()}),
        }

    def copies(self, rows: pa.Table) -> list[Copy]:
        """Return the copies that `generate` would write of the passage that these rows share."""
        grouped = Rows(rows)
        analysis, made = self._make(grouped)
        copies = []
        for source, batch, index in zip(made.source, made.batch, made.index, strict=True):
            drafts = made.drafts[batch]
            edits = _edits_of(drafts.edits, index)
            if analysis.cleaning is not None:
                edits = _compose(_edits_of(analysis.cleaning, source), edits)
            spans = zip(_spans_of(grouped.passages, source), _spans_of(drafts.passages, index), strict=True)
            copies.append(Copy(drafts.op, drafts.passages.texts[index], tuple(edits), dict(spans)))
        return copies

    def augment(self, rows: pa.Table, *, originals: bool = True) -> tuple[pa.Table, Counter[str]]:
        """Return the rows of these passages' copies, and a tally of what was made and what could not be."""
        grouped = Rows(rows)
        analysis, made = self._make(grouped)
        tally = made.tally + Counter(passages=len(grouped.passages), not_english=int(analysis.foreign.sum()))
        return grouped.with_copies(made, self._first_number, originals=originals), tally

    def _make(self, rows: Rows) -> tuple[Analysis, Copies]:
        analysis = self._analyser.analyse(rows.passages, rows.questions())
        by_family: dict[tuple[str, str], set[str]] = {}
        seen = [by_family.setdefault(family, set()) for family in rows.families()]
        for texts, original, cleaned in zip(seen, rows.passages.texts, analysis.passages.texts, strict=True):
            texts.update((original, cleaned))
        seeds = seed_passages(self.options.seed, rows.passages.texts)
        return analysis, Drafter(self.options, analysis, seeds, self._first_number, seen).run()


def _edits_of(edits: Edits, passage: int) -> list[Edit]:
    mine = slice(*np.searchsorted(edits.passage, [passage, passage + 1]))
    return list(map(Edit, edits.start[mine].tolist(), edits.end[mine].tolist(), edits.text[mine]))


def _spans_of(passages: Passages, passage: int) -> list[Span]:
    _, spans = passages.spans_of(np.array([passage]))
    return list(zip(passages.span_start[spans].tolist(), passages.span_end[spans].tolist(), strict=True))


def _compose(cleaning: list[Edit], later: list[Edit]) -> list[Edit]:
    """Express edits of the cleaned text in the original's offsets, with the cleaning that they leave.

    A cleaning edit makes one grapheme at most, so a later edit holds all of it or none.
    """
    growth = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in cleaning)]
    cleaned_ends = [edit.end + grown for edit, grown in zip(cleaning, growth[1:], strict=True)]
    composed: list[Edit] = []
    taken = 0
    for edit in later:
        before, through = bisect_right(cleaned_ends, edit.start), bisect_right(cleaned_ends, edit.end)
        composed += cleaning[taken:before]
        composed.append(Edit(edit.start - growth[before], edit.end - growth[through], edit.text))
        taken = through
    return composed + cleaning[taken:]
