"""`qa-train label`: record a teacher's answers, for a student to learn from."""

import math
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Unpack

from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.questions import MODEL_LABELLED, Question
from trainer.data.writing import Write, Written, write_questions
from trainer.display import progress_bar
from trainer.files import AnyPath
from trainer.keywords import LabelKeywords
from trainer.model.decoding import Answer
from trainer.model.folder import public_name, refuse_as_output
from trainer.model.reader import Reader
from trainer.options import LabelOptions, checked
from trainer.scoring.evaluate import unique_ids
from trainer.training.teacher_scores import TeacherScores


def label(
    data: Data,
    *,
    model: AnyPath,
    out: AnyPath,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    write: Write | None = None,
    progress: bool = False,
    **options: Unpack[LabelKeywords],
) -> Written:
    """Write `data` with the scores of `model`, the teacher, on every row. Training on it then distils.

    Labelled rows keep their answers. The others get the teacher's, and are marked as model-labelled.
    """
    settings = checked(LabelOptions, options)
    loader = Loader(read, progress)
    questions = loader.questions(data)
    loader.refuse_to_replace(out)
    refuse_as_output(model, out)
    unique_ids(questions)
    teacher = Reader(model, **settings.reader_options)
    recorded = {"command": "label", "model": public_name(model), **settings.decisive}
    with progress_bar(progress) as bar:
        rows = bar.track(
            taught(questions, teacher, settings.temperature), len(questions), description="Labelling"
        )
        return write_questions(((row, True) for row, _ in rows), out, write, recorded, overwrite)


def taught(
    questions: Iterable[Question], teacher: Reader, temperature: float
) -> Iterator[tuple[Question, Answer]]:
    """Each question with the teacher's scores, and the teacher's answer to it."""
    asked, kept = tee(questions)
    read = teacher.logits((question.question, question.context) for question in asked)
    threshold = teacher.no_answer_threshold
    for question, (context, windows) in zip(kept, read, strict=True):
        candidate = teacher.decode(context, windows)
        answer = teacher.choose([candidate])
        # The lead is a sum over start and end, and each of the two is to bear half of it.
        lead = math.inf if threshold is None else (threshold + candidate.lead) / 2
        answerable = (1 + math.tanh(lead / temperature / 2)) / 2
        if threshold is None and question.labelled and not question.spans:
            answerable = 0  # a teacher that is made to answer knows no better than the label
        if not question.labelled:
            question = as_model_labelled(question, answer, teacher.name)
        scores = TeacherScores.from_logits(context, windows, answerable, temperature)
        yield scores.attached_to(question), answer


def as_model_labelled(question: Question, answer: Answer, model: str) -> Question:
    spans = [(answer.start, answer.end)] if answer.text else []
    marked = question.with_meta(**{MODEL_LABELLED: public_name(model)})
    return marked._replace(spans=spans, aliases=[], labelled=True, op=MODEL_LABELLED)
