"""Exact match and F1 of one answer: SQuAD's rules for English, MLQA's for other languages."""

import string
from collections import Counter

import regex

from trainer.data.questions import Question

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_UNSPACED_CHARACTER = regex.compile(f"[{_UNSPACED}]")
_ASCII_PUNCTUATION = regex.compile(f"[{regex.escape(string.punctuation)}]")
_ANY_PUNCTUATION = regex.compile(rf"[\p{{P}}{regex.escape(string.punctuation)}]")
_ARTICLES = {
    "en": regex.compile(r"\b(a|an|the)\b"),
    "es": regex.compile(r"\b(un|una|unos|unas|el|la|los|las)\b"),
    "de": regex.compile(r"\b(ein|eine|einen|einem|eines|einer|der|die|das|den|dem|des)\b"),
    "vi": regex.compile(r"\b(của|là|cái|chiếc|những)\b"),
    "ar": regex.compile("ال"),
}


def score_answer(answer: str, question: Question, lang: str | None = None) -> tuple[float, float]:
    """F1 and exact match, from 0 to 1, against the best of the question's gold strings.

    With no `lang`, a passage in a script without spaces is scored by character, and any other as English.
    """
    golds = question.golds
    if lang is None and is_unspaced(question.context):
        lang = "zh"
    said = words_of(answer, lang)
    if not golds:
        # As in SQuAD 2.0's script, an answer of only articles and punctuation counts as none.
        return float(not said), float(not said)
    if not answer.strip():
        return 0.0, 0.0
    wanted = [words_of(gold, lang) for gold in golds]
    return max(_f1(said, tokens) for tokens in wanted), float(said in wanted)


def is_unspaced(context: str) -> bool:
    opening = context[:400]
    return 4 * len(_UNSPACED_CHARACTER.findall(opening)) > len(opening)


def words_of(text: str, lang: str | None) -> list[str]:
    if lang is None:
        return _ARTICLES["en"].sub(" ", _ASCII_PUNCTUATION.sub("", text.lower())).split()
    text = _ANY_PUNCTUATION.sub("", text.lower())
    if lang in _ARTICLES:
        return _ARTICLES[lang].sub(" ", text).split()
    return _UNSPACED_CHARACTER.sub(r" \g<0> ", text).split()


def _f1(said: list[str], wanted: list[str]) -> float:
    if not said or not wanted:
        return float(said == wanted)
    shared = (Counter(said) & Counter(wanted)).total()
    return 2 * shared / (len(said) + len(wanted))
