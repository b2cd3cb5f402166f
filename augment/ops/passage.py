"""One passage as an operation sees it. Each analysis is made on first use, and once for all its copies."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeAlias

from augment.corpus.schema import NO_ANSWER_MARKERS
from augment.ops.collection import Analysed, Collection, Result
from augment.ops.edits import Edit
from augment.text.analysis import Analyser
from augment.text.entities import Entity, find_entities
from augment.text.sentences import content_stems, split_sentences
from augment.text.spans import Ranges, Span

_EVERYTHING = "*"
# This takes half the time of `Span._make`, and a passage has many words.
_span_of_pair = partial(tuple.__new__, Span)


@dataclass(frozen=True)
class Question:
    """With no `answers`, it is unanswerable if it is `labelled`, and otherwise nobody has looked."""

    text: str
    answers: tuple[Span, ...] = ()
    aliases: tuple[str, ...] = ()
    labelled: bool = True


class Others(Analysed):
    """A sample of the input's passages, without their questions. Long ones are cut short.

    It notes which of them are read, so that a copy can record what it may have borrowed from.
    """

    def __init__(self, passages: Iterable["Passage"] = ()) -> None:
        self._read: set[str] = set()
        self.was_asked_for = False
        self.passages: Sequence[Passage] = tuple(_Watched(passage, self._read) for passage in passages)

    def once(self, analyse: Callable[[Any], Result]) -> Result:
        # A kept result may hold text of any passage, though using it again reads none.
        self._read.add(_EVERYTHING)
        return super().once(analyse)

    def watch(self) -> None:
        self._read.clear()
        self.was_asked_for = False

    def read_since_watch(self) -> set[str]:
        """A function that asked for the sample and read none of it may remember it all from before."""
        if _EVERYTHING in self._read or (self.was_asked_for and not self._read):
            return {passage.id for passage in self.passages}
        return set(self._read)


@dataclass(frozen=True, eq=False)
class Passage(Analysed):
    """A passage and its questions. Nothing in it can be changed: an operation returns edits.

    id: the corpus's `passage_id`, which a passage shares with its copies.
    alpha: what --alpha gives for the operation that is running.
    collection: the domain's passages with their questions, for the built-in operations.
    """

    text: str
    id: str
    analyser: Analyser = field(repr=False)
    questions: Sequence[Question] = ()
    is_english: bool = True
    alpha: float = 0.1
    find_free_words: Callable[[], Iterable[tuple[int, int]]] = field(default=tuple, repr=False)
    collection: Collection = field(default_factory=Collection, repr=False)
    sample: Others = field(default_factory=Others, repr=False)

    def __getitem__(self, span: tuple[int, int] | Entity) -> str:
        return self.text[span[0] : span[1]]

    @property
    def others(self) -> Others:
        """Passages of the same domain, this one perhaps among them."""
        self.sample.was_asked_for = True
        return self.sample

    def is_free(self, start: int, end: int) -> bool:
        """Whether an edit of this range keeps clear of the answers and of the terms in --protect."""
        return not self._held.overlap(start, end)

    @cached_property
    def answers(self) -> Sequence[Span]:
        return tuple(sorted({answer for question in self.questions for answer in question.answers}))

    @cached_property
    def free_words(self) -> Sequence[Span]:
        """The words that the EDA operations may change, which no answer depends on."""
        return tuple(map(_span_of_pair, self.find_free_words()))

    @cached_property
    def stems(self) -> frozenset[str]:
        return self.collection.stems_of(self.text)

    @cached_property
    def sentence_stems(self) -> Sequence[frozenset[str]]:
        return tuple([content_stems(self.text[start:end]) for start, end in self.sentences])

    @cached_property
    def protected(self) -> Ranges:
        return self.analyser.protected_in(self.text)

    @cached_property
    def sentences(self) -> Sequence[Span]:
        """Without the whitespace between them. Those that one answer runs across count as one."""
        return tuple(split_sentences(self._prose, self._held))

    @cached_property
    def entities(self) -> Sequence[Entity]:
        """Names, numbers and dates: by the tagger if it finds any, and otherwise by rules for English."""
        tagged = [each for each in self.analyser.tags(self.text).entities if each.end <= len(self._prose)]
        return tuple(tagged or (find_entities(self._prose) if self.is_english else ()))

    @cached_property
    def parts_of_speech(self) -> dict[int, str]:
        """Universal tags such as NOUN, by the offset where each token starts. Empty without --tagger."""
        return self.analyser.tags(self.text).parts

    @cached_property
    def _prose(self) -> str:
        """Less a final ANSWERNOTFOUND, which is no name and no sentence."""
        return min(map(self.text.removesuffix, NO_ANSWER_MARKERS), key=len)

    @cached_property
    def _held(self) -> Ranges:
        return Ranges([*self.answers, *self.protected.spans])


class _Watched(Passage):
    """Adds its id to `read` whenever more than that id is looked at."""

    def __init__(self, passage: Passage, read: set[str]) -> None:
        vars(self).update(vars(passage), _read=read)

    def __getattribute__(self, name: str) -> Any:
        if name != "id" and not name.startswith("_"):
            self._read.add(self.id)
        return super().__getattribute__(name)


Operation: TypeAlias = Callable[[Passage, random.Random], Iterable[Edit]]
