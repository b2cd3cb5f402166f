"""Ask a model questions: cut the passages into windows, read many at a time, and decode the answers."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, starmap, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack

import numpy as np
from tokenizers import Tokenizer

from trainer.data.metrics import words_of
from trainer.errors import TrainerError
from trainer.extras import RUNTIME, TORCH, require
from trainer.files import AnyPath
from trainer.keywords import AnswerKeywords
from trainer.model.calibration import Calibration
from trainer.model.decoding import Answer, Candidate, Scored, decode, separate_candidates
from trainer.model.folder import READER_FILE, read_record, refuse_unfinished
from trainer.model.onnx import OnnxNetwork, is_exported, only_answers
from trainer.model.windows import Window, Windower
from trainer.options import (
    DECODER,
    MAX_ANSWER_TOKENS,
    MAX_LENGTH,
    OVERLAP,
    AnswerOptions,
    Decoder,
    StoredOptions,
    checked,
)

# An exported model is read without torch, so the torch back end is imported only where it is used.
if TYPE_CHECKING:
    from trainer.model.network import Network
    from trainer.model.pretrained import Pretrained

# One text, or the several that a retriever found.
Passages: TypeAlias = str | Iterable[str]

# Enough windows are gathered that those of a similar length can be found and read together.
_WINDOWS_AT_ONCE = 256


class Reader:
    """Answers questions about passages of any length.

    >>> reader = Reader("distilbert/distilbert-base-uncased-distilled-squad")
    >>> reader.answer("When does the ferry leave?", ["Tickets cost four euros.", "It leaves at noon."])
    Answer(text='noon', start=13, end=17, score=..., passage=1)

    An option that is not given comes from the model folder, or else has its default. A folder that `export`
    wrote runs on ONNX Runtime, and any other model on torch. Training passes the model that it has loaded,
    which then stays trainable.
    """

    def __init__(self, model: "AnyPath | Pretrained", **options: Unpack[AnswerKeywords]) -> None:
        given = checked(AnswerOptions, options)
        self.name = os.fspath(model) if isinstance(model, str | os.PathLike) else model.name
        refuse_unfinished(Path(self.name))
        stored = stored_options(self.name)

        self.min_answer_tokens = given.min_answer_tokens
        self.max_answer_tokens = given.max_answer_tokens or stored.max_answer_tokens or MAX_ANSWER_TOKENS
        if self.min_answer_tokens > self.max_answer_tokens:
            raise TrainerError(
                f"No answer may be over {self.max_answer_tokens} tokens. Lower --min-answer-tokens."
            )
        self.decoder = given.decoder or stored.decoder or DECODER
        self.calibration = Calibration(*stored.calibration or ())
        self.no_answer = _no_answer(self.name, given, stored)

        self.back_end: Network | OnnxNetwork
        if is_exported(self.name):
            require(RUNTIME, "onnx", f"The exported model {self.name!r}")
            self.back_end = exported = OnnxNetwork(Path(self.name), given)
            self.windower = _windower(self.name, exported.tokenizer, exported.longest_window, given, stored)
        else:
            require(TORCH, "train", f"{self.name!r} is not a folder that `qa-train export` wrote, so it")
            self.windower, self.back_end = _on_torch(model, given, stored)

    @property
    def network(self) -> "Network":
        """The torch module, for training and for what else needs more than logits."""
        if isinstance(self.back_end, OnnxNetwork):
            raise only_answers(self.name)
        return self.back_end

    @property
    def no_answer_threshold(self) -> float | None:
        """None where the reader never abstains."""
        return None if self.no_answer == "never" else self.no_answer

    def answer(self, question: str, passages: Passages) -> Answer:
        """The best answer in one passage or in a list of them, or an empty one where the reader abstains."""
        return next(self.answer_all([(question, passages)]))

    def answer_all(self, pairs: Iterable[tuple[str, Passages]]) -> Iterator[Answer]:
        """Answer each (question, passages) in order; much faster than one call a question."""
        return (self.choose(candidates) for candidates in self.candidates(pairs))

    def top(self, question: str, passages: Passages, k: int = 3) -> list[Answer]:
        """Up to `k` answers that differ in their words and do not overlap, best first. It never abstains.

        >>> [(answer.text, answer.score) for answer in reader.top("When does it leave?", passages)]
        """
        if k < 1:
            raise TrainerError(f"k is the number of answers to give: 1 or more, not {k}.")
        lengths, answers = (self.min_answer_tokens, self.max_answer_tokens), []
        for number, (context, windows) in enumerate(next(self.read([(question, passages)]))):
            best = self.decode(context, windows)
            for candidate in (best, *separate_candidates(context, windows, *lengths, taken=[best])):
                answers.append(self.calibration.answer(candidate, number))
        distinct: dict[str, Answer] = {}
        for answer in sorted(answers, key=lambda answer: -answer.score):
            if answer.text:
                distinct.setdefault(" ".join(words_of(answer.text, "en")) or answer.text, answer)
        return list(distinct.values())[:k]

    def choose(self, candidates: Sequence[Candidate]) -> Answer:
        return self.calibration.choose(candidates, self.no_answer_threshold)

    def candidates(self, pairs: Iterable[tuple[str, Passages]]) -> Iterator[list[Candidate]]:
        """For each question, the best span of each of its passages."""
        return ([self.decode(*passage) for passage in passages] for passages in self.read(pairs))

    def decode(self, context: str, windows: Scored, decoder: Decoder | None = None) -> Candidate:
        return decode(
            context, windows, self.min_answer_tokens, self.max_answer_tokens, decoder or self.decoder
        )

    def read(self, pairs: Iterable[tuple[str, Passages]]) -> Iterator[list[tuple[str, Scored]]]:
        """For each question, the `logits` of each of its passages."""
        asked, counted = tee(starmap(_checked, pairs))
        read = self.logits((question, passage) for question, passages in asked for passage in passages)
        return (list(islice(read, len(passages))) for _, passages in counted)

    def logits(self, pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, Scored]]:
        """Each context, with its windows and their logits."""
        started: Iterator[tuple[str, Scored]] = iter(())
        # A GPU reads one group while the host decodes the last and tokenises the next.
        for group in self._groups(pairs):
            finished = list(started)
            started = _with_logits(group, self.back_end.logits([w for _, windows in group for w in windows]))
            yield from finished
        yield from started

    def settings(self, threshold: float | None) -> dict[str, Any]:
        """What to keep with the model, for `stored_options` to read."""
        return {
            "max_length": self.windower.max_length,
            "overlap": self.windower.overlap,
            "max_answer_tokens": self.max_answer_tokens,
            **({} if self.decoder == DECODER else {"decoder": self.decoder}),
            **({"tidy": True} if self.windower.tidies else {}),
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


def _with_logits(
    group: list[tuple[str, list[Window]]], logits: Iterator[np.ndarray]
) -> Iterator[tuple[str, Scored]]:
    return ((context, [(window, next(logits)) for window in windows]) for context, windows in group)


def stored_options(model: str) -> StoredOptions:
    path = Path(model) / READER_FILE
    return checked(StoredOptions, read_record(path), str(path))


def load_trained(model: AnyPath) -> "Pretrained":
    from trainer.model.pretrained import load_pretrained

    pretrained = load_pretrained(model)
    if not pretrained.head_is_trained:
        raise TrainerError(
            f"The QA head of {pretrained.name!r} is untrained, so its answers would be random. "
            "Train it with `qa-train baseline`, or choose a model that was trained for QA."
        )
    return pretrained


def threshold_for(target: float, precisions: Sequence[tuple[float, float]]) -> float | None:
    """The threshold that answers most often and still reached this precision, if any did."""
    return next((threshold for precision, threshold in precisions if precision >= target), None)


def _no_answer(name: str, given: AnswerOptions, stored: StoredOptions) -> Literal["never"] | float | None:
    if given.precision_target is None:
        return stored.no_answer if given.no_answer is None else given.no_answer
    if not stored.precisions:
        raise TrainerError(
            f"{name!r} has no measured precisions, which --precision-target needs. Make it with "
            "`qa-train adapt`, or choose a --no-answer threshold from the table of `qa-train stress`."
        )
    if (threshold := threshold_for(given.precision_target, stored.precisions)) is None:
        raise TrainerError(
            f"{name!r} reached a precision of {stored.precisions[-1][0]:g} at most on its held-out "
            "questions. Lower --precision-target."
        )
    return threshold


def _checked(question: str, passages: Passages) -> tuple[str, list[str]]:
    texts = [passages] if isinstance(passages, str) or not isinstance(passages, Iterable) else list(passages)
    for text in (question, *texts):
        if not isinstance(text, str):
            raise TrainerError(
                f"A question and its passages are strings, not {type(text).__name__}. Pass their text."
            )
    return question, texts


def _on_torch(
    model: "AnyPath | Pretrained", given: AnswerOptions, stored: StoredOptions
) -> tuple[Windower, "Network"]:
    from trainer.model.hardware import choose_device
    from trainer.model.network import Network

    pretrained = load_trained(model) if isinstance(model, str | os.PathLike) else model
    tokenizer = pretrained.tokenizer.backend_tokenizer
    windower = _windower(pretrained.name, tokenizer, pretrained.longest_window, given, stored)
    network = Network(pretrained.model, windower.passage_type, choose_device(given.device), given.precision)
    if pretrained is not model:
        network.freeze()
    return windower, network


def _windower(
    name: str, tokenizer: Tokenizer, limit: int, given: AnswerOptions, stored: StoredOptions
) -> Windower:
    max_length = given.max_length or stored.max_length or min(MAX_LENGTH, limit)
    if max_length > limit:
        raise TrainerError(
            f"{name!r} takes windows of at most {limit} tokens, not {max_length}. Lower --max-length."
        )
    stored_overlap = stored.overlap if max_length == stored.max_length else None
    overlap = next(n for n in (given.overlap, stored_overlap, min(OVERLAP, max_length // 3)) if n is not None)
    tidies = stored.tidy if given.tidy is None else given.tidy
    return Windower(tokenizer, max_length, overlap, bool(tidies))
