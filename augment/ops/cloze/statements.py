"""Find what a sentence plainly states: a main clause that is whole without the rest of the sentence."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from augment.lexicon.word_classes import word_class, word_set
from augment.text.entities import SURNAME_TITLES
from augment.text.grammar.clauses import Clause, main_clause
from augment.text.grammar.phrase import Phrase

_LONGEST_SENTENCE, _LONGEST_PREDICATE = 700, 28
# Each side of one of these is a statement of its own, unless it is in a quotation, an aside or a condition.
_BREAK = re.compile(r"^(?:[Bb]ut|[Ss]o|[Yy]et) |(?<!thing)(?: ?,)? but | ?; ")
_IS_NESTED = re.compile(r"[\"“(:]|``|not only|^(?:[Ii]f|[Ww]hen|[Uu]nless)\b")
# A statement that begins so has no subject to ask for or about.
_HAS_NO_SUBJECT = re.compile(r"(?:[Ii]t|[Tt]hey|[Tt]his) (?:is|was|are|were) |(?:[Tt]here|[Tt]hat) ")
# What may come before the subject: "However,", and then "In May 1887,", "If it rains," or "In 1887".
_OPENING = re.compile(
    r"(?:[Acs],|[Ac](?=[dmiP]))?"
    r"(?:(?P<year>p#)(?=[dmi])|(?P<lead>(?:s[^,.?\"]{1,14}|p[^,.?\"xEZ]{1,14})(?:(?<=P#),#)?),)?"
)
# An opening that ends with one of these only ties the sentence to the last, as "in addition" does.
_CONNECTIVES = word_set(
    "addition fact example instance contrast general particular conclusion summary result turn course case "
    "end meantime short total hand words all that this way part"
)
# A main clause is over at a full stop, at a verb or pronoun after "and", and at a remark after a comma.
_END = re.compile(r"\.|,?c(?=A?[ixEZ]|A?D(?![JjNnLz]))|,(?=[swGi]|A[GDp]|p[^#]|D[pt])|$")
_SECOND_CLAUSE = re.compile(r"(?P<joint>,?c)(?=(?<=,c)(?P<has_verb>[^sw]*?[xEZ])|[dmeP]|[NnLz]+x)|[sw]")
_NAMES_SPEAKER = re.compile(r",[^,]{1,8}[DZ]\.$|,[DZ][dP]")
_ENDS_WELL = re.compile(r"(?:[NnLzP#JjDKkuEVZG]|[^c,]A|[NnLzP]\")$")
# A heading or a date that has run into the subject would pass for a part of it.
_HAS_HEADING = re.compile(r"\n|  | on [A-Z]\w+day|\d [A-Z]|[A-Z]{3} [A-Z]{3}|^(?!The)(?:[A-Z]\w+ ){4}")
_ENDS_WITH_LETTER = re.compile(r"\. (?<=[a-z]{4} [A-Z]\. )[A-Z]")
# The full stop of "PU.1" ends nothing, and "not only" needs its "but".
_GOES_ON = re.compile(r"[A-Za-z]\.[a-z0-9]\w*$|not only")
# Scraped text has stray marks, and sentences that run into each other.
_IS_GARBLED = re.compile(r"[?()]|[NnLzPJj#]T")


class Statement(NamedTuple):
    """A clause that is over before the word `end`. `lead` is the words that open it, such as "In 1887"."""

    clause: Clause
    end: int
    lead: range


def statements(sentence: str, offset: int) -> Iterator[Statement]:
    if len(sentence) > _LONGEST_SENTENCE or not sentence.endswith((".", "!", '."', ".”", "''")):
        return
    may_break = "ut " in sentence or ";" in sentence or sentence[:3].lower() in ("so ", "yet")
    breaks = _BREAK.finditer(sentence) if may_break and not _IS_NESTED.search(sentence) else ()
    for (_, start), (stop, _) in pairwise([(0, 0), *(found.span() for found in breaks), (len(sentence), 0)]):
        if not _HAS_NO_SUBJECT.match(sentence, start):
            yield from _statement(Phrase(sentence[start:stop], offset + start))


def _statement(phrase: Phrase) -> Iterator[Statement]:
    opening = _OPENING.match(phrase.classes)
    if opening and (clause := main_clause(phrase, opening.end())) and _is_whole(clause, end := _end(clause)):
        lead = range(*max(opening.span("lead"), opening.span("year")))
        is_connective = len(lead) <= 4 and phrase.lowered(lead.stop - 1) in _CONNECTIVES
        yield Statement(clause, end, range(0) if is_connective else lead)


def _end(clause: Clause) -> int:
    classes, first = clause.phrase.classes, clause.verb + 2
    found = _END.search(classes, first)
    end = found.start() if found else len(classes)
    for second in _SECOND_CLAUSE.finditer(classes, clause.verb + 1):
        # After "that" or "because", a second clause may belong to that word.
        if second.start() >= end or not second["joint"]:
            break
        if second["has_verb"] or main_clause(clause.phrase, second.end()):
            return second.start()
    speaker = _NAMES_SPEAKER.search(classes, first)
    return min(end, speaker.start()) if speaker else end


def _is_whole(clause: Clause, end: int) -> bool:
    phrase, classes = clause.phrase, clause.phrase.classes
    predicate, following = classes[clause.verb : end], classes[end : end + 2]
    if (
        len(predicate) > _LONGEST_PREDICATE
        or _IS_GARBLED.search(classes, 0, end)
        or classes.count('"', 0, end) % 2
    ):
        return False
    if _HAS_HEADING.search(phrase.as_written(clause.subject, clause.subject_end)):
        return False
    # The full stop of "vitamin E. Most" may be taken for an initial's, and that of "Capt." for a sentence's.
    if (
        _ENDS_WITH_LETTER.search(phrase.as_written(clause.subject, end))
        or phrase.words[end - 1] in SURNAME_TITLES
    ):
        return False
    if predicate[1:2] in (",", ".") or not _ENDS_WELL.search(predicate) or phrase.lowered(end) == ":":
        return False
    if following in ("", "."):
        return True
    if _GOES_ON.search(phrase.as_written(clause.verb, min(end + 2, len(phrase)))):
        return False
    # The cut may have fallen in a list, in what somebody said, or in a clause that has no verb yet.
    is_in_list = re.search(",[^c]*$", predicate)
    is_quoting = word_class(phrase.lowered(clause.verb)).verb in ("say", "tell", "believe", "think")
    return not (is_in_list or is_quoting or re.search("w[^xEDZVzn]*$", predicate))
