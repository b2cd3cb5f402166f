"""A folder of several splits is never read as one, and another tool's corpus is read as its files."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from augment import split, validate
from tests.augment.reading.samples import question, read_rows, refusal, save_json, save_jsonl


def save_files(folder, names):
    for name in names:
        save_jsonl(folder / name, [question(name, f"The ferry leaves at dawn for {name}.")])


@pytest.mark.parametrize(
    ("names", "choices"),
    [
        (
            ["data/train-00000-of-00001.jsonl", "data/test-00000-of-00001.jsonl"],
            ["data/train-*", "data/test-*"],
        ),
        (["train-v2.0.json", "dev-v2.0.json"], ["train-v2.0.json", "dev-v2.0.json"]),
        (["law_Train.jsonl", "law_val.jsonl"], ["law_Train.jsonl", "law_val.jsonl"]),
        (["train/a.jsonl", "train/b.jsonl", "test/c.jsonl"], ["train.", "test,"]),
    ],
)
def test_several_splits_are_refused_with_the_choices(tmp_path, names, choices):
    save_files(tmp_path, names)
    assert all(f"{tmp_path}/{choice}" in refusal(tmp_path) for choice in choices)
    assert len(read_rows([tmp_path / name for name in names])) == validate(tmp_path).report.questions


@pytest.mark.parametrize(
    "names",
    [["train_times.jsonl", "blood_test.jsonl"], ["train/a.jsonl", "train/b.jsonl"], ["trains", "contests"]],
)
def test_other_folders_are_read_whole(tmp_path, names):
    save_files(tmp_path, names)
    assert len(read_rows(tmp_path)) == 2


def test_a_dataset_dict_is_refused_whatever_its_splits_are_called(tmp_path):
    datasets = pytest.importorskip("datasets.dataset_dict")
    parts = {name: datasets.Dataset.from_list([question(name)]) for name in ("fit", "holdout")}
    datasets.DatasetDict(parts).save_to_disk(tmp_path)
    assert f"{tmp_path}/fit, {tmp_path}/holdout" in refusal(tmp_path)


def test_the_parts_of_a_split_are_not_read_as_one(tmp_path):
    save_files(tmp_path / "in", "abc")
    split(tmp_path / "in", tmp_path / "parts")
    assert "several splits" in refusal(tmp_path / "parts")


def test_another_tools_manifest_and_shards_make_no_corpus(tmp_path):
    save_json(tmp_path / "manifest.json", {"name": "ferries", "version": 3})
    (tmp_path / "data").mkdir()
    pq.write_table(pa.Table.from_pylist([question()]), tmp_path / "data/train-00000.parquet")
    assert len(read_rows(tmp_path)) == 1
