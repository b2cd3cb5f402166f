"""Train and score the models of an `adapt` run. Each piece of work is done only once."""

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from trainer.adaptation.budget import Run
from trainer.adaptation.journal import Journal
from trainer.data.holdout import Split
from trainer.data.leaks import Leaks
from trainer.data.questions import Questions
from trainer.model.hardware import Processes
from trainer.model.reader import Reader
from trainer.options import AdaptOptions, FinetuneOptions, ValidationOptions
from trainer.scoring.evaluate import answers_to
from trainer.scoring.scores import Scores
from trainer.training.run import Stage, run_stage
from trainer.training.validation import Validator

_NEVER = 10**9


class Trained(NamedTuple):
    folder: str
    # None where an interrupted call did some of the work.
    seconds: float | None
    description: str


class CandidateModel(NamedTuple):
    """A model, the settings with which it was validated, and how it did."""

    name: str
    model: str
    reader: dict[str, Any]
    validation: Scores
    # What each validation question took.
    seconds_each: float


@dataclass(frozen=True)
class Steps:
    inputs: Split
    options: AdaptOptions
    journal: Journal

    @property
    def reader_options(self) -> dict[str, Any]:
        return self.options.reader_options

    def train(
        self, name: str, model: str, questions: Questions, run: Run, seconds: float, **options: Any
    ) -> Trained:
        """Fine-tune for at most `seconds`, keeping the last step."""
        out = self.journal.path(name)
        usual = {"seed": self.options.seed, "epochs": run.epochs, "eval_every": _NEVER}
        settings = FinetuneOptions.model_validate(self.reader_options | usual | options)
        if run.questions < len(questions):
            order = np.random.default_rng(settings.seed).permutation(len(questions))
            # A copy must not take the place of a real question.
            order = order[np.argsort(~questions.index["original"][order], kind="stable")]
            questions = questions[order[: run.questions]]

        def work() -> tuple[float | None, bool]:
            began, is_resumed = time.monotonic(), out.exists()
            self.journal.say(f"Training {name}: {run}.")
            # A small validation set would choose a checkpoint by luck, so the loop gets only a token of it.
            token = self.inputs.val[:1]
            stage = Stage(
                "finetune", model, questions, token, settings, Leaks(), deadline=began + seconds, quiet=True
            )
            run_stage(stage, out, overwrite=True, progress=self.journal.shown)
            took = time.monotonic() - began
            return None if is_resumed else took, took > seconds

        took, was_late = self.journal.once(f"train {name}", work)
        return Trained(str(out), took, f"{run}{', cut short for time' if was_late else ''}")

    def validate(self, name: str, model: str, **options: Any) -> CandidateModel:
        """Score a model, tuning its no-answer threshold if the training data has unanswerable questions."""
        val = self.inputs.val

        def work() -> dict[str, Any]:
            reader = Reader(model, **self.reader_options, **options)
            settings = ValidationOptions(lang=self.options.lang)
            validator = Validator(reader, val, settings, self.inputs.train.has_unanswerable)
            processes, began = Processes(self.options.device), time.monotonic()
            scores, threshold = validator(processes)
            each = (time.monotonic() - began) / len(val)
            self.journal.say(f"Validation F1 of {name}: {scores.f1:.1f}.")
            return {
                "reader": reader.settings(threshold),
                "scores": scores.per_question.tolist(),
                "each": each,
            }

        entry = self.journal.once(f"validate {name}", work)
        return CandidateModel(
            name,
            model,
            entry["reader"],
            Scores(val, np.array(entry["scores"]), np.ones(len(val), bool)),
            entry["each"],
        )

    def test(self, candidate: CandidateModel, questions: Questions) -> Scores:
        def work() -> list[list[float]]:
            self.journal.say(f"Testing {candidate.name} on {len(questions):,} questions.")
            reader = Reader(candidate.model, **self.reader_options | candidate.reader)
            answers = (answer.text for answer in answers_to(questions, reader, self.journal.shown))
            return Scores.of(questions, answers, self.options.lang).per_question.tolist()

        return Scores(
            questions,
            np.array(self.journal.once(f"test {candidate.name}", work)),
            np.ones(len(questions), bool),
        )
