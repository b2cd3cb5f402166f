import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from accelerate import Accelerator

import trainer
from tests import tiny
from tests.tiny import toy
from trainer.errors import TrainerError
from trainer.model.hardware import choose_device, choose_precision
from trainer.model.network import Network
from trainer.model.packing import _attend_within_windows
from trainer.model.pretrained import load_pretrained
from trainer.synthesis import generator
from trainer.training.loop import Loop


@pytest.fixture
def one_card(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "Tesla P100")


@pytest.mark.parametrize("name", ["cuda:1", "mps"])
def test_a_missing_device_is_refused_with_those_that_are_there(name, one_card):
    with pytest.raises(TrainerError, match=f"no device '{name}'.* only cuda:0, cpu"):
        choose_device(name)


def test_a_card_that_torch_has_no_code_for_points_to_the_cpu(one_card, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nSearch for")

    monkeypatch.setattr(torch, "ones", fail)
    with pytest.raises(TrainerError, match=r"not built for the Tesla P100.*--device cpu"):
        choose_device("auto")
    assert choose_device("cpu") == torch.device("cpu")


def test_training_on_a_missing_device_writes_nothing(tiny_model, tmp_path):
    with pytest.raises(TrainerError, match="no device 'cuda:99'"):
        trainer.baseline(toy(4), toy(4, 1), model=tiny_model, out=tmp_path / "out", device="cuda:99")
    assert not (tmp_path / "out").exists()


def test_a_run_shares_its_program_with_an_accelerator_of_another_precision(tiny_model, tmp_path):
    theirs = Accelerator(mixed_precision="bf16")
    try:
        assert trainer.baseline(toy(4), toy(4, 1), model=tiny_model, out=tmp_path).record["steps"] == 3
        assert theirs.mixed_precision == "bf16"
    finally:
        theirs.state._reset_state(reset_partial_state=True)


@pytest.mark.parametrize(("capability", "precision"), [((7, 5), "fp16"), ((8, 0), "bf16")])
def test_a_card_without_bf16_takes_fp16(capability, precision, monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    assert choose_precision("auto", torch.device("cuda")) == precision


def test_the_generator_stays_out_of_fp16(tiny_generator, monkeypatch):
    monkeypatch.setattr(generator, "choose_precision", lambda *_: "fp16")
    writer = generator.Generator(tiny_generator, 0)
    assert writer.ask([generator.AnswerCandidate("the lamp", 4, 8)], 4)[0]
    assert writer._model.dtype == torch.float32


def test_fp16_learns_although_a_steps_gradients_overflow(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr("trainer.training.gradients._FIRST_LOSS_SCALE", 2.0**22)
    scalers, run = [], Loop.run
    monkeypatch.setattr(Loop, "run", lambda loop, *a: scalers.append(loop.gradients.scaler) or run(loop, *a))
    options = {"precision": "fp16", "learning_rate": 3e-3, "epochs": 4}
    assert trainer.baseline(toy(200), toy(40, 1), model=tiny_model, out=tmp_path, **options).f1 > 90
    assert 1 < scalers[0].get_scale() < 2**22


def test_a_model_that_overflows_in_fp16_gives_no_answers(tiny_model):
    pretrained = load_pretrained(tiny_model)
    pretrained.model.bert.encoder.layer[0].output.dense.weight.data *= 1e6
    with pytest.raises(TrainerError, match="--precision fp32"):
        trainer.Reader(pretrained, precision="fp16").answer("where?", "the lamp is in the attic")


@pytest.mark.parametrize(("packed", "most_shapes"), [(True, 8), (False, 8)])
def test_passes_on_a_gpu_have_few_shapes(packed, most_shapes, tiny_model):
    windower, rng = trainer.Reader(tiny_model).windower, np.random.default_rng(0)
    network = Network(load_pretrained(tiny_model).model, 1, torch.device("meta"), "fp32")
    network.packed, shapes = packed, set()
    for _ in range(100):
        lengths = rng.integers(1, rng.integers(20, 120), rng.integers(15, 17))
        batch = network.collate([windower.cut("where", "lamp " * length)[0] for length in lengths])
        shapes.add(tuple(array.shape for array in batch.values()))
    assert len(shapes) <= most_shapes


@pytest.mark.parametrize("family", ["roberta", "deberta-v2"])
def test_padding_as_on_a_gpu_changes_no_logit(family, tmp_path, monkeypatch):
    reader = trainer.Reader(tiny.save_model(tmp_path, family), device="cpu", precision="fp32")
    windows = [reader.windower.cut("where", "lamp " * length)[0] for length in range(1, 100, 9)]
    exact = reader.network.logits(windows)
    monkeypatch.setattr(Network, "_grid_shape", lambda *_: (16, 128))
    for padded, expected in zip(reader.network.logits(windows), exact, strict=True):
        np.testing.assert_allclose(padded, expected, atol=1e-4)


@pytest.mark.parametrize("sliding_window", [None, 5])
def test_the_gpus_attention_kernel_takes_our_arguments(sliding_window):
    heads = torch.empty(1, 2, 24, 16, device="meta", dtype=torch.bfloat16, requires_grad=True)
    layout = {"window_bounds": torch.empty(4, device="meta", dtype=torch.int32), "longest_window": 12}
    attended, _ = _attend_within_windows(
        None, heads, heads, heads, None, **layout, scaling=0.25, dropout=0.1, sliding_window=sliding_window
    )
    attended.sum().backward()
    assert (attended.shape, heads.grad.shape) == ((1, 24, 2, 16), heads.shape)


def test_a_reader_leaves_its_host_programs_settings_alone(tiny_model):
    program = """
import ctypes, os, sys, trainer
Reader, before = trainer.Reader, dict(os.environ)
load = ctypes.CDLL
ctypes.CDLL = lambda name, *a, **k: load(name, *a, **k) if name else sys.exit("The C library was opened.")
Reader(sys.argv[1], device="cpu").answer("where?", "the lamp is in the attic")
assert not [name for name in os.environ if "CACHE_CAPACITY" in name and name not in before]
"""
    subprocess.run([sys.executable, "-c", program, tiny_model], cwd=Path(__file__).parents[3], check=True)
