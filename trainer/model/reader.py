"""Ask a model questions: cut the passages into windows, read many at a time, and decode the answers."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Unpack

from trainer.errors import TrainerError
from trainer.files import AnyPath
from trainer.keywords import ReaderKeywords
from trainer.model.decoding import Answer, Candidate, Scored, decode
from trainer.model.folder import READER_FILE, read_record
from trainer.model.hardware import choose_device
from trainer.model.network import Network
from trainer.model.pretrained import Pretrained, load_pretrained
from trainer.model.windows import Window, Windower
from trainer.options import DECODER, MAX_ANSWER_TOKENS, MAX_LENGTH, OVERLAP, ReaderOptions, checked

# Enough windows are gathered that those of a similar length can be found and read together.
_WINDOWS_AT_ONCE = 256


class Reader:
    """Answers questions about passages of any length.

    >>> reader = Reader("distilbert/distilbert-base-uncased-distilled-squad")
    >>> reader.answer("When does the ferry leave?", "The ferry leaves at noon.").text
    'noon'

    An option that is not given comes from the model folder, or else has its default. Training passes the
    model that it has loaded, which then stays trainable.
    """

    def __init__(self, model: AnyPath | Pretrained, **options: Unpack[ReaderKeywords]) -> None:
        given = checked(ReaderOptions, options)
        pretrained = model if isinstance(model, Pretrained) else load_trained(model)
        self.name = pretrained.name
        stored = stored_options(self.name)

        self.min_answer_tokens = given.min_answer_tokens
        self.max_answer_tokens = given.max_answer_tokens or stored.max_answer_tokens or MAX_ANSWER_TOKENS
        if self.min_answer_tokens > self.max_answer_tokens:
            raise TrainerError(
                f"No answer may be over {self.max_answer_tokens} tokens. Lower --min-answer-tokens."
            )
        self.decoder = given.decoder or stored.decoder or DECODER
        no_answer = stored.no_answer if given.no_answer is None else given.no_answer
        self.no_answer_threshold = None if no_answer == "never" else no_answer

        self.windower = _windower(pretrained, given, stored)
        device = choose_device(given.device)
        self.network = Network(pretrained.model, self.windower.passage_type, device, given.precision)
        if pretrained is not model:
            self.network.freeze()

    def answer(self, question: str, context: str) -> Answer:
        return next(self.answer_all([(question, context)]))

    def answer_all(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Answer]:
        """Answer each (question, context) in order; much faster than one call a question."""
        return (candidate.decide(self.no_answer_threshold) for candidate in self.candidates(pairs))

    def candidates(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Candidate]:
        """Each question's best span, before the choice between it and no answer."""
        return (self.decode(context, windows) for context, windows in self.logits(pairs))

    def decode(self, context: str, windows: Scored) -> Candidate:
        return decode(context, windows, self.min_answer_tokens, self.max_answer_tokens, self.decoder)

    def logits(self, pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, Scored]]:
        """Each context, with its windows and their logits."""
        for group in self._groups(pairs):
            logits = iter(self.network.logits([window for _, windows in group for window in windows]))
            for context, windows in group:
                yield context, [(window, next(logits)) for window in windows]

    def settings(self, threshold: float | None) -> dict[str, Any]:
        """What to keep with the model, for `stored_options` to read."""
        return {
            "max_length": self.windower.max_length,
            "overlap": self.windower.overlap,
            "max_answer_tokens": self.max_answer_tokens,
            **({} if self.decoder == DECODER else {"decoder": self.decoder}),
            "no_answer": "never" if threshold is None else threshold,
        }

    def _groups(self, pairs: Iterable[tuple[str, str]]) -> Iterator[list[tuple[str, list[Window]]]]:
        group, size, remaining = [], 0, iter(pairs)
        while batch := list(islice(remaining, _WINDOWS_AT_ONCE)):
            self.windower.prepare(batch)
            for question, context in batch:
                windows = self.windower.cut(question, context)
                group.append((context, windows))
                size += len(windows)
                if size >= _WINDOWS_AT_ONCE:
                    yield group
                    group, size = [], 0
        if group:
            yield group


def stored_options(model: str) -> ReaderOptions:
    path = Path(model) / READER_FILE
    return checked(ReaderOptions, read_record(path), str(path))


def load_trained(model: AnyPath) -> Pretrained:
    pretrained = load_pretrained(model)
    if not pretrained.head_is_trained:
        raise TrainerError(
            f"The QA head of {pretrained.name!r} is untrained, so its answers would be random. "
            "Train it with `qa-train baseline`, or choose a model that was trained for QA."
        )
    return pretrained


def _windower(pretrained: Pretrained, given: ReaderOptions, stored: ReaderOptions) -> Windower:
    limit = pretrained.longest_window
    max_length = given.max_length or stored.max_length or min(MAX_LENGTH, limit)
    if max_length > limit:
        raise TrainerError(
            f"{pretrained.name!r} takes windows of at most {limit} tokens, not {max_length}. "
            "Lower --max-length."
        )
    stored_overlap = stored.overlap if max_length == stored.max_length else None
    overlap = next(n for n in (given.overlap, stored_overlap, min(OVERLAP, max_length // 3)) if n is not None)
    return Windower(pretrained.tokenizer.backend_tokenizer, max_length, overlap)
