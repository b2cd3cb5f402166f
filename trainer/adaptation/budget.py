"""Divide the time that the user allows between scoring and two equal halves of training."""

import math
from typing import NamedTuple

from trainer.adaptation.speed import FEWEST_SCORED, Costs
from trainer.options import FinetuneOptions

# The starting model is validated once, and each of the other two at most twice.
_VALIDATED, _TESTED = 5, 3
_VALIDATION_SHARE = 0.2
_TEST_SHARE = 0.3
# A full run has its course's tokens, within these numbers of passes over the questions.
_FEWEST_PASSES, _MOST_PASSES = 2, 12
_STEP_ROWS = FinetuneOptions.model_fields["batch_size"].default
# A run's model is loaded and saved to train it, and again to average it.
_RUN_HANDLING = 2


def reading_seconds(seconds: float) -> tuple[float, float]:
    """Of `seconds`, what one round of validation may take, and one of testing."""
    return _VALIDATION_SHARE * seconds / _VALIDATED, _TEST_SHARE * seconds / _TESTED


def full_run(tokens: int, questions: int, row_tokens: float) -> int:
    """The rows of a run that has all the time that it needs."""
    return min(max(round(tokens / row_tokens), _FEWEST_PASSES * questions), _MOST_PASSES * questions)


class Sizes(NamedTuple):
    """The questions that are validated and tested, and the runs that each of the two fine-tunes averages."""

    val: int
    test: int
    runs: int
    rows: int

    def within(self, seconds: float, costs: Costs, fewest_runs: int) -> "Sizes | None":
        """As many of the runs as fit, or else shorter ones. None where those would teach nothing."""
        half = (seconds - self.scoring_seconds(costs)) / 2
        runs = min(self.runs, max(fewest_runs, int(half / self.run_seconds(costs))))
        rows = min(self.rows, int((half / runs - _RUN_HANDLING * costs.handling) / costs.training))
        return self._replace(runs=runs, rows=rows) if rows >= min(self.rows, _STEP_ROWS) else None

    def run_seconds(self, costs: Costs) -> float:
        return _RUN_HANDLING * costs.handling + self.rows * costs.training

    def validation_seconds(self, costs: Costs) -> float:
        return costs.handling + self.val * costs.validation

    def test_seconds(self, costs: Costs) -> float:
        return _TESTED * (costs.handling + self.test * costs.test)

    def scoring_seconds(self, costs: Costs) -> float:
        return _VALIDATED * self.validation_seconds(costs) + self.test_seconds(costs)

    def closing_seconds(self, costs: Costs, for_test: float) -> float:
        """What must be left after the last run: two validations, and as much test as `for_test` buys.

        A run that is late ends only with the step that it has begun, so there is time for that too.
        """
        test = self._replace(test=self.test_within(for_test, costs))
        return _STEP_ROWS * costs.training + 2 * self.validation_seconds(costs) + test.test_seconds(costs)

    def test_within(self, seconds: float, costs: Costs) -> int:
        """The planned test, or less of it where the machine has slowed down."""
        return _sample_size(self.test, _TESTED * costs.test, seconds)


def fewest_minutes(wanted: Sizes, costs: Costs, fewest_runs: int, usable: float, spent: float) -> int:
    def fits(seconds: float) -> bool:
        for_val, for_test = reading_seconds(seconds)
        val = _sample_size(wanted.val, costs.validation, for_val)
        test = _sample_size(wanted.test, costs.test, for_test)
        return wanted._replace(val=val, test=test).within(seconds, costs, fewest_runs) is not None

    minutes = math.ceil(spent / 60)
    while not fits(60 * minutes * usable - spent):
        minutes += 1
    return minutes


def _sample_size(count: int, cost: float, seconds: float) -> int:
    return count and min(count, max(FEWEST_SCORED, int(seconds / cost)))
