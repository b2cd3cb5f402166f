"""Measure a job's model, keeping the measurements so that a repeated run need not take them again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from trainer.data.loading import Data, load
from trainer.data.questions import Questions
from trainer.display import progress_bar
from trainer.experiments.jobs import Job
from trainer.files import AnyPath, replacing
from trainer.model.decoding import Answer
from trainer.model.pretrained import load_pretrained
from trainer.model.reader import Reader
from trainer.scoring.evaluate import count_met, evaluate
from trainer.scoring.predictions import write_predictions
from trainer.scoring.scores import Scores
from trainer.training.adversarial import Domains

_PLOTTED_QUESTIONS = 40


class Features(NamedTuple):
    """Each sampled question's domain, and its first token's features before and after training."""

    domains: np.ndarray
    before: np.ndarray
    after: np.ndarray


def score_model(
    job: Job, out: Path, test: Questions, decoders: Sequence[int], progress: bool
) -> dict[int, Scores]:
    """The scores for each shortest answer in `decoders`, all from one reading."""
    paths = {shortest: _measurements(job, out) / f"min_{shortest}_tokens.json" for shortest in decoders}
    if not all(path.exists() for path in paths.values()):
        hardware = {key: job.options[key] for key in ("precision", "device") if key in job.options}
        reader = Reader(job.folder(out), **hardware)
        answers: dict[int, dict[str, Answer]] = {shortest: {} for shortest in decoders}
        read = zip(test, reader.logits((q.question, q.context) for q in test), strict=True)
        with progress_bar(progress) as bar:
            for question, (context, windows) in bar.track(read, total=len(test), description="Answering"):
                for shortest in decoders:
                    reader.min_answer_tokens = shortest
                    candidate = reader.decode(context, windows)
                    answers[shortest][question.id] = reader.choose([candidate])
        for shortest, path in paths.items():
            write_predictions(path, answers[shortest])
    seen, lang = count_met(job.folder(out), test, "selection_keys"), job.options.get("lang")
    return {
        shortest: replace(evaluate(test, predictions=path, lang=lang), chose_checkpoint=seen)
        for shortest, path in paths.items()
    }


def domain_features(job: Job, out: Path, model: str | Path, source: Data, target: Data) -> Features:
    path = _measurements(job, out) / "features.npz"
    if not path.exists():
        sides = [_sample_by_domain(load(side)) for side in (source, target)]
        domains = Domains.of(sides[0], sides[1], "multi")
        before, after = (_first_tokens(name, sides[0] + sides[1]) for name in (model, job.folder(out)))
        with replacing(path) as draft:
            np.savez(draft, domains=np.array(domains.names)[domains.classes], before=before, after=after)
    with np.load(path) as arrays:
        return Features(**arrays)


def _measurements(job: Job, out: Path) -> Path:
    return out / "predictions" / job.folder(out).name


def _sample_by_domain(questions: Questions) -> Questions:
    domains = questions.index["domain"]
    return load([questions[domains == name].sample(_PLOTTED_QUESTIONS) for name in questions.domains])


@torch.no_grad()
def _first_tokens(model: AnyPath, questions: Questions) -> np.ndarray:
    reader = Reader(load_pretrained(model))
    reader.network.freeze()
    windows = (reader.windower.cut(q.question, q.context)[0] for q in questions)
    return torch.cat([reader.network([window]).first_token for window in windows]).cpu().numpy()
