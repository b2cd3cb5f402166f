"""Write a dictated question as it was meant. Readers learnt from written ones, and lose less on those.

Words are dropped only on several signs together, since a correction that stays costs far less than a written
question that is cut.
"""

import re

_QUESTION_WORDS = frozenset(["what", "who", "whom", "whose", "when", "where", "why", "how", "which"])
_QUESTION_WORD = "|".join(sorted(_QUESTION_WORDS))
_AUXILIARY = "is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|may|must"
_DETERMINER = "the|an?|this|that|my|your|our|their"
_PREPOSITION = "in|on|at|to|for|from|of|by|with|as"
_SURE = "no|sorry|[Ii] meant?|or rather|or actually|scratch that"
# These are fillers, or have their everyday sense, too often to count alone.
_UNSURE = "wait|rather|actually|make that|oops|oh|ah|uh+|um+|or|[Ii]'m"
_CORRECTION = re.compile(
    rf"[, ]+((?:(?:{_UNSURE})[, ]+)*(?:{_SURE})(?:[, ]+(?:{_SURE}|{_UNSURE}))*)[, ]+(?=\w)"
)
# Each of these alone is as often a part of the question, unless commas set it off.
_AMBIGUOUS = frozenset(["no", "or no", "sorry", "i'm sorry", "or rather", "or actually", "scratch that"])
# After these words, "no" and "sorry" belong to the question.
_LEADS_ON = re.compile(
    rf"{_AUXILIARY}|{_DETERMINER}|{_PREPOSITION}|be|am|there|yes|said|told|felt|chose|if|and|but"
    r"|(?:say|tell|feel|vot|answer|repl|choos|select|click|press|return|mean|think)\w*"
)
_BARELY_BEGUN = re.compile(rf"\w+ (?:{_AUXILIARY})")
# "When did it sink" is a question, but "when it sank" and "which the crew saw" are parts of one.
_NEW_QUESTION = re.compile(
    rf"(?:when|where|why) (?:{_AUXILIARY})\b|(?:{_QUESTION_WORD})(?:'s\b|\W*$)"
    rf"|(?:what|who|whom|whose|which|how) (?!(?:{_DETERMINER}|to|i|you|he|she|it|we|they)\b)"
)
# A question may open after a preposition, or after a phrase such as "In 1887,".
_OPENING = re.compile(rf"(?:(?:{_PREPOSITION}) (?:[^,]*, )?)?(?!what if)(?:{_NEW_QUESTION.pattern})")
# From this many words on, a new question stands by itself.
_WHOLE_QUESTION = 4
# A capital would change "mg" or "pH", so only these words get one.
_PLAIN_START = re.compile(rf"(?:{_QUESTION_WORD}|{_AUXILIARY}|{_DETERMINER}|{_PREPOSITION})[ ']")
# Nobody dictates more, and the search for corrections is quadratic.
_MOST_CHARACTERS = 400


def tidied(question: str) -> str:
    """Without what the speaker took back, and with a capital and a question mark if it ends in a word."""
    is_english = len(question) <= _MOST_CHARACTERS and not _QUESTION_WORDS.isdisjoint(_bare(question))
    meant = _corrected(question) if is_english else question
    lacks_mark = meant[-1:].isascii() and meant[-1:].isalnum()
    if (lacks_mark or meant != question) and _PLAIN_START.match(meant):
        meant = meant[0].upper() + meant[1:]
    return meant + "?" * lacks_mark


def _corrected(question: str) -> str:
    for found in _CORRECTION.finditer(question):
        said, resumed = question[: found.start()], question[found.end() :]
        if said.strip() and _takes_back(found, said, resumed) and (words := _mended(said, resumed)):
            return _corrected(" ".join(words))
    return question


def _takes_back(correction: re.Match[str], said: str, resumed: str) -> bool:
    cue = correction[1].lower()
    if "?" in said or " what i mean" in (said + correction[0]).lower():
        return False
    if _LEADS_ON.fullmatch(_bare(said)[-1]) and not _BARELY_BEGUN.fullmatch(said.lower()):
        return False
    if _bare(resumed)[0] in _QUESTION_WORDS:
        # In "When the test shows no, what then?" there is no first question to take back.
        has_asked = cue not in _AMBIGUOUS or _OPENING.match(said.lower())
        return bool(has_asked and _NEW_QUESTION.match(resumed.lower()))
    if cue.split()[-1] == "no" and not re.match(rf"(?:{_DETERMINER}|{_PREPOSITION}) ", resumed):
        return False
    return cue not in _AMBIGUOUS or correction[0].count(",") >= (1 if cue.startswith("or ") else 2)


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
