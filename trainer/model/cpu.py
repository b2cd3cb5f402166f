"""Savings that matter only on a CPU, where memory traffic and random numbers cost as much as arithmetic."""

import ctypes
import os
import platform

import torch
from torch import nn
from transformers import PreTrainedModel

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_process() -> None:
    """Make training and reading on a CPU quicker and smaller, by settings that hold for the whole process.

    A library must not change those for its host, so only the commands call this, before any model runs.
    """
    # glibc gives each pass's activations back to the kernel, and the next pass faults them in again.
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
    # oneDNN and torch each keep the kernels of 1,024 shapes. One pass's are enough: its layers share them.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")


def keep_mask(like: torch.Tensor, dropout: float) -> torch.Tensor:
    """Ones with probability 1 - dropout, taking four decisions from each 64-bit draw."""
    draws = torch.empty((like.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    uniform = draws.view(torch.int16)[: like.numel()].view(like.shape)
    return (uniform >= round(dropout * 2**16) - 2**15).to(like.dtype)


class QuickDropout(nn.Dropout):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not (self.training and 0 < self.p < 1):
            return super().forward(input)
        return (input * keep_mask(input, self.p)).div_(1 - self.p)


def use_quick_dropout(model: nn.Module) -> None:
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, QuickDropout(module.p).train(module.training))


def add_embedding_gradients_in_place(model: PreTrainedModel) -> None:
    """A pass then touches the rows of its own tokens, where it would fill a table of the whole vocabulary.

    The weight must already have a dense gradient, which stays dense, so the optimiser's step is unchanged.
    """
    if type(embedding := model.get_input_embeddings()) is nn.Embedding:
        embedding.sparse = True
