"""`typo`: slips of the fingers in each question, and a few in the passage, away from its answers."""

import random

import regex

from augment import lexicon
from augment.lexicon.english import FUNCTION_WORDS, is_negation, is_number_word
from augment.ops.edits import Edit, EditQuestion, Replace
from augment.ops.passage import Passage
from augment.text.languages import is_foreign_negation
from augment.text.sentences import WORD

# A passage gets this share of a question's rate of typos, since it is usually edited text.
_PASSAGE_SHARE = 0.2
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, column + row / 2) for row, keys in enumerate(_ROWS) for column, key in enumerate(keys)}
NEIGHBOURS = {
    key: [
        other
        for other, (y, x) in _KEYS.items()
        if other != key and abs(y - row) <= 1 and abs(x - column) <= 1
    ]
    for key, (row, column) in _KEYS.items()
}
# A shorter word or an acronym could no longer be recognised. Scripts that have no case are typed otherwise.
_MISTYPABLE = regex.compile(r"[\p{Lu}\p{Ll}]\p{Ll}{3,}")


def make_typos(passage: Passage, rng: random.Random) -> list[Edit]:
    edits: list[Edit] = []
    in_use = passage.once(_words)
    for index, question in enumerate(passage.questions):
        text, protected = question.text, passage.analyser.protected_in(question.text)
        words = list(WORD.finditer(text))
        open_words = [
            word.span() for word in words if _may_slip(word[0]) and not protected.overlap(*word.span())
        ]
        count = min(len(open_words), max(1, int(passage.alpha * len(words))))
        for start, end in sorted(rng.sample(open_words, count), reverse=True):
            text = text[:start] + _mistype(text[start:end], in_use, rng) + text[end:]
        edits.append(EditQuestion(index, text))
    open_spans = [span for span in passage.free_words if _may_slip(passage[span])]
    count = min(len(open_spans), int(passage.alpha * _PASSAGE_SHARE * len(passage.free_words)))
    spans = rng.sample(open_spans, count)
    return edits + [Replace(*span, _mistype(passage[span], in_use, rng)) for span in spans]


def _words(passage: Passage) -> set[str]:
    """The lexicon lacks names, and "Louise" must not become the passage's "Louis"."""
    text = " ".join([passage.text, *(question.text for question in passage.questions)])
    return set(WORD.findall(text.lower()))


def _may_slip(word: str) -> bool:
    lowered = word.lower()
    is_vital = is_negation(lowered) or is_foreign_negation(lowered) or is_number_word(lowered)
    return _MISTYPABLE.fullmatch(word) is not None and not is_vital and lowered not in FUNCTION_WORDS


def _mistype(word: str, in_use: set[str], rng: random.Random) -> str:
    """People seldom miss the first letter. A slip that spells another word would change the meaning."""
    for _ in range(5):
        at = rng.randrange(1, len(word))
        before, letter, after = word[:at], word[at], word[at + 1 :]
        neighbour = rng.choice(NEIGHBOURS.get(letter, [letter]))
        slip = before + rng.choice(
            [neighbour + after, after[:1] + letter + after[1:], 2 * letter + after, after]
        )
        lowered = slip.lower()
        if slip != word and lowered not in in_use and not lexicon.is_english(lowered):
            return slip
    return word
