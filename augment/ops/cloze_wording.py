"""The English of `cloze`: which phrases can be asked for, and how a sentence becomes a question."""

from collections.abc import Iterator
from itertools import groupby

import regex

from augment.lexicon.english import FUNCTION_WORDS, is_negation, is_number_word
from augment.ops.passage import Passage
from augment.text.entities import TITLES, YEAR, Entity
from augment.text.sentences import WORD, content_stems
from augment.text.spans import Span

_DETERMINERS = "the|an?|this|these|those|its|his|her|their|our|your|my"
_OPENS_PHRASE = regex.compile(rf"(?i)\b(?:{_DETERMINERS}|of|with|in|for|from|by|on) $")
_DETERMINER = regex.compile(rf"(?i)\b(?:{_DETERMINERS}) $")
_TITLE = regex.compile(rf"\b(?:{'|'.join(sorted(TITLES))})\.? $")
_PREPOSITION = regex.compile(r"(?i)\b(?:in|on|at) $")
_PRONOUNS = frozenset(["us", "many", "much", "also", "like", "including", "via", "within", "using", "really"])
_IDIOMATIC = ("course", "addition", "example", "order", "fact", "case", "time", "general", "following")
_DURATION = regex.compile(r"(?:day|week|month|year|decade)s$")
_CLAUSE_BREAK = regex.compile(r"[,;:] | [-–—] |\n")
_ASIDE = regex.compile(r" ?\([^()]*\)| ?\[[^][]*\]")
_LONGEST_PHRASE = 4
# A question keeps at most this many characters of its sentence on each side of the answer.
_REACH = 110
_FEWEST_STEMS = 3


def noun_phrases(passage: Passage) -> Iterator[Span]:
    """Short runs of nouns and adjectives. With no tagger, of content words after "the", "of" and such."""
    text, parts = passage.text, passage.parts_of_speech
    run, numbered = 0, []
    previous_end = -2
    for word in WORD.finditer(text):
        lowered = word[0].lower()
        if parts:
            fits = parts.get(word.start()) in ("NOUN", "PROPN", "ADJ")
        else:
            fits = not (
                lowered.endswith(("ed", "ly")) or "'" in lowered or "’" in lowered or lowered in _PRONOUNS
            )
        if fits and lowered[0].isalpha() and not _is_grammar(lowered):
            run += text[previous_end : word.start()] != " "
            numbered.append((run, word))
            previous_end = word.end()
    for _, members in groupby(numbered, lambda pair: pair[0]):
        words = [word for _, word in members]
        start, end = words[0].start(), words[-1].end()
        if parts:
            is_phrase = parts[words[-1].start()] != "ADJ"
        else:
            is_phrase = _OPENS_PHRASE.search(text[max(0, start - 8) : start]) is not None
        if is_phrase and len(words) <= _LONGEST_PHRASE and end - start > 3:
            yield Span(start, end)


def ask(passage: Passage, answer: Entity, sentence: Span) -> str | None:
    """None where the question would say too little, or give its answer away."""
    before = passage.text[max(sentence.start, answer.start - 2 * _REACH) : answer.start]
    after = passage.text[answer.end : min(sentence.end, answer.end + 2 * _REACH)]
    # "what" makes no sense as an aside, or as half of a word.
    if before.count("(") > before.count(")") or before.endswith(("-", "/")) or after.startswith(("-", "/")):
        return None
    # The noun of an idiom such as "of course" or "in addition" cannot be asked for.
    if passage[answer].lower() in _IDIOMATIC:
        return None
    before, after = _ASIDE.sub("", before), _ASIDE.sub("", after)
    if len(before) > _REACH:
        cut = _CLAUSE_BREAK.search(before, len(before) - _REACH)
        before = before[cut.end() :] if cut else before[-_REACH:].partition(" ")[2]
    if len(after) > _REACH:
        cuts = [cut.start() for cut in _CLAUSE_BREAK.finditer(after, 0, _REACH)]
        after = after[: cuts[-1]] if cuts else after[:_REACH].rpartition(" ")[0]
    before, word, after = _question_word(before, passage[answer], answer.kind, after)
    rest = f"{before} {after}"
    if len(content_stems(rest)) < _FEWEST_STEMS or passage[answer].lower() in rest.lower():
        return None
    question = " ".join(f"{before}{word}{after}".split()).rstrip(" .!?,;:\"'”’").lstrip('"“')
    return f"{question[0].upper()}{question[1:]}?"


def _question_word(before: str, answer: str, kind: str, after: str) -> tuple[str, str, str]:
    """The word, and the text around it less what the word stands for as well: "in the spring" is "when"."""
    bare = _DETERMINER.sub("", before)
    if kind == "person":
        bare = _TITLE.sub("", bare)
    if after.startswith(("'s ", "’s ")):
        return bare, "whose", after[2:]
    if kind in ("date", "place") and _PREPOSITION.search(bare) and not after.startswith(" of "):
        return _PREPOSITION.sub("", bare), "when" if kind == "date" else "where", after
    if kind == "date" and _DURATION.search(answer):
        return bare, "how long", after
    if kind == "date":
        return bare, "what year" if regex.fullmatch(YEAR, answer) else "what date", after
    if kind != "number":
        return bare, {"person": "who", "place": "what place"}.get(kind, "what"), after
    if answer.endswith(("%", "percent")):
        return bare, "what percentage", after
    counts_things = regex.match(r" \p{L}", after) and not regex.search(r"[$£€]|\d ?\p{L}", answer)
    if counts_things:
        return bare, "how many", after
    return bare, "what number" if answer[-1].isdigit() and answer[0].isdigit() else "how much", after


def _is_grammar(lowered: str) -> bool:
    return lowered in FUNCTION_WORDS or is_negation(lowered) or is_number_word(lowered)
