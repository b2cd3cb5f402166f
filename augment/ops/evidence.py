"""Which sentences a question rests on, and which sentences rest on the one before them."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from augment.ops.passage import Passage, Question
from augment.text.sentences import content_stems

# A sentence that opens with one of these cannot be understood without the one before it.
_LEANS_BACK = re.compile(
    r"""\W{0,4}(?:he|she|they|it|his|her|their|its|this|these|that|those|such|both|there
      |the\ (?:two|latter)|but|however|then|so|also|later|after\ that|afterwards?|instead|meanwhile
      |for\ (?:example|instance))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_RANKS_OR_ORDERS = re.compile(
    r"\b(?:first|second|third|last|next|final(?:ly)?|before|after|most|least|best|paragraph|passage)\b"
)


def leaning(passage: Passage) -> list[bool]:
    """Say for each sentence whether it depends on the one before it."""
    text = passage.text
    return [
        number > 0 and _LEANS_BACK.match(text, start) is not None
        for number, (start, _) in enumerate(passage.sentences)
    ]


def sentence_of(passage: Passage, offset: int) -> int:
    return bisect_right(passage.sentences, (offset, len(passage.text))) - 1


def compares_sentences(passage: Passage, question: Question) -> bool:
    """Whether it asks for a first, a next or a most, which the answer's own sentence does not speak of."""
    if not question.answers or not (words := _RANKS_OR_ORDERS.findall(question.text.lower())):
        return False
    own = passage[passage.sentences[sentence_of(passage, question.answers[0].start)]].lower()
    return not set(words) <= set(_RANKS_OR_ORDERS.findall(own))


def evidence_for(passage: Passage, question: Question) -> tuple[int, int] | None:
    """The first and last sentence that a question with an answer needs, or None where words cannot tell.

    Some data marks the answer's first mention, and not the one that answers. So the sentence that is most
    like the question counts too, and the nearest mention of each word that the question and passage share.
    """
    stems, asked = passage.sentence_stems, content_stems(question.text)
    shared = [asked & its_stems for its_stems in stems]
    anywhere = frozenset[str]().union(*shared)
    if 2 * len(anywhere) < len(asked) or compares_sentences(passage, question):
        return None
    own = sentence_of(passage, question.answers[0].start)
    # Where the marked mention has little to do with the question, the one that answers may use other words.
    if not any(shared[_leant_on(passage, own) : own + 1]):
        return None
    if anywhere != asked and 2 * len(shared[own]) < len(asked) and _recurs(passage, question):
        return None
    by_distance = sorted(range(len(stems)), key=lambda number: abs(number - own))
    needed = [own, max(by_distance, key=lambda number: len(shared[number]))]
    needed += _nearest_mentions(anywhere - shared[own], shared, by_distance)
    return _leant_on(passage, min(needed)), max(needed)


def _leant_on(passage: Passage, number: int) -> int:
    """The earliest sentence that this one depends on, which may be itself."""
    while passage.once(leaning)[number]:
        number -= 1
    return number


def _recurs(passage: Passage, question: Question) -> bool:
    return passage.text.count(passage[question.answers[0]]) > 1


def _nearest_mentions(stems: frozenset[str], shared: list[frozenset[str]], order: Sequence[int]) -> list[int]:
    return [next(number for number in order if stem in shared[number]) for stem in stems]
