"""Answer a dataset's questions, and score a model or a file of predictions on them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np

from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.questions import MOST_KEYS, Questions
from trainer.display import progress_bar
from trainer.errors import TrainerError
from trainer.files import AnyPath, write_text
from trainer.keywords import AnswerKeywords
from trainer.model.decoding import Answer
from trainer.model.folder import public_name, question_keys
from trainer.options import ScoringOptions, checked
from trainer.scoring.outputs import PAGE_SUFFIXES, claimed_output
from trainer.scoring.predictions import SUFFIXES, read_predictions, write_details, write_predictions
from trainer.scoring.readings import Readings
from trainer.scoring.report.page import predictions_page, readings_page
from trainer.scoring.scores import Scores

if TYPE_CHECKING:
    from trainer.model.reader import Reader

Predictions: TypeAlias = AnyPath | Mapping[str, str]

_DOMAINS_IN_TITLE = 3


def predict(
    data: Data,
    *,
    model: AnyPath,
    out: AnyPath | None = None,
    details: bool = False,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    progress: bool = False,
    **options: Unpack[AnswerKeywords],
) -> dict[str, Answer]:
    """Answer every question, by id, and write the answers to `out` if it is given.

    With `details`, `out` is a CSV for people to read: it has each question, score and label too.

    >>> predict("questions.csv", model="reader", out="answers.csv")
    """
    if details and Path(out or "").suffix.lower() != ".csv":
        raise TrainerError("--details writes a CSV file. Give --out a name that ends in .csv.")
    loader = Loader(read, progress)
    questions = loader.questions(data)
    ids = unique_ids(questions)
    with claimed_output(out, SUFFIXES, loader, model, overwrite) as path:
        answers = dict(zip(ids, answers_to(questions, load_reader(model, options), progress), strict=True))
        if path and details:
            write_details(path, questions, answers)
        elif path:
            write_predictions(path, answers)
    return answers


def evaluate(
    data: Data,
    *,
    model: AnyPath | None = None,
    predictions: Predictions | None = None,
    lang: str | None = None,
    report: AnyPath | None = None,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    progress: bool = False,
    **options: Unpack[AnswerKeywords],
) -> Scores:
    """Score a model, or predictions by id, on every labelled question.

    `report` names an HTML page to write, which shows where the answers go wrong.

    >>> evaluate("test.json", model="reader", report="errors.html").f1
    """
    lang = checked(ScoringOptions, {"lang": lang}).lang
    if (model is None) == (predictions is None):
        raise TrainerError("Give either --model or --predictions.")
    if model is None and options:
        raise TrainerError(f"{', '.join(options)} cannot change finished predictions. Use it with --model.")
    loader = Loader(read, progress)
    questions = loader.questions(data)
    labelled = loader.labelled(questions, "scoring")
    if isinstance(predictions, str | PathLike):
        loader.files.append(Path(predictions).resolve())
    with claimed_output(report, PAGE_SUFFIXES, loader, model, overwrite) as page:
        if predictions is not None:
            return _score_predictions(predictions, questions, lang, page)
        assert model is not None
        return _score_reader(load_reader(model, options), labelled, lang, page, progress)


def count_met(model: AnyPath, questions: Questions, role: str) -> int:
    """How many of the questions are among the model's "training_keys" or "selection_keys"."""
    return int(_among(questions, question_keys(Path(model), role)).sum())


def held_out_from(model: AnyPath, questions: Questions) -> np.ndarray | None:
    """Mark the questions that the model was not trained on. None for a model that keeps no record."""
    keys = question_keys(Path(model), "training_keys")
    met = _among(questions, keys)
    # Of a large training set only a sample is recorded, so one question in it casts doubt on all the rest.
    if len(keys) >= MOST_KEYS and met.any():
        met[:] = True
    return ~met if keys else None


def caveats(model: AnyPath, questions: Questions) -> list[str]:
    """The reasons why a score on these questions may flatter the model."""
    notes = _provenance(questions)
    if seen := count_met(model, questions, "selection_keys"):
        notes.append(f"Optimistic: {seen:,} of these questions chose this model's checkpoint.")
    if learnt := count_met(model, questions, "training_keys"):
        notes.append(f"Optimistic: this model was trained on at least {learnt:,} of these questions.")
    return notes


