"""Cut a passage into the overlapping windows that a model reads, and place answers in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from tokenizers import Tokenizer

from trainer.errors import TrainerError

MAX_QUESTION_TOKENS = 64
NO_ANSWER = (0, 0)
_CACHED_TEXTS = 4096


@dataclass(frozen=True, eq=False)
class TokenisedPassage:
    """A passage's tokens, with the characters that each covers. A blank token covers only white space."""

    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    blank: np.ndarray

    def tokens_of(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and last token of a character span; None where the tokenizer drops all of it."""
        low = int(np.searchsorted(self.ends, start, side="right"))
        high = int(np.searchsorted(self.starts, end, side="left"))
        visible = np.flatnonzero(~self.blank[low:high])
        return (low + int(visible[0]), low + int(visible[-1])) if len(visible) else None


@dataclass(frozen=True, eq=False)
class Window:
    """The model's input: `head` (special tokens and the question), passage[first:stop], then `tail`."""

    head: np.ndarray
    passage: TokenisedPassage
    first: int
    stop: int
    tail: np.ndarray

    def __len__(self) -> int:
        return len(self.head) + self.stop - self.first + len(self.tail)

    @property
    def ids(self) -> np.ndarray:
        return np.concatenate([self.head, self.passage.ids[self.first : self.stop], self.tail])

    def passage_logits(self, logits: np.ndarray) -> np.ndarray:
        """The part of this window's logits that is the passage's. No answer starts or ends on a blank."""
        inside = logits[:, len(self.head) : len(self.head) + self.stop - self.first]
        return np.where(self.passage.blank[self.first : self.stop], -np.inf, inside)

    def labels(self, answers: Sequence[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
        """The positions here of the answers, given in passage tokens, that this window holds whole."""
        shift = len(self.head) - self.first
        return tuple((a + shift, b + shift) for a, b in answers if self.first <= a and b < self.stop) or (
            NO_ANSWER,
        )


class Windower:
    """Tokenises each passage once and cuts the windows itself.

    The tokenizers library's own overflow handling has dropped windows silently in some releases, and it
    panics on a very long question.
    """

    def __init__(self, tokenizer: Tokenizer, max_length: int, overlap: int) -> None:
        self.max_length, self.overlap = max_length, overlap
        self._tokenizer = Tokenizer.from_str(tokenizer.to_str())
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # "[SEP]" or "<pad>" in a user's text is text.
        self._tokenizer.encode_special_tokens = True
        self.passage = lru_cache(_CACHED_TEXTS)(self._tokenise)
        self._head = lru_cache(_CACHED_TEXTS)(self._make_head)

        # Any pair of texts shows where this tokenizer puts its special tokens.
        pair = self._tokenizer.encode("a", "a")
        ids = np.array(pair.ids, np.int32)
        question, passage = (np.flatnonzero([s == side for s in pair.sequence_ids]) for side in (0, 1))
        self._opening = ids[: question[0]]
        self._separator = ids[question[-1] + 1 : passage[0]]
        self._closing = ids[passage[-1] + 1 :]
        self.passage_type = pair.type_ids[passage[0]]

        room = max_length - pair.sequence_ids.count(None) - overlap
        self._question_tokens = min(MAX_QUESTION_TOKENS, room // 2)
        if self._question_tokens < 4:
            raise TrainerError(
                f"An overlap of {overlap} leaves no room in a window of {max_length} tokens. Lower --overlap."
            )

    def cut(self, question: str, context: str) -> list[Window]:
        passage, head = self.passage(context), self._head(question)
        width, count = self.width(question), len(passage.ids)
        firsts = range(0, max(count - self.overlap, 1), width - self.overlap)
        return [Window(head, passage, first, min(first + width, count), self._closing) for first in firsts]

    def centred(self, like: Window, answer: tuple[int, int]) -> Window:
        """A window around an answer that fits none of the usual ones; as wide as `like`."""
        width = like.stop - like.first
        first = max(0, (answer[0] + answer[1] + 1 - width) // 2)
        return Window(like.head, like.passage, first, min(first + width, len(like.passage.ids)), like.tail)

    def width(self, question: str) -> int:
        """How many tokens of a passage fit beside this question."""
        return self.max_length - len(self._head(question)) - len(self._closing)

    def _make_head(self, question: str) -> np.ndarray:
        asked = self._tokenizer.encode(question.strip(), add_special_tokens=False).ids[
            : self._question_tokens
        ]
        return np.concatenate([self._opening, np.array(asked, np.int32), self._separator])

    def _tokenise(self, context: str) -> TokenisedPassage:
        encoding = self._tokenizer.encode(context, add_special_tokens=False)
        offsets = encoding.offsets
        starts, ends = np.array(offsets, np.int32).reshape(-1, 2).T.copy()
        blank = np.array([not context[start:end].strip() for start, end in offsets], bool)
        return TokenisedPassage(np.array(encoding.ids, np.int32), starts, ends, blank)
