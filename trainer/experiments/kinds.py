"""What a recipe's step can do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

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
from trainer.synthesis.ask import ask
from trainer.synthesis.filter import filter_copies
from trainer.synthesis.label import label
from trainer.training import stages
from trainer.training.average import average

MODEL_ROLES = ("model", "models")
SINGLE_ROLES = ("model",)
# Optional, and read for its passages alone.
TEXT_ROLE = "unlabelled"


@dataclass(frozen=True)
class Kind:
    """`function` and `options` are None where they are the augmenter's."""

    inputs: tuple[str, ...]
    function: Callable[..., object] | None = None
    options: type[Strict] | None = None
    makes_model: bool = False
    # Whether it takes a seed, and the questions that it must keep clear of.
    learns: bool = False

    @property
    def writes_corpus(self) -> bool:
        return self.function is not None and not self.makes_model

    def shared(self, training: Mapping[str, Any]) -> dict[str, Any]:
        """The keys of a recipe's [training] that concern this step."""
        if self.makes_model and self.learns:
            return dict(training)
        taken = (*self.inputs, *self.options.model_fields) if self.options else ()
        return {key: value for key, value in training.items() if key in taken}


_TRAINS = {"makes_model": True, "learns": True}
KINDS = {
    "augment": Kind(("data",)),
    "filter": Kind(("model", "data"), filter_copies, FilterOptions),
    "label": Kind(("model", "data"), label, LabelOptions),
    "ask": Kind(("model", "train", TEXT_ROLE), ask, AskOptions, learns=True),
    "baseline": Kind(("model", "train", "val"), stages.baseline, TrainOptions, **_TRAINS),
    "adversarial": Kind(
        ("model", "source", "target", "val"), stages.adversarial, AdversarialOptions, **_TRAINS
    ),
    "finetune": Kind(("model", "train", "val"), stages.finetune, FinetuneOptions, **_TRAINS),
    "average": Kind(("models", "val"), average, ValidationOptions, makes_model=True),
}
