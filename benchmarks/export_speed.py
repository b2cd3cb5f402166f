"""Time and score an export beside the torch reader, stock ONNX Runtime int8 and OpenVINO, on one core.

    pip install openvino
    python benchmarks/export_speed.py test.json.gz --val val.json.gz --lists search.jsonl.gz

--lists has a `question` and its `passages` on each line. All four read through the same windows and decoder,
and take turns on a few questions at a time, so that a busy machine slows all of them alike.
"""

import argparse
import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

# The libraries read these as they load.
os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "OPENVINO_TELEMETRY_OPTOUT": "1"}

import fsspec
import numpy as np
import openvino
import torch

import trainer
from trainer.data.loading import load
from trainer.data.questions import Questions
from trainer.display import markdown_table
from trainer.model.onnx import import_runtime
from trainer.model.reader import Passages, load_trained
from trainer.model.tuning import tune_process
from trainer.model.windows import Window, Windower
from trainer.options import BEST_READER, QUICK_READER
from trainer.scoring.compare import compare_scores
from trainer.scoring.scores import Scores

TORCH, OURS, STOCK = "torch reader", "qa-train export", "ONNX Runtime, stock int8"
QUESTIONS_A_TURN = 5


@dataclass
class Peer:
    """A back end for `Reader`. On one core a padded batch is no quicker, so it reads one window at a time."""

    run: Any

    def logits(self, windows: Sequence[Window]) -> Iterator[np.ndarray]:
        for window in windows:
            ids = window.ids.astype(np.int64)[None]
            outputs = self.run({"input_ids": ids, "attention_mask": np.ones_like(ids)})
            yield np.concatenate([outputs[0], outputs[1]])


@dataclass
class Run:
    answers: list[str] = field(default_factory=list)
    seconds: float = 0
    cpu_seconds: float = 0


def write_stock_graphs(model: str, fp32: Path, int8: Path) -> None:
    """What the two libraries' manuals say to do. The models timed here have no token types."""
    import_runtime()
    from onnxruntime.quantization import quantize_dynamic

    example = {"input_ids": torch.full((2, 32), 5), "attention_mask": torch.ones((2, 32), dtype=torch.int64)}
    shapes = {name: {0: "windows", 1: "tokens"} for name in example}
    network = load_trained(model).model
    torch.onnx.export(
        network, (), fp32, kwargs=example, dynamic_shapes=shapes, external_data=False, verbose=False
    )
    quantize_dynamic(fp32, int8, per_channel=True)


def contenders(model: str, val: str, work: Path) -> tuple[dict[str, trainer.Reader], dict[str, int]]:
    """Each one's reader, and the bytes of its weights."""
    fp32, int8 = work / "fp32.onnx", work / "int8.onnx"
    write_stock_graphs(model, fp32, int8)
    checked = trainer.export(model, out=work / "checked", val=val)
    kept = checked.record["fp32_layers"]
    print(f"Layers in fp32 with --val: {kept}. F1 change there: {checked.record['change']['f1']}\n")
    # Where every layer stayed in int8, --val changed nothing and one export stands for both.
    exports = {OURS: checked}
    if kept:
        exports = {OURS: trainer.export(model, out=work / "unchecked"), f"{OURS} --val": checked}

    runtime = import_runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(int8, options, providers=["CPUExecutionProvider"])
    compiled = openvino.compile_model(fp32, "CPU", {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False})
    vino = f"OpenVINO, {compiled.get_property('INFERENCE_PRECISION_HINT').get_type_name()}"

    readers = {TORCH: trainer.Reader(model, device="cpu")}
    readers |= {name: trainer.Reader(each.path) for name, each in exports.items()}
    for name, run in {STOCK: lambda inputs: session.run(None, inputs), vino: compiled}.items():
        readers[name] = peer = copy(readers[OURS])
        peer.back_end = Peer(run)
        # A windower remembers the texts that it has tokenised, so each reader needs its own.
        peer.windower = Windower(
            readers[OURS].back_end.tokenizer, peer.windower.max_length, peer.windower.overlap
        )
    sizes = {TORCH: checked.record["fp32_bytes"]} | {
        name: each.record["bytes"] for name, each in exports.items()
    }
    return readers, sizes | {STOCK: int8.stat().st_size, vino: fp32.stat().st_size}


