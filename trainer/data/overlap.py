"""Find held-out passages inside other text, such as the documents that they were cut from."""

import re
from collections.abc import Iterable, Iterator

# Texts that share twice this many letters and digits in a row always match.
_SHINGLE = 40
_SENTENCE_END = re.compile(r"[.!?。！？\n]")
# Anything shorter is more likely a scrap between abbreviations than a sentence.
_SHORTEST_SENTENCE = 5


class Overlap:
    def __init__(self, passages: Iterable[str]) -> None:
        passages = set(passages)
        self._whole = set(map(_bare, passages))
        self._sentences = {sentence for passage in passages for sentence in _sentences(passage)}
        self._shingles = {
            text[start : start + _SHINGLE]
            for text in self._whole
            for start in range(0, len(text) - _SHINGLE + 1, _SHINGLE)
        }

    def shares_a_run(self, passage: str) -> bool:
        text = _bare(passage)
        shingles = (text[start : start + _SHINGLE] for start in range(len(text) - _SHINGLE + 1))
        return text in self._whole or not self._shingles.isdisjoint(shingles)

    def shares_a_sentence(self, passage: str) -> bool:
        return not self._sentences.isdisjoint(_sentences(passage))


def _sentences(text: str) -> Iterator[str]:
    return (bare for part in _SENTENCE_END.split(text) if len(bare := _bare(part)) >= _SHORTEST_SENTENCE)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
