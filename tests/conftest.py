import os
from pathlib import Path

import pytest
from hypothesis import settings

# Tiny models gain nothing from threads, which stall each other on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Public datasets that may lie beside the checkout; they are not ours to ship."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public datasets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from tests import tiny

    return tiny.save_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def trained_model(tiny_model, tmp_path_factory):
    """A tiny reader that has learnt the toy task, with `toy(40, 1)` as its validation set."""
    import trainer
    from tests.tiny import toy

    out = tmp_path_factory.mktemp("trained") / "model"
    return trainer.baseline(toy(200), toy(40, 1), model=tiny_model, out=out, learning_rate=3e-3).path


@pytest.fixture(scope="session")
def abstaining_model(tiny_model, tmp_path_factory):
    """Like `trained_model`, and it gives no answer where a passage names no place."""
    import trainer
    from tests.tiny import toy

    train, val = toy(300, unanswerable=0.4), toy(40, 1, unanswerable=0.4)
    out = tmp_path_factory.mktemp("abstaining") / "model"
    return trainer.baseline(train, val, model=tiny_model, out=out, learning_rate=3e-3).path


@pytest.fixture(scope="session")
def tiny_generator(tmp_path_factory):
    from tests import tiny

    return str(tiny.save_generator(tmp_path_factory.mktemp("generator")))
