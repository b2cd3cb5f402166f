"""List the known words, and the candidates for their synonyms: inoffensive, and inflected to fit."""

import re
from collections.abc import Collection
from functools import cached_property

from augment.lexicon import english, written_lines
from augment.lexicon.inflection import Inflector
from augment.lexicon.wordnet import Sense, WordNet

TOP_SENSES = 2
# A sense with less than this share of a word's tagged uses is a rare one.
_RARE_SENSE = 0.1

Lemmas = tuple[str, str]

_OFFENSIVE_USAGES = frozenset({"ethnic_slur", "obscenity", "disparagement"})
_OFFENSIVE_DEFINITION = re.compile(
    r"\b(offensive (term|name|word|slang)|derogatory (term|name|word|reference)|disparaging (term|name)|slur"
    r"|obscene (term|word)|vulgar (slang|term)|term of (abuse|disparagement)|pejorative"
    r"|sexual intercourse|subnormal intelligence|stupid (\w+ )?person|prostitute|sexually promiscuous)"
)
# WordNet leaves these unmarked, in some senses at least. They are matched as whole lemmas.
_OFFENSIVE_WORDS = re.compile(
    r".*(fuck|shit|nigg|negr[oi]|fagg?ot|whore|bitch|cunt|piss|bastard|slut|damn|asshole|retard|cripple).*"
    r"|ass|arse|cock|dick|prick|pussy|tits?|titty|boob|crap(py|per)?|turd|fag|dyke|dike|queer|fairy|homo|gay"
    r"|coon|spook|chink|gook|spic|wop|kike|jap|gyp(sy)?|gipsy|squaw|mulatto|colou?red|half-breed|oriental"
    r"|spastic|midget|moron(ic)?|imbecile|cretin|idiot|mongol(ism|oid)|rape|screw|bugger|hussy|wench|tranny"
)


