"""Split English into words, and give each the letter of its class, so that patterns can match the grammar.

The letters are those of `lexicon.word_classes`. Commas, brackets, quotation marks, hyphens and the apostrophe
of a possessive stand for themselves. "." is any mark that ends a clause, "T" is a function word with a
capital, and "?" is anything else.
"""

import re
from functools import lru_cache
from itertools import accumulate

from augment import lexicon
from augment.lexicon.names import MEN, WOMEN
from augment.lexicon.word_classes import FUNCTION_CLASSES, NEGATION, word_class, word_set

# A plain word is tried first, since most are. The last choice is any single mark.
_TOKEN = re.compile(
    r"""([a-z]+(?=\ ) | (?:[A-Za-z]\.){2,}
       | (?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Lt|Col|Gen|Gov|Sen|Rep|Rev|Inc|vs)\.(?=\ \w)
       | [$£€]?\w+ (?:(?:[-–/&+]|['’](?!s\b)|(?<=\d)[.,:](?=\d))\w+)* %?
       | ['’]s\b | `` | '' | -- | \S)""",
    re.VERBOSE,
)
_MARKS = {
    mark: letter
    for letter, marks in {
        ".": ". ! ; : -- — – …",
        ",": ",",
        "'": "'s ’s",
        "-": "- / &",
        "#": "$ £ € %",
        "(": "( [",
        ")": ") ]",
        '"': "\" “ ” `` ''",
    }.items()
    for mark in marks.split()
}
_ASIDE = re.compile(r"\([^()]*\)")
_OPENS_TITLE = re.compile(r"(?<![NnLzPJj#])T(?=P)")
_GLUED_NUMBER = re.compile(r"([a-z]{4,})\d+")

# A plural can only be the last noun, or else "studies show people" would pass for a noun phrase.
_NOUNS = r"(?:[NnP#](?:[NnP#JjG]|-[JjDKGNnP#])*(?:[Lz]|(?<![JjGDK]))|[Lz])"
# Adjectives, "well-known", and participles where an article shows that they are no verbs.
_MODIFIERS = r"(?:A?[Jj]-?|[JjNnP#]-[DKG]|(?<=[dmeJj'])A?[DKG])*"
SIMPLE_PHRASE = rf"(?:d?[dme])?(?:{_MODIFIERS}{_NOUNS}')?{_MODIFIERS}{_NOUNS}(?:#(?![NnLz]))?"
NOUN_PHRASE = rf"{SIMPLE_PHRASE}(?:[opc]{SIMPLE_PHRASE})*"
_NOUN_PHRASE = re.compile(NOUN_PHRASE)
LONGEST_NOUN_PHRASE, _CACHED_SPELLINGS = 12, 1 << 17
BE = word_set("am is are was were")
DO = word_set("do does did")
HAVE = word_set("has have had")


