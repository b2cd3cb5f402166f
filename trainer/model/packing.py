"""Attention for windows laid end to end in one row, so that no work goes on padding."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface, PreTrainedModel

from trainer.model.cpu import keep_mask

# In these, tokens meet only in attention, and positions enter only through `position_ids`.
PACKABLE = frozenset(
    {"albert", "bert", "camembert", "distilbert", "electra", "modernbert", "roberta", "xlm-roberta"}
)
_NAME = "qa_train_packed"


def can_pack(model: PreTrainedModel, device: torch.device, dtype: torch.dtype) -> bool:
    """A GPU needs FlashAttention for it, which depends on the card, the precision and torch's build."""
    if model.config.model_type not in PACKABLE:
        return False
    if device.type != "cuda":
        return device.type == "cpu"
    width = model.config.hidden_size // model.config.num_attention_heads
    head = torch.empty((1, 1, 8, width), dtype=dtype, device=device, requires_grad=True)
    as_in_training = torch.backends.cuda.SDPAParams(head, head, head, None, 0.1, False, False)
    # torch asks the current card, not the tensor's.
    with torch.cuda.device(device):
        return width % 8 == 0 and torch.backends.cuda.can_use_flash_attention(as_in_training)


def enable_packing(model: PreTrainedModel) -> None:
    """After this, the model takes one row and the keywords `window_bounds` and `longest_window`."""
    AttentionInterface.register(_NAME, _attend_within_windows)
    model.set_attn_implementation(_NAME)


def _attend_within_windows(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    window_bounds: torch.Tensor,
    longest_window: int,
    scaling: float,
    dropout: float = 0.0,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    # (1, tokens, heads, width) is the layout in memory, so neither these nor their gradients are copied.
    tensors = [tensor.transpose(1, 2) for tensor in (query, key, value)]
    # In most of ModernBERT's layers a token sees only this many others on each side.
    reach = None if sliding_window is None else sliding_window - 1
    if not query.is_cpu:
        # This is the kernel behind torch.nn.attention.varlen, which does not pass on its dropout.
        attended, *_rest = torch.ops.aten._flash_attention_forward(
            *(tensor.squeeze(0) for tensor in tensors),
            cum_seq_q=window_bounds,
            cum_seq_k=window_bounds,
            max_q=longest_window,
            max_k=longest_window,
            dropout_p=dropout,
            is_causal=False,
            return_debug_mask=False,
            scale=scaling,
            window_size_left=reach,
            window_size_right=reach,
        )
        return attended[None], None
    lengths = [length for length in window_bounds.diff().tolist() if length]
    windows = zip(*(tensor.split(lengths, dim=1) for tensor in tensors), strict=True)
    return torch.cat([_attend(window, scaling, dropout, reach) for window in windows], dim=1), None


def _attend(window: Sequence[torch.Tensor], scale: float, dropout: float, reach: int | None) -> torch.Tensor:
    query, key, value = (tensor.transpose(1, 2) for tensor in window)
    length = query.shape[2]
    if not dropout:
        near = None if reach is None else _band(length, reach)
        return scaled_dot_product_attention(query, key, value, near, scale=scale).transpose(1, 2)
    # The CPU's fused kernel has no dropout, and torch's fallback computes in fp32. oneDNN keeps a kernel for
    # each shape of these products, so they are padded to a few.
    padding = -length % 16
    query, key, value = (pad(tensor, (0, 0, 0, padding)) for tensor in (query, key, value))
    seen = torch.arange(length + padding) < length
    if reach is not None:
        seen = seen & _band(length + padding, reach)
    hidden = torch.where(seen, 0.0, torch.finfo(query.dtype).min / 2).to(query.dtype)
    weights = torch.softmax(((query * scale) @ key.transpose(2, 3)).add_(hidden), dim=-1)
    attended = (weights * keep_mask(weights, dropout)) @ value / (1 - dropout)
    return attended[:, :, :length].transpose(1, 2)


def _band(length: int, reach: int) -> torch.Tensor:
    return torch.ones(length, length, dtype=torch.bool).triu_(-reach).tril_(reach)
