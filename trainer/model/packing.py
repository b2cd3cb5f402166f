"""Attention for windows laid end to end in one row, so that no work goes on padding."""

from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, PreTrainedModel

from trainer.model.cpu import keep_mask

# In these, tokens meet only in attention, and positions enter only through the embeddings.
PACKABLE = frozenset({"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"})
_NAME = "qa_train_packed"


def enable_packing(model: PreTrainedModel) -> None:
    """After this, the model takes one row and the keyword `window_lengths`."""
    AttentionInterface.register(_NAME, _attend_within_windows)
    model.set_attn_implementation(_NAME)


def _attend_within_windows(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    window_lengths: list[int],
    scaling: float,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    # Split as (1, tokens, heads, width), the layout in memory, so that the gradients join without a copy.
    parts = (tensor.transpose(1, 2).split(window_lengths, dim=1) for tensor in (query, key, value))
    attended = [
        _attend(q.transpose(1, 2), k.transpose(1, 2), v.transpose(1, 2), scaling, dropout).transpose(1, 2)
        for q, k, v in zip(*parts, strict=True)
    ]
    return torch.cat(attended, dim=1), None


def _attend(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, scale: float, dropout: float) -> torch.Tensor:
    if not dropout:
        return scaled_dot_product_attention(q, k, v, scale=scale)
    # The CPU's fused kernel has no dropout, and torch's fallback computes in fp32.
    weights = torch.softmax((q * scale) @ k.transpose(2, 3), dim=-1)
    return (weights * keep_mask(weights, dropout)) @ v / (1 - dropout)
