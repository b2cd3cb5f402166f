"""Layers that hold their weights in int8, and the measurements that say how to quantise each one.

A transformer's activations have outliers of two kinds, and either can use up the whole int8 range. Some
channels are always large: part of their size is moved into the weights, as in SmoothQuant (Xiao et al. 2023).
In some layers a few tokens are large: there, each token also gets a scale of its own.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from statistics import fmean

import torch
from torch import nn

# A channel that stayed near zero on the probes may not on other text, so it is not scaled up without limit.
_LEAST_PEAK_SHARE = 0.25
# A channel is divided by this power of its peak. Where large tokens made the peaks, they say less about the
# other tokens, and a lower power does better.
_SMOOTHING, _SMOOTHING_BY_TOKEN = 0.6, 0.25
# A scale for each token costs time, so a layer gets one only where it leaves this share of the error at most.
_WORTHWHILE = 0.9
_TINY = 1e-12


def to_int8(matrix: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The matrix rounded to int8, and the scale of each of its rows."""
    scales = matrix.abs().amax(dim=1).clamp(min=_TINY) / 127
    return (matrix / scales[:, None]).round().to(torch.int8), scales


class Int8Embedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        table, scales = to_int8(embedding.weight)
        self.table, self.scales = nn.Buffer(table), nn.Buffer(scales[:, None])

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return nn.functional.embedding(ids, self.table).float() * nn.functional.embedding(ids, self.scales)


class Int8Linear(nn.Module):
    """Its input is quantised as it arrives, so that no value is ever out of range."""

    def __init__(self, linear: nn.Linear, channel_peaks: torch.Tensor, by_token: bool) -> None:
        super().__init__()
        peaks = channel_peaks.clamp(min=_TINY + _LEAST_PEAK_SHARE * channel_peaks.median())
        smoothing = peaks ** (_SMOOTHING_BY_TOKEN if by_token else _SMOOTHING)
        rounded, scales = to_int8(linear.weight * smoothing)
        self.weight, self.scales = nn.Buffer(rounded.T.contiguous()), nn.Buffer(scales)
        self.channel_factors, self.bias, self.by_token = nn.Buffer(1 / smoothing), linear.bias, by_token

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        states = states * self.channel_factors
        if not self.by_token:
            return self._product(states, self.bias)
        # Two reductions are quicker than one over a copy that holds the absolute values.
        peaks = torch.maximum(states.amax(dim=-1, keepdim=True), -states.amin(dim=-1, keepdim=True)) + _TINY
        product = self._product(states * peaks.reciprocal(), None) * peaks
        return product if self.bias is None else product + self.bias

    def _product(self, states: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
        if torch.onnx.is_in_onnx_export():
            return torch.onnx.ops.symbolic(
                "com.microsoft::DynamicQuantizeMatMul",
                (states, self.weight, self.scales, None, bias),
                dtype=states.dtype,
                shape=(*states.shape[:-1], len(self.scales)),
                version=1,
            )
        # Outside an export this imitates that operator, whose 255 steps span the input and zero.
        step = (states.max().clamp(min=_TINY) - states.min().clamp(max=0)) / 255
        return nn.functional.linear((states / step).round() * step, (self.weight * self.scales).T, bias)


@dataclass(frozen=True)
class Quantised:
    """A linear layer's int8 form, and its error as a share of the size of the layer's output."""

    layer: Int8Linear
    error: float


def quantise_linears(
    linears: Mapping[str, nn.Linear], read_probes: Callable[[], object]
) -> dict[str, Quantised]:
    """Quantise each layer by what it meets while `read_probes` runs the model. Unused layers are left out."""
    peaks: dict[str, torch.Tensor] = {}

    def note_peaks(name: str, states: torch.Tensor, _: torch.Tensor) -> None:
        seen = states.abs().flatten(0, -2).amax(dim=0)
        peaks[name] = torch.maximum(seen, peaks.get(name, seen))

    with _watching(linears, note_peaks):
        read_probes()
    forms = {name: [Int8Linear(linears[name], peaks[name], by) for by in (False, True)] for name in peaks}
    errors: dict[Int8Linear, list[float]] = {form: [] for pair in forms.values() for form in pair}

    def note_errors(name: str, states: torch.Tensor, output: torch.Tensor) -> None:
        for form in forms[name]:
            shares = (form(states) - output).norm(dim=-1) / output.norm(dim=-1).clamp(min=_TINY)
            errors[form].append(float(shares.mean()))

    with _watching(linears, note_errors):
        read_probes()
    chosen = {}
    for name, pair in forms.items():
        plain, by_token = (Quantised(form, fmean(errors[form])) for form in pair)
        chosen[name] = by_token if by_token.error < _WORTHWHILE * plain.error else plain
    return chosen


@contextmanager
def _watching(
    linears: Mapping[str, nn.Linear], note: Callable[[str, torch.Tensor, torch.Tensor], None]
) -> Iterator[None]:
    def hook_for(name: str) -> Callable[..., None]:
        return lambda _, inputs, output: note(name, inputs[0], output)

    with ExitStack() as hooks:
        for name, linear in linears.items():
            hooks.enter_context(linear.register_forward_hook(hook_for(name)))
        yield
