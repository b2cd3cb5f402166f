"""Write a model as an ONNX graph that reads one window, with as many of its layers in int8 as asked."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any

import onnx_ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import nn
from transformers import AttentionInterface

from trainer.errors import TrainerError
from trainer.exporting.int8 import Int8Embedding, quantise_linears
from trainer.model.onnx import GRAPH_FILE, LONGEST_WINDOW, PASSAGE_TYPE, OnnxNetwork, inputs_of
from trainer.model.packing import PACKABLE
from trainer.model.pretrained import Pretrained, quiet_transformers
from trainer.model.windows import Window
from trainer.options import ModelOptions

# The first version of ONNX that has attention as one operator.
_OPSET = 23
_ATTENTION = "qa_train_onnx"
# An ONNX file holds 2 GB at most, so a larger model keeps its weights beside it.
_MOST_BYTES_INSIDE = 2_000_000_000
_WEIGHTS_FILE = "weights.bin"


class WindowModel(nn.Module):
    """From one window's tokens to its start and end logits, of shape (2, tokens). It changes `pretrained`."""

    def __init__(self, pretrained: Pretrained, passage_type: int, probes: Sequence[Window]) -> None:
        super().__init__()
        self.name, self.model = pretrained.name, pretrained.model
        self.eval().requires_grad_(False)
        has_types = getattr(self.model.config, "type_vocab_size", 0) > 1
        self._metadata = {LONGEST_WINDOW: pretrained.longest_window, PASSAGE_TYPE: passage_type * has_types}
        self._probes = [
            {name: torch.from_numpy(ids) for name, ids in inputs_of(window, passage_type * has_types).items()}
            for window in probes
        ]
        self._windows, self._original_logits = probes, self._read_probes()
        self.fp32_bytes = sum(parameter.nbytes for parameter in self.model.parameters())

        # The head stays in fp32: it is small, and its rounding would go straight into the logits.
        encoder = dict(self.model.base_model.named_modules())
        linears = {name: layer for name, layer in encoder.items() if type(layer) is nn.Linear}
        quantised = quantise_linears(linears, self._read_probes)
        worst_first = sorted(quantised, key=lambda name: -quantised[name].error)
        self._int8: dict[str, nn.Module] = {name: quantised[name].layer for name in worst_first}
        for name, layer in encoder.items():
            if layer is self.model.get_input_embeddings() and type(layer) is nn.Embedding:
                self._int8[name] = Int8Embedding(layer)
        self._fp32 = {name: encoder[name] for name in self._int8}
        if self.model.config.model_type in PACKABLE:
            AttentionInterface.register(_ATTENTION, _attend)
            self.model.set_attn_implementation(_ATTENTION)

    @property
    def layers(self) -> list[str]:
        """The layers that can be in int8, those that suffer most from it first."""
        return list(self._int8)

    def forward(self, input_ids: torch.Tensor, token_type_ids: torch.Tensor | None = None) -> torch.Tensor:
        types = {} if token_type_ids is None else {"token_type_ids": token_type_ids}
        outputs = self.model(input_ids=input_ids, **types)
        return torch.cat([outputs.start_logits, outputs.end_logits])

    def write(self, folder: Path, in_fp32: Sequence[str]) -> None:
        for name in self.layers:
            self.model.base_model.set_submodule(name, (self._fp32 if name in in_fp32 else self._int8)[name])
        graph = self._trace()
        # The exporter notes each node's source line, with the paths of this machine.
        ClearMetadataAndDocStringPass()(graph)
        graph.metadata_props.update({key: str(value) for key, value in self._metadata.items()})
        size = sum(value.const_value.nbytes for value in graph.graph.initializers.values())
        onnx_ir.save(
            graph, folder / GRAPH_FILE, external_data=_WEIGHTS_FILE if size > _MOST_BYTES_INSIDE else None
        )

    def drift_of(self, folder: Path) -> float:
        """The mean total variation between the original's chances on the probes and the written model's."""
        try:
            written = OnnxNetwork(folder, ModelOptions()).logits(self._windows)
            pairs = zip(map(torch.from_numpy, written), self._original_logits, strict=True)
            return fmean(float((a.softmax(1) - b.softmax(1)).abs().sum(1).mean()) / 2 for a, b in pairs)
        # The runtime's errors have no narrower common base.
        except Exception as error:
            raise self.refusal(error) from None

    def refusal(self, cause: object) -> TrainerError:
        reason = str(cause).strip().partition("\n")[0].rstrip(".")
        return TrainerError(
            f"Cannot export {self.name!r}, a model of type {self.model.config.model_type}: {reason}. "
            "Answer with it as it is, or train a model such as BERT, RoBERTa or DeBERTa."
        )

    def _read_probes(self) -> list[torch.Tensor]:
        return [self(**inputs) for inputs in self._probes]

    def _trace(self) -> Any:
        example = self._probes[0]
        try:
            with _quiet_exporter():
                program = torch.onnx.export(
                    self.eval(),
                    kwargs=example,
                    input_names=list(example),
                    output_names=["logits"],
                    dynamic_shapes={name: {1: "tokens"} for name in example},
                    opset_version=_OPSET,
                    verbose=False,
                )
        except torch.onnx.OnnxExporterError as error:
            raise self.refusal(error.__cause__ or error) from None
        assert program is not None
        return program.model


def _attend(
    module: nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: None,
    *,
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """One window has no padding, so it needs no mask; and the operator splits the heads without a copy."""
    heads = query.shape[1]
    query, key, value = (tensor.transpose(1, 2).flatten(2) for tensor in (query, key, value))
    attended = torch.onnx.ops.attention(
        query, key, value, q_num_heads=heads, kv_num_heads=heads, scale=scaling
    )
    return attended[0], None


@contextmanager
def _quiet_exporter() -> Iterator[None]:
    """Hide remarks on the exporter's own workings. The graph is judged by its answers afterwards."""
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), quiet_transformers():
            yield
    finally:
        logging.disable(disabled)
