"""Load and save Hugging Face QA models, and freeze or re-initialise their blocks."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from torch import nn
from transformers import (
    AutoConfig,
    AutoModelForQuestionAnswering,
    AutoTokenizer,
    PreTrainedModel,
    TokenizersBackend,
)
from transformers.utils import logging

from trainer.errors import TrainerError
from trainer.model.folder import refuse_unfinished
from trainer.model.onnx import is_exported, only_answers


@dataclass(frozen=True)
class Pretrained:
    name: str
    model: PreTrainedModel
    tokenizer: TokenizersBackend
    head_is_trained: bool

    @property
    def longest_window(self) -> int:
        return longest_window(self.model) or self.tokenizer.model_max_length


def load_pretrained(name: str | os.PathLike[str]) -> Pretrained:
    name = os.fspath(name)
    refuse_unfinished(Path(name))
    if is_exported(name):
        raise only_answers(name)
    if Path(name).is_file():
        raise TrainerError(f"{name} is a file. Give the model's folder.")
    try:
        with quiet_transformers():
            model, report = AutoModelForQuestionAnswering.from_pretrained(
                name, dtype=torch.float32, output_loading_info=True
            )
            tokenizer = AutoTokenizer.from_pretrained(name)
        if model.config.is_encoder_decoder:
            raise ValueError("it has a decoder")
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise _cannot_load(name, error) from None
    # transformers makes up an empty vocabulary for a folder that has none.
    if not isinstance(tokenizer, TokenizersBackend) or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise TrainerError(f"{name!r} has no tokenizer that gives offsets. Save a tokenizer.json beside it.")
    if tokenizer("a", "a").input_ids[-1] == tokenizer.cls_token_id != tokenizer.sep_token_id:
        raise TrainerError(
            f"{name!r} is a model of type {model.config.model_type}, which puts its classification token "
            "last. qa-train needs it first: choose a model such as BERT, RoBERTa or DeBERTa."
        )
    in_encoder = {key for key in report["missing_keys"] if key.startswith(f"{model.base_model_prefix}.")}
    # Some encoders have a pooler, which answering does not use and many checkpoints leave out.
    if lost := sorted(key for key in in_encoder if ".pooler." not in key):
        raise TrainerError(
            f"{name!r} lacks {len(lost)} of its encoder's weights, which would be random: "
            f"{', '.join(lost[:3])}{', ...' if len(lost) > 3 else ''}. Save or download the model again."
        )
    return Pretrained(name, model, tokenizer, head_is_trained=in_encoder == set(report["missing_keys"]))


def save(pretrained: Pretrained, folder: Path) -> None:
    """Write the model and its tokenizer so that transformers 4, which ONNX tools need, loads them too."""
    with quiet_transformers():
        pretrained.model.save_pretrained(folder)
        pretrained.tokenizer.save_pretrained(folder)
    path = folder / "tokenizer_config.json"
    config = json.loads(path.read_text(encoding="utf-8"))
    # Each of these has an older name, which both versions know.
    if config.get("tokenizer_class") == "TokenizersBackend":
        config["tokenizer_class"] = "PreTrainedTokenizerFast"
    if isinstance(config.get("extra_special_tokens"), list):
        config["additional_special_tokens"] = config.pop("extra_special_tokens")
    path.write_text(json.dumps(config, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def relative_cost(name: str, other: str) -> float:
    """How many times as much arithmetic a token takes in one model as in another. Loads no weights."""

    def cost(model: str) -> int:
        if is_exported(model):
            raise only_answers(model)
        try:
            config = AutoConfig.from_pretrained(model)
        except (OSError, ValueError) as error:
            raise _cannot_load(model, error) from None
        return config.num_hidden_layers * config.hidden_size**2

    return cost(name) / cost(other)


def _cannot_load(name: str, error: Exception) -> TrainerError:
    return TrainerError(
        f"Cannot load the model {name!r}: {str(error).splitlines()[0].rstrip('.')}. "
        "Give the folder or the Hugging Face name of an encoder for extractive QA."
    )


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide the load report, whose one important line we act on ourselves, and the bars beside it."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def longest_window(model: PreTrainedModel) -> int | None:
    """None for a model that states no limit."""
    positions = getattr(model.config, "max_position_embeddings", 0)
    return positions - first_position(model) if positions > 0 else None


def first_position(model: PreTrainedModel) -> int:
    """RoBERTa and its kin number their positions from after the padding id."""
    padding = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", None)
    return 0 if padding is None else padding + 1


def _blocks(model: PreTrainedModel) -> nn.ModuleList:
    """The encoder's blocks; none where they share their weights, as ALBERT's do."""
    depth = model.config.num_hidden_layers
    stacks = (m for m in model.base_model.modules() if isinstance(m, nn.ModuleList) and len(m) == depth)
    return next(stacks, nn.ModuleList())


def freeze_first_blocks(model: PreTrainedModel, count: int) -> None:
    """Leave only the later blocks and the head to train. Blocks that share weights all stay trainable."""
    if not count:
        return
    if count > model.config.num_hidden_layers:
        raise TrainerError(
            f"Cannot freeze {count} blocks: the model has {model.config.num_hidden_layers}. "
            "Lower --freeze-layers."
        )
    if blocks := _blocks(model):
        # Freezing all else, such as DeBERTa's relative positions, lets the backward pass stop early.
        model.base_model.requires_grad_(False)
        blocks[count:].requires_grad_(True)
    else:
        model.base_model.get_submodule("embeddings").requires_grad_(False)


def reinitialise_last_blocks(model: PreTrainedModel, count: int) -> None:
    """Uses torch.nn.init, because the model's own `_init_weights` leaves loaded weights alone."""
    if not count:
        return
    blocks = _blocks(model)
    if count > len(blocks):
        raise TrainerError(
            f"Cannot re-initialise {count} blocks: the model has {len(blocks)} with weights of their own. "
            "Lower --reinit-layers."
        )
    for name, parameter in blocks[-count:].named_parameters():
        if name.endswith("bias"):
            nn.init.zeros_(parameter)
        elif parameter.ndim == 1:
            nn.init.ones_(parameter)
        else:
            nn.init.normal_(parameter, std=model.config.initializer_range)
