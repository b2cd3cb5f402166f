"""The English of `decoy`: how a question becomes a statement with a gap for an answer."""

import re
from functools import lru_cache
from typing import NamedTuple

from augment import lexicon
from augment.lexicon.english import FUNCTION_WORDS, past_tense, third_person

GAP = "\0"
_BE = frozenset(["is", "are", "was", "were"])
_DO = frozenset(["do", "does", "did"])
_HAVE = frozenset(["has", "have", "had"])
_MODALS = frozenset(["can", "could", "may", "might", "must", "should", "will", "would"])
_AUXILIARIES = _BE | _DO | _HAVE | _MODALS
_PREPOSITIONS = frozenset(
    "in on at to for from of by with as into about after before during under over against".split()  # noqa: SIM905
)
_DETERMINERS = frozenset(
    ["the", "a", "an", "this", "these", "his", "her", "its", "their", "my", "your", "our"]
)
_PRONOUNS = frozenset(["i", "you", "he", "she", "it", "we", "they", "there"])
_OPENS_CLAUSE = frozenset(["who", "that", "which", "when", "if", "because", "while"])
_QUESTION_WORD = re.compile(r"(?i)\b(?:what|which|who|whom|whose|when|where|why|how)\b")
_CONTRACTED = re.compile(r"(?i)\b(what|who|where|when|how)['’]s\b")
# What joins the answer to the statement, for the question words that ask for no noun.
_JOINERS = {"when": "in", "where": "in", "why": "because of", "how": "by"}


class Statement(NamedTuple):
    """`text` has a `GAP` for the answer. `asks` is the question word with what it governs: "which gene"."""

    text: str
    asks: str


@lru_cache(1 << 10)
def as_statement(question: str) -> Statement | None:
    """None for a question with no question word, such as one that is answered by yes or no."""
    text = _CONTRACTED.sub(r"\1 is", re.split(r"[.?] (?=[A-Z][a-z]+ [a-z])", question.strip())[-1])
    text = text.rstrip(" ?.!")
    found = _question_word(text)
    if found is None or GAP in text or text.split()[0].lower() in _AUXILIARIES:
        return None
    before, word, after = text[: found.start()].split(), found[0].lower(), text[found.end() :].split()
    governed = _governed(word, after)
    asks = " ".join([word, *after[:governed]]).lower()
    # "How many arches" keeps its noun, and "which gene" does not.
    counted = after[1:governed] if asks.startswith(("how many", "how much")) else []
    answer, rest = [GAP, *counted], after[governed:]
    preposition = [before.pop().lower()] if before and before[-1].lower() in _PREPOSITIONS else []
    if before and not before[-1].endswith(","):
        return Statement(" ".join([*before, *preposition, *answer, *rest]), asks)
    is_adverb = word in _JOINERS and (not governed or word != "how")
    if is_adverb and not preposition and not (rest and rest[-1] in _PREPOSITIONS):
        preposition = [_JOINERS[word]]
    if not rest:
        return None
    # "Which gene is responsible" is in order already, unlike "which gene is the cause".
    has_subject = len(rest) > 1 and (rest[1] in _DETERMINERS | _PRONOUNS or not rest[1].islower())
    if governed and not preposition and rest[0] in _BE and not has_subject and rest[-1] not in _PREPOSITIONS:
        return Statement(" ".join([*before, *answer, *rest]), asks)
    clause = _in_order(
        rest,
        [*preposition, *answer],
        goes_last=bool(preposition) or (word == "how" and after[0] not in ("many", "much")),
    )
    return Statement(" ".join([*before, *clause]), asks)


def may_be_noun(word: str, before: str) -> bool:
    """A word that can be a verb too counts only where no verb could stand."""
    previous = before.split()[-1].lower() if before.strip() else "the"
    is_placed = previous in _DETERMINERS or (previous in _PREPOSITIONS and previous != "to")
    return lexicon.may_be_noun(word) and (is_placed or not lexicon.is_verb(word, inflected=True))


