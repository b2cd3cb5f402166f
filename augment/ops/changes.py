"""Every change that an operation's rules allow in some English passages, found once for all their copies."""

import zlib
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from augment.base.arrays import expand, lengths_of, objects, offsets_of
from augment.lexicon.rules import SYNONYMS, rules_of
from augment.lexicon.word_pairs import word_pairs
from augment.ops.guards import Guards
from augment.ops.rewriting import Rewrites, moved_texts
from augment.text.matching import find_matches
from augment.text.stream import Stream
from augment.text.words import Words

# These are attractions between neighbouring words, in nats. A replacement may lose this much on each side.
_LOSS_ALLOWED = 1.5
# An inserted word must be drawn this strongly to the next one.
_COLLOCATION = 2.0
# Words that are drawn to each other this strongly are a fixed phrase, such as "hot sauce".
_FIXED_PHRASE = 4.5
# These fit almost anywhere, and would stand in most copies of a corpus.
_RATIONED = frozenset({"very", "yet", "and yet"})
# Two insertions in one clause lie more than this many words apart.
_BETWEEN_INSERTIONS = 7


@dataclass(frozen=True)
class Changes:
    """Columns with one entry a change, in the order of the text. Each offers one or more phrases.

    A change rewrites one range, or for a swap two. `reach` is the tokens that it keeps other changes from,
    and `room` the words between it and the nearest answer.
    """

    passage: np.ndarray
    reach: tuple[np.ndarray, np.ndarray]
    room: np.ndarray
    words_removed: np.ndarray
    rewrites: Rewrites
    # For swaps only: the second range, and its phrase.
    second: tuple[Rewrites, np.ndarray] | None

    # Change c offers the phrases `offers[first_offer[c] : first_offer[c + 1]]`.
    first_offer: np.ndarray
    offers: np.ndarray
    phrases: "Phrases"
    # Whether a copy may have the change's phrase more than once.
    may_repeat: np.ndarray