def in_turns(readers: Mapping[str, trainer.Reader], asked: Sequence[tuple[str, Passages]]) -> dict[str, Run]:
    runs = {name: Run() for name in readers}
    for reader in readers.values():
        reader.answer("Is it warm?", "The first answer also starts the libraries. " * 40)
    for first in range(0, len(asked), QUESTIONS_A_TURN):
        for name, run in runs.items():
            began, cpu_began = time.perf_counter(), time.process_time()
            run.answers += [
                readers[name].answer(*each).text for each in asked[first : first + QUESTIONS_A_TURN]
            ]
            run.seconds += time.perf_counter() - began
            run.cpu_seconds += time.process_time() - cpu_began
    return runs


def speeds(runs: Mapping[str, Run], name: str) -> list[str]:
    run = runs[name]
    rates = (f"{len(run.answers) / seconds:.1f}" for seconds in (run.cpu_seconds, run.seconds))
    return [*rates, *(f"{runs[other].cpu_seconds / run.cpu_seconds:.2f}" for other in (TORCH, STOCK))]


def f1_and_change(questions: Questions, original: list[str], answers: list[str]) -> list[str]:
    change = compare_scores([Scores.of(questions, original)], [Scores.of(questions, answers)]).overall
    return [f"{change.f1_b:.2f}", str(change.f1)]


def measure(model: str, arguments: argparse.Namespace, work: Path) -> None:
    print(f"## {model}\n")
    readers, sizes = contenders(model, arguments.val, work)
    questions = load(arguments.data)
    order = np.random.default_rng(0).permutation(len(questions))
    timed, rest = questions[order[: arguments.timed]], questions[order[arguments.timed :]]
    with fsspec.open(arguments.lists, compression="infer") as lines:
        lists = [
            (row["question"], row["passages"])
            for row in map(json.loads, islice(lines, arguments.timed_lists))
        ]

    header = ["a CPU second", "a second", "times torch", "times stock"]
    runs = in_turns(readers, [(q.question, q.context) for q in timed])
    rows = [
        [
            name,
            f"{sizes[name] / 1e6:.0f}",
            *speeds(runs, name),
            *f1_and_change(timed, runs[TORCH].answers, run.answers),
        ]
        for name, run in runs.items()
    ]
    print(markdown_table([f"{len(timed)} questions", "MB", *header, "F1", "change"], rows), flush=True)
    on_lists = in_turns(readers, lists)
    print(
        markdown_table([f"{len(lists)} lists", *header], [[n, *speeds(on_lists, n)] for n in readers]),
        flush=True,
    )

    others = in_turns(
        {name: readers[name] for name in (TORCH, OURS)}, [(q.question, q.context) for q in rest]
    )
    answers = {name: runs[name].answers + run.answers for name, run in others.items()}
    rows = [[name, *f1_and_change(timed + rest, answers[TORCH], each)] for name, each in answers.items()]
    print(markdown_table([f"all {len(questions)} questions", "F1", "change"], rows), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--val", required=True, help="For `export --val`.")
    parser.add_argument("--lists", required=True)
    parser.add_argument("--models", nargs="+", default=[QUICK_READER, BEST_READER])
    parser.add_argument("--timed", type=int, default=150, help="The rest only score the export.")
    parser.add_argument("--timed-lists", type=int, default=15)
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    tune_process()
    print(", ".join(f"{name} {version(name)}" for name in ("torch", "onnxruntime", "openvino")), "\n")
    for model in arguments.models:
        with TemporaryDirectory() as work:
            measure(model, arguments, Path(work))


if __name__ == "__main__":
    main()
