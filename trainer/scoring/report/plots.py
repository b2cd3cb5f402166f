"""The points of the two plots, in percent on both axes: precision against coverage, and reliability."""

from typing import NamedTuple

import numpy as np

from trainer.model.calibration import Calibration
from trainer.scoring.thresholds import Cases, bins_of

_MOST_POINTS = 150
# The first few answers swing the precision between 0 and 100, which shows nothing.
_FEWEST_ANSWERS = 5


class Point(NamedTuple):
    x: float
    y: float
    cases: int


def precision_curve(cases: Cases) -> list[Point]:
    points = [
        Point(100 * level.coverage, 100 * level.precision, round(level.coverage * len(cases)))
        for level in cases.levels()
    ]
    points = [point for point in points if point.cases >= _FEWEST_ANSWERS]
    return [points[n] for n in np.linspace(0, len(points) - 1, min(len(points), _MOST_POINTS), dtype=int)]


def reliability(cases: Cases, calibration: Calibration) -> list[Point]:
    """For each tenth of the range of `score`: its mean, and the share of those answers that is right."""
    chances = cases.chances(calibration)
    bins = bins_of(chances)
    return [
        Point(100 * float(chances[rows].mean()), 100 * float(cases.right[rows].mean()), int(rows.sum()))
        for rows in (bins == number for number in np.unique(bins))
    ]
