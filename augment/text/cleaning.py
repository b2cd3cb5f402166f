"""The paper's first step: lower-case a passage and remove its punctuation, as edits like any others."""

import numpy as np

from augment.base.arrays import following, objects, offsets_of, preceding
from augment.text.characters import CAPITAL, LETTER, PUNCTUATION, UNSPACED, WHITESPACE, Characters
from augment.text.edits import Edits

_APOSTROPHES = (ord("'"), ord("’"))


def cleaning_edits(characters: Characters, held: np.ndarray) -> Edits:
    """Clean every character that is not `held`."""
    return _lower_capitals(characters, held).merged_with(_close_gaps(characters, held))


def _lower_capitals(characters: Characters, held: np.ndarray) -> Edits:
    capitals = np.flatnonzero(characters.are(CAPITAL) & characters.starts_cluster & ~held)
    lowered = [capital.lower() for capital in characters.slices(capitals, capitals + 1)]
    return _edits(characters, capitals, capitals + 1, objects(lowered))


def _close_gaps(characters: Characters, held: np.ndarray) -> Edits:
    """Turn each run of punctuation and whitespace into one space, or into nothing where no word ends."""
    between_passages = np.zeros(len(held), bool)
    between_passages[characters.offsets[1:] - 1] = True
    whole_cluster = characters.starts_cluster & following(characters.starts_cluster)
    # CR LF is one cluster too, and an answer can end in the middle of it.
    pair = (characters.codes == ord("\r")) & following(characters.codes == ord("\n"))
    held = held | preceding(pair & held) | (pair & following(held))
    gap = characters.are(PUNCTUATION | WHITESPACE) & whole_cluster & ~held & ~between_passages
    starts, ends = np.flatnonzero(gap & ~preceding(gap)), np.flatnonzero(gap & ~following(gap)) + 1

    single, first_code = ends - starts == 1, characters.codes[starts]
    letter, unspaced, spaces = (
        characters.are(LETTER),
        characters.are(UNSPACED),
        offsets_of(characters.are(WHITESPACE)),
    )
    at_edge = between_passages[starts - 1] | between_passages[ends]
    inside_word = single & np.isin(first_code, _APOSTROPHES) & letter[starts - 1] & letter[ends]
    needs_no_space = unspaced[starts - 1] & unspaced[ends] & (spaces[starts] == spaces[ends])
    vanishes = at_edge | inside_word | needs_no_space

    changes = vanishes | ~single | (first_code != ord(" "))
    text = objects([" ", ""])[vanishes[changes].astype(np.int64)]
    return _edits(characters, starts[changes], ends[changes], text)


def _edits(characters: Characters, starts: np.ndarray, ends: np.ndarray, text: np.ndarray) -> Edits:
    passage = characters.passage_at(starts)
    return Edits(passage, starts - characters.offsets[passage], ends - characters.offsets[passage], text)
