"""What a stage minimises."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, one_hot

from trainer.model.hardware import Arrays, Tensors
from trainer.model.network import Network, Outputs
from trainer.options import AdversarialOptions, TrainOptions
from trainer.training.adversarial import Discriminator, Domains, mmd
from trainer.training.sampling import Example


class QAObjective(nn.Module):
    """Cross-entropy of the answer's first and last token."""

    # Whether the loss compares a step's windows with each other, so that they must share one pass.
    compares_windows = False

    def __init__(self, network: Network, options: TrainOptions) -> None:
        super().__init__()
        self.network = network
        self.options = options

    def passes(self, examples: Sequence[Example], most_tokens: int) -> list[list[Example]]:
        if self.compares_windows:
            return [list(examples)]
        groups = self.network.passes([example.window for example in examples], most_tokens)
        return [[examples[number] for number in group] for group in groups]

    def collate(self, examples: Sequence[Example]) -> Arrays:
        """One pass's inputs and labels. Rows that only fill out the shape have no weight."""
        batch = self.network.collate([example.window for example in examples])
        rows, width = batch["attention_mask"].shape
        batch["targets"] = np.zeros((rows, 2, width), np.float32)
        batch["domain_classes"] = np.zeros(rows, np.int64)
        batch["qa_weights"], batch["domain_weights"] = np.zeros((2, rows), np.float32)
        for row, example in enumerate(examples):
            batch["targets"][row, :, : len(example.window)] = example.target
            batch["domain_classes"][row] = example.domain_class
            batch["qa_weights"][row] = example.qa_weight
            batch["domain_weights"][row] = example.domain_weight
        return batch

    def forward(self, batch: Tensors) -> tuple[torch.Tensor, Tensors]:
        """This pass's part of the step's loss, and its tallies of the figures that are logged."""
        loss = self._qa_loss(self.network.run(batch), batch)
        return loss, {"qa_loss": loss}

    def parameter_groups(self) -> list[dict[str, Any]]:
        trained = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        return [{"params": trained, "peak_lr": self.options.learning_rate}]

    def after_step(self) -> None:
        """Called after the optimiser's step."""

    def summarise(self, totals: Mapping[str, torch.Tensor], steps: int) -> dict[str, float]:
        return {name: total.item() / steps for name, total in totals.items() if name.endswith("_loss")}

    def _qa_loss(self, outputs: Outputs, batch: Tensors) -> torch.Tensor:
        logits = torch.stack([outputs.start_logits, outputs.end_logits], dim=1)
        # Padding has a target of 0 and a logit of -inf, whose product is not a number.
        surprise = -logits.log_softmax(dim=2).clamp(min=torch.finfo(logits.dtype).min)
        return (batch["targets"] * surprise).sum(dim=2).mean(dim=1) @ batch["qa_weights"]


class AdversarialObjective(QAObjective):
    """The QA loss, and the game between the encoder and a domain discriminator."""

    options: AdversarialOptions

    def __init__(self, network: Network, options: AdversarialOptions, domains: Domains) -> None:
        super().__init__(network, options)
        self.domains = domains
        self.compares_windows = options.mmd
        self.discriminator = Discriminator(network.model.config.hidden_size, len(domains.names))
        self.discriminator.to(network.device)
        self.after_step()

    def forward(self, batch: Tensors) -> tuple[torch.Tensor, Tensors]:
        outputs = self.network.run(batch)
        features, classes, weights = outputs.first_token, batch["domain_classes"], batch["domain_weights"]
        # Detached, so that the encoder does not learn to help the discriminator.
        logits = self.discriminator(features.detach())
        seen = one_hot(classes, len(self.domains.names)) * (weights > 0)[:, None]
        tallies = {
            "qa_loss": self._qa_loss(outputs, batch),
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

    def parameter_groups(self) -> list[dict[str, Any]]:
        own = {"params": list(self.discriminator.parameters()), "peak_lr": self.options.discriminator_rate}
        return [*super().parameter_groups(), own]

    def after_step(self) -> None:
        if self.options.wasserstein:
            self.discriminator.clamp()

    def summarise(self, totals: Mapping[str, torch.Tensor], steps: int) -> dict[str, float]:
        recalls = totals["recognised"] / totals["seen"]
        return super().summarise(totals, steps) | {"balanced_accuracy": recalls.nanmean().item()}
