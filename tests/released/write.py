"""Store what a release writes, and what it reads back from that, for every later release to open.

Run it from a checkout of the release, where it uses that checkout's code:

    PYTHONPATH=. python PATH/TO/tests/released/write.py PATH/TO/tests/released/COMMIT
"""

import json
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

SAMPLE = "datasets/sample"
CORPORA = ("eda", "borrowing", "split/train", "split/val")


def write_weights(model, shapes):
    """Weights are not committed, so each is drawn from its name, by NumPy's frozen generator."""
    weights = {
        name: np.random.RandomState(zlib.crc32(name.encode())).normal(0, 0.5, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    save_file(weights, model / "model.safetensors", metadata={"format": "pt"})


def main(out):
    import augment
    import trainer
    from tests import tiny

    augment.generate(f"{SAMPLE}/val/lift_repairs.json", out / "eda", n_aug=2)
    augment.generate(f"{SAMPLE}/val", out / "borrowing", n_aug=2, ops=["distract", "typo"])
    augment.split(f"{SAMPLE}/val", out / "split", val=0.3)
    train, val = (augment.read_table(f"{SAMPLE}/{part}")[0] for part in ("train", "val"))
    with tempfile.TemporaryDirectory() as folder:
        start = tiny.save_model(Path(folder) / "tiny")
        model = trainer.finetune(train, val, model=start, out=out / "model", epochs=1).path
    shapes = {name: weight.shape for name, weight in load_file(model / "model.safetensors").items()}
    write_weights(model, shapes)
    answers = trainer.predict(val, model=model, precision="fp32")
    (model / "model.safetensors").unlink()
    expected = {
        "rows": {name: augment.read_table(out / name)[0].to_pylist() for name in CORPORA},
        "answers": {name: [answer.text, answer.start, answer.end] for name, answer in answers.items()},
        "shapes": shapes,
    }
    (out / "expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
