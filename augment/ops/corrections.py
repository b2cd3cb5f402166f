"""The self-corrections of `spoken`: say something wrong, take it back, and say what was meant."""

import random
import re
from typing import NamedTuple

from augment import lexicon
from augment.ops import spoken_tables as tables
from augment.ops.passage import Passage, Question
from augment.ops.swapping import NAME_IN_PASSAGE, is_content_word, names_in, other_number, years_in
from augment.text.spans import Span

# Protected terms are set aside while the rest changes, and this stands in for each. It is never said twice.
HELD = "\ufffc"
_NOUN_IN_PASSAGE = re.compile(r"\b(?:the|an?|of) ([a-z]{4,})\b")
_PLAIN_WORD = re.compile(r"(?<![\w'’-])[a-z]{3,}(?![\w'’-])")
# The chances of a false start, that a slip is noticed only after the question, and that more words follow it.
_FALSE_START, _NOTICED_LAST, _RUNS_ON = 0.4, 0.2, 0.3
# These can change places and leave the rest of the question as it is: "when did", "where did".
_ADVERBS = ("when", "where", "why", "how")


class _Slip(NamedTuple):
    """`wrong` is said in place of what `span` holds."""

    span: Span
    wrong: str


class _Words(NamedTuple):
    """A passage's names, its nouns, and its verbs in the past."""

    names: list[str]
    nouns: list[str]
    pasts: list[str]


def with_correction(text: str, question: Question, passage: Passage, rng: random.Random) -> str:
    """What follows the words of correction is always from the question as it was."""
    repair = rng.choice((" {} ", " {} ", ", {}, ", " {}, ")).format(rng.choice(tables.CORRECTIONS))
    taken = " ".join([text, *map(passage.__getitem__, question.answers)]).lower()
    others = _Words(
        *([word for word in kind if word.lower() not in taken] for kind in passage.once(_mentions))
    )
    slips = _slips(text, others, passage, rng)
    if not slips or rng.random() < _FALSE_START:
        return _with_false_start(text, repair, others, rng)
    (start, end), wrong = rng.choice(slips)
    before, after = text[:start], text[end:].rstrip(" ?")
    # People often go back a word or two, to the article, the preposition or the question word.
    again = " ".join([*_unheld(before.split()[::-1][: rng.choice((0, 0, 1, 1, 2))])[::-1], ""])
    if before and again.strip() == before.strip():
        again = again[0].lower() + again[1:]
    if rng.random() < _NOTICED_LAST:
        meant = text[start:end] if start else text[:end].lower()
        return f"{before}{wrong}{after}{repair}{again}{meant}?"
    further = _unheld(after.split()[: rng.randint(1, 4)]) if after[:1] == " " else []
    said = " ".join([wrong, *further]).rstrip(",") if rng.random() < _RUNS_ON else wrong
    return before + said + repair + again + text[start:]


def _with_false_start(text: str, repair: str, others: _Words, rng: random.Random) -> str:
    """Begin another question, and then ask the whole of this one."""
    words = text.split()
    if not words:
        return text
    first = words[0].lower()
    opening = rng.choice([each for each in tables.FALSE_STARTS if each.split()[0] != first or " " in each])
    if first in tables.QUESTION_WORDS and " " not in opening:
        begun = _unheld(words[1 : rng.choice((1, 1, 2, 3, 4, 6, len(words)))])
    else:
        # Only "what is" and its like lead on to a subject.
        subjects = others.names + others.nouns
        begun = [rng.choice(subjects)] if subjects and opening.endswith(("is", "was", "did")) else []
        begun = [f"the {word}" if word.islower() else word for word in begun]
    start = " ".join([opening.capitalize() if text[0].isupper() else opening, *begun]).rstrip("?,")
    return start + repair + (text if is_content_word(words[0]) else text[0].lower() + text[1:])


def _unheld(words: list[str]) -> list[str]:
    return words[: next((place for place, word in enumerate(words) if HELD in word), len(words))]


def _slips(text: str, others: _Words, passage: Passage, rng: random.Random) -> list[_Slip]:
    """A wrong word of the same kind for each that may slip: from the passage, as that misleads most."""
    names, nouns, pasts = (kind or [""] for kind in others)
    # A name counts twice, since there are fewer of them than of plain words.
    slips = [_Slip(span, rng.choice(names)) for span in 2 * [*names_in(text, passage)]]
    slips += [_Slip(span, other_number(text[slice(*span)], passage, rng)) for span in years_in(text, passage)]
    for word in _PLAIN_WORD.finditer(text):
        span = Span(*word.span())
        if word[0] in tables.OPPOSITES:
            slips += 2 * [_Slip(span, rng.choice(tables.OPPOSITES[word[0]]))]
        elif is_content_word(word[0]) and lexicon.is_past(word[0]):
            slips.append(_Slip(span, rng.choice(pasts)))
        elif is_content_word(word[0]) and lexicon.may_be_noun(word[0]):
            slips.append(_Slip(span, rng.choice(nouns)))
    first, second, *_ = [*text.split(" "), ""]
    if first.lower() in _ADVERBS and second in ("did", "do", "does", "was", "were", "is", "are"):
        wrong = rng.choice([word for word in _ADVERBS if word != first.lower()])
        slips += 2 * [_Slip(Span(0, len(first)), wrong if first.islower() else wrong.title())]
    return [slip for slip in slips if slip.wrong]


def _mentions(passage: Passage) -> _Words:
    nouns = filter(lexicon.may_be_noun, _NOUN_IN_PASSAGE.findall(passage.text))
    pasts = filter(lexicon.is_past, _PLAIN_WORD.findall(passage.text))
    names = NAME_IN_PASSAGE.findall(passage.text)
    return _Words(*(list(filter(is_content_word, words)) for words in (names, nouns, pasts)))
