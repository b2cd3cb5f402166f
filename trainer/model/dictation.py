"""Write a dictated question as it was meant. Readers learnt from written ones, and lose less on those.

Words are dropped only on several signs together, since a correction that stays costs far less than a written
question that is cut.
"""

import re

_QUESTION_WORDS = frozenset(["what", "who", "whom", "whose", "when", "where", "why", "how", "which"])
_AUXILIARY = "is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|may|must"
_DETERMINER = "the|an?|this|that|my|your|our|their"
_PREPOSITION = "in|on|at|to|for|from|of|by|with|as"
_SURE = "no|sorry|[Ii] meant?|or rather|or actually|scratch that"
# These are fillers, or have their everyday sense, too often to count alone.
_UNSURE = "wait|rather|actually|make that|oops|oh|ah|uh+|um+|or|[Ii]'m"
_CORRECTION = re.compile(
    rf"[, ]+((?:(?:{_UNSURE})[, ]+)*(?:{_SURE})(?:[, ]+(?:{_SURE}|{_UNSURE}))*)[, ]+(?=\w)"
)
# After these words, "no" and "sorry" belong to the question.
_LEADS_ON = re.compile(
    rf"{_AUXILIARY}|{_DETERMINER}|{_PREPOSITION}|be|am|there|yes|said|told|felt|chose"
    r"|(?:say|tell|feel|vot|answer|repl|choos|select|click|press|return|mean)\w*"
)
_BARELY_BEGUN = re.compile(rf"\w+ (?:{_AUXILIARY})")
# "When did it sink" is a question, but "when it sank" and "which the crew saw" are parts of one.
_NEW_QUESTION = re.compile(
    rf"(?:when|where|why) (?:{_AUXILIARY})\b|(?:{'|'.join(sorted(_QUESTION_WORDS))})(?:'s\b|\W*$)"
    rf"|(?:what|who|whom|whose|which|how) (?!(?:{_DETERMINER}|to|i|you|he|she|it|we|they)\b)"
)
# From this many words on, a new question stands by itself.
_WHOLE_QUESTION = 4
# Nobody dictates more, and the search for corrections is quadratic.
_MOST_CHARACTERS = 400


def tidied(question: str) -> str:
    """Without what the speaker took back, and with a capital and a question mark if it ends in a word."""
    is_english = len(question) <= _MOST_CHARACTERS and not _QUESTION_WORDS.isdisjoint(_bare(question))
    meant = _corrected(question) if is_english else question
    lacks_mark = meant[-1:].isascii() and meant[-1:].isalnum()
    # "pH" and "mRNA" stay as they are.
    if (lacks_mark or meant != question) and meant.split()[0].islower():
        meant = meant[0].title() + meant[1:]
    return meant + "?" * lacks_mark


def _corrected(question: str) -> str:
    for found in _CORRECTION.finditer(question):
        said, resumed = question[: found.start()], question[found.end() :]
        if said.strip() and _takes_back(found, said, resumed) and (words := _mended(said, resumed)):
            return _corrected(" ".join(words))
    return question


def _takes_back(correction: re.Match[str], said: str, resumed: str) -> bool:
    if _LEADS_ON.fullmatch(_bare(said)[-1]) and not _BARELY_BEGUN.fullmatch(said.lower()):
        return False
    if _bare(resumed)[0] in _QUESTION_WORDS:
        return bool(_NEW_QUESTION.match(resumed.lower()))
    if correction[1].split()[-1] == "no" and not re.match(rf"(?:{_DETERMINER}|{_PREPOSITION}) ", resumed):
        return False
    # Within a question, one bare word is too little to go by.
    return correction[1] not in ("no", "or no", "sorry") or correction[0].count(",") > 1


def _mended(said: str, resumed: str) -> list[str] | None:
    """Only where the speaker goes back to a word already said is it plain how much is taken back."""
    before, after, first = said.split(), resumed.split(), _bare(resumed)[0]
    asks_anew = first in _QUESTION_WORDS
    alike = _QUESTION_WORDS if asks_anew else {first}
    place = max((at for at, word in enumerate(_bare(said)) if word in alike), default=None)
    if place is None:
        return None
    if len(before) - place <= len(after) or (asks_anew and len(after) >= _WHOLE_QUESTION):
        return [*before[:place], *after]
    # "Where did it sink, or rather when?" Any other short repair mends a part that is hard to mark off.
    return [*before[:place], first, *before[place + 1 :]] if asks_anew and len(after) == 1 else None


def _bare(text: str) -> list[str]:
    return [word.strip(",?").removesuffix("'s") for word in text.lower().split()]
