"""`reword`: ask each question in other words, or as it would be typed into a search box."""

import random
from collections.abc import Callable

import regex

from augment.per_passage.edits import Edit, EditQuestion
from augment.per_passage.passage import Passage
from augment.text.english import indefinite_article
from augment.text.sentences import WORD, content_stems

_PHRASINGS = [
    (regex.compile(pattern, regex.I), replacement)
    for pattern, replacement in {
        r"^(what|who|where) is\b(?= \w)": r"\1's",
        r"^(what|who|where)['’]s(?= (?:the|an?) )": r"\1 is",
        r"^which(?= (?:is|are|was|were) the\b(?!.*\bor\b))": "what",
        r"^which(?= (?!of\b|one|is\b|are\b|was\b|were\b)\w)(?!.*\bor\b)": "what",
        r"^((?:in |on )?)what(?= (?:year|day|month|country|city|company|team|river|language|gene)\b)": r"\1which",
        r"^(?:in )?(?:what|which) year(?= (?:did|was|were)\b)": "when",
        r"\bwhat (?:kind|sort) of\b": "what type of",
        r"\bwhat (?:type|sort) of\b": "what kind of",
        r"^how many\b(?! times)": "what number of",
        r"^why(?= (?:is|are|was|were|do|does|did)\b)": "for what reason",
        r"^where(?= (?:is|are|was|were|do|does|did)\b)": "in what place",
        r"^who(?= (?:is|was)\b)": "which person",
        r"^what (is|was) the name of (the \w+(?: \w+)?)(?=\?)": r"what \1 \2 called",
        r"\bwhom\b": "who",
    }.items()
]
# Question words, negations and prepositions stay: "sold to" is not "sold by".
_UNTYPED = regex.compile(r"(?<!\S)(?:a|an|the|is|are|was|were|do|does|did|has(?= been)|been|of) (?=\S)")
_ARTICLE_BEFORE = regex.compile(r"\b(an?) $")
# These frame a question, and their commonest senses are not the ones meant there.
_FRAMING = frozenset(
    [
        "name",
        "named",
        "called",
        "kind",
        "type",
        "sort",
        "many",
        "much",
        "long",
        "old",
        "year",
        "time",
        "like",
        "used",
        "use",
        "take",
    ]
)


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
    fitting = [(pattern, replacement) for pattern, replacement in _PHRASINGS if pattern.search(text)]
    if not fitting:
        return text
    pattern, replacement = rng.choice(fitting)
    changed = pattern.sub(replacement, text, count=1)
    return changed[0].upper() + changed[1:] if text[0].isupper() else changed


def _with_synonym(text: str, passage: Passage, rng: random.Random) -> str:
    in_passage = passage.once(_stems)
    choices = [
        (span, synonym)
        for span, synonyms in passage.analyser.synonyms_in(text)
        if text[slice(*span)] not in _FRAMING
        for synonym in synonyms
        # A word of the passage could point the question at something else there.
        if in_passage.isdisjoint(content_stems(synonym))
    ]
    if not choices:
        return text
    (start, end), synonym = rng.choice(choices)
    return _ARTICLE_BEFORE.sub(f"{indefinite_article(synonym)} ", text[:start]) + synonym + text[end:]


def _stems(passage: Passage) -> frozenset[str]:
    return content_stems(passage.text)


def _as_query(text: str, passage: Passage, rng: random.Random) -> str:
    query = _UNTYPED.sub("", text)
    return _casual(query, passage, rng) if len(query.split()) > 2 else text


def _casual(text: str, passage: Passage, rng: random.Random) -> str:
    """No question mark, and no capitals but those of acronyms: "US" is not "us"."""
    return WORD.sub(lambda word: word[0].lower() if word[0][1:].islower() else word[0], text.rstrip("? "))


_CHANGES: list[Callable[[str, Passage, random.Random], str]] = [_rephrased, _with_synonym, _as_query, _casual]
