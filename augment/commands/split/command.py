"""`qa-aug split`: divide the data so that no passage, nor a copy of one, is on two sides."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Literal

import pyarrow as pa
from rich.console import Group, RenderableType

from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.base.terminal import counted, plain, quoted
from augment.corpus.schema import ORIGINAL, TEST, TRAIN, VAL
from augment.reading import Data, ReadOptions, ReadReport, Source, open_source
from augment.reading.options import DEFAULT_OPTIONS
from augment.writing import write_parts


@dataclass(frozen=True)
class Split:
    """`rows` counts each part's rows; `dropped_copies` the copies of held-out passages, which go nowhere."""

    out: str
    rows: dict[str, int]
    dropped_copies: int
    report: ReadReport

    def __rich__(self) -> RenderableType:
        lines = [
            f"Wrote {counted(rows, 'question')} to {self.out}/{part}." for part, rows in self.rows.items()
        ]
        if self.dropped_copies:
            lines.append(f"Left out {counted(self.dropped_copies, 'copied question')} of held-out passages.")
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
        groups, sizes = _find_groups(source, by)
        held_out = _hold_out(sizes, shares, seed, by)
        options = {"command": "split", "val": val, "test": test, "by": by, "seed": seed, **asdict(read)}
        tables = {part: _part_tables(source, part, groups, held_out) for part in parts}
        manifests = write_parts(tables, folder, report=source.report, options=options, overwrite=overwrite)
    rows = {part: manifest["counts"]["rows"] for part, manifest in manifests.items()}
    return Split(folder.shown, rows, source.report.questions - sum(rows.values()), source.report)


class _Groups:
    """Sets of keys that must stay together. A set is named by its least key, whatever the input's order."""

    def __init__(self) -> None:
        self._parent: dict[str, str] = {}

    def find(self, key: str) -> str:
        root = key
        while root in self._parent:
            root = self._parent[root]
        while key != root:
            self._parent[key], key = root, self._parent[key]
        return root

    def join(self, one: str, other: str) -> None:
        first, last = sorted((self.find(one), self.find(other)))
        if first != last:
            self._parent[last] = first


def _find_groups(source: Source, by: str) -> tuple[_Groups, dict[str, Counter[str]]]:
    """The groups of passages, and the number of original questions in each, by domain."""
    groups = _Groups()
    originals: Counter[tuple[str, str]] = Counter()
    has_titles = False
    for table in source.batches():
        columns = (table[name].to_pylist() for name in ("passage_id", "context", "title", "domain", "op"))
        for (passage, context, title, domain, op), rows in Counter(zip(*columns, strict=True)).items():
            # A passage that was pasted twice, with other spacing or case, is the same passage.
            groups.join(passage, "text " + _digest("".join(context.casefold().split())))
            if by == "title" and title.strip():
                has_titles = True
                groups.join(passage, f"title {title.strip().casefold()}")
            if op == ORIGINAL:
                originals[domain, passage] += rows
    if by == "title" and not has_titles:
        raise AugmentError(
            "The data has no titles. Name their column with --column title=NAME, or split by passage."
        )
    if not originals:
        raise AugmentError(
            "The data holds only copies, and held-out parts need originals. Split before generate."
        )

    sizes: dict[str, Counter[str]] = defaultdict(Counter)
    for (domain, passage), rows in originals.items():
        sizes[domain][groups.find(passage)] += rows
    return groups, sizes


def _hold_out(sizes: dict[str, Counter[str]], shares: dict[str, float], seed: int, by: str) -> dict[str, str]:
    """The part of each group that is not for training."""
    totals: Counter[str] = Counter()
    for domain_sizes in sizes.values():
        totals.update(domain_sizes)
    if len(totals) <= len(shares):
        raise AugmentError(
            f"The data has {counted(len(totals), f'distinct {by}')}, too few for {len(shares) + 1} parts. "
            + ("Split by passage, or add data." if by == "title" else "Add data.")
        )
    order = {group: _digest(f"{seed} {group}") for group in totals}

    held_out: dict[str, str] = {}
    for number, (part, share) in enumerate(shares.items()):
        # One group at least is left for each part to come, and for training.
        most = len(totals) - (len(shares) - number)
        for _, domain_sizes in sorted(sizes.items()):
            taken = sum(size for group, size in domain_sizes.items() if held_out.get(group) == part)
            wanted = share * domain_sizes.total()
            for group in sorted(domain_sizes.keys() - held_out.keys(), key=order.__getitem__):
                if taken + domain_sizes[group] / 2 <= wanted and len(held_out) < most:
                    held_out[group] = part
                    taken += domain_sizes[group]
        if part not in held_out.values():
            held_out[
                min(totals.keys() - held_out.keys(), key=lambda group: (totals[group], order[group]))
            ] = part
    return held_out


def _part_tables(source: Source, part: str, groups: _Groups, held_out: dict[str, str]) -> Iterator[pa.Table]:
    for table in source.batches():
        rows = zip(table["passage_id"].to_pylist(), table["op"].to_pylist(), strict=True)
        yield table.filter(
            [
                held_out.get(groups.find(passage), TRAIN) == part and (part == TRAIN or op == ORIGINAL)
                for passage, op in rows
            ]
        )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
