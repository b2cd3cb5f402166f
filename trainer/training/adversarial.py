"""Adversarial domain alignment: a discriminator, and the losses that hide the domain from it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from accelerate.utils import gather_object
from torch import nn
from torch.func import functional_call

from trainer.data.questions import Questions

DISCRIMINATOR_WIDTH = 768
WASSERSTEIN_CLAMP = 0.01
_MMD_BANDWIDTHS = (0.25, 0.5, 1.0, 2.0, 4.0)


@dataclass(frozen=True, eq=False)
class Domains:
    """The discriminator's classes, the source's first, and the class of each question."""

    names: list[str]
    first_target: int
    classes: np.ndarray

    @classmethod
    def of(cls, source: Questions, target: Questions, mode: Literal["binary", "multi"]) -> "Domains":
        if mode == "binary":
            return cls(["source", "target"], 1, np.repeat([0, 1], [len(source), len(target)]))
        sources, source_classes = np.unique(source.index["domain"], return_inverse=True)
        targets, target_classes = np.unique(target.index["domain"], return_inverse=True)
        names = [f"source:{name}" for name in sources] + [f"target:{name}" for name in targets]
        return cls(names, len(sources), np.concatenate([source_classes, target_classes + len(sources)]))


class Discriminator(nn.Sequential):
    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        for width in (features, DISCRIMINATOR_WIDTH):
            self.extend([nn.Linear(width, DISCRIMINATOR_WIDTH), nn.ReLU()])
        self.append(nn.Linear(DISCRIMINATOR_WIDTH, classes))

    def confusion(self, features: torch.Tensor) -> torch.Tensor:
        """KL(uniform, prediction) for each row. Its gradient reaches the features, not these weights."""
        weights = {name: parameter.detach() for name, parameter in self.named_parameters()}
        log_probabilities = functional_call(self, weights, (features,)).log_softmax(dim=1)
        return -log_probabilities.mean(dim=1) - math.log(log_probabilities.shape[1])

    @torch.no_grad()
    def clamp(self) -> None:
        for parameter in self.parameters():
            parameter.clamp_(-WASSERSTEIN_CLAMP, WASSERSTEIN_CLAMP)


def mmd(features: torch.Tensor, is_source: torch.Tensor, is_target: torch.Tensor) -> torch.Tensor:
    """The squared maximum mean discrepancy under several Gaussian kernels; 0 where one side is absent.

    Covers the rows of every process, with a gradient for this process's own.
    """
    if torch.distributed.is_initialized():
        mine = (features, is_source, is_target)
        shares = gather_object([tuple(tensor.detach().cpu() for tensor in mine)])
        shares[torch.distributed.get_rank()] = mine
        features, is_source, is_target = (
            torch.cat([part.to(mine[0].device) for part in parts]) for parts in zip(*shares, strict=True)
        )
    distances = (features[:, None] - features[None]).square().sum(dim=2)
    counted = (is_source | is_target).float()
    typical = (counted @ distances.detach() @ counted / counted.sum() ** 2).clamp(min=1e-8)
    kernel = torch.stack([torch.exp(-distances / (typical * width)) for width in _MMD_BANDWIDTHS]).mean(dim=0)
    signs = is_source / is_source.sum().clamp(min=1) - is_target / is_target.sum().clamp(min=1)
    return signs @ kernel @ signs * (is_source.any() & is_target.any())
