"""Find the parts of a question, and put its subject back before its verb."""

import re
from typing import NamedTuple

from augment.lexicon.english import third_person
from augment.lexicon.word_classes import past_forms, word_class, word_set
from augment.text.grammar.phrase import BE, DO, HAVE, Phrase, joined

# The question word with what it governs: "in which year", "what kind of fish", "how old".
_FRONT = re.compile(
    r"[pto]?w(?:[dJjA](?=x)|d?[JjNnP#-]*[NnPLz](?:o[JjNnP]*[NnPLz])?)?(?=A?[xEDZ])|w(?=z[dmPk])"
)
# No noun can follow "who", so a word with -s is its verb.
_WHO = re.compile(r"w(?=A?[xEDZz])")
_IS_UNCLEAR = re.compile(r"\?|c[wx]|,w")
# After "is" or "can", these show that the question word is itself the subject.
_PREDICATE = re.compile(r"x[A!]*(?:[VbKtp]|[DG](?![JjNnLzP])|[Jj](?=[pto]|$))")
_LATER_AUXILIARY = re.compile(r"[^sw]*?(?<!t)x")
# Before "of", a word that may be a noun is one: "did they gain control of it".
_PLAIN_VERB = re.compile(r"(?<=[NnLzP#ie])A?(?P<verb>[Vbx]|[njN](?!o))")
_PARTICIPLE = re.compile(r"(?<=[NnLzP#i])A?(?P<verb>b?[DKG])(?:[pto]?$|(?=[pt]))")
_IS_SO = re.compile(r"x(?P<subject>[^A]+?[NnLzP]|[ie])A?[JjDK](?:[pto].+)?")
# "Can you tell me" asks for more than a yes or a no.
_REQUESTING = word_set("tell know name list explain describe")


class WhQuestion(NamedTuple):
    """A question that begins with a question `word`, perhaps after a preposition.

    governs: whether more words go with the question word, as in "which year" and "how old".
    finite: where the finite verb is, or an adverb before it.
    verb: where the main verb is, if the subject comes between it and an auxiliary and that is beyond doubt.
    """

    phrase: Phrase
    word: str
    has_preposition: bool
    governs: bool
    finite: int
    asks_for_subject: bool
    verb: int | None

    @property
    def front(self) -> str:
        return self.phrase.text(0, self.finite)

    def statement(self) -> str | None:
        """Give all that follows the front in a statement's order: "Olsen drew the plans"."""
        phrase, finite = self.phrase, self.finite
        if self.asks_for_subject:
            return phrase.text(finite)
        if self.verb is not None:
            return _uninverted(phrase, finite, self.verb)
        # Either side may be the subject of "which gene is the cause".
        if self.governs and (self.word != "how" or phrase.lowered(1) in ("many", "much")):
            return None
        if phrase.lowered(finite) not in BE or not phrase.is_noun_phrase(finite + 1):
            return None
        # "When is the match on television" does not end with its subject.
        ends_with_subject = self.word in ("what", "who", "which") or "p" not in phrase.classes[finite:]
        is_definite = phrase.classes[finite + 1] != "J" and phrase.lowered(finite + 1) != "a"
        return (
            joined(phrase.text(finite + 1), phrase.lowered(finite))
            if ends_with_subject and is_definite
            else None
        )


def wh_question(phrase: Phrase) -> WhQuestion | None:
    classes = phrase.classes
    found = (_WHO if phrase.lowered(0) == "who" else _FRONT).match(classes)
    if not found or _IS_UNCLEAR.search(classes):
        return None
    has_preposition, finite = classes[0] != "w", found.end()
    word, governs = phrase.lowered(has_preposition), finite > has_preposition + 1
    if word == "that" or (governs and word not in ("what", "which", "whose", "how")):
        return None
    if classes[finite] == "x" and not _PREDICATE.match(classes, finite):
        return WhQuestion(phrase, word, has_preposition, governs, finite, False, _main_verb(phrase, finite))
    may_be_subject = word in ("what", "which", "who", "whose") or phrase.lowered(1) in ("many", "much")
    if (
        has_preposition
        or not may_be_subject
        or phrase.lowered(finite) in DO
        or classes.startswith("Ax", finite)
    ):
        return None
    # In "which drug made by Roche is safe", the first verb only describes the noun.
    if governs and classes[finite] != "x" and _LATER_AUXILIARY.match(classes, finite):
        return None
    return WhQuestion(phrase, word, False, governs, finite, True, None)


