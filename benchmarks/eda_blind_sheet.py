"""Shuffle this checkout's EDA copies among another's, as a sheet for a judge who cannot tell which is which.

    python benchmarks/eda_blind_sheet.py reviews.csv wiki.json --against CHECKOUT --out sheets
    python benchmarks/eda_blind_sheet.py --out sheets --verdicts verdicts.json

The first command writes OUT/sheet.md, and OUT/key.json, which the judge must not see. Each checkout gives 25
copies by each operation, spread evenly over the files, and no passage is shown twice. The second command
takes a JSON object such as {"1": true, "2": false}, and prints the share of the copies that passed.
"""

import argparse
import json
import random
import re
from difflib import SequenceMatcher
from pathlib import Path

import pyarrow.compute as pc
from copies import OPS, THIS_CHECKOUT, copies_by_op

import augment

COPIES, PASSAGES_A_FILE = 25, 500
# Longer passages would make the sheet too long to read with care.
FEWEST_WORDS, MOST_WORDS = 30, 150
INSTRUCTIONS = """# Copies to judge

In each passage, [-this-] was removed from the original and {+this+} was added. A copy passes if it is
grammatical and keeps the original's meaning. One bad change fails it. Faults of the original do not count."""


def marked(original: str, copy: str) -> str:
    old, new = (re.findall(r"\s*(?:\w+(?:['’-]\w+)*|\S)", text) for text in (original, copy))
    matcher = SequenceMatcher(None, list(map(str.strip, old)), list(map(str.strip, new)), autojunk=False)
    parts = []
    for kind, first, stop, start, end in matcher.get_opcodes():
        removed, added = "".join(old[first:stop]), "".join(new[start:end])
        if kind == "equal":
            parts.append(added)
        else:
            parts += [f" [-{removed.strip()}-]" * bool(removed), f" {{+{added.strip()}+}}" * bool(added)]
    return " ".join("".join(parts).split())


def sampled_rows(path: Path, rng: random.Random):
    rows, _ = augment.read_table(path)
    fitting = [
        text
        for text in rows["context"].unique().to_pylist()
        if FEWEST_WORDS <= len(text.split()) <= MOST_WORDS
    ]
    return rows.filter(pc.field("context").isin(rng.sample(fitting, min(len(fitting), PASSAGES_A_FILE))))


def write_sheet(data: list[Path], against: Path, out: Path, seed: int) -> None:
    rng, entries, shown = random.Random(seed), [], set()
    tables = [sampled_rows(path, rng) for path in data]
    for maker, checkout in {"this": THIS_CHECKOUT, "other": against}.items():
        by_file = [copies_by_op(rows, checkout, seed, alone=True) for rows in tables]
        for op in OPS:
            for number in range(COPIES):
                file = number % len(data)
                original, copy = rng.choice([pair for pair in by_file[file][op] if pair[0] not in shown])
                shown.add(original)
                text = marked(original, copy)
                entries.append((text, {"checkout": maker, "op": op, "file": data[file].name}))
    rng.shuffle(entries)
    out.mkdir(parents=True, exist_ok=True)
    lines = [f"**{number}.** {text}" for number, (text, _) in enumerate(entries, 1)]
    (out / "sheet.md").write_text("\n\n".join([INSTRUCTIONS, *lines]) + "\n", encoding="utf-8")
    (out / "key.json").write_text(json.dumps({number: key for number, (_, key) in enumerate(entries, 1)}))


def print_scores(out: Path, verdicts: dict[str, bool]) -> None:
    key = json.loads((out / "key.json").read_text())
    print(f"| passed | {' | '.join(OPS)} | all |\n|{' --- |' * (len(OPS) + 2)}")
    for maker in ("this", "other"):
        passed = [
            sum(
                verdicts[number]
                for number, entry in key.items()
                if (entry["checkout"], entry["op"]) == (maker, op)
            )
            for op in OPS
        ]
        cells = [f"{count} of {COPIES}" for count in passed]
        print(f"| {maker} checkout | {' | '.join(cells)} | {sum(passed) / (COPIES * len(OPS)):.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="*")
    parser.add_argument("--out", type=Path, required=True)
    step = parser.add_mutually_exclusive_group(required=True)
    step.add_argument("--against", type=Path, help="the other checkout")
    step.add_argument("--verdicts", type=Path, help="the judge's verdicts on the sheet in --out")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    if args.verdicts:
        print_scores(args.out, json.loads(args.verdicts.read_text()))
    else:
        write_sheet(args.data, args.against, args.out, args.seed)


if __name__ == "__main__":
    main()
