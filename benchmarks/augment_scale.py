"""Measure how `qa-aug generate` grows with its input, its workers and the length of a passage.

    python benchmarks/augment_scale.py squad.json.gz [--questions 1000000] [--format parquet] [--inputs DIR]

The inputs are DATA over and over, each round with a word added to its passages so that all of them
differ. A passage's questions are scattered through the file. At full size this needs 4 GB in TMPDIR.
"""

import argparse
import json
import multiprocessing
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from timing import QA_AUG, Timing, timed

Row = dict[str, Any]
COPIES = 16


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


def run(label: str, path: Path, workers: int) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        timing = timed(QA_AUG, "generate", path, "--out", out, "--n-aug", COPIES, "--workers", workers)
        shards = json.loads((out / "manifest.json").read_text())["shards"]
    rows, size = (sum(shard[key] for shard in shards) for key in ("rows", "bytes"))
    print(
        f"| {label} | {workers} | {timing.seconds:.1f} | {timing.peak_megabytes:.0f} "
        f"| {rows:,} | {size / 1e6:.0f} |",
        flush=True,
    )
    return timing


def questions(data: Path, count: int, suffix: str, folder: Path) -> Iterator[str]:
    def time_on(size: int, workers: int) -> Timing:
        path = make_input(folder / f"{size}.{suffix}", scattered_rows, data, size)
        return run(f"{size:,} questions, {suffix}", path, workers)

    small, one, two = time_on(count // 10, 1), time_on(count, 1), time_on(count, 2)
    yield f"Two workers are {one.seconds / two.seconds:.2f} times as fast as one."
    yield f"Ten times the questions take {ratios(small, one)}."


def length(data: Path, folder: Path) -> Iterator[str]:
    def time_on(size: int) -> Timing:
        path = make_input(folder / f"long{size}.jsonl", long_passage_rows, data, size)
        return run(f"one passage of {size:,} characters", path, 1)

    yield f"A passage ten times as long takes {ratios(time_on(100_000), time_on(1_000_000))}."


def ratios(small: Timing, large: Timing) -> str:
    memory = large.peak_megabytes / small.peak_megabytes
    return f"{large.seconds / small.seconds:.1f} times the time and {memory:.2f} times the memory"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, default=1_000_000)
    parser.add_argument("--format", choices=["jsonl", "parquet"], default="jsonl")
    parser.add_argument("--inputs", type=Path, help="a folder in which to keep the inputs for the next run")
    args = parser.parse_args()

    print("| input | workers | seconds | peak MB | rows written | MB written |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.inputs or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        findings = [*questions(args.data, args.questions, args.format, folder), *length(args.data, folder)]
    print("", *findings, sep="\n")


if __name__ == "__main__":
    main()
