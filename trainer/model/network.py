"""Run a Hugging Face QA model over windows, packed end to end where it can be and padded elsewhere."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from transformers import PreTrainedModel

from trainer.errors import TrainerError
from trainer.model.cpu import use_quick_dropout
from trainer.model.hardware import DTYPES, Arrays, Tensors, choose_precision, computing_in, to_device
from trainer.model.memory import PassLimit, needing_memory
from trainer.model.packing import can_pack, enable_packing
from trainer.model.pretrained import first_position, longest_window
from trainer.model.windows import Window
from trainer.options import Precision

# Tokens in one pass. On a CPU, more takes memory and is no faster; a GPU wants all that it can get.
_CPU_PASS_TOKENS = 2048
_GPU_PASS_TOKENS = 16384
# Reading keeps little in memory, and Python takes as long to start a small pass as a large one.
_GPU_PACKED_READING_TOKENS = 65536
# Of a pass's tokens, the share that may be padding before shorter windows get a pass of their own.
_PADDING_ALLOWED = 0.2

# For each pass, the numbers of its windows and their logits, which a GPU may still be working on.
Started = list[tuple[list[int], torch.Tensor]]


class Outputs(NamedTuple):
    """One row a window. Logits past a window's end are -inf."""

    start_logits: torch.Tensor
    end_logits: torch.Tensor
    first_token: torch.Tensor


