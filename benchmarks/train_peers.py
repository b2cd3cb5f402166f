"""The usual ways to train and ask a Hugging Face QA model, for train_speed.py to time.

    python benchmarks/train_peers.py usual-train|trainer|usual-answer|dynamic-answer MODEL DATA.parquet OUT

Each gets the same questions and windows as qa-train. None validates or decodes, which favours them.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import torch
import transformers
from torch.utils.data import DataLoader

BATCH, RATE = 16, 3e-5


def features(tokenizer: Any, data: Path, padding: str | bool) -> list[dict[str, Any]]:
    rows = pq.read_table(data).to_pylist()
    questions, contexts = ([row[name] for row in rows] for name in ("question", "context"))
    windows = {"max_length": 384, "stride": 128, "return_overflowing_tokens": True, "padding": padding}
    encoded = tokenizer(questions, contexts, truncation="only_second", **windows)
    result = []
    for number, row in enumerate(encoded["overflow_to_sample_mapping"]):
        text, start = (rows[row]["answers"][name][0] for name in ("text", "answer_start"))
        ends = [encoded.char_to_token(number, offset, 1) for offset in (start, start + len(text) - 1)]
        first, last = (0, 0) if None in ends else ends
        inputs = {name: encoded[name][number] for name in ("input_ids", "attention_mask")}
        result.append(inputs | {"start_positions": first, "end_positions": last})
    return result


def run_some(loader: DataLoader, step: Callable[[Any], object], most: int, out: Path) -> None:
    """Padded batches all cost the same, so a few stand for the rest: `out` gets the seconds not spent."""
    ended = []
    for batch, _ in zip(loader, range(most), strict=False):
        step(batch)
        ended.append(time.perf_counter())
    each = (ended[-1] - ended[0]) / (len(ended) - 1)
    left = max(0, len(loader.dataset) / BATCH - len(ended))
    out.write_text(json.dumps(each * left))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["usual-train", "trainer", "usual-answer", "dynamic-answer"])
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--most-batches", type=int, default=10**9)
    args = parser.parse_args()

    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(args.model)
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(args.model)
    windows = features(tokenizer, args.data, "max_length" if args.peer.startswith("usual") else False)
    collate = transformers.DataCollatorWithPadding(tokenizer)
    loader = DataLoader(windows, BATCH, shuffle=args.peer == "usual-train", collate_fn=collate)

    if args.peer == "trainer":
        settings = transformers.TrainingArguments(
            str(args.out),
            per_device_train_batch_size=BATCH,
            learning_rate=RATE,
            num_train_epochs=1,
            bf16=True,
            use_cpu=not torch.cuda.is_available(),
            save_strategy="no",
            disable_tqdm=True,
        )
        peer = transformers.Trainer(
            model, settings, collate, train_dataset=windows, processing_class=tokenizer
        )
        peer.train()
        peer.save_model()
    elif args.peer == "usual-train":
        optimiser = torch.optim.AdamW(model.train().parameters(), RATE)

        def step(batch: Any) -> None:
            model(**batch).loss.backward()
            optimiser.step()
            optimiser.zero_grad()

        run_some(loader, step, args.most_batches, args.out)
    else:
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=args.peer == "dynamic-answer"):
            run_some(loader, lambda batch: model(**batch), args.most_batches, args.out)


if __name__ == "__main__":
    main()
