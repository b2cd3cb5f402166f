"""Measure how `qa-aug generate` grows with its input, its workers and the length of a passage.

    python benchmarks/augment_scale.py squad.json.gz [--questions 1000000] [--only growth workers length]

The inputs are DATA over and over, each round with a word added to its passages so that all of them
differ. A passage's questions are scattered through the file. At full size this needs 3 GB in TMPDIR.
"""

import argparse
import json
import multiprocessing
import shutil
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from timing import QA_AUG, Timing, timed

Row = dict[str, Any]


def read_rows(data: Path) -> list[Row]:
    import augment

    return augment.read_table(data)[0].select(["id", "context", "question", "answers"]).to_pylist()


def scattered_rows(data: Path, questions: int) -> Iterator[Row]:
    """Give one question in every round before the next, so that no two neighbours share a passage."""
    rows = read_rows(data)
    for position, row in enumerate(rows):
        for round_number in range(len(range(position, questions, len(rows)))):
            yield {
                **row,
                "id": f"{row['id']}-{round_number}",
                "context": f"{row['context']} R{round_number}.",
            }


def long_passage_rows(data: Path, characters: int) -> Iterator[Row]:
    """Join passages into one of about this length, and ask ten questions spread over it."""
    context, asked = "", []
    for row in {row["context"]: row for row in read_rows(data)}.values():
        if len(context) < characters:
            starts = [len(context) + start for start in row["answers"]["answer_start"]]
            asked.append({**row, "answers": {**row["answers"], "answer_start": starts}})
            context += row["context"] + " "
    return ({**row, "context": context} for row in asked[:: max(1, len(asked) // 10)][:10])


def write_input(path: Path, make: Callable[[Path, int], Iterator[Row]], data: Path, size: int) -> None:
    rows = make(data, size)
    if path.suffix == ".jsonl":
        with path.open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        return
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pylist(list(islice(rows, 20_000)))
    with pq.ParquetWriter(path, table.schema) as writer:
        while table.num_rows:
            writer.write_table(table)
            table = pa.Table.from_pylist(list(islice(rows, 20_000)), table.schema)


def make_input(path: Path, make: Callable[[Path, int], Iterator[Row]], data: Path, size: int) -> Path:
    # In a process of its own: a child's peak memory, as Linux reports it, starts from its parent's.
    if not path.exists():
        writer = multiprocessing.Process(target=write_input, args=(path, make, data, size))
        writer.start()
        writer.join()
    return path


def run(label: str, path: Path, n_aug: int, workers: int) -> Timing:
    out = path.with_name("out")
    timing = timed(QA_AUG, "generate", path, "--out", out, "--n-aug", n_aug, "--workers", workers)
    shards = json.loads((out / "manifest.json").read_text())["shards"]
    rows, size = (sum(shard[key] for shard in shards) for key in ("rows", "bytes"))
    shutil.rmtree(out)
    print(
        f"| {label} | {n_aug} | {workers} | {timing.seconds:.2f} | {timing.cpu_seconds:.2f} "
        f"| {timing.peak_megabytes:.0f} | {rows:,} | {len(shards)} | {size / 1e6:.0f} |",
        flush=True,
    )
    return timing


def growth(data: Path, questions: int, folder: Path) -> Iterator[str]:
    for suffix in ("jsonl", "parquet"):
        small, large = (
            run(
                f"{size:,} questions, {suffix}",
                make_input(folder / f"{size}.{suffix}", scattered_rows, data, size),
                4,
                1,
            )
            for size in (questions // 10, questions)
        )
        yield f"Ten times the {suffix} input: {ratios(small, large)}."


def workers(data: Path, questions: int, folder: Path) -> Iterator[str]:
    size = questions // 10
    path = make_input(folder / f"{size}.jsonl", scattered_rows, data, size)
    # Reading is done by one process, so the gain depends on how much augmenting there is beside it.
    for n_aug in (16, 64):
        one, two = (run(f"{size:,} questions, jsonl", path, n_aug, count) for count in (1, 2))
        yield f"Two workers at --n-aug {n_aug}: {one.seconds / two.seconds:.2f} times as fast as one."


def length(data: Path, _: int, folder: Path) -> Iterator[str]:
    short, long = (
        run(
            f"a passage of {size:,} characters",
            make_input(folder / f"long{size}.jsonl", long_passage_rows, data, size),
            16,
            1,
        )
        for size in (100_000, 1_000_000)
    )
    yield f"A passage ten times as long: {ratios(short, long)}."


def ratios(small: Timing, large: Timing) -> str:
    memory = large.peak_megabytes / small.peak_megabytes
    return f"{large.seconds / small.seconds:.1f} times the time and {memory:.2f} times the memory"


def main() -> None:
    parts = {part.__name__: part for part in (growth, workers, length)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()

    print(
        "| input | n-aug | workers | seconds | CPU seconds | peak MB | rows written | shards | MB written |"
    )
    print("| --- | --- | --- | --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        findings = [
            line for name in args.only for line in parts[name](args.data, args.questions, Path(folder))
        ]
    print("", *findings, sep="\n")


if __name__ == "__main__":
    main()
