"""Weigh answering against abstaining on held-out cases: thresholds, precision, and how honest `score` is."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trainer.model.calibration import Calibration, logistic

# A precision that rests on fewer answers is mostly luck.
_FEWEST_ANSWERS = 10
_BINS = 10
# As a share of the leads' spread, which is a few logits for some models and tens for others.
_BLUR = 0.1


class Level(NamedTuple):
    """At this threshold a reader answers this share of the cases, and this share of its answers is right."""

    threshold: float
    coverage: float
    precision: float


@dataclass(frozen=True, eq=False)
class Cases:
    """For each time that a reader must choose: its best candidate's lead, and what answering would bring."""

    leads: np.ndarray
    # The F1 of answering minus that of abstaining.
    gains: np.ndarray
    right: np.ndarray

    def __len__(self) -> int:
        return len(self.leads)

    def __add__(self, other: "Cases") -> "Cases":
        pairs = (self.leads, other.leads), (self.gains, other.gains), (self.right, other.right)
        return Cases(*map(np.concatenate, pairs))

    def best_threshold(self) -> float:
        """The threshold with the highest F1."""
        return _best(*self._running(self.gains))

    def steady_threshold(self) -> float:
        """The best threshold once each lead is blurred, so that a lucky few of a hundred do not decide it."""
        thresholds, _ = self._running(self.gains)
        finite = self.leads[np.isfinite(self.leads)]
        blur = _BLUR * ((finite.size and finite.std()) or 1)
        totals = [self.gains @ logistic((self.leads + each) / blur) for each in thresholds]
        return _best(thresholds, np.array(totals))

    def levels(self) -> list[Level]:
        """From the strictest threshold that answers anything to the one that answers everything."""
        thresholds, answers = self._running(np.ones(len(self)))
        _, right = self._running(self.right)
        columns = thresholds[1:], answers[1:] / len(self), right[1:] / answers[1:]
        return list(map(Level, *(column.tolist() for column in columns)))

    def precisions(self) -> list[tuple[float, float]]:
        """Each precision that a stricter threshold newly reaches, with that threshold; lowest first."""
        reached: list[tuple[float, float]] = []
        for level in reversed(self.levels()):
            precision = int(100 * level.precision + 1e-9) / 100
            has_enough = round(level.coverage * len(self)) >= _FEWEST_ANSWERS
            if not reached or (has_enough and precision > reached[-1][0]):
                reached.append((precision, level.threshold))
        return reached

    def chances(self, calibration: Calibration) -> np.ndarray:
        return np.array(list(map(calibration.chance, self.leads)))

    def _running(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Thresholds from strict to lax, and the sum of `values` over the cases that each one answers."""
        finite = np.isfinite(self.leads)
        if not finite.any():
            return np.zeros(1), np.zeros(1)
        margins, margin_of = np.unique(-self.leads[finite], return_inverse=True)
        thresholds = np.concatenate([[margins[0] - 1], (margins[:-1] + margins[1:]) / 2, [margins[-1] + 1]])
        thresholds[np.searchsorted(margins, 0, side="right")] = 0
        return thresholds, np.concatenate([[0], np.bincount(margin_of, values[finite]).cumsum()])


def _best(thresholds: np.ndarray, totals: np.ndarray) -> float:
    """Of equal ones, the nearest to the model's own judgement, 0."""
    return float(min(thresholds[np.isclose(totals, totals.max())], key=abs))


def bins_of(chances: np.ndarray) -> np.ndarray:
    """Number each chance by which of ten equal ranges it lies in."""
    return np.minimum((chances * _BINS).astype(int), _BINS - 1)


def calibration_error(chances: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between the chance given and the share that is right, over ten equal ranges of chance."""
    return float(np.abs(np.bincount(bins_of(chances), chances - right)).sum() / max(len(chances), 1))
