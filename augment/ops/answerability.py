"""Tell whether a text answers a question, by the words that they share.

A text that lacks the answer's words may still answer in others. So it must also lack something that the
question is about: a rare word which the question shares with its own passage.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from augment.ops.collection import Collection, Lender
from augment.text.sentences import content_stems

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


class Judge:
    """Tells whether a text surely does not answer a question. `subjects` are the words that it may lack."""

    def __init__(self, collection: Collection, question: str, answers: Iterable[str], own: frozenset[str]):
        """`own` are the stems of the passage that does answer it."""
        self._collection, self._question, self._asked = collection, question, content_stems(question)
        self.is_general = collection.once(_asks_general_questions)
        self._shared = collection.weights(self._asked & own)
        rare = max(2, _RARE * len(collection.lenders))
        self.subjects = {stem: None for stem in self._shared if collection.frequency[stem] <= rare}
        texts = set(answers)
        self._answers = [text.casefold().strip(" .,;:!?\"'") or text for text in texts]
        initials = ("".join(word[0] for word in text.split()).upper() for text in texts)
        self._acronyms = [each for each in initials if len(each) > 2]
        self._answer_words = [collection.weights(content_stems(text) - self._asked) for text in texts]

    def neighbours(self) -> Iterator[Lender]:
        """The passages that surely do not answer the question, nearest first."""
        collection = self._collection
        for number in collection.nearest(self._question) if self.subjects else ():
            other, asked_of_it = collection.lenders[number], collection.question_stems[number]
            if self.cannot_answer(other.text, frozenset(collection.stems[number])) and not any(
                map(self._is_nearly, asked_of_it)
            ):
                yield other

    def retrieved(self) -> Iterator[Lender]:
        """What a retriever finds that lacks the answer's text, nearest first. Some may answer in other words.

        These are too doubtful to learn from, but a threshold that was tuned on `neighbours` would be too lax.
        Most passages answer a general question in their own words, so that gets only the sure ones.
        """
        if self.is_general:
            yield from self.neighbours()
            return
        collection = self._collection
        for number in collection.nearest(self._question):
            other = collection.lenders[number]
            if not self._quotes_answer(other.text) and self._asked not in collection.question_stems[number]:
                yield other

    def cannot_answer(self, text: str, stems: frozenset[str]) -> bool:
        if self.is_general:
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
        return (
            any(acronym in text for acronym in self._acronyms)
            or self._quotes_answer(text)
            or any(_share(words, stems) >= _HOLDS_ANSWER for words in self._answer_words)
        )

    def _quotes_answer(self, text: str) -> bool:
        return any(map(text.casefold().__contains__, self._answers))

    def _is_nearly(self, question: frozenset[str]) -> bool:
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
