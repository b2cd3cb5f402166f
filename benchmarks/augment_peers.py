"""Have a peer copy passages. Other benchmarks run this with the peers' own Python.

python augment_peers.py PEER PASSAGES.json COPIES OUT.jsonl
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

ALPHA = 0.1
CONTEXTUAL_MODEL = "distilbert/distilbert-base-cased"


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


def nlpaug_wordnet_copies(passages: list[str], copies: int) -> Iterator[str]:
    from nlpaug.augmenter.word import SynonymAug

    return _seeded_copies(SynonymAug(aug_src="wordnet", aug_p=ALPHA, aug_max=None), passages, copies)


def nlpaug_contextual_copies(passages: list[str], copies: int) -> Iterator[str]:
    """Words that a masked language model finds likely, whatever they mean."""
    from nlpaug.augmenter.word import ContextualWordEmbsAug
    from transformers import PreTrainedTokenizerBase

    # nlpaug calls a private method that transformers 5 no longer has.
    PreTrainedTokenizerBase._convert_token_to_id = lambda tokenizer, token: tokenizer.convert_tokens_to_ids(
        token
    )
    augmenter = ContextualWordEmbsAug(CONTEXTUAL_MODEL, model_type="bert", aug_p=ALPHA, aug_max=None)
    return _seeded_copies(augmenter, passages, copies)


def _seeded_copies(augmenter, passages: list[str], copies: int) -> Iterator[str]:
    from nlpaug.util import Randomness

    Randomness.seed(0)
    for passage in passages:
        for _ in range(copies):
            yield from augmenter.augment(passage)


def augmenty_copies(passages: list[str], copies: int) -> Iterator[str]:
    """Swaps only, since augmenty's WordNet synonyms fail on Python 3.11."""
    import augmenty
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    swap = augmenty.repeat(augmenty.load("token_swap_v1", level=ALPHA), n=copies)
    yield from augmenty.texts(passages, augmenter=swap, nlp=pipeline)


def main(peer: str, passages: str, copies: str, out: str) -> None:
    make = {
        "nlpaug": nlpaug_copies,
        "nlpaug-wordnet": nlpaug_wordnet_copies,
        "nlpaug-contextual": nlpaug_contextual_copies,
        "augmenty": augmenty_copies,
    }[peer]
    with Path(out).open("w") as file:
        for text in make(json.loads(Path(passages).read_text()), int(copies)):
            file.write(json.dumps(text) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
