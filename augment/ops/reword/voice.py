"""Turn a question from the active voice into the passive, or the other way round."""

import re
from collections.abc import Iterator

from augment.lexicon.word_classes import past_forms, word_class, word_set
from augment.text.grammar.phrase import BE, DO, Phrase, form_of_be, joined
from augment.text.grammar.questions import WhQuestion, plain_verb

# These have a passive that means what the active does.
_TRANSITIVE = word_set(
    "write sing direct found invent discover build design create compose produce publish develop paint "
    "play perform record voice kill replace defeat lead host own control appoint sign rescue attack arrest "
    "cause inhibit target encode regulate activate destroy introduce propose establish win manufacture "
    "collect store share disclose use block treat kidnap"
)
# After these, "by" may give a place or an amount.
_NO_ACTIVE = word_set("locate situate bear increase decrease reduce surround accompany know")


def subject_to_agent(question: WhQuestion) -> Iterator[str]:
    """Turn "who wrote the book" into "who was the book written by" and "by whom was the book written"."""
    phrase, classes, first = question.phrase, question.phrase.classes, question.finite + 1
    letter, verb, _ = word_class(phrase.lowered(question.finite))
    participle = _participle(verb)
    if not question.asks_for_subject or not participle or letter not in "DEZz" or question.word == "how":
        return
    stop = next((at for at in range(first + 1, len(phrase)) if classes[at] == "p"), len(phrase))
    if "c" in classes[first:] or not (phrase.is_noun_phrase(first, stop) and phrase.is_noun_phrase(first)):
        return
    # Only something definite makes a good subject, and a title like "Great Expectations" only looks plural.
    is_name = classes[stop - 1] == "P" and not phrase.lowered(phrase.head(first, stop)).endswith("s")
    if phrase.lowered(first) != "the" and not is_name:
        return
    be = form_of_be(is_past=letter in "DE", is_plural=phrase.is_plural(first, stop))
    clause = joined(be, phrase.text(first, stop), participle)
    if stop == len(phrase):
        yield joined(question.front, clause, "by")
    if phrase.lowered(stop) in ("", "in", "on", "at", "during"):
        yield joined("by", "whom" if question.word == "who" else question.front, clause, phrase.text(stop))


def object_to_subject(question: WhQuestion) -> Iterator[str]:
    """Turn "which enzyme does aspirin block" into "which enzyme is blocked by aspirin"."""
    phrase, last = question.phrase, len(question.phrase) - 1
    if question.verb == last and question.word in ("what", "which") and not question.has_preposition:
        is_plural = phrase.is_plural(0, question.finite)
        if passive := _passive(phrase, question.finite, last, is_plural=is_plural):
            yield joined(question.front, *passive)


def yes_or_no_as_passive(phrase: Phrase) -> Iterator[str]:
    """Turn "does the site collect my data" into "is my data collected by the site"."""
    verb = plain_verb(phrase, 0) if phrase.lowered(0) in DO else None
    if not verb or not re.fullmatch("[dm]?[JjNnLz']*[NnLz]", phrase.classes[verb + 1 :]):
        return
    if passive := _passive(phrase, 0, verb, is_plural=phrase.is_plural(verb + 1, len(phrase))):
        yield joined(passive[0], phrase.text(verb + 1), passive[1])


def as_active(question: WhQuestion) -> Iterator[str]:
    """Turn "which enzyme is blocked by aspirin" into "which enzyme does aspirin block"."""
    phrase, finite, agent = question.phrase, question.finite, question.finite + 3
    be, (letter, verb, _) = phrase.lowered(finite), word_class(phrase.lowered(finite + 1))
    if (
        not question.asks_for_subject
        or be not in BE
        or letter not in "DK"
        or phrase.lowered(agent - 1) != "by"
    ):
        return
    if (
        verb not in _NO_ACTIVE
        and phrase.is_noun_phrase(agent)
        and not re.search("[#p]", phrase.classes[agent:])
    ):
        is_plural = "c" in phrase.classes[agent:] or phrase.is_plural(agent, len(phrase))
        do = "did" if be in ("was", "were") else "do" if is_plural else "does"
        yield joined(question.front, do, phrase.text(agent), verb)


def _passive(phrase: Phrase, auxiliary: int, verb: int, *, is_plural: bool) -> tuple[str, str] | None:
    """Give "is" and "blocked by aspirin" for "does aspirin block"."""
    participle, do = _participle(phrase.lowered(verb)), phrase.lowered(auxiliary)
    if not participle or do not in DO or not phrase.is_noun_phrase(auxiliary + 1, verb):
        return None
    be = form_of_be(is_past=do == "did", is_plural=is_plural)
    return be, joined(participle, "by", phrase.text(auxiliary + 1, verb))


def _participle(verb: str) -> str | None:
    forms = past_forms(verb) if verb in _TRANSITIVE else None
    return forms[1] if forms else None
