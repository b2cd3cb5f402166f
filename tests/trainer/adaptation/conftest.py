import pytest

from trainer.adaptation import budget, distillation, speed


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(speed, "_TIMED_SECONDS", 0.05)
    monkeypatch.setattr(distillation, "_MOST_ASKED", 64)
    monkeypatch.setattr(budget, "_MOST_PASSES", 3)
