"""Turn a span's lead into the chance that it is right, and choose one answer among several passages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.model.decoding import ABSTENTION, Answer, Candidate

# The fit is pulled towards the usual calibration, so that a few questions cannot give a wild one.
_PULL = np.array([10.0, 0.1])
_NEWTON_STEPS = 30
# A longer lead must never score lower, whatever a small sample suggests.
_LEAST_SLOPE = 0.01


class Calibration(NamedTuple):
    """A logistic model of whether a span is right. The defaults rank properly, and promise no more."""

    slope: float = 0.25
    bias: float = 0.0

    @classmethod
    def fit(cls, leads: np.ndarray, right: np.ndarray) -> "Calibration":
        usable = np.isfinite(leads)
        slope, bias = _regression(np.column_stack([leads[usable], np.ones(usable.sum())]), right[usable])
        return cls(max(slope, _LEAST_SLOPE), bias)

    def chance(self, lead: float) -> float:
        return float(logistic(self.slope * lead + self.bias))

    def answer(self, candidate: Candidate, passage: int) -> Answer:
        if not candidate.text:
            return ABSTENTION
        return Answer(candidate.text, candidate.start, candidate.end, self.chance(candidate.lead), passage)

    def choose(self, candidates: Sequence[Candidate], threshold: float | None) -> Answer:
        """The best answer among one candidate a passage, or none. With no threshold it always answers."""
        if not candidates:
            return ABSTENTION
        passage = leader(candidates)
        if threshold is not None and -candidates[passage].lead > threshold:
            return ABSTENTION
        return self.answer(candidates[passage], passage)


def leader(candidates: Sequence[Candidate]) -> int:
    """The number of the candidate with the longest lead."""
    return max(range(len(candidates)), key=lambda number: candidates[number].lead)


def logistic(logits: np.ndarray | float) -> np.ndarray:
    """In a form that does not overflow."""
    return np.exp(-np.logaddexp(0, -logits))


def _regression(features: np.ndarray, right: np.ndarray) -> list[float]:
    usual = np.array(Calibration())
    weights = np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        chances = logistic(features @ weights)
        gradient = features.T @ (chances - right) + _PULL * (weights - usual)
        curvature = (features.T * chances * (1 - chances)) @ features + np.diag(_PULL)
        # Half steps, since a whole one can overshoot where right and wrong are far apart.
        weights -= np.linalg.solve(curvature, gradient) / 2
    return weights.tolist()
