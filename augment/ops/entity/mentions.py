"""Find every mention of a value that `entity` would change, or the sign that one of them could not follow."""

import re
from functools import cache
from typing import NamedTuple

import regex

from augment.ops.entity.variable import Value, Variable
from augment.text.entities import is_ordinary
from augment.text.sentences import UNSPACED

# In a script without spaces a word may begin and end anywhere.
_JOINS_WORD = regex.compile(
    rf"(?V1)[[\w--[{UNSPACED}]]\p{{GCB=Extend}}\p{{GCB=Prepend}}\p{{GCB=SpacingMark}}]"
)
_INSIDE_NUMBER = re.compile(r"\d[.,:]?\d")


class Mention(NamedTuple):
    start: int
    end: int
    value: str


def lowered(text: str) -> str:
    """Lower the case and keep every offset. Only the dotted capital I would become two characters."""
    return text.replace("İ", "I").lower()


def find_mentions(variable: Variable, text: str, lower: str) -> list[Mention] | None:
    """Find the values in any case. None where one is in a form that could not follow: "the Olsens"."""
    if variable.allusion and variable.allusion.search(lower):
        return None
    mentions = []
    for value in variable.values:
        found = _mentions_of(value, text, lower)
        if found is None:
            return None
        mentions += found
    return mentions


def _mentions_of(value: Value, text: str, lower: str) -> list[Mention] | None:
    old = lowered(value.text)
    mentions: list[Mention] = []
    for stem in value.stems or (old,):
        start = lower.find(stem)
        while start >= 0:
            if not _is_inside_word(text, start) and not _begins_other_number(text, start, stem):
                end = start + len(old)
                if not lower.startswith(old, start) or _is_inside_word(text, end):
                    return None
                # The name "Bora Bora" is twice in "Bora Bora Bora", and only one of the two could change.
                if _may_be_a_word(text[start:end], value.text) or (mentions and start < mentions[-1].end):
                    return None
                mentions.append(Mention(start, end, value.text))
            start = lower.find(stem, start + 1)
    return mentions


def in_case_of(mention: str, old: str, new: str) -> str:
    """People type names in any case."""
    if mention == old:
        return new
    if mention.islower():
        return new.lower()
    return new.upper() if mention.isupper() else new[0].upper() + new[1:]


def _is_inside_word(text: str, place: int) -> bool:
    if not 0 < place < len(text):
        return False
    if _joins_word(text[place - 1]) and _joins_word(text[place]):
        return True
    return text[place].isdigit() and _INSIDE_NUMBER.fullmatch(text, max(0, place - 2), place + 1) is not None


def _begins_other_number(text: str, start: int, stem: str) -> bool:
    """The 6 of "60" and of "6.5" is no mention of six."""
    return (
        stem[-1].isdigit() and stem[0].isdigit() and bool(_INSIDE_NUMBER.match(text, start + len(stem) - 1))
    )


def _may_be_a_word(mention: str, old: str) -> bool:
    """There is no telling whether "bill" is Bill."""
    return mention != old and mention.islower() and " " not in old and is_ordinary(old)


@cache
def _joins_word(character: str) -> bool:
    return _JOINS_WORD.match(character) is not None
