"""Train extractive question-answering readers, and tell with error bars what helped."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trainer.adaptation.adapting import adapt as adapt
    from trainer.asking import ask as ask
    from trainer.averaging import average as average
    from trainer.comparison import compare as compare
    from trainer.decoding import Answer as Answer
    from trainer.errors import TrainerError as TrainerError
    from trainer.evaluation import evaluate as evaluate
    from trainer.evaluation import predict as predict
    from trainer.experiments.running import run as run
    from trainer.filtering import filter_copies as filter_copies
    from trainer.labelling import label as label
    from trainer.reader import Reader as Reader
    from trainer.stages import adversarial as adversarial
    from trainer.stages import baseline as baseline
    from trainer.stages import finetune as finetune

# Each name's module is imported on first use, since torch takes seconds to load.
_HOMES = {
    "Answer": "decoding",
    "Reader": "reader",
    "TrainerError": "errors",
    "adapt": "adaptation.adapting",
    "adversarial": "stages",
    "ask": "asking",
    "average": "averaging",
    "baseline": "stages",
    "compare": "comparison",
    "evaluate": "evaluation",
    "filter_copies": "filtering",
    "finetune": "stages",
    "label": "labelling",
    "predict": "evaluation",
    "run": "experiments.running",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
