"""Say which extra to install where a library is missing, before its import can fail."""

from importlib.util import find_spec

from trainer.errors import TrainerError

TORCH = ("torch", "transformers", "accelerate")
RUNTIME = ("onnxruntime", "tokenizers")

# These commands only answer or score, and `Reader` says what their model needs.
_ANSWERING = frozenset({"compare", "evaluate", "filter", "label", "predict", "stress"})
_BESIDE_TORCH = {"export": (*RUNTIME, "onnxscript"), "run": ("matplotlib",)}


def require(libraries: tuple[str, ...], extra: str, needed_by: str) -> None:
    if not all(map(find_spec, libraries)):
        raise TrainerError(f'{needed_by} needs the {extra} extra: pip install "qa-aug[{extra}]"')


def require_for(command: str) -> None:
    if command not in _ANSWERING:
        require((*TORCH, *_BESIDE_TORCH.get(command, ())), "train", f"qa-train {command}")
    elif not find_spec("tokenizers"):
        raise TrainerError(
            f'qa-train {command} needs an extra: pip install "qa-aug[train]", or "qa-aug[onnx]" for an '
            "exported model"
        )
