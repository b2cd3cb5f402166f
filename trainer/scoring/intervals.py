"""Error bars, from a bootstrap over passages."""

from typing import NamedTuple

import numpy as np

RESAMPLES = 4000
_RESAMPLES_AT_ONCE = 200
# With fewer passages than this, a bootstrap's interval is far too narrow to rest a verdict on.
MIN_PASSAGES = 10


class Interval(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:+.1f} [{self.low:.1f}, {self.high:.1f}]"


class Estimate(NamedTuple):
    """A mean over some questions. Its 95% interval is None where too few passages would make it wrong."""

    mean: float
    low: float | None
    high: float | None
    questions: int

    @classmethod
    def of(cls, values: np.ndarray, passages: np.ndarray) -> "Estimate":
        if len(np.unique(passages)) < MIN_PASSAGES:
            return cls(float(values.mean()), None, None, len(values))
        (interval,) = bootstrap(values[None, :, None], passages)
        return cls(*interval, len(values))

    @property
    def bounds(self) -> str:
        return "" if self.low is None else f"[{self.low:.1f}, {self.high:.1f}]"

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} {self.bounds}".rstrip()


def bootstrap(values: np.ndarray, passages: np.ndarray) -> list[Interval]:
    """An interval for each metric in `values`, whose shape is (seeds, questions, metrics).

    Questions on one passage succeed and fail together, so whole passages are drawn. So are seeds.
    """
    _, passage_of, sizes = np.unique(passages, return_inverse=True, return_counts=True)
    seeds = len(values)
    totals = np.add.reduceat(values[:, np.argsort(passage_of)], np.cumsum(sizes) - sizes, axis=1)
    rng = np.random.default_rng(0)
    means = []
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        counts = _times_drawn(rng, len(sizes))
        seed_shares = _times_drawn(rng, seeds) / seeds
        means.append(np.einsum("rs,srm->rm", seed_shares, counts @ totals) / (counts @ sizes)[:, None])
    bounds = np.percentile(np.concatenate(means), [2.5, 97.5], axis=0)
    figures = np.stack([values.mean(axis=(0, 1)), *bounds], axis=1)
    return [Interval(*row) for row in figures.tolist()]


def _times_drawn(rng: np.random.Generator, items: int) -> np.ndarray:
    """One row a resample: how often each item comes up in as many draws as there are items."""
    return rng.multinomial(items, np.full(items, 1 / items), size=_RESAMPLES_AT_ONCE).astype(float)
