"""Measure how well a masked language model accepts each of WordNet's synonyms in real sentences.

    python -m nltk.downloader abc brown movie_reviews
    python benchmarks/lexicon_swaps.py nat_questions.json.gz [--cache FILE]

Each common word is masked in sentences of the given datasets and of NLTK's three corpora. The model's odds of
a synonym against the word itself say how well that synonym fits there. The lower quartile over the sentences
goes to augment/lexicon/measured/swaps.tsv.gz, which `qa-aug lexicon` reads. It takes ten minutes on one core.
"""

import argparse
import gzip
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from nltk import corpus
from transformers import AutoModelForMaskedLM, AutoTokenizer

import augment
from augment.lexicon.build import SWAPS_TABLE, selector_of
from augment.lexicon.english import FUNCTION_WORDS
from augment.lexicon.wordnet import read_wordnet

MODEL = "distilbert/distilbert-base-uncased"
WORDS, SENTENCES_A_WORD, TOKENS_A_SIDE, BATCH = 6000, 16, 8, 128


def sources(datasets: list[Path]) -> list[list[str]]:
    """The texts of each source. Brown's are stored as tokens."""
    brown = [" ".join(corpus.brown.words(name)) for name in corpus.brown.fileids()]
    raw = [[each.raw(name) for name in each.fileids()] for each in (corpus.abc, corpus.movie_reviews)]
    return [brown, *raw, *(augment.read_table(path)[0]["context"].unique().to_pylist() for path in datasets)]


def masked_windows(datasets: list[Path], tokenizer) -> dict[str, list[list[int]]]:
    """For each of the commonest words, the tokens around some of its uses, taken from the sources in turn."""
    uses = defaultdict(lambda: defaultdict(list))
    for number, texts in enumerate(sources(datasets)):
        for line in (line for text in texts for line in text.splitlines()):
            encoded = tokenizer.backend_tokenizer.encode(line, add_special_tokens=False)
            ids, tokens, offsets = encoded.ids, encoded.tokens, encoded.offsets
            for place in range(TOKENS_A_SIDE // 2, len(ids) - 1):
                start, end = offsets[place]
                is_whole = line[start - 1] == " " and line[end : end + 1] in " .,"
                if is_whole and line[start:end] == tokens[place] and tokens[place].isalpha():
                    uses[tokens[place]][number].append((ids, place))
    counts = {
        word: sum(map(len, found.values())) for word, found in uses.items() if word not in FUNCTION_WORDS
    }
    rng, windows = random.Random(0), {}
    for word in sorted(counts, key=lambda word: (-counts[word], word))[:WORDS]:
        ranked = [
            (rank, use)
            for found in uses[word].values()
            for rank, use in enumerate(rng.sample(found, min(len(found), SENTENCES_A_WORD)))
        ]
        windows[word] = [
            [
                *ids[max(0, place - TOKENS_A_SIDE) : place],
                tokenizer.mask_token_id,
                *ids[place + 1 : place + 1 + TOKENS_A_SIDE],
            ]
            for _, (ids, place) in sorted(ranked, key=lambda each: each[0])[:SENTENCES_A_WORD]
        ]
    return windows


@torch.inference_mode()
def states_at_masks(windows: list[list[int]], model, tokenizer) -> torch.Tensor:
    """What the model's output matrix would be given. Only a few of its rows are ever needed."""
    states = []
    for first in range(0, len(windows), BATCH):
        rows = [
            [tokenizer.cls_token_id, *ids, tokenizer.sep_token_id] for ids in windows[first : first + BATCH]
        ]
        batch = tokenizer.pad({"input_ids": rows}, return_tensors="pt")
        hidden = model.distilbert(**batch).last_hidden_state[batch["input_ids"] == tokenizer.mask_token_id]
        states.append(model.vocab_layer_norm(model.activation(model.vocab_transform(hidden))))
    return torch.cat(states)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("datasets", type=Path, nargs="+")
    parser.add_argument("--cache", type=Path, help="keeps the model's states, which hold for any synonyms")
    args = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForMaskedLM.from_pretrained(MODEL, dtype=torch.bfloat16).eval()
    if args.cache and args.cache.exists():
        states = torch.load(args.cache)
    else:
        windows = masked_windows(args.datasets, tokenizer)
        flat = states_at_masks([ids for each in windows.values() for ids in each], model, tokenizer)
        states = dict(zip(windows, flat.split(list(map(len, windows.values()))), strict=True))
        if args.cache:
            torch.save(states, args.cache)

    rows, bias = model.vocab_projector.weight.detach().float(), model.vocab_projector.bias.detach().float()
    vocabulary, lines = tokenizer.get_vocab(), []
    for word, candidates in sorted(selector_of(read_wordnet(None)).candidates().items()):
        # A synonym that the model spells in several pieces is a rare word, and gets no score.
        synonyms = sorted(candidates.keys() & vocabulary.keys())
        if word in states and synonyms:
            ids = [vocabulary[each] for each in (word, *synonyms)]
            logits = (states[word].float() @ rows[ids].T + bias[ids]).numpy()
            odds = np.quantile(logits[:, 1:] - logits[:, :1], 0.25, axis=0)
            lines += [
                f"{word}\t{synonym}\t{each:.1f}\n" for synonym, each in zip(synonyms, odds, strict=True)
            ]
    SWAPS_TABLE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"Wrote {len(lines):,} pairs to {SWAPS_TABLE}.")


if __name__ == "__main__":
    main()