class Phrase:
    """The words of a text, less its asides in brackets, with their `classes`."""

    def __init__(self, text: str, offset: int = 0) -> None:
        pieces = _TOKEN.split(text)
        self._text, self._offset = text, offset
        self.words = pieces[1::2]
        bounds = list(accumulate(map(len, pieces)))
        self._starts, self._ends = bounds[:-1:2], bounds[1::2]
        self.classes = "".join(map(_LETTERS.__getitem__, self.words))
        if self.classes[:1] in ("P", "T"):
            self.classes = _opening_letter(self.words[0], self.classes[1:2]) + self.classes[1:]
        if "TP" in self.classes:
            self.classes = _OPENS_TITLE.sub("P", self.classes)
        self._has_asides = "(" in self.classes
        for aside in reversed(list(_ASIDE.finditer(self.classes))) if self._has_asides else ():
            first, stop = aside.span()
            del self.words[first:stop], self._starts[first:stop], self._ends[first:stop]
            self.classes = self.classes[:first] + self.classes[stop:]

    def __len__(self) -> int:
        return len(self.words)

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Give the offsets of the words from `first` up to `stop`."""
        return self._offset + self._starts[first], self._offset + self._ends[stop - 1]

    def as_written(self, first: int, stop: int) -> str:
        return self._text[self._starts[first] : self._ends[stop - 1]]

    def text(self, first: int, stop: int | None = None, *, asides: bool = True) -> str:
        """Give these words as they would be written in the middle of a sentence."""
        stop = len(self) if stop is None else stop
        if first >= stop:
            return ""
        # An aside belongs to the word before it.
        end = self._starts[stop] if stop < len(self) else len(self._text)
        text = self._text[self._starts[first] if first else 0 : end]
        if self._has_asides and not asides:
            text = re.sub(r" ?[(\[][^()\[\]]*[)\]]", "", text)
        text = " ".join(text.split())
        keeps_capital = first or self.classes[0] == "P" or self.words[0] == "I"
        return text if keeps_capital else text[:1].lower() + text[1:]

    def lowered(self, place: int) -> str:
        return self.words[place].lower() if 0 <= place < len(self.words) else ""

    def is_noun_phrase(self, first: int, stop: int | None = None) -> bool:
        stop = len(self) if stop is None else stop
        return stop - first <= LONGEST_NOUN_PHRASE and bool(_NOUN_PHRASE.fullmatch(self.classes, first, stop))

    def head(self, first: int, stop: int) -> int:
        """Find the main noun of a noun phrase: "price" in "the high price of tea"."""
        return next((at for at in range(first + 1, stop) if self.classes[at] in "opc,tw"), stop) - 1

    def is_plural(self, first: int, stop: int) -> bool:
        return self.classes[self.head(first, stop)] in "Lz"


def joined(*parts: str) -> str:
    return " ".join(filter(None, parts))


def form_of_be(*, is_past: bool, is_plural: bool = False) -> str:
    return (("is", "are"), ("was", "were"))[is_past][is_plural]


class _Letters(dict[str, str]):
    """The class of each spelling that has been seen. Looking one up is far quicker than working it out."""

    def __missing__(self, word: str) -> str:
        letter = _letter(word)
        if len(self) < _CACHED_SPELLINGS:
            self[word] = letter
        return letter


_LETTERS = _Letters()


def _letter(word: str) -> str:
    if word in _MARKS:
        return _MARKS[word]
    if word[0].isdigit() or word[0] in "$£€":
        return "J" if re.search(r"-[a-z]{3}|\d(?:st|nd|rd|th)$", word) else "#"
    if not word[0].isalpha():
        return "'" if word in "'’" else "?"
    lowered = word.lower()
    # Lists that have lost their line breaks give words such as "good15".
    if (glued := _GLUED_NUMBER.fullmatch(word)) and lexicon.is_english(glued[1]):
        return "?"
    if "'" in word or "’" in word:
        return (
            NEGATION
            if word_class(lowered).letter == NEGATION
            else "P"
            if word[1] in "'’" and word[2].isupper()
            else "?"
        )
    if word == lowered and _is_superlative(word):
        return "J"
    if word == lowered or word in ("I", "NO", "NOT", "NEVER"):
        return word_class(lowered).letter
    is_function_word = FUNCTION_CLASSES.get(lowered, "J") not in "JAu" and lowered not in ("may", "will")
    return "T" if is_function_word and (word.istitle() or len(word) == 1) else "P"


def _is_superlative(word: str) -> bool:
    """The lexicon has no degrees of adjectives, so it takes "tallest" for an unknown noun."""
    stems = (word[:-3], word[:-2], word[:-4], f"{word[:-4]}y") if word.endswith("est") else ()
    return any(word_class(stem).letter in "Jj" for stem in stems) and word_class(word) == ("N", "", "")


@lru_cache(1 << 14)
def _opening_letter(word: str, next_letter: str) -> str:
    """A capital does not make the first word of a sentence a name."""
    lowered = word.lower()
    letter = word_class(lowered).letter
    if word[1:] != lowered[1:] or word in MEN or word in WOMEN:
        return "P"
    if lowered == "next" and next_letter in ("P", "d", "i", ","):
        return "A"
    if lowered in FUNCTION_CLASSES or letter in "!#":
        return letter
    if letter in "AG" and lexicon.is_english(lowered):
        return letter
    if next_letter == "P":
        return letter if letter in "DKVZ" else "P"
    return letter if lexicon.is_english(lowered) else "P"
