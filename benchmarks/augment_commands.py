"""Time every operation, every qa-aug command and `Augmenter` on each input, beside the default `generate`.

    python benchmarks/augment_commands.py small.json large.json [--n-aug 4] [--only crop validate]

Each figure is the CPU time of a whole process on one core, with its ratio to the default's on that input.
The default is the median of five runs, spread among the others. `qa-aug lexicon` reads no dataset and is left
out. A second table gives what `Augmenter` takes for one passage a call, once it has met the words.
"""

import argparse
import csv
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from timing import QA_AUG, timed

import augment
from augment.options import OPERATIONS
from augment.reading.checks.notes import EXCEL_CELL_UNITS

DEFAULT = "generate"
DEFAULT_RUNS = 5
COLUMNS = ["id", "context", "question", "answers"]
AUGMENTER = (
    "import augment, sys; augment.Augmenter(n_aug=int(sys.argv[2]))(augment.read_table(sys.argv[1])[0])"
)
KINDS = {"list": list, "Arrow": pa.Table.from_pylist, "pandas": pd.DataFrame, "polars": pl.DataFrame}
PASSAGES_FOR_AUGMENTER = 100


def commands(data: Path, folder: Path, n_aug: int) -> Iterator[tuple[str, list[object]]]:
    """Give each row's label and command. Whatever a command writes goes to `folder / "out"`."""
    out = folder / "out"
    generate = [QA_AUG, "generate", data, "--n-aug", n_aug, "--workers", 1, "--out", out / "corpus"]
    yield DEFAULT, generate
    variants = [*(f"--ops {op}" for op in OPERATIONS), "--preset paper", "--preset robust", "--lang de"]
    for variant in variants:
        yield f"generate {variant}", [*generate, *variant.split()]
    yield "validate", [QA_AUG, "validate", data]
    for kind in ("csv", "xlsx", "parquet"):
        yield f"validate, from {kind}", [QA_AUG, "validate", folder / f"questions.{kind}"]
    yield "validate, from the default's corpus", [QA_AUG, "validate", folder / "corpus"]
    yield "convert --to squad", [QA_AUG, "convert", data, "--to", "squad", "--out", out / "questions.json"]
    yield "split", [QA_AUG, "split", data, "--out", out / "parts"]
    yield "preview", [QA_AUG, "preview", data]
    yield "report, of the default's corpus", [QA_AUG, "report", folder / "corpus", "--out", out / "page.html"]
    yield "Augmenter, on one Arrow table", [sys.executable, "-c", AUGMENTER, data, n_aug]


def save_other_forms(data: Path, folder: Path, n_aug: int) -> None:
    table = augment.read_table(data)[0].select(COLUMNS)
    pq.write_table(table, folder / "questions.parquet")
    rows = [["id", "context", "question", "answer", "answer_start"]]
    for *texts, answers in map(dict.values, table.to_pylist()):
        rows.append([*texts, *(next(iter(values), "") for values in answers.values())])
    with (folder / "questions.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    as_text = {"strings_to_urls": False, "strings_to_formulas": False}
    with xlsxwriter.Workbook(folder / "questions.xlsx", as_text) as workbook:
        sheet = workbook.add_worksheet()
        # A cell cannot hold a longer passage than this.
        for number, row in enumerate(row for row in rows if len(row[1]) < EXCEL_CELL_UNITS):
            sheet.write_row(number, 0, row)
    augment.generate(data, folder / "corpus", n_aug=n_aug, workers=1)


def time_commands(data: Path, n_aug: int, only: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save_other_forms(data, folder, n_aug)

        def run(command: list[object]) -> float:
            (folder / "out").mkdir()
            seconds = timed(*command, one_core=True).cpu_seconds
            shutil.rmtree(folder / "out")
            return seconds

        (_, default), *others = commands(data, folder, n_aug)
        others = [(label, command) for label, command in others if not only or set(only) & set(label.split())]
        defaults, seconds = [], {}
        for turn in range(DEFAULT_RUNS):
            defaults.append(run(default))
            seconds |= {label: run(command) for label, command in others[turn::DEFAULT_RUNS]}
    return {DEFAULT: statistics.median(defaults)} | {label: seconds[label] for label, _ in others}


def median_call(augmenter: augment.Augmenter, passages: list[object]) -> float:
    """The first round only warms the augmenter up. Each call has a seed of its own."""
    seconds = []
    for seed, rows in enumerate(passages * 2):
        started = time.process_time()
        augmenter(rows, seed=seed)
        seconds.append(time.process_time() - started)
    return 1000 * statistics.median(seconds[len(passages) :])


def print_augmenter_calls(data: Path, n_aug: int) -> None:
    groups = groupby(augment.read_table(data)[0].select(COLUMNS).to_pylist(), itemgetter("context"))
    passages = [list(group) for _, group in islice(groups, PASSAGES_FOR_AUGMENTER)]
    print_header(f"milliseconds for `Augmenter` to copy one passage of `{data.name}`", *KINDS)
    for preset in ("default", "robust"):
        augmenter = augment.Augmenter(preset=preset, n_aug=n_aug)
        medians = (median_call(augmenter, list(map(make, passages))) for make in KINDS.values())
        print_row(f"the {preset} preset", *(f"{median:.1f}" for median in medians))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |")


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--n-aug", type=int, default=4)
    parser.add_argument(
        "--only", nargs="+", default=[], help="time only the rows that have one of these words"
    )
    args = parser.parse_args()

    timings = [time_commands(data, args.n_aug, args.only) for data in args.data]
    print_header("seconds (times the default)", *(f"`{data.name}`" for data in args.data))
    for label in timings[0]:
        print_row(label, *(f"{each[label]:.2f} ({each[label] / each[DEFAULT]:.1f})" for each in timings))
    if not args.only:
        print()
        print_augmenter_calls(args.data[-1], args.n_aug)


if __name__ == "__main__":
    main()
