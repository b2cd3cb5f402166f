"""What the EDA benchmarks share: copies from any checkout, and the words that they change."""

import os
import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

THIS_CHECKOUT = Path(__file__).parents[1]
OPS = ("sr", "ri", "rs", "rd")
GENERATE = """
import augment, sys
data, out, seed, n_aug, *runs = sys.argv[1:]
for ops in runs:
    augment.generate(data, f"{out}/{ops}", ops=ops, n_aug=int(n_aug), seed=int(seed), workers=1)
"""

# An original and a copy of it.
Pair = tuple[str, str]


def copies_by_op(rows: pa.Table, checkout: Path, seed: int, *, alone: bool) -> dict[str, list[Pair]]:
    """Have a checkout make its four default copies of each passage, or one by each operation `alone`."""
    originals = dict(zip(rows["id"].to_pylist(), rows["context"].to_pylist(), strict=True))
    n_aug, runs = (1, OPS) if alone else (4, [",".join(OPS)])
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "rows.parquet")
        pq.write_table(rows.select(["id", "context", "question", "answers"]), data)
        command = [sys.executable, "-c", GENERATE, data, folder, str(seed), str(n_aug), *runs]
        subprocess.run(
            command, check=True, cwd=checkout, env=os.environ | {"PYTHONPATH": str(checkout.resolve())}
        )
        made = [row for ops in runs for row in pq.read_table(Path(folder, ops, "data")).to_pylist()]
    return {
        op: sorted({(originals[row["source_id"]], row["context"]) for row in made if row["op"] == op})
        for op in OPS
    }


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


@cache
def words_changed(original: str, copy: str) -> int:
    """Count the words of the longer text that are not in the two texts' longest common subsequence.

    This knows nothing of the edits. A swap of neighbours counts as one word.
    """
    first, second = words_of(original), words_of(copy)
    previous = [0] * (len(second) + 1)
    for word in first:
        current = [0]
        for place, other in enumerate(second):
            current.append(previous[place] + 1 if word == other else max(previous[place + 1], current[place]))
        previous = current
    return max(len(first), len(second)) - previous[-1]


def share_changed(pairs: list[Pair]) -> float:
    return sum(words_changed(*pair) for pair in pairs) / sum(len(words_of(original)) for original, _ in pairs)
