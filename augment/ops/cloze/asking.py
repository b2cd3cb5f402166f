"""Turn a statement into questions for its subject, its object, a count, a date, a place or a reason.

Each answer is a whole part of the clause. Where the bounds of a part are in doubt, it is not asked for.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from augment.lexicon.english import third_person
from augment.lexicon.word_classes import word_class, word_set
from augment.ops.cloze.question_words import WHAT_PLACE, WHO_OR_WHAT, kind_of, question_word
from augment.ops.cloze.statements import Statement
from augment.ops.passage import Passage
from augment.text.entities import DATE
from augment.text.grammar.phrase import BE, HAVE, NOUN_PHRASE, SIMPLE_PHRASE, joined
from augment.text.spans import Span

_LONGEST_OBJECT, _LONGEST_REASON = 14, 28
_AFTER_BE_OR_HAVE = re.compile(r"(?:A?[bDK])*")
_AFTER_MODAL = re.compile(r"A?[Vnjbx](?:A?[bDK])*")
_COUNT = re.compile(r"#+(?P<counted>[JjNn]*[Lz])")
# An object may go on with a list or with a relative clause.
_OBJECT = re.compile(rf"{NOUN_PHRASE}(?:(?:,{SIMPLE_PHRASE})+,?c{NOUN_PHRASE}|(?P<relative>w)[^,]+)?")
_PURPOSE = re.compile(r"[^t]+(?P<reason>t(?:V|[nj](?=[dmkei]))[^.?()\"]+)\.?$")
_PLACE = re.compile(r"P+(?:,P+)*(?=$|p)")
_DATE = re.compile(DATE)
# After another verb or a comma, a date or a reason may be that of something else.
_HAS_NO_VERB = re.compile(r"[dmeNnLzPJjpo'\"#uk-]*")
_VAGUE_OPENINGS = word_set("another few both each some all other additional further")
_HUMAN_VERBS = word_set(
    "say tell ask explain realize realise decide believe think want agree argue write die marry learn hope "
    "admit insist refuse promise claim announce confess"
)
_SINGULAR = {"are": "is", "were": "was", "have": "has", "do": "does"}
# These take a description, a measure or half of an idiom, and no object that "what" could stand for.
_TAKE_NO_OBJECT = word_set(
    "be become seem look feel sound taste smell remain stay appear last cost weigh take make get give go "
    "come do put keep turn pay play say tell ask call name mean let run fall rise grow work live die arrive "
    "happen occur consider think know try range vary"
)
_BEFORE_OBJECT = word_set("by with from to on for of about into")
_WITHIN_OBJECT = word_set("about between like including")
_CONDITIONS = word_set("when if while whenever unless because")
# After the object of one of these verbs, these words begin another part of the clause.
_AFTER_OBJECT = {
    verb: word_set(words)
    for verbs, words in {
        "share combine provide compare replace mix": "with to",
        "disclose send transfer sell add bring offer use need require": "to",
        "collect receive obtain gather remove buy": "from through for",
    }.items()
    for verb in verbs.split()
}
# After the object of one of these verbs, "to" gives a purpose, unless it goes with a noun: "the right to".
_HAVE_PURPOSE = word_set("use collect share disclose process store gather combine")
_TAKE_INFINITIVE = word_set("right ability option permission consent decision request attempt way")


class Cloze(NamedTuple):
    question: str
    answer: Span


class Asker:
    """In the methods, `front` is the subject and verbs as a question has them, and `first` the next word."""

    def __init__(self, passage: Passage, statement: Statement) -> None:
        self._passage = passage
        self._clause, self._end, self._lead = statement
        self._phrase = self._clause.phrase
        self._classes = self._phrase.classes

    def questions(self) -> Iterator[Cloze]:
        yield from self._subject()
        # What was not done has no object, date or place to ask for.
        inversion = None if "!" in self._classes[: self._end] else self._clause.inverted()
        if not inversion:
            return
        after = first = self._clause.verb + 1
        if inversion.auxiliary == self._phrase.lowered(self._clause.verb):
            verbs = _AFTER_BE_OR_HAVE if inversion.auxiliary in BE | HAVE else _AFTER_MODAL
            if not (group := verbs.match(self._classes, after, self._end)):
                return
            first = group.end()
        front, verb = joined(inversion.text, self._text(after, first)), self._phrase.lowered(first - 1)
        yield from self._reason(front, first, word_class(verb).verb)
        if verb not in BE and verb != "be":
            yield from self._date(front, first)
            if first < self._end:
                yield from self._object(front, first, word_class(verb).verb)
                yield from self._place(front, first)

    def _subject(self) -> Iterator[Cloze]:
        phrase, first, stop, predicate, verb = self._clause
        if self._classes[first] == "i" or phrase.lowered(first) in _VAGUE_OPENINGS:
            return
        # In "the trouble is that it leaks", the subject only announces what follows.
        if phrase.lowered(verb) in BE and self._classes[verb + 1 : verb + 2] in ("w", "t", "s", "i"):
            return
        if counted := self._counted(first, stop):
            words = "how many", self._text(counted.start, stop), self._text(predicate, self._end)
            yield self._cloze(words, range(first, counted.start))
        elif word := question_word(self._passage, phrase, first, stop):
            plain = word_class(phrase.lowered(verb)).verb
            if word in (WHO_OR_WHAT, WHAT_PLACE) and plain in _HUMAN_VERBS:
                word = "who"
            if (word, plain) != ("who", "include"):
                rest = self._text(predicate, verb), self._singular_verb(), self._text(verb + 1, self._end)
                yield self._cloze((word, *rest), range(first, stop))

    def _singular_verb(self) -> str:
        """A question word takes a singular verb, unless a noun or a second verb must agree with that."""
        verb = self._clause.verb
        word, rest = self._phrase.lowered(verb), self._classes[verb + 1 : self._end]
        has_noun = word in BE and not re.match("[A!]*(?:[DKGp]|[Jj](?![JjNnLz]))", rest)
        if has_noun or re.search("c[AVn]", rest):
            return word
        is_plain = self._classes[verb] in "Vnj" and self._clause.inverted() is not None
        return third_person(word) if is_plain else _SINGULAR.get(word, word)

    def _object(self, front: str, first: int, verb: str) -> Iterator[Cloze]:
        phrase, classes, end = self._phrase, self._classes, self._end
        preposition = phrase.lowered(first) if phrase.lowered(first) in _BEFORE_OBJECT else ""
        has_be = phrase.lowered(self._clause.verb) in BE or "b" in classes[self._clause.verb : first]
        is_passive = has_be and classes[first - 1] in "DK"
        if is_passive and not preposition:
            return
        if not verb or (verb in _TAKE_NO_OBJECT and not (is_passive and preposition == "by")):
            return
        first += bool(preposition)
        # Before any other word, "to" may begin an infinitive.
        if preposition == "to" and classes[first : first + 1] not in ("d", "m", "P"):
            return
        if not (stop := self._object_end(first, verb)):
            return
        counted = self._counted(first, stop)
        if counted and not preposition and classes[counted.stop : counted.stop + 1] in ("", ".", "p", "s"):
            words = "how many", self._text(counted.start, counted.stop), front, self._text(counted.stop, end)
            yield self._cloze(words, range(first, counted.start))
        elif "#" not in classes[first : phrase.head(first, stop) + 1]:
            word = question_word(self._passage, phrase, first, stop)
            if word:
                yield self._cloze((word, front, preposition, self._text(stop, end)), range(first, stop))

    def _object_end(self, first: int, verb: str) -> int | None:
        """An object runs to the clause's end, a condition, a time or another part of the clause."""
        phrase, classes, stop = self._phrase, self._classes, self._end
        for place in range(first + 1, self._end):
            if classes[place] == "w" and phrase.lowered(place) not in _CONDITIONS:
                break
            word = phrase.lowered(place)
            if word in _CONDITIONS or word in _AFTER_OBJECT.get(verb, ()) or self._is_final_time(place):
                stop = place
                break
            # There is no telling whether "for the riots" goes with the object or with the verb.
            if classes[place] == "p" and word not in _WITHIN_OBJECT:
                return None
        found = _OBJECT.fullmatch(classes, first, stop) if stop - first <= _LONGEST_OBJECT else None
        if not found or (
            found["relative"] and phrase.lowered(found.start("relative")) not in ("that", "which", "who")
        ):
            return None
        # After a comma, a participle or "such as" may still be a part of the object.
        return None if stop == self._end and re.match(",[^wc]", classes[stop:]) else stop

    def _is_final_time(self, place: int) -> bool:
        """Whether the clause ends with "in 1887" or "for nine days", from this word on."""
        if self._classes[place] != "p":
            return False
        is_time = word_class(self._phrase.lowered(self._end - 1)).category == "time"
        return self._date_end(place) == self._end or (
            is_time and self._classes.count("p", place, self._end) == 1
        )

    def _date(self, front: str, first: int) -> Iterator[Cloze]:
        lead, end = self._lead, self._end
        dates = [range(at + 1, stop) for at in range(first, end) if (stop := self._date_end(at))]
        if lead and not dates and self._date_end(lead.start) == lead.stop:
            yield self._cloze(("when", front, self._text(first, end)), lead[1:])
        elif len(dates) == 1 and not lead:
            start, stop = dates[0].start - 1, dates[0].stop
            # "In 1887 or 1888" and "in May through July" go on.
            is_whole = stop == end or (self._classes[stop] == "p" and self._phrase.lowered(stop) != "through")
            if stop <= end and is_whole and _HAS_NO_VERB.fullmatch(self._classes, first, start):
                yield self._cloze(("when", front, self._text(first, start), self._text(stop, end)), dates[0])

    def _place(self, front: str, first: int) -> Iterator[Cloze]:
        found = (
            _PLACE.match(self._classes, first + 1, self._end) if self._phrase.lowered(first) == "in" else None
        )
        if found and kind_of(self._passage, self._phrase, found.end() - 1) == "place":
            yield self._cloze(("where", front, self._text(found.end(), self._end)), range(*found.span()))

    def _reason(self, front: str, first: int, verb: str) -> Iterator[Cloze]:
        """Ask why of "it sank because it leaked", and of "we use cookies to count visits"."""
        phrase, classes = self._phrase, self._classes
        if "because" in phrase.words[first:]:
            reason = range(phrase.words.index("because", first), len(classes) - 1)
            said = classes[first : reason.start].removesuffix(",")
            if classes[-1] != "." or re.search('[.?,"()]', classes[reason.start : reason.stop]):
                return
        elif verb in _HAVE_PURPOSE and (found := _PURPOSE.match(classes, first)):
            reason = range(*found.span("reason"))
            said = classes[first : reason.start].replace("c", "p")
            if phrase.lowered(reason.start - 1) in _TAKE_INFINITIVE or not phrase.is_noun_phrase(
                first, reason.start
            ):
                return
        else:
            return
        if 2 < len(reason) <= _LONGEST_REASON and _HAS_NO_VERB.fullmatch(said):
            yield self._cloze(("why", front, self._text(first, first + len(said))), reason)

    def _counted(self, first: int, stop: int) -> range | None:
        """Give the words that a number counts, if the phrase begins with one that is no year and no price."""
        found, number = _COUNT.match(self._classes, first, stop), self._phrase.lowered(first)
        is_count = found and not _DATE.fullmatch(number) and number[0] not in "$£€"
        return range(*found.span("counted")) if found and is_count else None

    def _date_end(self, place: int) -> int | None:
        """Give the end of "in 1887" or "on 3 May", if that begins at this word."""
        phrase = self._phrase
        if self._classes[place : place + 2] not in ("p#", "pP", "pJ") or phrase.lowered(place) not in (
            "in",
            "on",
        ):
            return None
        date = _DATE.match(self._passage.text, phrase.span(place + 1, place + 2)[0])
        stops = range(place + 2, min(len(phrase), place + 6) + 1) if date else ()
        return next((stop for stop in stops if date and phrase.span(place, stop)[1] == date.end()), None)

    def _text(self, first: int, stop: int) -> str:
        return self._phrase.text(first, stop, asides=False)

    def _cloze(self, words: tuple[str, ...], answer: range) -> Cloze:
        question = joined(*words)
        if self._lead and answer.start not in self._lead:
            question = f"{self._text(self._lead.start, self._lead.stop)}, {question}"
        if not self._passage.text.islower():
            question = question[0].upper() + question[1:]
        return Cloze(f"{question}?", Span(*self._phrase.span(answer.start, answer.stop)))
