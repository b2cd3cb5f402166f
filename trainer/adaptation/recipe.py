"""The chain of ingredients that measured best. docs/adapt.md has the evidence."""

import time
from dataclasses import dataclass, field

import pyarrow as pa

from trainer.adaptation.sizing import Run
from trainer.adaptation.speed import Costs
from trainer.adaptation.workshop import Contender, Workshop
from trainer.asking import NothingToAskError, ask
from trainer.averaging import average
from trainer.comparison import is_clearly_worse
from trainer.corpus_output import Write
from trainer.loading import load
from trainer.models import relative_cost
from trainer.training import usual_epochs

NO_TEACHER = "none"
_MOST_RUNS = 3
_TEACHER_SHARE = 0.3
# Of the time left once there is a teacher: for the new questions, and of that, for writing them.
_PRACTICE_SHARE = 0.75
_WRITING_SHARE = 0.6
_PRACTICE_RATE = 5e-5
_MOST_ASKED = 4000
# Too few to teach anything, and the generator itself takes about as long to load and fit.
_FEWEST_ASKED = 250
# A new question is written, read by the teacher and learnt, in about three times the cost of the last.
_ASKING_COST = 3


@dataclass
class Recipe:
    """`reserve` is the seconds that must be left at the end, and `costs` are the starting model's."""

    shop: Workshop
    start: str
    plain: Contender
    plain_run: Run
    costs: Costs
    reserve: float
    unlabelled: pa.Table | None
    write: Write
    # What was done and what was left out, in words.
    steps: list[str] = field(default_factory=list)

    def make(self) -> Contender:
        base, runs = self.start, [self.plain.model]
        if (teacher := self._teacher()) and (practised := self._practise(teacher)):
            base, runs = practised, []
        runs += self._fine_tunes(base, runs)
        out = self.shop.journal.path("average")
        average(runs, out=out, overwrite=True)
        self.steps.append(
            f"Averaged {len(runs)} fine-tunes." if len(runs) > 1 else "Had time for one fine-tune."
        )
        self.steps.append("Answers by consensus.")
        return self.shop.validate("the recipe", str(out), decoder="consensus")

    @property
    def _left(self) -> float:
        return self.shop.journal.left - self.reserve

    def _teacher(self) -> Contender | None:
        """A larger model, fine-tuned first. Failing that, the plain fine-tune labels the user's text."""
        shop, name = self.shop, self.shop.options.teacher
        own = self.plain if self.unlabelled is not None else None
        if name == NO_TEACHER or (ratio := relative_cost(name, self.start)) <= 1:
            return own
        costs, train = self.costs.times(ratio), shop.inputs.train

        def size() -> list[int] | None:
            seconds = _TEACHER_SHARE * self._left - len(shop.inputs.val) * costs.validation
            run = Run.within(seconds, costs, len(train), max(2, usual_epochs(len(train)) // 2))
            return list(run) if run.questions == len(train) and self._can_ask(1 - _TEACHER_SHARE) else None

        if not (sized := shop.journal.once("size the teacher", size)):
            self.steps.append("Left out the teacher, for lack of time.")
            return own
        folder, _ = shop.train(
            "the teacher", name, train, Run(*sized), 1.5 * _TEACHER_SHARE * self._left, answers="every"
        )
        teacher = shop.validate("the teacher", folder)
        if is_clearly_worse(teacher.validation, self.plain.validation):
            self.steps.append("Left out the teacher, which did clearly worse than the plain fine-tune.")
            return own
        self.steps.append(f"Fine-tuned a teacher, to a validation F1 of {teacher.validation.f1:.1f}.")
        return teacher

    def _can_ask(self, share: float) -> bool:
        return share * _PRACTICE_SHARE * self._left > _FEWEST_ASKED * _ASKING_COST * self.costs.training

    def _practise(self, teacher: Contender) -> str | None:
        """The starting model, after it has learnt the teacher's answers to new questions."""
        shop, out = self.shop, self.shop.journal.path("questions")

        def write_questions() -> str | None:
            if not self._can_ask(1):
                return "for lack of time"
            shop.journal.say("Writing questions.")
            settings = shop.options.model_dump(include={"seed", "generator", "lang"})
            try:
                written = ask(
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
                    min_f1=0,
                    **settings | shop.reader_options | teacher.reader,
                )
            except NothingToAskError:
                return "as there is no passage to ask about"
            return None if written.kept else "as the generator wrote none"

        if reason := shop.journal.once("write questions", write_questions):
            self.steps.append(f"Left out new questions, {reason}.")
            return None
        questions = load(out)
        seconds = self._left - min(self._left / 3, self._fine_tune_run.seconds(self.costs))
        run = Run(len(questions), 1)
        self.steps.append(f"Practised on {len(questions):,} model-labelled questions.")
        return shop.train(
            "on the new questions", self.start, questions, run, seconds, learning_rate=_PRACTICE_RATE
        )[0]

    @property
    def _fine_tune_run(self) -> Run:
        return self.plain_run._replace(epochs=max(1, self.plain_run.epochs // 2))

    def _fine_tunes(self, base: str, made: list[str]) -> list[str]:
        """Runs on the user's questions that differ in their seed, for as long as there is time."""
        shop, run = self.shop, self.plain_run if made else self._fine_tune_run
        folders: list[str] = []
        for number in range(len(made) + 1, _MOST_RUNS + 1):
            fits = shop.journal.once(f"size run {number}", lambda: 0.9 * run.seconds(self.costs) < self._left)
            if number > 1 and not fits:
                break
            seed = (shop.options.seed + number) % 2**63
            folders.append(
                shop.train(
                    f"run {number}", base, shop.inputs.train, run, self._left, seed=seed, answers="every"
                )[0]
            )
        return folders
