"""`absent`: a question on a passage that lacks its answer, as an unanswerable row."""

import random
import re
from collections.abc import Iterator
from functools import cached_property

from augment.ops.answerability import Judge
from augment.ops.edits import Borrow, Edit, EditQuestion, Replace
from augment.ops.passage import Passage
from augment.ops.sentence_edits import remove_sentences
from augment.ops.swapping import names_in, other_name, other_number, swapped, years_in
from augment.text.sentences import content_stems

# The shares of the kinds of row. Where one kind cannot be made, another with a share above 0 is.
KINDS = {"neighbour": 4, "cut": 1, "swapped": 1}
# With a choice, a negation, a second name for the same thing, a quotation or an introduction, a question
# may keep its answer when one name in it changes.
_OUTLIVES_A_SWAP = re.compile(r"\b(?:or|not)\b|n['’]t\b|[(/\"“]|[a-z]{3}[.?] +\w")
_ASKS_FOR_REASONS = re.compile(r"(?i)\b(?:why|how(?! (?:many|much|long|old|far|often)))\b")


def make_unanswerable(passage: Passage, index: int, rng: random.Random) -> list[Edit]:
    # Without an answer to look for, there is no telling whether another passage has one.
    if not passage.questions[index].answers:
        return []
    rows = passage.once(_rows)[index]
    kinds = {kind: share for kind, share in KINDS.items() if share}
    while kinds:
        (kind,) = rng.choices(list(kinds), list(kinds.values()))
        if edits := getattr(rows, kind)(rng):
            return edits
        del kinds[kind]
    return []


def _rows(passage: Passage) -> list["_Rows"]:
    return [_Rows(passage, index) for index in range(len(passage.questions))]


class _Rows:
    """Makes one question's unanswerable rows. It has a method for each of `KINDS`."""

    def __init__(self, passage: Passage, index: int) -> None:
        self._passage, self._index = passage, index
        self._question = passage.questions[index]
        self._has_cut = False

    def neighbour(self, rng: random.Random) -> list[Edit]:
        """The nearest other passage that has not been used yet."""
        return next(self._neighbours, [])

    def cut(self, rng: random.Random) -> list[Edit]:
        """The question's own passage, without any sentence that has the answer."""
        passage, judge = self._passage, self._judge
        if self._has_cut or not judge.subjects or judge.is_general:
            return []
        self._has_cut = True
        # A passage has one date or name for a thing, but often several reasons and descriptions.
        is_fact = all(len(passage[answer].split()) <= 4 for answer in self._question.answers)
        if not is_fact or _ASKS_FOR_REASONS.search(self._question.text):
            return []
        sentences, answers = passage.sentences, self._question.answers
        cut = {
            number
            for number, (sentence, stems) in enumerate(zip(sentences, passage.sentence_stems, strict=True))
            if any(sentence.start <= answer.start < sentence.end for answer in answers)
            or judge.holds_answer(passage[sentence], stems)
        }
        kept = [number for number in range(len(sentences)) if number not in cut]
        text = " ".join(passage[sentences[number]] for number in kept)
        stems = frozenset().union(*(passage.sentence_stems[number] for number in kept))
        if len(stems) < 5 or not judge.lost_subject(stems) or not judge.cannot_answer(text, stems):
            return []
        return [*remove_sentences(sentences, cut), EditQuestion(self._index, answers=())]

    def swapped(self, rng: random.Random) -> list[Edit]:
        """The question about another name or year, which its passage says nothing of."""
        passage, text = self._passage, self._question.text
        if not passage.is_english or _OUTLIVES_A_SWAP.search(text):
            return []
        names = names_in(text, passage)
        spans = [
            span for span in (*names, *years_in(text, passage)) if self._is_beside_answer(text[slice(*span)])
        ]
        if not spans:
            return []
        span = rng.choice(spans)
        old = text[slice(*span)]
        new, lender = (
            other_name(old, passage, rng) if span in names else (other_number(old, passage, rng), None)
        )
        if not new:
            return []
        edits: list[Edit] = [EditQuestion(self._index, swapped(text, {span: new}), answers=())]
        return [*edits, Borrow(lender)] if lender else edits

    def _is_beside_answer(self, name: str) -> bool:
        """A name in the answer's own sentence is one that the answer depends on."""
        passage, stems = self._passage, content_stems(name)
        return not self._judge.subjects.keys().isdisjoint(stems) and any(
            stems <= its_stems and sentence.start <= answer.start < sentence.end
            for sentence, its_stems in zip(passage.sentences, passage.sentence_stems, strict=True)
            for answer in self._question.answers
        )

    @cached_property
    def _judge(self) -> Judge:
        passage, question = self._passage, self._question
        answers = [*map(passage.__getitem__, question.answers), *question.aliases]
        return Judge(passage.collection, question.text, answers, passage.stems)

    @cached_property
    def _neighbours(self) -> Iterator[list[Edit]]:
        return self._find_neighbours()

    def _find_neighbours(self) -> Iterator[list[Edit]]:
        passage = self._passage
        for other in self._judge.neighbours():
            if passage.id not in (other.id, *other.borrowed):
                whole = Replace(0, len(passage.text), other.text)
                yield [whole, EditQuestion(self._index, answers=()), Borrow(other.id)]
