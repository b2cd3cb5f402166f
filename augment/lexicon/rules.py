"""The rules by which the default preset edits English, read from `written/` and laid out as tables.

A rule is a pattern of tokens, with the part to change in brackets, and the texts that may stand there:

    ^ [in addition] , -> moreover | furthermore      a replacement
    BE [] GRADABLE PAUSE -> quite | fairly           an insertion
    SAYING [that] SUBJECT ->                         a deletion
    BE [ADJ] and [ADJ] PAUSE -> \\2 / \\1              two changes, which may quote each other's brackets

`~>` in place of `->` makes the change only where it suits the neighbouring words, by `word_pairs`.

Each slot of a pattern takes one token, which is a word or a punctuation mark:

    a|an|DET     any of these words or classes       X?  X*  X+    at most one, any number, at least one
    ADJ!GRADABLE the first, but not the second       <X            the token before this slot was an X
    !NOUN        anything else

A run takes all the tokens that it can, and gives none back. A line `CLASS = a b OTHER ! c` defines a class.
`HAS_SYNONYMS` is the class of the words that the lexicon can replace.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from augment.base.arrays import offsets_of
from augment.lexicon import words_with_synonyms, written_lines
from augment.lexicon.word_classes import word_class

SYNONYMS = "*"
_FILES = ("classes", "sr", "ri", "rs", "rd")
_LETTERS = "NnLzVZDEKGJjAdmeikxbotpucsw#!'"
# `capital` begins a sentence and may be a name. `symbolic` is a word such as an address or a formula.
_OTHER_KINDS = "end stop question quote dash break mark name capital year decade symbolic listed , ; ( )"
_MARKS = ",;()"
_SLOT = re.compile(r"[\[\]]|[^\s\[\]]+")
_ARROW = re.compile("([-~]>)")
_NAME = re.compile(r"[:\w']+")
_COMMON = {
    "is was as for on by with that": 80,
    "of and in to a :D :z :#": 250,
    "the , :stop :n :L :J": 500,
    ":N :name": 1200,
}
# An anchor from which the start of a match must be searched for is as slow as one this much commoner.
_SEARCH, _SEARCH_TO_SENTENCE = 1.5, 12
_EXCEPT = re.compile(r"(?<!:)!")


class Kinds:
    """Numbers for tokens: one for each word that a rule names, and one for each class of the other tokens."""

    def __init__(self) -> None:
        lines = [line for name in _FILES for line in written_lines(name)]
        lines.insert(0, f"HAS_SYNONYMS = {' '.join(words_with_synonyms())}")
        names = set(_NAME.findall(" ".join(_ARROW.split(line)[0] for line in lines)))
        words = sorted(name for name in names if name[0].isalpha() and (name == "I" or not name.isupper()))
        general = [name if name in _MARKS else f":{name}" for name in [*_OTHER_KINDS.split(), *_LETTERS]]
        self.numbers = {name: number for number, name in enumerate([*general, *words])}
        # A word that has a number of its own still belongs to its class. One with a capital has none.
        self._class = np.array(
            [*range(len(general)), *(self._class_of(word) if word.islower() else -1 for word in words)]
        )
        self._members = {name: self._class == number for number, name in enumerate(general)}
        for line in lines:
            name, is_class, members = line.partition(" = ")
            if is_class:
                self._members[name] = self.members("|".join(members.split()).replace("|!|", "!"))

    def of_word(self, lowered: str) -> int:
        return self.numbers.get(lowered) or self._class_of(lowered)

    def _class_of(self, lowered: str) -> int:
        letter = word_class(lowered).letter
        return self.numbers[":'" if "'" in lowered and letter != "!" else f":{letter}"]

    def members(self, slot: str) -> np.ndarray:
        """Mark the kinds that a slot takes."""
        if slot not in self._members:
            wanted, *unwanted = _EXCEPT.split(slot)
            marked = self._any_of(wanted) if wanted else np.ones(len(self.numbers), bool)
            self._members[slot] = marked & ~self._any_of(unwanted[0]) if unwanted else marked
        return self._members[slot]

    def _any_of(self, names: str) -> np.ndarray:
        marked = np.zeros(len(self.numbers), bool)
        for name in names.split("|"):
            if name in self._members:
                marked |= self._members[name]
            else:
                marked[self.numbers[name]] = True
        return marked

    def commonness(self) -> np.ndarray:
        """Guess how many in 10,000 tokens are of each kind. It decides only how fast patterns are matched."""
        guess = np.where(self._class == np.arange(len(self._class)), 100, 1).astype(np.float32)
        guess[self.members("GRAMMAR")] = 10
        for names, count in _COMMON.items():
            guess[[self.numbers[name] for name in names.split()]] = count
        return guess


@cache
def kinds() -> Kinds:
    return Kinds()


@dataclass(frozen=True)
class Slot:
    members: str
    optional: bool = False
    repeats: bool = False
    looks_back: bool = False


@dataclass(frozen=True)
class Rule:
    """`brackets` holds the slots before which a bracket opens or closes."""

    slots: tuple[Slot, ...]
    brackets: tuple[int, ...]
    texts: tuple[str, ...]
    must_fit: bool

    @staticmethod
    def parse(line: str) -> "Rule":
        pattern, arrow, texts = _ARROW.split(line)
        slots: list[Slot] = []
        brackets = []
        for part in _SLOT.findall(pattern):
            if part in "[]":
                brackets.append(len(slots))
            else:
                slots += _slots(part)
        return Rule(tuple(slots), tuple(brackets), tuple(map(str.strip, texts.split("|"))), arrow == "~>")


def _slots(part: str) -> Iterator[Slot]:
    members = part.lstrip("<").rstrip("?*+")
    if not part.endswith("*"):
        yield Slot(members, optional=part.endswith("?"), looks_back=part.startswith("<"))
    if part.endswith(("*", "+")):
        yield Slot(members, optional=True, repeats=True)


class RuleTable:
    """One operation's rules. The arrays of slots have a row for each step, and a column for each rule."""

    def __init__(self, lines: list[str]) -> None:
        self.rules = rules = [Rule.parse(line) for line in lines if " = " not in line]
        self.lengths = np.array([len(rule.slots) for rule in rules])
        self.brackets = np.array([(rule.brackets * 2)[:4] for rule in rules]).T
        self.must_fit = np.array([rule.must_fit for rule in rules])

        shape = self.lengths.max(), len(rules)
        self.optional, self.repeats, self.looks_back = (np.zeros(shape, bool) for _ in range(3))
        self.row = np.zeros(shape, np.int64)
        rows: dict[tuple[str, bool], int] = {}
        for number, rule in enumerate(rules):
            for step, slot in enumerate(rule.slots):
                # Only the context at either edge of a pattern may be a passage's end, so none is crossed.
                at_edge = step == 0 < rule.brackets[0] or rule.brackets[-1] <= step == len(rule.slots) - 1
                self.row[step, number] = rows.setdefault((slot.members, at_edge), len(rows))
                self.optional[step, number], self.repeats[step, number] = slot.optional, slot.repeats
                self.looks_back[step, number] = slot.looks_back
        self.takes = np.array([kinds().members(members) for members, _ in rows])
        self.takes[:, kinds().numbers[":end"]] &= [at_edge for _, at_edge in rows]
        self._index_by_anchor()

    def _index_by_anchor(self) -> None:
        """Give each rule an anchor, a rare slot that it cannot do without. The rule is tried only there.

        `distance` is the tokens from a match's start to its anchor, or -1 where that varies. Each of those
        tokens, but for the first, is of a kind that `before_anchor` marks.
        """
        steps, rules = np.arange(len(self.row))[:, None], np.arange(len(self.rules))
        is_needed = ~self.optional & ~self.looks_back & (steps < self.lengths)
        is_fixed = np.logical_and.accumulate(is_needed)
        search = [
            _SEARCH_TO_SENTENCE if rule.slots[0].members in ("^", ":stop", ":end") else _SEARCH
            for rule in self.rules
        ]
        commonness = (self.takes @ kinds().commonness())[self.row] * np.where(is_fixed, 1, search)
        anchor = np.where(is_needed, commonness, np.inf).argmin(axis=0)
        of_anchor = anchor, rules
        self.distance = np.where(is_fixed[of_anchor], anchor, -1)
        self.before_anchor = np.zeros((len(rules), self.takes.shape[1]), bool)
        for rule in np.flatnonzero(self.distance < 0).tolist():
            self.before_anchor[rule] = self.takes[self.row[1 : anchor[rule], rule]].any(axis=0)
        anchors = self.takes[self.row[of_anchor]].T
        self.rules_by_kind = np.nonzero(anchors)[1]
        self.first_of_kind = offsets_of(anchors.sum(axis=1))


@cache
def rules_of(op: str) -> RuleTable:
    return RuleTable(written_lines(op))