def _question_word(text: str) -> re.Match[str] | None:
    """The first word if it is one, and otherwise "what" or "which" before a "who" that opens a clause."""
    found = [word for word in _QUESTION_WORD.finditer(text) if word[0] != "WHO"]
    if not found:
        return None
    later = [word for word in found if word[0].lower() in ("what", "which", "how")]
    # "When it rains, what opens?"
    opens_clause = found[0][0].lower() == "when" and later and "," in text[: later[-1].start()]
    return later[-1] if later and (found[0].start() > 6 or opens_clause) else found[0]


def _governed(word: str, after: list[str]) -> int:
    """How many words belong to the question word before them: two in "which small bird sang"."""
    if word not in ("what", "which", "whose", "how"):
        return 0
    for number, each in enumerate(after):
        if each in _AUXILIARIES or each in _OPENS_CLAUSE:
            return number
        follows = after[number + 1] if number + 1 < len(after) else ""
        is_inflected = lexicon.is_past(each) or (each.endswith("s") and lexicon.is_verb(each, inflected=True))
        is_verb = is_inflected and follows not in (*_AUXILIARIES, "of") and not lexicon.is_past(follows)
        if is_verb and (word != "how" or number > 1) and _AUXILIARIES.isdisjoint(after[number : number + 4]):
            return number
        if each in _PREPOSITIONS - {"of"} and _AUXILIARIES.isdisjoint(after[number:]):
            return number
    return min(len(after), 1 + (word == "how"))


def _in_order(words: list[str], answer: list[str], *, goes_last: bool) -> list[str]:
    """Put the subject back before the verb, and the answer where it belongs."""
    auxiliary, rest = words[0], words[1:]
    if auxiliary not in _AUXILIARIES or not rest:
        return [*answer, *words]
    is_finite = auxiliary in _DO | _MODALS
    is_verb = lexicon.is_verb if is_finite else _is_participle
    # "What was built" and "what can help" have no subject but the answer.
    is_predicate = (auxiliary not in _DO and is_verb(rest[0])) or rest[0] in (*_PREPOSITIONS, "not")
    if is_predicate and not goes_last:
        return [*answer, *words]
    clause = next((at for at, word in enumerate(rest) if word in _OPENS_CLAUSE), len(rest))
    verb = next((at for at in range(1, clause) if is_verb(rest[at]) and _may_be_verb(rest, at)), None)
    # In "what is the gene mutated in ataxia", the participle describes the subject.
    if auxiliary in _BE and not goes_last and rest[-1] not in _PREPOSITIONS and verb != len(rest) - 1:
        verb = None
    if verb is None:
        if auxiliary in _DO:
            return [*rest, *answer]
        if auxiliary in _BE and answer[0] == "by":
            answer = answer[1:]
        is_whole = rest[-1] not in _PREPOSITIONS and auxiliary in _BE
        return [*rest, auxiliary, *answer] if is_whole or goes_last else [*answer, *words]
    subject, verbs, tail = rest[:verb], [auxiliary, rest[verb]], rest[verb + 1 :]
    if subject[-1] == "not":
        verbs.insert(1, subject.pop())
    elif auxiliary in _DO:
        verbs = [{"did": past_tense, "does": third_person}.get(auxiliary, str)(rest[verb])]
    if goes_last or (tail and tail[-1] in _PREPOSITIONS):
        return [*subject, *verbs, *tail, *answer]
    return [*subject, *verbs, *answer, *tail]


def _is_participle(word: str) -> bool:
    return word == "been" or lexicon.is_past(word)


def _may_be_verb(words: list[str], at: int) -> bool:
    """In "did the council plan ask", a word that could be a verb is a noun where another follows it."""
    before, word = words[at - 1], words[at]
    if before in _DETERMINERS | _PREPOSITIONS or before.endswith(("'s", "’s")):
        return False
    if word in FUNCTION_WORDS:
        return word in ("have", "do", "be", "been")
    after = words[at + 1] if at + 1 < len(words) else ""
    return after in FUNCTION_WORDS or not lexicon.is_verb(after) or lexicon.is_past(word)
