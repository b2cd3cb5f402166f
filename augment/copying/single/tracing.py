"""Work out which other passages a user's function borrowed from, since it does not have to say."""

from collections.abc import Iterable, Iterator

from augment.ops.edits import AddQuestion, Edit, EditQuestion, Replace
from augment.ops.passage import Others, Passage
from augment.text.sentences import WORD, split_sentences
from augment.text.spans import Ranges

# Fewer words than this may be the same as another passage's by chance.
_TELLING_WORDS = 5


def trace_lenders(passage: Passage, others: Others, edits: Iterable[Edit], read: set[str]) -> set[str]:
    """Name the passages that the edits' new text may come from. The function has `read` those with these ids.

    A sentence that is found in another passage is charged to that one alone. One that is found nowhere may
    be a rewriting of anything that the function read.
    """
    lenders: set[str] = set()
    for sentence in _new_sentences(edits):
        words = _words(sentence)
        if not words.strip() or words in passage.once(_own_words):
            continue
        # A function that has read nothing now may still have kept text from an earlier call.
        if read or len(words.split()) >= _TELLING_WORDS:
            holders = [name for name, text in others.once(_sample_words).items() if words in text]
            lenders.update([name for name in holders if name in read][:1] or holders[:1] or read)
    return lenders


def _new_sentences(edits: Iterable[Edit]) -> Iterator[str]:
    for edit in edits:
        if isinstance(edit, Replace | EditQuestion | AddQuestion) and edit.text:
            yield from (edit.text[start:end] for start, end in split_sentences(edit.text, Ranges(())))
        if isinstance(edit, EditQuestion):
            yield from edit.aliases or ()


def _words(text: str) -> str:
    """A text without its case and punctuation, and with a space on each side of every word."""
    return f" {' '.join(WORD.findall(text.casefold()))} "


def _own_words(passage: Passage) -> str:
    asked = (text for question in passage.questions for text in (question.text, *question.aliases))
    return _words(" ".join([passage.text, *asked]))


def _sample_words(others: Others) -> dict[str, str]:
    return {other.id: _words(other.text) for other in others.passages}
