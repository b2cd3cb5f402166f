"""Choose among an answer's occurrences by how much the words around each share with the question."""

import re
from bisect import bisect_left
from collections import Counter

# Thai, Lao, kana and Chinese have no spaces, and are compared a character at a time.
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")
_STEM_LETTERS = 5
_WINDOW_WORDS = 30


def best_occurrence(context: str, question: str, text: str, places: list[int]) -> int:
    """The likeliest place. Whole words beat parts of words, and the earliest wins a tie."""
    words = list(WORD.finditer(context))
    starts = [word.start() for word in words]
    stems = [_stem(word.group()) for word in words]
    frequency = Counter(stems)
    asked = {_stem(word) for word in WORD.findall(question)}
    sentence_ends = [match.start() for match in _SENTENCE_END.finditer(context)]

    def cuts_a_word(position: int) -> bool:
        before = bisect_left(starts, position) - 1
        return before >= 0 and position < words[before].end()

    def evidence(place: int) -> tuple[bool, float]:
        first, after = bisect_left(starts, place), bisect_left(starts, place + len(text))
        sentence = bisect_left(sentence_ends, place)
        closeness: dict[str, float] = {}
        for index in (*range(max(0, first - _WINDOW_WORDS), first), *range(after, after + _WINDOW_WORDS)):
            if index < len(stems) and stems[index] in asked:
                distance = first - index if index < first else index - after + 1
                weight = 1 / (1 + distance / 10)
                if bisect_left(sentence_ends, starts[index]) != sentence:
                    weight /= 4
                closeness[stems[index]] = max(weight, closeness.get(stems[index], 0))
        is_whole = not (cuts_a_word(place) or cuts_a_word(place + len(text)))
        # A word that is all over the passage says little about any one place.
        return is_whole, sum(weight / frequency[stem] ** 0.5 for stem, weight in closeness.items())

    return max(places, key=evidence)


def _stem(word: str) -> str:
    return word[:_STEM_LETTERS].casefold()
