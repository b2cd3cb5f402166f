"""Score the model during training, often enough to choose a checkpoint and seldom enough to stay cheap."""

import math
from dataclasses import dataclass, replace

from accelerate.utils import gather_object

from trainer.data.questions import Questions
from trainer.model.hardware import Processes
from trainer.model.reader import Reader
from trainer.model.windows import Windower
from trainer.options import TrainOptions, ValidationOptions
from trainer.scoring.readings import Found, Readings
from trainer.scoring.scores import Scores
from trainer.training.sampling import Step

# Validation may cost a quarter of what the training steps do, which is a fifth of the whole run.
_BUDGET = 0.25
# Training on a token costs about three times as much as reading it.
_TRAINING_COST = 3
_MOST_ROUNDS = 10
# A smaller sample says too little, so this many questions are scored whatever they cost.
_FEWEST_QUESTIONS = 200


@dataclass
class Validator:
    reader: Reader
    questions: Questions
    options: ValidationOptions
    may_abstain: bool

    def __call__(self, processes: Processes) -> tuple[Scores, float | None]:
        """The scores, and the no-answer threshold that gave them. Each question is read by one process."""
        self.reader.network.eval()
        mine = self.questions[processes.share_of(len(self.questions))]
        candidates = gather_object(list(self.reader.candidates((q.question, q.context) for q in mine)))
        # Left in eval mode, the rest of the run would have no dropout.
        self.reader.network.train()
        found = [Found(each, 0) for each in candidates]
        readings = Readings(self.questions, found, self.options.lang)
        threshold = self._threshold(readings)
        return replace(readings, threshold=threshold).scores(), threshold

    def _threshold(self, readings: Readings) -> float | None:
        if self.options.no_answer is not None:
            return None if self.options.no_answer == "never" else self.options.no_answer
        if not self.may_abstain:
            return None
        if not (self.questions.has_unanswerable and self.questions.index["answerable"].any()):
            # With one kind of question alone, tuning would say "always" or "never".
            return 0.0
        return readings.own_cases().best_threshold()


@dataclass
class ScheduledValidator(Validator):
    options: TrainOptions
    # One round's cost as a share of the cost of all the training steps.
    cost: float

    @classmethod
    def within_budget(
        cls, reader: Reader, questions: Questions, options: TrainOptions, may_abstain: bool, tokens: int
    ) -> "ScheduledValidator":
        """Takes a fixed sample of `questions` where a run of `tokens` cannot afford even one round."""
        cost_each = tokens_a_question(questions, reader.windower) / (tokens * _TRAINING_COST)
        affordable = max(_FEWEST_QUESTIONS, int(_BUDGET / cost_each))
        if options.eval_every is None and affordable < len(questions):
            questions = questions.sample(affordable)
        return cls(reader, questions, options, may_abstain, cost_each * len(questions))

    @property
    def scores_start(self) -> bool:
        """Whether the budget also covers the starting model."""
        return self._affordable_rounds >= 3

    def rounds(self, steps: int) -> int:
        """The rounds after the start of a run of `steps`."""
        if self.options.eval_every:
            return math.ceil(steps / self.options.eval_every)
        return min(steps, max(1, self._affordable_rounds - self.scores_start))

    def is_due(self, step: Step, number: int, steps: int) -> bool:
        if step.after == 1:
            return True
        if self.options.eval_every:
            return number % self.options.eval_every == 0
        return int(step.after * self.rounds(steps)) > int(step.before * self.rounds(steps))

    @property
    def _affordable_rounds(self) -> int:
        return min(_MOST_ROUNDS, int(_BUDGET / self.cost))


def tokens_a_question(questions: Questions, windower: Windower) -> float:
    """The mean number of tokens that a reader goes through to answer one."""
    probe = questions.sample(_FEWEST_QUESTIONS)
    return sum(len(window) for q in probe for window in windower.cut(q.question, q.context)) / len(probe)
