"""Score the model during training, often enough to choose a checkpoint and seldom enough to stay cheap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from accelerate.utils import gather_object

from trainer.data.questions import Questions
from trainer.model.decoding import Candidate
from trainer.model.hardware import Processes
from trainer.model.reader import Reader
from trainer.model.windows import Windower
from trainer.options import TrainOptions, ValidationOptions
from trainer.scoring.scores import Scores
from trainer.training.sampling import Step

# A quarter of the training steps' cost is a fifth of the run.
_BUDGET = 0.25
# Training on a token costs about three times as much as reading it.
_TRAINING_COST = 3
_MOST_ROUNDS = 10
# Fewer say too little, so this many are scored whatever they cost.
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
        with processes.split_between_processes(list(range(len(self.questions)))) as rows:
            mine = self.questions[np.array(rows, int)]
            candidates = gather_object(list(self.reader.candidates((q.question, q.context) for q in mine)))
        # Left in eval mode, the rest of the run would have no dropout.
        self.reader.network.train()
        threshold = self._threshold(candidates)
        answers = (candidate.decide(threshold).text for candidate in candidates)
        return Scores.of(self.questions, answers, self.options.lang), threshold

    def _threshold(self, candidates: Sequence[Candidate]) -> float | None:
        if self.options.no_answer is not None:
            return None if self.options.no_answer == "never" else self.options.no_answer
        if not self.may_abstain:
            return None
        if not (self.questions.has_unanswerable and self.questions.index["answerable"].any()):
            # With one kind of question alone, tuning would say "always" or "never".
            return 0.0
        answered = Scores.of(self.questions, (c.span.text for c in candidates), self.options.lang)
        gains = answered.per_question[:, 0] - 100 * ~self.questions.index["answerable"]
        return best_threshold(np.array([c.no_answer_margin for c in candidates]), gains)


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


def best_threshold(margins: np.ndarray, gains: np.ndarray) -> float:
    """The margin up to which answering pays. `gains` is each question's F1 answered minus abstained."""
    finite = np.isfinite(margins)
    if not finite.any():
        return 0.0
    levels, level_of = np.unique(margins[finite], return_inverse=True)
    totals = np.concatenate([[0], np.bincount(level_of, gains[finite]).cumsum()])
    thresholds = np.concatenate([[levels[0] - 1], (levels[:-1] + levels[1:]) / 2, [levels[-1] + 1]])
    # Of equally good ones, take the nearest to the model's own judgement, which is 0.
    thresholds[np.searchsorted(levels, 0, side="right")] = 0
    return float(min(thresholds[np.isclose(totals, totals.max())], key=abs))
