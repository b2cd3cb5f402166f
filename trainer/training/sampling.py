"""Decide which windows each training step sees. Every draw depends only on the seed and the position."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trainer.data.questions import Question, Questions
from trainer.errors import TrainerError
from trainer.model.windows import NO_ANSWER, Window, Windower
from trainer.options import AdversarialOptions, TrainOptions
from trainer.training.teacher_scores import TeacherScores

# Questions tokenised and shuffled together. A large corpus starts to train once the first block is cut.
BLOCK_QUESTIONS = 4096
# Beside an answer that a person gave.
_TEACHER_WEIGHT = 0.5


class Example(NamedTuple):
    """A window and its labels. Over a step, each of the two weights sums to 1 (or, with no labels, to 0)."""

    window: Window
    # Tokens, as (first, last), that the window should point to; none for an unlabelled question.
    labels: tuple[tuple[int, int], ...]
    domain_class: int
    qa_weight: float = 0.0
    domain_weight: float = 0.0
    teacher: TeacherScores | None = None
    teacher_weight: float = 0.0

    @property
    def target(self) -> np.ndarray:
        """For the answer's start and for its end, a probability for each token."""
        target = np.zeros((2, len(self.window)), np.float32)
        for label in self.labels:
            target[(0, 1), label] += (1 - self.teacher_weight) / len(self.labels)
        if self.teacher:
            target += self.teacher_weight * self.teacher.in_window(self.window)
        return target


class Position(NamedTuple):
    block: int = 0
    batch: int = 0


class Step(NamedTuple):
    examples: list[Example]
    following: Position
    # The share of the run that is done before and after this step.
    before: float
    after: float


@dataclass(frozen=True)
class Plan:
    """The size of a run, scaled up from its first block."""

    steps: int
    tokens: int
    answer_tokens: list[int]
    sampled_questions: int
    unusable_questions: int


class Sampler:
    def __init__(
        self,
        questions: Questions,
        classes: np.ndarray,
        windower: Windower,
        options: TrainOptions,
        epochs: int,
    ) -> None:
        """`classes` gives each question's domain as the discriminator knows it."""
        self._questions, self._classes, self._windower, self._options = questions, classes, windower, options
        self._balanced = isinstance(options, AdversarialOptions) and options.sampling == "balanced"
        pooled = isinstance(options, AdversarialOptions) and not self._balanced
        self._pool = np.flatnonzero(questions.index["labelled"] | pooled)
        self._members = {int(c): np.flatnonzero(classes == c) for c in np.unique(classes)}
        self._blocks_in_epoch = math.ceil(len(self._pool) / BLOCK_QUESTIONS)
        self._blocks = epochs * self._blocks_in_epoch

    def plan(self) -> Plan:
        rows = self._rows(0)
        steps = list(self._steps_of(0))
        answers = [self._answer_tokens(q) for q in self._questions[rows] if q.spans]
        lengths = [last - first + 1 for spans in answers for first, last in spans[:1]]
        if not steps:
            raise TrainerError("No training answer fits in a window. Raise --max-length.")
        tokens = sum(len(example.window) for step in steps for example in step.examples)
        unusable = len(answers) - len(lengths)
        return Plan(len(steps) * self._blocks, tokens * self._blocks, lengths, len(rows), unusable)

    def steps(self, start: Position) -> Iterator[Step]:
        for block in range(start.block, self._blocks):
            yield from self._steps_of(block, skip=start.batch if block == start.block else 0)

    def _rows(self, block: int) -> np.ndarray:
        epoch, part = divmod(block, self._blocks_in_epoch)
        order = self._rng(0, epoch).permutation(self._pool)
        return np.sort(np.array_split(order, self._blocks_in_epoch)[part])

    def _steps_of(self, block: int, skip: int = 0) -> Iterator[Step]:
        rows, rng = self._rows(block), self._rng(1, block)
        questions = list(self._questions[rows])
        self._windower.prepare([(question.question, question.context) for question in questions])
        examples = [
            example
            for question, domain_class in zip(questions, self._classes[rows], strict=True)
            for example in self._examples(question, int(domain_class), rng)
        ]
        # Drawn at random, never by length: batches of one length would also be of one domain.
        order = rng.permutation(len(examples))
        count = math.ceil(len(examples) / self._options.batch_size)
        for number in range(skip, count):
            drawn = order[number * len(order) // count : (number + 1) * len(order) // count]
            batch = [examples[index] for index in drawn]
            if self._balanced:
                batch += self._top_up(batch, self._rng(2, block, number))
            before, after = ((block + n / count) / self._blocks for n in (number, number + 1))
            yield Step(self._weighted(batch), Position(block, number + 1), before, after)

    def _examples(self, question: Question, domain_class: int, rng: np.random.Generator) -> list[Example]:
        """Every window that holds an answer, and a few of the others."""
        windows = self._windower.cut(question.question, question.context)
        answers = self._answer_tokens(question)
        if question.spans and not answers:
            return []
        others = [window for window in windows if window.labels(answers) == (NO_ANSWER,)]
        holding = [window for window in windows if window.labels(answers) != (NO_ANSWER,)]
        if answers and not holding:
            holding = [self._windower.centred(windows[0], answers[0])]
        if (wanted := self._options.negative_windows) != "all":
            others = [others[n] for n in rng.permutation(len(others))[: max(wanted, not holding)]]
        if not question.labelled:
            return [Example(window, (), domain_class) for window in holding + others]
        teacher = TeacherScores.of(question)
        weight = 0.0 if not teacher else 1.0 if question.is_model_labelled else _TEACHER_WEIGHT
        most = 1 if self._options.answers == "first" else None
        return [
            Example(
                window, window.labels(answers)[:most], domain_class, teacher=teacher, teacher_weight=weight
            )
            for window in holding + others
        ]

    def _answer_tokens(self, question: Question) -> list[tuple[int, int]]:
        """The answers that have tokens and fit in a window."""
        passage, width = self._windower.passage(question.context), self._windower.width(question.question)
        spans = (passage.tokens_of(start, end) for start, end in question.spans)
        return [span for span in spans if span and span[1] - span[0] < width]

    def _top_up(self, batch: list[Example], rng: np.random.Generator) -> list[Example]:
        """Show the discriminator every domain in every step, without repeating questions to the QA loss."""
        quota = max(2, self._options.batch_size // (4 * len(self._members)))
        present = Counter(example.domain_class for example in batch)
        extra = []
        for domain_class, rows in self._members.items():
            for question in self._questions[rng.choice(rows, max(0, quota - present[domain_class]))]:
                windows = self._windower.cut(question.question, question.context)
                extra.append(Example(windows[rng.integers(len(windows))], (), domain_class))
        return extra

    def _weighted(self, batch: list[Example]) -> list[Example]:
        labelled = sum(bool(example.labels) for example in batch)
        sizes = Counter(example.domain_class for example in batch)
        return [
            example._replace(
                qa_weight=1 / labelled if example.labels else 0.0,
                domain_weight=1
                / (len(sizes) * sizes[example.domain_class] if self._balanced else len(batch)),
            )
            for example in batch
        ]

    def _rng(self, purpose: int, *position: int) -> np.random.Generator:
        return np.random.default_rng([self._options.seed, purpose, *position])
