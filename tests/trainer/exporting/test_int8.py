import pytest
import torch
from torch import nn

from trainer.exporting.int8 import quantise_linears


@pytest.mark.parametrize(
    ("outlier", "by_token"), [((..., 3), False), ((0, slice(0, 1)), True)], ids=["channel", "token"]
)
@torch.no_grad()
def test_an_outlier_does_not_drown_the_other_values(outlier, by_token):
    torch.manual_seed(0)
    linear, probe, later = nn.Linear(64, 64), torch.randn(1, 50, 64), 3 * torch.randn(1, 50, 64)
    if not by_token:
        linear.weight[:, 3] /= 200
    for states in (probe, later):
        states[outlier] *= 200
    layer = quantise_linears({"only": linear}, lambda: linear(probe))["only"].layer
    assert layer.by_token == by_token
    errors = (layer(later) - linear(later)).norm(dim=-1) / linear(later).norm(dim=-1)
    assert errors.mean() < 0.08
