"""`distract`: insert sentences of other passages that answer none of the questions."""

import random
from typing import NamedTuple

from augment.ops.edits import Borrow, Edit
from augment.ops.evidence import leaning
from augment.ops.passage import Others, Passage
from augment.ops.sentence_edits import insert_sentence
from augment.text.sentences import content_stems, is_finished

MOST_SENTENCES = 20
_DRAWS_PER_SENTENCE = 12
_SHORTEST, _LONGEST = 8, 400


class _Sentence(NamedTuple):
    passage_id: str
    text: str
    stems: frozenset[str]


def insert_distractors(passage: Passage, rng: random.Random) -> list[Edit]:
    pool, own = passage.others.once(_sentences), passage.sentences
    if not pool or not own:
        return []
    wanted = min(MOST_SENTENCES, max(1, int(passage.alpha * len(own))) + rng.randrange(3))
    chosen: dict[str, str] = {}
    screen = passage.once(_Screen)
    for _ in range(wanted * _DRAWS_PER_SENTENCE):
        if screen.is_harmless(sentence := rng.choice(pool)):
            chosen[sentence.text] = sentence.passage_id
            if len(chosen) == wanted:
                break
    edits: list[Edit] = [Borrow(lender) for lender in chosen.values()]
    return edits + [insert_sentence(passage, rng.choice(passage.once(_places)), text) for text in chosen]


def _places(passage: Passage) -> list[int]:
    """A sentence that is put before "She won" would change who she is."""
    return [place for place, leans in enumerate([*passage.once(leaning), False]) if not leans]


def _sentences(others: Others) -> list[_Sentence]:
    texts = ((other.id, other[span]) for other in others.passages for span in other.sentences)
    return [
        _Sentence(name, text, content_stems(text))
        for name, text in texts
        if _SHORTEST <= len(text) <= _LONGEST and is_finished(text)
    ]


class _Screen:
    """Tells which sentences cannot answer any of a passage's questions."""

    def __init__(self, passage: Passage) -> None:
        self._id = passage.id
        self._own = {passage[sentence] for sentence in passage.sentences}
        aliases = (alias for question in passage.questions for alias in question.aliases)
        self._answers = {
            text.strip().casefold() for text in (*map(passage.__getitem__, passage.answers), *aliases)
        }
        # Each question's words, and how many of them make a sentence a possible answer to it.
        self._limits = []
        for question in passage.questions:
            stems = content_stems(question.text)
            self._limits.append((stems, max(1, (len(stems) + 1) // 2) if question.answers else 1))

    def is_harmless(self, sentence: _Sentence) -> bool:
        if sentence.passage_id == self._id or sentence.text in self._own:
            return False
        folded = sentence.text.casefold()
        if any(answer in folded for answer in self._answers):
            return False
        return all(len(stems & sentence.stems) < limit for stems, limit in self._limits)
