"""Find the subject and the finite verb of a statement."""

import re
from typing import NamedTuple

from augment.lexicon.word_classes import past_forms, word_class, word_set
from augment.text.grammar.phrase import DO, HAVE, LONGEST_NOUN_PHRASE, Phrase, joined

# A word that can be a noun too is the verb only where what follows could not continue a noun phrase.
_FINITE_VERB = re.compile(
    r"""(?<=[NnLzP\#i]) A? (?P<verb>
          [xED]
        | Z(?![oxVD]) | (?<=A)z(?![oxVD]) | (?<=[NnP])z(?=[dmPk]) | (?<=P)z(?=[wet])   # after a singular noun
        | (?<=[Lz])V | (?<=[Lz]A)V | (?<=[Lz])n(?=[dmekw])                              # after a plural
        | (?<=i)[Vznj] | (?<=iA)[Vnj]                                                   # after a pronoun
    )""",
    re.VERBOSE,
)
# A remark in commas may part the subject from its verb: "Olsen, an architect, drew the plans".
_AFTER_REMARK = re.compile(
    r"[^,xEZw]{1,12}(?P<remark>,(?:w[^,.]{1,16}|[dDK][^,.xEZ]{1,16}|#),)A?(?P<verb>[xEDZ])"
)
_FINITE_VERB_IN_CLAUSE = re.compile(r"[^swci,.\"]*?(?:(?<![tb]),?[xEZ]|(?<=[NnLzP])D[dmP#])")
_FINITE_VERB_AFTER_LIST = re.compile(r"[^swi.\"]*?(?:(?<![tbc])(?<!cA)[xEZ]|[Lz]V|(?<=[NnLzP]),?D[dmP#])")
# Before a preposition, these are nearly always participles that describe a noun.
_DESCRIBING = word_set(
    "related associated based used located situated involved compared linked made found held"
)
_REPORTING = word_set("claim state report note demand promise fear hope remark comment doubt wonder")


class Inversion(NamedTuple):
    """A subject and its verb in a question's order: `auxiliary` is "did", and `text` is "did Olsen draw"."""

    auxiliary: str
    text: str


class Clause(NamedTuple):
    """Where the parts of a statement begin, by word.

    The subject ends before `subject_end`. That is `predicate`, unless a remark in commas comes between. The
    finite verb is at `verb`, which is `predicate` unless an adverb comes first.
    """

    phrase: Phrase
    subject: int
    subject_end: int
    predicate: int
    verb: int

    def inverted(self) -> Inversion | None:
        phrase, verb = self.phrase, self.phrase.lowered(self.verb)
        subject = phrase.text(self.subject, self.subject_end, asides=False)
        adverb = phrase.text(self.predicate, self.verb)
        letter, plain, _ = word_class(verb)
        if letter == "x":
            if verb not in HAVE | DO or re.match("A?[bDK!]", phrase.classes[self.verb + 1 :]):
                return Inversion(verb, joined(verb, subject, adverb))
            plain, letter = "do" if verb in DO else "have", "D" if verb in ("did", "had") else "V"
        # "Put" and "cut" do not show their tense.
        if not plain or verb == plain == (past_forms(plain) or [""])[0]:
            return None
        auxiliary = "did" if letter in "DE" else "do" if verb == plain else "does"
        return Inversion(auxiliary, joined(auxiliary, subject, adverb, plain))


def main_clause(phrase: Phrase, first: int = 0) -> Clause | None:
    """Find the subject that begins at this word, and its verb. None unless both are beyond doubt."""
    classes = phrase.classes
    if found := _AFTER_REMARK.match(classes, first):
        subject_end, predicate = found.span("remark")
    elif found := _FINITE_VERB.search(classes, first + 1, first + LONGEST_NOUN_PHRASE + 3):
        subject_end = predicate = found.start()
    else:
        return None
    clause = Clause(phrase, first, subject_end, predicate, found.start("verb"))
    if classes[first:subject_end] == "i":
        return clause
    is_sure = phrase.is_noun_phrase(first, subject_end) and _agrees(clause) and not _may_be_in_subject(clause)
    return clause if is_sure else None


def _agrees(clause: Clause) -> bool:
    """A verb that does not agree with its subject is a sign that one of them was mistaken."""
    phrase, first, stop, _, verb = clause
    head = phrase.head(first, stop)
    if "c" in phrase.classes[first:stop] or phrase.classes[head] in "P#" or phrase.lowered(head) == "data":
        return True
    if phrase.lowered(verb) in ("is", "was", "has", "does") or phrase.classes[verb] in "Zz":
        return not phrase.is_plural(first, stop)
    is_plural = phrase.lowered(verb) in ("are", "were", "have", "do") or phrase.classes[verb] in "Vn"
    return not is_plural or phrase.is_plural(first, stop)


def _may_be_in_subject(clause: Clause) -> bool:
    """What looks like the verb is not, in "the money raised by us is" and "the terror suspects at it are"."""
    phrase, verb = clause.phrase, clause.verb
    classes, following = phrase.classes, phrase.lowered(verb + 1)
    if classes[verb] == "x":
        return False
    if classes[verb + 1 : verb + 2] in ("p", "t"):
        is_participle = classes[verb] == "D" and (following == "by" or phrase.lowered(verb) in _DESCRIBING)
        return is_participle or _FINITE_VERB_AFTER_LIST.match(classes, verb + 1) is not None
    if classes[verb] in "zn" and following in ("each", "all", "both"):
        return True
    # "RNA sequences that" begins a relative clause, and "Olsen claims that" does not.
    if classes[verb : verb + 2] == "zw":
        return word_class(phrase.lowered(verb)).verb not in _REPORTING
    return _FINITE_VERB_IN_CLAUSE.match(classes, verb + 1) is not None