def yes_or_no_statement(phrase: Phrase) -> str | None:
    """Give "the site collects data" for "does the site collect data"."""
    if phrase.classes[:1] != "x" or re.search(r"[?!,]|c[xw]", phrase.classes):
        return None
    if phrase.lowered(0) in BE:
        found = _IS_SO.fullmatch(phrase.classes)
        if not found or not _is_subject(phrase, 1, stop := found.end("subject"), pronouns="ie"):
            return None
        return joined(phrase.text(1, stop), phrase.lowered(0), phrase.text(stop))
    # "Shall I" asks for advice, and no statement does.
    verb = None if phrase.lowered(0) in (*HAVE, "shall") else plain_verb(phrase, 0)
    return None if verb is None or phrase.lowered(verb) in _REQUESTING else _uninverted(phrase, 0, verb)


def plain_verb(phrase: Phrase, auxiliary: int) -> int | None:
    """Find the verb that "do" or a modal goes with: "collect" in "does the site collect data"."""
    classes, candidates = phrase.classes, []
    for found in _PLAIN_VERB.finditer(classes, auxiliary + 1):
        verb = found.start("verb")
        # "This" is a pronoun in "does this help", but not in "does this free toy help".
        has_subject = _is_subject(phrase, auxiliary + 1, found.start(), "ie" if classes[verb] == "V" else "i")
        if has_subject and word_class(phrase.lowered(verb)).verb == phrase.lowered(verb):
            candidates.append(verb)
    for likeliest in ("Vxb", "nj", "N"):
        if verbs := [at for at in candidates if classes[at] in likeliest]:
            return verbs[0] if len(verbs) == 1 else None
    return None


def _main_verb(phrase: Phrase, auxiliary: int) -> int | None:
    if phrase.lowered(auxiliary) not in BE | HAVE:
        return plain_verb(phrase, auxiliary)
    found = _PARTICIPLE.search(phrase.classes, auxiliary + 2)
    if not found or not _is_subject(phrase, auxiliary + 1, found.start(), "i"):
        return None
    if re.search("[DK]", phrase.classes[found.end() :]):
        return None
    # In "what is the gene mutated in ataxia", the participle only describes the subject.
    asks_for_noun = phrase.lowered(0) in ("what", "which", "who") and phrase.classes[-1] not in "pto"
    names = phrase.lowered(found.end("verb") - 1) in ("called", "named")
    return None if asks_for_noun and phrase.lowered(auxiliary) in BE and not names else found.start("verb")


def _is_subject(phrase: Phrase, first: int, stop: int, pronouns: str) -> bool:
    return (stop == first + 1 and phrase.classes[first] in pronouns) or phrase.is_noun_phrase(first, stop)


def _uninverted(phrase: Phrase, auxiliary: int, verb: int) -> str | None:
    word, plain = phrase.lowered(auxiliary), phrase.lowered(verb)
    if word not in DO:
        subject_end = verb - (phrase.classes[verb - 1] == "A")
        return joined(phrase.text(auxiliary + 1, subject_end), word, phrase.text(subject_end))
    # A second verb would need its tense too: "did she draw and sell".
    if word != "do" and re.search("[c,]A?[Vnj]", phrase.classes[verb:]):
        return None
    tensed = {"do": plain, "does": third_person(plain), "did": (past_forms(plain) or [""])[0]}[word]
    return joined(phrase.text(auxiliary + 1, verb), tensed, phrase.text(verb + 1)) if tensed else None
