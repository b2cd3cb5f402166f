"""Set phrases of English questions that mean the same: "how old is" and "what is the age of"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from augment.text.entities import DATE, YEAR
from augment.text.grammar.phrase import Phrase

# What a pattern's {thing} matches must be a noun phrase, and what its {one} matches a simple, singular one.
_PARTS = {
    "thing": "(?P<thing>.+)",
    "one": "(?P<one>.+)",
    "rest": "(?P<rest>.+)",
    "be": "(?P<be>is|was)",
    "are": "(?P<are>is|was|are|were)",
    "auxiliary": "(?P<auxiliary>is|are|was|were|do|does|did|will|can|should|has|have)",
    "name": r"(?P<name>[A-Z][\w-]+(?: [A-Z][\w-]+){0,2})",
    "relation": "(?P<relation>(?:[a-z]+ )?(?:name|father|mother|brother|sister|son|daughter|wife|husband"
    "|capital|population|purpose|role|nickname|job|title|target|function|price|cost|size|leader|owner))",
}
_AGENTS = {
    "wrote": "writer",
    "founded": "founder",
    "invented": "inventor",
    "created": "creator",
    "designed": "designer",
    "composed": "composer",
    "published": "publisher",
    "produced": "producer",
    "developed": "developer",
    "discovered": "discoverer",
    "won": "winner",
}
_MEASURES = {
    "tall": "height",
    "old": "age",
    "deep": "depth",
    "wide": "width",
    "big": "size",
    "heavy": "weight",
}
_IS_YEAR = rf"(?:[Ii]n )?{YEAR}[.,]?"
_IS_DAY = rf"(?:[Oo]n )?(?=\w+ \w+ ?,? \d{{4}})(?:{DATE})[.,]?"
_IS_NAME = r"(?:in )?[A-Z].*"
_IS_SOMEWHERE = r"(?=.* (?:located|situated|born|held|filmed|found|based|live|die|built|made)\b)"


class _Phrasing(NamedTuple):
    """`pattern` matches a whole question, and `answer` the answers for which the two mean the same."""

    pattern: str
    replacement: str
    answer: str = "(?s).*"


_PHRASINGS = [
    _Phrasing("when (?=did|was|were|will){auxiliary} {rest}", "in what year {auxiliary} {rest}", _IS_YEAR),
    _Phrasing("when (?=did|was|were|will){auxiliary} {rest}", "on what date {auxiliary} {rest}", _IS_DAY),
    _Phrasing("(?:in )?(?:what|which) year (?=did){rest}(?<! in)", "when {rest}", _IS_YEAR),
    _Phrasing(
        "(?:in )?(?:what|which) year (?=was|were)(?=.*ed\\b|.*born){rest}(?<! in)", "when {rest}", _IS_YEAR
    ),
    _Phrasing(
        "(?:what|which) year (?=did|.*ed$|.*born$){auxiliary} {rest}(?<! in)",
        "in which year {auxiliary} {rest}",
    ),
    _Phrasing(
        f"where {_IS_SOMEWHERE}(?!.* (?:from|to|at|in)$){{auxiliary}} {{rest}}",
        "in what place {auxiliary} {rest}",
        _IS_NAME,
    ),
    _Phrasing("where (?:is|are) {thing} (?:located|situated)", "what is the location of {thing}"),
    _Phrasing("where (?:do|does|did) {thing} come from", "what is the origin of {thing}"),
    _Phrasing("where was {thing} born", "what is the birthplace of {thing}"),
    _Phrasing("why {auxiliary} {rest}", "for what reason {auxiliary} {rest}"),
    _Phrasing("for what (?:reason|purpose)s? (?!.* used$){auxiliary} {rest}", "why {auxiliary} {rest}"),
    _Phrasing(r"how (?=(?:can|could|should) )(?!.* (?:feel|look|be)\b){rest}", "in what way {rest}"),
    _Phrasing("how often {rest}", "how frequently {rest}"),
    _Phrasing(r"how long (?=(?:does|did|will) it take\b){rest}", "how much time {rest}"),
    _Phrasing("how long (?=ha(?:s|ve) (?!it been)){rest}(?<! for)", "for how long {rest}"),
    _Phrasing(
        "how many (?!times|more|of)(?=(?:[a-z-]+ )?(?:[a-z]+[^s ]s|people) ){rest}", "what number of {rest}"
    ),
    _Phrasing("how many {thing} are there(?P<rest>(?: in .+)?)", "what is the number of {thing}{rest}"),
    _Phrasing("how many times (?=did|has|have|was|were){rest}", "on how many occasions {rest}"),
    _Phrasing("how much does {thing} cost", "what is the price of {thing}"),
    _Phrasing("what is the (?:price|cost) of (?=the|this){one}", "how much is {one}"),
    _Phrasing("how {are} (?=(?:the|its|this|these) [a-z]+(?: [a-z]+)?$){thing}", "what {are} {thing} like"),
    _Phrasing("how do you like {thing}", "what do you think of {thing}"),
    _Phrasing("what {be} the name of (?=(?:the|this|his|her|their|its) ){one}", "what {be} {one} called"),
    _Phrasing("what {be} {thing} (?:called|named)", "what {be} the name of {thing}"),
    _Phrasing("{thing} {are} (?P<rest>(?:also )?(?:called|known as))", "what {are} {thing} {rest}"),
    _Phrasing("what does {thing} mean", "what is the meaning of {thing}"),
    _Phrasing("what does {thing} mean", "what is meant by {thing}"),
    _Phrasing("what is the meaning of (?!life){one}", "what does {one} mean"),
    _Phrasing("what does (?=[A-Z]+ stand){thing} stand for", "what is {thing} short for"),
    _Phrasing("what causes {thing}", "what is the cause of {thing}"),
    _Phrasing("what caused {thing}", "what was the cause of {thing}"),
    _Phrasing("what is the cause of (?!death){thing}", "what causes {thing}"),
    _Phrasing("what was the cause of (?!death){thing}", "what caused {thing}"),
    _Phrasing("what {be} the purpose of (?=(?:the|an?|this) ){one}", "what {be} {one} for"),
    _Phrasing(
        "what (?P<rest>brand|size|colou?r|shape|nationality) {be} {one}", "what {be} the {rest} of {one}"
    ),
    _Phrasing("what percentage of {rest}", "what share of {rest}"),
    _Phrasing(
        "who (?P<verb>plays|played) (?!the|an? |for|in |on |at |with|against)(?=.+ (?:in|on) ){rest}",
        "who {verb} the part of {rest}",
        r"[A-Z]\S+ [A-Z].*",
    ),
    _Phrasing("who (?:sings|sang) {thing}", "who is the singer of {thing}"),
    _Phrasing("who directed {thing}", "who was the director of {thing}"),
    _Phrasing("who owns {thing}", "who is the owner of {thing}"),
    _Phrasing("who {be} the author of {thing}", "who wrote {thing}"),
    *(_Phrasing(f"who {verb} {{one}}", f"who was the {noun} of {{one}}") for verb, noun in _AGENTS.items()),
    *(
        _Phrasing(f"who {{be}} the {noun} of {{thing}}", f"who {verb} {{thing}}")
        for verb, noun in _AGENTS.items()
    ),
    *(
        _Phrasing(f"how {so} {{be}} {{thing}}", f"what {{be}} the {noun} of {{thing}}")
        for so, noun in _MEASURES.items()
    ),
    *(
        _Phrasing(f"what {{be}} the {noun} of {{one}}", f"how {so} {{be}} {{one}}")
        for so, noun in _MEASURES.items()
    ),
    _Phrasing("(?P<word>what|who) {be} {name}['’]s {relation}", "{word} {be} the {relation} of {name}"),
    _Phrasing("(?P<word>what|who) {be} the {relation} of {name}(?<!s)", "{word} {be} {name}'s {relation}"),
    _Phrasing("what {are} (?=the ){thing}", "{thing} {are} what"),
    _Phrasing("who (?=was|were){are} (?=the ){thing}", "{thing} {are} who"),
    _Phrasing("(?:who|which) (?:is|are) (?=the ){thing}", "can you name {thing}"),
]
_COMPILED = [
    (re.compile(pattern.format_map(_PARTS)), replacement, re.compile(answer))
    for pattern, replacement, answer in _PHRASINGS
]


def rephrased(phrase: Phrase, answer: str) -> Iterator[str]:
    text = phrase.text(0)
    for pattern, replacement, fitting_answer in _COMPILED:
        found = pattern.fullmatch(text)
        if found and fitting_answer.fullmatch(answer) and _has_its_noun_phrase(parts := found.groupdict()):
            yield replacement.format_map(parts)


def _has_its_noun_phrase(parts: dict[str, str]) -> bool:
    if "thing" in parts:
        return Phrase(parts["thing"]).is_noun_phrase(0)
    if "one" in parts:
        one = Phrase(parts["one"])
        return one.is_noun_phrase(0) and not re.search("[cp]", one.classes) and not one.is_plural(0, len(one))
    return True
