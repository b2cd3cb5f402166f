"""`reword`: ask each question in other words, or as it would be typed into a search box."""

import random
from collections.abc import Callable, Iterator

import regex

from augment.lexicon.english import indefinite_article
from augment.ops.edits import Edit, EditQuestion
from augment.ops.passage import Passage
from augment.ops.reword_tables import PHRASINGS, SYNONYMS
from augment.text.sentences import WORD, content_stems

# Question words, negations and prepositions stay: "sold to" is not "sold by".
_UNTYPED = regex.compile(
    r"(?<!\S)(?:(?<!(?i:vitamin|hepatitis|influenza|type|group|class|grade) )a"
    r"|an|the|is|are|was|were|do|does|did|has(?= been)|been|of) (?=\S)"
)
# The listed synonyms do not fit "the passage of the bill" or "the product of two primes".
_OTHER_SENSE = regex.compile(r"(?:passage|products?) of\b")
_CAPITALISED = regex.compile(r"\p{Lu}[\p{Ll}'’]+")
_ARTICLE_BEFORE = regex.compile(r"\b(an?) $")


def reword_questions(passage: Passage, rng: random.Random) -> list[Edit]:
    if not passage.is_english:
        return []
    edits: list[Edit] = []
    for index, question in enumerate(passage.questions):
        text, terms = question.text.strip(), _protected_terms(question.text, passage)
        first, *others = rng.sample(_CHANGES, len(_CHANGES))
        for change in sorted([first, *(other for other in others if rng.random() < 0.3)], key=_CHANGES.index):
            changed = change(text, passage, rng)
            if WORD.search(changed) and _protected_terms(changed, passage) == terms:
                text = changed
        if text == question.text.strip() and not terms:
            text = _casual(text, passage, rng) or text
        if text != question.text.strip():
            edits.append(EditQuestion(index, text))
    return edits


def _protected_terms(text: str, passage: Passage) -> list[str]:
    return [text[start:end] for start, end in passage.analyser.protected_in(text).spans]


def _rephrased(text: str, passage: Passage, rng: random.Random) -> str:
    # The acronym "WHO" must not be taken for the question word.
    fitting = [each for each in PHRASINGS if (found := each[0].search(text)) and "WHO" not in found[0]]
    if not fitting:
        return text
    pattern, replacement = rng.choice(fitting)
    changed = pattern.sub(replacement, text, count=1)
    return changed[0].upper() + changed[1:] if text[0].isupper() else changed


def _with_synonym(text: str, passage: Passage, rng: random.Random) -> str:
    choices = [
        (span, synonym)
        for span, synonyms in _synonyms(text, passage)
        for synonym in synonyms
        # A word of the passage could point the question at something else there.
        if passage.stems.isdisjoint(content_stems(synonym))
    ]
    if not choices:
        return text
    (start, end), synonym = rng.choice(choices)
    return _ARTICLE_BEFORE.sub(f"{indefinite_article(synonym)} ", text[:start]) + synonym + text[end:]


def _synonyms(text: str, passage: Passage) -> Iterator[tuple[tuple[int, int], tuple[str, ...]]]:
    yield from passage.analyser.listed_synonyms_in(text)
    for word in WORD.finditer(text):
        if word[0] in SYNONYMS and not _OTHER_SENSE.match(text, word.start()):
            yield word.span(), SYNONYMS[word[0]]


def _as_query(text: str, passage: Passage, rng: random.Random) -> str:
    query = _UNTYPED.sub("", text)
    return _casual(query, passage, rng) if len(query.split()) > 2 else text


def _casual(text: str, passage: Passage, rng: random.Random) -> str:
    """No question mark, and no capitals but those of acronyms: "US" is not "us"."""
    return WORD.sub(
        lambda word: word[0].lower() if _CAPITALISED.fullmatch(word[0]) else word[0], text.rstrip("? ")
    )


_CHANGES: list[Callable[[str, Passage, random.Random], str]] = [_rephrased, _with_synonym, _as_query, _casual]
