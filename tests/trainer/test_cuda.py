"""What only a real card can show. benchmarks/gpu.py runs these."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import trainer
from tests import tiny
from tests.tiny import toy
from tests.trainer.test_families import assert_learns, assert_reads_as_transformers_does
from trainer.model.memory import release_memory
from trainer.synthesis.generator import AnswerCandidate, Generator
from trainer.training import gradients
from trainer.training.graphs import CudaGraphs

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


def mixed_lengths(count, domain="farm"):
    return [toy(count // 3, n, domain, filler=filler) for n, filler in enumerate((5, 40, 100))]


def change(start, result):
    before, after = (load_file(folder / "model.safetensors") for folder in (start, result.path))
    return torch.cat([(after[name] - before[name]).flatten() for name in before if "bias" not in name])


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("fp16", 0.02), ("bf16", 0.1)])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_a_card_reads_as_transformers_does(family, precision, tolerance, tmp_path):
    assert_reads_as_transformers_does(family, tmp_path, tolerance, device="cuda", precision=precision)


@pytest.mark.parametrize("precision", ["fp16", "bf16"])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_each_family_learns_on_a_card(family, precision, tmp_path):
    assert_learns(family, tmp_path, device="cuda", precision=precision)


@pytest.mark.parametrize("precision", ["fp16", "bf16"])
@pytest.mark.parametrize("family", ["roberta", "modernbert", "deberta-v2"])
def test_graphs_take_the_steps_that_plain_passes_take(family, precision, tmp_path, monkeypatch):
    """With dropout, every loss, several shapes, and validation between the steps."""
    start = tiny.save_model(tmp_path / "start", family)
    data = mixed_lengths(240), mixed_lengths(30, "city"), toy(20, 9)
    options = {"model": start, "precision": precision, "mmd": True, "epochs": 2, "eval_every": 5}
    recorded, record = [], CudaGraphs._record
    monkeypatch.setattr(CudaGraphs, "_record", lambda *args: recorded.append(1) or record(*args))
    replayed = trainer.adversarial(*data, out=tmp_path / "replayed", **options)
    assert 0 < len(recorded) < replayed.record["steps"] - 1
    monkeypatch.setattr(gradients, "CudaGraphs", lambda device: None)
    plain = trainer.adversarial(*data, out=tmp_path / "plain", **options)

    for one, other in zip(replayed.log, plain.log, strict=True):
        assert one.get("qa_loss") == pytest.approx(other.get("qa_loss"), rel=1e-3)
    assert (change(start, replayed) - change(start, plain)).norm() < 0.02 * change(start, plain).norm()


def test_packed_passes_in_half_precision_take_the_steps_of_a_cpu(tmp_path):
    start = tiny.save_model(tmp_path / "start", dropout=0.0)
    options = {"model": start, "epochs": 1, "learning_rate": 1e-4, "eval_every": 1000}
    on_cpu, on_card = (
        change(
            start, trainer.baseline(mixed_lengths(300), toy(4, 9), out=tmp_path / name, **options, **where)
        )
        for name, where in (("cpu", {"device": "cpu", "precision": "fp32"}), ("card", {"precision": "fp16"}))
    )
    assert (on_card - on_cpu).norm() < 0.02 * on_cpu.norm()


@pytest.fixture
def small_card():
    """Lets this process take 150 MB more than it holds, from when it is called."""
    total = torch.cuda.get_device_properties().total_memory
    yield lambda: torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + 150e6) / total)
    torch.cuda.set_per_process_memory_fraction(1.0)


def test_a_card_that_runs_out_of_memory_takes_the_same_steps(small_card, tmp_path):
    start, data = tiny.save_model(tmp_path / "start", dropout=0.0, layers=24), toy(512, filler=100)
    options = {"model": start, "epochs": 1, "batch_size": 128, "precision": "fp16", "eval_every": 1000}
    roomy = trainer.baseline(data, toy(4, 1), out=tmp_path / "roomy", **options)
    failures = torch.cuda.memory_stats()["num_ooms"]
    release_memory(torch.device("cuda"))
    small_card()
    cramped = trainer.baseline(data, toy(4, 1), out=tmp_path / "cramped", **options)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
    assert (change(start, cramped) - change(start, roomy)).norm() < 0.05 * change(start, roomy).norm()


def test_memory_that_runs_out_while_a_graph_is_recorded_ends_only_the_graphs(
    tiny_model, tmp_path, monkeypatch
):
    plain_pass, refused = gradients.Gradients._pass, []

    def greedy_pass(self, batch):
        tallies = plain_pass(self, batch)
        if torch.cuda.is_current_stream_capturing():
            refused.append(1)
            torch.empty(2**50, device="cuda")
        return tallies

    monkeypatch.setattr(gradients.Gradients, "_pass", greedy_pass)
    result = trainer.baseline(toy(200), toy(40, 1), model=tiny_model, out=tmp_path, learning_rate=3e-3)
    assert (len(refused), result.f1 > 90) == (1, True)


def test_one_program_can_use_the_card_and_the_cpu_in_turn(trained_model, tmp_path):
    for number, device in enumerate(["cuda", "cpu", "cuda:0"]):
        allocations = torch.cuda.memory_stats().get("allocation.all.allocated", 0)
        out = tmp_path / str(number)
        assert trainer.finetune(toy(8, 2), toy(8, 3), model=trained_model, out=out, device=device).f1 > 80
        assert (torch.cuda.memory_stats()["allocation.all.allocated"] > allocations) == (device != "cpu")


def test_a_run_gives_its_memory_back(tiny_model, tmp_path):
    held = []
    for number in range(3):
        trainer.baseline(toy(64), toy(4, 1), model=tiny_model, out=tmp_path / str(number))
        held.append(torch.cuda.memory_allocated())
    assert np.ptp(held[1:]) < 1e6


def test_the_generator_learns_and_writes_on_a_card(tiny_generator):
    generator = Generator(tiny_generator, 0, "cuda")
    candidate = AnswerCandidate("the lamp is in the attic", 19, 24)

    def lamps():
        return generator.ask([candidate] * 100, 1).count(["where is the lamp?"])

    assert lamps() < 40
    generator = Generator(tiny_generator, 0, "cuda")
    generator.learn([(candidate, "where is the lamp?")], 1600)
    assert lamps() > 60