def let_abstain(reader: "Reader") -> list[str]:
    """Give a reader that has no threshold the model's own judgement, 0. Returns what to tell the user."""
    if reader.no_answer == "never":
        return ["This reader never abstains. If the model was trained to, pass --no-answer 0."]
    if reader.no_answer is None:
        reader.no_answer = 0.0
        return ["This model has no stored threshold, so it was scored with --no-answer 0."]
    return []


def page_title(subject: AnyPath, questions: Questions) -> str:
    domains = list(questions.domains)
    data = ", ".join(domains) if len(domains) <= _DOMAINS_IN_TITLE else f"{len(domains)} domains"
    return f"{public_name(subject)} on {data}"


def _among(questions: Questions, keys: set[int]) -> np.ndarray:
    return np.isin(questions.index["wording"], np.array(list(keys), np.uint64))


def _score_reader(
    reader: "Reader", questions: Questions, lang: str | None, page: Path | None, progress: bool
) -> Scores:
    notes = caveats(reader.name, questions)
    if questions.has_unanswerable or any(len(question.passages) > 1 for question in questions):
        notes += let_abstain(reader)
    readings = Readings.of(reader, questions, lang, progress)
    scores, search = readings.scores(), readings.search()
    if not (questions.has_unanswerable or scores.answered.all()):
        forced = replace(readings, threshold=None).scores()
        notes.append(f"Made to answer, by --no-answer never, it has an F1 of {forced.f1:.2f}.")
    if page:
        title, held_out = page_title(reader.name, questions), held_out_from(reader.name, questions)
        write_text(page, readings_page(readings, title, notes, held_out=held_out))
    seen = count_met(reader.name, questions, "selection_keys")
    return replace(scores, search=search and search.to_dict(), chose_checkpoint=seen, notes=tuple(notes))


def _score_predictions(
    predictions: Predictions, data: Questions, lang: str | None, page: Path | None
) -> Scores:
    questions = data.labelled
    answers = predictions if isinstance(predictions, Mapping) else read_predictions(Path(predictions))
    name = "the predictions" if isinstance(predictions, Mapping) else predictions
    ids = unique_ids(questions)
    missing = [id_ for id_ in ids if id_ not in answers]
    if len(missing) == len(ids):
        raise TrainerError(f"No id in {name} is in the data, whose first is {ids[0]!r}. Check both paths.")
    # Where files share ids, reading them together renames the later ones to ID~SUFFIX.
    unknown = answers.keys() - (question.id for question in data)
    renamed = {id_.rpartition("~")[0] for id_ in unknown if "~" in id_}
    if twice := renamed.intersection(ids):
        raise TrainerError(
            f"{name} answers several questions with the id {min(twice)!r}, so it is unclear which is this "
            "data's. Give the files that `predict` was given, in the same order; scores are shown by domain."
        )
    scores = Scores.of(questions, map(answers.get, ids), lang)
    notes = _provenance(questions)
    if missing:
        notes.append(
            f"{len(missing):,} questions are missing from {name} and count as wrong, first {missing[0]!r}."
        )
    scores = replace(scores, notes=tuple(notes))
    if page:
        title = page_title(Path(name).name, questions)
        write_text(page, predictions_page(scores, map(answers.get, ids), title))
    return scores


def _provenance(questions: Questions) -> list[str]:
    count = questions.index["model_labelled"].sum()
    return (
        [f"{count:,} of these answers are model-labelled, so a match shows only agreement."] if count else []
    )


def load_reader(model: AnyPath, options: Mapping[str, Any]) -> "Reader":
    # Imported here, so that scoring a file does not wait for torch.
    from trainer.model.reader import Reader

    return Reader(model, **options)


def answers_to(questions: Questions, reader: "Reader", progress: bool) -> Iterator[Answer]:
    with progress_bar(progress) as bar:
        answers = reader.answer_all((question.question, question.passages) for question in questions)
        yield from bar.track(answers, total=len(questions), description="Answering")


def unique_ids(questions: Questions) -> list[str]:
    ids = [question.id for question in questions]
    repeated, count = Counter(ids).most_common(1)[0]
    if count > 1:
        raise TrainerError(
            f"The id {repeated!r} names {count} questions in {', '.join(questions.domains)}, so predictions "
            "cannot tell them apart. `qa-aug convert` joins data under unique ids."
        )
    return ids
