"""Split one text into sentences or words, by rule."""

from itertools import chain

import regex

from augment.lexicon.english import FUNCTION_WORDS
from augment.text.spans import Ranges, Span

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_MARK = r"\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}"
_LETTER = rf"[[\p{{L}}\p{{N}}_]--[{UNSPACED}]][{_MARK}]*+"
_JOINER = r"(?:[-&]|['’](?!s\b)|(?<=\d)[.,:](?=\d))"
# "1,200.5" and "well-known" are one word each, and "Olsen's" is two.
WORD = regex.compile(rf"(?V1)(?:{_LETTER})++(?:{_JOINER}(?:{_LETTER})++)*+|[{UNSPACED}][{_MARK}]*+")
_ABBREVIATION = (
    r"\b(?:\p{L}|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Lt|Sgt|Capt|Col|Gen|Rev|Gov|Sen|No|Nr|Inc|Ltd|Co|Corp|Fig"
    r"|vs|al|approx|ca|cf|bzw|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
)
ABBREVIATION = regex.compile(_ABBREVIATION)
_CLOSERS = r"[\"'”’)\]」』]{0,3}+"
_GAP = regex.compile(
    rf"""(?: (?: \.(?<!{_ABBREVIATION}\.|(?:^|\n|[:.]\s)\d\d?\.) | [!?…؟।] ) {_CLOSERS} (?P<gap>\s++)
             (?!\p{{Ll}})
           # Scraped text loses the space: "the best.So she"
           | (?<=\p{{Ll}}{{3}})[.!?] (?P<gap>) (?=\p{{Lu}}\p{{Ll}}|I\s)
           | [。！？] {_CLOSERS} (?P<gap>\s*+) (?![。！？])
           # Each choice begins with a mark or a line break, so the search can skip all other characters.
           | \n (?<=[^\s\p{{GCB=Prepend}}] (?P<gap>[^\S\n]*+) \n) [^\S\n]*+\n\s*+
         ) (?=[^\s{_MARK}])""",
    regex.VERBOSE,
)
_GAP_IN_LOWER_CASE = regex.compile(_GAP.pattern.replace(r"(?!\p{Ll})", ""), regex.VERBOSE)
_FINISHED = regex.compile(rf"[.!?…؟।。！？]{_CLOSERS}$")
_ENDS_UNSPACED = regex.compile(rf"[{UNSPACED}。！？」』]$")
_CLUSTER = regex.compile(r"\X")
_STEM_LETTERS = 5
_CACHED_RUNS = 1 << 17


def split_sentences(text: str, whole: Ranges) -> list[Span]:
    """No boundary falls inside a span of `whole`, and each of those lies within one sentence."""
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    # A space is part of a grapheme cluster where an accent follows it, or an Arabic number sign precedes it.
    if 0 < first < last and _CLUSTER.fullmatch(text, first - 1, first + 1):
        first -= 1
    if first < last < len(text) and _CLUSTER.fullmatch(text, last - 1, last + 1):
        last += 1
    if whole.spans:
        first, last = min(first, whole.spans[0].start), max(last, whole.spans[-1].end)
    sentences = []
    # In a text with no capitals at all, a sentence begins in lower case too.
    for match in (_GAP_IN_LOWER_CASE if text.islower() else _GAP).finditer(text):
        end, start = match.start("gap"), match.end()
        if not whole.overlap(end, start):
            sentences.append(Span(first, end))
            first = start
    return [*sentences, Span(first, last)] if first < last else sentences


def is_finished(sentence: str) -> bool:
    return _FINISHED.search(sentence[-4:]) is not None


def separator_after(sentence: str) -> str:
    """What parts this sentence from one that is put after it."""
    if not is_finished(sentence):
        return "\n\n"
    return "" if _ENDS_UNSPACED.search(sentence[-1:]) else " "


def content_stems(text: str) -> frozenset[str]:
    """The beginnings of the words that carry meaning: a rough way to tell that two texts share a subject."""
    return frozenset(stems_in_order(text))


def stems_in_order(text: str) -> tuple[str, ...]:
    return tuple(chain.from_iterable(map(_STEMS.__getitem__, text.lower().split())))


class _Stems(dict[str, tuple[str, ...]]):
    """The stems of each run of characters between spaces. Looking one up is far quicker than splitting it."""

    def __missing__(self, run: str) -> tuple[str, ...]:
        words = [run] if run.isascii() and run.isalpha() else WORD.findall(run.replace("-", " "))
        stems = tuple(word.removesuffix("s")[:_STEM_LETTERS] for word in words if word not in FUNCTION_WORDS)
        if len(run) < 30 and len(self) < _CACHED_RUNS:
            self[run] = stems
        return stems


_STEMS = _Stems()
