"""How much F1 a reader loses on each operation's copies of a held-out set.

python benchmarks/robustness.py val.json.gz [--model NAME]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import augment
import trainer
from trainer.options import BEST_READER
from trainer.scoring.intervals import bootstrap

OPERATIONS = ("entity", "distract", "crop", "move", "reword", "typo")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=BEST_READER)
    args = parser.parse_args()

    originals = trainer.evaluate(augment.read_table(args.data)[0], model=args.model)
    row_of = {question.source_id: row for row, question in enumerate(originals.questions)}
    print(f"Originals: F1 {originals.f1:.1f}.\n\n| --ops | questions | change in F1 |\n| --- | --- | --- |")
    for op in OPERATIONS:
        with tempfile.TemporaryDirectory() as corpus:
            augment.generate(args.data, corpus, ops=[op], n_aug=1, originals=False)
            copies = trainer.evaluate(corpus, model=args.model)
        sources = np.array([row_of[question.source_id] for question in copies.questions])
        changes = copies.per_question - originals.per_question[sources]
        f1, _ = bootstrap(changes[None], copies.questions.index["passage"])
        print(f"| {op} | {copies.count} | {f1} |", flush=True)


if __name__ == "__main__":
    main()
