"""Divide the time that the user allows."""

import math
from typing import NamedTuple

from trainer.adaptation.speed import FEWEST_SCORED, Costs
from trainer.training.run import usual_epochs

# The starting model, the plain fine-tune and the recipe's result, for which there are two candidates.
TESTED, VALIDATED = 3, 4
_VALIDATION_SHARE = 0.2
_TEST_SHARE = 0.35
# Of the time for training. The recipe gets the rest.
_PLAIN_SHARE = 0.5
_FEWEST_TRAINED = 16


def reading_seconds(seconds: float) -> tuple[float, float]:
    """Of `seconds`, what one round of validation may take, and one of testing."""
    return _VALIDATION_SHARE * seconds / VALIDATED, _TEST_SHARE * seconds / TESTED


class Run(NamedTuple):
    """The size of one fine-tune."""

    questions: int
    epochs: int

    @classmethod
    def within(cls, seconds: float, costs: Costs, questions: int, epochs: int) -> "Run":
        """As many of `epochs` as fit, or else one epoch on as many questions as fit."""
        affordable = max(0, int((seconds - costs.handling) / costs.training))
        return cls(min(questions, affordable), min(epochs, max(1, affordable // questions)))

    def __str__(self) -> str:
        return f"{self.epochs} epoch{'s' * (self.epochs > 1)} of {self.questions:,} questions"

    def seconds(self, costs: Costs) -> float:
        return costs.handling + self.questions * self.epochs * costs.training


class Sizes(NamedTuple):
    val: int
    test: int
    plain: Run

    @classmethod
    def within(cls, seconds: float, costs: Costs, train: int, val: int, test: int) -> "Sizes | None":
        """None where the time is too short for any run worth making."""
        sizes = cls(val, test, Run(0, 0))
        for_training = seconds - sizes.scoring_seconds(costs)
        plain = Run.within(_PLAIN_SHARE * for_training, costs, train, usual_epochs(train))
        return sizes._replace(plain=plain) if plain.questions >= min(train, _FEWEST_TRAINED) else None

    def scoring_seconds(self, costs: Costs) -> float:
        validating = VALIDATED * (costs.handling + self.val * costs.validation)
        return validating + TESTED * (costs.handling + self.test * costs.test)

    def closing_seconds(self, costs: Costs) -> float:
        """The scoring that is left once the starting model and the plain fine-tune are validated."""
        return self.scoring_seconds(costs) - 2 * (costs.handling + self.val * costs.validation)

    def test_within(self, seconds: float, costs: Costs) -> int:
        """The planned test, or less of it where the machine has slowed down."""
        return _sample_size(self.test, TESTED * costs.test, seconds)


def fewest_minutes(costs: Costs, train: int, val: int, test: int, usable: float, spent: float) -> int:
    def fits(seconds: float) -> bool:
        for_val, for_test = reading_seconds(seconds)
        samples = _sample_size(val, costs.validation, for_val), _sample_size(test, costs.test, for_test)
        return Sizes.within(seconds, costs, train, *samples) is not None

    minutes = math.ceil(spent / 60)
    while not fits(60 * minutes * usable - spent):
        minutes += 1
    return minutes


def _sample_size(count: int, cost: float, seconds: float) -> int:
    return count and min(count, max(FEWEST_SCORED, int(seconds / cost)))
