"""Turn a span's evidence into one number that ranks passages, decides on abstaining and is a chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.model.decoding import ABSTENTION, Answer, Candidate

# The fit is pulled towards the usual calibration, so that a few questions cannot give a wild one.
_PULL = np.array([10.0, 1.0, 0.1])
_NEWTON_STEPS = 30
_LEAST_SLOPE = 0.01


class Calibration(NamedTuple):
    """A logistic model of whether a span is right. The defaults rank properly, and promise no more."""

    slope: float = 0.25
    # How much a span's share among its rivals counts, beside its lead over giving no answer.
    share_weight: float = 0.0
    bias: float = 0.0

    @classmethod
    def fit(cls, candidates: Sequence[Candidate], right: np.ndarray) -> "Calibration":
        features = np.array([(each.lead, each.share, 1.0) for each in candidates]).reshape(-1, 3)
        usable = np.isfinite(features[:, 0])
        features, right = features[usable], right[usable]
        slope, for_share, bias = _logistic(features, right)
        if for_share < 0:
            # A surer span must never rank lower, whatever a small sample suggests.
            slope, for_share, bias = _logistic(features * [1, 0, 1], right)
        slope = max(slope, _LEAST_SLOPE)
        return cls(slope, for_share / slope, bias)

    def strength(self, candidate: Candidate) -> float:
        """In logits. A reader abstains where this is below minus its threshold."""
        return candidate.lead + self.share_weight * candidate.share

    def answer(self, candidate: Candidate, passage: int) -> Answer:
        if not candidate.text:
            return ABSTENTION
        chance = math.exp(-np.logaddexp(0, -self.slope * self.strength(candidate) - self.bias))
        return Answer(candidate.text, candidate.start, candidate.end, chance, passage)

    def best(self, candidates: Sequence[Candidate]) -> int:
        return max(range(len(candidates)), key=lambda number: self.strength(candidates[number]))

    def choose(self, candidates: Sequence[Candidate], threshold: float | None) -> Answer:
        """The best answer among one candidate a passage, or none. With no threshold it always answers."""
        if not candidates:
            return ABSTENTION
        passage = self.best(candidates)
        if threshold is not None and -self.strength(candidates[passage]) > threshold:
            return ABSTENTION
        return self.answer(candidates[passage], passage)


def _logistic(features: np.ndarray, right: np.ndarray) -> list[float]:
    usual = np.array(Calibration())
    weights = np.zeros(3)
    for _ in range(_NEWTON_STEPS):
        chances = np.exp(-np.logaddexp(0, -features @ weights))
        gradient = features.T @ (chances - right) + _PULL * (weights - usual)
        curvature = (features.T * chances * (1 - chances)) @ features + np.diag(_PULL)
        # Half steps, since a whole one can overshoot where right and wrong are far apart.
        weights -= np.linalg.solve(curvature, gradient) / 2
    return weights.tolist()
