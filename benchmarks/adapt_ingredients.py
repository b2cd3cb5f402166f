"""Run a recipe on several domains, and pool its comparisons: one validation set alone says too little.

python benchmarks/adapt_ingredients.py recipes/adapt/ingredients.toml amazon/ policy/ --out runs
"""

import argparse
from pathlib import Path

import numpy as np

import augment
import trainer
from trainer.scoring.compare import compare_scores
from trainer.scoring.scores import Scores


def pooled(parts: list[Scores]) -> Scores:
    questions = sum((part.questions for part in parts[1:]), parts[0].questions)
    figures = np.concatenate([part.per_question for part in parts])
    return Scores(questions, figures, np.concatenate([part.answered for part in parts]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("domains", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    summaries = [
        trainer.run(
            args.recipe,
            out=args.out / domain.name,
            data_dir=domain,
            augment=augment.generate,
            write=augment.write_table,
            read=lambda paths: augment.read_table(paths)[0],
            progress=True,
        )
        for domain in args.domains
    ]

    def by_seed(label: str) -> list[Scores]:
        return [pooled(list(parts)) for parts in zip(*(s.scores(label, 1) for s in summaries), strict=True)]

    print("| model | F1 | against | F1 gain | EM gain |\n| --- | --- | --- | --- | --- |")
    for row in summaries[0].rows:
        gain = compare_scores(by_seed(row.against), by_seed(row.model)).overall
        print(f"| {row.model} | {gain.f1_b:.1f} | {row.against} | {gain.f1} | {gain.em} |")


if __name__ == "__main__":
    main()
