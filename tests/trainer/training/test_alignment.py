import pytest
import torch
from safetensors.torch import load_file

import trainer
from tests.tiny import save_model, toy
from trainer.data.loading import load
from trainer.model.hardware import to_device
from trainer.model.pretrained import load_pretrained
from trainer.model.reader import Reader
from trainer.options import AdversarialOptions
from trainer.training.adversarial import WASSERSTEIN_CLAMP, Discriminator, Domains, mmd
from trainer.training.objective import AdversarialObjective
from trainer.training.sampling import Position, Sampler


@pytest.mark.parametrize(
    ("loss", "reaches"),
    [
        ("qa_loss", {"encoder", "head"}),
        ("confusion_loss", {"encoder"}),
        ("mmd_loss", {"encoder"}),
        ("discriminator_loss", {"discriminator"}),
    ],
)
def test_each_loss_sends_gradients_only_where_it_should(loss, reaches, tiny_model):
    options, sides = AdversarialOptions(mmd=True), (load(toy(8)), load(toy(8, 0, "city")))
    reader = Reader(load_pretrained(tiny_model), device="cpu")
    domains = Domains.of(*sides, "binary")
    objective = AdversarialObjective(reader.network, options, domains)
    step = next(Sampler(load(sides), domains.classes, reader.windower, options, 1).steps(Position()))
    objective(to_device(objective.collate(step.examples), reader.network.device))[1][loss].backward()
    model = reader.network.model
    parts = {"encoder": model.bert, "head": model.qa_outputs, "discriminator": objective.discriminator}
    touched = {
        name
        for name, part in parts.items()
        if any(p.grad is not None and p.grad.any() for p in part.parameters())
    }
    assert touched == reaches


def test_confusion_is_the_kl_divergence_from_uniform():
    discriminator, features = Discriminator(4, 3), torch.randn(5, 4) * 10
    uniform = torch.full((5, 3), 1 / 3)
    expected = torch.nn.functional.kl_div(discriminator(features).log_softmax(1), uniform, reduction="none")
    torch.testing.assert_close(discriminator.confusion(features), expected.sum(dim=1))


def test_mmd_grows_with_the_shift_and_needs_both_sides():
    torch.manual_seed(0)
    points, is_target = torch.randn(20, 4), torch.arange(40) >= 20
    same, near, far = (mmd(torch.cat([points, points + shift]), ~is_target, is_target) for shift in (0, 1, 3))
    assert abs(same) < 1e-6 < near < far
    assert mmd(points, ~is_target[:20], is_target[:20]) == 0


def probe_accuracy(model):
    """How well a new linear classifier tells the domains apart, on questions that it has not seen."""
    reader = trainer.Reader(model, precision="fp32", device="cpu")
    questions = load([toy(200, 5), toy(200, 5, "city")])
    features = reader.network([reader.windower.cut(q.question, q.context)[0] for q in questions]).first_token
    features = torch.cat([features, torch.ones(400, 1)], dim=1)
    signs = torch.tensor([1.0, -1.0]).repeat_interleave(200)
    seen = features[::2]
    weights = torch.linalg.solve(seen.T @ seen + torch.eye(seen.shape[1]), seen.T @ signs[::2])
    return ((features[1::2] @ weights).sign() == signs[1::2]).float().mean().item()


def test_alignment_hides_the_domain_from_a_fresh_probe(tmp_path):
    # Dropout's noise would hide a model this small from the discriminator without any alignment.
    model = save_model(tmp_path / "start", dropout=0.0)
    data = toy(160), toy(160, 0, "city"), toy(20, 1, "city")
    options = {"epochs": 12, "learning_rate": 1e-3, "discriminator_rate": 2e-3, "wasserstein": False}
    options |= {"precision": "fp32", "eval_every": 1000}
    apart, aligned = (
        trainer.adversarial(*data, model=model, out=tmp_path / str(w), confusion_weight=w, **options)
        for w in (0, 3)
    )
    assert probe_accuracy(aligned.path) < probe_accuracy(apart.path) - 0.04
    assert aligned.log[-2]["balanced_accuracy"] < 0.7 < apart.log[-2]["balanced_accuracy"]
    assert aligned.f1 > 90


@pytest.mark.parametrize("wasserstein", [True, False])
def test_multi_mode_keeps_a_discriminator_apart_with_a_class_a_domain(wasserstein, tiny_model, tmp_path):
    source, target = [toy(20), toy(20, 0, "coast")], toy(6, 0, "city", labelled=False)
    options = {"mode": "multi", "wasserstein": wasserstein, "epochs": 1}
    result = trainer.adversarial(source, target, toy(4, 1), model=tiny_model, out=tmp_path, **options)
    assert result.record["classes"] == ["source:coast", "source:farm", "target:city"]
    weights = load_file(tmp_path / "alignment" / "discriminator.safetensors")
    assert len(weights["4.bias"]) == 3
    assert all(w.abs().max() <= WASSERSTEIN_CLAMP for w in weights.values()) == wasserstein
    assert (
        load_file(tmp_path / "model.safetensors").keys() == load_file(tiny_model / "model.safetensors").keys()
    )
