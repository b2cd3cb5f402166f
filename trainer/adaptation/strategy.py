"""The chain of ingredients that measured best. docs/adapt.md has the evidence."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from trainer.adaptation.budget import Run
from trainer.adaptation.speed import Costs
from trainer.adaptation.steps import CandidateModel, Steps
from trainer.data.loading import load
from trainer.data.questions import Questions
from trainer.data.writing import NothingToWriteError, Write
from trainer.errors import TrainerError
from trainer.model.pretrained import relative_cost
from trainer.options import BEST_READER
from trainer.scoring.compare import is_clearly_worse
from trainer.synthesis.ask import ask
from trainer.synthesis.generator import can_write
from trainer.training.average import average
from trainer.training.run import usual_epochs

NO_TEACHER = "none"
_MOST_RUNS = 3
_TEACHER_SHARE = 0.3
# The teacher needs only enough of the questions to pick up their style.
_FEWEST_TAUGHT = 128
# A run may be this much longer than its time, since its deadline only trims the end.
_OVERRUN = 1.25
# Of the time left once there is a teacher: for the new questions, and of that, for writing them.
_PRACTICE_SHARE = 0.75
_WRITING_SHARE = 0.6
_PRACTICE_RATE = 5e-5
_MOST_ASKED = 4000
# Too few to teach anything, and the generator itself takes about as long to load and fit.
_FEWEST_ASKED = 250
# A new question is written, read by the teacher and learnt, in about three times the cost of the last.
_ASKING_COST = 3


def wants_teacher(teacher: str, model: str) -> bool:
    """The default teacher is for smaller models. One that the user names is always tried."""
    if teacher == NO_TEACHER:
        return False
    try:
        return relative_cost(teacher, model) > 1 or teacher != BEST_READER
    except TrainerError as error:
        raise TrainerError(f"{error} To do without a teacher, pass --teacher {NO_TEACHER}.") from None


def generator_fits(shop: Steps) -> bool:
    sample = shop.inputs.train.originals_or_all.sample(_FEWEST_TAUGHT)
    return can_write(shop.options.generator, [question.question for question in sample])


@dataclass
class Recipe:
    """`reserve` is the seconds that must be left at the end, and `costs` are the starting model's."""

    shop: Steps
    start: str
    plain: CandidateModel
    plain_run: Run
    costs: Costs
    reserve: float
    unlabelled: pa.Table | None
    write: Write | None
    # What was done and what was left out, in words.
    steps: list[str] = field(default_factory=list)

    def make(self) -> CandidateModel:
        # With no teacher, the plain fine-tune can still label the user's text.
        teacher = self._teacher() or (None if self.unlabelled is None else self.plain)
        if teacher and (questions := self._new_questions(teacher)):
            practised = self._practise(questions)
            runs = [self._fine_tune(1, practised, self._short_run)]
            runs += self._further_runs(practised, self._short_run)
        else:
            runs = [self.plain.model, *self._further_runs(self.start, self.plain_run)]
        self.steps.append(
            f"Averaged {len(runs)} fine-tunes." if runs[1:] else "No time to average fine-tunes."
        )
        mean = self._average("the mean", runs)
        # In a field that the starting model already knows, fine-tuning loses more than it gains.
        halfway = self._average("the mean halfway back", [mean.model, self.start])
        if goes_back := halfway.validation.f1 > mean.validation.f1:
            self.steps.append("Went halfway back to the starting model's weights, which validated better.")
        self.steps.append("Answers by consensus.")
        return halfway if goes_back else mean

    def _average(self, name: str, models: list[str]) -> CandidateModel:
        out = self.shop.journal.path(name)
        average(models, out=out, overwrite=True)
        return self.shop.validate(name, str(out), decoder="consensus")

    @property
    def _left(self) -> float:
        return self.shop.journal.left - self.reserve

    @property
    def _short_run(self) -> Run:
        return self.plain_run._replace(epochs=math.ceil(self.plain_run.epochs / 2))

    def _teacher(self) -> CandidateModel | None:
        """A stronger model, fine-tuned first: untouched, it can be worse than its student."""
        shop, name, train = self.shop, self.shop.options.teacher, self.shop.inputs.train
        if not wants_teacher(name, self.start):
            return None
        if not generator_fits(shop):
            self.steps.append("Left out the teacher: the generator lacks the characters of your questions.")
            return None
        costs = self.costs.times(relative_cost(name, self.start))

        def size() -> Run | None:
            seconds = _TEACHER_SHARE * self._left - len(shop.inputs.val) * costs.validation
            run = Run.within(seconds, costs, len(train), max(2, usual_epochs(len(train)) // 2))
            is_enough = run.questions >= min(len(train), _FEWEST_TAUGHT)
            return run if is_enough and self._can_ask(1 - _TEACHER_SHARE) else None

        if not (run := shop.journal.once("size the teacher", size)):
            self.steps.append("Left out the teacher, for lack of time.")
            return None
        seconds = _OVERRUN * _TEACHER_SHARE * self._left
        trained = shop.train("the teacher", name, train, Run(*run), seconds, answers="likeliest")
        teacher = shop.validate("the teacher", trained.folder)
        if is_clearly_worse(teacher.validation, self.plain.validation):
            self.steps.append("Left out the teacher, which did clearly worse than the plain fine-tune.")
            return None
        self.steps.append(
            f"Teacher: {trained.description}, to a validation F1 of {teacher.validation.f1:.1f}."
        )
        return teacher

    def _can_ask(self, share: float) -> bool:
        return share * _PRACTICE_SHARE * self._left > _FEWEST_ASKED * _ASKING_COST * self.costs.training

    def _new_questions(self, teacher: CandidateModel) -> Questions | None:
        shop, out = self.shop, self.shop.journal.path("questions")

        def obstacle() -> str:
            """Write the questions, or say why not."""
            if not self._can_ask(1):
                return "There was too little time."
            shop.journal.say("Writing questions.")
            settings = shop.options.model_dump(include={"seed", "generator", "lang"})
            try:
                ask(
                    shop.inputs.train,
                    model=teacher.model,
                    out=out,
                    write=self.write,
                    unlabelled=self.unlabelled,
                    held_out=shop.inputs.held_out,
                    deadline=time.monotonic() + _WRITING_SHARE * _PRACTICE_SHARE * self._left,
                    overwrite=True,
                    progress=shop.journal.shown,
                    count=_MOST_ASKED,
                    # The student learns the teacher's scores, whatever answer a question was written for.
                    min_f1=0,
                    **settings | shop.reader_options | teacher.reader,
                )
            except NothingToWriteError as error:
                return str(error)
            return ""

        if reason := shop.journal.once("write questions", obstacle):
            self.steps.append(f"Left out new questions. {reason}")
            return None
        return load(out)

    def _practise(self, questions: Questions) -> str:
        seconds = self._left - min(self._left / 3, self._short_run.seconds(self.costs))
        run = Run(len(questions), 1)
        trained = self.shop.train(
            "on the new questions", self.start, questions, run, seconds, learning_rate=_PRACTICE_RATE
        )
        self.steps.append(f"Practice on model-labelled questions: {trained.description}.")
        return trained.folder

    def _further_runs(self, base: str, run: Run) -> Iterator[str]:
        """Runs that differ from the first in their seed, for as long as there is time."""
        for number in range(2, _MOST_RUNS + 1):
            if self.shop.journal.once(
                f"skip run {number}", lambda: run.seconds(self.costs) > _OVERRUN * self._left
            ):
                return
            yield self._fine_tune(number, base, run)

    def _fine_tune(self, number: int, base: str, run: Run) -> str:
        shop, seed = self.shop, (self.shop.options.seed + number) % 2**63
        trained = shop.train(
            f"run {number}", base, shop.inputs.train, run, self._left, seed=seed, answers="likeliest"
        )
        self.steps.append(f"Run {number}: {trained.description}.")
        return trained.folder
