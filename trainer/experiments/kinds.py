"""What a recipe's step can do."""

from collections.abc import Callable
from dataclasses import dataclass

from trainer import stages
from trainer.asking import ask
from trainer.averaging import average
from trainer.filtering import filter_copies
from trainer.labelling import label
from trainer.options import (
    AdversarialOptions,
    AskOptions,
    FilterOptions,
    FinetuneOptions,
    LabelOptions,
    Strict,
    TrainOptions,
    ValidationOptions,
)

MODEL_ROLES = ("model", "models")
SINGLE_ROLES = ("model",)


@dataclass(frozen=True)
class Kind:
    """`function` and `options` are None where they are the augmenter's."""

    inputs: tuple[str, ...]
    function: Callable[..., object] | None
    options: type[Strict] | None
    makes_model: bool

    @property
    def trains(self) -> bool:
        return self.makes_model and self.is_random

    @property
    def is_random(self) -> bool:
        return self.options is None or "seed" in self.options.model_fields

    @property
    def needs_writer(self) -> bool:
        return self.function is not None and not self.makes_model


KINDS = {
    "augment": Kind(("data",), None, None, makes_model=False),
    "filter": Kind(("model", "data"), filter_copies, FilterOptions, makes_model=False),
    "label": Kind(("model", "data"), label, LabelOptions, makes_model=False),
    "ask": Kind(("model", "train"), ask, AskOptions, makes_model=False),
    "baseline": Kind(("model", "train", "val"), stages.baseline, TrainOptions, makes_model=True),
    "adversarial": Kind(
        ("model", "source", "target", "val"), stages.adversarial, AdversarialOptions, makes_model=True
    ),
    "finetune": Kind(("model", "train", "val"), stages.finetune, FinetuneOptions, makes_model=True),
    "average": Kind(("models", "val"), average, ValidationOptions, makes_model=True),
}
