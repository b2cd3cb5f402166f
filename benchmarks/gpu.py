"""Check qa-train on a GPU, and time it beside the Hugging Face Trainer. Downloads nothing.

    python benchmarks/gpu.py            # the CUDA tests, the three stages, then the timings
    python benchmarks/gpu.py --tiny     # a trial of this script that a CPU can run

The models are full-size, with random weights. The text is made up, with SQuAD's lengths, and the answer is
the one place that a passage names, so that exact match shows whether a run has learnt.
"""

import argparse
import gc
import platform
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import gpu_trainer
import numpy as np
import pyarrow as pa
import torch
import transformers

import trainer

PLACES = ["attic", "cellar", "garden", "kitchen", "harbour", "stable", "library", "tower"]
# What each published base model sets beyond its family's defaults.
MODELS: dict[str, dict[str, Any]] = {
    "roberta": {"max_position_embeddings": 514, "type_vocab_size": 1},
    "distilbert": {},
    "modernbert": {},
    "deberta-v2": {
        "vocab_size": 128100,
        "hidden_size": 768,
        "intermediate_size": 3072,
        "num_hidden_layers": 12,
        "num_attention_heads": 12,
        "relative_attention": True,
        "position_buckets": 256,
        "position_biased_input": False,
        "pos_att_type": ["p2c", "c2p"],
        "norm_rel_ebd": "layer_norm",
        "share_att_key": True,
    },
}
TINY = {"hidden_size": 48, "intermediate_size": 48, "hidden_dim": 48, "num_hidden_layers": 1}


def make_questions(count: int, seed: int, domain: str = "source") -> pa.Table:
    """Four questions to a passage, whose words follow Zipf's law in an order that depends on the domain."""
    spelling = np.random.default_rng(0)
    words = ["".join(spelling.choice(list(string.ascii_lowercase), n)) for n in spelling.integers(2, 9, 8000)]
    vocabulary = np.random.default_rng(list(domain.encode())).permutation(words)
    rng, rows = np.random.default_rng(seed), []

    def text(length: float) -> str:
        return " ".join(vocabulary[(len(words) ** rng.random(int(length))).astype(int)])

    for _ in range(count // 4):
        length, share, place = rng.lognormal(4.95, 0.38), rng.uniform(0.1, 0.9), str(rng.choice(PLACES))
        before = text(length * share)
        passage = {
            "context": f"{before} {place} {text(length * (1 - share))}",
            "answers": {"text": [place], "answer_start": [len(before) + 1]},
            "domain": domain,
        }
        rows += [{"id": f"{seed}-{len(rows) + n}", "question": f"{text(11)}?", **passage} for n in range(4)]
    return pa.Table.from_pylist(rows)


def save_model(family: str, questions: pa.Table, tiny: bool, folder: Path) -> Path:
    texts = [*questions["context"].unique().to_pylist(), *[" " + " ".join(PLACES)] * 100]
    tokenizer = transformers.RobertaTokenizer().train_new_from_iterator(texts, 20_000, show_progress=False)
    settings = MODELS[family] | (TINY if tiny else {}) | {"pad_token_id": tokenizer.pad_token_id}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **settings)
    transformers.AutoModelForQuestionAnswering.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    gc.collect()
    started = time.perf_counter()
    result = work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - started, result


def exact_match(answers: list[str], questions: pa.Table) -> float:
    golds = (gold["text"][0] for gold in questions["answers"].to_pylist())
    return 100 * statistics.fmean(answer == gold for answer, gold in zip(answers, golds, strict=True))


def answer(reader: trainer.Reader, questions: pa.Table) -> list[str]:
    pairs = zip(questions["question"].to_pylist(), questions["context"].to_pylist(), strict=True)
    return [found.text for found in reader.answer_all(pairs)]


def run_stages(model: Path, source: pa.Table, folder: Path) -> list[str]:
    target, val = make_questions(128, 1, "target"), make_questions(128, 2, "target")
    stages = {
        "baseline": partial(trainer.baseline, source, val, epochs=1),
        "adversarial": partial(trainer.adversarial, source, target, val, epochs=1, mmd=True),
        "finetune": partial(trainer.finetune, target, val),
    }
    lines = ["| stage | steps | seconds | validation F1 |", "| --- | --- | --- | --- |"]
    for name, stage in stages.items():
        seconds, result = timed(partial(stage, model=model, out=folder / name))
        lines.append(f"| {name} | {result.record['steps']} | {seconds:.1f} | {result.f1:.1f} |")
        model = result.path
    return lines


