"""Put a question into a frame, such as "who was it that", or take it out of one."""

import random
import re
from collections.abc import Iterator

from augment.lexicon.word_classes import word_class, word_set
from augment.text.grammar.phrase import BE, Phrase, form_of_be, joined
from augment.text.grammar.questions import WhQuestion, wh_question, yes_or_no_statement

_REQUESTS = ("can you tell me", "could you tell me", "do you know")
# "Which one" and "what year" have no "the one that" and "the year that" of the same meaning.
_NO_RELATIVE = word_set("one year time percentage percent")
# "The gene that is", "the name of the gene that is", or "the gene lost in".
_DESCRIBED = re.compile(r"wxd(?:[Nn]od)?(?P<noun>[JjNnP]*[NnLz])(?:(?P<relative>w)(?=A?[xEDZ])|(?=[DK]p))")
_ONE_PARTICIPLE = re.compile("[DK][^xEZDK]*[^DKpto]")
# "The first gene that" chooses among several, which "which gene" would not.
_RANKS = re.compile(r"(?:est|first|last|only|main|second|third|next)\b")
_NEEDS_A_QUESTION = re.compile(r"\b(?:any\w*|ever|or|at all)\b")


def as_cleft(question: WhQuestion) -> Iterator[str]:
    """Turn "who won" into "who was it that won", and "which team won" into "which was the team that won"."""
    phrase, finite = question.phrase, question.finite
    statement = question.statement() if question.asks_for_subject or question.verb else None
    if not statement or question.has_preposition:
        return
    verb = phrase.lowered(finite)
    is_past = verb in ("did", "was", "were", "had") or phrase.classes[finite:].lstrip("A")[0] in "DE"
    if not question.governs:
        # "How is it that" asks why.
        has_plural_verb = question.asks_for_subject and verb in ("are", "were", "have")
        if question.word not in ("which", "whose", "how", "why") and not has_plural_verb:
            yield joined(question.front, form_of_be(is_past=is_past), "it that", statement)
        return
    # The noun must be the subject or the object, which it is not in "what way did she go home".
    is_argument = question.asks_for_subject or phrase.classes[-1] in "Vnjpto"
    has_relative = phrase.classes[1] != "d" and _NO_RELATIVE.isdisjoint(phrase.words[1:finite])
    if question.word in ("what", "which") and is_argument and has_relative:
        is_person = word_class(phrase.lowered(phrase.head(1, finite))).category == "person"
        be = form_of_be(is_past=is_past, is_plural=phrase.is_plural(1, finite))
        yield joined(
            "who" if is_person else question.word, be, "the", phrase.text(1, finite), "that", statement
        )


def without_cleft(phrase: Phrase) -> Iterator[str]:
    """Turn "what is the gene that is lost" or "what is the gene lost in it" into "which gene is lost"."""
    found = _DESCRIBED.match(phrase.classes)
    if not found or phrase.lowered(0) not in ("what", "which", "who") or phrase.lowered(1) not in BE:
        return
    first, stop = found.span("noun")
    article, noun = phrase.text(2, first), phrase.text(first, stop)
    if article not in ("the", "the name of the") or _RANKS.search(noun):
        return
    # "What is the bay called in Danish" asks for a name, and not for a bay.
    is_naming = phrase.lowered(stop) in ("called", "named", "known")
    if found["relative"] and phrase.lowered(stop) in ("that", "which", "who"):
        yield joined("which", noun, phrase.text(stop + 1))
    elif article == "the" and _ONE_PARTICIPLE.fullmatch(phrase.classes, stop) and not is_naming:
        yield joined("which", noun, phrase.lowered(1), phrase.text(stop))


def as_claim(phrase: Phrase) -> Iterator[str]:
    """Turn "does it leak" into "is it true that it leaks"."""
    statement = yes_or_no_statement(phrase)
    if statement and not _NEEDS_A_QUESTION.search(statement):
        yield joined("is it true that", statement)


def as_request(phrase: Phrase, rng: random.Random) -> str | None:
    """Turn "when did Olsen draw the plans" into "do you know when Olsen drew the plans"."""
    request = _REQUESTS[0] if "you" in phrase.words else rng.choice(_REQUESTS)
    question = wh_question(phrase)
    statement = question.statement() if question else yes_or_no_statement(phrase)
    return statement and joined(request, question.front if question else "whether", statement)