class Network(nn.Module):
    def __init__(self, model: PreTrainedModel, passage_type: int, device: torch.device, precision: Precision):
        """`passage_type` is the token type that the tokenizer gives to the second text of a pair."""
        super().__init__()
        with needing_memory(device, "the model"):
            self.model = model.to(device)
        self.device = device
        self.precision = choose_precision(precision, device)
        self.packed = can_pack(model, device, DTYPES[self.precision])
        is_deberta = model.config.model_type == "deberta-v2"
        # Other models may make the host wait for the device during a pass, which a CUDA graph cannot record.
        self.recordable = device.type == "cuda" and (self.packed or is_deberta)
        self.pass_tokens = _CPU_PASS_TOKENS if device.type == "cpu" else _GPU_PASS_TOKENS
        roomy = self.packed and device.type == "cuda"
        self._reading_limit = PassLimit(_GPU_PACKED_READING_TOKENS if roomy else self.pass_tokens, device)
        self._passage_type = passage_type if getattr(model.config, "type_vocab_size", 0) > 1 else 0
        if device.type == "cpu":
            use_quick_dropout(model)
        if self.packed:
            enable_packing(model)
        if is_deberta:
            _keep_relative_positions(model)
        for head in model.children():
            if isinstance(head, nn.Linear):
                head.register_forward_hook(_in_full_precision)

    def freeze(self) -> None:
        """For answering only: round the matrices to half precision once, not in every pass."""
        self.eval().requires_grad_(False)
        for module in self.model.base_model.modules():
            if isinstance(module, nn.Linear):
                module.to(DTYPES[self.precision])

    def logits(self, windows: Sequence[Window]) -> Iterator[np.ndarray]:
        """Each window's start and end logits, as an array of shape (2, len(window)).

        A GPU starts on them now and a CPU when the first is taken, so that neither holds up the caller.
        """
        return self._collect(windows, started=[] if self.device.type == "cpu" else self._start(windows))

    @torch.no_grad()
    def _start(self, windows: Sequence[Window]) -> Started:
        def in_passes(most_tokens: int) -> Started:
            return [
                (numbers, torch.stack(self([windows[number] for number in numbers])[:2], dim=1))
                for numbers in self.passes(windows, most_tokens)
            ]

        lengths = [len(window) for window in windows]
        return self._reading_limit.fit(in_passes, sum(lengths), min(lengths, default=0))

    def _collect(self, windows: Sequence[Window], started: Started) -> Iterator[np.ndarray]:
        found: dict[int, np.ndarray] = {}
        for numbers, on_device in started or self._start(windows):
            rows = on_device.cpu().numpy()
            if self.precision == "fp16" and np.isnan(rows).any():
                raise TrainerError("This model's numbers overflow in fp16. Pass --precision fp32.")
            found.update(zip(numbers, rows, strict=True))
        for number, window in enumerate(windows):
            yield found[number][:, : len(window)]

    def passes(self, windows: Sequence[Window], most_tokens: int) -> list[list[int]]:
        """Group the windows' numbers into passes of about equal size, longest windows first."""
        lengths = [len(window) for window in windows]
        even_share = sum(lengths) / max(1, math.ceil(sum(lengths) / most_tokens))
        groups: list[list[int]] = []
        tokens = padding = 0
        for number in sorted(range(len(windows)), key=lambda n: -lengths[n]):
            if groups and not self.packed:
                padding += lengths[groups[-1][0]] - lengths[number]
            if not groups or tokens >= even_share or padding > _PADDING_ALLOWED * most_tokens:
                groups.append([])
                tokens = padding = 0
            groups[-1].append(number)
            tokens += lengths[number]
        return groups

    def forward(self, windows: Sequence[Window]) -> Outputs:
        """Read these windows in one pass."""
        outputs = self.run(to_device(self.collate(windows), self.device))
        return Outputs(*(tensor[: len(windows)] for tensor in outputs))

    def collate(self, windows: Sequence[Window]) -> Arrays:
        """The inputs of `run`. Rows that only fill out the shape follow the windows, with one token each."""
        sizes = np.array([len(window) for window in windows])
        rows, width = self._grid_shape(len(windows), int(sizes.max()))
        lengths = np.concatenate([sizes, np.ones(rows - len(windows), int)])
        positions = np.arange(width)
        real = positions < lengths[:, None]
        grids = {"input_ids": np.full(real.shape, self.model.config.pad_token_id or 0, np.int64)}
        if self._passage_type:
            grids["token_type_ids"] = np.zeros(real.shape, np.int64)
        for row, window in enumerate(windows):
            grids["input_ids"][row, : len(window)] = window.ids
            if self._passage_type:
                grids["token_type_ids"][row, len(window.head) : len(window)] = self._passage_type
        if not self.packed:
            return grids | {"attention_mask": real}

        grids["position_ids"] = np.broadcast_to(positions + first_position(self.model), real.shape)
        # One more window, which nothing reads, fills out the row to one of a few lengths.
        tokens = int(lengths.sum())
        tokens = _round_to_bits(tokens, 6) if self.device.type == "cpu" else _round_up(tokens, 256)
        bounds = np.concatenate([[0], lengths.cumsum(), [tokens]])
        return {name: np.resize(grid[real], (1, tokens)) for name, grid in grids.items()} | {
            "attention_mask": real,
            "window_bounds": bounds.astype(np.int32),
            "token_numbers": np.where(real, bounds[:rows, None] + positions, 0),
        }

    def _grid_shape(self, windows: int, longest: int) -> tuple[int, int]:
        """Off the CPU there are few shapes, since kernels are planned and graphs recorded for each one."""
        if self.device.type == "cpu":
            return windows, longest
        if self.packed:
            # The encoder never sees this grid, so its spare places cost next to nothing.
            return _round_up(windows, 16), _round_up(longest, 512)
        return _round_to_bits(windows, 4), min(_round_up(longest, 32), longest_window(self.model) or longest)

    def run(self, batch: Tensors) -> Outputs:
        """One pass over what `collate` gave, once that is on the device."""
        real = batch["attention_mask"]
        inputs = {n: batch[n] for n in ("input_ids", "token_type_ids", "position_ids") if n in batch}
        if self.packed:
            layout = {"window_bounds": batch["window_bounds"], "longest_window": real.shape[1]}
        else:
            layout = {"attention_mask": real.long()}
        with computing_in(self.precision, self.device):
            result = self.model(**inputs, **layout, output_hidden_states=True)
        logits, states = [result.start_logits, result.end_logits], result.hidden_states[-1]
        if self.packed:
            numbers = batch["token_numbers"]
            logits = [side[0].index_select(0, numbers.flatten()).view_as(real) for side in logits]
            first_token = states[0].index_select(0, numbers[:, 0])
        else:
            first_token = states[:, 0]
        start_logits, end_logits = (side.float().where(real, -math.inf) for side in logits)
        return Outputs(start_logits, end_logits, first_token.float())


def _round_up(count: int, multiple: int) -> int:
    return multiple * math.ceil(count / multiple)


def _round_to_bits(count: int, bits: int) -> int:
    """Round up to so many significant binary digits, which adds a small share to a count of any size."""
    return _round_up(count, 2 ** max(0, count.bit_length() - bits))


def _keep_relative_positions(deberta: PreTrainedModel) -> None:
    """Work out DeBERTa's table of distances once. It would do so in each pass, and wait for the host."""
    encoder: Any = deberta.base_model.encoder
    longest = torch.empty(1, deberta.config.max_position_embeddings, 0, device=deberta.device)
    table = encoder.get_rel_pos(longest)

    def supply(_: nn.Module, inputs: tuple[torch.Tensor, ...], keywords: dict[str, Any]) -> None:
        length = inputs[0].shape[1]
        keywords["relative_pos"] = table[:, :length, :length]

    if table is not None:
        encoder.register_forward_pre_hook(supply, with_kwargs=True)


def _in_full_precision(head: nn.Linear, inputs: tuple[torch.Tensor], _: torch.Tensor) -> torch.Tensor:
    """Logits in half precision have three digits, which makes rival spans tie."""
    with torch.autocast(inputs[0].device.type, enabled=False):
        return nn.functional.linear(inputs[0].float(), head.weight, head.bias)