def time_training(model: Path, questions: pa.Table, epochs: int, folder: Path) -> str:
    """From a table and a model's folder to a saved model. Only qa-train also validates."""
    val, test = make_questions(64, 3), make_questions(400, 4)

    def ours(data: pa.Table, epochs: int, out: Path) -> int:
        options = {"epochs": epochs, "negative_windows": "all", "eval_every": 10**9}
        return trainer.baseline(data, val, model=model, out=out, **options).record["steps"]

    seconds, steps, scores = [], [], []
    for name, train in (("peer", partial(gpu_trainer.train, model)), ("ours", ours)):
        # A short run first, so that neither side pays for loading the other's kernels.
        train(questions[: len(questions) // 20], 1, folder / f"warm-{name}")
        spent, count = timed(partial(train, questions, epochs, folder / name))
        seconds.append(spent)
        steps.append(count)
        scores.append(exact_match(answer(trainer.Reader(folder / name), test), test))
    return (
        f"{steps[0]}, {steps[1]} | {seconds[0]:.1f} | {seconds[1]:.1f} | {seconds[0] / seconds[1]:.2f} | "
        f"{scores[0]:.1f}, {scores[1]:.1f}"
    )


def time_answering(model: Path, count: int) -> str:
    """From text to answers, with the model loaded. The first round warms up, and each has new questions."""
    peer, reader = gpu_trainer.build(model, model / "unused"), trainer.Reader(model)
    sides = (partial(gpu_trainer.answer, peer), partial(answer, reader))
    rounds = [make_questions(count, 10 + number) for number in range(4)]
    results = [[timed(partial(side, questions)) for side in sides] for questions in rounds][1:]
    theirs, ours = (count / statistics.median(result[side][0] for result in results) for side in (0, 1))
    same = statistics.fmean(
        a == b for (_, one), (_, other) in results for a, b in zip(one, other, strict=True)
    )
    return f"{theirs:,.0f} | {ours:,.0f} | {ours / theirs:.2f} | {same:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--questions", type=int, default=3200)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--skip-tests", action="store_true")
    parser.add_argument("--tiny", action="store_true")
    args = parser.parse_args()
    if not (torch.cuda.is_available() or args.tiny):
        raise SystemExit("torch finds no CUDA device. --tiny tries this script on the CPU.")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    started = time.perf_counter()

    card = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    libraries = (f"{name} {version(name)}" for name in ("torch", "transformers", "tokenizers", "accelerate"))
    print(f"{card}; CUDA {torch.version.cuda}; Python {platform.python_version()}; {', '.join(libraries)}")
    if not args.skip_tests:
        tests = [sys.executable, "-m", "pytest", "-q", "-n", "6", "tests/trainer/test_cuda.py"]
        subprocess.run(tests, cwd=Path(__file__).parents[1], check=True)

    questions = make_questions(80 if args.tiny else args.questions, 0)
    training = ["| model | steps | Trainer, s | qa-train, s | times as fast | exact match |"]
    answering = ["| model | Trainer, questions/s | qa-train, questions/s | times as fast | same answer |"]
    training.append("| --- " * 6 + "|")
    answering.append("| --- " * 5 + "|")
    for family in args.models:
        with tempfile.TemporaryDirectory() as name:
            model = save_model(family, questions, args.tiny, Path(name, "start"))
            if family == args.models[0]:
                print(f"\n{family}:", *run_stages(model, questions, Path(name)), sep="\n", flush=True)
            training.append(f"| {family} | {time_training(model, questions, args.epochs, Path(name))} |")
            answering.append(f"| {family} | {time_answering(Path(name, 'ours'), len(questions))} |")
            print(training[-1], answering[-1], sep="\n", file=sys.stderr)
    print("", *training, "", *answering, f"\n{time.perf_counter() - started:.0f} seconds in all.", sep="\n")


if __name__ == "__main__":
    main()
