"""Build the table behind `word_classes`: each word form's commonest use, by WordNet's tagged texts."""

from collections import defaultdict
from collections.abc import Iterator

from augment.lexicon.english import with_ed
from augment.lexicon.inflection import BASE, Inflector
from augment.lexicon.word_classes import IRREGULAR_VERBS, WordClass, by_ending
from augment.lexicon.wordnet import Sense, WordNet

# These are the numbers of WordNet's lexicographer files.
_CATEGORIES = {14: "group", 18: "person", 23: "measure", 28: "time"}
_LETTERS = {("n", BASE): "N", ("n", "s"): "L", ("a", BASE): "J", ("r", BASE): "A"}
_VERB_LETTERS = {BASE: "V", "s": "Z", "ing": "G"}
# The letter of a word that is commonly a verb too.
_OR_VERB = {"N": "n", "L": "z", "J": "j"}
_SURELY_VERB, _SELDOM_VERB = 0.85, 0.04
# WordNet's counts and first senses mislead about these.
_CORRECTIONS = {
    **dict.fromkeys(["people", "police", "men", "women", "children", "folks"], WordClass("L", "", "person")),
    **dict.fromkeys(["person", "user", "individual"], WordClass("N", "", "person")),
    **dict.fromkeys(["persons", "users", "individuals", "humans"], WordClass("L", "", "person")),
    **dict.fromkeys(["data", "series", "species", "news", "media"], WordClass("N")),
    "found": WordClass("D", "find"),
    "means": WordClass("z", "mean"),
}


def word_classes(wordnet: WordNet) -> dict[str, WordClass]:
    uses: defaultdict[str, list[tuple[float, WordClass]]] = defaultdict(list)
    for form, count, use in _uses(wordnet):
        uses[form].append((count, use))
    table = {form: _commonest(found) for form, found in uses.items() if form.isalpha()} | _CORRECTIONS
    return {
        form: found
        for form, found in table.items()
        if found != by_ending(form) or form.endswith(("ed", "ing"))
    }


def _uses(wordnet: WordNet) -> Iterator[tuple[str, float, WordClass]]:
    """Yield each form, with how often its lemma was seen."""
    inflector = Inflector(wordnet)
    for (lemma, part), senses in sorted(wordnet.senses.items()):
        common = [sense for sense in senses if lemma in sense.counts]
        if not common:
            continue
        count = _count(lemma, common)
        forms = inflector.forms(lemma, part)
        if part != "v":
            category = _CATEGORIES.get(common[0].category, "")
            # A "mutation" is first a mutant, but seldom a person.
            alike = [sense for sense in common if sense.category == common[0].category]
            if category == "person" and 2 * _count(lemma, alike) < count:
                category = ""
            for name, form in forms.items():
                yield form, count, WordClass(_LETTERS[part, name], "", category)
            continue
        for name, letter in _VERB_LETTERS.items():
            yield forms[name], count, WordClass(letter, lemma)
        past, participle = IRREGULAR_VERBS.get(lemma) or (forms.get("ed") or with_ed(lemma),) * 2
        for form, letter in {past: "E", participle: "D" if past == participle else "K"}.items():
            if form != lemma:
                yield form, count, WordClass(letter, lemma)


def _count(lemma: str, senses: list[Sense]) -> float:
    """A sense that was never seen counts a little."""
    return sum(sense.counts[lemma] + 0.3 for sense in senses)


def _commonest(uses: list[tuple[float, WordClass]]) -> WordClass:
    verbs = [each for each in uses if each[1].verb]
    others = [each for each in uses if not each[1].verb]
    if not verbs:
        return max(others)[1]
    verb = max(verbs)[1]
    share = sum(count for count, _ in verbs) / sum(count for count, _ in uses)
    if share >= _SURELY_VERB:
        return verb
    other = max(others)[1]
    if verb.letter in "DEKG":
        # A participle is an adjective as well, so only a use as a noun counts against it, as in "building".
        is_noun = other.letter in "NL" and share < 0.5
        return other if is_noun else verb
    letter = other.letter if share < _SELDOM_VERB else _OR_VERB.get(other.letter, other.letter)
    return other._replace(letter=letter, verb=verb.verb)
