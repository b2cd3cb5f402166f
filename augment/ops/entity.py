"""`entity`: give names, numbers and dates other values, the same in the passage, questions and answers."""

import random
from bisect import bisect_left
from collections.abc import Iterator

import regex

from augment.ops.edits import Borrow, DropQuestion, Edit, EditQuestion, Replace
from augment.ops.entity_values import (
    Values,
    allusions,
    has_any_case,
    lenders_of,
    other_spellings,
    replaceable,
)
from augment.ops.passage import Passage, Question
from augment.text.sentences import UNSPACED, WORD
from augment.text.spans import Ranges

MOST_ENTITIES = 6
# In a script without spaces a word may begin and end anywhere.
_WORD_EDGE = rf"(?!(?<=[^\W{UNSPACED}])[^\W{UNSPACED}])"
# The 6 of "1.6", "IL-6" or "&#6;" is no mention of six.
_STARTS_WORD = rf"{_WORD_EDGE}(?<!\d[.,:])(?!(?<=\p{{L}}-|\w/|&#)\d)"
# "1887–88", "twenty-two" and "two-thirds" make no sense with one half changed.
_COMPOUND_NUMBER = regex.compile(
    r"(?i)\b(?:\d{4}[–/-]\d\d?|(?:twen|thir|for|fif|six|seven|eigh|nine)ty-\w+"
    r"|\w++[- ](?:third|quarter|fifth|eighth|tenth)s)\b"
)


def substitute_entities(passage: Passage, rng: random.Random) -> list[Edit]:
    asked_about, rest = passage.once(_candidates)
    wanted = min(
        MOST_ENTITIES, max(1, int(passage.alpha * (len(asked_about) + len(rest)))) + rng.randrange(3)
    )
    ranked = [
        each for group in (asked_about, rest) for each in rng.sample(group, min(len(group), 2 * wanted))
    ]
    substitutes: dict[str, str] = {}
    lenders: list[str] = []
    for old, kind in ranked:
        more = passage.once(Values).draw(old, kind, substitutes, rng) if wanted else {}
        if more and _changes_everywhere(passage, more):
            substitutes |= more
            lenders += lenders_of(more.values(), kind, passage.others)
            wanted -= 1
    if not substitutes:
        return []
    renamer = _Renamer(substitutes)
    mentions = list(renamer.find(passage.text))
    edits: list[Edit] = [
        Replace(m.start(), m.end(), renamer.substitute(m), answers_follow=True) for m in mentions
    ]
    edits += map(Borrow, lenders)
    changed = Ranges(mention.span() for mention in mentions)
    return edits + [_follow(index, each, renamer, changed) for index, each in enumerate(passage.questions)]


def _candidates(passage: Passage) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Each value and its kind: those that are in an answer or a question, and the rest."""
    answers = Ranges(passage.answers)
    asked = {word for question in passage.questions for word in WORD.findall(question.text.lower())}
    kinds: dict[str, str] = {}
    matters = set()
    for start, end, kind in replaceable(passage):
        value = passage.text[start:end]
        if answers.overlap(start, end) or asked.issuperset(WORD.findall(value.lower())[-1:]):
            matters.add(value)
        # A name of no known kind gets a poor substitute, which is worth it only where it matters.
        if value in matters or kind != "name":
            kinds.setdefault(value, kind)
    return [each for each in kinds.items() if each[0] in matters], [
        e for e in kinds.items() if e[0] not in matters
    ]


def _answer_edges(passage: Passage) -> list[int]:
    return sorted(edge for answer in passage.answers for edge in answer)


def _fixed(passage: Passage) -> Ranges:
    compounds = (match.span() for match in _COMPOUND_NUMBER.finditer(passage.text))
    return Ranges([*passage.protected.spans, *compounds])


def _may_change(passage: Passage, start: int, end: int) -> bool:
    """An answer that holds only a part of a mention could not follow it."""
    edges, fixed = passage.once(_answer_edges), passage.once(_fixed)
    return bisect_left(edges, start + 1) == bisect_left(edges, end) and not fixed.overlap(start, end)


def _changes_everywhere(passage: Passage, substitutes: dict[str, str]) -> bool:
    """A mention that kept the old value might be the very one that a question rests on."""
    renamer = _Renamer(substitutes)
    mentions = list(renamer.find(passage.text))
    may_change = all(_may_change(passage, *mention.span()) for mention in mentions)
    return may_change and not renamer.is_spelt_in(" ".join(_between(mentions, passage.text)))


def _between(mentions: list[regex.Match], text: str) -> list[str]:
    """The text before each mention, and after the last."""
    edges = [0, *(edge for mention in mentions for edge in mention.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


class _Renamer:
    """Finds whole mentions of the old values, the longest first."""

    def __init__(self, substitutes: dict[str, str]) -> None:
        self._values = sorted(substitutes.items(), key=lambda pair: -len(pair[0]))
        self._body = "|".join(
            f"((?{'' if has_any_case(old) else '-'}i:{regex.escape(old)}))" for old, _ in self._values
        )
        self._any_case = "|".join(f"((?i:{regex.escape(old)}))" for old, _ in self._values)
        self._spellings = [pattern for old in substitutes for pattern in other_spellings(old)]
        self._allusions = [pattern for old in substitutes for pattern in allusions(old)]

    def find(self, text: str, *, any_case: bool = False) -> Iterator[regex.Match]:
        body = self._any_case if any_case else self._body
        return regex.finditer(rf"{_STARTS_WORD}(?:{body}){_WORD_EDGE}(?![.,:]\d)", text)

    def is_spelt_in(self, text: str) -> bool:
        return any(regex.search(pattern, text) for pattern in self._spellings)

    def substitute(self, mention: regex.Match) -> str:
        old, new = self._pair(mention)
        return new.lower() if mention[0] != old and mention[0].islower() else new

    def rename(self, text: str) -> str | None:
        """People type names in any case. None where the text still alludes to an old value."""
        mentions = list(self.find(text, any_case=True))
        kept = _between(mentions, text)
        rest = " ".join(kept)
        if any(map(self._may_be_a_word, mentions)) or self.is_spelt_in(rest):
            return None
        if any(regex.search(pattern, rest.lower()) for pattern in self._allusions):
            return None
        return "".join(map(str.__add__, kept, map(self.substitute, mentions))) + kept[-1]

    def _pair(self, mention: regex.Match) -> tuple[str, str]:
        return self._values[(mention.lastindex or 0) - 1]

    def _may_be_a_word(self, mention: regex.Match) -> bool:
        """There is no telling whether "bill" is Bill."""
        old, _ = self._pair(mention)
        return mention[0] != old and mention[0].islower() and " " not in old and not has_any_case(old)


def _follow(index: int, question: Question, renamer: _Renamer, changed: Ranges) -> Edit:
    text = renamer.rename(question.text)
    if text is None:
        return DropQuestion(index)
    answer_changed = any(changed.overlap(*answer) for answer in question.answers)
    renamed = ((alias, renamer.rename(alias)) for alias in question.aliases)
    return EditQuestion(
        index, text, aliases=[new for old, new in renamed if new and (new != old or not answer_changed)]
    )
