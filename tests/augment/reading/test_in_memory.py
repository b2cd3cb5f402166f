"""Rows in memory are read as a file's are."""

import sys
from types import ModuleType

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import augment
from tests.augment.reading.kinds import KINDS, dataset
from tests.augment.reading.samples import FERRY, question, read_rows, read_spans, refusal, save_jsonl

ROWS = [question("q1", tag=1), question("q2", answer=None, tag=2), question("q3", start=18, tag=3)]
every_kind = pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)


@every_kind
def test_each_kind_gives_what_a_file_gives(tmp_path, make):
    assert read_rows(make(ROWS)) == read_rows(save_jsonl(tmp_path / "data.jsonl", ROWS))


@every_kind
def test_a_bad_row_is_named(make):
    message = refusal(make([ROWS[0], question("q2", answer="by bus", tag=2)]))
    assert 'row 2, id "q2"' in message
    assert "by bus" in message


@every_kind
def test_rows_and_paths_are_read_in_their_order(tmp_path, make):
    first, last = (save_jsonl(tmp_path / name / "a.jsonl", [question(name)]) for name in ("x", "y"))
    rows = read_rows([first, make(ROWS[:1]), first, last, make(ROWS[2:])])
    expected = [("x", "x/a"), ("q1", "data"), ("q3", "data"), ("y", "y/a")]
    assert [(row["id"], row["domain"]) for row in rows] == expected


@every_kind
def test_passages_without_questions(make):
    passages = augment.read_passages(make([{"text": FERRY}, {"text": "Another."}, {"text": FERRY}]))
    assert passages["context"].to_pylist() == [FERRY, "Another."]
    assert augment.read_passages(make(ROWS))["context"].to_pylist() == [FERRY]


def test_a_table_of_passages_keeps_its_domains_and_families(tmp_path):
    augment.generate(save_jsonl(tmp_path / "ferries.jsonl", ROWS), tmp_path / "out", workers=1)
    passages = augment.read_passages(tmp_path / "out")
    assert len(passages) > len(passages["passage_id"].unique())
    assert augment.read_passages(passages) == passages


@pytest.mark.parametrize("convert", [lambda frame: frame, pd.DataFrame.convert_dtypes])
def test_a_frame_with_gaps_mixed_types_and_a_named_index(convert):
    columns = {"answer": ["at dawn", None, 12], "answer_start": [17, None, 0], "question": ["A?", "B?", "C?"]}
    frame = pd.DataFrame({"context": [FERRY, FERRY, "12 boats."], **columns}, pd.Index([7, 8, 9], name="id"))
    assert read_spans(convert(frame)) == {"7": [("at dawn", 17)], "8": [], "9": [("12", 0)]}


def test_one_row_a_document_a_generator_and_numpy_values():
    row = question() | {"answers": {"text": ("at dawn",), "answer_start": np.array([17])}}
    document = {"data": [{"paragraphs": [{"context": FERRY, "qas": [question()]}]}]}
    for data in (row, document, document | {"version": "1.1"}, iter([row])):
        assert read_spans(data) == {"q1": [("at dawn", 17)]}


def test_a_dataset_is_read_as_it_was_selected_whatever_its_format():
    assert list(read_spans(dataset(ROWS).select([2, 0]).with_format("numpy"))) == ["q3", "q1"]


def test_a_dataset_of_several_splits_asks_which():
    part = dataset(ROWS)
    assert "data['train']" in refusal(sys.modules["datasets"].DatasetDict(train=part, test=part))


def test_a_folder_called_datasets_is_not_taken_for_the_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "datasets", ModuleType("datasets"))
    assert len(read_rows(pd.DataFrame(ROWS))) == len(augment.Augmenter(n_aug=0)(ROWS)) == 3


@pytest.mark.parametrize(
    "own",
    [
        {"domain": "ferries"},
        {"domain": "ferries", "labelled": True},
        {"domain": "ferries", "labelled": True, "op": "sr", "source_id": "q0", "passage_id": "p"},
        {"labelled": True, "source_id": "q1", "meta": '{"a":1}', "aliases": ["early"]},
    ],
    ids=str,
)
def test_some_of_a_corpuss_columns_keep_their_meaning(tmp_path, own):
    table = KINDS["table"]([question(**own)])
    pq.write_table(table, tmp_path / "data.parquet")
    (row,) = read_rows(table)
    assert own.items() <= row.items()
    assert read_rows(tmp_path / "data.parquet") == [row]


def test_what_is_no_data_is_refused_with_the_remedy():
    assert "data['train']" in refusal({"train": pd.DataFrame(ROWS), "test": pd.DataFrame(ROWS)})
    assert '"train", "test"' in refusal({"train": ROWS, "test": ROWS})
    assert "differ in length" in refusal({"context": [FERRY], "question": ["A?", "B?"]})
    assert "no question column" in refusal([{"context": FERRY, "prompt text": "When?"}])
    assert "row 2" in refusal([ROWS[0], None])
    for data in (3, None, b"a.json", pd.Series(["a"]), pl.DataFrame(ROWS).lazy(), [(FERRY, "When?")]):
        assert "a list of dicts" in refusal(data)


@every_kind
def test_generate_tells_other_rows_from_those_that_it_has_written(tmp_path, make):
    out = tmp_path / "out"
    augment.generate(make(ROWS), out, workers=1)
    assert augment.generate(make(ROWS), out, workers=1).kept == 1
    with pytest.raises(augment.AugmentError, match="overwrite"):
        augment.generate(make([*ROWS[:2], ROWS[2] | {"question": "When does it LEAVE?"}]), out, workers=1)
