"""Let a stronger model teach the starting one, on questions that a generator writes for the purpose."""

import time
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from trainer.adaptation.rows import repeated
from trainer.adaptation.speed import Costs
from trainer.adaptation.steps import CandidateModel, Steps
from trainer.adaptation.tuning import clean_scores
from trainer.data.loading import load
from trainer.data.writing import NothingToWriteError, Write
from trainer.model.pretrained import relative_cost
from trainer.scoring.compare import is_clearly_worse
from trainer.synthesis.ask import ask
from trainer.synthesis.generator import can_write

# These shares of the time go to fine-tuning the teacher and to writing questions. The student has the rest.
_TEACHER_SHARE = 0.3
_WRITING_SHARE = 0.4
_STUDENT_RATE = 5e-5
_MOST_ASKED = 4000
# Fewer questions teach nothing, and the generator takes about as long to load as to write these.
_FEWEST_ASKED = 250
# Writing a question, having the teacher read it and learning it cost three times as much as the last alone.
_ASKING_COST = 3
_STYLE_SAMPLE = 128


def generator_fits(steps: Steps) -> bool:
    sample = steps.split.train.originals_or_all.sample(_STYLE_SAMPLE)
    return can_write(steps.options.generator, [question.question for question in sample])


@dataclass
class Distillation:
    """`costs` are those of the student, which is the starting model. The split has one fold."""

    steps: Steps
    teacher: str
    student: CandidateModel
    costs: Costs
    run_rows: int
    unlabelled: pa.Table | None
    write: Write | None
    # What was done or left out, in words.
    notes: list[str] = field(default_factory=list)

    def run(self, seconds: float) -> str:
        """The taught model, or the starting one where something stood in the way."""
        steps, deadline, out = self.steps, time.monotonic() + seconds, self.steps.journal.path("questions")
        if obstacle := steps.journal.once("write questions", lambda: self._write_questions(seconds)):
            self.notes.append(f"Left out the teacher. {obstacle}")
            return self.student.model
        questions, left = load(out), deadline - time.monotonic()
        self.notes.append(f"The teacher gave {len(questions):,} model-labelled questions to learn first.")
        model = self.student.model
        return steps.train("the student", model, lambda: questions, left, learning_rate=_STUDENT_RATE).folder

    def _write_questions(self, seconds: float) -> str:
        """Write them, or say why not."""
        steps, (fold,) = self.steps, self.steps.split.folds
        if not generator_fits(steps):
            return "The generator lacks the characters of your questions."
        if (1 - _TEACHER_SHARE) * seconds < _FEWEST_ASKED * _ASKING_COST * self.costs.training:
            return "There was too little time."
        teacher = self._tuned_teacher(_TEACHER_SHARE * seconds)
        if is_clearly_worse(clean_scores(teacher.validation), clean_scores(self.student.validation)):
            return "It did clearly worse than the starting model."
        steps.journal.say("Writing questions.")
        try:
            ask(
                fold.train,
                model=teacher.model,
                out=steps.journal.path("questions"),
                write=self.write,
                unlabelled=self.unlabelled,
                held_out=steps.held_out,
                deadline=time.monotonic() + _WRITING_SHARE * seconds,
                overwrite=True,
                progress=steps.journal.shown,
                count=_MOST_ASKED,
                # The student learns the teacher's scores, whatever answer a question was written for.
                min_f1=0,
                **steps.options.model_dump(include={"seed", "generator", "lang"}) | steps.options.running,
            )
        except NothingToWriteError as error:
            return str(error)
        return ""

    def _tuned_teacher(self, seconds: float) -> CandidateModel:
        """Untouched, a teacher can be worse than its student."""
        steps, (fold,) = self.steps, self.steps.split.folds
        costs = self.costs.times(relative_cost(self.teacher, self.student.model))
        for_training = max(seconds / 2, seconds - len(fold.val) * costs.validation)
        count = steps.journal.once(
            "size the teacher",
            lambda: max(1, min(self.run_rows, int(for_training / costs.training))),
        )
        rows = repeated(fold.train, count, np.random.default_rng(steps.options.seed))
        trained = steps.train("the teacher", self.teacher, lambda: rows, for_training)
        return steps.validate("the teacher", trained.folder)
