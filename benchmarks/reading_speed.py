"""Time reading the same questions from CSV and from xlsx, in CPU seconds, without Python's start.

    python benchmarks/reading_speed.py squad.json.gz [--against PATH/TO/ANOTHER/CHECKOUT]

The sheet is saved in both of the ways that programs store text: in each cell, as openpyxl does, and once
for the whole workbook, as Excel does. A corpus of the questions with their copies is timed too.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import openpyxl
import xlsxwriter

import augment

HEADER = ["id", "context", "question", "answer", "answer_start"]
PROGRAM = """
import sys, time
from augment.reading import open_source
import pyarrow.compute
started = time.process_time()
with open_source(sys.argv[1]) as source:
    rows = sum(map(len, source.batches()))
print(rows, time.process_time() - started)
"""


def save_inputs(data: Path, copies: int, folder: Path) -> dict[str, Path]:
    rows = [HEADER]
    for row in augment.read_table(data)[0].to_pylist():
        answers = row["answers"]
        rows.append(
            [row["id"], row["context"], row["question"], answers["text"][0], answers["answer_start"][0]]
        )
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    inline = openpyxl.Workbook()
    with xlsxwriter.Workbook(folder / "shared.xlsx", {"strings_to_urls": False}) as shared:
        sheet = shared.add_worksheet()
        for number, row in enumerate(rows):
            inline.active.append(row)
            sheet.write_row(number, 0, row)
    inline.save(folder / "inline.xlsx")
    augment.generate(data, folder / "corpus", n_aug=copies)
    return {
        "CSV": folder / "a.csv",
        "xlsx, text in the cells": folder / "inline.xlsx",
        "xlsx, shared text": folder / "shared.xlsx",
        "corpus": folder / "corpus",
    }


def time_reading(path: Path, checkout: Path) -> tuple[int, float]:
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, "-c", PROGRAM, path]
    rows, seconds = subprocess.check_output(command, cwd=checkout, env=environment).split()
    return int(rows), float(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="questions that all have an answer")
    parser.add_argument("--against", type=Path, help="another checkout, which is timed in turn")
    parser.add_argument("--copies", type=int, default=8, help="of each passage in the corpus")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    checkouts = [Path(__file__).resolve().parents[1], *([args.against.resolve()] if args.against else [])]

    print("| input | rows | CPU seconds |" + " other checkout | times as fast |" * bool(args.against))
    print("| --- " * (1 + 2 * len(checkouts)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, path in save_inputs(args.data, args.copies, Path(folder)).items():
            turns = [[time_reading(path, checkout) for checkout in checkouts] for _ in range(args.repeats)]
            own, *others = (
                statistics.median(seconds for _, seconds in runs) for runs in zip(*turns, strict=True)
            )
            compared = "".join(f" {other:.2f} | {other / own:.1f} |" for other in others)
            print(f"| {name} | {turns[0][0][0]:,} | {own:.2f} |{compared}", flush=True)


if __name__ == "__main__":
    main()
