"""The way to ask a trained model a question."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from trainer.errors import TrainerError
from trainer.model.answering import Answerer, stored_options
from trainer.model.decoding import Answer
from trainer.model.hardware import choose_device
from trainer.model.pretrained import load_pretrained
from trainer.options import ReaderOptions, checked


class Reader:
    """Answers questions about passages of any length.

    >>> reader = Reader("distilbert/distilbert-base-uncased-distilled-squad")
    >>> reader.answer("When does the ferry leave?", "The ferry leaves at noon.").text
    'noon'

    `options` are the fields of `ReaderOptions`. Those not given come from the model folder.
    """

    def __init__(self, model: str | os.PathLike[str], **options: Any) -> None:
        settings = checked(ReaderOptions, options)
        pretrained = load_pretrained(model)
        if not pretrained.head_is_trained:
            raise TrainerError(
                f"The QA head of {pretrained.name!r} is untrained, so its answers would be random. "
                "Train it with `qa-train baseline`, or choose a model that was trained for QA."
            )
        self.name = pretrained.name
        self.answerer = Answerer.build(pretrained, settings, choose_device())
        self.answerer.network.freeze()
        no_answer = stored_options(self.name).no_answer if settings.no_answer is None else settings.no_answer
        self.no_answer_threshold = None if no_answer == "never" else no_answer

    def answer(self, question: str, context: str) -> Answer:
        return next(self.answer_all([(question, context)]))

    def answer_all(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Answer]:
        """Answer each (question, context) in order; much faster than one call a question."""
        return (candidate.decide(self.no_answer_threshold) for candidate in self.answerer.candidates(pairs))
