"""Put questions through a network, many windows at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from trainer.errors import TrainerError
from trainer.model.decoding import Candidate, Scored, decode
from trainer.model.folder import READER_FILE, read_record
from trainer.model.network import Network
from trainer.model.pretrained import Pretrained
from trainer.model.windows import Window, Windower
from trainer.options import Decoder, ReaderOptions, checked

DEFAULT_MAX_LENGTH = 384
DEFAULT_MAX_ANSWER_TOKENS = 30
# Enough windows that those of a similar length can be found and read together.
_WINDOWS_AT_ONCE = 256


def stored_options(model: str) -> ReaderOptions:
    path = Path(model) / READER_FILE
    return checked(ReaderOptions, read_record(path), str(path))


@dataclass
class Answerer:
    network: Network
    windower: Windower
    min_answer_tokens: int
    max_answer_tokens: int
    decoder: Decoder

    @classmethod
    def build(cls, pretrained: Pretrained, options: ReaderOptions, device: torch.device) -> "Answerer":
        """Settle each option: as given, else as stored with the model, else the default."""
        stored, limit = stored_options(pretrained.name), pretrained.longest_window
        max_length = options.max_length or stored.max_length or min(DEFAULT_MAX_LENGTH, limit)
        if max_length > limit:
            raise TrainerError(
                f"{pretrained.name!r} takes windows of at most {limit} tokens, not {max_length}. "
                "Lower --max-length."
            )
        usual_overlap = stored.overlap if max_length == stored.max_length else None
        overlap = next(
            n for n in (options.overlap, usual_overlap, min(128, max_length // 3)) if n is not None
        )
        longest = options.max_answer_tokens or stored.max_answer_tokens or DEFAULT_MAX_ANSWER_TOKENS
        if options.min_answer_tokens > longest:
            raise TrainerError(f"No answer may be over {longest} tokens. Lower --min-answer-tokens.")
        decoder = options.decoder or stored.decoder or "likeliest"
        windower = Windower(pretrained.tokenizer.backend_tokenizer, max_length, overlap)
        network = Network(pretrained.model, windower.passage_type, device, options.precision)
        return cls(network, windower, options.min_answer_tokens, longest, decoder)

    def stored(self, threshold: float | None) -> dict[str, Any]:
        """The settings to keep with the model, which `stored_options` reads."""
        return {
            "max_length": self.windower.max_length,
            "overlap": self.windower.overlap,
            "max_answer_tokens": self.max_answer_tokens,
            **({} if self.decoder == "likeliest" else {"decoder": self.decoder}),
            "no_answer": "never" if threshold is None else threshold,
        }

    def candidates(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Candidate]:
        """One candidate for each (question, context), in order."""
        for context, windows in self.logits(pairs):
            yield self.decode(context, windows)

    def decode(self, context: str, windows: Scored) -> Candidate:
        return decode(context, windows, self.min_answer_tokens, self.max_answer_tokens, self.decoder)

    def logits(self, pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, Scored]]:
        """Each context, with its windows and their logits."""
        for group in self._groups(pairs):
            logits = iter(self.network.logits([window for _, windows in group for window in windows]))
            for context, windows in group:
                yield context, [(window, next(logits)) for window in windows]

    def _groups(self, pairs: Iterable[tuple[str, str]]) -> Iterator[list[tuple[str, list[Window]]]]:
        group, size = [], 0
        for question, context in pairs:
            windows = self.windower.cut(question, context)
            group.append((context, windows))
            size += len(windows)
            if size >= _WINDOWS_AT_ONCE:
                yield group
                group, size = [], 0
        if group:
            yield group
