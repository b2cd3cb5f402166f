"""Train, average and score the models of an `adapt` run. Each piece of work is done only once."""

import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, get_args

from trainer.adaptation.journal import Journal
from trainer.adaptation.tuning import cases_in_use, clean_scores, tune
from trainer.data.holdout import Split
from trainer.data.leaks import Leaks
from trainer.data.questions import Questions
from trainer.model.reader import Reader
from trainer.options import AdaptOptions, Decoder, FinetuneOptions
from trainer.scoring.readings import Found, Readings
from trainer.training.average import average
from trainer.training.run import Stage, run_stage

_NEVER = 10**9


class Trained(NamedTuple):
    folder: str
    was_cut_short: bool


class CandidateModel(NamedTuple):
    """A model that `adapt` might keep, and its held-out answers under its tuned rule."""

    name: str
    model: str
    # The reader's options, apart from when it abstains.
    options: dict[str, Any]
    validation: Readings
    seconds_a_question: float

    @property
    def settings(self) -> dict[str, Any]:
        """Its reader.json."""
        threshold, calibration = self.validation.threshold, self.validation.calibration
        return self.options | {
            "no_answer": "never" if threshold is None else threshold,
            "calibration": calibration,
            "precisions": cases_in_use(self.validation).precisions(),
        }


@dataclass(frozen=True)
class Steps:
    split: Split
    options: AdaptOptions
    journal: Journal
    # All validation and test questions, even where `split` has only the sample that there is time to score.
    held_out: Questions

    def reader(self, model: str, **options: Any) -> Reader:
        return Reader(model, **self.options.running | options)

    def train(
        self, name: str, model: str, rows: Callable[[], Questions], seconds: float, **options: Any
    ) -> Trained:
        """Fine-tune on `rows`, once through and for at most `seconds`, and keep the last step."""
        out = self.journal.path(name)
        usual = {"seed": self.options.seed, "epochs": 1, "eval_every": _NEVER, "answers": "every"}
        settings = FinetuneOptions.model_validate(self.options.running | usual | options)

        def work() -> bool:
            deadline, questions = time.monotonic() + seconds, rows()
            self.journal.say(f"Training {name}, on {len(questions):,} rows.")
            # A small validation set would choose a checkpoint by luck, so the loop gets only one question.
            token = self.split.val[:1]
            stage = Stage(
                "finetune", model, questions, token, settings, Leaks(), deadline=deadline, quiet=True
            )
            run_stage(stage, out, overwrite=True, progress=self.journal.shown)
            return time.monotonic() > deadline

        return Trained(str(out), self.journal.once(f"train {name}", work))

    def average(self, name: str, models: Sequence[str]) -> str:
        out = self.journal.path(name)
        self.journal.once(
            f"average {name}",
            lambda: bool(average(models, out=out, overwrite=True, device=self.options.device)),
        )
        return str(out)

    def validate(self, name: str, model: str, by_fold: Sequence[str] = ()) -> CandidateModel:
        """Where `model` has learnt from every fold, `by_fold` are its parts that each left one out."""
        parts = [fold.val for fold in self.split.folds] if by_fold else [self.split.val]
        decoders = get_args(Decoder)

        def work() -> dict[str, Any]:
            reader, seconds = self.reader(model), 0.0
            found: dict[Decoder, list[Found]] = {way: [] for way in decoders}
            options = {key: value for key, value in reader.settings(None).items() if key != "no_answer"}
            for number, questions in enumerate(parts):
                reader = self.reader(by_fold[number], **options) if by_fold else reader
                began = time.monotonic()
                read = Readings.by_decoder(reader, questions, self.options.lang, decoders, self.journal.shown)
                seconds += time.monotonic() - began
                for way in decoders:
                    found[way] += read[way].found
            return {"options": options, "found": found, "each": seconds / len(self.split.val)}

        entry = self.journal.once(f"validate {name}", work)
        val, lang = self.split.val, self.options.lang
        stored = {way: list(map(Found.from_json, entry["found"][way])) for way in decoders}
        decoder, tuned = tune({way: Readings(val, found, lang) for way, found in stored.items()})
        searched = f", search score {search.scores.f1:.1f}" if (search := tuned.search()) else ""
        self.journal.say(f"Validated {name}: F1 {clean_scores(tuned).f1:.1f}{searched}.")
        return CandidateModel(name, model, entry["options"] | {"decoder": decoder}, tuned, entry["each"])

    def test(self, candidate: CandidateModel, questions: Questions) -> Readings:
        def work() -> list[Any]:
            self.journal.say(f"Testing {candidate.name} on {len(questions):,} questions.")
            reader = self.reader(candidate.model, **candidate.options)
            return Readings.of(reader, questions, self.options.lang, self.journal.shown).found

        found = list(map(Found.from_json, self.journal.once(f"test {candidate.name}", work)))
        return replace(candidate.validation, questions=questions, found=found)

    def discard(self, folders: Sequence[str]) -> None:
        """Free the disk of models that no later step reads."""
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
