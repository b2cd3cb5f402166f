"""`typo`: slips of the fingers in each question, and a few in the passage, away from its answers."""

import random
from functools import lru_cache

import regex

from augment import lexicon
from augment.lexicon.english import FUNCTION_WORDS, is_negation, is_number_word
from augment.ops.edits import Edit, EditQuestion, Replace
from augment.ops.passage import Passage
from augment.text.languages import is_foreign_negation
from augment.text.sentences import WORD
from augment.text.spans import Span

# A passage gets this share of a question's rate of typos, since it is usually edited text.
_PASSAGE_SHARE = 0.2
_QUICKLY_SEARCHED = 10_000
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
    for index, question in enumerate(passage.questions):
        text, (word_count, open_words) = question.text, passage.once(_open_in_questions)[index]
        count = min(len(open_words), max(1, int(passage.alpha * word_count)))
        for start, end in sorted(rng.sample(open_words, count), reverse=True):
            text = text[:start] + _mistype(text[start:end], passage, rng) + text[end:]
        edits.append(EditQuestion(index, text))
    if wanted := int(passage.alpha * _PASSAGE_SHARE * len(passage.free_words)):
        open_spans = passage.once(_open_in_passage)
        spans = rng.sample(open_spans, min(len(open_spans), wanted))
        edits += [Replace(*span, _mistype(passage[span], passage, rng)) for span in spans]
    return edits


def _open_in_questions(passage: Passage) -> list[tuple[int, list[tuple[int, int]]]]:
    """For each question, how many words it has, and where those are that may be mistyped."""
    found = []
    for question in passage.questions:
        words, protected = list(WORD.finditer(question.text)), passage.analyser.protected_in(question.text)
        spans = [word.span() for word in words if _may_slip(word[0])]
        found.append((len(words), [span for span in spans if not protected.overlap(*span)]))
    return found


def _open_in_passage(passage: Passage) -> list[Span]:
    text = passage.text
    return [span for span in passage.free_words if _may_slip(text[span[0] : span[1]])]


def _lowered(passage: Passage) -> str:
    return " ".join([passage.text, *(question.text for question in passage.questions)]).lower()


def _words(passage: Passage) -> set[str]:
    return set(WORD.findall(passage.once(_lowered)))


def _is_in_use(word: str, passage: Passage) -> bool:
    """The lexicon lacks names, and "Louise" must not become the passage's "Louis"."""
    # Few slips are even part of a word, so a short passage seldom has to be split into words.
    if len(passage.text) < _QUICKLY_SEARCHED and word not in passage.once(_lowered):
        return False
    return word in passage.once(_words)


@lru_cache(1 << 16)
def _may_slip(word: str) -> bool:
    lowered = word.lower()
    is_vital = is_negation(lowered) or is_foreign_negation(lowered) or is_number_word(lowered)
    return _MISTYPABLE.fullmatch(word) is not None and not is_vital and lowered not in FUNCTION_WORDS


def _mistype(word: str, passage: Passage, rng: random.Random) -> str:
    """People seldom miss the first letter. A slip that spells another word would change the meaning."""
    for _ in range(5):
        at = rng.randrange(1, len(word))
        before, letter, after = word[:at], word[at], word[at + 1 :]
        neighbour = rng.choice(NEIGHBOURS.get(letter, [letter]))
        slip = before + rng.choice(
            [neighbour + after, after[:1] + letter + after[1:], 2 * letter + after, after]
        )
        lowered = slip.lower()
        if slip != word and not lexicon.is_english(lowered) and not _is_in_use(lowered, passage):
            return slip
    return word
