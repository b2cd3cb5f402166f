"""Train extractive question-answering readers, and tell with error bars what helped."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trainer.adaptation.adapt import adapt as adapt
    from trainer.errors import TrainerError as TrainerError
    from trainer.experiments.running import run as run
    from trainer.exporting.export import export as export
    from trainer.model.decoding import Answer as Answer
    from trainer.model.reader import Reader as Reader
    from trainer.scoring.compare import compare as compare
    from trainer.scoring.evaluate import evaluate as evaluate
    from trainer.scoring.evaluate import predict as predict
    from trainer.scoring.stress import stress as stress
    from trainer.synthesis.ask import ask as ask
    from trainer.synthesis.filter import filter_copies as filter_copies
    from trainer.synthesis.label import label as label
    from trainer.training.average import average as average
    from trainer.training.stages import adversarial as adversarial
    from trainer.training.stages import baseline as baseline
    from trainer.training.stages import finetune as finetune

# Each name's module is imported on first use, since torch takes seconds to load.
_HOMES = {
    "Answer": "model.decoding",
    "Reader": "model.reader",
    "TrainerError": "errors",
    "adapt": "adaptation.adapt",
    "adversarial": "training.stages",
    "ask": "synthesis.ask",
    "average": "training.average",
    "baseline": "training.stages",
    "compare": "scoring.compare",
    "evaluate": "scoring.evaluate",
    "export": "exporting.export",
    "filter_copies": "synthesis.filter",
    "finetune": "training.stages",
    "label": "synthesis.label",
    "predict": "scoring.evaluate",
    "run": "experiments.running",
    "stress": "scoring.stress",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
