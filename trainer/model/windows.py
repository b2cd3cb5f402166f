"""Cut a passage into the overlapping windows that a model reads, and place answers in them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Generic, TypeVar

import numpy as np
from tokenizers import Encoding, Tokenizer

from trainer.errors import TrainerError
from trainer.model.dictation import tidied

MAX_QUESTION_TOKENS = 64
NO_ANSWER = (0, 0)
_CACHED_TEXTS = 4096
# Enough to keep every core busy. The tokenizer's own record of a text takes far more memory than ours.
_TEXTS_AT_ONCE = 128

Tokenised = TypeVar("Tokenised")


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


class _TokenCache(Generic[Tokenised]):
    """Keeps what `convert` makes of the latest texts and their tokens."""

    def __init__(self, tokenizer: Tokenizer, convert: Callable[[str, Encoding], Tokenised]) -> None:
        self._tokenizer, self._convert = tokenizer, convert
        # A text's slot is a list that stays empty until the text has been tokenised.
        self._slot: Callable[[str], list[Tokenised]] = lru_cache(_CACHED_TEXTS)(lambda text: [])

    def __call__(self, text: str) -> Tokenised:
        if not (slot := self._slot(text)):
            slot.append(self._convert(text, self._tokenizer.encode(text, add_special_tokens=False)))
        return slot[0]

    def fill(self, texts: Iterable[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if not self._slot(text)]
        for first in range(0, len(new), _TEXTS_AT_ONCE):
            some = new[first : first + _TEXTS_AT_ONCE]
            encodings = self._tokenizer.encode_batch(some, add_special_tokens=False)
            for text, encoding in zip(some, encodings, strict=True):
                self._slot(text).append(self._convert(text, encoding))


class Windower:
    """Tokenises each passage once and cuts the windows itself.

    The tokenizers library's own overflow handling has dropped windows silently in some releases, and it
    panics on a very long question.
    """

    def __init__(self, tokenizer: Tokenizer, max_length: int, overlap: int, tidies: bool = False) -> None:
        self.max_length, self.overlap, self.tidies = max_length, overlap, tidies
        self._tokenizer = Tokenizer.from_str(tokenizer.to_str())
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # "[SEP]" or "<pad>" in a user's text is text.
        self._tokenizer.encode_special_tokens = True
        self.passage = _TokenCache(self._tokenizer, _tokenised_passage)
        self._heads = _TokenCache(self._tokenizer, self._make_head)

        # Any pair of texts shows where this tokenizer puts its special tokens.
        pair = self._tokenizer.encode("a", "a")
        ids = np.array(pair.ids, np.int32)
        question, passage = (np.flatnonzero([s == side for s in pair.sequence_ids]) for side in (0, 1))
        self._opening = ids[: question[0]]
        self._separator = ids[question[-1] + 1 : passage[0]]
        self._closing = ids[passage[-1] + 1 :]
        self.passage_type = pair.type_ids[passage[0]]
        # The post-processor also trims offsets, and cuts off a word's first letter where the space before
        # the word was added by the tokenizer. `_tokenised_passage` trims by the text itself.
        self._tokenizer.post_processor = None

        room = max_length - pair.sequence_ids.count(None) - overlap
        self._question_tokens = min(MAX_QUESTION_TOKENS, room // 2)
        if self._question_tokens < 4:
            raise TrainerError(
                f"An overlap of {overlap} leaves no room in a window of {max_length} tokens. Lower --overlap."
            )

    def prepare(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Tokenise each (question, context) on all cores, so that `cut` finds it ready."""
        self._heads.fill(self._as_read(question) for question, _ in pairs)
        self.passage.fill(context for _, context in pairs)

    def cut(self, question: str, context: str) -> list[Window]:
        passage, head = self.passage(context), self._heads(self._as_read(question))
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
        return self.max_length - len(self._heads(self._as_read(question))) - len(self._closing)

    def _as_read(self, question: str) -> str:
        return tidied(question.strip()) if self.tidies else question.strip()

    def _make_head(self, question: str, encoding: Encoding) -> np.ndarray:
        asked = np.array(encoding.ids[: self._question_tokens], np.int32)
        return np.concatenate([self._opening, asked, self._separator])


def _tokenised_passage(context: str, encoding: Encoding) -> TokenisedPassage:
    starts, ends = np.fromiter(chain.from_iterable(encoding.offsets), np.int32).reshape(-1, 2).T.copy()
    # Many tokenizers count the space before a word as part of it. Each token starts after any such space.
    visible = np.flatnonzero(~np.strings.isspace(np.frombuffer((context + ".").encode("utf-32-le"), "<U1")))
    starts = np.minimum(visible[visible.searchsorted(starts)], ends).astype(np.int32)
    return TokenisedPassage(np.array(encoding.ids, np.int32), starts, ends, blank=starts == ends)