class Selector:
    def __init__(self, wordnet: WordNet, stop_words: Collection[str]) -> None:
        self._senses = wordnet.senses
        self._inflector = Inflector(wordnet)
        self.stop_words = stop_words
        self._offensive = {
            lemma for (lemma, _), senses in self._senses.items() if _is_offensive(lemma, senses)
        }
        self._commonest_part: dict[str, str] = {}
        for lemma, part in sorted(self._senses, key=self._weight):
            self._commonest_part[lemma] = part

    def known_forms(self) -> set[str]:
        """List the forms of words in common use, and of any that have a synonym in a usual sense."""
        return {
            form
            for form, entry in self._commonest_readings.items()
            if self._uses(*entry) or self._inflected_like(form, *entry, self._usual_synonyms(*entry))
        }

    def candidates(self) -> dict[str, dict[str, Lemmas]]:
        """For each form, the words that might replace it, each with the lemmas of the two."""
        added = _added_synonyms()
        table = {}
        for form, (lemma, part) in self._commonest_readings.items():
            others = self._possible_synonyms(lemma, part) | added.get((lemma, part), set())
            if found := self._inflected_like(form, lemma, part, others):
                table[form] = {spelt: (lemma, other) for spelt, other in found.items()}
        return table

    @cached_property
    def _commonest_readings(self) -> dict[str, tuple[str, str]]:
        """For each form, the lemma and part of speech that it most often is."""
        readings: dict[str, list[tuple[str, str]]] = {}
        for lemma, part in self._senses:
            if self._usable_senses(lemma, part):
                for form in self._inflector.all_spellings(lemma, part):
                    readings.setdefault(form, []).append((lemma, part))
        return {
            form: max(entries, key=lambda entry: (self._weight(entry), entry[0] == form))
            for form, entries in readings.items()
        }

    def uses(self, lemma: str) -> int:
        return sum(self._uses(lemma, part) for part in "nvar")

    def _uses(self, lemma: str, part: str) -> int:
        return sum(sense.counts.get(lemma, 0) for sense in self._senses.get((lemma, part), []))

    def _weight(self, entry: tuple[str, str]) -> tuple[int, int]:
        return self._uses(*entry), len(self._senses[entry])

    def _usable_senses(self, lemma: str, part: str) -> list[Sense]:
        """The top senses in which the lemma is spelt in lower case, and so is no proper name."""
        senses = [sense for sense in self._senses.get((lemma, part), []) if lemma in sense.counts]
        return [sense for sense in senses if not sense.is_instance][:TOP_SENSES]

    def _inflected_like(self, form: str, lemma: str, part: str, others: set[str]) -> dict[str, str]:
        """Inflect other lemmas as this form is inflected, and give the lemma of each result."""
        inflections = [name for name, spelt in self._inflector.forms(lemma, part).items() if spelt == form]
        if not inflections or lemma in self._offensive or self._is_fixed(form):
            return {}
        inflected = {
            self._inflector.forms(other, part).get(inflections[0]): other for other in sorted(others)
        }
        return {
            spelt: other
            for spelt, other in inflected.items()
            if spelt and spelt != form and not self._is_fixed(spelt)
        }

    def _possible_synonyms(self, lemma: str, part: str) -> set[str]:
        """The inoffensive words that share a sense with a lemma, unless that is a rare sense of it."""
        return {
            other
            for sense in self._senses[lemma, part]
            if sense.counts.get(lemma, -1) >= _RARE_SENSE * self._uses(lemma, part)
            and not _is_offensive_sense(sense)
            for other in sense.counts
            if other.isalpha() and other.islower() and other not in self._offensive
        }

    def _usual_synonyms(self, lemma: str, part: str) -> set[str]:
        senses = self._usable_senses(lemma, part)
        # A second sense that is far rarer than the first is seldom the one meant.
        senses = [sense for sense in senses if 4 * sense.counts[lemma] >= senses[0].counts[lemma]]
        synonyms = {
            other
            for sense in senses
            if not _is_offensive_sense(sense)
            for other in sense.counts
            if other != lemma and self._can_stand_for(other, sense, part)
        }
        # Words never seen in tagged text, such as "histrion" for actor, serve only where no others do.
        return {other for other in synonyms if self._uses(other, part)} or synonyms

    def _can_stand_for(self, lemma: str, sense: Sense, part: str) -> bool:
        """Offer a word only in a sense that a reader would take it in."""
        if not re.fullmatch("[a-z]{3,}(-[a-z]+)?", lemma) or lemma in self._offensive:
            return False
        is_usual = sense in self._usable_senses(lemma, part) and self._commonest_part[lemma] == part
        return is_usual or sense.counts[lemma] > 1

    def _is_fixed(self, form: str) -> bool:
        return (
            len(form) < 3
            or form in self.stop_words
            or english.is_negation(form)
            or english.is_number_word(form)
        )


def approved_pairs() -> set[Lemmas]:
    """The pairs of lemmas that were read and found sound: some of WordNet's, and those added to them."""
    entries = (entry.partition(":") for line in written_lines("approved") for entry in line.split())
    return {
        *((lemma, other) for lemma, _, others in entries for other in others.split(",")),
        *((lemma, other) for (lemma, _), others in _added_synonyms().items() for other in others),
    }


def _added_synonyms() -> dict[tuple[str, str], set[str]]:
    added: dict[tuple[str, str], set[str]] = {}
    for line in written_lines("added"):
        part, _, groups = line.partition(": ")
        for group in groups.split(";"):
            lemmas, _, others = group.partition(">")
            for lemma in lemmas.split():
                added.setdefault((lemma, part), set()).update(f"{lemmas} {others}".split())
    return added


def _is_offensive(lemma: str, senses: list[Sense]) -> bool:
    """A word with an innocent sense in common use, such as "boy", is barred only in its other senses."""
    if _OFFENSIVE_WORDS.fullmatch(lemma):
        return True
    in_common_use = any(sense.counts.get(lemma, 0) > 1 for sense in senses if not _is_offensive_sense(sense))
    return not in_common_use and any(map(_is_offensive_sense, senses))


def _is_offensive_sense(sense: Sense) -> bool:
    return bool(sense.usages & _OFFENSIVE_USAGES or _OFFENSIVE_DEFINITION.search(sense.definition))
