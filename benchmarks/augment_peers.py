"""Have a peer copy passages. augment_speed.py runs this with the peers' own Python, and times it.

python augment_peers.py nlpaug|augmenty PASSAGES.json COPIES OUT.jsonl
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

ALPHA = 0.1


def nlpaug_copies(passages: list[str], copies: int) -> Iterator[str]:
    """Half WordNet synonyms, and a quarter each swaps and deletions."""
    import nltk
    from nlpaug.augmenter.word import RandomWordAug, SynonymAug
    from nltk.corpus import wordnet

    # Fail here where NLTK's data is missing: nlpaug would download it, on the clock.
    wordnet.ensure_loaded()
    nltk.pos_tag(["ready"])

    settings = {"aug_p": ALPHA, "aug_max": None}
    synonyms = SynonymAug(aug_src="wordnet", **settings)
    swap, delete = (RandomWordAug(action=action, **settings) for action in ("swap", "delete"))
    augmenters = (synonyms, swap, synonyms, delete)
    for passage in passages:
        for number in range(copies):
            yield from augmenters[number % len(augmenters)].augment(passage)


def augmenty_copies(passages: list[str], copies: int) -> Iterator[str]:
    """Swaps only, since augmenty's WordNet synonyms fail on Python 3.11."""
    import augmenty
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    swap = augmenty.repeat(augmenty.load("token_swap_v1", level=ALPHA), n=copies)
    yield from augmenty.texts(passages, augmenter=swap, nlp=pipeline)


def main(peer: str, passages: str, copies: str, out: str) -> None:
    make = {"nlpaug": nlpaug_copies, "augmenty": augmenty_copies}[peer]
    with Path(out).open("w") as file:
        for text in make(json.loads(Path(passages).read_text()), int(copies)):
            file.write(json.dumps(text) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
