import json

import pytest
import torch
from safetensors.torch import load_file, save_file

import trainer
from tests import tiny
from tests.tiny import toy
from trainer.errors import TrainerError


@pytest.fixture(scope="module")
def runs(trained_model, tmp_path_factory):
    options = {"model": trained_model, "epochs": 1, "learning_rate": 1e-3}
    return [
        trainer.finetune(
            toy(16, n), toy(4, 9), out=tmp_path_factory.mktemp("run"), no_answer=n, **options
        ).path
        for n in (2, 3, 7)
    ]


def test_the_result_is_the_mean_and_remembers_what_its_runs_have_seen(runs, tmp_path):
    trainer.average(runs, out=tmp_path)
    weights = [load_file(folder / "model.safetensors") for folder in runs]
    for name, mean in load_file(tmp_path / "model.safetensors").items():
        torch.testing.assert_close(mean, torch.stack([each[name] for each in weights]).mean(dim=0))
    assert json.loads((tmp_path / "reader.json").read_text())["no_answer"] == 4
    assert "trained on at least 16" in trainer.evaluate(toy(16, 7), model=tmp_path).notes[-1]


def test_validation_scores_the_mean_and_tunes_its_threshold(runs, tmp_path):
    val = toy(30, 5, unanswerable=0.5)
    result = trainer.average(runs, out=tmp_path, val=val)
    scores = trainer.evaluate(val, model=tmp_path)
    assert (
        scores.f1
        == result.record["validation"]["f1"]
        > trainer.evaluate(val, model=tmp_path, no_answer=40).f1
    )
    assert scores.chose_checkpoint == 30


def test_models_that_are_not_kin_are_refused(runs, tmp_path):
    other = tiny.save_model(tmp_path / "other", "roberta")
    with pytest.raises(TrainerError, match="architecture or vocabulary"):
        trainer.average([runs[0], other], out=tmp_path / "out")
    stranger = tiny.save_model(tmp_path / "stranger") / "model.safetensors"
    save_file({name: torch.randn_like(value) for name, value in load_file(stranger).items()}, stranger)
    with pytest.raises(TrainerError, match="unrelated weights"):
        trainer.average([runs[0], stranger.parent], out=tmp_path / "out")
    with pytest.raises(TrainerError, match="never replaced"):
        trainer.average(runs, out=runs[1], overwrite=True)
    assert not (tmp_path / "out").exists()
