"""`decoy`: a sentence that is shaped like the question, is about something else, and has a wrong answer."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator

from augment import lexicon
from augment.lexicon.english import FUNCTION_WORDS
from augment.ops.collection import Collection
from augment.ops.decoy_wording import GAP, Statement, as_statement, may_be_noun
from augment.ops.edits import Borrow, Edit
from augment.ops.passage import Passage, Question
from augment.ops.sentence_edits import insert_sentence
from augment.ops.swapping import (
    DRAWS,
    is_content_word,
    is_new,
    names_in,
    other_name,
    other_number,
    swapped,
    years_in,
)
from augment.text.entities import SMALL_NUMBERS
from augment.text.sentences import content_stems
from augment.text.spans import Span

_TRIES = 4
_LENDERS_OF_ANSWERS = 1000
_LONGEST_ANSWER = 100
_PLAIN_WORD = re.compile(r"(?<![\w'’-])[a-z]{3,}(?![\w-])")
_NOUN_IN_PASSAGE = re.compile(r"\b(?:the|an?) ([a-z]{4,})(?=[,.]| (?:of|is|are|was|in|and|to)\b)")
_OPENS_SENTENCE = frozenset(map(str.title, FUNCTION_WORDS)) - {"I"}
_OPENING = re.compile(r"^(?:in|on|at|by|because(?: of)?) ", re.I)
_JOINED_GAP = re.compile(rf"\b(?:in|by|because of) (?={GAP})")

# A text, and the id of the passage that lent it if one did.
_Lent = tuple[str, str | None]


def insert_decoy(passage: Passage, index: int, rng: random.Random) -> list[Edit]:
    question = passage.questions[index]
    statement = as_statement(question.text) if question.answers else None
    for _ in range(_TRIES):
        if statement is None or not (changes := _other_subject(statement.text, passage, rng)):
            break
        if edits := _decoy(statement, changes, question, passage, rng):
            return edits
    return []


def _decoy(
    statement: Statement, changes: dict[Span, _Lent], question: Question, passage: Passage, rng: random.Random
) -> list[Edit]:
    answer, lender = _wrong_answer(passage[question.answers[0]], statement, passage, rng)
    if not answer or any(new in answer for new, _ in changes.values()):
        return []
    text = swapped(statement.text, {span: new for span, (new, _) in changes.items()})
    if _OPENING.match(answer):
        text = _JOINED_GAP.sub("", text)
    text = text.replace(GAP, answer) + "."
    text = text.lower() if passage.text.islower() else text[0].upper() + text[1:]
    # A second mention of the right answer would make the label doubtful.
    right = (*map(passage.__getitem__, question.answers), *question.aliases)
    if any(each.casefold() in text.casefold() for each in right):
        return []
    lenders = [lender, *(each for _, each in changes.values())]
    place = rng.randrange(len(passage.sentences) + 1)
    return [insert_sentence(passage, place, text), *(Borrow(each) for each in lenders if each)]


def _other_subject(text: str, passage: Passage, rng: random.Random) -> dict[Span, _Lent]:
    """Swap every name and year, or else the rarest noun. Empty where the subject would stay the same."""
    changes = {span: other_name(text[slice(*span)], passage, rng) for span in names_in(text, passage)}
    # A name that the passage lacks may be beside the point, and one in brackets only repeats the subject.
    names = (text[start:end] for start, end in changes if not text[:start].endswith("("))
    if all(passage.stems.isdisjoint(content_stems(name)) for name in names):
        nouns = [
            span
            for span in _nouns(text, passage)
            if all(span.end <= a or b <= span.start for a, b in changes)
        ]
        if not nouns:
            return {}
        for span in nouns[: 1 + (len(nouns) > 3)]:
            changes[span] = _other_noun(text[slice(*span)], passage, rng)
    changes |= {
        span: (other_number(text[slice(*span)], passage, rng), None) for span in years_in(text, passage)
    }
    return changes if all(new for new, _ in changes.values()) else {}


def _nouns(text: str, passage: Passage) -> list[Span]:
    """The words that may be nouns and that the passage has too, the rarest in the domain first."""
    protected, frequency = passage.analyser.protected_in(text), passage.collection.frequency
    ranked = [
        (frequency[stem], Span(*word.span()))
        for word in _PLAIN_WORD.finditer(text)
        for stem in content_stems(word[0]) & passage.stems
        if is_content_word(word[0])
        and may_be_noun(word[0], text[: word.start()])
        and not protected.overlap(*word.span())
    ]
    return [span for _, span in sorted(ranked)]


def _other_noun(old: str, passage: Passage, rng: random.Random) -> _Lent:
    nouns = passage.collection.once(_lent_nouns).get(_noun_shape(old))
    synonyms = lexicon.paper_synonyms(old)
    drawn = rng.choices(nouns, k=DRAWS) if nouns else ()
    return next((each for each in drawn if is_new(each[0], passage) and each[0] not in synonyms), ("", None))


def _noun_shape(noun: str) -> tuple[bool, bool]:
    """Whether it looks plural, and whether it takes "an"."""
    return noun.endswith("s") and not noun.endswith("ss"), noun[0] in "aeiou"


def _lent_nouns(collection: Collection) -> dict[tuple[bool, bool], list[tuple[str, str]]]:
    nouns: defaultdict[tuple[bool, bool], dict[str, str]] = defaultdict(dict)
    for lender in collection.lenders[:_LENDERS_OF_ANSWERS]:
        for noun in _NOUN_IN_PASSAGE.findall(lender.text):
            if is_content_word(noun) and lexicon.may_be_noun(noun):
                nouns[_noun_shape(noun)].setdefault(noun, lender.id)
    return {shape: list(found.items()) for shape, found in nouns.items()}


def _wrong_answer(right: str, statement: Statement, passage: Passage, rng: random.Random) -> _Lent:
    """The right answer with other numbers, or the answer to the most similar kind of question elsewhere."""
    if _shape(right) == "number":
        return other_number(right.strip(" ."), passage, rng), None
    if right.lower() in SMALL_NUMBERS:
        return rng.choice([number for number in SMALL_NUMBERS if number != right.lower()]), None
    by_kind = passage.collection.once(_lent_answers)
    for kind in _kinds(statement.asks, right):
        for answer, lender in rng.choices(by_kind[kind], k=DRAWS) if kind in by_kind else ():
            if is_new(answer, passage):
                return answer, lender
    return other_name(right, passage, rng) if _shape(right) in ("name", "code") else ("", None)


def _lent_answers(collection: Collection) -> dict[tuple[str, str], list[tuple[str, str]]]:
    by_kind = defaultdict(list)
    for lender in collection.lenders[:_LENDERS_OF_ANSWERS]:
        for question, answer in lender.questions:
            if 0 < len(answer) <= _LONGEST_ANSWER and (statement := as_statement(question)):
                first, *rest = answer.strip(" .,;:").split() or [""]
                text = " ".join([first.lower() if first in _OPENS_SENTENCE else first, *rest])
                for kind in _kinds(statement.asks, answer):
                    by_kind[kind].append((text, lender.id))
    return dict(by_kind)


def _kinds(asks: str, answer: str) -> Iterator[tuple[str, str]]:
    """From the narrowest to the widest: "which gene", "which", and any question with such an answer."""
    words = asks.replace("which", "what").split()
    for key in dict.fromkeys([" ".join(words), words[0], ""]):
        yield key, _shape(answer)


def _shape(answer: str) -> str:
    words = answer.split() or [""]
    if len(words) <= 4 and any(word.lstrip("$£€")[:1].isdigit() for word in words):
        return "number"
    if len(words) == 1 and answer[1:] != answer[1:].lower():
        return "code"
    if 2 * sum(word[:1].isupper() for word in words) > len(words):
        return "name"
    return "phrase" if len(words) <= 4 else "clause"
