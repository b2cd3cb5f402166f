"""What a stage minimises. One forward pass gives every loss, as DistributedDataParallel requires."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, one_hot

from trainer.model.hardware import to_device
from trainer.model.network import Network, Outputs
from trainer.options import AdversarialOptions, TrainOptions
from trainer.training.adversarial import Discriminator, Domains, mmd
from trainer.training.sampling import Example

Tallies = dict[str, torch.Tensor]


class QAObjective(nn.Module):
    """Cross-entropy of the answer's first and last token."""

    def __init__(self, network: Network, options: TrainOptions) -> None:
        super().__init__()
        self.network = network
        self.options = options

    def forward(self, examples: Sequence[Example]) -> tuple[torch.Tensor, Tallies]:
        """These examples' part of the step's loss, and of the figures that are logged."""
        loss = self._qa_loss(self.network([example.window for example in examples]), examples)
        return loss, {"qa_loss": loss}

    def passes(self, examples: Sequence[Example]) -> list[list[Example]]:
        groups = self.network.passes([example.window for example in examples])
        return [[examples[number] for number in group] for group in groups]

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": list(self.network.parameters()), "peak_lr": self.options.learning_rate}]

    def after_step(self) -> None:
        """Called after the optimiser's step."""

    def summarise(self, totals: Mapping[str, torch.Tensor], steps: int) -> dict[str, float]:
        return {name: total.item() / steps for name, total in totals.items() if name.endswith("_loss")}

    def _qa_loss(self, outputs: Outputs, examples: Sequence[Example]) -> torch.Tensor:
        device = self.network.device
        logits = torch.stack([outputs.start_logits, outputs.end_logits], dim=1)
        targets = np.zeros(logits.shape, np.float32)
        for row, example in zip(targets, examples, strict=True):
            row[:, : len(example.window)] = example.target
        # Padding has a target of 0 and a logit of -inf, whose product is not a number.
        surprise = -logits.log_softmax(dim=2).clamp(min=torch.finfo(logits.dtype).min)
        losses = (to_device(targets, device, torch.float) * surprise).sum(dim=2).mean(dim=1)
        return losses @ to_device([example.qa_weight for example in examples], device, torch.float)


class AdversarialObjective(QAObjective):
    """The QA loss, and the game between the encoder and a domain discriminator."""

    options: AdversarialOptions

    def __init__(self, network: Network, options: AdversarialOptions, domains: Domains) -> None:
        super().__init__(network, options)
        self.domains = domains
        self.discriminator = Discriminator(network.model.config.hidden_size, len(domains.names))
        self.discriminator.to(network.device)
        self.after_step()

    def forward(self, examples: Sequence[Example]) -> tuple[torch.Tensor, Tallies]:
        device = self.network.device
        outputs = self.network([example.window for example in examples])
        features = outputs.first_token
        classes = to_device([example.domain_class for example in examples], device)
        weights = to_device([example.domain_weight for example in examples], device, torch.float)
        # Detached, so that the encoder does not learn to help the discriminator.
        logits = self.discriminator(features.detach())
        seen = one_hot(classes, len(self.domains.names)) * (weights > 0)[:, None]
        tallies = {
            "qa_loss": self._qa_loss(outputs, examples),
            "confusion_loss": self.discriminator.confusion(features) @ weights,
            "discriminator_loss": cross_entropy(logits, classes, reduction="none") @ weights,
            "seen": seen.sum(dim=0),
            "recognised": (seen * (logits.argmax(dim=1) == classes)[:, None]).sum(dim=0),
        }
        loss = tallies["qa_loss"] + self.options.confusion_weight * tallies["confusion_loss"]
        if self.options.mmd:
            is_target = classes >= self.domains.first_target
            discrepancy = mmd(features, ~is_target & (weights > 0), is_target & (weights > 0))
            loss = loss + self.options.mmd_weight * discrepancy
            # Every process holds the whole figure, and the log sums over processes.
            tallies["mmd_loss"] = discrepancy * weights.sum()
        return loss + tallies["discriminator_loss"], tallies

    def passes(self, examples: Sequence[Example]) -> list[list[Example]]:
        # MMD compares every window of the step with every other.
        return [list(examples)] if self.options.mmd else super().passes(examples)

    def parameter_groups(self) -> list[dict[str, Any]]:
        own = {"params": list(self.discriminator.parameters()), "peak_lr": self.options.discriminator_rate}
        return [*super().parameter_groups(), own]

    def after_step(self) -> None:
        if self.options.wasserstein:
            self.discriminator.clamp()

    def summarise(self, totals: Mapping[str, torch.Tensor], steps: int) -> dict[str, float]:
        recalls = totals["recognised"] / totals["seen"]
        return super().summarise(totals, steps) | {"balanced_accuracy": recalls.nanmean().item()}
