"""What users stored with a release opens, whole, in this one."""

import json
import shutil
from pathlib import Path

import pytest

import augment
import trainer
from tests.released.write import CORPORA, write_weights
from trainer.data.loading import load

SAMPLE = Path(__file__).parents[2] / "datasets" / "sample"


@pytest.fixture(params=["04bda1f"])
def stored(request):
    return Path(__file__).with_name(request.param)


@pytest.fixture
def expected(stored):
    return json.loads((stored / "expected.json").read_bytes())


@pytest.fixture
def model(stored, expected, tmp_path):
    folder = shutil.copytree(stored / "model", tmp_path / "model")
    write_weights(folder, expected["shapes"])
    return folder


@pytest.mark.parametrize("name", CORPORA)
def test_a_corpus_gives_the_same_rows_to_both_packages(stored, expected, name):
    rows = expected["rows"][name]
    assert augment.read_table(stored / name)[0].to_pylist() == rows
    assert {q.id: (q.context, q.question, [start for start, _ in q.spans]) for q in load(stored / name)} == {
        row["id"]: (row["context"], row["question"], row["answers"]["answer_start"]) for row in rows
    }


def test_a_model_gives_the_same_answers(model, expected):
    answers = trainer.predict(augment.read_table(SAMPLE / "val")[0], model=model, precision="fp32")
    assert {name: [a.text, a.start, a.end] for name, a in answers.items()} == expected["answers"]


def test_a_model_still_knows_the_questions_that_it_has_met(model):
    assert trainer.evaluate(augment.read_table(SAMPLE / "val")[0], model=model).chose_checkpoint == 24


def test_a_model_trains_further_on_a_split(stored, model, tmp_path):
    parts = stored / "split"
    result = trainer.finetune(parts / "train", parts / "val", model=model, out=tmp_path / "out", epochs=1)
    assert result.record["train"].keys() == {"hire_terms", "lift_repairs", "seed_catalogue"}
