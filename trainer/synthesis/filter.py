"""`qa-train filter`: drop the copies that an edit has made unanswerable."""

from collections.abc import Iterator
from typing import Unpack

import numpy as np

from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.questions import Question
from trainer.data.writing import Write, Written, write_questions
from trainer.files import AnyPath
from trainer.keywords import FilterKeywords
from trainer.model.folder import public_name, refuse_as_output
from trainer.model.reader import Reader
from trainer.options import FilterOptions, checked
from trainer.scoring.evaluate import answers_to, unique_ids
from trainer.scoring.scores import Scores


def filter_copies(
    data: Data,
    *,
    model: AnyPath,
    out: AnyPath,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    write: Write | None = None,
    progress: bool = False,
    **options: Unpack[FilterKeywords],
) -> Written:
    """Write `data` without the copies on which `model` scores under `min_f1`.

    A copy stays where the model fails on its original too: then the question is hard, and the copy not at
    fault.
    """
    settings = checked(FilterOptions, options)
    loader = Loader(read, progress)
    questions = loader.questions(data)
    loader.refuse_to_replace(out)
    refuse_as_output(model, out)
    unique_ids(questions)
    reader = Reader(model, **settings.reader_options)

    def judged() -> Iterator[tuple[Question, bool]]:
        index, failed = questions.index, np.zeros(len(questions), bool)
        if len(labelled := questions.labelled):
            answers = (answer.text for answer in answers_to(labelled, reader, progress))
            f1 = Scores.of(labelled, answers, settings.lang).per_question[:, 0]
            failed[index["labelled"]] = f1 < settings.min_f1
        hard = np.isin(index["source"], index["source"][failed & index["original"]])
        yield from zip(questions, (~failed | hard).tolist(), strict=True)

    recorded = {"command": "filter", "model": public_name(model), **settings.decisive}
    return write_questions(judged(), out, write, recorded, overwrite)
