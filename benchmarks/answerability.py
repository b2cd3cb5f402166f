"""Measure how much of a reader's F1 survives on the copies, and how many of their words changed.

    python benchmarks/answerability.py xquad.en.json.gz [--n-aug 4] [--preset paper]

The reader answers five rows for each question, which takes minutes on a CPU; --n-aug 1 makes that two.
Exits with 1 unless at least 99% of the F1 is kept with at least 5% of the words changed.
"""

import argparse
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from copies import Pair, share_changed

import augment
import trainer

MODEL = "distilbert/distilbert-base-cased-distilled-squad"
F1_KEPT, WORDS_CHANGED = 0.99, 0.05


def pairs_of(originals: pa.Table, copies: pa.Table) -> list[Pair]:
    by_id = dict(zip(originals["id"].to_pylist(), originals["context"].to_pylist(), strict=True))
    return list(
        set(
            zip(
                map(by_id.__getitem__, copies["source_id"].to_pylist()),
                copies["context"].to_pylist(),
                strict=True,
            )
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--n-aug", type=int, default=4)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        augment.generate(args.data, folder, n_aug=args.n_aug, preset=args.preset, seed=args.seed)
        rows, _ = augment.read_table(folder)
    answers = trainer.predict(rows, model=args.model, progress=True)
    originals = rows.filter(pc.field("op") == "original")

    def f1(some: pa.Table, answered_as: str) -> float:
        pairs = zip(some["id"].to_pylist(), some[answered_as].to_pylist(), strict=True)
        return trainer.evaluate(some, predictions={name: answers[key].text for name, key in pairs}).f1

    ops = sorted(set(rows["op"].to_pylist()) - {"original"})
    print("| copies | questions | F1 on their originals | F1 | F1 kept | words changed |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, wanted in [*((op, [op]) for op in ops), ("all", ops)]:
        copies = rows.filter(pc.field("op").isin(wanted))
        before, after, changed = (
            f1(copies, "source_id"),
            f1(copies, "id"),
            share_changed(pairs_of(originals, copies)),
        )
        kept = after / before
        print(f"| {name} | {len(copies):,} | {before:.2f} | {after:.2f} | {kept:.1%} | {changed:.1%} |")
    raise SystemExit(0 if kept >= F1_KEPT and changed >= WORDS_CHANGED else 1)


if __name__ == "__main__":
    main()
