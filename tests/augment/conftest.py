import pytest

from tests.augment.passages import use_small_shards, write_dataset


@pytest.fixture
def data(tmp_path, monkeypatch):
    """A file that makes several shards."""
    use_small_shards(monkeypatch)
    return write_dataset(tmp_path / "harbour.jsonl")
