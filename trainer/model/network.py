"""Run a Hugging Face QA model over windows: packed on the CPU, padded among similar lengths elsewhere."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from transformers import PreTrainedModel

from trainer.model.cpu import keep_freed_memory, limit_kernel_caches, use_quick_dropout
from trainer.model.hardware import to_device, uses_bf16
from trainer.model.packing import PACKABLE, enable_packing
from trainer.model.pretrained import first_position
from trainer.model.windows import Window
from trainer.options import Precision

# Tokens in one pass. On a CPU, more takes memory and is no faster; a GPU wants all that it can get.
_CPU_PASS_TOKENS = 2048
_GPU_PASS_TOKENS = 16384
_PADDING_ALLOWED = 0.2


class Outputs(NamedTuple):
    """One row a window. Logits past a window's end are -inf."""

    start_logits: torch.Tensor
    end_logits: torch.Tensor
    first_token: torch.Tensor


class Network(nn.Module):
    def __init__(self, model: PreTrainedModel, passage_type: int, device: torch.device, precision: Precision):
        super().__init__()
        self.model = model.to(device)
        self.device = device
        self.bf16 = uses_bf16(precision, device)
        # A GPU's fused attention over padded rows beats one small kernel a window.
        self.packed = device.type == "cpu" and model.config.model_type in PACKABLE
        self._passage_type = passage_type if getattr(model.config, "type_vocab_size", 0) > 1 else 0
        if device.type == "cpu":
            keep_freed_memory()
            limit_kernel_caches()
            use_quick_dropout(model)
        if self.packed:
            enable_packing(model)
        if isinstance(head := getattr(model, "qa_outputs", None), nn.Linear):
            head.register_forward_hook(_in_full_precision)

    def freeze(self) -> None:
        """For answering only: round the matrices to bf16 once, not in every pass."""
        self.eval().requires_grad_(False)
        if self.bf16:
            for module in self.model.base_model.modules():
                if isinstance(module, nn.Linear):
                    module.bfloat16()

    def passes(self, windows: Sequence[Window]) -> list[list[int]]:
        """Group the windows' numbers into forward passes, longest windows first."""
        lengths = [len(window) for window in windows]
        limit = _CPU_PASS_TOKENS if self.device.type == "cpu" else _GPU_PASS_TOKENS
        even_share = sum(lengths) / math.ceil(sum(lengths) / limit)
        groups: list[list[int]] = []
        tokens = padding = 0
        for number in sorted(range(len(windows)), key=lambda n: -lengths[n]):
            if groups and not self.packed:
                padding += lengths[groups[-1][0]] - lengths[number]
            if not groups or tokens >= even_share or padding > _PADDING_ALLOWED * limit:
                groups.append([])
                tokens = padding = 0
            groups[-1].append(number)
            tokens += lengths[number]
        return groups

    @torch.no_grad()
    def logits(self, windows: Sequence[Window]) -> list[np.ndarray]:
        """Each window's start and end logits, as an array of shape (2, len(window))."""
        found = {}
        for numbers in self.passes(windows):
            outputs = self([windows[number] for number in numbers])
            rows = torch.stack([outputs.start_logits, outputs.end_logits], dim=1).cpu().numpy()
            found.update(zip(numbers, rows, strict=True))
        return [found[number][:, : len(window)] for number, window in enumerate(windows)]

    def forward(self, windows: Sequence[Window]) -> Outputs:
        lengths = np.array([len(window) for window in windows])
        positions = np.arange(lengths.max())
        real = positions < lengths[:, None]
        ids = np.full(real.shape, self.model.config.pad_token_id or 0)
        ids[real] = np.concatenate([window.ids for window in windows])
        grids = {"input_ids": ids}
        if self._passage_type:
            in_passage = positions >= np.array([len(window.head) for window in windows])[:, None]
            grids["token_type_ids"] = in_passage * self._passage_type

        if self.packed:
            grids["position_ids"] = np.broadcast_to(positions + first_position(self.model), real.shape)
            result = self._run(
                {k: grid[real][None] for k, grid in grids.items()}, window_lengths=list(lengths)
            )
            firsts = np.cumsum(lengths) - lengths
            rows = torch.from_numpy(np.where(real, firsts[:, None] + positions, 0))
            logits = result.start_logits[0, rows], result.end_logits[0, rows]
            first_token = result.hidden_states[-1][0, rows[:, 0]]
        else:
            result = self._run(grids | {"attention_mask": real})
            logits = result.start_logits, result.end_logits
            first_token = result.hidden_states[-1][:, 0]
        padding = to_device(~real, self.device, torch.bool)
        start_logits, end_logits = (side.float().masked_fill(padding, -math.inf) for side in logits)
        return Outputs(start_logits, end_logits, first_token.float())

    def _run(self, arrays: dict[str, np.ndarray], **keywords: Any) -> Any:
        inputs = {name: to_device(array, self.device) for name, array in arrays.items()}
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            return self.model(**inputs, **keywords, output_hidden_states=True)


def _in_full_precision(head: nn.Linear, inputs: tuple[torch.Tensor], _: torch.Tensor) -> torch.Tensor:
    """bf16 logits have three digits, which makes rival spans tie."""
    with torch.autocast(inputs[0].device.type, enabled=False):
        return nn.functional.linear(inputs[0].float(), head.weight, head.bias)
