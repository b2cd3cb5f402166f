"""Measure how strongly the words that the default preset edits attract their neighbours.

    pip install pocketsphinx==5.1.1
    python benchmarks/lexicon_pairs.py

The figures come from the bigrams of CMU Sphinx's language model of US English, which that package holds. They
go to augment/lexicon/measured/pairs.npz. Run this after `qa-aug lexicon`, and after a rule gains a word.
"""

import math
import re

import numpy as np
import pocketsphinx

from augment import lexicon
from augment.lexicon.rules import kinds, rules_of
from augment.lexicon.word_pairs import LOWEST, PAIRS_TABLE, STEP
from augment.options import EDA_OPERATIONS

NEIGHBOURS = 10_000
# The model gives its logarithms to this base.
NATS = math.log(1.0001)


def edited_words(known: list[str]) -> set[str]:
    """The words whose neighbours a rule looks up: synonyms, and what `~>` rules insert or delete."""
    words = {each for word in known for synonym in lexicon.default_synonyms(word) for each in (word, synonym)}
    names = np.array(list(kinds().numbers))
    for rule in (rule for op in EDA_OPERATIONS for rule in rules_of(op).rules if rule.must_fit):
        words.update(re.findall("[a-z]+", " ".join(rule.texts)))
        if rule.texts == ("",):
            words.update(names[kinds().members(rule.slots[rule.brackets[0]].members)].tolist())
    return words


def main() -> None:
    model = pocketsphinx.NGramModel.readfile(pocketsphinx.get_model_path("en-us/en-us.lm.bin"))
    known = list(lexicon.known_words())
    alone = {word: model.prob([word]) for word in sorted({*known, *edited_words(known)})}
    edited = {word for word in edited_words(known) if alone[word] * NATS > -30}
    common = set(sorted(known, key=lambda word: (-alone[word], word))[:NEIGHBOURS])
    words = sorted(common | edited, key=lambda word: (-alone[word], word))
    every, only_edited = np.arange(len(words)), np.flatnonzero([word in edited for word in words])
    chance = np.array([alone[word] for word in words])

    keys, steps = [], []
    for number, word in enumerate(words):
        after = every if word in edited else only_edited
        gain = np.array([model.prob([words[each], word]) for each in after.tolist()]) - chance[after]
        # Every pair that the model never saw gets the same gain, so that is the commonest one.
        values, counts = np.unique(gain, return_counts=True)
        step = np.rint((gain * NATS - LOWEST) / STEP)
        kept = (abs(gain - values[counts.argmax()]) > 2) & (step > 0)
        keys.append((number + 1) << 16 | after[kept] + 1)
        steps.append(step[kept])
    np.savez_compressed(
        PAIRS_TABLE,
        words=np.frombuffer("\n".join(words).encode(), np.uint8),
        key_gaps=np.diff(np.concatenate(keys), prepend=0).astype(np.uint32),
        steps=np.concatenate(steps).astype(np.uint8),
    )
    print(f"Wrote {sum(map(len, keys)):,} pairs of {len(words):,} words to {PAIRS_TABLE}.")


if __name__ == "__main__":
    main()
