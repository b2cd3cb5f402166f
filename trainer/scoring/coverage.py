"""What a stricter threshold buys: the precision of a reader's answers against how often it gives one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trainer.scoring.intervals import Estimate
from trainer.scoring.readings import Readings
from trainer.scoring.thresholds import Cases

_COVERAGES = (0.1, 0.25, 0.5, 0.75, 1.0)


class Setting(NamedTuple):
    """At this `--no-answer`: how often a reader answers, and how often it is then right, in percent."""

    threshold: float | None
    coverage: float
    precision: Estimate
    in_use: bool

    @property
    def label(self) -> str:
        name = "never" if self.threshold is None else f"{self.threshold:.2f}"
        return f"{name} (in use)" if self.in_use else name


@dataclass(frozen=True, eq=False)
class Coverage:
    """Every choice that the readings put to their reader, and the passage that each one is counted under."""

    cases: Cases
    passages: np.ndarray
    threshold: float | None

    @classmethod
    def of(cls, readings: Readings) -> "Coverage":
        """As in the search score, a question with other passages counts twice: with its own and without."""
        searchable, passages = readings.searchable, readings.questions.index["passage"]
        rest = np.flatnonzero(~searchable)
        cases = readings.search_cases() + readings[rest].own_cases()
        return cls(cases, np.concatenate([*[passages[searchable]] * 2, passages[rest]]), readings.threshold)

    def settings(self) -> list[Setting]:
        """The threshold in use and a few others, from strict to lax. Each of them answers something."""
        levels = self.cases.levels()
        near = [min(levels, key=lambda each: abs(each.coverage - share)) for share in _COVERAGES if levels]
        thresholds = {None if level is levels[-1] else round(level.threshold, 2) for level in near}
        settings = filter(None, map(self._setting, thresholds | {self.threshold}))
        return sorted(settings, key=lambda each: np.inf if each.threshold is None else each.threshold)

    def _setting(self, threshold: float | None) -> Setting | None:
        leads = self.cases.leads
        answers = np.isfinite(leads) if threshold is None else -leads <= threshold
        if not answers.any():
            return None
        precision = Estimate.of(100.0 * self.cases.right[answers], self.passages[answers])
        return Setting(threshold, 100 * float(answers.mean()), precision, threshold == self.threshold)
