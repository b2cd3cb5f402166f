"""Edits that put a whole sentence into a passage, or take some out."""

from collections.abc import Iterator, Sequence

from augment.ops.edits import Replace
from augment.ops.passage import Passage
from augment.text.sentences import separator_after
from augment.text.spans import Span


def insert_sentence(passage: Passage, place: int, text: str) -> Replace:
    """Put `text` before the sentence with the number `place`, or after the last."""
    own = passage.sentences
    if place < len(own):
        return Replace(own[place].start, own[place].start, text + separator_after(text))
    return Replace(own[-1].end, own[-1].end, separator_after(passage[own[-1]]) + text)


def remove_sentences(sentences: Sequence[Span], removed: set[int]) -> Iterator[Replace]:
    """A sentence takes the gap after it along, or the one before it where no sentence is left to follow."""
    last_kept = max(number for number in range(len(sentences)) if number not in removed)
    for number in sorted(removed):
        if number < last_kept:
            yield Replace(sentences[number].start, sentences[number + 1].start, "")
        else:
            yield Replace(sentences[number - 1].end, sentences[number].end, "")
