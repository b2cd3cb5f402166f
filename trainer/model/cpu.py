"""Savings that matter only on a CPU, where memory traffic and random numbers cost as much as arithmetic."""

import torch
from torch import nn
from transformers import PreTrainedModel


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
