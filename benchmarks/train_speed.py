"""Time `qa-train` on the CPU beside the usual loop and the Hugging Face Trainer, as whole processes.

    python benchmarks/train_speed.py squad-train.json.gz squad-val.json.gz

The usual loop runs --usual-batches batches, and the rest are counted at the same cost.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq
import torch
from timing import QA_TRAIN, in_turn, timed

import augment
import trainer
from trainer.data.loading import load
from trainer.model.pretrained import load_pretrained
from trainer.model.windows import Windower
from trainer.options import PAPER_MODEL
from trainer.scoring.compare import compare_scores

PEERS = (sys.executable, Path(__file__).with_name("train_peers.py"))
READER = "distilbert/distilbert-base-uncased-distilled-squad"


def write_sample(data: Path, count: int, out: Path) -> Path:
    table = augment.read_table(data)[0]
    order = torch.randperm(len(table), generator=torch.Generator().manual_seed(0))
    pq.write_table(table.take(order[:count].numpy()), out)
    return out


def usual_seconds(peer: str, model: str, data: Path, batches: int) -> float:
    not_spent = data.with_name("not_spent.json")
    spent = timed(*PEERS, peer, model, data, not_spent, "--most-batches", batches).seconds
    return spent + json.loads(not_spent.read_text())


def peak_flops() -> float:
    """The best rate of one large bf16 product."""
    left, right = torch.randn(2, 3072, 3072).bfloat16()
    seconds = []
    for _ in range(20):
        started = time.perf_counter()
        left @ right
        seconds.append(time.perf_counter() - started)
    return 2 * 3072**3 / min(seconds)


def training_flops(data: Path) -> float:
    """The products of one epoch's real tokens, forward and backward."""
    pretrained = load_pretrained(PAPER_MODEL)
    config, windower = pretrained.model.config, Windower(pretrained.tokenizer.backend_tokenizer, 384, 128)
    weights = sum(m.weight.numel() for m in pretrained.model.modules() if isinstance(m, torch.nn.Linear))
    lengths = [len(window) for q in load(data) for window in windower.cut(q.question, q.context)]
    return sum(6 * n * (weights + 2 * n * config.hidden_size * config.num_hidden_layers) for n in lengths)


def print_table(seconds: dict[str, float], questions: int) -> None:
    print("\n| | seconds | questions/s | times the usual loop |\n| --- | --- | --- | --- |")
    for name, spent in seconds.items():
        print(f"| {name} | {spent:.0f} | {questions / spent:.1f} | {seconds['usual loop'] / spent:.1f} |")


def time_training(train: Path, val: Path, test: Path, batches: int) -> None:
    folder = train.parent
    command = (QA_TRAIN, "baseline", "--train", train, "--val", val, "--epochs", 1, "--out")
    seconds = {
        "usual loop": usual_seconds("usual-train", PAPER_MODEL, train, batches),
        "Trainer": timed(*PEERS, "trainer", PAPER_MODEL, train, folder / "peer").seconds,
        "qa-train": timed(*command, folder / "product").seconds,
        "qa-train, fp32": timed(*command, folder / "fp32", "--precision", "fp32").seconds,
    }
    print_table(seconds, pq.read_metadata(train).num_rows)
    peak = peak_flops()
    share = training_flops(train) / seconds["qa-train"] / peak
    print(f"\nqa-train, start to end: {share:.0%} of the measured peak of {peak / 1e9:.0f} GFLOP/s.")
    peer, product = ([trainer.evaluate(test, model=folder / name)] for name in ("peer", "product"))
    result = compare_scores(peer, product).overall
    print(f"F1: Trainer {result.f1_a:.1f}, qa-train {result.f1_b:.1f}; difference {result.f1}.", flush=True)


def time_answering(data: Path, batches: int) -> None:
    out = data.with_name("answers.json")
    seconds = {
        "usual loop": usual_seconds("usual-answer", READER, data, batches),
        "dynamic padding, bf16": timed(
            *PEERS, "dynamic-answer", READER, data, data.with_name("unused")
        ).seconds,
        "qa-train evaluate": timed(QA_TRAIN, "evaluate", data, "--model", READER).seconds,
        "qa-train predict": timed(QA_TRAIN, "predict", data, "--model", READER, "--out", out).seconds,
        "qa-train evaluate, fp32": timed(
            QA_TRAIN, "evaluate", data, "--model", READER, "--precision", "fp32"
        ).seconds,
    }
    print_table(seconds, pq.read_metadata(data).num_rows)


def time_against(train: Path, val: Path, other: Path) -> None:
    command = (QA_TRAIN, "baseline", "--train", train, "--val", val, "--epochs", 1, "--out")
    in_turn("baseline", lambda run: (*command, train.with_name(run)), other, 3)
    in_turn("evaluate", lambda _: (QA_TRAIN, "evaluate", train, "--model", READER), other, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("val", type=Path)
    parser.add_argument("--questions", type=int, default=1600)
    parser.add_argument("--usual-batches", type=int, default=6)
    parser.add_argument("--only", choices=["training", "answering"])
    parser.add_argument("--against", type=Path, help="another checkout, to time in place of the peers")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        train = write_sample(args.train, args.questions, Path(name, "train.parquet"))
        if args.against:
            time_against(train, write_sample(args.val, 16, Path(name, "val.parquet")), args.against)
            return
        if args.only != "answering":
            val = write_sample(args.val, 16, Path(name, "val.parquet"))
            time_training(
                train, val, write_sample(args.val, 400, Path(name, "test.parquet")), args.usual_batches
            )
        if args.only != "training":
            time_answering(train, args.usual_batches)


if __name__ == "__main__":
    main()
