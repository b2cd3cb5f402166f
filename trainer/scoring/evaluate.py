"""Answer a dataset's questions, and score a model or a file of predictions on them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Unpack

import numpy as np

from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.questions import Questions
from trainer.display import progress_bar
from trainer.errors import TrainerError
from trainer.files import AnyPath, claimed_file
from trainer.keywords import AnswerKeywords
from trainer.model.decoding import Answer
from trainer.model.folder import question_keys, refuse_as_output
from trainer.options import ScoringOptions, checked
from trainer.scoring.predictions import check_suffix, read_predictions, write_predictions
from trainer.scoring.readings import Readings
from trainer.scoring.scores import Scores

if TYPE_CHECKING:
    from trainer.model.reader import Reader

Predictions: TypeAlias = AnyPath | Mapping[str, str]


def predict(
    data: Data,
    *,
    model: AnyPath,
    out: AnyPath | None = None,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    progress: bool = False,
    **options: Unpack[AnswerKeywords],
) -> dict[str, Answer]:
    """Answer every question, by id, and write the answers to `out` if it is given.

    >>> predict("questions.csv", model="reader", out="answers.csv")
    """
    loader = Loader(read, progress)
    questions = loader.questions(data)
    ids = unique_ids(questions)
    if out is not None:
        check_suffix(Path(out))
        loader.refuse_to_replace(out)
        refuse_as_output(model, out)
    with nullcontext() if out is None else claimed_file(Path(out), overwrite):
        answers = dict(zip(ids, answers_to(questions, _reader(model, options), progress), strict=True))
        if out is not None:
            write_predictions(Path(out), answers)
    return answers


def evaluate(
    data: Data,
    *,
    model: AnyPath | None = None,
    predictions: Predictions | None = None,
    lang: str | None = None,
    read: ReadOptions | None = None,
    progress: bool = False,
    **options: Unpack[AnswerKeywords],
) -> Scores:
    """Score a model, or predictions by id, on every labelled question.

    >>> evaluate("test.json", model="reader").f1
    """
    lang = checked(ScoringOptions, {"lang": lang}).lang
    if (model is None) == (predictions is None):
        raise TrainerError("Give either --model or --predictions.")
    if model is None and options:
        raise TrainerError(f"{', '.join(options)} cannot change finished predictions. Use it with --model.")
    loader = Loader(read, progress)
    questions = loader.questions(data)
    labelled = loader.labelled(questions, "scoring")
    if predictions is not None:
        return _score_predictions(predictions, questions, lang)
    assert model is not None
    return _score_reader(_reader(model, options), labelled, lang, progress)


def count_met(model: AnyPath, questions: Questions, role: str) -> int:
    """How many of the questions are among the model's "training_keys" or "selection_keys"."""
    keys = np.array(list(question_keys(Path(model), role)), np.uint64)
    return int(np.isin(questions.index["wording"], keys).sum())


def _score_reader(reader: "Reader", questions: Questions, lang: str | None, progress: bool) -> Scores:
    notes = _provenance(questions)
    if reader.no_answer is None and questions.has_unanswerable:
        reader.no_answer = 0.0
        notes.append("This model has no stored threshold, so it was scored with --no-answer 0.")
    readings = Readings.of(reader, questions, lang, progress)
    scores, search = readings.scores(), readings.search()
    if seen := count_met(reader.name, questions, "selection_keys"):
        notes.append(f"Optimistic: {seen:,} of these questions chose this model's checkpoint.")
    if learnt := count_met(reader.name, questions, "training_keys"):
        notes.append(f"Optimistic: this model was trained on at least {learnt:,} of these questions.")
    if (questions.has_unanswerable or search) and reader.no_answer_threshold is None:
        notes.append("This reader never abstains. If the model was trained to, pass --no-answer 0.")
    if not (questions.has_unanswerable or scores.answered.all()):
        forced = replace(readings, threshold=None).scores()
        notes.append(f"Made to answer, by --no-answer never, it has an F1 of {forced.f1:.2f}.")
    return replace(scores, search=search and search.to_dict(), chose_checkpoint=seen, notes=tuple(notes))


def _score_predictions(predictions: Predictions, data: Questions, lang: str | None) -> Scores:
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
    return replace(scores, notes=tuple(notes))


def _provenance(questions: Questions) -> list[str]:
    count = questions.index["model_labelled"].sum()
    return (
        [f"{count:,} of these answers are model-labelled, so a match shows only agreement."] if count else []
    )


def _reader(model: AnyPath, options: AnswerKeywords) -> "Reader":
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
