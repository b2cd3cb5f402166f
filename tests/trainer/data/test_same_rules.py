"""Python and the shell read data by the augmenter's rules."""

import json
import shutil

import pyarrow.parquet as pq
import pytest

import augment
import trainer
from tests.tiny import toy, toy_rows
from trainer.data.loading import load
from trainer.errors import TrainerError

COLUMNS = ["id", "context", "question", "answers"]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_spreadsheet_needs_no_conversion(trained_model, tmp_path):
    (tmp_path / "q.csv").write_text(
        "blurb;question;answer\nthe lamp is in the attic;where is the lamp?;attic\n"
    )
    read = augment.ReadOptions(columns={"context": "blurb"})
    assert trainer.evaluate(tmp_path / "q.csv", model=trained_model, read=read).em == 100


def test_parquet_with_no_answers_at_all_is_unlabelled(tmp_path):
    rows = toy(5).select(COLUMNS)
    pq.write_table(toy(5, labelled=False).select(COLUMNS).cast(rows.schema), tmp_path / "q.parquet")
    with pytest.raises(TrainerError, match="has no answers"):
        trainer.evaluate(tmp_path / "q.parquet", predictions={"farm-0-0": ""})


def test_files_that_differ_after_a_dot_are_two_domains(tmp_path):
    for seed, name in enumerate(("xquad.en", "xquad.de")):
        pq.write_table(toy(2, seed).select(COLUMNS), tmp_path / f"{name}.parquet")
    assert load(tmp_path).domains == {"xquad.de": 2, "xquad.en": 2}


def test_an_unlisted_shard_is_refused(tmp_path):
    augment.convert(write_lines(tmp_path / "q.jsonl", toy_rows(3)), tmp_path / "corpus")
    shutil.copy(tmp_path / "corpus/data/train-00000.parquet", tmp_path / "corpus/data/train-00001.parquet")
    with pytest.raises(TrainerError, match="not in manifest"):
        load(tmp_path / "corpus")


def test_another_tools_manifest_does_not_make_a_corpus(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "manifest.json").write_text('{"name": "theirs"}')
    pq.write_table(toy(3).select(COLUMNS), tmp_path / "data" / "part.parquet")
    assert len(load(tmp_path)) == 3


@pytest.mark.parametrize("step", [1, -1])
def test_predictions_are_scored_where_an_unlabelled_file_shares_their_ids(step, trained_model, tmp_path):
    others = [{key: row[key] for key in COLUMNS[:3]} | {"question": "where?"} for row in toy_rows(4)]
    files = [write_lines(tmp_path / "a.jsonl", toy_rows(4)), write_lines(tmp_path / "b.jsonl", others)][
        ::step
    ]
    trainer.predict(files, model=trained_model, out=tmp_path / "p.json")
    scores = trainer.evaluate(files, predictions=tmp_path / "p.json")
    assert (scores.count, scores.f1) == (4, 100)
    assert trainer.compare(files, tmp_path / "p.json", tmp_path / "p.json").overall.count == 4
