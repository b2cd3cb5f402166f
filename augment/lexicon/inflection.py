"""Inflect English lemmas by rule and from WordNet's irregular forms, or not at all where that is unsure."""

import re

from augment.lexicon.english import third_person, with_ed, with_s
from augment.lexicon.wordnet import WordNet

BASE = "base"

# WordNet lists no past for these, since it is spelt like the lemma; or it lists a rare one first.
_UNSURE_PAST = re.compile(
    r".*(cast|cost|burst|hurt|spread|read|thrust|come|run|beat|show|prove)|.*(?<!ben)(fit|set|put|cut|let|hit)"
)
# Nouns that take no plural, or are one already.
_NO_PLURAL = re.compile(
    r".*(ics|ness|ware|work|folk|fish|sheep|deer|craft|kind|ing|[^su]s|[^aeiou]ism)"
    r"|people|police|cattle|information|advice|equipment|evidence|furniture|knowledge|research|data|personnel"
)


class Inflector:
    def __init__(self, wordnet: WordNet) -> None:
        self._irregular: dict[tuple[str, str], list[str]] = {}
        for (form, part), lemmas in wordnet.irregular_lemmas.items():
            for lemma in lemmas:
                if form != lemma:
                    self._irregular.setdefault((lemma, part), []).append(form)

    def forms(self, lemma: str, part: str) -> dict[str, str]:
        """Inflect a lemma, by the name of each inflection."""
        irregular = self._irregular.get((lemma, part), [])
        if part == "n":
            return {BASE: lemma, **_plural(lemma, irregular)}
        if part == "v":
            return {BASE: lemma, **_present(lemma, irregular), **_past(lemma, irregular)}
        return {BASE: lemma}

    def all_spellings(self, lemma: str, part: str) -> set[str]:
        """List the unsure forms too: enough to recognise a word, though not to write one."""
        return {*self.forms(lemma, part).values(), *self._irregular.get((lemma, part), [])}


def _plural(lemma: str, irregular: list[str]) -> dict[str, str]:
    if len(irregular) > 1 or _NO_PLURAL.fullmatch(lemma):
        return {}
    if lemma == "person":
        return {"s": "persons"}
    if lemma.endswith("man") and lemma not in ("human", "shaman", "talisman"):
        return {"s": lemma.removesuffix("man") + "men"}
    return {"s": irregular[0] if irregular else with_s(lemma)}


def _present(lemma: str, irregular: list[str]) -> dict[str, str]:
    third = [form for form in irregular if form.endswith("s")]
    ing = [form for form in irregular if form.endswith("ing")]
    regular_ing = re.sub("(?<=[^eoy])e$", "", re.sub("ie$", "y", lemma)) + "ing"
    return {"s": third[0] if third else third_person(lemma), "ing": ing[0] if ing else regular_ing}


def _past(lemma: str, irregular: list[str]) -> dict[str, str]:
    """Only for verbs whose past is also their participle: with no tagger, "made" could be either."""
    past = [form for form in irregular if not form.endswith(("s", "ing"))]
    if _UNSURE_PAST.fullmatch(lemma):
        return {}
    if not irregular:
        return {"ed": with_ed(lemma)}
    return {"ed": past[0]} if len(past) == 1 and past[0].endswith(("d", "t", "de")) else {}
