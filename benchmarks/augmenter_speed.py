"""Time `augment.Augmenter` on one passage a call, in CPU milliseconds, once it has met the words.

python benchmarks/augmenter_speed.py squad.json.gz
"""

import argparse
import statistics
import time
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa

import augment

KINDS = {"list": list, "Arrow": pa.Table.from_pylist, "pandas": pd.DataFrame, "polars": pl.DataFrame}


def median_call(augmenter: augment.Augmenter, passages: list[object]) -> float:
    """The first round only warms the augmenter up. Each call has a seed of its own."""
    seconds = []
    for seed, rows in enumerate(passages * 2):
        started = time.process_time()
        augmenter(rows, seed=seed)
        seconds.append(time.process_time() - started)
    return 1000 * statistics.median(seconds[len(passages) :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--passages", type=int, default=300)
    args = parser.parse_args()
    rows = augment.read_table(args.data)[0].select(["id", "title", "context", "question", "answers"])
    groups = groupby(rows.to_pylist(), itemgetter("context"))
    passages = [list(group) for _, group in islice(groups, args.passages)]

    print(f"{statistics.mean(map(len, passages)):.1f} questions a passage, four copies of each\n")
    print(f"| preset | {' | '.join(KINDS)} |\n{'| --- ' * (1 + len(KINDS))}|")
    for preset in ("default", "robust"):
        augmenter = augment.Augmenter(preset=preset)
        medians = (median_call(augmenter, list(map(make, passages))) for make in KINDS.values())
        print(f"| {preset} | {' | '.join(f'{median:.1f}' for median in medians)} |")


if __name__ == "__main__":
    main()
