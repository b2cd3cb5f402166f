"""Measure how much each changed word raises a language model's loss on its passage. Less is more natural.

    python benchmarks/eda_naturalness.py xquad.en.json.gz amazon.json.gz --against CHECKOUT --peers PYTHON

The copies are those of `qa-aug generate` with no options. The share of the words that changed is counted on
all of them, and the loss on a sample of each operation's. The last column is that share where the operation
runs alone, and so takes every passage that it can change at all. requirements.txt has the peers.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import torch
from copies import THIS_CHECKOUT, Pair, copies_by_op, share_changed, words_changed
from transformers import AutoModelForCausalLM, AutoTokenizer

import augment

MODEL = "distilbert/distilgpt2"
PEERS_SCRIPT = Path(__file__).with_name("augment_peers.py")
PEERS = {"nlpaug-wordnet": "nlpaug, WordNet synonyms", "nlpaug-contextual": "nlpaug, contextual substitution"}


@cache
def language_model():
    return AutoTokenizer.from_pretrained(MODEL), AutoModelForCausalLM.from_pretrained(
        MODEL, dtype=torch.bfloat16
    ).eval()


@cache
@torch.inference_mode()
def loss(text: str) -> float:
    """The sum over the text's tokens, in nats."""
    tokenizer, model = language_model()
    ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(text)]])
    return model(ids, labels=ids, use_cache=False).loss.item() * (ids.shape[1] - 1)


def peer_copies(python: Path, peer: str, passages: list[str]) -> list[Pair]:
    with tempfile.TemporaryDirectory() as folder:
        given, out = Path(folder, "passages.json"), Path(folder, "copies.jsonl")
        given.write_text(json.dumps(passages))
        subprocess.run([python, PEERS_SCRIPT, peer, given, "1", out], check=True)
        return list(zip(passages, map(json.loads, out.read_text().splitlines()), strict=True))


def fits_the_model(text: str) -> bool:
    """The model reads 1,024 tokens, and a copy may be longer than its original."""
    return len(language_model()[0].encode(text)) < 700


def rise_in_loss(pairs: list[Pair], count: int, seed: int) -> float:
    """Measure the rise for each changed word, on a sample of the copies."""
    pairs = [pair for pair in pairs if fits_the_model(pair[0])]
    pairs = random.Random(seed).sample(pairs, min(len(pairs), count))
    return sum(loss(copy) - loss(original) for original, copy in pairs) / sum(
        words_changed(*pair) for pair in pairs
    )


def show(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--against", type=Path, help="another checkout, to measure beside this one")
    parser.add_argument("--peers", type=Path, help="the Python that has nlpaug installed")
    parser.add_argument("--sample", type=int, default=40, help="copies by each operation to take the loss of")
    parser.add_argument("--peer-sample", type=int, default=15, help="passages for each peer, which are slow")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    show("text", "copies by", "operation", "copies", "nats a changed word", "words changed", "when run alone")
    show(*["---"] * 7)
    for data in args.data:
        rows, _ = augment.read_table(data)
        for checkout in filter(None, [THIS_CHECKOUT, args.against]):
            drawn, alone = (copies_by_op(rows, checkout, args.seed, alone=each) for each in (False, True))
            figures = {
                op: (
                    rise_in_loss(pairs, args.sample, args.seed),
                    share_changed(pairs),
                    share_changed(alone[op]),
                )
                for op, pairs in drawn.items()
            }
            figures["mean"] = tuple(map(statistics.mean, zip(*figures.values(), strict=True)))
            for op, (rise, share, share_alone) in figures.items():
                show(
                    data,
                    checkout,
                    op,
                    len(drawn.get(op, ())) or "",
                    f"{rise:.1f}",
                    f"{share:.1%}",
                    f"{share_alone:.1%}",
                )
            every = [pair for pairs in drawn.values() for pair in pairs]
            show(data, checkout, "all copies", len(every), "", f"{share_changed(every):.1%}", "")
        passages = list(filter(fits_the_model, rows["context"].unique().to_pylist()))
        passages = random.Random(args.seed).sample(passages, min(len(passages), args.peer_sample))
        for peer, name in PEERS.items() if args.peers else ():
            pairs = peer_copies(args.peers, peer, passages)
            rise = rise_in_loss(pairs, len(pairs), args.seed)
            show(data, name, "", len(pairs), f"{rise:.1f}", f"{share_changed(pairs):.1%}", "")


if __name__ == "__main__":
    main()
