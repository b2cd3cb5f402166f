"""Move a preposition, a question word or a condition from one end of a question to the other."""

import re
from collections.abc import Iterator

from augment.lexicon.word_classes import word_class, word_set
from augment.text.entities import DATE
from augment.text.grammar.clauses import main_clause
from augment.text.grammar.phrase import Phrase, joined
from augment.text.grammar.questions import WhQuestion

_NOUN_ASKERS = ("what", "which", "who", "whom")
_MOVABLE = word_set("in on at to from with by for into of about")
# What follows one of these may be a part of the verb, as in "stand for" and "take on".
_TAKE_PARTICLES = word_set(
    "stand look go come take put turn get give log sign check opt move hold carry pass kick set break drop "
    "bring let hang catch live use know account call ask wait do be have die think"
)
_KEEP_PREPOSITION = word_set(
    "of year month day date time century decade age purpose purposes reason way extent"
)
_ASKS_LATE = re.compile(r"[^sw,c]+[DEKZpto](?P<front>w(?:[JjNnP]*[NnLz](?:o[NnLz])?)?)(?P<rest>p[^sw,c]+)?")
_OPENS_WITH_CONDITION = re.compile(r"(?P<condition>[psw][^,w]+),(?:[pto]?w|x)[^,sw]*[^,swpto]")
_CONDITIONS = word_set("if when after before during while according")
_DATE = re.compile(rf"(?:in|on) (?:{DATE})")
# After these, "if" and "after" begin no condition of the whole question: "ask if", "soon after".
_BIND_WHAT_FOLLOWS = word_set(
    "know tell ask see check say even only just right long soon years months days hours"
)
_REFER_BACK = word_set("he she it they his her its their him them this these there so")


def with_preposition_moved(question: WhQuestion) -> Iterator[str]:
    """Turn "what city is it in" into "in what city is it", or the other way round."""
    phrase, classes, last = question.phrase, question.phrase.classes, len(question.phrase) - 1
    if (
        question.asks_for_subject
        or question.word not in _NOUN_ASKERS
        or re.search("[sw,]", classes[question.finite :])
    ):
        return
    if question.has_preposition:
        may_move = phrase.lowered(0) in _MOVABLE and _KEEP_PREPOSITION.isdisjoint(question.front.split())
        if may_move and question.verb and classes[last] not in "ptou":
            yield joined(re.sub("^whom", "who", phrase.text(1)), phrase.lowered(0))
    elif (preposition := phrase.lowered(last)) in _MOVABLE:
        verb = word_class(phrase.lowered(last - 1)).verb
        follows_verb = question.verb == last - 1 and verb not in _TAKE_PARTICLES
        follows_name = question.governs and classes[last - 1] == "P" and preposition in ("in", "from")
        if follows_verb or follows_name:
            yield joined(preposition, re.sub("^who ", "whom ", phrase.text(0, last)))


def with_question_word_first(phrase: Phrase) -> Iterator[str]:
    """Turn "Olsen drew which plans in 1887" into "which plans did Olsen draw in 1887"."""
    found = _ASKS_LATE.fullmatch(phrase.classes)
    if not found or phrase.lowered(found.start("front")) not in _NOUN_ASKERS:
        return
    # In "she sold what to whom" or "what of it", the rest may belong to the question word.
    if found["front"] == "w" and found["rest"]:
        return
    first, stop = found.span("front")
    clause = main_clause(phrase)
    if (
        clause
        and clause.verb < first
        and clause.subject_end == clause.predicate
        and (inversion := clause.inverted())
    ):
        yield joined(
            phrase.text(first, stop), inversion.text, phrase.text(clause.verb + 1, first), phrase.text(stop)
        )


def with_condition_last(phrase: Phrase) -> Iterator[str]:
    """Turn "if it rains, what opens" into "what opens if it rains"."""
    if found := _OPENS_WITH_CONDITION.fullmatch(phrase.classes):
        condition, question = phrase.text(0, found.end("condition")), phrase.text(found.end("condition") + 1)
        may_move = phrase.lowered(0) in _CONDITIONS or _DATE.fullmatch(condition)
        # A pronoun cannot come before the noun that it stands for.
        if may_move and _REFER_BACK.isdisjoint(question.split()):
            yield joined(question, condition)


def with_condition_first(phrase: Phrase, passage: str) -> Iterator[str]:
    """Turn "who won in 1887" into "in 1887, who won"."""
    classes = phrase.classes
    if not re.fullmatch(r'(?:[pto]?w|x)[^,"]*', classes):
        return
    places = (at for at in range(2, len(phrase) - 1) if classes[at] in "swc" or _opens_condition(phrase, at))
    place = next(places, None)
    if place is None or not _opens_condition(phrase, place) or re.search("[wc]", classes[place + 1 :]):
        return
    word = phrase.lowered(place)
    if phrase.lowered(place - 1) in _BIND_WHAT_FOLLOWS or classes[place - 1] in "ptocxdwDK":
        return
    # It may belong to a second verb, or to a noun where there is no verb: "who was king after Olav".
    verbs = len(re.findall("[VDEKZG]", classes[:place]))
    if verbs > 1 or (not verbs and word in ("after", "before", "during", "while")):
        return
    # A question in lower case does not show that it quotes a title.
    if word not in _CONDITIONS or f"{word} {phrase.lowered(place + 1)}".title() not in passage:
        yield f"{phrase.text(place)}, {phrase.text(0, place)}"


def _opens_condition(phrase: Phrase, place: int) -> bool:
    if phrase.classes[place] not in "psw":
        return False
    return phrase.lowered(place) in _CONDITIONS or _DATE.fullmatch(phrase.text(place)) is not None
