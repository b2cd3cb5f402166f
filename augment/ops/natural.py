"""The four operations on English text, in the default preset: each copy draws some of the rules' changes."""

import numpy as np

from augment.base.arrays import expand, offsets_of, preceding
from augment.ops.changes import Changes
from augment.ops.draws import below, derive
from augment.text.edits import Edits
from augment.text.stream import Stream

_RANK_BITS, _TICKET_BITS = 24, 16


class Sites:
    """The changes that keep `margin` words from every answer. Those that touch are one site's options."""

    def __init__(self, changes: Changes, stream: Stream, margin: int) -> None:
        self._changes, self._stream = changes, stream
        usable = np.flatnonzero(changes.room >= margin)
        self._change = usable[np.argsort(changes.reach[0][usable], kind="stable")]
        first, stop = (tokens[self._change] for tokens in changes.reach)
        begins_site = np.flatnonzero(first > preceding(np.maximum.accumulate(np.maximum(first, stop))))
        self._first_change = np.append(begins_site, len(usable))
        passage = changes.passage[self._change[begins_site]]
        self._first_site = np.searchsorted(passage, np.arange(len(stream.offsets)))
        self.count_by_passage = np.diff(self._first_site)
        # About how many words a copy would change if it took every site.
        words = self._words_changed(self._change, changes.offers[changes.first_offer[self._change]])
        at_site = np.maximum.reduceat(words, begins_site) if len(words) else words
        self.words_by_passage = np.diff(offsets_of(at_site)[self._first_site])

    def draw(
        self, passage: np.ndarray, seeds: np.ndarray, wanted: np.ndarray, share: float
    ) -> tuple[Edits, np.ndarray]:
        """Return the edits of a copy of each passage, and how many words each copy changes.

        A copy takes sites in a random order, until it has changed the `wanted` number of words. It looks at
        only a `share` of them, so that copies can differ even where that number is never reached.
        """
        changes = self._changes
        copy, site, luck = self._shuffled_sites(passage, seeds, share)
        first, count = self._first_change[site], self._first_change[site + 1] - self._first_change[site]
        # Of two changes drawn at a site, the one that moves or drops more words is made.
        change, other = (self._change[first + below(bits, count)] for bits in (luck, luck << 32))
        change = np.where(changes.words_removed[other] > changes.words_removed[change], other, change)
        first, stop = changes.first_offer[change], changes.first_offer[change + 1]
        phrase = changes.offers[first + below(luck << 16, stop - first)]

        # So that no phrase takes over, a copy has each once, and only half the copies have a rationed one.
        wording, is_new = changes.phrases.wording[phrase], changes.may_repeat[change]
        if not is_new.all():
            firsts = np.unique(copy << 32 | wording, return_index=True)[1]
            is_withheld = changes.phrases.is_rationed[phrase] & (below(derive(seeds[copy], wording), 2) == 0)
            is_new[firsts] |= ~is_withheld[firsts]
        words = self._words_changed(change, phrase)
        so_far = offsets_of(words * is_new)
        so_far = so_far[:-1] - so_far[np.searchsorted(copy, np.arange(len(seeds)))][copy]
        taken = np.flatnonzero(is_new & (so_far < wanted[copy]))
        taken = taken[np.argsort(copy[taken] << 32 | site[taken])]
        changed = np.bincount(copy[taken], words[taken], len(seeds)).astype(np.int64)
        return self._edits(copy[taken], change[taken], phrase[taken]), changed

    def _words_changed(self, change: np.ndarray, phrase: np.ndarray) -> np.ndarray:
        words = self._changes.words_removed[change]
        return words if self._changes.second else np.maximum(words, self._changes.phrases.word_count[phrase])

    def _shuffled_sites(
        self, passage: np.ndarray, seeds: np.ndarray, share: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """List each copy's sites in the order of their lottery tickets, with a random number for each."""
        copy, rank = expand(self.count_by_passage[passage])
        ticket = below(derive(seeds[copy], rank), 1 << _TICKET_BITS)
        keys = np.sort(
            ((copy << _TICKET_BITS | ticket) << _RANK_BITS | rank)[ticket < share * (1 << _TICKET_BITS)]
        )
        copy, rank = keys >> _TICKET_BITS + _RANK_BITS, keys & (1 << _RANK_BITS) - 1
        return copy, self._first_site[passage][copy] + rank, derive(~seeds[copy], rank)

    def _edits(self, copy: np.ndarray, change: np.ndarray, phrase: np.ndarray) -> Edits:
        changes, stream = self._changes, self._stream
        passage = changes.passage[change]
        start, end, text = changes.rewrites.edits(change, changes.phrases.texts[phrase])
        if changes.second:
            rewrites, texts = changes.second
            pairs = zip((start, end, text), rewrites.edits(change, texts[change]), strict=True)
            start, end, text = (np.column_stack(pair).ravel() for pair in pairs)
            copy, passage = np.repeat(copy, 2), np.repeat(passage, 2)
        shouted = np.flatnonzero(stream.in_capitals[passage])
        text[shouted] = [each.upper() for each in text[shouted]]
        return Edits(copy, start - stream.offsets[passage], end - stream.offsets[passage], text)
