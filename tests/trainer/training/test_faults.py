import errno
import multiprocessing
import os
import shutil
import signal

import pyarrow.parquet as pq
import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file

import augment
import trainer
from augment.writing import CorpusFolder
from tests.tiny import toy
from trainer.errors import TrainerError
from trainer.scoring.scores import Scores
from trainer.training.loop import Loop
from trainer.training.monitor import Monitor

RESULTS = ("model.safetensors", "alignment/discriminator.safetensors", "metrics.jsonl", "training.json")


def train(model, out, **options):
    options = {"epochs": 2, "batch_size": 8, "eval_every": 4, "checkpoint_seconds": 0} | options
    return trainer.adversarial(toy(50), toy(6, 0, "city"), toy(8, 1), model=model, out=out, **options)


def results(folder):
    return {name: (folder / name).read_bytes() for name in RESULTS}


def at_step(number, action):
    """A stand-in for `Monitor.stepped` that runs `action` after that step."""
    steps = iter(range(1, 10_000))
    return lambda *_: action() if next(steps) == number else None


def interrupt():
    raise KeyboardInterrupt


def train_until_killed(model, out):
    Monitor.stepped = at_step(11, lambda: os.kill(os.getpid(), signal.SIGKILL))
    train(model, out)


@pytest.fixture(scope="module")
def unbroken(tiny_model, tmp_path_factory):
    return train(tiny_model, tmp_path_factory.mktemp("unbroken")).path


@pytest.fixture
def interrupted(tiny_model, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Monitor, "stepped", at_step(6, interrupt))
        train(tiny_model, tmp_path)
    return tmp_path


def test_a_killed_run_goes_on_and_ends_as_an_unbroken_one(tiny_model, unbroken, tmp_path, capsys):
    process = multiprocessing.get_context("spawn").Process(
        target=train_until_killed, args=(tiny_model, tmp_path)
    )
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    with pytest.raises(TrainerError, match="unfinished run"):
        trainer.Reader(tmp_path)
    train(tiny_model, tmp_path, progress=True)
    assert "checkpoint at step 10" in capsys.readouterr().err
    assert results(tmp_path) == results(unbroken)
    assert not (tmp_path / ".unfinished").exists()


def test_the_best_step_is_saved_although_a_kill_came_after_a_better_one(tiny_model, tmp_path, monkeypatch):
    """On a GPU a resumed run may not find that better step again."""
    seen, validate = {}, Loop._validate

    def rigged(loop):
        f1 = next(f1s) if loop.history.step else 0
        monkeypatch.setattr(Scores, "_summary", lambda *_: {"f1": f1, "em": 0, "count": 1})
        monkeypatch.setattr(Scores, "f1", f1)
        seen[loop.history.step] = loop.objective.network.model.qa_outputs.weight.detach().to("cpu", copy=True)
        validate(loop)

    f1s = iter([50, 60, 10, 10, 10])
    monkeypatch.setattr(Loop, "_validate", rigged)
    save = Loop._save_checkpoint
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            Loop, "_save_checkpoint", lambda loop: interrupt() if loop.history.step == 8 else save(loop)
        )
        train(tiny_model, tmp_path)
    assert train(tiny_model, tmp_path).record["best_step"] == 4
    assert torch.equal(load_file(tmp_path / "model.safetensors")["qa_outputs.weight"], seen[4])


def test_other_options_never_resume_an_unfinished_run(tiny_model, unbroken, interrupted):
    with pytest.raises(TrainerError, match="other data or options"):
        train(tiny_model, interrupted, seed=1)
    assert results(train(tiny_model, interrupted).path) == results(unbroken)


def test_a_damaged_checkpoint_is_named(tiny_model, interrupted):
    os.truncate(interrupted / ".unfinished" / "checkpoint.pt", 5000)
    with pytest.raises(TrainerError, match=r"checkpoint\.pt is damaged"):
        train(tiny_model, interrupted)


def test_a_full_disk_loses_no_checkpoint(tiny_model, unbroken, interrupted, monkeypatch):
    def fill(_, path):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(TrainerError, match=r"No space left.*make room"):
        patch.setattr(torch, "save", fill)
        train(tiny_model, interrupted)
    assert results(train(tiny_model, interrupted).path) == results(unbroken)


def test_a_second_run_on_one_folder_is_refused(tiny_model, interrupted):
    with FileLock(interrupted / ".qa-train.lock"), pytest.raises(TrainerError, match="Another run"):
        train(tiny_model, interrupted)


def test_a_loss_that_is_not_finite_stops_the_run(tiny_model, tmp_path):
    with pytest.raises(TrainerError, match=r"not finite.*--learning-rate"):
        train(tiny_model, tmp_path, learning_rate=1e30)
    assert not (tmp_path / "model.safetensors").exists()


def test_repeating_a_finished_run_trains_nothing(tiny_model, unbroken, monkeypatch):
    monkeypatch.delattr(Loop, "run")
    assert train(tiny_model, unbroken).record["steps"] == 14


def test_overwrite_replaces_only_the_model_and_only_once_the_new_one_is_ready(
    tiny_model, unbroken, tmp_path, monkeypatch
):
    out = shutil.copytree(unbroken, tmp_path / "out")
    (out / "notes.txt").write_text("mine")

    def retrain(**options):
        return trainer.finetune(toy(20), toy(8, 1), model=tiny_model, out=out, **options)

    with pytest.raises(TrainerError, match="--overwrite"):
        retrain()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Monitor, "stepped", at_step(12, interrupt))
        retrain(overwrite=True)
    assert results(out) == results(unbroken)
    assert retrain(overwrite=True).record["stage"] == "finetune"
    assert (out / "notes.txt").read_text() == "mine"
    assert not (out / "alignment").exists()


def test_overwrite_spares_the_starting_model_and_other_peoples_models(tiny_model, unbroken, tmp_path):
    with pytest.raises(TrainerError, match="starting model"):
        train(unbroken, unbroken, overwrite=True)
    with pytest.raises(TrainerError, match="not written by qa-train"):
        train(tiny_model, shutil.copytree(tiny_model, tmp_path / "theirs"), overwrite=True)


def test_a_model_that_lost_its_weights_is_not_taken_for_finished(tiny_model, unbroken, tmp_path):
    out = shutil.copytree(unbroken, tmp_path / "out")
    (out / "model.safetensors").unlink()
    with pytest.raises(TrainerError, match="lost some of its files"):
        train(tiny_model, out)
    assert results(train(tiny_model, out, overwrite=True).path) == results(unbroken)


def test_neither_package_touches_the_others_work(tiny_model, interrupted, tmp_path_factory, monkeypatch):
    data = tmp_path_factory.mktemp("data")
    pq.write_table(toy(5), data / "toy.parquet")
    with pytest.raises(augment.AugmentError, match="unfinished run of qa-train"):
        augment.generate(data / "toy.parquet", interrupted, overwrite=True)

    augment.generate(data / "toy.parquet", data / "whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(CorpusFolder, "publish", lambda _: interrupt())
        augment.generate(data / "toy.parquet", data / "half")
    for out in (data / "whole", data / "whole" / "data", data / "half"):
        with pytest.raises(TrainerError, match="belongs to a corpus"):
            train(tiny_model, out, overwrite=True)
