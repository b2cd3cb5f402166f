import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import trainer
from tests import tiny
from tests.tiny import toy
from trainer.results import TrainResult

STAGES = ("baseline", "lone", "binary", "mmd")


def train_all(folder):
    # Without dropout and in fp32, only the order of the sums differs between one process and two.
    options = {"model": folder.parent / "start", "precision": "fp32", "epochs": 1, "learning_rate": 1e-3}
    source, target, val = toy(90, filler=100), toy(5, 0, "city"), toy(7, 1)
    trainer.baseline(source, val, out=folder / "baseline", batch_size=45, **options)
    trainer.finetune(toy(3), val, out=folder / "lone", batch_size=1, **options)
    trainer.adversarial(source, target, val, out=folder / "binary", confusion_weight=1, **options)
    trainer.adversarial(source, target, val, out=folder / "mmd", mode="multi", mmd=True, **options)


@pytest.mark.cluster
def test_two_processes_take_the_steps_of_one(tmp_path, monkeypatch):
    start = load_file(tiny.save_model(tmp_path / "start", dropout=0.0) / "model.safetensors")
    train_all(tmp_path / "one")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    subprocess.run(
        [*launch, "-m", __name__, tmp_path / "two"], cwd=Path(__file__).parents[2], check=True, timeout=300
    )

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
    train_all(Path(sys.argv[1]))
