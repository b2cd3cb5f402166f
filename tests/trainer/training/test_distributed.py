import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import trainer
from tests import tiny
from tests.tiny import toy
from trainer.model.network import Network
from trainer.training.monitor import Monitor
from trainer.training.result import TrainResult

STAGES = ("baseline", "lone", "binary", "mmd")


def run_in_little_memory(network, batch, run=Network.run):
    if batch["input_ids"].numel() > 800:
        raise torch.OutOfMemoryError
    return run(network, batch)


def train_all(folder):
    # Without dropout and in fp32, only the order of the sums differs between one process and two.
    options = {"model": folder.parent / "start", "precision": "fp32", "epochs": 1, "learning_rate": 1e-3}
    source, target, val = toy(90, filler=100), toy(5, 0, "city"), toy(7, 1)
    with pytest.MonkeyPatch.context() as patch:
        if os.environ.get("RANK") == "1":
            patch.setattr(Network, "run", run_in_little_memory)
        trainer.baseline(source, val, out=folder / "baseline", batch_size=45, **options)
    # The second process has no question to validate.
    assert (
        trainer.finetune(toy(3), toy(1, 1), out=folder / "few", **options).record["validation"]["count"] == 1
    )
    trainer.finetune(toy(3), val, out=folder / "lone", batch_size=1, **options)
    trainer.adversarial(source, target, val, out=folder / "binary", confusion_weight=1, **options)
    trainer.adversarial(source, target, val, out=folder / "mmd", mode="multi", mmd=True, **options)


def train_with_a_death(folder):
    """The second process dies at its seventh step, the first time only."""
    steps, marker = itertools.count(1), folder.parent / "died"

    def stepped(*_):
        if os.environ["RANK"] == "1" and next(steps) == 7 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    Monitor.stepped = stepped
    options = {"model": folder.parent / "start", "epochs": 1, "batch_size": 4, "eval_every": 4}
    trainer.baseline(toy(40), toy(4, 1), out=folder, checkpoint_seconds=0, progress=True, **options)


def torchrun(folder):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "-m", __name__, folder]
    env = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    return subprocess.run(
        launch, cwd=Path(__file__).parents[3], env=env, capture_output=True, text=True, timeout=300
    )


@pytest.mark.cluster
def test_a_run_whose_process_died_goes_on_from_its_checkpoint(tmp_path):
    tiny.save_model(tmp_path / "start")
    assert "SIGKILL" in torchrun(tmp_path / "mortal").stderr
    assert "checkpoint at step 4" in torchrun(tmp_path / "mortal").stderr
    assert TrainResult.read(tmp_path / "mortal").record["steps"] == 10


@pytest.mark.cluster
def test_two_processes_take_the_steps_of_one(tmp_path):
    start = load_file(tiny.save_model(tmp_path / "start", dropout=0.0) / "model.safetensors")
    train_all(tmp_path / "one")
    torchrun(tmp_path / "two").check_returncode()

    for stage in STAGES:
        one, two = (TrainResult.read(tmp_path / side / stage) for side in ("one", "two"))
        assert one.record["validation"] == two.record["validation"]
        assert two.record["validation"]["count"] == 7
        for alone, shared in zip(one.log, two.log, strict=True):
            assert shared | {"validation": 0} == pytest.approx(alone | {"validation": 0}, abs=1e-3)
        weights = [load_file(result.path / "model.safetensors") for result in (one, two)]
        moves = [torch.cat([(w[k] - start[k]).flatten() for k in start if "bias" not in k]) for w in weights]
        assert (moves[0] - moves[1]).norm() < 0.01 * moves[0].norm()


if __name__ == "__main__":
    out = Path(sys.argv[1])
    (train_with_a_death if out.name == "mortal" else train_all)(out)