class Phrases:
    """Texts to write. Two that differ only in their commas have the same `wording`."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = objects(texts)
        bare = [text.strip(", ") for text in texts]
        self.wording = np.array([zlib.crc32(text.encode()) for text in bare], np.int64)
        self.is_rationed = np.array([text in _RATIONED for text in bare], bool)
        self.word_count = np.array([text.count(" ") + bool(text) for text in bare], np.int64)

    def pair_numbers(self, phrases: np.ndarray) -> np.ndarray:
        """Number some phrases as `word_pairs` does. Only a single word has a number."""
        distinct, place = np.unique(phrases, return_inverse=True)
        return np.array([word_pairs().number(text.lower()) for text in self.texts[distinct]], np.int64)[place]


def find_changes(op: str, words: Words, stream: Stream, guards: Guards) -> Changes:
    rules = rules_of(op)
    rule, bounds = find_matches(rules, stream.kind)
    allowed = np.flatnonzero(guards.allow(op, bounds))
    allowed = allowed[np.lexsort((rule[allowed], bounds[0, allowed]))]
    rule, bounds = rule[allowed], bounds[:, allowed]
    if op == "rs":
        return _swaps([rules.rules[each].texts[0] for each in rule.tolist()], bounds, stream, guards)

    first, stop = bounds[:2]
    phrases, match, offers = _offers(op, rule, first, words, stream)
    is_new = _differ(phrases.texts[offers], match, bounds, stream) if op == "sr" else True
    fitting = ~rules.must_fit[rule[match]]
    tested = np.flatnonzero(~fitting)
    fitting[tested] = _fit(op, phrases, offers[tested], first[match[tested]], stop[match[tested]], stream)
    match, offers = match[fitting & is_new], offers[fitting & is_new]

    kept, first_offer = np.unique(match, return_index=True)
    first, stop = first[kept], stop[kept]
    rewrites = Rewrites(stream, first, stop, phrases.texts[offers[first_offer]])
    reach_stop = rewrites.stop_token
    if op == "ri":
        reach_stop = np.minimum(guards.clause_end(first) - 1, first + _BETWEEN_INSERTIONS)
    return Changes(
        passage=stream.passage_of(first),
        reach=(rewrites.first_token, reach_stop),
        room=guards.room(rewrites),
        words_removed=stream.words_before[stop] - stream.words_before[first],
        rewrites=rewrites,
        second=None,
        first_offer=np.append(first_offer, len(offers)),
        offers=offers,
        phrases=phrases,
        may_repeat=stream.are(":listed", first) | (op == "rd"),
    )


def _swaps(templates: list[str], bounds: np.ndarray, stream: Stream, guards: Guards) -> Changes:
    first_texts, second_texts = moved_texts(templates, bounds, stream)
    one = Rewrites(stream, bounds[0], bounds[1], first_texts)
    other = Rewrites(stream, bounds[2], bounds[3], second_texts)
    # As in a diff, the longest of the two ranges and the text between them counts as staying in its place.
    lengths = np.diff(stream.words_before[bounds], axis=0)
    count = len(templates)
    return Changes(
        passage=stream.passage_of(bounds[0]),
        reach=(one.first_token, other.stop_token),
        room=np.minimum(guards.room(one), guards.room(other)),
        words_removed=lengths.sum(axis=0) - lengths.max(axis=0),
        rewrites=one,
        second=(other, second_texts),
        first_offer=np.arange(count + 1),
        offers=np.arange(count),
        phrases=Phrases(first_texts.tolist()),
        may_repeat=np.ones(count, bool),
    )


def _offers(
    op: str, rule: np.ndarray, first: np.ndarray, words: Words, stream: Stream
) -> tuple[Phrases, np.ndarray, np.ndarray]:
    """Pair each match with each phrase of its rule, or with each synonym of its word."""
    texts, first_text, asks_for_synonyms = _texts_of(op)
    start, count = first_text[rule], np.diff(first_text)[rule]
    looked_up = np.flatnonzero(asks_for_synonyms[rule])
    word = stream.words_before[first[looked_up]]
    start[looked_up] = len(texts) + words.forms.first_synonym[words.form[word]]
    count[looked_up] = words.forms.synonym_counts[words.form[word]] * words.has_synonyms[word]
    match, rank = expand(count)
    texts, offers = np.append(texts, words.forms.synonyms), start[match] + rank
    is_used = np.bincount(offers, minlength=len(texts)) > 0
    return Phrases(texts[is_used].tolist()), match, offsets_of(is_used)[offers]


@cache
def _texts_of(op: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the texts of all an operation's rules, where each rule's begin, and which rules have a `*`."""
    texts = [rule.texts for rule in rules_of(op).rules]
    asks_for_synonyms = np.array([each == (SYNONYMS,) for each in texts])
    return objects(list(chain.from_iterable(texts))), offsets_of(lengths_of(texts)), asks_for_synonyms


def _differ(texts: np.ndarray, match: np.ndarray, bounds: np.ndarray, stream: Stream) -> np.ndarray:
    """A rule may offer a word among its own replacements."""
    matches, place = np.unique(match, return_inverse=True)
    return texts != objects(list(map(str.lower, stream.slices(*bounds[:2, matches]))))[place]


def _fit(
    op: str, phrases: Phrases, phrase: np.ndarray, first: np.ndarray, stop: np.ndarray, stream: Stream
) -> np.ndarray:
    """Tell whether each phrase suits the words on both sides, and breaks up no fixed phrase."""
    attraction = word_pairs().attraction
    left, old_first, old_last, right = stream.pair_numbers(np.stack([first - 1, first, stop - 1, stop]))
    new = phrases.pair_numbers(phrase)
    if op == "ri":
        return attraction(new, right) >= _COLLOCATION
    if op == "rd":
        # An adjective before a word that the table lacks is likely to be part of a term.
        return (right > 0) & (attraction(old_last, right) < _FIXED_PHRASE)
    # "A" and "an" attract words by their sound alone, and are mended.
    left[stream.are("a|an", first - 1)] = 0
    before = attraction(left, old_first) - attraction(left, new)
    after = attraction(old_last, right) - attraction(new, right)
    return np.maximum(before, after) <= _LOSS_ALLOWED
