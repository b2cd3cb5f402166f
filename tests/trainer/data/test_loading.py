import json

import numpy as np
import pyarrow.parquet as pq
import pytest

import augment
from tests.tiny import row, table, toy, toy_rows
from trainer.data.leaks import Leaks, find_leaks
from trainer.data.loading import load
from trainer.errors import TrainerError


@pytest.fixture
def corpus(tmp_path):
    pq.write_table(toy(40, filler=20), tmp_path / "toy.parquet")
    augment.generate(tmp_path / "toy.parquet", tmp_path / "corpus", n_aug=2, ops=("rs", "rd"))
    return tmp_path / "corpus"


def test_four_columns_are_enough(tmp_path):
    pq.write_table(table(row(7, "a red kite", "what?", "kite")), tmp_path / "birds.v2.parquet")
    (question,) = load(tmp_path / "birds.v2.parquet")
    assert (question.id, question.golds, question.domain, question.labelled) == (
        "7",
        ["kite"],
        "birds.v2",
        True,
    )


def test_rows_come_back_in_any_order_across_parts():
    rows = toy_rows(150) + toy_rows(70, 1)
    order = np.random.default_rng(0).permutation(220)
    questions = load([table(*rows[:150]), table(*rows[150:])])[order]
    assert [(q.id, q.context) for q in questions] == [(rows[n]["id"], rows[n]["context"]) for n in order]


def test_a_sample_does_not_depend_on_the_order():
    rows = toy_rows(50)
    assert list(load(table(*rows)).sample(9)) == list(load(table(*rows[::-1])).sample(9))


def test_a_wrong_label_names_the_file_and_the_question(tmp_path):
    wrong = row("q7", "a red kite", "what?") | {"answers": {"text": ["hawk"], "answer_start": [5]}}
    pq.write_table(table(wrong), tmp_path / "birds.parquet")
    with pytest.raises(TrainerError, match=r"(?s)birds.parquet.*q7"):
        load(tmp_path / "birds.parquet")


def test_a_damaged_or_missing_shard_is_refused(corpus):
    shard = next((corpus / "data").iterdir())
    shard.write_bytes(shard.read_bytes().replace(b"PAR1", b"PAR2", 1))
    with pytest.raises(TrainerError, match=f"{shard.name} is damaged"):
        load(corpus)
    shard.unlink()
    with pytest.raises(TrainerError, match=f"{shard.name}. is missing"):
        load(corpus)


def test_an_unfinished_corpus_is_refused(corpus):
    (corpus / ".unfinished").mkdir()
    with pytest.raises(TrainerError, match="unfinished"):
        load(corpus)


def test_a_later_format_is_refused(corpus):
    manifest = json.loads((corpus / "manifest.json").read_text())
    (corpus / "manifest.json").write_text(json.dumps(manifest | {"format_version": 2}))
    with pytest.raises(TrainerError, match="Upgrade"):
        load(corpus)


def test_a_leak_goes_with_its_copies_whatever_its_id(corpus):
    first, second, *_ = toy_rows(40, filler=20)
    leaked = first | {"id": "other", "question": first["question"].upper()}
    val = table(leaked, second | {"question": "what else?"}, *toy_rows(30, 1))
    train = load(corpus)
    leaking, leaks = find_leaks(train, [load(val)])
    assert {question.source_id for question in train[leaking]} == {first["id"]}
    assert leaks == Leaks(questions=1, dropped_rows=3, shared_passages=2)


def test_a_split_that_leaks_much_is_refused():
    with pytest.raises(TrainerError, match="3 of the 33"):
        find_leaks(load(toy(20)), [load([toy(3), toy(30, 1)])])


def test_a_passage_with_other_spacing_or_case_leaks_too():
    respaced = [r | {"context": r["context"].replace("the", "THE") + " \r\n"} for r in toy_rows(5)]
    _, leaks = find_leaks(load(table(*respaced)), [load(toy(5))], allow=True)
    assert leaks == Leaks(questions=5, dropped_rows=0, shared_passages=5, allowed=True)
    assert "--allow-leaks" in str(leaks)
