"""Fine-tune a reader on default copies, and on the originals alone for as many steps, and compare the two.

    python benchmarks/eda_finetuning.py amazon/ policy/ sleep/ --out runs

Each folder holds train.json.gz, val.json.gz and test.json.gz. Both arms see each question three times: as it
is, or once as it is and twice on a copy. The last weights are scored. --out keeps the answers of finished
runs, under a hash of what they were trained on.
"""

import argparse
import hashlib
import json
import tempfile
from pathlib import Path

import pyarrow as pa

import augment
import trainer
from trainer.scoring.compare import compare_scores
from trainer.scoring.scores import Scores

MODEL = "deepset/tinyroberta-squad2"
COPIES, SEEDS, TEST_QUESTIONS = 2, (0, 1), 500


def training_rows(data: Path, seed: int, with_copies: bool) -> list[dict]:
    """Each question three times. The original stands in for any copy that is not made."""
    rows = augment.Augmenter(n_aug=COPIES * with_copies, seed=seed)(augment.read_table(data)[0]).to_pylist()
    versions: dict[str, list[dict]] = {}
    for row in rows:
        versions.setdefault(row["source_id"], []).append(row)
    return [
        {"id": f"{name}-{number}"} | {key: row[key] for key in ("context", "question", "answers")}
        for name, its_rows in versions.items()
        for number, row in enumerate((its_rows + its_rows[:1] * COPIES)[: COPIES + 1])
    ]


def fine_tuned_answers(
    domain: Path, test: pa.Table, seed: int, with_copies: bool, out: Path
) -> dict[str, str]:
    rows = training_rows(domain / "train.json.gz", seed, with_copies)
    kept = out / f"{hashlib.sha256(json.dumps([rows, seed]).encode()).hexdigest()[:16]}.json"
    if not kept.exists():
        # Validation runs only at the end, so it chooses nothing, and a few questions do.
        val = augment.read_table(domain / "val.json.gz")[0][:8]
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "model")
            run = trainer.finetune(rows, val, out=model, model=MODEL, seed=seed, epochs=1, eval_every=10**6)
            answers = {name: answer.text for name, answer in trainer.predict(test, model=model).items()}
            kept.write_text(json.dumps({"steps": run.log[-1]["step"], "answers": answers}))
    record = json.loads(kept.read_text())
    scores = trainer.evaluate(test, predictions=record["answers"])
    arm = "copies" if with_copies else "plain"
    print(f"{domain.name}, seed {seed}, {arm}: F1 {scores.f1:.1f} after {record['steps']} steps", flush=True)
    return record["answers"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("domains", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    args.out.mkdir(parents=True, exist_ok=True)
    tests = {
        domain: augment.read_table(f"{domain.name}={domain / 'test.json.gz'}")[0][:TEST_QUESTIONS]
        for domain in args.domains
    }
    every_test = pa.concat_tables(tests.values())

    def scores(seed: int, with_copies: bool) -> Scores:
        answers = {}
        for domain, test in tests.items():
            answers |= fine_tuned_answers(domain, test, seed, with_copies, args.out)
        return trainer.evaluate(every_test, predictions=answers)

    plain, on_copies = ([scores(seed, with_copies) for seed in SEEDS] for with_copies in (False, True))
    comparison = compare_scores(plain, on_copies)
    print("| domain | questions | F1, plain | F1, with copies | difference, with its 95% interval |")
    print("| --- | --- | --- | --- | --- |")
    for name, each in [*comparison.by_domain.items(), ("all", comparison.overall)]:
        print(f"| {name} | {each.count:,} | {each.f1_a:.1f} | {each.f1_b:.1f} | {each.f1} |")


if __name__ == "__main__":
    main()
