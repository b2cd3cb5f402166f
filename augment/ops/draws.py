"""Random draws for many copies at once.

Each number is a hash of a copy's seed and a counter, and not the next output of a shared generator. So a
copy comes out the same whichever passages lie beside it, in any process, under any version of NumPy.
"""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from augment.base.arrays import expand, offsets_of


def seed_passages(seed: int, texts: list[str]) -> np.ndarray:
    digests = (hashlib.sha256(f"{seed}:{text}".encode()).digest()[:8] for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def derive(seeds: np.ndarray, counter: np.ndarray | int) -> np.ndarray:
    """Make an unrelated 64-bit number of each seed and counter, as SplitMix64 does."""
    steps = np.atleast_1d(counter).astype(np.uint64) + 1
    state = seeds + steps * 0x9E3779B97F4A7C15
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9
    state = (state ^ state >> 27) * 0x94D049BB133111EB
    return state ^ state >> 31


def below(numbers: np.ndarray, limits: np.ndarray | int) -> np.ndarray:
    """Turn random 64-bit numbers into integers from 0 up to each limit."""
    return (numbers >> 32).astype(np.int64) * limits >> 32


@dataclass(frozen=True)
class Picks:
    """Words picked for copies, ordered by copy and then by position. `luck` is a random number for each."""

    copy: np.ndarray
    word: np.ndarray
    luck: np.ndarray

    def where(self, kept: np.ndarray) -> "Picks":
        return Picks(self.copy[kept], self.word[kept], self.luck[kept])


@dataclass(frozen=True)
class Draws:
    """The copies for an operation to make: each one's seed, its range of words, and how many to change."""

    seed: np.ndarray
    first_word: np.ndarray
    stop_word: np.ndarray
    changes: np.ndarray

    def limited_to(self, changes: np.ndarray) -> "Draws":
        return replace(self, changes=changes)

    def available(self, allowed: np.ndarray) -> np.ndarray:
        """Count the allowed words that each copy has."""
        _, _, counts = self._ranges(allowed)
        return counts

    def sample(self, allowed: np.ndarray, *, apart: bool = False) -> Picks:
        """Pick `changes` different allowed words for each copy, or all that there are, each equally likely.

        With `apart`, never pick two neighbours.
        """
        candidates, first, counts = self._ranges(allowed)
        copy, rank = expand(counts)
        word = candidates[first[copy] + rank]
        # Give each candidate a lottery ticket, and let the lowest tickets of each copy win.
        tickets = copy << 32 | _scramble(self.seed.astype(np.uint32)[copy] + rank.astype(np.uint32))
        if apart:
            kept = _beats_neighbours(copy, word, tickets)
            copy, rank, word, tickets = copy[kept], rank[kept], word[kept], tickets[kept]
            counts = np.bincount(copy, minlength=len(counts))
        # The leading -1 is the highest winning ticket of a first copy that wins nothing.
        ranked = np.append(-1, np.sort(tickets))
        highest_winner = ranked[offsets_of(counts)[:-1] + np.minimum(self.changes, counts)]
        won = np.flatnonzero(tickets <= highest_winner[copy])
        return Picks(copy[won], word[won], derive(self.seed[copy[won]], rank[won]))

    def one_for_each(self, picks: Picks, allowed: np.ndarray) -> Picks:
        """Draw an allowed word of the same copy for each pick, with replacement. There must be one."""
        candidates, first, counts = self._ranges(allowed)
        word = candidates[first[picks.copy] + below(picks.luck, counts[picks.copy])]
        return Picks(picks.copy, word, derive(picks.luck, 0))

    def _ranges(self, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        candidates = np.flatnonzero(allowed)
        first = np.searchsorted(candidates, self.first_word)
        return candidates, first, np.searchsorted(candidates, self.stop_word) - first


def _scramble(numbers: np.ndarray) -> np.ndarray:
    """MurmurHash3's 32-bit finaliser. It is one-to-one, so no two tickets of a copy tie."""
    numbers = (numbers ^ numbers >> 16) * 0x85EBCA6B
    numbers = (numbers ^ numbers >> 13) * 0xC2B2AE35
    return numbers ^ numbers >> 16


def _beats_neighbours(copy: np.ndarray, word: np.ndarray, tickets: np.ndarray) -> np.ndarray:
    """Find the tickets that would win if they were taken lowest first, skipping a winner's neighbours."""
    rivals = (copy[1:] == copy[:-1]) & (word[1:] == word[:-1] + 1)
    left_is_lower = tickets[:-1] < tickets[1:]
    winners, undecided = np.zeros(len(copy), bool), np.ones(len(copy), bool)
    while undecided.any():
        contested = rivals & undecided[:-1] & undecided[1:]
        unbeaten = undecided.copy()
        unbeaten[1:] &= ~(contested & left_is_lower)
        unbeaten[:-1] &= ~(contested & ~left_is_lower)
        winners |= unbeaten
        undecided &= ~unbeaten
        undecided[1:] &= ~(rivals & unbeaten[:-1])
        undecided[:-1] &= ~(rivals & unbeaten[1:])
    return winners
