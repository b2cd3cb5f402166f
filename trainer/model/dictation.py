"""Write a dictated question as it was meant. Readers learnt from written ones, and lose less on those."""

import re

_QUESTION_WORDS = frozenset(["what", "who", "whom", "whose", "when", "where", "why", "how", "which"])
# None of these can follow the "no" of "no fee", so a "no" before them takes something back.
_NEVER_NEGATED = _QUESTION_WORDS | frozenset(
    "the a an in on at to for from of by with is are was were do does did".split()  # noqa: SIM905
)
_SURE = r"no|sorry|[Ii] meant?|or rather|or actually|scratch that|oops|uh+|um+|er"
# These have their everyday sense too often to count alone.
_UNSURE = r"wait|rather|actually|make that|oh|ah|or|[Ii]'m"
_CORRECTION = re.compile(
    rf"[, ]+((?:(?:{_UNSURE})[, ]+)*(?:{_SURE})(?:[, ]+(?:{_SURE}|{_UNSURE}))*)[, ]+(?=\w)"
)
# After these words, "no" and "sorry" belong to the question.
_TAKES_IT_LITERALLY = re.compile(
    r"(?:say|said|tell|told|vot|answer|repl|fe[el]l?|yes)\w*|is|are|was|were|be|am"
)
# From this many words on, what begins with a question word is a whole new question.
_WHOLE_QUESTION = 4
# Nobody dictates more, and the search for corrections is quadratic.
_MOST_CHARACTERS = 400


def tidied(question: str) -> str:
    """Without what the speaker took back, and with a capital and a question mark if it ends in a word."""
    meant = _corrected(question) if len(question) <= _MOST_CHARACTERS else question
    lacks_mark = meant[-1:].isascii() and meant[-1:].isalnum()
    return meant[0].title() + meant[1:] + "?" * lacks_mark if lacks_mark or meant != question else question


def _corrected(question: str) -> str:
    for found in _CORRECTION.finditer(question):
        said, resumed = question[: found.start()].split(), question[found.end() :].split()
        if said and _takes_back(found[1], said, resumed) and (words := _mended(said, resumed)):
            return _corrected(" ".join(words))
    return question


def _takes_back(correction: str, said: list[str], resumed: list[str]) -> bool:
    if correction.endswith("no") and _bare(resumed[0]) not in _NEVER_NEGATED:
        return False
    is_literal = correction in ("no", "or no", "sorry") and _TAKES_IT_LITERALLY.fullmatch(said[-1].lower())
    # "What is no who is" has said too little for that.
    return not is_literal or len(said) <= 2


def _mended(said: list[str], resumed: list[str]) -> list[str] | None:
    """Only where the speaker goes back to a word already said is it plain how much is taken back."""
    first = _bare(resumed[0])
    asks_anew = first in _QUESTION_WORDS
    alike = _QUESTION_WORDS if asks_anew else {first}
    place = next((at for at in reversed(range(len(said))) if _bare(said[at]) in alike), None)
    if place is None:
        return None
    if len(said) - place <= len(resumed) or (asks_anew and len(resumed) >= _WHOLE_QUESTION):
        return [*said[:place], *resumed]
    # "Where did it sink, or rather when?" Any other short repair mends a part that is hard to mark off.
    return [*said[:place], first, *said[place + 1 :]] if asks_anew and len(resumed) == 1 else None


def _bare(word: str) -> str:
    return word.strip(",?").lower().removesuffix("'s")
