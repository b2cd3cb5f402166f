"""Choose each copy's questions.

The passage stays whole, so the sentence that a question was made from is always there to answer it.
"""

import random
from collections.abc import Iterator
from itertools import islice

from augment.ops.cloze.asking import Asker, Cloze
from augment.ops.cloze.statements import statements
from augment.ops.edits import AddQuestion, DropQuestion, Edit
from augment.ops.passage import Passage
from augment.text.sentences import content_stems

MOST_QUESTIONS = 8
# Another sentence with this share of a question's words may well answer it too.
_RIVAL_SHARE = 0.7
# In a passage of up to this many sentences, one word can pick out the sentence that answers.
_SHORT_PASSAGE = 2


def make_cloze_questions(passage: Passage, rng: random.Random) -> list[Edit]:
    if not passage.is_english:
        return []
    wanted = min(MOST_QUESTIONS, max(1, int(passage.alpha * len(passage.sentences))))
    questions = passage.once(_Unasked).take(wanted, rng)
    if not questions:
        return []
    return [*map(DropQuestion, range(len(passage.questions))), *questions]


class _Unasked:
    """The questions that no copy of a passage has yet. A sentence is parsed only when its turn comes."""

    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        self._lowered = [passage[sentence].lower() for sentence in passage.sentences]
        self._questions: Iterator[AddQuestion] | None = None

    def take(self, count: int, rng: random.Random) -> list[AddQuestion]:
        self._questions = self._questions or self._in_turn(rng)
        return list(islice(self._questions, count))

    def _in_turn(self, rng: random.Random) -> Iterator[AddQuestion]:
        """Each sentence gives one question before any gives a second."""
        passage, later = self._passage, []
        for number in rng.sample(range(len(passage.sentences)), len(passage.sentences)):
            sentence = passage.sentences[number]
            found = [
                cloze
                for statement in statements(passage[sentence], sentence.start)
                for cloze in Asker(passage, statement).questions()
                if self._has_one_answer(cloze, number)
            ]
            rng.shuffle(found)
            questions = [AddQuestion(each.question, [each.answer]) for each in found]
            yield from questions[:1]
            later += questions[1:]
        yield from later

    def _has_one_answer(self, cloze: Cloze, number: int) -> bool:
        """The question must say enough to pick out its sentence, and must not give its answer away."""
        asked, answer = content_stems(cloze.question), self._passage[cloze.answer]
        if len(asked) < (1 if len(self._lowered) <= _SHORT_PASSAGE else 2) or content_stems(answer) <= asked:
            return False
        rivals = self._lowered[:number] + self._lowered[number + 1 :]
        return all(sum(map(rival.__contains__, asked)) < _RIVAL_SHARE * len(asked) for rival in rivals)
