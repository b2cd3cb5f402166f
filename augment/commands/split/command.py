"""Decide each row's part, and write the parts."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
from rich.console import Group, RenderableType
from rich.jupyter import JupyterMixin

from augment.base.arrays import integers
from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.base.terminal import counted, plain, quoted
from augment.commands.split.groups import find_groups, hold_out, keys_of
from augment.commands.split.runs import Run, find_runs, find_untraceable
from augment.corpus.schema import ORIGINAL, TEST, TRAIN, VAL
from augment.reading import Data, ReadOptions, ReadReport, Source, open_source
from augment.reading.options import DEFAULT_OPTIONS
from augment.writing import write_parts

_COPY, _BORROWER, _UNTRACEABLE = "copy", "borrower", "untraceable"


@dataclass(frozen=True)
class Split(JupyterMixin):
    """`rows` counts each part's rows. Three kinds of copied row go to no part.

    Attributes:
        dropped_copies: The copies of held-out passages.
        dropped_borrowers: The copies of other passages that borrowed from a held-out one.
        dropped_untraceable: The copies that may have borrowed, and have no record that says from where.
    """

    out: str
    rows: dict[str, int]
    report: ReadReport
    dropped_copies: int
    dropped_borrowers: int
    dropped_untraceable: int

    def __rich__(self) -> RenderableType:
        lines = [
            f"Wrote {counted(rows, 'question')} to {self.out}/{part}." for part, rows in self.rows.items()
        ]
        reasons = {
            "of held-out passages.": self.dropped_copies,
            "that borrowed from held-out passages.": self.dropped_borrowers,
            "that may have borrowed from held-out passages, with no record to tell. "
            f"To make such copies again, run generate on {self.out}/{TRAIN}.": self.dropped_untraceable,
        }
        lines += [f"Left out {counted(n, 'copied question')} {why}" for why, n in reasons.items() if n]
        return Group(self.report, *map(plain, lines))


def split(
    data: Data,
    out: str | os.PathLike[str],
    *,
    val: float = 0.2,
    test: float = 0.0,
    by: Literal["passage", "title"] = "passage",
    seed: int = 0,
    overwrite: bool = False,
    read: ReadOptions = DEFAULT_OPTIONS,
) -> Split:
    """Write the corpora `out/train`, `out/val` and `out/test`. A part whose share is 0 is not written.

    `val` and `test` are shares of each domain's original questions, met as nearly as whole passages allow.

    >>> split("labelled.csv", "parts", val=0.2, test=0.2).rows
    """
    if not (val >= 0 and test >= 0 and 0 < val + test < 1):
        raise AugmentError(
            f"--val and --test are shares of the questions, such as 0.2, and together must be above 0 and "
            f"below 1. They are {val} and {test}."
        )
    if by not in ("passage", "title"):
        raise AugmentError(f"--by is passage or title, not {quoted(by)}.")
    shares = {part: share for part, share in ((TEST, test), (VAL, val)) if share}
    parts = [TRAIN, *reversed(shares)]
    folder = Location.parse(out)

    with open_source(data, read) as source:
        runs = list(find_runs(source.batches(shared_contexts=True)))
        fates = _decide(runs, shares, seed, by)
        sizes = [run.rows for run in runs]
        tables = {part: _rows_where(source, np.repeat([f == part for f in fates], sizes)) for part in parts}
        options = {"command": "split", "val": val, "test": test, "by": by, "seed": seed, **asdict(read)}
        write_parts(tables, folder, report=source.report, options=options, overwrite=overwrite)
    counts: Counter[str] = Counter()
    for fate, size in zip(fates, sizes, strict=True):
        counts[fate] += size
    dropped = (counts[reason] for reason in (_COPY, _BORROWER, _UNTRACEABLE))
    return Split(folder.shown, {part: counts[part] for part in parts}, source.report, *dropped)


def _decide(runs: list[Run], shares: dict[str, float], seed: int, by: str) -> list[str]:
    """Each run's part, or the reason why it goes nowhere."""
    groups, sizes = find_groups(runs, by)
    held_out = hold_out(sizes, shares, seed, by)
    untraceable = find_untraceable(runs)

    def fate(run: Run) -> str:
        part = held_out.get(groups.find(run.passage_id), TRAIN)
        if run.op == ORIGINAL:
            return part
        if part != TRAIN:
            return _COPY
        if run.borrowed and any(groups.find(key) in held_out for key in (*run.borrowed, *keys_of(run, by))):
            return _BORROWER
        return _UNTRACEABLE if run in untraceable else TRAIN

    return list(map(fate, runs))


def _rows_where(source: Source, wanted: np.ndarray) -> Iterator[pa.Table]:
    start = 0
    for table in source.batches():
        yield table.take(integers(np.flatnonzero(wanted[start : start + len(table)])))
        start += len(table)
