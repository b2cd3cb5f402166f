import pytest
import torch
from torch import nn

from trainer.exporting.int8 import ScaledByChannel, ScaledByToken, quantise_linears


@pytest.mark.parametrize(
    ("outlier", "remedy"), [((..., 3), ScaledByChannel), ((0, 3), ScaledByToken)], ids=["channel", "token"]
)
@torch.no_grad()
def test_an_outlier_does_not_drown_the_other_values(outlier, remedy):
    torch.manual_seed(0)
    linear, probe, later = nn.Linear(64, 64), torch.randn(1, 50, 64), 3 * torch.randn(1, 50, 64)
    if remedy is ScaledByChannel:
        linear.weight[:, 3] /= 200
    for states in (probe, later):
        states[outlier] *= 200
    layer = quantise_linears({"only": linear}, lambda: linear(probe))["only"].layer
    assert type(layer) is remedy
    errors = (layer(later) - linear(later)).norm(dim=-1) / linear(later).norm(dim=-1)
    assert errors.mean() < 0.08
