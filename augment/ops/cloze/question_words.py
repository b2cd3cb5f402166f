"""Choose the question word that stands for a noun phrase."""

from augment.lexicon.word_classes import word_class, word_set
from augment.ops.passage import Passage
from augment.text.grammar.phrase import Phrase

# This is asked where the phrase may or may not be people, so that the question is never the wrong one.
WHO_OR_WHAT = "who or what"
WHAT_PLACE = "what place"
_VAGUE_NOUNS = word_set(
    "thing things way ways lot lots bit kind sort rest part time times fact problem reason point question "
    "result idea majority number half none matter case example latter former following day night morning "
    "stuff mind"
)
# With nothing to narrow them down, these only point back to what another sentence names.
_DEMONSTRATIVES = word_set("this these that those such")
_STAND_INS = word_set("practice process approach method term name country city town company group")
# WordNet's first sense of each of these is a person.
_DEVICES = word_set(
    "browser browsers server servers printer printers monitor monitors cleaner cleaners driver"
)


def question_word(passage: Passage, phrase: Phrase, first: int, stop: int) -> str | None:
    """None for a phrase that would be a poor answer, such as "the way" or "last week"."""
    head, classes = phrase.head(first, stop), phrase.classes
    noun = phrase.lowered(head)
    category = "" if noun in _DEVICES else word_class(noun).category
    if noun in _VAGUE_NOUNS or category in ("time", "measure") or classes[head] == "#":
        return None
    if phrase.lowered(first) in _DEMONSTRATIVES or (
        stop - first == 2 and noun in _STAND_INS and classes[first] == "d"
    ):
        return None
    kind = kind_of(passage, phrase, head)
    if kind in ("date", "number"):
        return None
    if kind == "person" or (category == "person" and not kind):
        return "who"
    if kind == "place":
        return WHAT_PLACE
    if category in ("group", "person") or kind == "organisation":
        return WHO_OR_WHAT
    word = phrase.words[head]
    # A word that opens the sentence, as "Doc" may, is a name if it has its capital elsewhere too.
    is_name = kind == "name" or classes[head] == "P" or (stop == 1 and _is_name_elsewhere(passage, word))
    if is_name and head > first and "P" not in classes[first:head]:
        # The noun before a name tells its kind: "the teacher Genshin", "the drug Aspirin".
        return "who" if word_class(phrase.lowered(head - 1)).category == "person" else "what"
    return WHO_OR_WHAT if is_name and not word.isupper() and classes[first] not in "dme" else "what"


def kind_of(passage: Passage, phrase: Phrase, word: int) -> str:
    """Give the kind of the entity that a word is in, if it is in one."""
    # The rules find no name in lower case, so the passage need not be searched for one.
    if phrase.words[word].islower() and not passage.analyser.tagger:
        return ""
    start, _ = phrase.span(word, word + 1)
    return next((entity.kind for entity in passage.entities if entity.start <= start < entity.end), "")


def _is_name_elsewhere(passage: Passage, word: str) -> bool:
    is_repeated = word.istitle() and passage.text.count(word) > 1
    return is_repeated and any(passage[entity] == word for entity in passage.entities)
