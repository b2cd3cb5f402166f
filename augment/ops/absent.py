"""`absent`: a question on a passage that lacks its answer, as an unanswerable row.

A text that lacks the answer's words may still answer in others. So it must also lack something that the
question is about: a rare word which the question shares with its own passage.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from augment.ops.collection import Collection
from augment.ops.edits import Borrow, Edit, EditQuestion, Replace
from augment.ops.passage import Passage, Question
from augment.ops.sentence_edits import remove_sentences
from augment.ops.swapping import names_in, other_name, other_number, swapped, years_in
from augment.text.sentences import content_stems

# The shares of the kinds of row. Where one kind cannot be made, another with a share above 0 is.
KINDS = {"neighbour": 4, "cut": 1, "swapped": 1}
# A word is rare where at most this share of the domain's passages have it.
_RARE = 0.1
# A text holds an answer where it has this much of its words, by their rarity.
_HOLDS_ANSWER = 0.6
# A text must lack this much of what the question shares with its passage, by rarity.
_LACKS = 0.25
# Two questions are nearly the same where this much of their words are in both.
_SAME_QUESTION = 0.5
# A domain's questions are general where this share of them have other answers in other passages.
_GENERAL = 0.1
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
        if self._has_cut or not judge.subjects or passage.collection.once(_asks_general_questions):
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
    def _judge(self) -> "_Judge":
        return _Judge(self._passage, self._question)

    @cached_property
    def _neighbours(self) -> Iterator[list[Edit]]:
        return self._find_neighbours()

    def _find_neighbours(self) -> Iterator[list[Edit]]:
        passage, collection, judge = self._passage, self._passage.collection, self._judge
        for number in collection.nearest(self._question.text) if judge.subjects else ():
            other = collection.lenders[number]
            if (
                passage.id not in (other.id, *other.borrowed)
                and judge.cannot_answer(other.text, frozenset(collection.stems[number]))
                and not any(map(judge.is_nearly, collection.question_stems[number]))
            ):
                whole = Replace(0, len(passage.text), other.text)
                yield [whole, EditQuestion(self._index, answers=()), Borrow(other.id)]


class _Judge:
    """Tells whether a text surely does not answer a question. `subjects` are the words that it may lack."""

    def __init__(self, passage: Passage, question: Question) -> None:
        collection = passage.collection
        self._asked = content_stems(question.text)
        self._is_general = collection.once(_asks_general_questions)
        self._shared = collection.weights(self._asked & passage.stems)
        rare = max(2, _RARE * len(collection.lenders))
        self.subjects = {stem: None for stem in self._shared if collection.frequency[stem] <= rare}
        texts = {*map(passage.__getitem__, question.answers), *question.aliases}
        self._answers = [text.casefold().strip(" .,;:!?\"'") or text for text in texts]
        initials = ("".join(word[0] for word in text.split()).upper() for text in texts)
        self._acronyms = [each for each in initials if len(each) > 2]
        self._answer_words = [collection.weights(content_stems(text) - self._asked) for text in texts]

    def cannot_answer(self, text: str, stems: frozenset[str]) -> bool:
        if self._is_general:
            lacks_subject = stems.isdisjoint(self.subjects) and 2 * len(self._asked & stems) < len(
                self._asked
            )
        else:
            lacks_subject = not stems.issuperset(self.subjects) and _share(self._shared, stems) <= 1 - _LACKS
        return lacks_subject and not self.holds_answer(text, stems)

    def lost_subject(self, stems: frozenset[str]) -> bool:
        """While the rest of a passage stays on the subject, it often gives the answer in other words."""
        rarest = max(self._shared.values())
        kept = (stem for stem, weight in self._shared.items() if weight == rarest and stem in stems)
        return not any(kept) and _share(self._shared, stems) <= 0.5

    def holds_answer(self, text: str, stems: frozenset[str]) -> bool:
        folded = text.casefold()
        if any(acronym in text for acronym in self._acronyms):
            return True
        return any(answer in folded for answer in self._answers) or any(
            _share(words, stems) >= _HOLDS_ANSWER for words in self._answer_words
        )

    def is_nearly(self, question: frozenset[str]) -> bool:
        return len(question & self._asked) >= _SAME_QUESTION * len(question | self._asked)


def _share(weights: dict[str, float], stems: frozenset[str]) -> float:
    """How much of the words' weight a text has."""
    return sum(weight for stem, weight in weights.items() if stem in stems) / (sum(weights.values()) or 1)


def _asks_general_questions(collection: Collection) -> bool:
    """Whether the data asks the same of many passages, as "Do you share my data?" of privacy policies."""
    answered: defaultdict[frozenset[str], dict[str, str]] = defaultdict(dict)
    for lender, questions in zip(collection.lenders, collection.question_stems, strict=True):
        for (_, answer), stems in zip(lender.questions, questions, strict=True):
            if answer:
                answered[stems].setdefault(lender.id, answer)
    general = sum(_count_unlike(list(each.values())) for each in answered.values() if len(each) > 1)
    return general > _GENERAL * sum(map(len, answered.values()))


def _count_unlike(answers: list[str]) -> int:
    """How many of one question's answers share no word with any other."""
    stems = list(map(content_stems, answers))
    counts = Counter(stem for each in stems for stem in each)
    return sum(all(counts[stem] == 1 for stem in each) for each in stems)
