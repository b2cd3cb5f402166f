"""Train and answer with the Hugging Face Trainer, set up to be as quick as its options allow, for gpu.py."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
import transformers

BATCH, RATE, LONGEST_ANSWER = 16, 3e-5, 30


def cut_windows(tokenizer: Any, questions: pa.Table) -> transformers.BatchEncoding:
    return tokenizer(
        questions["question"].to_pylist(),
        questions["context"].to_pylist(),
        truncation="only_second",
        max_length=384,
        stride=128,
        return_overflowing_tokens=True,
    )


def build(folder: Path, out: Path, **settings: Any) -> transformers.Trainer:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    # The Trainer is quicker without cuDNN's attention, which plans anew for each length.
    torch.backends.cuda.enable_cudnn_sdp(False)
    on_gpu = torch.cuda.is_available()
    has_bf16 = not on_gpu or torch.cuda.is_bf16_supported(including_emulation=False)
    arguments = transformers.TrainingArguments(
        str(out),
        use_cpu=not on_gpu,
        bf16=has_bf16,
        fp16=not has_bf16,
        optim="adamw_torch_fused",
        learning_rate=RATE,
        per_device_train_batch_size=BATCH,
        per_device_eval_batch_size=128,
        save_strategy="no",
        logging_strategy="no",
        # This filter makes the host wait for every step's loss.
        logging_nan_inf_filter=False,
        disable_tqdm=True,
        report_to="none",
        **settings,
    )
    peer = transformers.Trainer(
        transformers.AutoModelForQuestionAnswering.from_pretrained(folder),
        arguments,
        transformers.DataCollatorWithPadding(tokenizer, pad_to_multiple_of=8),
        processing_class=tokenizer,
    )
    peer.remove_callback(transformers.PrinterCallback)
    return peer


def train(folder: Path, questions: pa.Table, epochs: int, out: Path) -> int:
    """Returns the number of steps."""
    peer = build(folder, out, num_train_epochs=epochs)
    windows, answers = cut_windows(peer.processing_class, questions), questions["answers"].to_pylist()
    peer.train_dataset = []
    for number, row in enumerate(windows["overflow_to_sample_mapping"]):
        text, start = answers[row]["text"][0], answers[row]["answer_start"][0]
        ends = [windows.char_to_token(number, offset, 1) for offset in (start, start + len(text) - 1)]
        first, last = (0, 0) if None in ends else ends
        labels = {"start_positions": first, "end_positions": last}
        peer.train_dataset.append({"input_ids": windows["input_ids"][number], **labels})
    steps = peer.train().global_step
    peer.save_model()
    return steps


def answer(peer: transformers.Trainer, questions: pa.Table) -> list[str]:
    windows, contexts = cut_windows(peer.processing_class, questions), questions["context"].to_pylist()
    # Windows of a similar length share a batch.
    order = np.argsort([-len(ids) for ids in windows["input_ids"]]).tolist()
    logits = peer.predict([{"input_ids": windows["input_ids"][number]} for number in order]).predictions
    best = [(-np.inf, "")] * len(contexts)
    for number, starts, ends in zip(order, *logits, strict=True):
        row, sides = windows["overflow_to_sample_mapping"][number], windows.sequence_ids(number)
        low, high = sides.index(1), len(sides) - 1
        ends = np.concatenate([ends[low:high], np.full(LONGEST_ANSWER - 1, -np.inf)])
        totals = starts[low:high, None] + np.lib.stride_tricks.sliding_window_view(ends, LONGEST_ANSWER)
        first, more = divmod(int(totals.argmax()), LONGEST_ANSWER)
        opening, closing = (windows.token_to_chars(number, low + first + n) for n in (0, more))
        best[row] = max(best[row], (totals[first, more], contexts[row][opening.start : closing.end].strip()))
    return [text for _, text in best]
